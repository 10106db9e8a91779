package mem

// FirstArenaBlock is the least memory that an arena in use holds.
const FirstArenaBlock = 32 << 10

// An Arena hands one goroutine short-lived memory. Reset takes all of it back
// and keeps the pages, so a steady stream of batches stays in the same cache lines.
type Arena struct {
	pool   *Pool
	blocks []*block
	free   []byte
}

// NewArena returns an empty arena whose memory lasts until pool is closed.
func NewArena(pool *Pool) *Arena { return &Arena{pool: pool} }

// Make returns n values with arbitrary contents.
func Make[T Plain](a *Arena, n int) []T { return Cast[T](a.take(n * SizeOf[T]()))[:n] }

// Zeroed returns n zero values.
func Zeroed[T Plain](a *Arena, n int) []T {
	values := Make[T](a, n)
	clear(values)
	return values
}

// Copy returns a copy of values.
func Copy[T Plain](a *Arena, values []T) []T { return append(Make[T](a, len(values))[:0], values...) }

// Convert returns values as numbers of another type.
func Convert[To, From Number](a *Arena, values []From) []To {
	converted := Make[To](a, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}

// Extend returns values, moved if need be, with capacity for n more and Slack behind them.
func Extend[T Plain](a *Arena, values []T, n int) []T {
	if (cap(values)-len(values)-n)*SizeOf[T]() >= Slack {
		return values
	}
	return append(Make[T](a, max(2*len(values), len(values)+n))[:0], values...)
}

func (a *Arena) take(size int) []byte {
	padded := (size+63)&^63 + Slack
	if padded > len(a.free) {
		a.addBlock(max(padded, a.Capacity(), FirstArenaBlock))
	}
	taken := a.free[:size:padded]
	a.free = a.free[padded:]
	return taken
}

// Capacity returns the bytes that a holds.
func (a *Arena) Capacity() (size int) {
	for _, b := range a.blocks {
		size += len(b.data)
	}
	return size
}

func (a *Arena) addBlock(size int) {
	b := a.pool.reserve(size)
	a.pool.count(b, len(b.data))
	a.blocks = append(a.blocks, b)
	a.free = b.data
}

// Reset invalidates everything allocated from a.
func (a *Arena) Reset() {
	if tight := a.pool.tight; tight > 0 && a.pool.Used() > tight && a.Capacity() >= mapThreshold {
		a.Drop()
	}
	if len(a.blocks) > 1 {
		size := a.Capacity()
		a.Drop()
		a.addBlock(size)
	}
	if len(a.blocks) == 1 {
		a.free = a.blocks[0].data
	}
}

// Drop is Reset that also gives the pages back.
func (a *Arena) Drop() {
	for _, b := range a.blocks {
		a.pool.free(b)
	}
	a.blocks, a.free = a.blocks[:0], nil
}

// Allocate returns zeroed bytes. With Reallocate and Free, it makes an arena an Arrow allocator.
func (a *Arena) Allocate(size int) []byte { return Zeroed[byte](a, size) }

// Reallocate returns b resized, with any new bytes zeroed.
func (a *Arena) Reallocate(size int, b []byte) []byte {
	if size <= len(b) {
		return b[:size]
	}
	grown := a.Allocate(size)
	copy(grown, b)
	return grown
}

// Free does nothing: Reset frees.
func (*Arena) Free([]byte) {}
