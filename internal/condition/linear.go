package condition

import (
	"slices"

	"github.com/tenon/tenon/internal/eval"
)

// A summand is part of a sum. What one side decides is never taken apart.
type summand struct {
	node     *eval.Node
	negative bool
	// greater says that it stood on the greater side of a comparison, which NaN makes true.
	greater bool
}

// addSummands appends those of like.node, with like's sign.
func addSummands(sum []summand, like summand) []summand {
	n := like.node
	if n.Sides != eval.Both || n.Op != eval.Add && n.Op != eval.Subtract && n.Op != eval.Negate {
		return append(sum, like)
	}
	for i, arg := range n.Args {
		flips := n.Op == eval.Negate || n.Op == eval.Subtract && i == 1
		sum = addSummands(sum, summand{arg, like.negative != flips, like.greater})
	}
	return sum
}

// difference returns the summands of a comparison's first operand less its second.
func difference(n *eval.Node) []summand {
	return addSummands(addSummands(nil, summand{node: n.Args[0]}), summand{n.Args[1], true, true})
}

func needsBoth(s summand) bool { return s.node.Sides == eval.Both }
func isRounded(s summand) bool { return !s.node.Type.IsExact() }

// A separation is a sum that is compared with zero, turned into a right sum that is compared with a left one.
type separation struct {
	left, right []summand
	// flipped says that the right sum was negated, and so the comparison turned round.
	flipped bool
}

// separate fails unless the sum has parts of each side alone. Constants go left, so that a band keeps one right key.
func separate(sum []summand) (s separation, ok bool) {
	// A date or a time must come first, and be positive, for the sum to have a type.
	sum = slices.Clone(sum)
	slices.SortStableFunc(sum, func(a, b summand) int { return momentRank(b) - momentRank(a) })
	first := slices.IndexFunc(sum, func(s summand) bool { return s.node.Sides == eval.RightOnly })
	if first < 0 || slices.ContainsFunc(sum, needsBoth) {
		return s, false
	}
	s.flipped = sum[first].negative
	for _, part := range sum {
		if part.negative = part.negative != s.flipped; part.node.Sides == eval.RightOnly {
			s.right = append(s.right, part)
		} else {
			part.negative = !part.negative
			s.left = append(s.left, part)
		}
	}
	return s, len(s.left) > 0
}

func momentRank(s summand) int {
	if kind := s.node.Type.Kind; kind == eval.Date || kind == eval.Timestamp {
		return 1
	}
	return 0
}

// isPlain reports that no term was moved: the two sums are the operands themselves.
func (s separation) isPlain() bool {
	return len(s.left) == 1 && len(s.right) == 1 && !s.left[0].negative
}

// operands returns the two sums as the operands of op, if they are plain or can be added up without rounding.
func (r *rewriter) operands(op eval.Op, s separation) (left, right *eval.Node, ok bool) {
	if !s.isPlain() && slices.ContainsFunc(slices.Concat(s.left, s.right), isRounded) {
		return nil, nil, false
	}
	trial := rewriter{compiler: r.compiler}
	n := trial.apply(op, trial.total(s.left), trial.total(s.right))
	if trial.err != nil || n.Op != op {
		return nil, nil, false
	}
	return n.Args[0], n.Args[1], true
}

func (r *rewriter) total(sum []summand) *eval.Node {
	first := max(0, slices.IndexFunc(sum, func(s summand) bool { return !s.negative }))
	total := sum[first].node
	if sum[first].negative {
		total = r.apply(eval.Negate, eval.Widen(total))
	}
	for i, part := range sum {
		if op := eval.Add; i != first {
			if part.negative {
				op = eval.Subtract
			}
			total = r.apply(op, eval.Widen(total), part.node)
		}
	}
	return total
}

// equality returns n as an Equal or a Same of a left and a right operand, or nil.
func (r *rewriter) equality(n *eval.Node) *eval.Node {
	if n.Op != eval.Equal && n.Op != eval.Same {
		return nil
	}
	if n.Args[0].Sides == eval.LeftOnly && n.Args[1].Sides == eval.RightOnly {
		return n
	}
	sum := difference(n)
	if n.Op == eval.Same || slices.ContainsFunc(sum, isRounded) {
		return nil
	}
	if s, ok := separate(sum); ok {
		if left, right, ok := r.operands(eval.Equal, s); ok {
			return r.apply(eval.Equal, left, right)
		}
	}
	return nil
}

// limits returns the limits that a normal condition implies, and whether they say all that it does.
func (r *rewriter) limits(n *eval.Node) (limits []limit, whole bool) {
	switch n.Op {
	case eval.Equal:
		for _, operands := range [2][2]*eval.Node{{n.Args[0], n.Args[1]}, {n.Args[1], n.Args[0]}} {
			if at, err := r.compiler.Apply(eval.LessOrEqual, operands[:]...); err == nil && n.Args[0].Type.IsNumber() && n.Args[1].Type.IsNumber() {
				found, _ := r.limits(at)
				limits = append(limits, found...)
			}
		}
		return limits, false
	case eval.Less, eval.LessOrEqual:
	default:
		return nil, false
	}
	sum := difference(n)
	if slices.ContainsFunc(sum, func(s summand) bool { return needsBoth(s) && s.node.Op != eval.Abs }) {
		return r.extremeLimits(n), false
	}
	plain := slices.DeleteFunc(slices.Clone(sum), needsBoth)
	sums := [][]summand{plain}
	if len(plain) < len(sum) {
		sums = withoutAbs(sum, plain)
	}
	whole = len(sums) > 0 && len(sum)-len(plain) <= 1
	for _, sum := range sums {
		l, ok := r.limitOf(sum, n.Op == eval.Less)
		if whole = whole && ok && !l.rounded; ok {
			limits = append(limits, l)
		}
	}
	return limits, whole
}

// withoutAbs returns sums that are at most the given one: abs(x) is at least x, -x and 0.
func withoutAbs(sum, plain []summand) (sums [][]summand) {
	for _, part := range sum {
		if !needsBoth(part) {
			continue
		}
		if part.negative || part.greater && isRounded(part) {
			return nil
		}
		for _, negative := range [2]bool{false, true} {
			sums = append(sums, addSummands(slices.Clone(plain), summand{node: part.node.Args[0], negative: negative}))
		}
	}
	return sums
}

// limitOf returns the limit that says that a sum is at most zero, or strictly less.
func (r *rewriter) limitOf(sum []summand, strict bool) (limit, bool) {
	s, ok := separate(sum)
	if !ok {
		return limit{}, false
	}
	l := limit{left: s.left, right: s.right, high: !s.flipped, strict: strict}
	if left, right, ok := r.operands(eval.Less, s); ok && (len(sum) == 2 || !slices.ContainsFunc(sum, isRounded)) {
		l.left, l.right = []summand{{node: left}}, []summand{{node: right}}
		return l, true
	}
	l.rounded = true
	return l, !slices.ContainsFunc(sum, func(s summand) bool { return !s.node.Type.IsExact() && !s.node.Type.IsNumber() })
}

// extremeLimits reads greatest(a, b) < least(c, d), a common wording of an
// overlap. Both functions skip missing values, so there a missing value sets no limit.
func (r *rewriter) extremeLimits(n *eval.Node) (limits []limit) {
	argsOf := func(name string, n *eval.Node) []*eval.Node {
		if n.Op == eval.Call && n.Name == name {
			return n.Args
		}
		return []*eval.Node{n}
	}
	for _, lesser := range argsOf("greatest", n.Args[0]) {
		for _, greater := range argsOf("least", n.Args[1]) {
			if lesser.Sides^greater.Sides != eval.Both || lesser.Sides == eval.Both || greater.Sides == eval.Both {
				continue
			}
			if l, ok := r.limitOf([]summand{{node: lesser}, {greater, true, true}}, n.Op == eval.Less); ok && !l.rounded {
				l.open = true
				limits = append(limits, l)
			}
		}
	}
	return limits
}
