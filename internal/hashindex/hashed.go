package hashindex

import (
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
)

// A hashed table is probed linearly. The high half of a key's hash picks its
// slot, and the low half is kept there as a tag, above one more than its row.
type hashed struct {
	keys    key.Keys
	slots   []uint64
	seed    uint64
	collide bool
}

func newHashed(run *flow.Run, pool *mem.Pool, keys key.Keys) table {
	// While it fits the cache, a sparser table saves mispredicted branches.
	size := min(max(2*keys.Rows, min(8*keys.Rows, 1<<16)), math.MaxUint32-1)
	return &hashed{keys, mem.Table[uint64](pool, size), rand.Uint64(), run.Switches.Collide}
}

func tagOf(hash uint64) uint64         { return hash << 32 }
func hasTag(slot, tag uint64) bool     { return (slot^tag)>>32 == 0 }
func rowOf(slot uint64) uint32         { return uint32(slot) - 1 }
func (t *hashed) home(h uint64) uint32 { return uint32(h >> 32 * uint64(len(t.slots)) >> 32) }

func (t *hashed) next(at uint32) uint32 {
	if at++; int(at) == len(t.slots) {
		return 0
	}
	return at
}

func (t *hashed) locate(s *scratch, keys key.Keys, first, n int) (hashes []uint64, homes []uint32) {
	hashes, homes = s.hashes[:n], s.slots[:n]
	if keys.Hash(hashes, first, t.seed); t.collide {
		clear(hashes)
	}
	for i, hash := range hashes {
		homes[i] = t.home(hash)
	}
	return hashes, homes
}

func (t *hashed) insert(s *scratch, first, n int, repeat func(row, earlier uint32)) {
	hashes, homes := t.locate(s, t.keys, first, n)
	for i, at := range homes {
		if i%kernel.PrefetchBatch == 0 {
			kernel.PrefetchRows(mem.Bytes(t.slots), 8, homes[i:])
		}
		row, tag := uint32(first+i), tagOf(hashes[i])
		if t.keys.State != nil && t.keys.State[row] != equality.Present {
			continue
		}
		for ; ; at = t.next(at) {
			slot := atomic.LoadUint64(&t.slots[at])
			if slot == 0 {
				if atomic.CompareAndSwapUint64(&t.slots[at], 0, tag|uint64(row+1)) {
					break
				}
				slot = atomic.LoadUint64(&t.slots[at])
			}
			if hasTag(slot, tag) && t.keys.Equal(row, t.keys, rowOf(slot)) {
				repeat(row, rowOf(slot))
				break
			}
		}
	}
}

// find takes the first slot with the right tag, which is nearly always the
// key's, and then compares all those keys at once.
func (t *hashed) find(s *scratch, keys key.Keys, first int, rows []uint32) {
	hashes, homes := t.locate(s, keys, first, len(rows))
	slots := s.words[:len(rows)]
	kernel.Gather64(slots, t.slots, homes, 0)
	for i, slot := range slots {
		// An empty slot and the right tag both end the search, in one well-predicted branch.
		for at, tag := homes[i], tagOf(hashes[i]); min(slot, (slot^tag)>>32) != 0; {
			at = t.next(at)
			slot = t.slots[at]
		}
		rows[i] = rowOf(slot)
	}
	s.wrong = keys.Unequal(s.wrong[:0], first, t.keys, rows, slots)
	for _, i := range s.wrong {
		at := homes[i]
		for t.slots[at] != 0 && !keys.Equal(uint32(first)+i, t.keys, rowOf(t.slots[at])) {
			at = t.next(at)
		}
		rows[i] = rowOf(t.slots[at])
	}
}
