// Package mem owns the large, pointer-free memory of a join. It lives outside
// Go's heap so that it gets huge pages, can be counted against a limit, and
// goes back to the system the moment a join ends.
package mem

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// Slack is the spare capacity behind every allocation. It lets kernels move
// whole vector registers without a special case for the last bytes.
const Slack = 64

// mapThreshold is the size below which a system call costs more than it saves.
const mapThreshold = 1 << 20

// A Pool is a set of blocks that are freed together.
type Pool struct {
	total *atomic.Int64 // shared by a pool and all its descendants

	loose block // what Count has added

	mu       sync.Mutex
	parent   *Pool
	children map[*Pool]struct{}
	blocks   map[*block]struct{}
}

type block struct {
	data    []byte
	mapped  bool
	counted atomic.Int64
}

// An ExhaustedError is the panic value when the system refuses memory.
// flow.Run turns it into an ordinary error.
type ExhaustedError struct {
	Bytes int
	Err   error
}

func (e *ExhaustedError) Error() string {
	return fmt.Sprintf("the system refused %d MB of memory: %v", e.Bytes>>20, e.Err)
}

// NewPool returns an empty pool.
func NewPool() *Pool { return newPool(nil, new(atomic.Int64)) }

func newPool(parent *Pool, total *atomic.Int64) *Pool {
	return &Pool{total: total, parent: parent, children: map[*Pool]struct{}{}, blocks: map[*block]struct{}{}}
}

// Child returns a pool that may be closed early, and is closed with p at the latest.
func (p *Pool) Child() *Pool {
	child := newPool(p, p.total)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.children[child] = struct{}{}
	return child
}

// Used returns the bytes in use by the whole family of pools that p belongs to.
func (p *Pool) Used() int64 { return p.total.Load() }

// Close frees every block. Nothing allocated from p may be used afterwards.
func (p *Pool) Close() {
	p.mu.Lock()
	children, blocks := p.children, p.blocks
	p.children, p.blocks = map[*Pool]struct{}{}, map[*block]struct{}{}
	p.mu.Unlock()
	for child := range children {
		child.Close()
	}
	for b := range blocks {
		p.discard(b)
	}
	p.total.Add(-p.loose.counted.Swap(0))
	if p.parent != nil {
		p.parent.mu.Lock()
		delete(p.parent.children, p)
		p.parent.mu.Unlock()
	}
}

// Table returns n zeroed values that last until p is closed.
func Table[T Plain](p *Pool, n int) []T {
	size := n * SizeOf[T]()
	b := p.reserve(size + Slack)
	p.count(b, size)
	return Cast[T](b.data)[:n]
}

// Reserve is Table for values that may never be touched, and so are not counted until Count is called.
func Reserve[T Plain](p *Pool, n int) []T {
	return Cast[T](p.reserve(n*SizeOf[T]() + Slack).data)[:n]
}

// Count adds bytes to the memory in use until p is closed.
func (p *Pool) Count(bytes int) { p.count(&p.loose, bytes) }

// reserve returns a zeroed block that is not counted yet: untouched pages cost nothing.
func (p *Pool) reserve(size int) *block {
	b := new(block)
	b.allocate(size)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.blocks[b] = struct{}{}
	return b
}

func (b *block) allocate(size int) {
	b.mapped = canMap && size >= mapThreshold
	if !b.mapped {
		b.data = Bytes(make([]uint64, (size+7)/8))
		return
	}
	var err error
	if b.data, err = mapPages(size); err != nil {
		panic(&ExhaustedError{size, err})
	}
}

func (b *block) grow(size int) {
	if !b.mapped {
		old := b.data
		b.allocate(size)
		copy(b.data, old)
		return
	}
	data, err := remapPages(b.data, size)
	if err != nil {
		panic(&ExhaustedError{size, err})
	}
	b.data = data
}

func (p *Pool) count(b *block, size int) {
	b.counted.Add(int64(size))
	p.total.Add(int64(size))
}

func (p *Pool) free(b *block) {
	p.mu.Lock()
	delete(p.blocks, b)
	p.mu.Unlock()
	p.discard(b)
}

func (p *Pool) discard(b *block) {
	p.total.Add(-b.counted.Load())
	if b.mapped {
		unmapPages(b.data)
	}
	b.data = nil
}
