package eval

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/eval/digits"
	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spatial"
	"github.com/tenon/tenon/internal/vector"
)

// A term has one Arrow type for all its batches. Where that cannot be int64,
// double or text, it is binary, and a cell's length says what it holds.
const (
	unequalLength = 0
	narrowLength  = 9 // a word and its scale
	wideLength    = 32
)

func (t Type) storage() arrow.DataType {
	switch _, fixed := t.fixedScale(); {
	case t.Kind == Text:
		return arrow.BinaryTypes.String
	case t.lenient:
	case t.Kind == Double:
		return arrow.PrimitiveTypes.Float64
	case fixed:
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.BinaryTypes.Binary
}

func store(a *mem.Arena, t Type, v *Values) vector.Vector {
	switch storage := t.storage(); {
	case storage.ID() == arrow.FLOAT64:
		return vector.Fixed(storage, v.floats, v.validity(a))
	case storage.ID() == arrow.INT64:
		scale, _ := t.fixedScale()
		ints, _ := v.at(a, scale)
		return vector.Fixed(storage, ints, v.validity(a))
	case v.form == spans && t.lenient:
		return prefixed(a, v.text, v.state, kernel.Missing)
	case v.form == spans:
		return v.text
	}
	data, size := mem.Bytes(v.numbers), wideLength
	if v.form != wide {
		words := v.ints
		if v.form == floating {
			words = mem.Cast[int64](v.floats)
		}
		data, size = withScale(a, words, v.scale), narrowLength
	}
	text := evenCells(a, data, size)
	for row, s := range v.states {
		switch s {
		case missing:
			text.Spans[row] = kernel.Missing
		case unequal:
			text.Spans[row] = kernel.Empty
		}
	}
	return text
}

func withScale(a *mem.Arena, words []int64, scale int) []byte {
	data := mem.Make[byte](a, len(words)*narrowLength)
	for row, word := range words {
		cell := (*[narrowLength]byte)(data[row*narrowLength : (row+1)*narrowLength])
		binary.LittleEndian.PutUint64(cell[:], uint64(word))
		cell[8] = byte(scale)
	}
	return data
}

// evenCells cuts data into cells of one size.
func evenCells(a *mem.Arena, data []byte, size int) vector.Text {
	cells := mem.Make[kernel.Span](a, len(data)/size)
	for row := range cells {
		cells[row] = kernel.NewSpan(row*size, size)
	}
	return vector.Text{Data: data, Spans: cells}
}

// prefixed puts a byte before each cell that is present, leaves those that are unequal empty, and gives the missing ones absent.
func prefixed(a *mem.Arena, text vector.Text, stateOf func(row int) state, absent kernel.Span) vector.Text {
	b := vector.NewTextBuilder(a, text.Len())
	for row := range text.Len() {
		if stateOf(row) == present {
			b.Data = append(append(b.Room(1+len(text.At(row))), 0), text.At(row)...)
		}
		if b.End(); stateOf(row) == missing {
			b.Spans[row] = absent
		}
	}
	return b.Text
}

func load(a *mem.Arena, t Type, stored vector.Vector) Values {
	switch storage := t.storage(); storage.ID() {
	case arrow.FLOAT64:
		column := vector.ToArrow(a, stored, storage)
		return floatValues(vector.Values[float64](column), statesOf(a, column))
	case arrow.INT64:
		column := vector.ToArrow(a, stored, storage)
		scale, _ := t.fixedScale()
		return intValues(vector.Values[int64](column), scale, statesOf(a, column))
	}
	text := vector.ToText(a, stored)
	if !t.isBytes() {
		return loadNumbers(a, t, text)
	}
	v := textValues(a, text)
	if t.Metric != 0 {
		v.geometries = spatial.NewColumn(v.text)
	}
	if t.lenient {
		v.text.Spans = mem.Zeroed[kernel.Span](a, v.rows)
		for row, span := range text.Spans {
			if span.Len() > 0 {
				v.text.Spans[row] = kernel.NewSpan(span.Offset()+1, span.Len()-1)
			} else if v.Has(row) {
				v.mark(a, row, unequal)
			}
		}
	}
	return v
}

func loadNumbers(a *mem.Arena, t Type, text vector.Text) Values {
	m, v := newMixed(a, text.Len()), Values{rows: text.Len()}
	for row := m.takeNarrow(text, 0); row < v.rows; row = m.takeNarrow(text, row+1) {
		switch m.ints[row], m.scales[row] = 0, digits.Unread; {
		case text.IsMissing(row):
			v.mark(a, row, missing)
		case text.Spans[row].Len() == unequalLength:
			v.mark(a, row, unequal)
		default:
			if m.long == nil {
				m.long = mem.Zeroed[exact.Number](a, v.rows)
			}
			*(*[wideLength]byte)(mem.Bytes(m.long[row : row+1])) = [wideLength]byte(text.At(row))
		}
	}
	if t.Kind == Double {
		return floatValues(mem.Cast[float64](m.ints), v.states)
	}
	return m.values(a, v.states)
}

// takeNarrow reads stored rows from the given one on, and returns the first that is not narrow.
func (m *mixed) takeNarrow(text vector.Text, row int) int {
	ints, scales, seen := m.ints[:len(text.Spans)], m.scales[:len(text.Spans)], m.seen
	for ; row < len(text.Spans) && text.Spans[row].Len() == narrowLength; row++ {
		at := text.Spans[row].Offset()
		cell := (*[narrowLength]byte)(text.Data[at : at+narrowLength])
		ints[row], scales[row] = int64(binary.LittleEndian.Uint64(cell[:])), cell[8]
		seen |= 1 << (cell[8] % 32)
	}
	m.seen = seen
	return row
}
