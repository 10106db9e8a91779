package mem

import (
	"sync"
	"sync/atomic"
)

// A Region is one contiguous array that many goroutines fill at once, without
// knowing its final length. Unwritten values are zero and cost no memory.
type Region[T Plain] struct {
	pool   *Pool
	moving sync.RWMutex // writers share it; growth, which may move the array, excludes them
	block  *block
	end    atomic.Int64
}

// NewRegion returns an empty region that lasts until pool is closed.
func NewRegion[T Plain](pool *Pool) *Region[T] {
	return &Region[T]{pool: pool, block: pool.reserve(Slack)}
}

// Fill calls fill with the n values from offset on. Concurrent calls must not overlap.
func (r *Region[T]) Fill(offset, n int, fill func([]T)) {
	r.share(offset + n)
	defer r.moving.RUnlock()
	r.pool.count(r.block, n*SizeOf[T]())
	fill(Cast[T](r.block.data)[offset : offset+n : offset+n])
}

// Append claims n values at the end and calls fill with them and their offset.
// A region is filled with either Append or Fill, not both.
func (r *Region[T]) Append(n int, fill func(values []T, offset int)) {
	offset := int(r.end.Add(int64(n))) - n
	r.Fill(offset, n, func(values []T) { fill(values, offset) })
}

// Appended returns everything that Append has claimed.
func (r *Region[T]) Appended() []T { return r.First(int(r.end.Load())) }

// First returns the first n values. It is for use once filling has ended.
func (r *Region[T]) First(n int) []T {
	r.share(n)
	defer r.moving.RUnlock()
	return Cast[T](r.block.data)[:n]
}

// share takes the read lock once the region holds n values.
func (r *Region[T]) share(n int) {
	size := n*SizeOf[T]() + Slack
	r.moving.RLock()
	if size <= len(r.block.data) {
		return
	}
	r.moving.RUnlock()
	r.grow(size)
	r.moving.RLock()
}

func (r *Region[T]) grow(size int) {
	r.moving.Lock()
	defer r.moving.Unlock()
	if size > len(r.block.data) {
		r.pool.grow(r.block, 2*size)
	}
}
