// Package mem owns the large, pointer-free memory of a join. It lives outside
// Go's heap so that it gets huge pages, can be counted against a limit, and
// goes back to the system when a join ends.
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
	// mapThreshold is the size up to which a mapping of its own costs a block more than it saves.
	mapThreshold = 1 << 20
	// Above hugeFrom, a block leaves little of its huge pages unused.
	hugeFrom = 4 << 20
	// mostWasteful bounds the nursery's pages, and the smaller blocks that have huge pages at one time.
	mostWasteful = 32
)

// A family is what a pool shares with all its descendants.
type family struct {
	tight int64 // zero if memory never is
	used  atomic.Int64
	// wasteful is how many more huge pages may be left partly unused.
	wasteful atomic.Int64
	nursery  nursery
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
	origin   origin
	wasteful bool
	counted  atomic.Int64
}

type origin uint8

const (
	fromHeap origin = iota
	fromNursery
	fromSystem
)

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
	} else {
		p.nursery.close()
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
	p.grow(b, size)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.blocks[b] = struct{}{}
	return b
}

// grow gives a block at least size bytes, and keeps its contents.
func (p *Pool) grow(b *block, size int) {
	p.stopWasting(b)
	var data []byte
	var err error
	origin := fromSystem
	switch {
	case b.origin == fromSystem:
		data, err = remapPages(b.data, size, p.wantsHugePages(b, size))
	case canMap && size > mapThreshold:
		data, err = mapPages(size, p.wantsHugePages(b, size))
	default:
		data, origin = p.small(size)
	}
	if err != nil {
		panic(&ExhaustedError{size, err})
	}
	if b.origin != fromSystem {
		copy(data, b.data)
		p.giveBack(b)
	}
	b.data, b.origin = data, origin
}

func (p *Pool) small(size int) ([]byte, origin) {
	if canMap {
		if data := p.nursery.take(size, p.mayWaste); data != nil {
			return data, fromNursery
		}
	}
	return Bytes(make([]uint64, (size+7)/8)), fromHeap
}

func (p *Pool) wantsHugePages(b *block, size int) bool {
	b.wasteful = size <= hugeFrom && p.mayWaste(1)
	return b.wasteful || size > hugeFrom
}

// mayWaste takes some huge pages from the allowance, if it has them.
func (f *family) mayWaste(pages int) bool {
	if f.wasteful.Add(-int64(pages)) < 0 {
		f.wasteful.Add(int64(pages))
		return false
	}
	return true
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
	p.giveBack(b)
	p.stopWasting(b)
	b.data = nil
}

func (p *Pool) giveBack(b *block) {
	switch b.origin {
	case fromSystem:
		unmapPages(b.data)
	case fromNursery:
		p.nursery.giveBack(b.data)
	}
}
