package condition

import (
	"math"
	"slices"

	"github.com/tenon/tenon/internal/eval"
)

// unscaled takes constant factors and conversions to double off a value of both
// sides. Within a few roundings, n is inner times scale, with times in seconds.
func unscaled(n *eval.Node) (inner *eval.Node, scale float64) {
	// Past these, products could overflow or vanish, and roundings add up.
	const leastScale, mostScale, mostSteps = 1e-30, 1e30, 8
	scale = 1
	for range mostSteps {
		next, factor := peel(n)
		if size := math.Abs(scale * factor); !(leastScale < size && size < mostScale) {
			break
		}
		n, scale = next, scale*factor
	}
	return n, scale
}

func isKnown(n *eval.Node) bool { return n.Op == eval.Constant && n.Value.Has(0) }

// peel takes off one factor, which is 0 if there is none.
func peel(n *eval.Node) (inner *eval.Node, factor float64) {
	switch {
	case n.Sides != eval.Both:
	case n.Op == eval.Call && n.Name == eval.DoubleName:
		return n.Args[0], 1
	case n.Op == eval.Divide && isKnown(n.Args[1]):
		return n.Args[0], 1 / n.Args[1].Value.Float(0)
	case n.Op == eval.Multiply && isKnown(n.Args[1]):
		return n.Args[0], n.Args[1].Value.Float(0)
	case n.Op == eval.Multiply && isKnown(n.Args[0]):
		return n.Args[1], n.Args[0].Value.Float(0)
	}
	return n, 0
}

// unscaled also looks inside an abs.
func (r *rewriter) unscaled(n *eval.Node) (inner *eval.Node, scale float64) {
	if inner, scale = unscaled(n); inner.Op == eval.Abs {
		if arg, factor := unscaled(inner.Args[0]); arg != inner.Args[0] {
			return r.apply(eval.Abs, arg), scale * math.Abs(factor)
		}
	}
	return inner, scale
}

// divided takes a sum with one part of both sides, and divides it by the size of that part's factor.
// The result's sign is the sum's only within rounding, which its parts' factors say.
func (r *rewriter) divided(sum []summand) []summand {
	at := slices.IndexFunc(sum, needsBoth)
	if at < 0 || slices.ContainsFunc(sum[at+1:], needsBoth) || sum[at].factor != 0 {
		return sum
	}
	part := sum[at]
	inner, scale := r.unscaled(part.node)
	if inner == part.node {
		return sum
	}
	others := slices.Delete(slices.Clone(sum), at, at+1)
	for i := range others {
		others[i].factor = 1 / math.Abs(scale)
	}
	return addSummands(others, summand{node: inner, negative: part.negative != (scale < 0), greater: part.greater, factor: 1})
}
