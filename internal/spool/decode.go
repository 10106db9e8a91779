package spool

import (
	"bytes"
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A decoder makes one vector of each column of several blocks. They lie in one buffer, so their text need not move.
type decoder struct {
	arena  *mem.Arena
	data   []byte
	blocks []blockReader
	rows   int
}

type blockReader struct {
	at          int // in the decoder's data
	first, rows int
	// Every column has two sections. These are the current one's, and where the second starts.
	head, body []byte
	bodyAt     int
}

func (b *blockReader) next(data []byte) (content []byte, start int) {
	size, start := int(binary.NativeEndian.Uint64(data[b.at:])), b.at+wordBytes
	b.at = start + padded(size)
	return data[start : start+size], start
}

// nextColumn moves on in every block, and returns how many rows the column has.
func (d *decoder) nextColumn() (rows int) {
	for i := range d.blocks {
		b := &d.blocks[i]
		b.head, _ = b.next(d.data)
		if b.body, b.bodyAt = b.next(d.data); len(b.head) > 0 {
			rows = d.rows
		}
	}
	return rows
}

func (d *decoder) decode(types []arrow.DataType) (vectors []vector.Vector, err error) {
	vectors = make([]vector.Vector, len(types))
	for i, t := range types {
		switch rows := d.nextColumn(); {
		case vector.IsText(t) && rows == 0:
			vectors[i] = vector.Text{}
		case vector.IsText(t):
			vectors[i] = d.text()
		case vector.ByteWidth(t) > 0 && rows == 0:
			vectors[i] = vector.FromBytes(t, 0, nil, nil)
		case vector.ByteWidth(t) > 0:
			vectors[i] = vector.FromBytes(t, rows, d.values(vector.ByteWidth(t)), d.validity())
		case rows == 0:
			vectors[i] = vector.Nulls(0)
		case t.ID() == arrow.BOOL:
			vectors[i] = vector.FromBytes(t, rows, d.truths(), d.validity())
		default:
			if vectors[i], err = d.streams(t); err != nil {
				return nil, err
			}
		}
	}
	return vectors, nil
}

func (d *decoder) text() vector.Text {
	text := vector.Text{Data: d.data, Spans: mem.Make[kernel.Span](d.arena, d.rows)}
	for _, b := range d.blocks {
		spans := text.Spans[b.first : b.first+b.rows]
		if len(b.head) == 0 {
			clear(spans)
			continue
		}
		switch lengths := b.head[wordBytes:]; len(lengths) / b.rows {
		case 1:
			locate(spans, lengths, b.bodyAt)
		case 2:
			locate(spans, mem.Cast[uint16](lengths), b.bodyAt)
		default:
			locate(spans, mem.Cast[uint32](lengths), b.bodyAt)
		}
	}
	return text
}

func locate[D distance](spans []kernel.Span, lengths []D, offset int) {
	for row, stored := range lengths[:len(spans)] {
		if stored == 0 {
			spans[row] = kernel.Missing
			continue
		}
		spans[row] = kernel.NewSpan(offset, int(stored)-1)
		offset += int(stored) - 1
	}
}

func (d *decoder) values(width int) []byte {
	all := mem.Make[byte](d.arena, d.rows*width)
	for _, b := range d.blocks {
		switch values := all[b.first*width : (b.first+b.rows)*width]; {
		case len(b.head) == 0:
			clear(values)
		case width == 4:
			unpack(mem.Cast[int32](values), b.head)
		case width == 8:
			unpack(mem.Cast[int64](values), b.head)
		default:
			copy(values, b.head)
		}
	}
	return all
}

func (d *decoder) truths() []byte {
	all := mem.Zeroed[byte](d.arena, (d.rows+7)/8)
	for _, b := range d.blocks {
		bitutil.CopyBitmap(b.head, 0, min(b.rows, 8*len(b.head)), all, b.first)
	}
	return all
}

func (d *decoder) validity() (all []byte) {
	for _, b := range d.blocks {
		if len(b.body) == 0 {
			continue
		}
		if all == nil {
			all = mem.Make[byte](d.arena, (d.rows+7)/8)
			bitutil.SetBitsTo(all, 0, int64(d.rows), true)
		}
		bitutil.CopyBitmap(b.body, 0, b.rows, all, b.first)
	}
	return all
}

func (d *decoder) streams(t arrow.DataType) (vector.Vector, error) {
	pieces := make([]vector.Vector, len(d.blocks))
	for i, b := range d.blocks {
		if pieces[i] = vector.Nulls(b.rows); len(b.head) == 0 {
			continue
		}
		reader, err := ipc.NewReader(bytes.NewReader(b.head), ipc.WithAllocator(d.arena))
		if err != nil {
			return nil, err
		}
		record, err := reader.Read()
		if err != nil {
			return nil, err
		}
		pieces[i] = vector.Array{Array: record.Column(0)}
	}
	return vector.Stack(d.arena, pieces, t)
}
