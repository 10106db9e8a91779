package eval

import (
	"slices"

	"github.com/tenon/tenon/internal/eval/digits"
	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spatial"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// maxScale is the most digits after the point in the narrow form.
const maxScale = digits.MaxScale

type form uint8

const (
	narrow form = iota // ints × 10^-scale; a boolean is 0 or 1
	wide
	floating
	spans
)

// A state says whether a row has a value. Of two operands' states, their union is the result's.
type state uint8

const (
	present state = 0
	// unequal is text that does not read as the type it is tested against, and so equals nothing.
	unequal state = 1
	missing state = 3
)

// Values are the rows of one node. What a row that is not present holds means nothing.
type Values struct {
	form    form
	rows    int
	scale   int
	ints    []int64
	numbers []exact.Number
	floats  []float64
	text    vector.Text
	// states is nil if every row is present.
	states []state
	// geometries is set for a loaded term whose type has a Metric.
	geometries *spatial.Column
}

func intValues(ints []int64, scale int, states []state) Values {
	return Values{form: narrow, rows: len(ints), ints: ints, scale: scale, states: states}
}

func numberValues(numbers []exact.Number, states []state) Values {
	return Values{form: wide, rows: len(numbers), numbers: numbers, states: states}
}

func floatValues(floats []float64, states []state) Values {
	return Values{form: floating, rows: len(floats), floats: floats, states: states}
}

// textValues takes its states from the spans. In text, a row is missing exactly when its span is.
func textValues(a *mem.Arena, text vector.Text) Values {
	v := Values{form: spans, rows: text.Len(), text: vector.Text{Data: text.Data, Spans: text.Spans}}
	if slices.Contains(text.Spans, kernel.Missing) {
		v.states = mem.Zeroed[state](a, v.rows)
		for row, span := range text.Spans {
			v.states[row] = missing * state(int64(kernel.Bit(span == kernel.Missing)))
		}
	}
	return v
}

func filled[T mem.Plain](a *mem.Arena, rows int, value T) []T {
	values := mem.Make[T](a, rows)
	for row := range values {
		values[row] = value
	}
	return values
}

func allMissing(a *mem.Arena, t Type, rows int) Values {
	states := filled(a, rows, missing)
	switch {
	case t.isBytes():
		return textValues(a, vector.Text{Spans: mem.Zeroed[kernel.Span](a, rows)})
	case t.Kind == Double:
		return floatValues(mem.Zeroed[float64](a, rows), states)
	}
	return intValues(mem.Zeroed[int64](a, rows), 0, states)
}

// Len returns the number of rows.
func (v *Values) Len() int { return v.rows }

func (v *Values) state(row int) state {
	if v.states == nil {
		return present
	}
	return v.states[row]
}

// Has reports whether a row has a value that can satisfy a comparison.
func (v *Values) Has(row int) bool { return v.states == nil || v.states[row] == present }

// HasAll reports that every row Has a value. It may say false although they do.
func (v *Values) HasAll() bool { return v.states == nil }

// IsTrue reports whether a row of booleans is present and true.
func (v *Values) IsTrue(row int) bool { return v.ints[row] != 0 && v.Has(row) }

// Text returns the rows of a Text, a Binary or a Nested.
func (v *Values) Text() vector.Text { return v.text }

// Float returns the double nearest to a number, or to a time in seconds.
func (v *Values) Float(row int) float64 {
	switch {
	case v.form == floating:
		return v.floats[row]
	case v.form == narrow && uint64(v.ints[row]+1<<53) <= 1<<54:
		return float64(v.ints[row]) / float64(int64(value.Pow10[v.scale]))
	}
	return v.number(row).Float()
}

// FitDoubles reports that the numbers are doubles or have at most 15 digits. Two such have one Float only if they are equal.
func (v *Values) FitDoubles() bool {
	const fifteenDigits = 1e15
	return v.form == floating || v.form == narrow && !slices.ContainsFunc(v.ints, func(n int64) bool { return n <= -fifteenDigits || n >= fifteenDigits })
}

func (v *Values) number(row int) exact.Number {
	if v.form == wide {
		return v.numbers[row]
	}
	return exact.Scaled(v.ints[row], v.scale)
}

// mark gives a row a state. The states must be v's own.
func (v *Values) mark(a *mem.Arena, row int, s state) {
	if v.states == nil {
		v.states = mem.Zeroed[state](a, v.rows)
	}
	v.states[row] = s
}

// union returns the states of a result that needs all of args. It may be one of theirs.
func union(a *mem.Arena, args ...Values) (states []state) {
	for _, arg := range args {
		if states == nil {
			states = arg.states
		} else if arg.states != nil {
			states = mem.Copy(a, states)
			for row, s := range arg.states {
				states[row] |= s
			}
		}
	}
	return states
}

// ownUnion is union for a result that will be marked.
func ownUnion(a *mem.Arena, args ...Values) []state {
	if states := union(a, args...); states != nil {
		return mem.Copy(a, states)
	}
	return nil
}

func gather[T state | exact.Number](a *mem.Arena, from []T, rows []uint32, absent T) []T {
	out := mem.Make[T](a, len(rows))
	kernel.Gather(out, from, rows, absent)
	return out
}

// Take returns the given rows, none of which is vector.NoRow.
func (v *Values) Take(a *mem.Arena, rows []uint32) Values {
	out := Values{form: v.form, rows: len(rows), scale: v.scale}
	switch v.form {
	case narrow:
		out.ints = kernel.Gathered(a, v.ints, rows)
	case wide:
		out.numbers = gather(a, v.numbers, rows, exact.Number{})
	case floating:
		out.floats = kernel.Gathered(a, v.floats, rows)
	case spans:
		out.text = vector.Text{Data: v.text.Data, Spans: kernel.Gathered(a, v.text.Spans, rows)}
	}
	if v.states != nil {
		out.states = gather(a, v.states, rows, missing)
	}
	return out
}

// Concat returns a copy of the rows of one or more parts, which have one type.
func Concat(a *mem.Arena, parts ...Values) Values {
	parts = slices.Clone(parts)
	unify(a, parts)
	out, size := Values{form: parts[0].form, scale: parts[0].scale}, 0
	for _, part := range parts {
		out.rows += part.rows
	}
	switch out.form {
	case narrow:
		out.ints = joined(a, parts, out.rows, func(v *Values) []int64 { return v.ints })
	case wide:
		out.numbers = joined(a, parts, out.rows, func(v *Values) []exact.Number { return v.numbers })
	case floating:
		out.floats = joined(a, parts, out.rows, func(v *Values) []float64 { return v.floats })
	case spans:
		out.text = joinedText(a, parts, out.rows)
	}
	for _, part := range parts {
		if part.states != nil && out.states == nil {
			out.states = mem.Zeroed[state](a, out.rows)
		}
		if part.states != nil {
			copy(out.states[size:], part.states)
		}
		size += part.rows
	}
	return out
}

func joined[T mem.Plain](a *mem.Arena, parts []Values, rows int, of func(*Values) []T) []T {
	out := mem.Make[T](a, rows)[:0]
	for i := range parts {
		out = append(out, of(&parts[i])...)
	}
	return out
}

func joinedText(a *mem.Arena, parts []Values, rows int) vector.Text {
	b := vector.NewTextBuilder(a, rows)
	for _, part := range parts {
		for row := range part.rows {
			if part.text.IsMissing(row) {
				b.EndMissing()
			} else {
				b.Add(part.text.At(row))
			}
		}
	}
	return b.Text
}

// lasting returns a copy of v on the heap.
func (v *Values) lasting() Values {
	out := *v
	out.ints, out.numbers, out.floats, out.states = slices.Clone(v.ints), slices.Clone(v.numbers), slices.Clone(v.floats), slices.Clone(v.states)
	out.text.Data, out.text.Spans = slices.Clone(v.text.Data), slices.Clone(v.text.Spans)
	return out
}
