package hashindex

import (
	"math"
	"sync/atomic"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
)

// A direct table has an entry for every number from the least key to the greatest.
type direct struct {
	keys    key.Keys
	least   uint64
	entries []uint32 // one more than a row, or 0 for none, which the last always is
}

// newDirect returns nil unless the table would be small, or no larger than a hashed one.
func newDirect(run *flow.Run, pool *mem.Pool, keys key.Keys) *direct {
	least, size, ok := keys.Range(min(uint64(4*keys.Rows+1<<16), math.MaxInt32))
	if !ok || run.Switches.Collide {
		return nil
	}
	return &direct{keys, least, mem.Table[uint32](pool, int(size+1))}
}

// enter gives each key's entry to one of its rows, with no lock, and reports that some key has several.
func (t *direct) enter(run *flow.Run) (repeats bool, err error) {
	err = run.Ranges(t.keys.Rows, run.BatchRows(taskRows/2), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		for s := newScratch(a); from < to; from += blockRows {
			t.enterBlock(s, from, min(blockRows, to-from))
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	var entered atomic.Int64
	err = run.Ranges(len(t.entries), 4*taskRows, func(_ *flow.Worker, from, to int) error {
		var n uint32
		for _, entry := range t.entries[from:to] {
			n += -entry >> 31
		}
		entered.Add(int64(n))
		return nil
	})
	return int(entered.Load()) < t.keys.Rows-unindexed(t.keys, 0, t.keys.Rows), err
}

// enterBlock leaves the entries that are taken, or threads would fight over those of common keys.
func (t *direct) enterBlock(s *scratch, first, n int) {
	holders, words := s.rows[:n], t.keys.Columns[0].Words[first:first+n]
	if kernel.Entered(holders, t.entries, words, t.least); t.keys.State != nil {
		for i, state := range t.keys.State[first : first+n] {
			holders[i] &^= uint32(-int32(state) >> 31)
		}
	}
	kernel.Enter(t.entries, s.slots[:kernel.Absent(s.slots, holders)], words, t.least, uint32(first)+1)
}

// insert comes after enter, and only tells which rows lost.
func (t *direct) insert(s *scratch, first, n int) []uint32 {
	holders := s.rows[:n]
	t.find(s, t.keys, first, holders)
	for i, holder := range holders {
		if holder == uint32(first+i) {
			holder = kernel.NoRow
		}
		holders[i] = holder
	}
	if t.keys.State != nil {
		exclude(holders, t.keys.State[first:first+n])
	}
	return holders
}

func (t *direct) find(_ *scratch, keys key.Keys, first int, rows []uint32) {
	kernel.Direct(rows, t.entries, keys.Columns[0].Words[first:first+len(rows)], t.least)
}

// holdGroups puts each row's group in its place, which saves every lookup a cache miss.
func (t *direct) holdGroups(run *flow.Run, groupOf []uint32) error {
	return run.Ranges(len(t.entries), taskRows, func(_ *flow.Worker, from, to int) error {
		entries := t.entries[from:to]
		for i := range entries {
			entries[i]--
		}
		kernel.Gather32(entries, groupOf, entries, NoGroup)
		for i := range entries {
			entries[i]++
		}
		return nil
	})
}
