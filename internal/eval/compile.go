package eval

import (
	"context"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/syntax"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// maxNodes is how many operations an expression may come to, once between and case are spelled out.
const maxNodes = 1 << 20

// A Compiler compiles the expressions of one join, which share a list of columns.
type Compiler struct {
	Tables  [2]table.Description
	Options equality.Options
	// Sample is nil while checking.
	Sample Sampler
	// Context, if set, stops the functions whose time grows with the product of two lengths.
	Context context.Context

	columns [2][]table.Column
	samples map[[2]int][]string
	strays  []*strays
	spatialNotes
}

// Columns lists the columns of one side that the expressions compiled so far read.
func (c *Compiler) Columns(side table.Side) []table.Column { return c.columns[side] }

// Compile returns the tree of an expression. Its errors are fault.ErrRequest, or else Sample's.
func (c *Compiler) Compile(text string) (*Node, error) {
	return c.compile(text, func(_ *builder, n *Node) *Node { return n })
}

// Condition is Compile for an expression that must be true or false.
func (c *Compiler) Condition(text string) (*Node, error) {
	return c.compile(text, (*builder).condition)
}

// Measure is Compile for an expression that must be a number or a duration.
func (c *Compiler) Measure(text string) (*Node, error) {
	return c.compile(text, func(b *builder, n *Node) *Node {
		if n = b.quantity(n, Type{}); !n.Type.IsNumber() && !n.Type.isUnknown() && n.Type.Kind != Duration {
			return b.mistyped([]*Node{n}, "expected a number or an interval but found %s", describe(n))
		}
		return n
	})
}

func (c *Compiler) compile(text string, finish func(*builder, *Node) *Node) (*Node, error) {
	root, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	return c.building(place{text, root.At}, func(b *builder) *Node { return finish(b, b.build(root)) })
}

// Apply returns the node for one of the operators from And to Abs. The operands
// may be converted and constants folded, so the result need not have that Op.
func (c *Compiler) Apply(op Op, args ...*Node) (*Node, error) {
	return c.building(args[0].place, func(b *builder) *Node { return b.apply(op, args...) })
}

var operators = [...]Op{
	syntax.Or: Or, syntax.And: And, syntax.Not: Not, syntax.Equal: Equal, syntax.NotEqual: NotEqual,
	syntax.Less: Less, syntax.LessOrEqual: LessOrEqual, syntax.Greater: Greater, syntax.GreaterOrEqual: GreaterOrEqual,
	syntax.IsNull: IsNull, syntax.Add: Add, syntax.Subtract: Subtract, syntax.Multiply: Multiply,
	syntax.Divide: Divide, syntax.Modulo: Modulo, syntax.Negate: Negate,
}

func (b *builder) build(s *syntax.Node) *Node {
	args := make([]*Node, len(s.Args))
	outer := b.branches
	for i, arg := range s.Args {
		if i == 1 && (s.Op == syntax.Case || s.Op == syntax.CaseOf || s.Op == syntax.Call && s.Text == "coalesce") {
			b.branches++
		}
		args[i] = b.build(arg)
	}
	b.branches, b.place.at = outer, s.At
	if b.err != nil {
		return b.null(Type{})
	}
	switch s.Op {
	case syntax.Null, syntax.Boolean, syntax.Number, syntax.String:
		return b.literal(s)
	case syntax.Column, syntax.Reference:
		return b.column(s)
	case syntax.Distinct:
		return b.apply(Not, b.apply(Same, args...))
	case syntax.Between:
		return b.apply(And, b.apply(GreaterOrEqual, args[0], args[1]), b.apply(LessOrEqual, args[0], args[2]))
	case syntax.In:
		return b.in(args[0], args[1:])
	case syntax.Like:
		return b.like(args)
	case syntax.Concat:
		return b.concat(args[0], args[1])
	case syntax.CaseOf:
		for i := 1; i < len(args)-1; i += 2 {
			args[i] = b.apply(Equal, args[0], args[i])
		}
		return b.choice(Case, args[1:])
	case syntax.Case:
		return b.choice(Case, args)
	case syntax.Cast:
		return b.cast(args[0], s.Text)
	case syntax.Call:
		return b.function(s.Text, args)
	}
	return b.apply(operators[s.Op], args...)
}

func (b *builder) literal(s *syntax.Node) *Node {
	switch s.Op {
	case syntax.Boolean:
		return b.scalar(Type{Kind: Boolean}, int64(kernel.Bit(s.Text == "true")))
	case syntax.String:
		text := vector.Text{Data: []byte(s.Text), Spans: []kernel.Span{kernel.NewSpan(0, len(s.Text))}}
		return constant(b.place, Type{Kind: Text}, textValues(b.a, text))
	case syntax.Number:
		n, verdict := readNumber([]byte(s.Text))
		if verdict != value.OK {
			return b.fail("this number %s", tooManyDigits)
		}
		if whole, ok := n.Floor(0); ok && n.String() == s.Text {
			return b.scalar(Type{Kind: Integer}, whole)
		}
		v := numberValues([]exact.Number{n}, nil)
		return constant(b.place, Type{Kind: Decimal}, v.narrowed(b.a))
	}
	return b.null(Type{})
}
