package eval

import (
	"slices"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/value"
)

var (
	booleanType = Type{Kind: Boolean}
	integerType = Type{Kind: Integer}
	doubleType  = Type{Kind: Double}
	daysType    = Type{Kind: Duration, Days: true}
)

func (b *builder) apply(op Op, args ...*Node) *Node {
	switch op {
	case And, Or:
		return b.connective(op, args)
	case Not:
		return b.node(&Node{Op: Not, Type: booleanType, run: not, Args: []*Node{b.condition(args[0])}})
	case IsNull:
		return b.node(&Node{Op: IsNull, Type: booleanType, run: isNull, Args: args})
	case Negate, Abs:
		return b.signed(op, b.quantity(args[0], Type{}))
	case Add, Subtract, Multiply, Divide, Modulo:
		x, y := b.quantities(args[0], args[1], false)
		return b.arithmetic(op, x, y)
	}
	x, y := b.comparable(op, args[0], args[1])
	return b.node(&Node{Op: op, Type: booleanType, run: compare, Args: []*Node{WidenPairs(x), WidenPairs(y)}})
}

func (b *builder) condition(n *Node) *Node {
	switch {
	case n.Type.Kind == Boolean:
		return n
	case n.Type.Kind == Null:
		return b.missing(booleanType, n)
	case n.Type.isUntyped():
		return b.read(n, booleanType)
	}
	b.place = n.place
	return b.missing(booleanType, b.mistyped([]*Node{n}, "expected a condition, such as a comparison, but found %s", describe(n)))
}

func (b *builder) connective(op Op, operands []*Node) *Node {
	var args []*Node
	for _, operand := range operands {
		switch n := b.condition(operand); {
		case n.Op == op:
			args = append(args, n.Args...)
		case n.Op != Constant || !n.Value.Has(0) || n.Value.IsTrue(0) == (op == Or):
			args = append(args, n)
		}
	}
	switch len(args) {
	case 0:
		return b.scalar(booleanType, int64(kernel.Bit(op == And)))
	case 1:
		return args[0]
	}
	return b.node(&Node{Op: op, Type: booleanType, Args: args})
}

const missingName = "missing"

// missing returns a node of type t without values. Its operands are still evaluated, for their errors.
func (b *builder) missing(t Type, operands ...*Node) *Node {
	return b.call(missingName, t, nothing, never, operands...)
}

// comparable converts two operands until they can be compared.
func (b *builder) comparable(op Op, x, y *Node) (*Node, *Node) {
	ordering := Less <= op && op <= GreaterOrEqual
	b.checkStatedSystems(x, y)
	switch {
	case x.Type.Kind == Text && y.Type.Kind == Text && (!ordering || max(x.Type.origin, y.Type.origin) == typed):
		return x, y
	case ordering:
		x, y = b.quantities(x, y, true)
	case x.Type.isUntyped():
		x = b.readLeniently(x, y.Type)
	case y.Type.isUntyped():
		y = b.readLeniently(y, x.Type)
	}
	x, y = b.reconcile(x, y.Type), b.reconcile(y, x.Type)
	s, t := x.Type, y.Type
	switch {
	case s.isMoment() && t.isMoment() && s.Zoned != t.Zoned:
		b.mistyped([]*Node{x, y}, "cannot compare %s with %s: %s", describe(x), describe(y), zoneRemedy)
	case !s.meets(t), s.Kind == Nested && (ordering || value.Describe(s.stored) != value.Describe(t.stored)):
		b.mistyped([]*Node{x, y}, "cannot compare %s with %s%s", describe(x), describe(y), typeRemedy(x, y))
	}
	return x, y
}

const zoneRemedy = "say where the zoneless times are with --timezone, such as --timezone UTC"

// meets reports whether values of two types can be compared.
func (t Type) meets(other Type) bool {
	if t.Kind == Pending || other.Kind == Pending {
		return !t.isBytes() && !other.isBytes() && t.Kind != Boolean && other.Kind != Boolean
	}
	return t.Kind == other.Kind || t.IsNumber() && other.IsNumber() || t.isMoment() && other.isMoment()
}

// reconcile converts n as far as it must be to meet a value of another type.
func (b *builder) reconcile(n *Node, other Type) *Node {
	switch t := n.Type; {
	case t.Kind == Null && other.Kind != Null:
		other.lenient = false
		return b.missing(other, n)
	case t.isMoment() && !t.Zoned && other.Zoned && b.Options.Zone != nil:
		return b.rezoned(n)
	case other.Days && (t.Kind == Integer || t.Kind == Decimal):
		return b.days(n)
	case t.Days && other.Kind == Double:
		return b.double(n)
	case t.Kind == Double && t.fromText && other.Kind == Decimal && other.origin == typed:
		return b.cast(n, "number")
	}
	return n
}

// days takes an exact number for so many days.
func (b *builder) days(n *Node) *Node {
	t := daysType
	t.lenient = n.Type.lenient
	return b.operation(Multiply, t, n, b.scalar(integerType, secondsPerDay))
}

func (b *builder) double(n *Node) *Node {
	switch {
	case n.Type.Kind == Double:
		return n
	case n.Type.Days:
		return b.operation(Divide, doubleType, b.seconds(n), b.double(b.scalar(integerType, secondsPerDay)))
	}
	return b.seconds(n)
}

// DoubleName is the Name of the Call that rounds an exact value to a double.
const DoubleName = "double"

// seconds returns an exact number, or a duration's seconds, as a double.
func (b *builder) seconds(n *Node) *Node {
	how := onValue
	if n.Type.Kind == Integer {
		how = never
	}
	return b.call(DoubleName, doubleType, toFloats, how, WidenPairs(n))
}

func (b *builder) operation(op Op, t Type, x, y *Node) *Node {
	run := calculate
	if t.Kind == Double {
		run = calculateFloats
	}
	return b.node(&Node{Op: op, Type: t, run: run, failure: onValue, Args: []*Node{x, y}})
}

func (b *builder) signed(op Op, n *Node) *Node {
	if t := n.Type; !t.IsNumber() && !t.isUnknown() && t.Kind != Duration {
		return b.mistyped([]*Node{n}, "expected a number or an interval but found %s%s", describe(n), typeRemedy(n))
	}
	return b.node(&Node{Op: op, Type: n.Type.computed(), run: changeSign, failure: onValue, Args: []*Node{n}})
}

// numberType returns the type that holds the results of two numbers.
func numberType(s, t Type) Type {
	out := Type{Kind: max(s.Kind, t.Kind)}
	if s.Kind == Decimal && s.origin == typed || t.Kind == Decimal && t.origin == typed {
		out.origin = typed
	}
	return out
}

func (b *builder) arithmetic(op Op, x, y *Node) *Node {
	s, t := x.Type, y.Type
	switch pending := (Type{Kind: Pending}); {
	case !s.meets(pending) || !t.meets(pending):
	case s.Kind == Pending || t.Kind == Pending:
		if op == Divide {
			pending = doubleType
		}
		return b.missing(pending, x, y)
	case s.Kind == Null || t.Kind == Null:
		return b.missing(Type{}, x, y)
	case op == Divide && s.Kind == Duration && t.Kind == Duration:
		return b.operation(op, doubleType, b.seconds(x), b.seconds(y))
	case (s.IsNumber() || s.Days) && (t.IsNumber() || t.Days) && (op == Divide || s.Kind == Double || t.Kind == Double):
		return b.operation(op, doubleType, b.double(x), b.double(y))
	case s.IsNumber() && t.IsNumber():
		if max(s.Kind, t.Kind) == Decimal {
			x, y = WidenPairs(x), WidenPairs(y)
		}
		return b.operation(op, numberType(s, t), x, y)
	case s.IsExact() && t.IsExact():
		if n := b.timeArithmetic(op, x, y); n != nil {
			return n
		}
	}
	verb := [...]string{"add", "subtract", "multiply", "divide", "divide"}[op-Add]
	return b.mistyped([]*Node{x, y}, "cannot %s %s and %s%s", verb, describe(x), describe(y), typeRemedy(x, y))
}

// timeArithmetic returns nil if the types do not go together.
func (b *builder) timeArithmetic(op Op, x, y *Node) *Node {
	if op == Multiply {
		if kinds := []Kind{x.Type.Kind, y.Type.Kind}; !slices.Contains(kinds, Duration) || slices.Min(kinds) > Decimal {
			return nil
		}
		return b.operation(op, Type{Kind: Duration, Days: x.Type.Days || y.Type.Days}, x, y)
	}
	x, y = b.reconcile(b.dayCount(x, y.Type), y.Type), b.reconcile(b.dayCount(y, x.Type), x.Type)
	s, t := x.Type, y.Type
	if op == Add && t.isMoment() {
		s, t = t, s
	}
	switch {
	case op == Divide:
	case s.Kind == Duration && t.Kind == Duration:
		return b.operation(op, Type{Kind: Duration, Days: s.Days && t.Days}, x, y)
	case op == Modulo:
	case s.Kind == Date && t.Days:
		return b.operation(op, s.computed(), x, y)
	case s.isMoment() && t.Kind == Duration:
		return b.operation(op, Type{Kind: Timestamp, Zoned: s.Zoned}, x, y)
	case op == Subtract && s.isMoment() && t.isMoment():
		if s.Zoned != t.Zoned {
			return b.mistyped([]*Node{x, y}, "cannot subtract %s from %s: %s", describe(y), describe(x), zoneRemedy)
		}
		return b.operation(op, Type{Kind: Duration, Days: s.Kind == Date && t.Kind == Date}, x, y)
	}
	return nil
}

// dayCount takes a number that is added to a date for so many days.
func (b *builder) dayCount(n *Node, other Type) *Node {
	if other.Kind == Date && n.Type.IsNumber() {
		return b.days(b.integer("a date", n))
	}
	return n
}

// shortList is the most constants that a value of both sides is tested against one by one.
const shortList = 8

// in tests constants by a search, and anything else by equalities, which an index can serve.
func (b *builder) in(sought *Node, candidates []*Node) *Node {
	type set struct {
		operand   *Node
		of        Type
		constants []Values
	}
	var sets []set
	var tests []*Node
	for _, candidate := range candidates {
		x, y := b.comparable(Equal, sought, candidate)
		if y.Op != Constant || !y.Value.Has(0) || b.err != nil || x.Sides == Both && len(candidates) <= shortList {
			tests = append(tests, b.apply(Equal, x, y))
			continue
		}
		at := slices.IndexFunc(sets, func(s set) bool {
			return s.operand.Equals(x) && s.of.Kind == y.Type.Kind && s.of.origin == y.Type.origin
		})
		if at < 0 {
			at, sets = len(sets), append(sets, set{operand: x, of: y.Type})
		}
		sets[at].constants = append(sets[at].constants, y.Value)
	}
	var detail []byte
	for _, candidate := range candidates {
		id := candidate.id.Bytes()
		detail = append(detail, id[:]...)
	}
	for i, s := range sets {
		n := &Node{Op: Call, Name: "in", Index: i, Type: booleanType, run: oneOf(b.a, s.of, s.constants), Args: []*Node{s.operand}}
		tests = append(tests, b.node(n, detail...))
	}
	return b.apply(Or, tests...)
}
