package vector

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/mem"
)

// largestBuffer is the most that a Keeper puts in one buffer for several rows.
const largestBuffer = 64 << 20

// A Keeper turns one goroutine's vectors into arrays that outlive their batch.
type Keeper struct {
	builder builder
	shares  bool
}

// NewKeeper returns a keeper whose arrays are on Go's heap, or share the buffers of a Lasting array.
func NewKeeper() *Keeper {
	heap := new(mem.Heap)
	k := &Keeper{builder: copying(nil, heap.Take), shares: true}
	k.builder.limit, k.builder.isLarge = largestBuffer, heap.IsLarge
	return k
}

// In returns a keeper whose arrays are in a, but for their dictionaries, which
// are k's. They start at offset 0 and hold only their own rows.
func (k *Keeper) In(a *mem.Arena) *Keeper {
	copier := &Keeper{builder: k.builder}
	copier.builder.memory, copier.builder.isLarge = inArena(a).memory, nil
	return copier
}

// Keep returns a forced vector as an array of type t, which the caller
// releases. It fails if the rows are too many or too large for one array.
func (k *Keeper) Keep(scratch *mem.Arena, v Vector, t arrow.DataType) (_ arrow.Array, err error) {
	defer catchOverflow(&err)
	b := k.builder
	b.scratch = scratch
	if v.Len() == 1 {
		b.limit = math.MaxInt
	}
	data := k.shared(b, v, t)
	if data == nil {
		data = b.build(v, t)
	}
	defer data.Release()
	return array.MakeFromData(data), nil
}

// shared returns v without a copy of its cells, or nil if that cannot be.
func (k *Keeper) shared(b builder, v Vector, t arrow.DataType) *array.Data {
	taken, isTaken := v.(Taken)
	if isTaken {
		v = taken.From
	}
	from, ok := v.(Array)
	switch {
	case !ok || !k.shares || from.Lasting == nil || !arrow.TypeEqual(from.DataType(), t):
		return nil
	case !isTaken:
		return share(from.Data(), from.Lasting, func(dictionary arrow.ArrayData) arrow.ArrayData { return b.dictionary(b, dictionary) })
	case isView(t) && len(from.Data().Buffers()) <= taken.Len():
		return b.takeViews(from.Data(), taken.Selection, from.Lasting)
	}
	return nil
}
