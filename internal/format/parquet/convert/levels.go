package convert

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/format/parquet/loops"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// These loops have no branch on their data, since nulls come at random.

// atLeast returns a bitmap of the levels that reach level.
func atLeast(a *mem.Arena, levels []uint8, level uint8) []byte {
	bitmap := mem.Make[byte](a, (len(levels)+7)/8)
	reached := mem.Zeroed[uint8](a, 8*len(bitmap))
	for i, l := range levels {
		reached[i] = uint8(kernel.Bit(l >= level))
	}
	for i := range bitmap {
		// The product has the low bit of each of the eight bytes in its top byte.
		bitmap[i] = byte(binary.LittleEndian.Uint64(reached[8*i:]) * 0x0102040810204080 >> 56)
	}
	return bitmap
}

// ranks numbers the levels that reach level, and has NoRow for the others.
func ranks(a *mem.Arena, levels []uint8, level uint8) []uint32 {
	rows, next := mem.Make[uint32](a, len(levels))[:len(levels)], uint32(0)
	for i, l := range levels {
		reached := kernel.Bit(l >= level)
		rows[i] = next | (reached - 1)
		next += reached
	}
	return rows
}

// presentRows marks the rows that are not NoRow.
func presentRows(a *mem.Arena, rows []uint32) []uint8 {
	marks := mem.Make[uint8](a, len(rows))[:len(rows)]
	for i, row := range rows {
		marks[i] = uint8(kernel.Bit(row != vector.NoRow))
	}
	return marks
}

// presentCells marks the cells that are not missing, or returns nil if all are present.
func presentCells(a *mem.Arena, text vector.Text) []uint8 {
	if least, _ := loops.Extremes(mem.Cast[uint64](text.Spans), 0); kernel.Span(least) != kernel.Missing {
		return nil
	}
	marks := mem.Make[uint8](a, text.Len())
	for i := range marks {
		marks[i] = uint8(kernel.Bit(!text.IsMissing(i)))
	}
	return marks
}

// presentValues marks the values that are not null, or returns nil if all are present.
func presentValues(a *mem.Arena, values arrow.Array) []uint8 {
	if values.NullN() == 0 {
		return nil
	}
	return unpackBits[uint8](a, values.NullBitmapBytes(), values.Data().Offset(), values.Len())
}

func unpackBits[T uint8 | uint32](a *mem.Arena, bitmap []byte, offset, n int) []T {
	bits := mem.Make[T](a, n)
	for i := range bits {
		at := uint(offset + i)
		bits[i] = T(bitmap[at/8] >> (at % 8) & 1)
	}
	return bits
}
