package ipc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/tenon/tenon/internal/mem"
)

// A cursor is the part of a batch from some column on.
type cursor struct {
	body *io.SectionReader
	// Nodes are pairs of rows and missing rows, and buffers pairs of offset and length.
	nodes, buffers, viewBuffers []int64
	compressed                  bool
	codec                       byte
	unionsHaveValidity          bool
	dictionaries                map[int64]arrow.ArrayData
}

// openBatch returns a batch's rows and a cursor at its first column.
func openBatch(m *message, batch flat, dictionaries map[int64]arrow.ArrayData) (int, cursor, error) {
	c := cursor{
		body: m.body, nodes: batch.numbers(batchNodes, 2), buffers: batch.numbers(batchBuffers, 2), viewBuffers: batch.numbers(batchViewBuffers, 1),
		compressed: batch.has(batchCodec), unionsHaveValidity: m.int16(messageVersion) < version5, dictionaries: dictionaries,
	}
	if c.compressed {
		c.codec = batch.table(batchCodec).byte(codecKind)
	}
	rows := batch.int64(batchRows)
	if rows < 0 || rows > math.MaxInt32 {
		return 0, c, fmt.Errorf("a batch has %d rows, and the limit is 2 billion", rows)
	}
	return int(rows), c, nil
}

func shift(numbers *[]int64, n int) []int64 {
	if n < 0 || n > len(*numbers) {
		panic("a batch does not fit the schema")
	}
	first := (*numbers)[:n]
	*numbers = (*numbers)[n:]
	return first
}

// step moves past one field, but not its children. Validity is nil if no row is missing.
func (c *cursor) step(f *field) (rows int64, validity, buffers []int64) {
	node := shift(&c.nodes, 2)
	hasValidity, others := f.buffers()
	if hasValidity || c.unionsHaveValidity && arrow.IsUnion(f.storage.ID()) {
		if validity = shift(&c.buffers, 2); node[1] == 0 || !hasValidity {
			validity = nil
		}
	}
	if f.isView() {
		others += int(uint32(shift(&c.viewBuffers, 1)[0]))
	}
	return node[0], validity, shift(&c.buffers, 2*others)
}

// skip moves past a column, and returns its rows.
func (c *cursor) skip(f *field) int64 {
	rows, _, _ := c.step(f)
	for _, child := range f.children {
		c.skip(child)
	}
	return rows
}

// column reads and checks the next column.
func (c *cursor) column(a *mem.Arena, f *field) (arrow.ArrayData, error) {
	data, err := c.array(a, f)
	if err != nil {
		return nil, err
	}
	return data, validate(f, data)
}

func (c *cursor) array(a *mem.Arena, f *field) (_ *array.Data, err error) {
	rows, validity, places := c.step(f)
	if rows < 0 || rows > math.MaxInt64/256 {
		return nil, errCutShort
	}
	buffers, nulls := make([]*memory.Buffer, 1+len(places)/2), 0
	if validity != nil {
		if buffers[0], err = c.buffer(a, validity); err != nil {
			return nil, err
		}
		if int64(buffers[0].Len())*8 < rows {
			return nil, errCutShort
		}
		nulls = int(rows) - bitutil.CountSetBits(buffers[0].Bytes(), 0, int(rows))
	} else if f.storage.ID() == arrow.NULL {
		nulls = int(rows)
	}
	for i := range buffers[1:] {
		if buffers[1+i], err = c.buffer(a, places[2*i:]); err != nil {
			return nil, err
		}
	}
	children := make([]arrow.ArrayData, len(f.children))
	for i, child := range f.children {
		if children[i], err = c.array(a, child); err != nil {
			return nil, err
		}
	}
	data := array.NewData(f.dataType, int(rows), buffers, children, nulls, 0)
	if f.values != nil {
		data.SetDictionary(c.dictionary(f))
	}
	return data, nil
}

// dictionary allows for streams that leave a dictionary out while every row is missing.
func (c *cursor) dictionary(f *field) arrow.ArrayData {
	dictionary, ok := c.dictionaries[f.id]
	if !ok {
		return array.NewBuilder(memory.DefaultAllocator, f.values.dataType).NewArray().Data()
	}
	if !arrow.TypeEqual(dictionary.DataType(), f.values.dataType) {
		panic("columns of different types share a dictionary")
	}
	return dictionary
}

func (c *cursor) buffer(a *mem.Arena, place []int64) (*memory.Buffer, error) {
	offset, size := place[0], place[1]
	if size == 0 {
		return memory.NewBufferBytes(nil), nil
	}
	if offset < 0 || size < 0 || size > c.body.Size()-offset {
		return nil, errCutShort
	}
	data := mem.Make[byte](a, int(size))
	_, err := io.ReadFull(io.NewSectionReader(c.body, offset, size), data)
	if err == nil && c.compressed {
		data, err = decompress(a, c.codec, data)
	}
	return memory.NewBufferBytes(data), err
}

// DecodeAll is safe for concurrent use and starts no goroutine.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

var errWrongSize = errors.New("a compressed buffer has not the size that it states")

func decompress(a *mem.Arena, codec byte, data []byte) ([]byte, error) {
	// Neither codec can shrink its input by more than this.
	const bestLZ4, bestZstd = 256, 32 << 10
	const stored = -1
	size, data := int64(binary.LittleEndian.Uint64(data)), data[8:]
	var header zstd.Header
	switch {
	case size == stored:
		return data, nil
	case size == 0:
		return nil, nil
	case codec == codecLZ4 && size > 0 && size <= bestLZ4*int64(len(data)):
		out := mem.Make[byte](a, int(size))
		frame := lz4.NewReader(bytes.NewReader(data))
		defer frame.Reset(nil) // returns its buffers to the library's pool
		_, err := io.ReadFull(frame, out)
		return out, err
	case codec != codecZstd || size < 0 || size > bestZstd*int64(len(data)),
		header.Decode(data) != nil, header.HasFCS && header.FrameContentSize != uint64(size):
		return nil, errWrongSize
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	out, err := decoder.DecodeAll(data, mem.Make[byte](a, int(size))[:0])
	if err == nil && int64(len(out)) != size {
		err = errWrongSize
	}
	return out, err
}

// validate makes sure that no offset or index leads outside an array. The
// commonest types are checked here, several times as fast as Arrow's library does it.
func validate(f *field, data *array.Data) error {
	switch f.storage.ID() {
	case arrow.STRING, arrow.BINARY:
		return validateText[int32](data)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return validateText[int64](data)
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		return validateViews(data)
	case arrow.DICTIONARY:
		// The dictionary was checked when it was read, so one of the same length stands in for it.
		blank := array.NewNull(data.Dictionary().Len()).Data().(*array.Data)
		t := &arrow.DictionaryType{IndexType: f.storage.(*arrow.DictionaryType).IndexType, ValueType: arrow.Null}
		data = array.NewDataWithDictionary(t, data.Len(), data.Buffers(), data.NullN(), 0, blank)
	}
	return array.ValidateFull(array.MakeFromData(data))
}

func validateText[Offset int32 | int64](data arrow.ArrayData) error {
	rows, offsets := data.Len(), mem.Cast[Offset](data.Buffers()[1].Bytes())
	if rows > 0 && (len(offsets) <= rows || offsets[0] < 0 || int(offsets[rows]) > data.Buffers()[2].Len() || !slices.IsSorted(offsets[:rows+1])) {
		return errors.New("the offsets of its text are damaged")
	}
	return nil
}

func validateViews(data arrow.ArrayData) error {
	views, buffers := arrow.ViewHeaderTraits.CastFromBytes(data.Buffers()[1].Bytes()), data.Buffers()[2:]
	damaged := len(views) < data.Len()
	for row := 0; row < data.Len() && !damaged; row++ {
		v := &views[row]
		if length := v.Len(); length < 0 || !v.IsInline() {
			index, offset := int(v.BufferIndex()), int(v.BufferOffset())
			damaged = length < 0 || uint(index) >= uint(len(buffers)) || offset < 0 || offset+length > buffers[index].Len()
			// A missing row's view may hold anything.
			damaged = damaged && (data.NullN() == 0 || bitutil.BitIsSet(data.Buffers()[0].Bytes(), row))
		}
	}
	if damaged {
		return errors.New("the views of its text are damaged")
	}
	return nil
}
