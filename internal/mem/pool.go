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

// HugePage is the size of a huge page.
const HugePage = 2 << 20

const (
	// mapThreshold is the size below which a system call costs more than it saves.
	mapThreshold = 1 << 20
	// Above hugeFrom, a block leaves little of its huge pages unused.
	hugeFrom = 4 << 20
	// From wastefulFrom on, a whole huge page is quicker to get than the small ones that would do.
	wastefulFrom = 512 << 10
	// mostWasteful bounds the smaller blocks that have huge pages at one time.
	mostWasteful = 32
)

// A family is what a pool shares with all its descendants.
type family struct {
	tight int64 // zero if memory never is
	used  atomic.Int64
	// wasteful is how many more of the smaller blocks may have huge pages.
	wasteful atomic.Int64
}

// A Pool is a set of blocks that are freed together.
type Pool struct {
	*family

	loose block // what Count has added

	mu       sync.Mutex
	parent   *Pool
	children map[*Pool]struct{}
	blocks   map[*block]struct{}
}

type block struct {
	data     []byte
	mapped   bool
	wasteful bool
	// reused says that the pages serve many batches, so that getting them quickly is worth little waste.
	reused  bool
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
func NewPool() *Pool { return newPool(nil, new(family)) }

// TightenAt makes the family's arenas keep no spare pages while more than that many bytes are in use.
func (p *Pool) TightenAt(bytes int64) { p.tight = bytes }

// AllowWaste lets the family leave up to that many bytes of huge pages unused, and uncounted, for speed.
func (p *Pool) AllowWaste(bytes int64) { p.wasteful.Store(min(bytes/HugePage, mostWasteful)) }

func newPool(parent *Pool, f *family) *Pool {
	return &Pool{family: f, parent: parent, children: map[*Pool]struct{}{}, blocks: map[*block]struct{}{}}
}

// Child returns a pool that may be closed early, and is closed with p at the latest.
func (p *Pool) Child() *Pool {
	child := newPool(p, p.family)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.children[child] = struct{}{}
	return child
}

// Used returns the bytes in use by the whole family of pools that p belongs to.
func (p *Pool) Used() int64 { return p.used.Load() }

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
	p.used.Add(-p.loose.counted.Swap(0))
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
func (p *Pool) reserve(size int) *block { return p.add(new(block), size) }

func (p *Pool) add(b *block, size int) *block {
	p.grow(b, size)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.blocks[b] = struct{}{}
	return b
}

// grow gives a block at least size bytes, and keeps its contents.
func (p *Pool) grow(b *block, size int) {
	p.stopWasting(b)
	if canMap && size >= wastefulFrom && size <= hugeFrom && (!b.reused || size >= mapThreshold) {
		if b.wasteful = true; p.wasteful.Add(-1) < 0 {
			p.stopWasting(b)
		}
	}
	var data []byte
	var err error
	huge, wasMapped := b.wasteful || size > hugeFrom, b.mapped
	switch b.mapped = canMap && (huge || size >= mapThreshold); {
	case wasMapped:
		data, err = remapPages(b.data, size, huge)
	case b.mapped:
		data, err = mapPages(size, huge)
		copy(data, b.data)
	case b.reused && size < mapThreshold:
		data = takeSpare(size)
	default:
		data = Bytes(make([]uint64, (size+7)/8))
		copy(data, b.data)
	}
	if err != nil {
		b.mapped = wasMapped
		panic(&ExhaustedError{size, err})
	}
	b.data = data
}

func (p *Pool) stopWasting(b *block) {
	if b.wasteful {
		b.wasteful = false
		p.wasteful.Add(1)
	}
}

func (p *Pool) count(b *block, size int) {
	b.counted.Add(int64(size))
	p.used.Add(int64(size))
}

func (p *Pool) free(b *block) {
	p.mu.Lock()
	delete(p.blocks, b)
	p.mu.Unlock()
	p.discard(b)
}

func (p *Pool) discard(b *block) {
	p.used.Add(-b.counted.Load())
	if b.mapped {
		unmapPages(b.data)
	} else if b.reused && len(b.data) <= mapThreshold {
		returnSpare(b.data)
	}
	p.stopWasting(b)
	b.data = nil
}
