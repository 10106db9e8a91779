package vector

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// sparse is how many times longer than a selection an array must be for its rows to be looked up one by one.
const sparse = 8

func arrayText(a *mem.Arena, data arrow.ArrayData) Text {
	switch storageOf(data.DataType()).ID() {
	case arrow.STRING, arrow.BINARY:
		return offsetText[int32](a, data)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return offsetText[int64](a, data)
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		return viewText(a, data)
	case arrow.NULL:
		return ToText(a, Nulls(data.Len()))
	case arrow.DICTIONARY:
		return ToText(a, decode(a, data, nil))
	case arrow.FIXED_SIZE_BINARY:
		width := ByteWidth(data.DataType())
		checkCell(width)
		spans := mem.Make[kernel.Span](a, data.Len())
		for row := range spans {
			spans[row] = kernel.NewSpan((data.Offset()+row)*width, width)
		}
		return Text{Data: bufferBytes(data, 1), Spans: withoutNulls(spans, data)}
	}
	panic(fmt.Sprintf("a column of %s is not text", data.DataType()))
}

func withoutNulls(spans []kernel.Span, data arrow.ArrayData) []kernel.Span {
	for row := range nullRows(data) {
		spans[row] = kernel.Missing
	}
	return spans
}

func offsetText[Offset int32 | int64](a *mem.Arena, data arrow.ArrayData) Text {
	spans := mem.Make[kernel.Span](a, data.Len())
	if len(spans) == 0 {
		return Text{Spans: spans}
	}
	offsets := bufferOf[Offset](data, 1)
	if offsets[len(spans)]-offsets[0] > kernel.MaxSpan {
		for row := range spans {
			checkCell(int(offsets[row+1] - offsets[row]))
		}
	}
	kernel.Between(spans, offsets)
	return Text{Data: bufferBytes(data, 2), Spans: withoutNulls(spans, data)}
}

// sparseText returns a few rows of a long array, without a pass over the others.
func sparseText(a *mem.Arena, data arrow.ArrayData, s Selection) Text {
	switch storageOf(data.DataType()).ID() {
	case arrow.STRING, arrow.BINARY:
		return pickText[int32](a, data, s.Rows)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return pickText[int64](a, data, s.Rows)
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		return viewText(a, inArena(a).takeViews(data, s, nil))
	}
	return arrayText(a, inArena(a).take(data, s))
}

func pickText[Offset int32 | int64](a *mem.Arena, data arrow.ArrayData, rows []uint32) Text {
	spans, offsets, validity := mem.Make[kernel.Span](a, len(rows)), bufferOf[Offset](data, 1), validityOf(data)
	first, longest := data.Offset(), 0
	for i, row := range rows {
		if row == NoRow || validity != nil && bitutil.BitIsNotSet(validity, first+int(row)) {
			spans[i] = kernel.Missing
			continue
		}
		length := int(offsets[row+1] - offsets[row])
		spans[i], longest = kernel.NewSpan(int(offsets[row]), length), max(longest, length)
	}
	checkCell(longest)
	return Text{Data: bufferBytes(data, 2), Spans: spans}
}

// text returns a forced vector as an array of a string or binary type.
func (b builder) text(v Vector, t arrow.DataType) *array.Data {
	switch storageOf(t).ID() {
	case arrow.STRING, arrow.BINARY:
		return packed[int32](b, v, t)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return packed[int64](b, v, t)
	}
	if from, s, ok := takenArray(v, t); ok {
		return b.copyViews(from, s, t)
	}
	text := ToText(b.scratch, v)
	present := mem.Make[byte](b.scratch, (text.Len()+7)/8)
	kernel.Weigh[int32](kernel.Into(mem.Bytes(mem.Make[int32](b.scratch, text.Len()+1))), present, text.Spans)
	return newData(t, text.Len(), b.validity(present, text.Len()), b.views(text))
}

// takenArray reports that v is some rows, and not none, of an array that is laid out as t is.
func takenArray(v Vector, t arrow.DataType) (arrow.ArrayData, Selection, bool) {
	taken, _ := v.(Taken)
	from, ok := taken.From.(Array)
	if !ok || taken.Len() == 0 || storageOf(from.DataType()).ID() != storageOf(t).ID() {
		return nil, Selection{}, false
	}
	return from.Data(), taken.Selection, true
}

func packed[Offset int32 | int64](b builder, v Vector, t arrow.DataType) *array.Data {
	if from, s, ok := takenArray(v, t); ok && s.isFilter() {
		return packedRuns[Offset](b, from, s, t)
	}
	text := ToText(b.scratch, v)
	offsets, present := mem.Bytes(allocate[Offset](b, text.Len()+1)), mem.Make[byte](b.scratch, (text.Len()+7)/8)
	cells := kernel.Weigh[Offset](b.spout(offsets), present, text.Spans)
	checkOffset[Offset](cells.Size, t)
	data := allocate[byte](b, cells.Size)
	cells.Pack(b.spout(data), text.Data)
	return newData(t, text.Len(), b.validity(present, text.Len()), [][]byte{offsets, data})
}

func packedRuns[Offset int32 | int64](b builder, from arrow.ArrayData, s Selection, t arrow.DataType) *array.Data {
	offsets, scratch := mem.Bytes(allocate[Offset](b, s.Len()+1)), mem.Make[Offset](b.scratch, kernel.RunsScratch(s.Len()))
	runs := kernel.FindRuns(b.spout(offsets), scratch, bufferOf[Offset](from, 1), s.Rows)
	data := allocate[byte](b, runs.Size())
	runs.Pack(b.spout(data), bufferBytes(from, 2))
	return newData(t, s.Len(), b.takeValidity(from, s), [][]byte{offsets, data})
}

func checkOffset[Offset int16 | int32 | int64](size int, t arrow.DataType) {
	if size > math.MaxInt64>>(64-8*mem.SizeOf[Offset]()) {
		panic(overflow{fmt.Errorf("%d values or bytes are too many for one array of %s: store the column in a larger type", size, t)})
	}
}
