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
	if storageOf(data.DataType()).ID() == arrow.DICTIONARY {
		shared.SetDictionary(dictionary(data.Dictionary()))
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

// dictionaries remembers what was made of the last few dictionaries. Batches
// that have the same one then go on having the same one, which is cheap to see.
type dictionaries map[arrow.ArrayData]arrow.ArrayData

func (d *dictionaries) of(dictionary arrow.ArrayData, convert func(arrow.ArrayData) arrow.ArrayData) arrow.ArrayData {
	const most = 256
	converted, ok := (*d)[dictionary]
	if !ok {
		converted = convert(dictionary)
		if *d == nil || len(*d) == most {
			*d = dictionaries{}
		}
		(*d)[dictionary] = converted
	}
	return converted
}

// A Lender keeps a caller's arrays apart from vectors, which nobody releases.
type Lender struct{ seen dictionaries }

// Borrow returns data without its reference counts, and with its missing values counted.
func (l *Lender) Borrow(data arrow.ArrayData) arrow.ArrayData {
	return share(data, nil, func(dictionary arrow.ArrayData) arrow.ArrayData { return l.seen.of(dictionary, l.Borrow) })
}
