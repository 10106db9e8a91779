package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/internal/mem"
)

// storageOf returns the type that says how values of t are laid out.
func storageOf(t arrow.DataType) arrow.DataType {
	if extension, ok := t.(arrow.ExtensionType); ok {
		return storageOf(extension.StorageType())
	}
	return t
}

// ByteWidth returns the size of a value of t, or 0 unless its values are plain bytes.
func ByteWidth(t arrow.DataType) int {
	fixed, ok := storageOf(t).(arrow.FixedWidthDataType)
	if !ok || fixed.ID() == arrow.BOOL || fixed.ID() == arrow.DICTIONARY {
		return 0
	}
	return fixed.BitWidth() / 8
}

func bufferBytes(data arrow.ArrayData, i int) []byte {
	if buffers := data.Buffers(); i < len(buffers) && buffers[i] != nil {
		return buffers[i].Bytes()
	}
	return nil
}

// bufferOf returns a buffer that has an entry for each row, from the first row of data on.
func bufferOf[T mem.Plain](data arrow.ArrayData, i int) []T {
	if data.Len() == 0 {
		return nil
	}
	return mem.Cast[T](bufferBytes(data, i))[data.Offset():]
}

// validityOf returns the bitmap of data, or nil if it has none or needs none.
func validityOf(data arrow.ArrayData) []byte {
	if bitmap := bufferBytes(data, 0); data.NullN() != 0 && len(bitmap) > 0 {
		return bitmap
	}
	return nil
}

func isNull(data arrow.ArrayData, row int) bool {
	validity := validityOf(data)
	return validity != nil && bitutil.BitIsNotSet(validity, data.Offset()+row)
}

func nullCount(data arrow.ArrayData) int {
	if data.NullN() >= 0 {
		return data.NullN()
	}
	if validity := validityOf(data); validity != nil {
		return data.Len() - bitutil.CountSetBits(validity, data.Offset(), data.Len())
	}
	if storageOf(data.DataType()).ID() == arrow.NULL {
		return data.Len()
	}
	return 0
}

// newData assembles an array from buffers that need no release. The validity bitmap may be nil.
func newData(t arrow.DataType, rows int, validity []byte, buffers [][]byte, children ...arrow.ArrayData) *array.Data {
	wrapped, nulls := make([]*memory.Buffer, 1, 1+len(buffers)), 0
	if validity != nil {
		wrapped[0], nulls = memory.NewBufferBytes(validity), rows-bitutil.CountSetBits(validity, 0, rows)
	}
	if storageOf(t).ID() == arrow.NULL {
		nulls = rows
	}
	for _, buffer := range buffers {
		wrapped = append(wrapped, memory.NewBufferBytes(buffer))
	}
	return array.NewData(t, rows, wrapped, children, nulls, 0)
}

// Size estimates the bytes that the rows of data take, dictionaries apart.
func Size(data arrow.ArrayData) (size int) {
	t, rows := storageOf(data.DataType()), data.Len()
	switch {
	case rows == 0:
		return 0
	case t.ID() == arrow.STRING || t.ID() == arrow.BINARY:
		offsets := bufferOf[int32](data, 1)
		return 4*rows + int(offsets[rows]-offsets[0])
	case t.ID() == arrow.LARGE_STRING || t.ID() == arrow.LARGE_BINARY:
		offsets := bufferOf[int64](data, 1)
		return 8*rows + int(offsets[rows]-offsets[0])
	}
	if fixed, ok := t.(arrow.FixedWidthDataType); ok {
		return rows * max(fixed.BitWidth()/8, 1)
	}
	for i := range data.Buffers() {
		size += len(bufferBytes(data, i))
	}
	for _, child := range data.Children() {
		size += Size(child)
	}
	return size
}
