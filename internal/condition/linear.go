package condition

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenon/tenon/internal/eval"
)

// A summand is part of a sum. What one side decides is never taken apart.
type summand struct {
	node     *eval.Node
	negative bool
	// greater says that it stood on the greater side of a comparison, which NaN makes true.
	greater bool
	// factor, if set, multiplies it, and says that the sum is only as good as doubles.
	factor float64
}

// float returns the summand of one row, whose node is a term.
func (s summand) float(terms []eval.Values, row int) float64 {
	x := terms[s.node.Index].Float(row) * cmp.Or(s.factor, 1)
	if s.negative {
		return -x
	}
	return x
}

// addSummands appends those of like.node, with like's sign.
func addSummands(sum []summand, like summand) []summand {
	n := like.node
	if n.Sides != eval.Both || n.Op != eval.Add && n.Op != eval.Subtract && n.Op != eval.Negate {
		return append(sum, like)
	}
	for i, arg := range n.Args {
		flips := n.Op == eval.Negate || n.Op == eval.Subtract && i == 1
		sum = addSummands(sum, summand{arg, like.negative != flips, like.greater, like.factor})
	}
	return sum
}

// difference returns the summands of a comparison's first operand less its second.
func difference(n *eval.Node) []summand {
	return addSummands(addSummands(nil, summand{node: n.Args[0]}), summand{node: n.Args[1], negative: true, greater: true})
}

func needsBoth(s summand) bool { return s.node.Sides == eval.Both }
func isScaled(s summand) bool  { return s.factor != 0 }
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

// isExtreme reports an exact constant, such as 1e300, whose sum with an ordinary number may have too many digits.
func isExtreme(n *eval.Node) bool {
	const mostDigits = 30
	return isKnown(n) && (n.Type.IsNumber() && len(n.Literal()) > mostDigits || n.Type.Kind == eval.Duration && math.Abs(n.Value.Float(0)) > math.Pow10(mostDigits))
}

// operands returns the two sums as the operands of op, if they are plain or can be added up without rounding.
func (r *rewriter) operands(op eval.Op, s separation) (left, right *eval.Node, ok bool) {
	if !s.isPlain() && slices.ContainsFunc(slices.Concat(s.left, s.right), func(s summand) bool { return isRounded(s) || isExtreme(s.node) }) {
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
			if at, err := r.compiler.Apply(eval.LessOrEqual, operands[:]...); err == nil && isAmount(n.Args[0]) && isAmount(n.Args[1]) {
				found, _ := r.limits(at)
				limits = append(limits, found...)
			}
		}
		return append(limits, affixLimits(n)...), false
	case eval.Call:
		return affixLimits(n), false
	case eval.Less, eval.LessOrEqual:
	default:
		return nil, false
	}
	return r.sumLimits(difference(n), n.Op == eval.Less)
}

func isAmount(n *eval.Node) bool { return n.Type.IsNumber() || n.Type.Kind == eval.Duration }

// sumLimits is limits for a sum that is at most zero, or strictly less.
func (r *rewriter) sumLimits(sum []summand, strict bool) (limits []limit, whole bool) {
	sum = r.divided(sum)
	if at := slices.IndexFunc(sum, func(s summand) bool { return needsBoth(s) && s.node.Op != eval.Abs }); at >= 0 {
		return append(r.extremeLimits(sum, at, strict), r.solvedLimits(sum, at)...), false
	}
	plain := slices.DeleteFunc(slices.Clone(sum), needsBoth)
	sums := [][]summand{plain}
	if !r.mayLeaveOut(len(sum) - len(plain) - 1) {
		return nil, false
	}
	if len(plain) < len(sum) {
		sums = withoutAbs(sum, plain)
	}
	whole = len(sums) > 0 && len(sum)-len(plain) <= 1
	for _, sum := range sums {
		if slices.ContainsFunc(sum, needsBoth) && r.mayUnfold() {
			found, _ := r.sumLimits(sum, strict)
			limits = append(limits, found...)
		}
		l, ok := r.limitOf(sum, strict)
		if whole = whole && ok && !l.rounded; ok {
			limits = append(limits, l)
		}
	}
	return limits, whole
}

// mayLeaveOut reports whether a limit can ignore so many parts of a sum. Inside a greatest
// or a least it must have them all, since one that is missing takes the whole operand away.
func (r *rewriter) mayLeaveOut(parts int) bool { return parts <= 0 || r.inExtremes == 0 }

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
			sums = append(sums, addSummands(slices.Clone(plain), summand{node: part.node.Args[0], negative: negative, factor: part.factor}))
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
	if left, right, ok := r.operands(eval.Less, s); ok && !slices.ContainsFunc(sum, isScaled) && (len(sum) == 2 || !slices.ContainsFunc(sum, isRounded)) {
		l.left, l.right = []summand{{node: left}}, []summand{{node: right}}
		return l, true
	}
	l.rounded = true
	return l, !slices.ContainsFunc(sum, func(s summand) bool { return !s.node.Type.IsExact() && !s.node.Type.IsNumber() })
}

// extremeLimits reads a greatest that is added or a least that is taken away, as in
// greatest(a, b) < least(c, d): the sum is no larger with any one operand in its place.
// Both functions skip missing values, so there a missing value sets no limit.
func (r *rewriter) extremeLimits(sum []summand, at int, strict bool) (limits []limit) {
	part, name := sum[at], "greatest"
	if part.negative {
		name = "least"
	}
	// One NaN makes the greatest NaN, and with it the greater side, whatever the other operands are.
	args, yieldsToNaN := part.node.Args, !part.negative && part.greater && isRounded(part)
	if !isCall(part.node, name) || yieldsToNaN && slices.ContainsFunc(args, func(arg *eval.Node) bool { return arg.Sides == eval.Both }) {
		return nil
	}
	r.inExtremes++
	defer func() { r.inExtremes-- }()
	for _, arg := range args {
		if !r.mayUnfold() {
			break
		}
		part.node = arg
		found, _ := r.sumLimits(slices.Concat(sum[:at], addSummands(nil, part), sum[at+1:]), strict)
		for _, l := range found {
			if l.open = true; slices.ContainsFunc(l.left, func(s summand) bool { return s.node.Sides == eval.LeftOnly }) {
				limits = append(limits, l)
			}
		}
	}
	if yieldsToNaN {
		return r.unlessNaN(limits, args)
	}
	return limits
}
