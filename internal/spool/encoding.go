package spool

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A block is a list of sections, each its length and then its bytes, padded to
// 8. Text is its cells' lengths and its bytes; a fixed-width column is its
// validity and its values; any other is an Arrow stream. Only the process that
// wrote a block reads it, so numbers are in the machine's byte order.
type section struct {
	size int
	fill func(into []byte)
}

const missingLength = math.MaxUint32

func padded(size int) int { return (size + 7) &^ 7 }

func bytesSection(data []byte) section {
	return section{len(data), func(into []byte) { copy(into, data) }}
}

func encode(a *mem.Arena, vectors []vector.Vector, types []arrow.DataType) ([]byte, error) {
	vectors, err := vector.ForceAll(a, vectors)
	if err != nil {
		return nil, err
	}
	var sections []section
	for i, v := range vectors {
		switch width := vector.ByteWidth(types[i]); {
		case vector.IsText(types[i]):
			sections = append(sections, textSections(a, vector.ToText(a, v))...)
		case width > 0:
			sections = append(sections, fixedSections(vector.ToArrow(a, v, types[i]), width)...)
		default:
			stream, err := arrowStream(vector.ToArrow(a, v, types[i]), types[i])
			if err != nil {
				return nil, err
			}
			sections = append(sections, bytesSection(stream))
		}
	}
	size := 0
	for _, s := range sections {
		size += 8 + padded(s.size)
	}
	data := mem.Make[byte](a, size)
	rest := data
	for _, s := range sections {
		binary.NativeEndian.PutUint64(rest, uint64(s.size))
		s.fill(rest[8 : 8+s.size])
		clear(rest[8+s.size : 8+padded(s.size)])
		rest = rest[8+padded(s.size):]
	}
	return data, nil
}

func textSections(a *mem.Arena, text vector.Text) []section {
	lengths := func(into []byte) {
		lengths := mem.Cast[uint32](into)
		for row, span := range text.Spans {
			length := uint32(span.Len())
			if span == kernel.Missing {
				length = missingLength
			}
			lengths[row] = length
		}
	}
	cells := vector.Lay(a, text)
	return []section{{4 * text.Len(), lengths}, {cells.Size(), cells.Stitch}}
}

func fixedSections(column arrow.Array, width int) []section {
	validity := bytesSection(nil)
	if column.NullN() > 0 {
		validity = section{(column.Len() + 7) / 8, func(into []byte) {
			bitutil.CopyBitmap(column.NullBitmapBytes(), column.Data().Offset(), column.Len(), into, 0)
		}}
	}
	return []section{validity, bytesSection(vector.ValueBytes(column, width))}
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

func decode(a *mem.Arena, data []byte, types []arrow.DataType) ([]vector.Vector, error) {
	next := func() (content []byte) {
		size := int(binary.NativeEndian.Uint64(data))
		if size > 0 {
			content = data[8 : 8+size]
		}
		data = data[8+padded(size):]
		return content
	}
	vectors := make([]vector.Vector, len(types))
	for i, t := range types {
		switch {
		case vector.IsText(t):
			lengths := mem.Cast[uint32](next())
			vectors[i] = decodeText(a, lengths, next())
		case vector.ByteWidth(t) > 0:
			validity, values := next(), next()
			vectors[i] = vector.FromBytes(t, len(values)/vector.ByteWidth(t), values, validity)
		default:
			reader, err := ipc.NewReader(bytes.NewReader(next()), ipc.WithAllocator(a))
			if err != nil {
				return nil, err
			}
			record, err := reader.Read()
			if err != nil {
				return nil, err
			}
			vectors[i] = vector.Array{Array: record.Column(0)}
		}
	}
	return vectors, nil
}

func decodeText(a *mem.Arena, lengths []uint32, data []byte) vector.Text {
	spans, offset := mem.Make[kernel.Span](a, len(lengths)), 0
	for row, length := range lengths {
		if length == missingLength {
			spans[row] = kernel.Missing
			continue
		}
		spans[row] = kernel.NewSpan(offset, int(length))
		offset += int(length)
	}
	return vector.Text{Data: data, Spans: spans}
}
