package eval

import (
	"bytes"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/eval/digits"
	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A reader is the routine that reads text as its node's type.
type reader struct {
	zone *time.Location
	// strays is told of the cells that a lenient reader cannot read.
	strays *strays
	// isCast says that the user asked for this type.
	isCast bool
}

// A reading is a reader at work on one batch.
type reading struct {
	reader
	f    *frame
	n    *Node
	text vector.Text
	out  Values
	err  error
	// unfit counts the cells that are no value of the type's family.
	unfit int
}

func (r reader) read(f *frame, n *Node, args []Values) (Values, error) {
	work := r.run(f, n, args[0])
	return work.out, work.err
}

func (r reader) run(f *frame, n *Node, cells Values) *reading {
	work := &reading{reader: r, f: f, n: n, text: cells.text, out: Values{rows: f.rows, states: ownUnion(f.a, cells)}}
	switch n.Type.Kind {
	case Integer, Decimal:
		work.numbers()
	case Date, Timestamp:
		work.times(work.moment)
	case Duration:
		work.times(readDuration)
	case Null:
		work.times(func([]byte) (value.Moment, value.Verdict) { return value.Moment{}, value.Unfit })
	default:
		work.cast()
	}
	return work
}

// refuse deals with a cell that does not read.
func (r *reading) refuse(row int, verdict value.Verdict) {
	r.unfit += int(kernel.Bit(verdict != value.Inexact))
	switch {
	case !r.n.Type.lenient && r.err == nil:
		r.err = r.f.fail(r.n, row, "%s", r.explain(r.n, r.text.At(row), verdict))
	case r.strays != nil && verdict != value.Inexact && r.unfit == 1:
		where, _ := r.f.locate(row)
		r.strays.note(where, r.text.At(row))
	}
	r.out.mark(r.f.a, row, unequal)
}

func readNumber(cell []byte) (exact.Number, value.Verdict) {
	written, verdict := value.ParseNumber(cell)
	n, ok := exact.FromDecimal(written)
	if verdict == value.OK && !ok {
		verdict = value.Inexact
	}
	return n, verdict
}

func (r *reading) numbers() {
	m := newMixed(r.f.a, r.out.rows)
	m.seen = digits.Read(r.text.Data, r.text.Spans, m.ints, m.scales)
	for row := 0; ; row++ {
		next := bytes.IndexByte(m.scales[row:], digits.Unread)
		if next < 0 {
			break
		}
		if row += next; !r.out.Has(row) {
			continue
		}
		if n, verdict := readNumber(r.text.At(row)); verdict == value.OK {
			m.set(r.f.a, row, n)
		} else {
			r.refuse(row, verdict)
		}
	}
	r.out = m.values(r.f.a, r.out.states)
}

func (r *reading) moment(cell []byte) (value.Moment, value.Verdict) {
	t, verdict := value.ParseTimestamp(cell)
	to, ok := r.n.Type, true
	switch {
	case verdict != value.OK:
		return t, verdict
	case t.Zoned != to.Zoned && r.zone == nil:
		return t, value.Ambiguous
	case t.Zoned != to.Zoned:
		t, ok = rezone(t, r.zone)
	}
	if !ok || to.Kind == Date && (t.Seconds%secondsPerDay != 0 || t.Nanos != 0) {
		return t, value.Inexact
	}
	return t, value.OK
}

func readDuration(cell []byte) (value.Moment, value.Verdict) {
	d, verdict := value.ParseDuration(cell)
	t := time.Unix(0, int64(d))
	return value.Moment{Seconds: t.Unix(), Nanos: int32(t.Nanosecond())}, verdict
}

func (r *reading) times(parse func(cell []byte) (value.Moment, value.Verdict)) {
	seconds, nanos := mem.Zeroed[int64](r.f.a, r.out.rows), mem.Zeroed[int32](r.f.a, r.out.rows)
	for row := range seconds {
		if r.out.Has(row) {
			if t, verdict := parse(r.text.At(row)); verdict == value.OK {
				seconds[row], nanos[row] = t.Seconds, t.Nanos
			} else {
				r.refuse(row, verdict)
			}
		}
	}
	r.out = timeValues(r.f.a, seconds, nanos, r.out.states)
}

// cast reads the types that are not exact numbers, just as keys are read.
func (r *reading) cast() {
	to := r.n.Type
	switch {
	case to.stored != nil:
	case to.Kind == Boolean:
		to.stored = arrow.FixedWidthTypes.Boolean
	default:
		to.stored = arrow.PrimitiveTypes.Float64
	}
	converted, verdicts := value.Cast{From: arrow.BinaryTypes.String, To: to.stored}.Apply(r.f.a, r.text)
	r.out, _ = fromVector(r.f.a, converted, to)
	for row, verdict := range verdicts {
		if verdict == value.Inexact && r.isCast {
			r.out.floats[row], verdict = value.ParseDouble(r.text.At(row))
			r.out.states[row] = present
		}
		if verdict != value.OK {
			r.refuse(row, verdict)
		}
	}
}
