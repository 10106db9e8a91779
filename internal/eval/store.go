package eval

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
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
	text, size := vector.Text{Data: mem.Bytes(v.numbers), Spans: mem.Make[kernel.Span](a, v.rows)}, wideLength
	if v.form != wide {
		words := v.ints
		if v.form == floating {
			words = mem.Cast[int64](v.floats)
		}
		text.Data, size = mem.Make[byte](a, v.rows*narrowLength), narrowLength
		for row, word := range words {
			cell := (*[narrowLength]byte)(text.Data[row*narrowLength:])
			binary.LittleEndian.PutUint64(cell[:], uint64(word))
			cell[8] = byte(v.scale)
		}
	}
	for row := range text.Spans {
		text.Spans[row] = kernel.NewSpan(row*size, size)
	}
	for row, s := range v.states {
		if s == missing {
			text.Spans[row] = kernel.Missing
		} else if s == unequal {
			text.Spans[row] = kernel.Empty
		}
	}
	return text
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
	v, scales := intValues(mem.Make[int64](a, text.Len()), 0, nil), mem.Make[uint8](a, text.Len())
	least, most := uint8(math.MaxUint8), uint8(0)
	var long []exact.Number
	for row, span := range text.Spans {
		if span.Len() == narrowLength {
			cell := (*[narrowLength]byte)(text.Data[span.Offset():])
			v.ints[row], scales[row] = int64(binary.LittleEndian.Uint64(cell[:])), cell[8]
			least, most = min(least, cell[8]), max(most, cell[8])
			continue
		}
		switch v.ints[row], scales[row] = 0, notShort; {
		case span == kernel.Missing:
			v.mark(a, row, missing)
		case span.Len() == unequalLength:
			v.mark(a, row, unequal)
		default:
			if long == nil {
				long = mem.Make[exact.Number](a, v.rows)
			}
			copy(mem.Bytes(long[row:row+1]), text.At(row))
		}
	}
	if t.Kind == Double {
		return floatValues(mem.Cast[float64](v.ints), v.states)
	}
	if v.scale = int(most); long != nil || least < most && !v.level(scales) {
		v.spread(a, scales, long)
	}
	return v
}
