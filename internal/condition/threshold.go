package condition

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/similarity"
	"github.com/tenon/tenon/internal/table"
)

// A threshold says that a likeness plus a sum of values of one side each is at most zero.
type threshold struct {
	*likeness
	others []summand
	strict bool
	// right is the most that any right row adds to the reach.
	right float64
}

// thresholdOf returns nil unless a normal condition implies one.
func (r *rewriter) thresholdOf(n *eval.Node) *threshold {
	if n.Op != eval.Less && n.Op != eval.LessOrEqual && n.Op != eval.Equal {
		return nil
	}
	sum := r.divided(difference(n))
	at := slices.IndexFunc(sum, needsBoth)
	if at < 0 {
		return nil
	}
	if relative := r.withoutLength(sum, at); relative != nil {
		return thresholdOfSum(relative, 0, false)
	}
	if n.Op == eval.Equal && likenessOf(sum[at]) == nil {
		for i := range sum {
			sum[i].negative = !sum[i].negative
		}
	}
	return thresholdOfSum(sum, at, n.Op == eval.Less)
}

func thresholdOfSum(sum []summand, at int, strict bool) *threshold {
	t := &threshold{likeness: likenessOf(sum[at]), strict: strict}
	t.others = slices.Delete(sum, at, at+1)
	if t.likeness == nil || slices.ContainsFunc(t.others, func(s summand) bool { return needsBoth(s) || !s.node.Type.IsNumber() }) {
		return nil
	}
	return t
}

// withoutLength solves a sum for an edit distance that is divided by the length of either text, or of the longer.
func (r *rewriter) withoutLength(sum []summand, at int) []summand {
	part := sum[at]
	if part.node.Op != eval.Divide || part.negative {
		return nil
	}
	edits, scale := unscaled(part.node.Args[0])
	l := likenessOf(summand{node: edits})
	if l == nil || !(scale > 0) {
		return nil
	}
	isLengthOf := func(n, measured *eval.Node) bool { return isCall(n, "length") && n.Args[0].Equals(measured.Args[0]) }
	name, length, solve := "edits", part.node.Args[1], undoing(eval.Divide, 1)
	if longer, factor := unscaled(length); isCall(longer, "greatest") && len(longer.Args) == 2 && factor == 1 {
		left := slices.IndexFunc(longer.Args, func(n *eval.Node) bool { return isLengthOf(n, l.left) })
		if left < 0 || !isLengthOf(longer.Args[1-left], l.right) {
			return nil
		}
		// The longer text has at most as many letters as the left one and the edits together.
		name, length, solve = "edits to the longer", longer.Args[left], func(share, letters float64) float64 {
			if share > 0.99 {
				return math.Inf(1)
			}
			return share * letters / (1 - share)
		}
	}
	part.factor = cmp.Or(part.factor, 1) * scale
	if bound, ok := r.budget(name, part, slices.Delete(slices.Clone(sum), at, at+1), length, solve); ok {
		return []summand{{node: edits}, bound}
	}
	return nil
}

// share returns what one row adds to the reach, with room for rounding.
func (t threshold) share(side table.Side, terms []eval.Values, row int) float64 {
	share, size := 0.0, 1.0
	for _, part := range t.others {
		if part.node.Sides.Side() == side {
			if !terms[part.node.Index].Has(row) {
				return -math.MaxFloat64
			}
			x := -part.float(terms, row)
			share, size = share+x, size+math.Abs(x)
		}
	}
	if !(size < math.MaxFloat64) {
		return math.Inf(1)
	}
	return share + size*0x1p-40
}

// reach returns a distance that no match of a left row exceeds.
func (t threshold) reach(terms []eval.Values, row int) float64 {
	reach := t.share(table.Left, terms, row) + t.right
	switch {
	case t.metric == similarity.JaroWinkler:
		return reach + 1
	case t.strict && len(t.others) == 1 && !isScaled(t.others[0]) && t.others[0].node.Type.Kind == eval.Integer:
		return reach - 1
	}
	return reach
}
