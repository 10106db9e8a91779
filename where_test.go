package tenon_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/eval/evaltest"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/syntax"
	"github.com/tenon/tenon/internal/table"
)

var algorithms = []string{"", "loop", "hash", "index", "tiles"}

// A trial is two random tables, and a join of them that is put together option by option, along with its oracle.
type trial struct {
	*testing.T
	random  *rand.Rand
	tables  [2]*tenon.Table
	rows    [2][]evaltest.Row
	options []tenon.JoinOption
	// matches lists each left row's right rows, in the order of the output.
	matches [][]int
}

func newTrial(t *testing.T, random *rand.Rand) *trial {
	x := &trial{T: t, random: random}
	for side, name := range []string{"l", "r"} {
		cells := evaltest.RandomTable(random, name, random.IntN(oneOf(random, 2, 12, 12+70*side, 12+70*side)))
		cells.Schema.Fields = append(cells.Schema.Fields, table.Field{Field: arrow.Field{Name: "row", Type: arrow.PrimitiveTypes.Int64}})
		for row := range cells.Cells {
			cells.Cells[row] = append(cells.Cells[row], strconv.Itoa(row))
			x.rows[side] = append(x.rows[side], cells.Row(row))
		}
		x.tables[side] = tenon.FromCells(cells)
	}
	x.matches = make([][]int, len(x.rows[0]))
	for l := range x.matches {
		for r := range x.rows[1] {
			x.matches[l] = append(x.matches[l], r)
		}
	}
	if random.IntN(4) == 0 {
		key := oneOf(random, "b", "b", "j", "s")
		x.require(tenon.On(key), "l."+key+" = r."+key)
	}
	return x
}

func (x *trial) parse(text string) *syntax.Node {
	x.Log(text)
	n, err := syntax.Parse(text)
	if err != nil {
		x.Fatal(err)
	}
	return n
}

// require adds an option, and keeps the matches that meet the condition it implies.
func (x *trial) require(option tenon.JoinOption, condition string) {
	n := x.parse(condition)
	x.options = append(x.options, option)
	for l, rights := range x.matches {
		x.matches[l] = slices.DeleteFunc(rights, func(r int) bool { return !evaltest.Holds(n, x.rows[0][l], x.rows[1][r]) })
	}
}

func (x *trial) where(condition string) { x.require(tenon.ParseWhere(condition), condition) }

// rank keeps each left row's k least scores, or with a sign of -1 its greatest and the last of equal ones.
func (x *trial) rank(score *syntax.Node, sign, k int, ties bool) {
	for l, rights := range x.matches {
		scores := map[int]evaltest.Value{}
		for _, r := range rights {
			scores[r] = evaltest.Evaluate(score, x.rows[0][l], x.rows[1][r])
		}
		rights = slices.DeleteFunc(rights, func(r int) bool { return scores[r] == nil })
		slices.SortFunc(rights, func(a, b int) int { return sign * cmp.Or(evaltest.Compare(scores[a], scores[b]), a-b) })
		n := min(k, len(rights))
		for ties && n < len(rights) && evaltest.Compare(scores[rights[n]], scores[rights[n-1]]) == 0 {
			n++
		}
		x.matches[l] = rights[:n]
	}
}

func (x *trial) check(pick string) {
	for _, algorithm := range algorithms {
		kind := oneOf(x.random, kinds...)
		want := nestedLoop(len(x.rows[0]), len(x.rows[1]), kind, pick, func(l, r int) bool { return slices.Contains(x.matches[l], r) })
		slices.SortStableFunc(want.rows, func(a, b [2]int) int {
			if a[0] != b[0] || a[0] == absent {
				return 0
			}
			return slices.Index(x.matches[a[0]], a[1]) - slices.Index(x.matches[a[0]], b[1])
		})
		switches := flow.Switches{
			Algorithm: algorithm, BatchRows: oneOf(x.random, 0, 0, 1, 5),
			Build: oneOf(x.random, flow.BuildLeft, flow.BuildRight), HeldRows: oneOf(x.random, 0, 0, 0, 0, 0, 0, 4, 16),
		}
		got := x.run(slices.Concat(x.options, pickOptions(pick), []tenon.JoinOption{tenon.How(kind)}), switches)
		if !slices.Equal(got, want.rows) {
			x.Fatalf("%v join, pick %q, %+v: the rows are\n%v\nwant\n%v", kind, pick, switches, got, want.rows)
		}
	}
}

func (x *trial) run(options []tenon.JoinOption, switches flow.Switches) (rows [][2]int) {
	number := tenon.ColumnNameIsIn("row")
	joined := x.tables[0].Join(x.tables[1], append(options, tenon.SelectLeft(number), tenon.SelectRight(number))...)
	_, err := joined.EachRecord(x.Context(), func(batch arrow.RecordBatch) error {
		for row := range int(batch.NumRows()) {
			pair := [2]int{absent, absent}
			for side, column := range batch.Columns()[:min(2, batch.NumCols())] {
				if column.IsValid(row) {
					pair[side] = int(column.(*array.Int64).Value(row))
				}
			}
			rows = append(rows, pair)
		}
		return nil
	}, tenon.WithSwitches(switches), tenon.TempDir(x.TempDir()), tenon.Threads(oneOf(x.random, 1, 3)))
	if err != nil {
		x.Fatalf("%+v: %v", switches, err)
	}
	return rows
}

// condition is evaltest's, or now and then a wording that only the planner cares about.
func (x *trial) condition() string {
	if x.random.IntN(2) > 0 {
		return evaltest.Condition(x.random)
	}
	less, a, b := oneOf(x.random, "<", "<="), oneOf(x.random, "i", "d", "f", "u", "v"), oneOf(x.random, "j", "w", "u")
	return fmt.Sprintf(oneOf(x.random,
		"greatest(l.%[3]s, r.i) %[1]s least(l.j, r.%[3]s)",
		"r.%[2]s %[1]s l.%[2]s and (r.%[3]s is null or l.%[2]s < r.%[3]s)",
		"abs(l.%[2]s - r.%[2]s) %[1]s r.%[3]s",
		"abs(l.%[2]s - r.%[2]s) + abs(r.%[3]s - l.%[3]s) %[1]s 3",
		"abs(l.%[2]s - r.%[2]s) %[1]s 2 and abs(l.%[3]s - r.%[3]s) < 3",
		"2 - abs(l.%[2]s - r.%[3]s) %[1]s l.i",
		"l.f %[1]s r.%[2]s - l.%[3]s - r.f",
		"l.i = r.i and l.%[2]s %[1]s r.%[3]s or l.%[3]s > r.%[2]s and r.i = l.i",
		"l.b = r.b and l.%[2]s %[1]s r.%[3]s or l.s = r.s and r.b or l.i = 0",
		"(l.t = r.t or l.j = r.i) and (l.%[2]s %[1]s r.%[3]s or r.%[2]s = 1)",
		"levenshtein(r.s, l.t) %[1]s l.%[2]s or l.%[3]s = r.i",
		"1 - jaro_winkler(l.s, r.t) %[1]s l.%[2]s / 10 and l.%[3]s <> r.i",
		"l.ts - r.ts %[1]s interval '1h' and l.day - r.day between interval '0s' and interval '24h' and l.%[2]s + l.%[3]s > -3",
		"l.%[2]s %[1]s coalesce(r.%[3]s, l.%[2]s + 1) and l.s = coalesce(r.s, l.s)",
		"coalesce(l.%[2]s, r.%[3]s, l.j) %[1]s r.%[2]s",
		"l.i = coalesce(r.j, l.i) and not l.%[3]s %[1]s coalesce(r.%[2]s, l.d)",
		"(l.%[2]s %[1]s r.%[3]s) = true and (l.j = r.i) is not distinct from false",
		"coalesce(l.%[2]s %[1]s r.%[3]s, false) or not coalesce(l.i <> r.j, true)",
		"(l.%[2]s %[1]s r.%[3]s) <> true and coalesce(l.i = r.j, true)",
		"case when r.b then l.%[2]s %[1]s r.%[3]s when l.i > 0 then l.j = r.j else l.%[3]s - r.i > 1 end",
		"not case when l.i = r.j then l.b when l.b then abs(l.%[2]s - r.%[3]s) %[1]s 2 end",
		"l.%[2]s %[1]s case when l.b then r.%[3]s when r.b then r.%[2]s - l.i end",
		"case when l.%[2]s %[1]s r.%[3]s then 1 else 0 end = 1",
		"abs(l.%[2]s - r.%[3]s) / 3 %[1]s l.%[3]s",
		"-0.1 * (l.%[2]s - r.%[2]s) %[1]s r.%[3]s and abs(2 * (l.i - r.%[3]s)) <= 4",
		"abs(l.ts - r.ts) / interval '1h' %[1]s l.%[2]s and l.%[3]s <> r.i",
		"jaro_winkler(l.s, r.t) * 100 >= 70 and l.%[2]s %[1]s r.%[3]s",
		"levenshtein(l.s, r.t) / 2 %[1]s 1 and r.%[2]s between l.%[3]s - 2 and l.%[3]s + 2",
		"l.i %[1]s least(l.%[2]s, r.%[2]s) - greatest(l.%[3]s, r.%[3]s)",
		"greatest(abs(l.%[2]s - r.%[2]s), abs(l.%[3]s - r.%[3]s)) %[1]s 2",
		"abs(l.%[2]s - r.%[3]s) in (0, 2) or l.i - r.j in (1, 3) and l.%[3]s %[1]s r.i",
		"l.%[2]s / r.%[3]s %[1]s 2 or 1.5 %[1]s r.%[3]s / l.%[2]s",
		"l.%[3]s / r.%[2]s between -0.5 and r.i and -1 %[1]s r.f / l.%[3]s",
		"abs(l.%[2]s - r.%[2]s) / l.%[3]s %[1]s 0.5 and 100 * abs(l.j / r.%[3]s - 1) < 60",
		"l.%[3]s %[1]s l.%[2]s * r.%[2]s or (l.%[2]s - r.i) * r.%[3]s = 2",
		"(l.f - r.%[2]s) * (l.f - r.%[2]s) %[1]s r.%[3]s or (l.j - r.%[3]s) * (l.j - r.%[3]s) + (l.u - r.i) * (l.u - r.i) < 4",
		"round(l.%[2]s - r.%[2]s) = 1 or l.%[3]s %[1]s -round((l.%[3]s - r.%[2]s) / 3, 1)",
		"l.%[2]s %[1]s least(l.f, r.%[3]s / 1) - greatest(l.%[2]s / 1, r.f)",
		"levenshtein(l.s, r.t) %[1]s r.%[2]s - l.%[3]s or levenshtein(l.t, r.s) %[1]s r.%[3]s",
		"levenshtein(l.s, r.t) / length(l.s) %[1]s 0.5 or levenshtein(l.t, r.s) / r.%[2]s %[1]s r.%[3]s",
		"l.%[2]s / 4 %[1]s 1 - levenshtein(l.s, r.t) / greatest(length(r.t), length(l.s)) and l.%[3]s <> 0",
		"l.s like r.t || '%%' or r.s like '_' || l.t or l.t like r.s and l.%[2]s %[1]s r.%[3]s",
		"ends_with(l.s, r.t) or substr(r.s, 1, length(l.t)) = l.t or r.s = substr(l.s, -length(r.s)) and l.%[2]s %[1]s r.%[3]s",
		"l.%[2]s <> r.%[3]s and (l.i + r.j) %% 2 %[1]s 1",
		"l.s <> r.t and (l.%[3]s + r.j) %% 2 %[1]s 1",
		"starts_with(l.s, r.t) and l.%[2]s %[1]s r.%[3]s or starts_with(r.s, l.s)",
	), less, a, b)
}

func TestWhereAgreesWithNestedLoop(t *testing.T) {
	eachSeed(t, 300, func(t *testing.T, random *rand.Rand) {
		x := newTrial(t, random)
		for range oneOf(random, 1, 1, 1, 2) {
			x.where(x.condition())
		}
		x.check(oneOf(random, "", "", "first", "last"))
	})
}

func TestExtremeConstantsDoNotOverflowAnIndex(t *testing.T) {
	eachSeed(t, 12, func(t *testing.T, random *rand.Rand) {
		x := newTrial(t, random)
		x.where(oneOf(random, "abs(l.i - r.j) < 1e-99", "l.i - r.d < 1e300", "r.i - l.j = 1e99"))
		x.check("")
	})
}

// A missing part takes a whole operand out of greatest, and with it the limits of its other parts.
func TestGreatestSkipsASumWithAMissingPart(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, random *rand.Rand) {
		x := newTrial(t, random)
		x.where(oneOf(random,
			"greatest(abs(l.i - r.i) + abs(l.j - r.j), 1) < 2",
			"greatest((l.i - r.i) * (l.i - r.i) + (l.j - r.j) * (l.j - r.j), 1) < 2",
			"greatest(abs(l.i - r.i), r.d) + abs(l.j - r.j) < 1"))
		x.check("")
	})
}

func TestLikeWithAnEscapeIsIndexed(t *testing.T) {
	texts := []string{"a_b", "axb", "a%", "a", "aé", "éa", "é_", "ab", "%", "_"}
	patterns := []string{"aé_b", "aé_%", "%é_b", "aé%", "aé", "éé%", "%éé", "éa%", "é%", "_é_", "a_b"}
	left := csvOf("l.csv", "s", len(texts), func(i int) string { return texts[i] })
	right := csvOf("r.csv", "p", len(patterns), func(i int) string { return patterns[i] })
	joined := left.Join(right, tenon.ParseWhere("l.s like r.p escape 'é'"))
	got, report := written(t, joined, tenon.WithSwitches(flow.Switches{Algorithm: "index"}))
	checkText(t, "the result", got, "s,p\na_b,aé_b\na_b,aé_%\na_b,%é_b\na_b,éa%\na_b,a_b\naxb,éa%\naxb,a_b\na%,aé%\na%,éa%\na,éa%\n"+
		"aé,aé\naé,%éé\naé,éa%\néa,éé%\né_,éé%\né_,_é_\nab,éa%\n%,é%\n")
	if method := strings.Join(report.Method, " "); !strings.Contains(method, "sorted runs") {
		t.Errorf("the method is %q", method)
	}
}

func TestAsOfAgreesWithNestedLoop(t *testing.T) {
	eachSeed(t, 120, func(t *testing.T, random *rand.Rand) {
		x, text := newTrial(t, random), evaltest.AsOf(random)
		if random.IntN(2) == 0 {
			x.where(x.condition())
		}
		x.require(tenon.ParseAsOf(text), text)
		n := x.parse(text)
		lesser, greater := n.Args[0], n.Args[1]
		if n.Op == syntax.Greater || n.Op == syntax.GreaterOrEqual {
			lesser, greater = greater, lesser
		}
		x.maybeTolerate(fmt.Sprintf("(%v) - (%v)", greater, lesser))
		// Adding nothing has the oracle read untyped text as what it holds.
		if zero := zeroFor(text); usesRight(lesser) {
			x.rank(x.parse(fmt.Sprintf("(%v) + %s", lesser, zero)), -1, 1, false)
		} else {
			x.rank(x.parse(fmt.Sprintf("(%v) + %s", greater, zero)), 1, 1, false)
		}
		x.check("")
	})
}

func TestNearestAgreesWithNestedLoop(t *testing.T) {
	eachSeed(t, 180, func(t *testing.T, random *rand.Rand) {
		x, text := newTrial(t, random), evaltest.Measure(random)
		if random.IntN(4) == 0 {
			text = oneOf(random, "abs(l.i - r.d) / 3", "0.1 * abs(l.f - r.f)", "abs((l.u - r.v) / -7)", "abs(l.ts - r.ts) / interval '1h'",
				"levenshtein(l.s, r.t) / 2", "100 - 100 * jaro_winkler(l.s, r.t)", "(1 - jaro_winkler(l.s, r.t)) * 100")
		}
		if random.IntN(4) == 0 {
			text = fmt.Sprintf(oneOf(random,
				"abs(l.%[1]s - r.%[1]s) + abs(r.%[2]s - l.%[2]s)",
				"abs(l.%[1]s - r.%[2]s) / 3 + 2 * abs(l.%[2]s - r.%[1]s) + abs(l.ts - r.ts) / interval '1h'",
				"(l.%[1]s - r.%[1]s) * (l.%[1]s - r.%[1]s) + (l.%[2]s - r.%[2]s) * (l.%[2]s - r.%[2]s)",
				"(4 * (l.%[1]s - r.%[2]s) * (l.%[1]s - r.%[2]s) + (r.%[1]s + l.%[2]s) * (r.%[1]s + l.%[2]s)) / 2",
				"abs(l.%[1]s - r.%[1]s) - abs(l.%[2]s - r.%[2]s)",
				"abs(l.%[1]s - r.%[1]s) + (l.%[2]s - r.%[2]s) * (l.%[2]s - r.%[2]s)",
				"(l.%[1]s - r.%[1]s) * (l.%[2]s - r.%[2]s) + -2 * (l.j - r.j) * (l.j - r.j)",
			), oneOf(random, "i", "d", "f", "u", "v"), oneOf(random, "j", "f", "u"))
		}
		if random.IntN(2) == 0 {
			x.where(x.condition())
		}
		k, ties := oneOf(random, 1, 1, 2, 5), random.IntN(3) == 0
		if x.options = append(x.options, tenon.ParseNearest(text), tenon.KeepNearest(k)); ties {
			x.options = append(x.options, tenon.KeepTies())
		}
		x.maybeTolerate(text)
		x.rank(x.parse(text), 1, k, ties)
		x.check("")
	})
}

func TestNearestTellsApartWhatDoublesCannot(t *testing.T) {
	for _, digits := range []int{3, 16, 30} {
		left := csvOf("l.csv", "x", 1, func(int) string { return "0" })
		right := csvOf("r.csv", "y,rank", 6, func(i int) string { return fmt.Sprintf("9.%0*d,%d", digits, 6-i, 6-i) })
		got, _ := written(t, left.Join(right, tenon.ParseNearest("abs(l.x - r.y)"), tenon.KeepNearest(3), tenon.SelectRight(tenon.ColumnNameIsIn("rank"))))
		checkText(t, fmt.Sprint("the result at ", digits, " digits"), got, "x,rank\n0,1\n0,2\n0,3\n")
	}
}

func TestToleranceOnDatesCountsDays(t *testing.T) {
	left := csvOf("l.csv", "day,x", 1, func(int) string { return "2024-01-01,0" })
	right := csvOf("r.csv", "day,x", 9, func(i int) string { return fmt.Sprint("2024-01-02,", 10*i) })
	for _, distance := range []string{"abs(l.day - r.day) + abs(l.x - r.x)", "abs(l.day - r.day)"} {
		for tolerance, want := range map[string]int64{"0.5": 0, "1": 1, "2d": 1, "1e150": 1} {
			if report := explained(t, left.Join(right, tenon.ParseNearest(distance), tenon.ParseTolerance(tolerance))); report.Rows != want {
				t.Errorf("%s within %s: %d rows, want %d", distance, tolerance, report.Rows, want)
			}
		}
	}
}

func usesRight(n *syntax.Node) bool {
	return n.Table == syntax.Right || slices.ContainsFunc(n.Args, usesRight)
}

var timeColumn = regexp.MustCompile(`\.(ts|day|ut)\b`)

// isTime knows that a case, whatever it tests, gives a number, and so does a ratio of intervals.
func isTime(text string) bool {
	return timeColumn.MatchString(text) && !strings.Contains(text, "case") && !strings.Contains(text, "/ interval")
}

func zeroFor(text string) string {
	if isTime(text) {
		return "interval '0s'"
	}
	return "0"
}

func (x *trial) maybeTolerate(distance string) {
	switch limit := oneOf(x.random, "0", "0.3", "2"); {
	case x.random.IntN(3) > 0, strings.Contains(distance, ".big"):
	case isTime(distance):
		x.require(tenon.Tolerance(24*time.Hour), distance+" <= interval '24h'")
	default:
		x.require(tenon.ParseTolerance(limit), distance+" <= "+limit)
	}
}

// Ordered inputs take a path of their own, which a left side that falls out of order must leave.
func TestAsOfOnOrderedInputs(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, random *rand.Rand) {
		var symbols, times [2][]int
		var tables [2]*tenon.Table
		for side := range tables {
			cells, now, count := grid{{"symbol", "t", "row"}}, 0, 1+random.IntN(40)
			for row := range random.IntN(200) {
				if now += random.IntN(4); side == 0 && random.IntN(400) == 0 {
					now /= 2
				}
				symbols[side], times[side] = append(symbols[side], random.IntN(count)), append(times[side], now)
				cells = append(cells, []string{strconv.Itoa(symbols[side][row]), strconv.Itoa(now), strconv.Itoa(row)})
			}
			tables[side] = cells.table(random, "side.csv")
		}
		op, tolerance := oneOf(random, ">", ">="), oneOf(random, 5, 1000)
		want := grid{{"row", "row_1"}}
		for l, at := range times[0] {
			latest := ""
			for r, quoted := range times[1] {
				if symbols[0][l] == symbols[1][r] && (quoted < at || quoted == at && op == ">=") && at-quoted <= tolerance {
					latest = strconv.Itoa(r)
				}
			}
			want = append(want, []string{strconv.Itoa(l), latest})
		}
		var got strings.Builder
		number := tenon.ColumnNameIsIn("row")
		joined := tables[0].Join(tables[1], tenon.On("symbol"), tenon.ParseAsOf("l.t "+op+" r.t"), tenon.Tolerance(tolerance),
			tenon.How(tenon.Left), tenon.SelectLeft(number), tenon.SelectRight(number))
		if _, err := joined.Write(t.Context(), &got, anyEngine(t, random)...); err != nil {
			t.Fatal(err)
		}
		checkText(t, "the result", got.String(), want.String())
	})
}
