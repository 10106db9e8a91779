package tenon_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

// Each list of keys leads to another kind of index, or form of word.
var keyPools = [][]string{
	{"1", "2", "3", "4", "10", "0", ""},
	{"7", "007", "7.0", "-7", "99999999", "123456789", "9999999999999999", "10000000000000000", "0", "00"},
	{"a", "A", "a ", "abcdefg", "abcdefgh", "é", "a\x01", ""},
	{"x,y", `say "hi"`, "two\nlines", "two\r\nlines", strings.Repeat("long", 20), strings.Repeat("long", 20) + "er", "5", ""},
	{"same"},
	{"5", "900000", "70000", "70063", "70064", "1200000", ""},
}

// randomGrid has key columns k0 and k1 round two others, one of which is never empty.
func randomGrid(random *rand.Rand, side string, pools [2][]string) grid {
	g := grid{{"k0", side + "_row", side + "_text", "k1"}}
	for row := range oneOf(random, 0, 1, 6, 40) {
		g = append(g, []string{oneOf(random, pools[0]...), strconv.Itoa(row), oneOf(random, keyPools[3]...), oneOf(random, pools[1]...)})
	}
	return g
}

func eachSeed(t *testing.T, seeds int, test func(t *testing.T, random *rand.Rand)) {
	t.Helper()
	if testing.Short() {
		seeds /= 4
	}
	for seed := range uint64(seeds) {
		if !t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) }) {
			return
		}
	}
}

func checkText(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s is\n%s\nwant\n%s", what, got, want)
	}
}

type textJoin struct {
	left, right grid
	keys        []int // columns
	kind        tenon.Kind
}

func (j textJoin) result(p pairing) grid {
	filters := j.kind == tenon.Semi || j.kind == tenon.Anti
	combine := func(left, right []string, from string) (row []string) {
		row = slices.Clone(left)
		for column, cell := range right {
			if !slices.Contains(j.keys, column) && !filters {
				row = append(row, cell)
			} else if from == "right" {
				row[column] = cell
			}
		}
		return append(row, from)
	}
	header := combine(j.left[0], j.right[0], "from")
	for i := len(j.left[0]); i < len(header)-1; i++ {
		header[i] = "r." + header[i]
	}
	result, blank := grid{header}, make([]string, len(j.left[0]))
	for _, pair := range p.rows {
		switch {
		case pair[0] == absent:
			result = append(result, combine(blank, j.right[pair[1]+1], "right"))
		case j.kind == tenon.Semi:
			result = append(result, combine(j.left[pair[0]+1], blank, "both"))
		case pair[1] == absent:
			result = append(result, combine(j.left[pair[0]+1], blank, "left"))
		default:
			result = append(result, combine(j.left[pair[0]+1], j.right[pair[1]+1], "both"))
		}
	}
	return result
}

func TestJoinAgreesWithNestedLoop(t *testing.T) {
	eachSeed(t, 600, func(t *testing.T, random *rand.Rand) {
		pools := [2][]string{oneOf(random, keyPools...), oneOf(random, keyPools...)}
		j := textJoin{randomGrid(random, "l", pools), randomGrid(random, "r", pools), oneOf(random, []int{0}, []int{3}, []int{0, 3}), oneOf(random, kinds...)}
		if j.kind == tenon.Cross {
			j.keys = nil
		}
		pick, nullsEqual := oneOf(random, "", "", "first", "last"), random.IntN(3) == 0
		options := append(pickOptions(pick), tenon.How(j.kind), tenon.Indicator("from"), tenon.RightPrefix("r."))
		for _, column := range j.keys {
			options = append(options, tenon.On(tenon.At(column)))
		}
		if nullsEqual {
			options = append(options, tenon.NullsEqual())
		}
		var saved [2]string
		for side, save := range []func(string) tenon.JoinOption{tenon.UnmatchedLeft, tenon.UnmatchedRight} {
			if random.IntN(4) == 0 {
				saved[side] = filepath.Join(t.TempDir(), "unmatched.csv")
				options = append(options, save(saved[side]))
			}
		}
		t.Logf("%s join on %v, pick %q, nulls equal %t, of\n%s\nand\n%s", j.kind, j.keys, pick, nullsEqual, j.left, j.right)

		want := nestedLoop(len(j.left)-1, len(j.right)-1, j.kind, pick, func(l, r int) bool {
			return !slices.ContainsFunc(j.keys, func(column int) bool {
				key := j.left[l+1][column]
				return key != j.right[r+1][column] || key == "" && !nullsEqual
			})
		})
		var out strings.Builder
		report, err := j.left.table(random, "l").Join(j.right.table(random, "r"), options...).Write(t.Context(), &out, anyEngine(t, random)...)
		if err != nil {
			t.Fatal(err)
		}
		checkText(t, "the result", out.String(), j.result(want).String())
		want.checkCounts(t, report)
		for side, g := range []grid{j.left, j.right} {
			if saved[side] != "" {
				text, err := os.ReadFile(saved[side])
				if err != nil {
					t.Fatal(err)
				}
				checkText(t, saved[side], string(text), g.rows(want.unmatched(side)).String())
			}
		}
	})
}

// A join's result is a table like any other, on either side of the next join.
func TestChainAgreesWithItsSteps(t *testing.T) {
	eachSeed(t, 150, func(t *testing.T, random *rand.Rand) {
		pools := [2][]string{oneOf(random, keyPools[:4]...), oneOf(random, keyPools[:4]...)}
		a, b, c := randomGrid(random, "a", pools), randomGrid(random, "b", pools), randomGrid(random, "c", pools)
		first := []tenon.JoinOption{tenon.On("k0"), tenon.How(oneOf(random, kinds...)), tenon.RightPrefix("b_")}
		second := []tenon.JoinOption{tenon.On("k1"), tenon.How(oneOf(random, kinds...)), tenon.KeysFirst()}
		firstStep := func() *tenon.Table { return a.table(random, "a").Join(b.table(random, "b"), first...) }
		onLeft := random.IntN(2) == 0
		secondStep := func(earlier *tenon.Table) *tenon.Table {
			if onLeft {
				return earlier.Join(c.table(random, "c"), second...)
			}
			return c.table(random, "c").Join(earlier, second...)
		}
		saved, _ := written(t, firstStep())
		want, _ := written(t, secondStep(tenon.Read("saved", strings.NewReader(saved), tenon.Delimiter(','))))
		got, _ := written(t, secondStep(firstStep()), anyEngine(t, random)...)
		checkText(t, "the chain", got, want)
	})
}
