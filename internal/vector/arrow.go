package vector

import (
	"iter"
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// ToArrow returns a forced vector as an array of type t that lasts as long as
// a and the batch do. It needs no Release.
func ToArrow(a *mem.Arena, v Vector, t arrow.DataType) arrow.Array {
	switch v := v.(type) {
	case Array:
		return v.Array
	case Nulls:
		return array.MakeArrayOfNull(a, t, v.Len())
	case Taken:
		if !IsText(t) {
			return takeArray(a, ToArrow(a, v.From, t), v.Selection)
		}
	}
	return textArray(a, ToText(a, v), t)
}

// Fixed returns values, and the rows among them that are missing, as an array
// of a fixed-width type. The validity bitmap may be nil.
func Fixed[T mem.Plain](t arrow.DataType, values []T, validity []byte) Array {
	return FromBytes(t, len(values), mem.Bytes(values), validity)
}

// Values returns the values of a fixed-width array, viewed as a type of the same size.
func Values[T mem.Plain](v arrow.Array) []T {
	return mem.Cast[T](ValueBytes(v, mem.SizeOf[T]()))
}

// NullRows yields the rows of v that its validity bitmap marks missing.
func NullRows(v arrow.Array) iter.Seq[int] {
	return func(yield func(int) bool) {
		validity, offset := v.NullBitmapBytes(), v.Data().Offset()
		if len(validity) == 0 || v.NullN() == 0 {
			return
		}
		for i := offset / 8; i*8 < offset+v.Len(); i++ {
			for unset := ^validity[i]; unset != 0; unset &= unset - 1 {
				if row := i*8 + bits.TrailingZeros8(unset) - offset; row >= 0 && row < v.Len() && !yield(row) {
					return
				}
			}
		}
	}
}

// Bitmap returns a bitmap with the bits set for which set is true.
func Bitmap(a *mem.Arena, rows int, set func(row int) bool) []byte {
	bitmap := mem.Zeroed[byte](a, (rows+7)/8)
	for row := range rows {
		var bit byte
		if set(row) {
			bit = 1
		}
		bitmap[row/8] |= bit << (row % 8)
	}
	return bitmap
}

func newArray(t arrow.DataType, rows int, validity []byte, buffers ...[]byte) arrow.Array {
	wrapped, nulls := make([]*memory.Buffer, 1, 3), 0
	if validity != nil {
		wrapped[0], nulls = memory.NewBufferBytes(validity), rows-bitutil.CountSetBits(validity, 0, rows)
	}
	for _, buffer := range buffers {
		wrapped = append(wrapped, memory.NewBufferBytes(buffer))
	}
	return array.MakeFromData(array.NewData(t, rows, wrapped, nil, nulls, 0))
}

func textArray(a *mem.Arena, text Text, t arrow.DataType) arrow.Array {
	switch t.ID() {
	case arrow.STRING, arrow.BINARY:
		return offsetArray[int32](a, text, t, math.MaxInt32)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return offsetArray[int64](a, text, t, math.MaxInt)
	}
	builder := array.NewBuilder(a, t)
	for row := range text.Len() {
		if text.IsMissing(row) {
			builder.AppendNull()
		} else {
			builder.(interface{ AppendString(string) }).AppendString(mem.Borrow(text.At(row)))
		}
	}
	return builder.NewArray()
}

func offsetArray[Offset int32 | int64](a *mem.Arena, text Text, t arrow.DataType, limit int) arrow.Array {
	cells := Lay(a, text)
	if cells.Size() > limit {
		panic("one batch of a string column is over 2 GB: store the column as large_string")
	}
	data := mem.Make[byte](a, cells.Size())
	cells.Stitch(data)
	offsets := mem.Make[Offset](a, text.Len()+1)
	offsets[0] = 0
	for row, span := range text.Spans {
		offsets[row+1] = offsets[row] + Offset(span.Len())
	}
	validity := Bitmap(a, text.Len(), func(row int) bool { return text.Spans[row] != kernel.Missing })
	return newArray(t, text.Len(), validity, mem.Bytes(offsets), data)
}

// FromBytes is Fixed for values that are bytes already.
func FromBytes(t arrow.DataType, rows int, values, validity []byte) Array {
	return Array{Array: newArray(t, rows, validity, values)}
}

// ValueBytes returns the values of an array whose type is width bytes wide.
func ValueBytes(v arrow.Array, width int) []byte {
	if v.Len() == 0 {
		return nil
	}
	return bufferBytes(v.Data(), 1)[v.Data().Offset()*width:][:v.Len()*width]
}
