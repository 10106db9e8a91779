package parquet

import (
	"sync"

	"github.com/tenon/tenon/internal/mem"
)

// arenas lends memory that outlasts a task, and may be given back by another worker.
type arenas struct {
	pool *mem.Pool
	mu   sync.Mutex
	idle []*mem.Arena
}

func (s *arenas) borrow() (a *mem.Arena) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.idle) - 1
	if last < 0 {
		return mem.NewArena(s.pool)
	}
	a, s.idle = s.idle[last], s.idle[:last]
	return a
}

func (s *arenas) release(a *mem.Arena) {
	a.Reset()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, a)
}
