package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// An Owner keeps some buffers alive for as long as it is retained.
type Owner interface {
	Retain()
	Release()
}

// A lease is the allocator of a shared buffer: freeing that releases the owner.
type lease struct {
	memory.Allocator
	owner Owner
}

func (l lease) Free([]byte) { l.owner.Release() }

// lend returns a buffer that holds a reference to owner, if there is one, until it is released.
func lend(buffer *memory.Buffer, owner Owner) *memory.Buffer {
	switch {
	case buffer == nil:
		return nil
	case owner == nil:
		return memory.NewBufferBytes(buffer.Bytes())
	}
	owner.Retain()
	return memory.NewBufferWithAllocator(buffer.Bytes(), lease{memory.DefaultAllocator, owner})
}

// share returns data with its buffers lent by owner and its dictionaries replaced.
func share(data arrow.ArrayData, owner Owner, dictionary func(arrow.ArrayData) arrow.ArrayData) *array.Data {
	buffers := make([]*memory.Buffer, len(data.Buffers()))
	for i, buffer := range data.Buffers() {
		buffers[i] = lend(buffer, owner)
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		children[i] = share(child, owner, dictionary)
	}
	shared := array.NewData(data.DataType(), data.Len(), buffers, children, nullCount(data), data.Offset())
	if values, _ := data.Dictionary().(*array.Data); values != nil {
		shared.SetDictionary(dictionary(values))
	}
	releaseBuffers(buffers)
	for _, child := range children {
		child.Release()
	}
	return shared
}

func releaseBuffers(buffers []*memory.Buffer) {
	for _, buffer := range buffers {
		if buffer != nil {
			buffer.Release()
		}
	}
}

// A memo remembers what was made of the last few dictionaries. Batches that
// have the same one then go on having the same one, which is cheap to see.
type memo[T any] struct {
	made map[arrow.ArrayData]T
	rows int
}

func (m *memo[T]) of(dictionary arrow.ArrayData, convert func(arrow.ArrayData) T) T {
	const most, mostRows = 1024, 1 << 22
	converted, ok := m.made[dictionary]
	if !ok {
		converted = convert(dictionary)
		if m.made == nil || len(m.made) == most || m.rows > mostRows && len(m.made) > 16 {
			*m = memo[T]{made: map[arrow.ArrayData]T{}}
		}
		m.made[dictionary], m.rows = converted, m.rows+dictionary.Len()
	}
	return converted
}

// A Lender keeps a caller's arrays apart from vectors, which nobody releases.
type Lender struct{ seen memo[arrow.ArrayData] }

// Borrow returns data without its reference counts, and with its missing values counted.
func (l *Lender) Borrow(data arrow.ArrayData) arrow.ArrayData {
	return share(data, nil, func(dictionary arrow.ArrayData) arrow.ArrayData { return l.seen.of(dictionary, l.Borrow) })
}
