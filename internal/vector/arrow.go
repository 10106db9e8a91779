package vector

import (
	"iter"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/mem"
)

// ToArrow returns a forced vector as an array of type t that lasts as long as
// a and the batch do. It needs no Release.
func ToArrow(a *mem.Arena, v Vector, t arrow.DataType) arrow.Array {
	if v, ok := v.(Array); ok {
		return v.Array
	}
	return array.MakeFromData(inArena(a).build(v, t))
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
func NullRows(v arrow.Array) iter.Seq[int] { return nullRows(v.Data()) }

func nullRows(v arrow.ArrayData) iter.Seq[int] {
	return func(yield func(int) bool) {
		validity, offset := validityOf(v), v.Offset()
		if validity == nil {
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

// FromBytes is Fixed for values that are bytes already.
func FromBytes(t arrow.DataType, rows int, values, validity []byte) Array {
	return Array{Array: array.MakeFromData(newData(t, rows, validity, [][]byte{values}))}
}

// ValueBytes returns the values of an array whose type is width bytes wide.
func ValueBytes(v arrow.Array, width int) []byte { return valueBytes(v.Data(), width) }

func valueBytes(v arrow.ArrayData, width int) []byte {
	if v.Len() == 0 {
		return nil
	}
	return bufferBytes(v, 1)[v.Offset()*width:][:v.Len()*width]
}

// Nest returns an array of structs or, given offsets, of lists. The validity bitmap may be nil.
func Nest(t arrow.DataType, rows int, validity []byte, offsets []int32, children ...arrow.ArrayData) Array {
	var buffers [][]byte
	if offsets != nil {
		buffers = append(buffers, mem.Bytes(offsets))
	}
	return Array{Array: array.MakeFromData(newData(t, rows, validity, buffers, children...))}
}
