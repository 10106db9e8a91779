package eval

import (
	"bytes"
	"slices"

	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// SampleSize is how many cells decide what an untyped column holds.
const SampleSize = 1000

// A Sampler returns copies of the first SampleSize cells of an untyped column
// that are not missing, in row order, or all of them if there are fewer. The
// column is one of Compiler.Columns, and is asked for at most once.
type Sampler func(side table.Side, column table.Column) ([]string, error)

const readName = "read"

// sample returns the cells that tell what a Column or a Constant holds.
func (b *builder) sample(n *Node) []string {
	if n.Op == Constant {
		if !n.Value.Has(0) {
			return nil
		}
		return []string{string(n.Value.text.At(0))}
	}
	key := [2]int{int(n.Side), n.Index}
	cells, known := b.samples[key]
	if !known && b.err == nil {
		var err error
		if cells, err = b.Sample(n.Side, b.columns[n.Side][n.Index]); err != nil {
			b.stop(err)
		}
		if b.samples == nil {
			b.samples = map[[2]int][]string{}
		}
		b.samples[key] = cells
	}
	return cells
}

// typeOfCell returns Null for a cell that is no number or time.
func typeOfCell(cell []byte) Type {
	if _, verdict := value.ParseNumber(cell); verdict == value.OK {
		return Type{Kind: Decimal}
	}
	if _, verdict := value.ParseDate(cell); verdict == value.OK {
		return Type{Kind: Date}
	}
	if t, verdict := value.ParseTimestamp(cell); verdict == value.OK {
		return Type{Kind: Timestamp, Zoned: t.Zoned}
	}
	if _, verdict := value.ParseDuration(cell); verdict == value.OK {
		return Type{Kind: Duration}
	}
	return Type{}
}

// holds returns the type of most of the cells. It is Null if none has one, and then any cell that is read is an error.
func (b *builder) holds(cells []string) Type {
	var numbers, durations, dates, clocks, instants int
	for _, cell := range cells {
		switch t := typeOfCell([]byte(cell)); {
		case t.Kind == Decimal:
			numbers++
		case t.Kind == Duration:
			durations++
		case t.Kind == Date:
			dates++
		case t.Zoned:
			instants++
		case t.Kind == Timestamp:
			clocks++
		}
	}
	switch max(numbers, durations, dates+clocks+instants) {
	case 0:
		return Type{}
	case numbers:
		return Type{Kind: Decimal}
	case durations:
		return Type{Kind: Duration}
	case dates:
		return Type{Kind: Date}
	}
	return Type{Kind: Timestamp, Zoned: instants > dates+clocks || instants > 0 && b.Options.Zone != nil}
}

// isWords reports whether n is a quoted literal that cannot be a number or a time.
func isWords(n *Node) bool {
	return n.Op == Constant && n.Type.Kind == Text && n.Value.Has(0) && !bytes.ContainsAny(n.Value.text.At(0), "0123456789")
}

// quantities reads two operands of an ordering or of arithmetic. Text with no cells to go by follows the other operand.
func (b *builder) quantities(x, y *Node, alike bool) (*Node, *Node) {
	if alike && x.Type.origin == untyped && isWords(y) {
		b.unordered(x)
	} else if alike && y.Type.origin == untyped && isWords(x) {
		b.unordered(y)
	}
	if x.Type.isUntyped() && x.Op != Column {
		y = b.quantity(y, Type{})
	}
	hint := func(other *Node) Type {
		if alike || other.Type.isMoment() {
			return other.Type
		}
		return Type{}
	}
	x = b.quantity(x, hint(y))
	return x, b.quantity(y, hint(x))
}

// quantity reads untyped text as numbers or times, and leaves any other node as it is.
func (b *builder) quantity(n *Node, like Type) *Node {
	switch {
	case !n.Type.isUntyped():
		return n
	case n.Op == Case, n.Op == Coalesce:
		return b.choice(n.Op, b.eachResult(n.Op, n.Args, func(result *Node) *Node { return b.quantity(result, like) }))
	case like.Kind == Boolean:
		return b.read(n, booleanType)
	case like.Kind == Text && like.origin == typed:
		return b.unordered(n)
	case n.Op == Constant && like.Kind == Double:
		return b.read(n, like)
	case n.Op != Constant && b.Sample == nil:
		return b.missing(Type{Kind: Pending}, n)
	case n.Op == Constant, n.Op == Column:
		return b.read(n, b.holds(b.sample(n)))
	case like.isMoment():
		return b.read(n, Type{Kind: Timestamp, Zoned: like.Zoned})
	case like.Kind == Duration && !like.Days:
		return b.read(n, like.computed())
	}
	return b.read(n, Type{Kind: Decimal})
}

func (b *builder) unordered(n *Node) *Node {
	return b.mistyped([]*Node{n}, "%s has no type, and is ordered as text only on request%s", describe(n), remedyFor(n, "text"))
}

// read reads text as t. A cell that does not fit is an error.
func (b *builder) read(n *Node, t Type) *Node { return b.readWith(reader{zone: b.Options.Zone}, n, t) }

func (b *builder) readWith(r reader, n *Node, t Type) *Node {
	how := onCell
	switch {
	case t.lenient:
		how = never
	case r.isCast:
		how = onValue
	}
	if n.Op == Constant { // a literal that does not read is a mistake, wherever it stands
		defer func(branches int) { b.branches = branches }(b.branches)
		b.branches = 0
	}
	defer func(at place) { b.place = at }(b.place)
	b.place = n.place
	var detail []byte
	if t.stored != nil {
		detail = []byte(t.String())
	}
	return b.node(&Node{Op: Call, Name: readName, Index: int(how), Type: t, run: r.read, failure: how, Args: []*Node{n}}, detail...)
}

// readLeniently reads text as the type that it is tested against for equality. A cell that does not read equals nothing.
func (b *builder) readLeniently(n *Node, other Type) *Node {
	t := Type{Kind: other.Kind, Zoned: other.Zoned, lenient: n.Op != Constant}
	switch {
	case other.Kind == Null, other.Kind == Nested:
		return n
	case other.Kind == Pending:
		return b.missing(other, n)
	case other.Kind == Integer, other.Days:
		t.Kind = Decimal
	case other.isMoment():
		t.Kind = Timestamp
	case other.Kind == Double, other.Kind == Binary:
		t.stored = other.stored
	}
	if t.Kind == Timestamp && !t.Zoned && b.Options.Zone != nil && (n.Op == Constant || n.Op == Column && b.Sample != nil) {
		t.Zoned = b.holds(b.sample(n)).Zoned
	}
	r := reader{zone: b.Options.Zone}
	if n.Op == Column && b.Sample != nil {
		b.requireReadable(r, n, t)
		r.strays = b.straysOf(n, t)
	}
	return b.readWith(r, n, t)
}

// requireReadable refuses a column that is small enough to be seen whole, if none of its cells reads as t.
func (b *builder) requireReadable(r reader, column *Node, t Type) {
	cells := b.sample(column)
	if len(cells) == 0 || len(cells) == SampleSize || b.branches > 0 {
		return
	}
	text := vector.NewTextBuilder(b.a, len(cells))
	for _, cell := range cells {
		text.Add([]byte(cell))
	}
	work := r.run(&frame{a: b.a, rows: len(cells)}, &Node{Type: t}, textValues(b.a, text.Text))
	if work.unfit == len(cells) {
		b.mistyped([]*Node{column}, "no cell of %s is %s, starting with %.80q: give both operands one type, with --type or cast",
			describe(column), t.noun(), cells[0])
	}
}

// straysOf returns the record of a column's cells that do not read as t.
func (b *builder) straysOf(column *Node, t Type) *strays {
	same := func(s *strays) bool { return s.column.Equals(column) && s.as.Kind == t.Kind }
	if at := slices.IndexFunc(b.strays, same); at >= 0 {
		return b.strays[at]
	}
	s := &strays{column: column, as: t}
	b.strays = append(b.strays, s)
	return s
}
