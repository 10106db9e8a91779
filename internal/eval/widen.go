package eval

import (
	"math"
	"slices"
)

// Widen returns an Integer as a Decimal, whose sums do not overflow, and any other node as it is.
func Widen(n *Node) *Node {
	if n.Type.Kind != Integer {
		return n
	}
	return retyped(n, Type{Kind: Decimal})
}

// retyped takes a type that holds n's values in the same form.
func retyped(n *Node, t Type) *Node {
	if n.Op == Constant {
		return constant(n.place, t, n.Value)
	}
	return (&Node{Op: Call, Name: "widen", Type: t, Args: []*Node{n}, run: unchanged, place: n.place}).seal()
}

// WidenPairs returns n with its integer arithmetic on both sides done in decimals.
// Which pairs are tested depends on the index, so none of them may overflow.
func WidenPairs(n *Node) *Node {
	if n.Sides != Both || n.Type.Kind != Integer || !n.isArithmetic() {
		return n
	}
	wide, args := *n, slices.Clone(n.Args)
	for i, arg := range args {
		args[i] = WidenPairs(arg)
	}
	wide.Type = Type{Kind: Decimal}
	return wide.with(args)
}

// isArithmetic reports whether n computes a number from numbers, or chooses among them.
func (n *Node) isArithmetic() bool {
	return Add <= n.Op && n.Op <= Coalesce || n.Op == Call && (n.Name == "least" || n.Name == "greatest")
}

// An Extent bounds some exact numbers: none is larger than Size, or has more than Scale digits after the point.
type Extent struct {
	Size  float64
	Scale int
}

// With returns the extent of both sets of numbers.
func (e Extent) With(other Extent) Extent {
	return Extent{max(e.Size, other.Size), max(e.Scale, other.Scale)}
}

// Extent returns that of exact numbers.
func (v *Values) Extent() (e Extent) {
	if v.form == narrow {
		var least, greatest int64
		for row, x := range v.ints {
			if v.Has(row) {
				least, greatest = min(least, x), max(greatest, x)
			}
		}
		return Extent{max(-float64(least), float64(greatest)) / math.Pow10(v.scale), v.scale}
	}
	for row, x := range v.numbers {
		if v.Has(row) {
			e = e.With(Extent{math.Abs(x.Float()), x.Scale()})
		}
	}
	return e
}

// Extent bounds an Integer or a Decimal that Terms.Split returned, given the extents of its terms.
func (n *Node) Extent(ofTerm func(term *Node) Extent) (e Extent) {
	switch {
	case n.Op == Constant:
		return n.Value.Extent()
	case n.Op == Term:
		return ofTerm(n)
	case n.Op == Call && n.Name == "levenshtein":
		return Extent{Size: MaxMeasured}
	case n.Op == Call && n.Name == "round":
		e = n.Args[0].Extent(ofTerm)
		return Extent{2 * e.Size, e.Scale}
	case n.Op == Multiply:
		x, y := n.Args[0].Extent(ofTerm), n.Args[1].Extent(ofTerm)
		return Extent{x.Size * y.Size, x.Scale + y.Scale}
	case !n.isArithmetic():
		return Extent{Size: math.Inf(1)}
	}
	for i, arg := range n.Args {
		if n.Op != Case || isResult(Case, i, len(n.Args)) {
			x := arg.Extent(ofTerm)
			e = Extent{e.Size + x.Size, max(e.Scale, x.Scale)}
		}
	}
	return e
}
