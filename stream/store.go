package stream

import (
	"github.com/tenon/tenon/internal/pairing"
	"github.com/tenon/tenon/internal/window"
)

// A store holds one side's events, pane by pane, while their windows are open.
type store[K comparable, V any] struct {
	panes [][]stored[K, V]
	count int64

	selected []stored[K, V]
	buffers  [2][]stored[K, V] // for merging panes
	bounds   []int
}

type stored[K comparable, V any] struct {
	arrival int64
	key     K
	value   V
}

func (s *store[K, V]) add(pane window.Pane, key K, value V) {
	for int(pane) >= len(s.panes) {
		s.panes = append(s.panes, nil)
	}
	s.panes[pane] = pairing.Push(s.panes[pane], stored[K, V]{s.count, key, value})
	s.count++
}

func (s *store[K, V]) of(pane window.Pane) []stored[K, V] {
	if int(pane) >= len(s.panes) {
		return nil
	}
	return s.panes[pane]
}

// all yields the events that gather selected.
func (s *store[K, V]) all(yield func(K, V) bool) {
	for i := range s.selected {
		if e := &s.selected[i]; !yield(e.key, e.value) {
			return
		}
	}
}

// gather selects the events of some panes, in the order they arrived. Each pane is in
// that order already, so they are merged two at a time.
func (s *store[K, V]) gather(panes []window.Pane) {
	if len(panes) == 1 {
		s.selected = s.of(panes[0])
		return
	}
	s.bounds = append(s.bounds[:0], 0) // where each ordered run starts
	from, to, bounds := s.buffers[0], s.buffers[1], s.bounds
	for _, pane := range panes {
		events := s.of(pane)
		if len(events) > 0 && len(from) > 0 && events[0].arrival < from[len(from)-1].arrival {
			bounds = append(bounds, len(from))
		}
		from = append(from, events...)
	}
	for len(bounds) > 1 {
		bounds, to = append(bounds, len(from), len(from)), to[:0]
		runs := 0
		for i := 0; i+2 < len(bounds); i += 2 {
			to = merge(to, from[bounds[i]:bounds[i+1]], from[bounds[i+1]:bounds[i+2]])
			bounds[runs] = bounds[i]
			runs++
		}
		from, to, bounds = to, from, bounds[:runs]
	}
	s.selected, s.buffers, s.bounds = from, [2][]stored[K, V]{from, to}, bounds
}

func merge[K comparable, V any](to, a, b []stored[K, V]) []stored[K, V] {
	for len(a) > 0 && len(b) > 0 {
		if b[0].arrival < a[0].arrival {
			a, b = b, a
		}
		n := 1
		for n < len(a) && a[n].arrival < b[0].arrival {
			n++
		}
		to, a = append(to, a[:n]...), a[n:]
	}
	return append(append(to, a...), b...)
}

// release forgets the selection and the events of spent panes.
func (s *store[K, V]) release(spent []window.Pane) {
	s.selected, s.buffers[0], s.buffers[1] = nil, emptied(s.buffers[0]), emptied(s.buffers[1])
	for _, pane := range spent {
		if int(pane) < len(s.panes) {
			s.panes[pane] = emptied(s.panes[pane])
		}
	}
}

// emptied keeps a slice for reuse unless it was mostly unused, so that a burst is not paid for for ever.
func emptied[T any](s []T) []T {
	if cap(s) > 4*len(s)+16 {
		return nil
	}
	clear(s)
	return s[:0]
}
