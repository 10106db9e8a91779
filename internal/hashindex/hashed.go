package hashindex

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
)

// A hashed table is probed linearly, from the start of the cache line that the
// high half of a key's hash picks. A slot has the low half, as a tag, above one more than its row.
type hashed struct {
	keys    key.Keys
	slots   []uint64
	seed    uint64
	collide bool
}

func newHashed(run *flow.Run, pool *mem.Pool, keys key.Keys, room int) table {
	// With a line two fifths full, one in sixty overflows into the next.
	slots := room * 5 / 2
	if room <= fewKeys {
		slots = room * 4 // one in a thousand
	}
	size := min(slots/kernel.BucketSlots+1, math.MaxUint32/kernel.BucketSlots) * kernel.BucketSlots
	return &hashed{keys, mem.Table[uint64](pool, size), rand.Uint64(), run.Switches.Collide}
}

func tagOf(hash uint64) uint64     { return hash << 32 }
func hasTag(slot, tag uint64) bool { return (slot^tag)>>32 == 0 }
func rowOf(slot uint64) uint32     { return uint32(slot) - 1 }

func (t *hashed) next(at uint32) uint32 {
	if at++; int(at) == len(t.slots) {
		return 0
	}
	return at
}

func (t *hashed) hash(s *scratch, keys key.Keys, first, n int) []uint64 {
	hashes := s.hashes[:n]
	if keys.Hash(hashes, first, t.seed); t.collide {
		clear(hashes)
	}
	return hashes
}

// insert takes a slot with the right tag for a repeat of the key, and then compares all those keys at once.
func (t *hashed) insert(s *scratch, first, n int) []uint32 {
	hashes, homes, earlier := t.hash(s, t.keys, first, n), s.slots[:n], s.rows[:n]
	// A slot never changes once it is filled, so those that Seek passes over need no second look.
	kernel.Seek(homes, earlier, t.slots, hashes)
	repeats := false
	for i, at := range homes {
		if earlier[i] = kernel.NoRow; t.keys.State == nil || t.keys.State[first+i] == equality.Present {
			earlier[i] = t.claim(at, hashes[i], uint32(first+i), trustTags)
		}
		repeats = repeats || earlier[i] != kernel.NoRow
	}
	if !repeats {
		return earlier
	}
	s.wrong = t.keys.Unequal(s.wrong[:0], first, t.keys, earlier, s.words[:n])
	slices.Sort(s.wrong)
	for _, i := range slices.Compact(s.wrong) {
		earlier[i] = t.claim(homes[i], hashes[i], uint32(first)+i, compareKeys)
	}
	return earlier
}

type certainty bool

const (
	trustTags   certainty = false
	compareKeys certainty = true
)

// claim puts row in the first empty slot from at on and returns NoRow, unless it meets a row of the same key, and returns that.
func (t *hashed) claim(at uint32, hash uint64, row uint32, c certainty) uint32 {
	for tag := tagOf(hash); ; at = t.next(at) {
		slot := atomic.LoadUint64(&t.slots[at])
		if slot == 0 {
			if atomic.CompareAndSwapUint64(&t.slots[at], 0, tag|uint64(row+1)) {
				return kernel.NoRow
			}
			slot = atomic.LoadUint64(&t.slots[at])
		}
		if hasTag(slot, tag) && (c == trustTags || t.keys.Equal(row, t.keys, rowOf(slot))) {
			return rowOf(slot)
		}
	}
}

// find takes the first slot with the right tag, which is nearly always the
// key's, and then compares all those keys at once.
func (t *hashed) find(s *scratch, keys key.Keys, first int, rows []uint32) {
	homes := s.slots[:len(rows)]
	kernel.Seek(homes, rows, t.slots, t.hash(s, keys, first, len(rows)))
	s.wrong = keys.Unequal(s.wrong[:0], first, t.keys, rows, s.words[:len(rows)])
	for _, i := range s.wrong {
		at := homes[i]
		for t.slots[at] != 0 && !keys.Equal(uint32(first)+i, t.keys, rowOf(t.slots[at])) {
			at = t.next(at)
		}
		rows[i] = rowOf(t.slots[at])
	}
}
