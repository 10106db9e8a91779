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
	views := allocate[view](b, text.Len())
	if kernel.Heads(views, text.Data, text.Spans) <= inlineBytes {
		return [][]byte{mem.Bytes(views)}
	}
	long, cells := b.longViews(views)
	for _, row := range long {
		cells.add(&views[row], text.At(int(row)))
	}
	return cells.buffers()
}

// longViews lists the views that are not inline, and makes room for their cells.
func (b builder) longViews(views []view) ([]uint32, longCells) {
	rows, n, size := mem.Make[uint32](b.scratch, len(views)), 0, 0
	for row := range views {
		// Arithmetic, because a branch on the length would often be mispredicted.
		length := viewLength(views[row])
		isLong := int(int64(inlineBytes-length) >> 63)
		rows[n], n, size = uint32(row), n-isLong, size+length&isLong
	}
	return rows[:n], longCells{[][]byte{mem.Bytes(views)}, allocate[byte](b, size)[:0]}
}

// longCells is the buffers of an array of views, as they are filled.
type longCells struct {
	full [][]byte
	last []byte
}

// add copies a cell and points v to it.
func (c *longCells) add(v *view, cell []byte) {
	if len(c.last)+len(cell) > math.MaxInt32 {
		c.full, c.last = c.buffers(), c.last[len(c.last):]
	}
	v[1] = uint64(len(c.full)-1) | uint64(len(c.last))<<32
	c.last = append(c.last, cell...)
}

func (c *longCells) buffers() [][]byte {
	if len(c.last) == 0 {
		return c.full
	}
	return append(c.full, c.last)
}

// ownViews returns an array of views that were copied from those of sources, with copies of the cells that they point to.
func (b builder) ownViews(t arrow.DataType, views []view, validity []byte, sources splice) *array.Data {
	// A missing row's view may hold anything.
	for row := range nullRows(newData(t, len(views), validity, nil)) {
		views[row] = view{}
	}
	long, cells := b.longViews(views)
	for at, st := range sources.all() {
		for len(long) > 0 && int(long[0]) < at+st.rows {
			rest := views[long[0]:]
			cells.add(&rest[0], viewCell(rest, sources.sources[st.source].Buffers()[firstDataBuffer:]))
			long = long[1:]
		}
	}
	return newData(t, len(views), validity, cells.buffers())
}

// copyViews is takeViews for a result that refers to nothing of data.
func (b builder) copyViews(data arrow.ArrayData, s Selection, t arrow.DataType) *array.Data {
	b.isLarge = nil // the views are read again
	source := splice{sources: []arrow.ArrayData{data}}
	source.add(0, 0, s.Len())
	return b.ownViews(t, mem.Cast[view](b.takeFixed(data, viewBytes, s)), b.takeValidity(data, s), source)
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
