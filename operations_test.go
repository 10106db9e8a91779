package tenon_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

func written(t *testing.T, table *tenon.Table, options ...tenon.RunOption) (string, *tenon.Report) {
	t.Helper()
	var out strings.Builder
	report, err := table.Write(t.Context(), &out, options...)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), report
}

// twoGrids have the same columns and many rows in common.
func twoGrids(random *rand.Rand) (a, b grid) {
	pools := [2][]string{oneOf(random, keyPools...), oneOf(random, keyPools...)}
	one := func() grid {
		g := grid{{"k", "v", "always"}}
		for range oneOf(random, 0, 1, 8, 50) {
			g = append(g, []string{oneOf(random, pools[0]...), oneOf(random, pools[1]...), "x"})
		}
		return g
	}
	return one(), one()
}

func TestSetOperationsAgreeWithCounting(t *testing.T) {
	eachSeed(t, 200, func(t *testing.T, random *rand.Rand) {
		a, b := twoGrids(random)
		intersects, all := random.IntN(2) == 0, random.IntN(2) == 0
		count := func(rows grid, row []string) (n int) {
			for _, other := range rows {
				if slices.Equal(other, row) {
					n++
				}
			}
			return n
		}
		want := grid{a[0]}
		for i, row := range a[1:] {
			earlier := count(a[1:i+1], row)
			if (all || earlier == 0) && intersects == (earlier < count(b[1:], row)) {
				want = append(want, row)
			}
		}
		operation, options := (*tenon.Table).Subtract, []tenon.JoinOption{}
		if intersects {
			operation = (*tenon.Table).Intersect
		}
		if all {
			options = append(options, tenon.KeepDuplicates())
		}
		got, report := written(t, operation(a.table(random, "a"), b.table(random, "b"), options...), anyEngine(t, random)...)
		checkText(t, "the result", got, want.String())
		pairs := nestedLoop(len(a)-1, len(b)-1, tenon.Semi, "", func(l, r int) bool { return slices.Equal(a[l+1], b[r+1]) })
		pairs.rows = make([][2]int, len(want)-1)
		pairs.checkCounts(t, report)
	})
}

func TestLookupsAgreeWithNestedLoop(t *testing.T) {
	eachSeed(t, 200, func(t *testing.T, random *rand.Rand) {
		a, b := twoGrids(random)
		pick, mode := oneOf(random, "first", "last"), oneOf(random, "append", "update", "fill")
		pairs := nestedLoop(len(a)-1, len(b)-1, tenon.Left, pick, func(l, r int) bool { return a[l+1][0] == b[r+1][0] && a[l+1][0] != "" })
		want := grid{a[0]}
		for _, pair := range pairs.rows {
			row, found := slices.Clone(a[pair[0]+1]), ""
			if pair[1] != absent {
				found = b[pair[1]+1][1]
			}
			if mode == "append" {
				row = append(row, found)
			} else if found != "" && (mode == "update" || row[1] == "") {
				row[1] = found
			}
			want = append(want, row)
		}
		operation, options := (*tenon.Table).Update, append(pickOptions(pick), tenon.On("k"))
		switch mode {
		case "append":
			operation, options, want[0] = (*tenon.Table).Append, append(options, tenon.Columns("v")), []string{"k", "v", "always", "v_1"}
		case "fill":
			options = append(options, tenon.OnlyMissing())
		}
		result := operation(a.table(random, "a"), b.table(random, "b"), options...)
		engine := anyEngine(t, random)
		// As the left side of a further join, the columns are also wanted as values.
		if random.IntN(2) == 0 {
			result = result.Join(grid{{"v"}, {"none such"}}.table(random, "c"), tenon.On("v"), tenon.How(tenon.Anti))
		}
		got, report := written(t, result, engine...)
		checkText(t, "the result", got, want.String())
		pairs.checkCounts(t, &report.Steps()[0])
	})
}

func TestCoGroupAgreesWithMaps(t *testing.T) {
	eachSeed(t, 200, func(t *testing.T, random *rand.Rand) {
		var grids [2]grid
		var order []string
		keys, groups := oneOf(random, []string{"a", "b", "c", "longer than a word", ""}, []string{"a"}), map[string][2][]string{}
		for side := range grids {
			grids[side] = grid{{"k", "n"}}
			for row := range oneOf(random, 0, 3, 30) {
				key := oneOf(random, keys...)
				grids[side] = append(grids[side], []string{key, strconv.Itoa(row)})
				if key = strconv.Quote(key); key == `""` {
					key = "null" + strings.Repeat(" ", side)
				}
				group, seen := groups[key]
				if group[side] = append(group[side], fmt.Sprintf(`{"n":%d}`, row)); !seen {
					order = append(order, key)
				}
				groups[key] = group
			}
		}
		var want strings.Builder
		for _, key := range order {
			fmt.Fprintf(&want, `{"k":%s,"left":[%s],"right":[%s]}`+"\n", strings.TrimSpace(key), strings.Join(groups[key][0], ","), strings.Join(groups[key][1], ","))
		}
		result := grids[0].table(random, "a").CoGroup(grids[1].table(random, "b"), tenon.On("k"))
		format, text := oneOf(random, "jsonl", "json"), want.String()
		if format == "json" {
			text = strings.Replace("[\n"+strings.ReplaceAll(text, "}\n{", "},\n{")+"]\n", "[\n]", "[]", 1)
		}
		got, report := written(t, result, append(anyEngine(t, random), tenon.OutputFormat(format))...)
		checkText(t, "the result", got, text)
		var matched [2]int64
		for _, group := range groups {
			if len(group[0]) > 0 && len(group[1]) > 0 {
				matched[0], matched[1] = matched[0]+int64(len(group[0])), matched[1]+int64(len(group[1]))
			}
		}
		if report.Rows != int64(len(order)) || matched != [2]int64{report.Left.Matched, report.Right.Matched} {
			t.Errorf("the report is %+v, want %d rows and %d matched", report, len(order), matched)
		}
	})
}
