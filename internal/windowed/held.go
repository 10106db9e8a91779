package windowed

import (
	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/mem"
)

// A held block is one of a stream's, with rows that may still be needed.
type held struct {
	*feed.Block
	order  int64 // of arrival
	size   int64
	times  []int64
	faults map[int]error
	// keys is set for sessions.
	keys   []sessionKey
	states []state
	// live counts the rows that are not gone, and one more while the block is being read.
	live int
}

type state uint8

const (
	gone state = iota
	waiting
	matched
)

// What holding takes beyond the vectors, roughly.
const blockBytes, rowBytes, sessionBytes = 500, 32, 160

func (s *side) hold(a *mem.Arena, b *feed.Block, order int64) *held {
	h := &held{Block: b, order: order, size: int64(blockBytes + b.Bytes + b.Rows*rowBytes), times: make([]int64, b.Rows), states: make([]state, b.Rows), live: 1}
	if b.Unreadable != nil {
		h.times[0], h.faults = noTime, map[int]error{0: b.Unreadable}
		return h
	}
	h.faults = s.join.clock.read(a, b.Vectors[s.timeSlot], s.timeField(), h.times)
	if s.join.timing.Window != nil && s.join.timing.scheme.PerKey() {
		h.keys, h.size = s.sessionKeys(a, b.Vectors, make([]sessionKey, b.Rows)), h.size+int64(b.Rows*sessionBytes)
	}
	return h
}

func (e *execution) forget(stretches []stretch) {
	for _, s := range stretches {
		for row := s.from; row < s.to; row++ {
			s.block.states[row] = gone
		}
		e.letGo(s.block, s.rows())
	}
}

// letGo frees a block once nothing holds it.
func (e *execution) letGo(h *held, rows int) {
	if h.live -= rows; h.live == 0 {
		e.bytes -= h.size
		*h = held{order: h.order}
	}
}
