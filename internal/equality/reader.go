package equality

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A State says whether a key can match.
type State uint8

const (
	// Present is a key that has a canonical form.
	Present State = iota
	// Missing is a key with no value.
	Missing
	// Unequal is a real value that the other side's type cannot hold, such as 2.5 against integers.
	Unequal
	// Unreadable is text that does not read as the other side's type.
	Unreadable
)

// Keys is a column in canonical form. It may share memory with the vector it
// was read from, and is not to be changed. The form of a key that is not Present means nothing.
type Keys struct {
	// Words is the form unless the Rule IsText. Signed integers are two's complement, so dense ids stay dense.
	Words []uint64
	// Text is the form if the Rule IsText. A span is missing exactly when its key is Missing.
	Text vector.Text
	// State is nil when every key is Present, or is Missing by its span.
	State []State
}

// StateOf returns the state of one key.
func (k Keys) StateOf(row int) State {
	switch {
	case k.State != nil:
		return k.State[row]
	case k.Text.Len() > 0 && k.Text.IsMissing(row):
		return Missing
	}
	return Present
}

// A Reader gives one side's keys their canonical form. It is safe for concurrent use.
type Reader struct {
	cast       value.Cast
	normalizer normalizer
	from, to   value.Kind
	// respells says that the values are doubles, which cast takes as text.
	respells bool
}

func newReader(field table.Field, shared arrow.DataType, o Options) Reader {
	return Reader{
		cast:       value.Cast{From: field.Type, To: shared, Zone: o.Zone},
		normalizer: normalizer{steps: o.Normalize & usefulFor(shared), emptyIsMissing: field.Typing == table.Inferred},
		from:       value.Family(field.Type),
		to:         value.Family(shared),
	}
}

func respelling(shared arrow.DataType) Reader {
	return Reader{cast: value.Cast{From: arrow.BinaryTypes.String, To: shared}, from: value.Number, to: value.Number, respells: true}
}

// usefulFor returns the steps that cannot spoil text that is to be read as t: 00:05 needs its zeros.
func usefulFor(t arrow.DataType) Normalization {
	switch value.Family(t) {
	case value.Text:
		return Trim | Case | Unicode | Zeros
	case value.Binary:
		return 0
	}
	return Trim | Unicode
}

// ReadsText reports whether untyped text is being read as the other side's type.
func (r Reader) ReadsText() bool { return r.from == value.Text && r.to != value.Text }

// Read returns the keys of a forced vector.
func (r Reader) Read(a *mem.Arena, v vector.Vector) Keys {
	if r.from == value.Text {
		v = r.normalizer.vector(a, value.Plain(a, v))
	}
	switch {
	case r.respells:
		v = value.Format(a, v, arrow.PrimitiveTypes.Float64)
	case r.to == value.Text, r.to == value.Binary && !r.ReadsText():
		return Keys{Text: vector.ToText(a, value.Plain(a, v))}
	case r.to == value.Nested:
		return Keys{Text: value.FormatKey(a, v, r.cast.From)}
	}
	v, verdicts := r.cast.Apply(a, v)
	keys := r.canonical(a, value.Plain(a, v))
	for row, verdict := range verdicts {
		if verdict != value.OK {
			keys.refuse(a, row, verdict)
		}
	}
	return keys
}

// refuse gives its true state to a key that the cast left missing.
func (k *Keys) refuse(a *mem.Arena, row int, verdict value.Verdict) {
	if k.State == nil {
		k.State = missingSpans(a, k.Text)
	}
	k.State[row] = Unreadable
	if verdict == value.Inexact {
		k.State[row] = Unequal
	}
	if k.Text.Len() > 0 {
		k.Text.Spans[row] = kernel.Empty
	}
}

// canonical takes a vector of the shared type.
func (r Reader) canonical(a *mem.Arena, v vector.Vector) Keys {
	switch r.to {
	case value.Binary:
		return Keys{Text: vector.ToText(a, v)}
	case value.Boolean:
		return booleanKeys(a, value.Format(a, v, r.cast.To))
	}
	values := vector.ToArrow(a, v, r.cast.To)
	var keys Keys
	switch id := r.cast.To.ID(); {
	case id == arrow.DECIMAL128:
		return Keys{Text: decimalBytes[[2]uint64](a, values)}
	case id == arrow.DECIMAL256:
		return Keys{Text: decimalBytes[[4]uint64](a, values)}
	case arrow.IsFloating(id):
		keys.Words = floatWords(a, value.Floats(a, values))
	default:
		keys.Words = mem.Cast[uint64](value.Integers(a, values))
	}
	if values.NullN() > 0 {
		keys.State = mem.Zeroed[State](a, values.Len())
		for row := range vector.NullRows(values) {
			keys.State[row] = Missing
		}
	}
	return keys
}

func floatWords(a *mem.Arena, floats []float64) []uint64 {
	words := mem.Make[uint64](a, len(floats))
	for row, f := range floats {
		switch {
		case f == 0:
			words[row] = 0
		case math.IsNaN(f):
			words[row] = math.Float64bits(math.NaN())
		default:
			words[row] = math.Float64bits(f)
		}
	}
	return words
}

func booleanKeys(a *mem.Arena, spelled vector.Text) Keys {
	words := mem.Zeroed[uint64](a, spelled.Len())
	for row := range words {
		if string(spelled.At(row)) == "true" {
			words[row] = 1
		}
	}
	return Keys{Words: words, State: missingSpans(a, spelled)}
}

// missingSpans returns nil if no cell is missing.
func missingSpans(a *mem.Arena, text vector.Text) (states []State) {
	for row := range text.Len() {
		if text.IsMissing(row) {
			if states == nil {
				states = mem.Zeroed[State](a, text.Len())
			}
			states[row] = Missing
		}
	}
	return states
}

func decimalBytes[T [2]uint64 | [4]uint64](a *mem.Arena, v arrow.Array) vector.Text {
	text := vector.Text{Data: mem.Bytes(vector.Values[T](v)), Spans: mem.Make[kernel.Span](a, v.Len())}
	for row := range text.Spans {
		text.Spans[row] = kernel.NewSpan(row*mem.SizeOf[T](), mem.SizeOf[T]())
	}
	for row := range vector.NullRows(v) {
		text.Spans[row] = kernel.Missing
	}
	return text
}
