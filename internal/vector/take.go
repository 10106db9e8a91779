package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// take returns the selected rows of data. Flat types have kernels; the rest are put together from stretches.
func (b builder) take(data arrow.ArrayData, s Selection) *array.Data {
	t := data.DataType()
	if width := ByteWidth(t); width > 0 {
		return newData(t, s.Len(), b.takeValidity(data, s), [][]byte{b.takeFixed(data, width, s)})
	}
	switch storage := storageOf(t).(type) {
	case arrow.BinaryDataType:
		return b.text(Taken{Array{Array: array.MakeFromData(data)}, s}, t)
	case *arrow.BooleanType:
		validity, values := b.takeValidity(data, s), allocate[byte](b, (s.Len()+7)/8)
		kernel.GatherBits(values, bufferBytes(data, 1), data.Offset(), s.Rows)
		return newData(t, s.Len(), validity, [][]byte{values})
	case *arrow.DictionaryType:
		taken := newData(t, s.Len(), b.takeValidity(data, s), [][]byte{b.takeFixed(data, ByteWidth(storage.IndexType), s)})
		taken.SetDictionary(b.dictionary(b, b.dictionaryOf(data)))
		return taken
	case *arrow.StructType:
		children := make([]arrow.ArrayData, len(data.Children()))
		for i, child := range data.Children() {
			if data.Offset() > 0 {
				child = array.NewSliceData(child, int64(data.Offset()), int64(data.Offset()+data.Len()))
			}
			children[i] = b.take(child, s)
		}
		return newData(t, s.Len(), b.takeValidity(data, s), nil, children...)
	case *arrow.ListType, *arrow.MapType:
		if hasShortLists(data) {
			return takeLists[int32](b, data, s)
		}
	case *arrow.LargeListType:
		if hasShortLists(data) {
			return takeLists[int64](b, data, s)
		}
	}
	picked := splice{sources: []arrow.ArrayData{data}}
	for _, row := range s.Rows {
		if row == NoRow {
			picked.add(nowhere, 0, 1)
		} else {
			picked.add(0, int(row), 1)
		}
	}
	return b.splice(picked, t)
}

func (b builder) takeValidity(data arrow.ArrayData, s Selection) []byte {
	from := validityOf(data)
	if !s.Padded && from == nil {
		return nil
	}
	present := mem.Make[byte](b.scratch, (s.Len()+7)/8)
	kernel.GatherBits(present, from, data.Offset(), s.Rows)
	return b.validity(present, s.Len())
}

// validity returns a copy of present, or nil if every row is.
func (b builder) validity(present []byte, rows int) []byte {
	if bitutil.CountSetBits(present, 0, rows) == rows {
		return nil
	}
	return append(allocate[byte](b, len(present))[:0], present...)
}

func (b builder) takeFixed(data arrow.ArrayData, width int, s Selection) []byte {
	out, from := allocate[byte](b, s.Len()*width), valueBytes(data, width)
	// A wider value might not fit the room of a streaming spout.
	spout := kernel.Into(out)
	if width <= viewBytes {
		spout = b.spout(out)
	}
	for rows := s.Rows; len(rows) > 0; {
		room := spout.Room()
		n := len(room) / width
		s.Rows, rows = rows[:n], rows[n:]
		takeValues(room, from, width, s)
		spout.Pour(n * width)
	}
	return out
}

func takeValues(out, from []byte, width int, s Selection) {
	switch {
	case width == 4 && s.isFilter():
		kernel.Filter32(mem.Cast[uint32](out), mem.Cast[uint32](from), s.Rows)
	case width == 1:
		gather(kernel.Gather[uint8], out, from, s)
	case width == 2:
		gather(kernel.Gather[uint16], out, from, s)
	case width == 4:
		gather(kernel.Gather32, out, from, s)
	case width == 8:
		take64(mem.Cast[uint64](out), mem.Cast[uint64](from), s, 0)
	case width == 16 && s.isFilter():
		kernel.Filter128(mem.Cast[[2]uint64](out), mem.Cast[[2]uint64](from), s.Rows)
	case width == 16:
		kernel.Gather128(mem.Cast[[2]uint64](out), mem.Cast[[2]uint64](from), s.Rows)
	default:
		for i, row := range s.Rows {
			if cell := out[i*width:][:width]; row == NoRow {
				clear(cell)
			} else {
				copy(cell, from[int(row)*width:])
			}
		}
	}
}

func take64(out, table []uint64, s Selection, absent uint64) {
	const cached = 32 << 10
	switch {
	case s.isFilter():
		kernel.Filter64(out, table, s.Rows)
	case !s.Padded && len(table) <= cached:
		kernel.Pick64(out, table, s.Rows, absent)
	default:
		kernel.Gather64(out, table, s.Rows, absent)
	}
}

func gather[T mem.Plain](with func(out, table []T, rows []uint32, absent T), out, from []byte, s Selection) {
	var zero T
	with(mem.Cast[T](out), mem.Cast[T](from), s.Rows, zero)
}
