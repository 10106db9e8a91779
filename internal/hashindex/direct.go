package hashindex

import (
	"math"
	"sync/atomic"

	"github.com/tenon/tenon/internal/equality"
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
func newDirect(run *flow.Run, pool *mem.Pool, keys key.Keys) table {
	least, size, ok := keys.Range(min(uint64(4*keys.Rows+1<<16), math.MaxInt32))
	if !ok || run.Switches.Collide {
		return nil
	}
	return &direct{keys, least, mem.Table[uint32](pool, int(size+1))}
}

func (t *direct) locate(slots []uint32, words []uint64) {
	least, slots := t.least, slots[:len(words)]
	for i, word := range words {
		slots[i] = uint32(min(word-least, math.MaxUint32))
	}
}

func (t *direct) insert(s *scratch, first, n int) []uint32 {
	t.locate(s.slots, t.keys.Columns[0].Words[first:first+n])
	earlier := s.rows[:n]
	for i, slot := range s.slots[:n] {
		if i%kernel.PrefetchBatch == 0 {
			kernel.PrefetchAhead(mem.Bytes(t.entries), 4, s.slots[i:n])
		}
		if earlier[i] = kernel.NoRow; t.keys.State != nil && t.keys.State[first+i] != equality.Present {
			continue
		}
		entry := &t.entries[slot]
		if atomic.LoadUint32(entry) != 0 || !atomic.CompareAndSwapUint32(entry, 0, uint32(first+i)+1) {
			earlier[i] = atomic.LoadUint32(entry) - 1
		}
	}
	return earlier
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
