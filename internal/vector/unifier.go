package vector

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// A Unifier merges dictionaries into one, whose entries are in the order they were first seen.
type Unifier struct {
	valueType arrow.DataType
	heap      mem.Heap
	parts     []arrow.ArrayData
	size      int
	known     map[string]uint32
	mappings  memo[[]uint32]
}

// NewUnifier returns a unifier for dictionaries of a type of values.
func NewUnifier(valueType arrow.DataType) *Unifier {
	return &Unifier{valueType: valueType, known: map[string]uint32{}}
}

// Indexes returns a dictionary array, in a, as indexes into the merged dictionary, which is left unset.
func (u *Unifier) Indexes(a *mem.Arena, data arrow.ArrayData) (_ arrow.ArrayData, err error) {
	defer catchOverflow(&err)
	rows := u.entries(a, data)
	return inArena(a).indexed(data.DataType(), rows, u.size), nil
}

// Dictionary returns the merged dictionary, in a.
func (u *Unifier) Dictionary(a *mem.Arena) (_ arrow.ArrayData, err error) {
	defer catchOverflow(&err)
	return u.values(a), nil
}

func (u *Unifier) values(a *mem.Arena) arrow.ArrayData {
	return inArena(a).splice(whole(u.parts...), u.valueType)
}

// entries returns the merged entry that each row of a dictionary array has, or NoRow.
func (u *Unifier) entries(a *mem.Arena, data arrow.ArrayData) []uint32 {
	mapping := u.mappings.of(inArena(a).dictionaryOf(data), func(dictionary arrow.ArrayData) []uint32 { return u.enter(a, dictionary, false) })
	rows := mem.Make[uint32](a, data.Len())
	kernel.Gather32(rows, mapping, indexes(a, data), NoRow)
	return rows
}

// enter adds the values that are new, and returns the entry of each.
func (u *Unifier) enter(a *mem.Arena, values arrow.ArrayData, skipMissing bool) []uint32 {
	mapping, added := make([]uint32, values.Len()), splice{sources: []arrow.ArrayData{values}}
	var key []byte
	for row := range mapping {
		if skipMissing && isNull(values, row) {
			mapping[row] = NoRow
			continue
		}
		key = appendKey(a, key[:0], values, row)
		entry, ok := u.known[string(key)]
		if !ok {
			entry = uint32(u.size)
			u.known[string(key)], u.size = entry, u.size+1
			added.add(0, row, 1)
		}
		mapping[row] = entry
	}
	if added.rows > 0 {
		u.parts = append(u.parts, copying(a, u.heap.Take).splice(added, u.valueType))
	}
	return mapping
}

// appendKey appends bytes that two rows share only if they have the same value, bit for bit.
func appendKey(a *mem.Arena, key []byte, data arrow.ArrayData, row int) []byte {
	if isNull(data, row) {
		return append(key, 0)
	}
	key = append(key, 1)
	switch t := storageOf(data.DataType()); t.ID() {
	case arrow.STRING, arrow.BINARY:
		offsets := bufferOf[int32](data, 1)
		return appendCounted(key, bufferBytes(data, 2)[offsets[row]:offsets[row+1]])
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		offsets := bufferOf[int64](data, 1)
		return appendCounted(key, bufferBytes(data, 2)[offsets[row]:offsets[row+1]])
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		return appendCounted(key, viewCell(bufferOf[view](data, 1)[row:], data.Buffers()[firstDataBuffer:]))
	case arrow.DICTIONARY:
		return appendKey(a, key, data.Dictionary(), int(indexes(a, array.NewSliceData(data, int64(row), int64(row)+1))[0]))
	}
	if width := ByteWidth(data.DataType()); width > 0 {
		return append(key, valueBytes(data, width)[row*width:][:width]...)
	}
	alone := inArena(a).splice(splice{[]arrow.ArrayData{data}, []stretch{{0, row, 1}}, 1}, data.DataType())
	for i := 1; i < len(alone.Buffers()); i++ {
		key = appendCounted(key, bufferBytes(alone, i))
	}
	for _, child := range alone.Children() {
		for row := range child.Len() {
			key = appendKey(a, key, child, row)
		}
	}
	return key
}

func appendCounted(key, bytes []byte) []byte {
	return append(binary.AppendUvarint(key, uint64(len(bytes))), bytes...)
}
