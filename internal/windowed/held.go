package windowed

import (
	"slices"

	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A held block is one of a stream's, with rows that may still be needed.
type held struct {
	*feed.Block
	side   *side
	order  int64 // of arrival
	size   int64
	times  []int64
	faults map[int]error
	// keys is set for sessions.
	keys   []sessionKey
	states []state
	// live counts the rows that are not gone, and one more while the block is being read.
	live int
	// isRead says that every row has been taken in. survivors, if set, lists the rows that the vectors still have.
	isRead    bool
	survivors []uint32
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
	h := &held{Block: b, side: s, order: order, size: int64(blockBytes + b.Bytes + b.Rows*rowBytes), times: make([]int64, b.Rows), states: make([]state, b.Rows), live: 1}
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

// thin frees the rows that are gone once they are most of a block, so that a few long sessions hold little more than their own.
func (e *execution) thin(h *held) error {
	if !h.isRead || 8*h.live > h.Vectors[0].Len() {
		return nil
	}
	survivors := make([]uint32, 0, h.live)
	for row, state := range h.states {
		if state != gone {
			survivors = append(survivors, uint32(row))
		}
	}
	e.arena.Reset()
	err := h.Thin(e.arena, h.stored(e.arena, vector.Selection{Rows: survivors, Increasing: true}), h.side.kept)
	size := int64(blockBytes + h.Bytes + h.Rows + h.live*(rowBytes+sessionBytes))
	h.survivors, h.times, h.keys, h.size, e.bytes = survivors, nil, nil, size, e.bytes-h.size+size
	return err
}

// stored returns where the vectors have some rows.
func (h *held) stored(a *mem.Arena, rows vector.Selection) vector.Selection {
	if h.survivors == nil {
		return rows
	}
	rows.Rows = mem.Copy(a, rows.Rows)
	for i, row := range rows.Rows {
		at, _ := slices.BinarySearch(h.survivors, row)
		rows.Rows[i] = uint32(at)
	}
	return rows
}

// letGo frees a block once nothing holds it.
func (e *execution) letGo(h *held, rows int) {
	if h.live -= rows; h.live == 0 {
		e.bytes -= h.size
		*h = held{order: h.order}
	}
}
