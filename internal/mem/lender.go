package mem

import "sync"

// A Lender lends arenas that outlast a task, and may be given back by another goroutine.
type Lender struct {
	pool *Pool
	mu   sync.Mutex
	idle []*Arena // the last one in is the likeliest to be in cache
}

// NewLender returns a Lender whose arenas draw on pool.
func NewLender(pool *Pool) *Lender { return &Lender{pool: pool} }

// Borrow returns an empty arena.
func (l *Lender) Borrow() (a *Arena) {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := len(l.idle) - 1
	if last < 0 {
		return NewArena(l.pool)
	}
	a, l.idle = l.idle[last], l.idle[:last]
	return a
}

// Release takes a back, and invalidates what was allocated from it.
func (l *Lender) Release(a *Arena) {
	a.Reset()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle = append(l.idle, a)
}
