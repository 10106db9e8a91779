package eval

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/value"
)

// isResult reports whether the i'th of count operands of a Case or a Coalesce is a value that it may give.
func isResult(op Op, i, count int) bool { return op == Coalesce || i%2 == 1 || i == count-1 }

// eachResult returns the operands of a Case or a Coalesce with its results changed.
func (b *builder) eachResult(op Op, args []*Node, change func(*Node) *Node) []*Node {
	b.branches++
	defer func() { b.branches-- }()
	args = slices.Clone(args)
	for i, arg := range args {
		if isResult(op, i, len(args)) {
			args[i] = change(arg)
		}
	}
	return args
}

func (b *builder) choice(op Op, args []*Node) *Node {
	var results []*Node
	for i, arg := range args {
		if isResult(op, i, len(args)) {
			results = append(results, arg)
		} else {
			args[i] = b.condition(arg)
		}
	}
	t, results := b.common(results)
	args = b.eachResult(op, args, func(*Node) *Node {
		next := results[0]
		results = results[1:]
		return next
	})
	return b.node(&Node{Op: op, Type: t, Args: args})
}

// common converts values to the one type that holds them all.
func (b *builder) common(values []*Node) (Type, []*Node) {
	values = slices.Clone(values)
	if at := slices.IndexFunc(values, func(n *Node) bool { return n.Type.Kind != Null && n.Type.Kind != Text }); at >= 0 {
		for i, n := range values {
			if like := values[at].Type; n.Type.isUntyped() && (like.Kind == Boolean || like.Kind == Binary) {
				values[i] = b.read(n, like)
			} else {
				values[i] = b.quantity(n, like)
			}
		}
	}
	widest := values[0]
	t := widest.Type.computed()
	for _, n := range values {
		other := n.Type
		switch {
		case other.Kind == Null:
		case t.Kind == Null, other.Kind == Pending && t.meets(other):
			t, widest = other.computed(), n
		case t.Kind == Pending && t.meets(other):
		case t.IsNumber() && other.IsNumber():
			t = numberType(t, other)
		case t.Days && other.IsNumber() && other.IsExact():
		case other.Days && t.IsNumber() && t.IsExact():
			t = daysType
		case t.meets(other) && t.Zoned != other.Zoned && b.Options.Zone == nil:
			b.mistyped([]*Node{widest, n}, "cannot choose between %s and %s: %s", describe(widest), describe(n), zoneRemedy)
		case t.meets(other) && (t.Kind != Nested || value.Describe(widest.Type.stored) == value.Describe(other.stored)):
			t = Type{Kind: max(t.Kind, other.Kind), Zoned: t.Zoned || other.Zoned, Days: t.Days && other.Days, origin: max(t.origin, other.origin)}
		default:
			b.mistyped([]*Node{widest, n}, "cannot choose between %s and %s%s", describe(widest), describe(n), typeRemedy(widest, n))
		}
	}
	if t.Kind == Nested {
		t.stored = widest.Type.stored
	}
	for i, n := range values {
		t.crs = cmp.Or(t.crs, n.Type.crs)
		if values[i] = b.reconcile(n, t); t.Kind == Double {
			values[i] = b.double(values[i])
		}
	}
	return t, values
}
