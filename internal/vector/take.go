package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// ByteWidth returns the size of a value of t, or 0 unless its values are plain bytes of a size that Go has a type for.
func ByteWidth(t arrow.DataType) int {
	fixed, ok := t.(arrow.FixedWidthDataType)
	if !ok || t.ID() == arrow.BOOL || t.ID() == arrow.DICTIONARY {
		return 0
	}
	switch width := fixed.Bytes(); width {
	case 1, 2, 4, 8, 16, 32:
		return width
	}
	return 0
}

func takeArray(a *mem.Arena, from arrow.Array, s Selection) arrow.Array {
	switch ByteWidth(from.DataType()) {
	case 1:
		return takeFixed(a, from, s, kernel.Gather[uint8])
	case 2:
		return takeFixed(a, from, s, kernel.Gather[uint16])
	case 4:
		return takeFixed(a, from, s, kernel.Gather32)
	case 8:
		return takeFixed(a, from, s, kernel.Gather64)
	case 16:
		return takeFixed(a, from, s, kernel.Gather[[2]uint64])
	case 32:
		return takeFixed(a, from, s, kernel.Gather[[4]uint64])
	}
	return takeSlices(a, from, s.Rows)
}

func takeFixed[T mem.Plain](a *mem.Arena, from arrow.Array, s Selection, gather func(out, table []T, rows []uint32, absent T)) arrow.Array {
	var zero T
	values := mem.Make[T](a, s.Len())
	gather(values, Values[T](from), s.Rows, zero)
	return Fixed(from.DataType(), values, takeValidity(a, from, s)).Array
}

func takeValidity(a *mem.Arena, from arrow.Array, s Selection) []byte {
	if !s.Padded && from.NullN() == 0 {
		return nil
	}
	return Bitmap(a, s.Len(), func(i int) bool { return s.Rows[i] != NoRow && from.IsValid(int(s.Rows[i])) })
}

func takeSlices(a *mem.Arena, from arrow.Array, rows []uint32) arrow.Array {
	pieces := []arrow.Array{array.NewSlice(from, 0, 0)}
	for _, row := range rows {
		if row == NoRow {
			pieces = append(pieces, array.MakeArrayOfNull(a, from.DataType(), 1))
		} else {
			pieces = append(pieces, array.NewSlice(from, int64(row), int64(row)+1))
		}
	}
	taken, err := array.Concatenate(pieces, a)
	if err != nil {
		panic(err)
	}
	return taken
}
