package spool

import (
	"bytes"
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A block is a list of sections, each its length and then its bytes, padded to
// whole words. Text is its cells' lengths and its bytes; a fixed-width or boolean
// column is its values and its validity; any other is an Arrow stream. Numbers
// are packed (pack.go), in the machine's byte order: only the process that wrote a block reads it.
const wordBytes = 8

func padded(size int) int { return (size + wordBytes - 1) &^ (wordBytes - 1) }

// A Batch is vectors made ready to be cut into blocks. One goroutine uses it.
type Batch struct {
	Rows    int
	columns []column
}

// A column has one of text, fixed and other, or none if its vector is empty.
type column struct {
	dataType arrow.DataType
	width    int
	text     vector.Text
	// isPacked says that the cells of text lie one behind another.
	isPacked bool
	fixed    arrow.Array
	other    vector.Vector

	// Set by measure, for the block being written.
	strand [1]kernel.Strand
	cells  kernel.Stitching
	stream []byte
}

// NewBatch takes vectors of the given types. Some may be empty: where such a
// block is read together with others, its rows there are zero, or missing text.
func NewBatch(a *mem.Arena, vectors []vector.Vector, types []arrow.DataType) (*Batch, error) {
	vectors, err := vector.ForceAll(a, vectors)
	if err != nil {
		return nil, err
	}
	b := &Batch{columns: make([]column, len(vectors))}
	for i, v := range vectors {
		c := &b.columns[i]
		b.Rows, c.dataType, c.width = max(b.Rows, v.Len()), types[i], vector.ByteWidth(types[i])
		switch {
		case v.Len() == 0:
		case vector.IsText(c.dataType):
			c.text = vector.ToText(a, v)
			_, c.isPacked = v.(vector.Joined)
		case c.width > 0 || c.dataType.ID() == arrow.BOOL:
			c.fixed = vector.ToArrow(a, v, c.dataType)
		default:
			c.other = v
		}
	}
	return b, nil
}

// Bytes returns about the size of all the rows in memory.
func (b *Batch) Bytes(a *mem.Arena) (size int) {
	for _, c := range b.columns {
		switch {
		case c.text.Len() > 0:
			size += vector.Lay(a, c.text).Size() + b.Rows*mem.SizeOf[kernel.Span]()
		case c.other != nil:
			size += int(vector.ToArrow(a, c.other, c.dataType).Data().SizeInBytes())
		default:
			size += b.Rows * c.width
		}
	}
	return size
}

// encode returns a block, and the size of its rows in memory.
func (b *Batch) encode(a *mem.Arena, from, to int) (data []byte, size int, err error) {
	for i := range b.columns {
		n, err := b.columns[i].measure(a, from, to)
		if err != nil {
			return nil, 0, err
		}
		size += n
	}
	const framing = 8 * wordBytes
	e := encoder{arena: a, data: mem.Make[byte](a, size+len(b.columns)*(framing+(to-from)/8))[:0]}
	for i := range b.columns {
		switch c := &b.columns[i]; {
		case c.text.Len() > 0:
			e.text(c, from, to)
		case c.fixed != nil:
			e.fixed(c, from, to)
		default:
			copy(e.section(len(c.stream)), c.stream)
			e.section(0)
		}
	}
	return e.data, size, nil
}

func (c *column) measure(a *mem.Arena, from, to int) (size int, err error) {
	switch {
	case c.text.Len() > 0:
		c.strand[0] = kernel.Strand{Data: c.text.Data, Spans: c.text.Spans[from:to]}
		c.cells = kernel.Measure(c.strand[:], to-from)
		return c.cells.Size() + (to-from)*mem.SizeOf[kernel.Span](), nil
	case c.fixed != nil:
		return max((to-from)*c.width, (to-from+7)/8), nil
	case c.other != nil:
		c.stream, err = arrowStream(vector.ToArrow(a, vector.Take(a, c.other, vector.Range(a, from, to)), c.dataType), c.dataType)
	}
	return len(c.stream), err
}

func arrowStream(column arrow.Array, t arrow.DataType) ([]byte, error) {
	var stream bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{{Type: t, Nullable: true}}, nil)
	writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	if err := writer.Write(array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))); err != nil {
		return nil, err
	}
	err := writer.Close()
	return stream.Bytes(), err
}

// An encoder has room for the whole block.
type encoder struct {
	arena *mem.Arena
	data  []byte
}

// section adds a section and returns its bytes, to be filled before the next is added.
func (e *encoder) section(size int) []byte {
	start := len(e.data) + wordBytes
	e.data = binary.NativeEndian.AppendUint64(e.data, uint64(size))[:start+padded(size)]
	clear(e.data[start+size:])
	return e.data[start : start+size]
}

func (e *encoder) text(c *column, from, to int) {
	spans, lengths := c.text.Spans[from:to], mem.Make[uint32](e.arena, to-from)
	var bits uint32
	for row, span := range spans {
		// One more than the length leaves 0 for a missing cell.
		length := uint32(span.Len()) + 1
		if span == kernel.Missing {
			length = 0
		}
		lengths[row], bits = length, bits|length
	}
	pack(e, lengths, 0, uint64(bits))
	if cells := e.section(c.cells.Size()); c.isPacked && spans[0].Len() > 0 {
		copy(cells, c.text.Data[spans[0].Offset():])
	} else {
		c.cells.Stitch(cells)
	}
}

func (e *encoder) fixed(c *column, from, to int) {
	values := func() []byte { return vector.ValueBytes(c.fixed, c.width)[from*c.width : to*c.width] }
	switch c.width {
	case 0:
		e.bits(c.fixed, 1, from, to)
	case 4:
		packIntegers(e, mem.Cast[int32](values()))
	case 8:
		packIntegers(e, mem.Cast[int64](values()))
	default:
		copy(e.section((to-from)*c.width), values())
	}
	if c.fixed.NullN() == 0 {
		e.section(0)
	} else {
		e.bits(c.fixed, 0, from, to)
	}
}

func (e *encoder) bits(v arrow.Array, buffer, from, to int) {
	bitutil.CopyBitmap(v.Data().Buffers()[buffer].Bytes(), v.Data().Offset()+from, to-from, e.section((to-from+7)/8), 0)
}
