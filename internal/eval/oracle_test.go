package eval_test

import (
	"bytes"
	"cmp"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/eval/evaltest"
	"github.com/tenon/tenon/internal/syntax"
	"github.com/tenon/tenon/internal/table"
)

var textType = arrow.BinaryTypes.String

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func eachSeed(t *testing.T, seeds int, check func(r *rand.Rand, j *join)) {
	for seed := range seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		j := randomJoin(t, r)
		check(r, j)
		j.pool.Close()
	}
}

// oracle returns the value of an expression for each pair.
func (j *join) oracle(text string) (values []evaltest.Value) {
	tree, pairs := must(syntax.Parse(text)), j.allPairs()
	var rows [2][]evaltest.Row
	for side, t := range j.tables {
		for row := range t.Cells {
			rows[side] = append(rows[side], t.Row(row))
		}
	}
	for i := range pairs.Len() {
		values = append(values, evaltest.Evaluate(tree, rows[0][pairs[0][i]], rows[1][pairs[1][i]]))
	}
	return values
}

func (j *join) pair(i int) [2][]string {
	pairs := j.allPairs()
	return [2][]string{j.tables[0].Cells[pairs[0][i]], j.tables[1].Cells[pairs[1][i]]}
}

func TestConditionsAgreeWithTheOracle(t *testing.T) {
	eachSeed(t, 1500, func(r *rand.Rand, j *join) {
		text := evaltest.Condition(r)
		n := must(j.bind(j.Condition, text))
		got, all := must(j.spelled(n, 1+r.IntN(9))), j.allPairs()
		var want eval.Pairs
		for i, v := range j.oracle(text) {
			if spelled := map[evaltest.Value]string{nil: "null", evaltest.Bool(true): "true", evaltest.Bool(false): "false"}[v]; got[i] != spelled {
				t.Fatalf("%s on %q: got %s, want %s", text, j.pair(i), got[i], spelled)
			}
			if v == evaltest.Bool(true) {
				want[0], want[1] = append(want[0], all[0][i]), append(want[1], all[1][i])
			}
		}
		kept := must(eval.Filter(j.a, j.Split(n), must(j.load(3)), all))
		if !slices.Equal(kept[0], want[0]) || !slices.Equal(kept[1], want[1]) {
			t.Fatalf("%s: kept %v, want %v", text, kept, want)
		}
	})
}

func TestMeasuresAgreeWithTheOracle(t *testing.T) {
	eachSeed(t, 600, func(r *rand.Rand, j *join) {
		text := evaltest.Measure(r)
		n := must(j.bind(j.Measure, text))
		if n.Type.Kind == eval.Duration {
			return // conditions compare these
		}
		got := must(j.spelled(n, 1+r.IntN(9)))
		for i, v := range j.oracle(text) {
			agrees := got[i] == "null"
			switch v := v.(type) {
			case evaltest.Double:
				agrees = !agrees && cmp.Compare(must(strconv.ParseFloat(got[i], 64)), float64(v)) == 0
			case evaltest.Exact:
				number, ok := new(big.Rat).SetString(got[i])
				agrees = ok && number.Cmp(v.Rat) == 0
			}
			if !agrees {
				t.Fatalf("%s on %q: got %s, want %v", text, j.pair(i), got[i], v)
			}
		}
	})
}

// comparisons checks each generated comparison that has one operand on either side, with the left one first.
func comparisons(t *testing.T, check func(j *join, text string, n *eval.Node, values [2]eval.Values, truths []evaltest.Value)) {
	eachSeed(t, 1500, func(r *rand.Rand, j *join) {
		text := evaltest.Condition(r)
		n := must(j.bind(j.Condition, text))
		if !n.Op.IsComparison() && n.Op != eval.Same || n.Args[0].Sides != eval.LeftOnly || n.Args[1].Sides != eval.RightOnly {
			text = evaltest.AsOf(r)
			if n = must(j.bind(j.Condition, text)); n.Args[0].Sides != eval.LeftOnly {
				return
			}
		}
		j.Split(n)
		rows := must(j.load(1 + r.IntN(9)))
		check(j, text, n, [2]eval.Values{rows[table.Left][0], rows[table.Right][0]}, j.oracle(text))
	})
}

func TestOrderKeysFollowTheirValues(t *testing.T) {
	comparisons(t, func(j *join, text string, n *eval.Node, values [2]eval.Values, truths []evaltest.Value) {
		if n.Op < eval.Less || n.Op == eval.Same {
			return
		}
		order, right := eval.NewOrder(j.a, n.Args[0], n.Args[1], values[1])
		left, pairs := order.Keys(j.a, values[0]), j.allPairs()
		for i, truth := range truths {
			if truth == nil {
				continue
			}
			sign := cmp.Compare(left.Words[pairs[0][i]], right.Words[pairs[1][i]])
			byKeys := [...]bool{sign < 0, sign <= 0, sign > 0, sign >= 0}[n.Op-eval.Less]
			if evaltest.Bool(byKeys) != truth && (sign != 0 || left.Exact && right.Exact) {
				t.Fatalf("%s on %q is %v, but the keys compare as %d", text, j.pair(i), truth, sign)
			}
		}
	})
}

func TestEqualKeysFollowTheirValues(t *testing.T) {
	comparisons(t, func(j *join, text string, n *eval.Node, values [2]eval.Values, truths []evaltest.Value) {
		if n.Op != eval.Equal && n.Op != eval.Same {
			return
		}
		left, right, pairs := eval.EqualKeys(j.a, n, values[0]), eval.EqualKeys(j.a, n, values[1]), j.allPairs()
		for i, truth := range truths {
			l, r := int(pairs[0][i]), int(pairs[1][i])
			same := left.StateOf(l) == equality.Present && right.StateOf(r) == equality.Present
			if eval.KeysAreText(n) {
				same = same && bytes.Equal(left.Text.At(l), right.Text.At(r))
			} else {
				same = same && left.Words[l] == right.Words[r]
			}
			if same != (truth == evaltest.Bool(true)) {
				t.Fatalf("%s on %q is %v, but equal keys is %v", text, j.pair(i), truth, same)
			}
		}
	})
}
