package condition

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tenon/tenon/internal/eval"
)

// The functions here take a sum that is at most zero and solve it for what lies inside its part
// of both sides. They work in doubles and err on the loose side, so the pairs are checked again.

// solvedLimits returns the limits of a sum whose part at some place is a ratio, a product, a square or a rounding.
func (r *rewriter) solvedLimits(sum []summand, at int) (limits []limit) {
	for _, solved := range slices.Concat(r.withoutRound(sum, at), r.withoutSquares(sum), r.withoutFactor(sum, at)) {
		if r.mayUnfold() {
			found, _ := r.sumLimits(solved, false)
			limits = append(limits, found...)
		}
	}
	return limits
}

// inner returns the summands of n, which stands where like does.
func (r *rewriter) inner(n *eval.Node, like summand) []summand {
	n, scale := r.unscaled(n)
	return addSummands(nil, summand{n, like.negative != (scale < 0), like.greater, cmp.Or(like.factor, 1) * math.Abs(scale)})
}

func (r *rewriter) estimate(name string, compute func([]float64) float64, args ...*eval.Node) *eval.Node {
	n, err := r.compiler.Estimate(name, compute, args...)
	if err != nil {
		r.err = cmp.Or(r.err, err)
		return args[0]
	}
	return n
}

// withoutRound knows that rounding moves a number by half a step at most.
func (r *rewriter) withoutRound(sum []summand, at int) [][]summand {
	part := sum[at]
	if !isCall(part.node, "round") || !isKnown(part.node.Args[1]) {
		return nil
	}
	step := r.estimate("half a step", func(places []float64) float64 { return 0.501 * math.Pow(10, -places[0]) }, part.node.Args[1])
	slack := summand{node: step, negative: true, factor: cmp.Or(part.factor, 1)}
	return [][]summand{slices.Concat(sum[:at], r.inner(part.node.Args[0], part), sum[at+1:], []summand{slack})}
}

// budget returns a bound, as a part to take away, that solve makes from a value of one side and from the most
// that part can be beside some others. It is infinite where one of those is, and not ok unless they are numbers of one side.
func (r *rewriter) budget(name string, part summand, others []summand, value *eval.Node, solve func(most, value float64) float64) (_ summand, ok bool) {
	args, weights, sides := []*eval.Node{value}, []float64{0}, value.Sides
	for _, other := range others {
		weight := cmp.Or(other.factor, 1) / cmp.Or(part.factor, 1)
		if !other.negative {
			weight = -weight
		}
		args, weights, sides = append(args, other.node), append(weights, weight), sides|other.node.Sides
	}
	if sides == eval.Both || slices.ContainsFunc(args, func(n *eval.Node) bool { return !n.Type.IsNumber() }) {
		return summand{}, false
	}
	n := r.estimate(fmt.Sprint(name, weights), func(operands []float64) float64 {
		most, size := 0.0, 0.0
		for i, x := range operands {
			most, size = most+x*weights[i], size+math.Abs(x*weights[i])
		}
		if !(size < math.MaxFloat64/2) {
			return math.Inf(1)
		}
		return solve(most+size*0x1p-40+0x1p-800, operands[0])
	}, args...)
	return summand{node: n, negative: true, factor: 1}, true
}

// withoutSquares knows that each of some squares is at most their sum.
func (r *rewriter) withoutSquares(sum []summand) (sums [][]summand) {
	others := slices.DeleteFunc(slices.Clone(sum), needsBoth)
	if !r.mayLeaveOut(len(sum) - len(others) - 1) {
		return nil
	}
	for _, part := range sum {
		if !needsBoth(part) {
			continue
		}
		if n := part.node; n.Op != eval.Multiply || !n.Args[0].Equals(n.Args[1]) || part.negative || part.greater && isRounded(part) || len(others) == 0 {
			return nil
		}
		root, ok := r.budget("root", part, others, others[0].node, func(most, _ float64) float64 { return math.Sqrt(most) })
		if !ok {
			return nil
		}
		for _, negative := range [2]bool{false, true} {
			sums = append(sums, append(r.inner(part.node.Args[0], summand{negative: negative}), root))
		}
	}
	return sums
}

// withoutFactor takes a divisor or a factor of one side off a ratio or a product. Its sign
// says from which end the rest is bounded, so each of the two sums leaves the rows of one sign unbounded.
func (r *rewriter) withoutFactor(sum []summand, at int) (sums [][]summand) {
	part, others := sum[at], slices.Delete(slices.Clone(sum), at, at+1)
	if part.node.Op != eval.Divide && part.node.Op != eval.Multiply {
		return nil
	}
	// A left factor is tried first, since that leaves one right value to search.
	orders := [][2]*eval.Node{{part.node.Args[0], part.node.Args[1]}, {part.node.Args[1], part.node.Args[0]}}
	if part.node.Op == eval.Divide {
		orders = orders[:1]
	} else if orders[1][1].Sides == eval.LeftOnly {
		slices.Reverse(orders)
	}
	for _, order := range orders {
		rest, factor := order[0], order[1]
		for _, sign := range [2]float64{1, -1} {
			if bound, ok := r.budget(fmt.Sprint(part.node.Op, sign), part, others, factor, undoing(part.node.Op, sign)); ok {
				sums = append(sums, append(r.inner(rest, summand{negative: part.negative != (sign < 0), greater: part.greater}), bound))
			}
		}
		if sums != nil {
			break
		}
	}
	return sums
}

// undoing solves for what a factor or a divisor of some sign applies to. A ratio is missing if its divisor is zero.
func undoing(op eval.Op, sign float64) func(most, factor float64) float64 {
	return func(most, factor float64) float64 {
		switch factor *= sign; {
		case factor == 0 && op == eval.Divide:
			return math.NaN()
		case factor <= 0:
			return math.Inf(1)
		case op == eval.Divide:
			return most * factor
		}
		return most / factor
	}
}

// unlessNaN returns limits that hold only in rows where none of some one-sided values is NaN.
func (r *rewriter) unlessNaN(limits []limit, values []*eval.Node) []limit {
	for _, value := range values {
		lift := summand{node: r.estimate("lift", func(x []float64) float64 {
			if math.IsNaN(x[0]) {
				return math.Inf(1)
			}
			return 0
		}, value)}
		for i := range limits {
			l := &limits[i]
			if l.rounded = true; value.Sides == eval.RightOnly {
				l.right = append(slices.Clip(l.right), lift)
			} else {
				l.left = append(slices.Clip(l.left), lift)
			}
		}
	}
	return limits
}
