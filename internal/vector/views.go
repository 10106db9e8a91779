package vector

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// A view is a cell's length and then either its bytes, if there are at most
// inlineBytes, or the first four and the buffer and offset of them all.
type view = [2]uint64

const (
	viewBytes   = 16
	inlineBytes = 12
	lengthBytes = 4
	// firstDataBuffer comes after the validity and the views.
	firstDataBuffer = 2
)

func viewLength(v view) int { return int(uint32(v[0])) }

func isView(t arrow.DataType) bool {
	id := storageOf(t).ID()
	return id == arrow.STRING_VIEW || id == arrow.BINARY_VIEW
}

// viewCell returns the cell of the first of views.
func viewCell(views []view, buffers []*memory.Buffer) []byte {
	length, place := viewLength(views[0]), views[0][1]
	if length <= inlineBytes {
		return mem.Bytes(views)[lengthBytes:][:length]
	}
	return buffers[uint32(place)].Bytes()[place>>32:][:length]
}

// viewText points into the views themselves, unless some cell is too long for one.
func viewText(a *mem.Arena, data arrow.ArrayData) Text {
	views := bufferOf[view](data, 1)[:data.Len()]
	spans, longest := mem.Make[kernel.Span](a, len(views)), 0
	for row, v := range views {
		spans[row] = kernel.NewSpan(row*viewBytes+lengthBytes, viewLength(v)&kernel.MaxSpan)
		longest = max(longest, viewLength(v))
	}
	text := Text{Data: mem.Bytes(views), Spans: withoutNulls(spans, data)}
	if longest <= inlineBytes {
		return text
	}
	size := 0
	for row, span := range spans {
		if span != kernel.Missing {
			checkCell(viewLength(views[row]))
			size += span.Len()
		}
	}
	cells, buffers := mem.Make[byte](a, size)[:0], data.Buffers()[firstDataBuffer:]
	for row, span := range spans {
		if span == kernel.Missing {
			continue
		}
		spans[row] = kernel.NewSpan(len(cells), span.Len())
		cells = append(cells, viewCell(views[row:], buffers)...)
	}
	return Text{Data: cells, Spans: spans}
}

// views returns the views of text, and then the buffers that they point to.
func (b builder) views(text Text) [][]byte {
	views, long, data := allocate[view](b, text.Len()), 0, text.Data
	buffers := [][]byte{mem.Bytes(views)}
	if kernel.Heads(views, data, text.Spans) <= inlineBytes {
		return buffers
	}
	for _, span := range text.Spans {
		if span.Len() > inlineBytes {
			long += span.Len()
		}
	}
	cells := allocate[byte](b, long)[:0]
	for row, span := range text.Spans {
		if span.Len() > inlineBytes {
			if len(cells)+span.Len() > math.MaxInt32 {
				buffers, cells = append(buffers, cells), cells[len(cells):]
			}
			views[row][1] = uint64(len(buffers)-1) | uint64(len(cells))<<32
			cells = append(cells, span.In(data)...)
		}
	}
	return append(buffers, cells)
}

// takeViews picks views that go on pointing into the buffers of data, which owner lends.
func (b builder) takeViews(data arrow.ArrayData, s Selection, owner Owner) *array.Data {
	own := newData(data.DataType(), s.Len(), b.takeValidity(data, s), [][]byte{b.takeFixed(data, viewBytes, s)})
	buffers := append([]*memory.Buffer(nil), own.Buffers()...)
	for _, buffer := range data.Buffers()[firstDataBuffer:] {
		buffers = append(buffers, lend(buffer, owner))
	}
	defer releaseBuffers(buffers)
	return array.NewData(data.DataType(), s.Len(), buffers, nil, own.NullN(), 0)
}
