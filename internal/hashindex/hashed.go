package hashindex

import (
	"math"
	"math/bits"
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
// high half of a key's hash picks. A slot has one more than its row and, in the
// bits that leaves, the same bits of the hash as a tag.
type hashed struct {
	keys    key.Keys
	slots   []uint32
	rowMask uint32
	seed    uint64
	collide bool
}

func newHashed(run *flow.Run, pool *mem.Pool, keys key.Keys, room int) table {
	rowBits := bits.Len(uint(keys.Rows))
	// With 9 keys to a line, one line in fifty is full. Fewer suit a table that fits in the cache, or has short tags.
	keysPerLine := 9
	if room <= fewKeys || rowBits > 24 {
		keysPerLine = 6
	}
	size := min(room/keysPerLine+1, math.MaxUint32/kernel.BucketSlots) * kernel.BucketSlots
	return &hashed{keys, mem.Table[uint32](pool, size), 1<<rowBits - 1, rand.Uint64(), run.Switches.Collide}
}

func (t *hashed) slotFor(hash uint64, row int) uint32  { return uint32(hash)&^t.rowMask | uint32(row+1) }
func (t *hashed) hasTag(slot uint32, hash uint64) bool { return slot^uint32(hash) <= t.rowMask }
func (t *hashed) rowOf(slot uint32) uint32             { return slot&t.rowMask - 1 }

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
	kernel.Seek(homes, earlier, t.slots, hashes, t.rowMask)
	for i, at := range homes {
		switch {
		case t.keys.State != nil && t.keys.State[first+i] != equality.Present:
			earlier[i] = kernel.NoRow
		case earlier[i] == kernel.NoRow && !atomic.CompareAndSwapUint32(&t.slots[at], 0, t.slotFor(hashes[i], first+i)):
			earlier[i] = t.claim(at, hashes[i], first+i, trustTags)
		}
	}
	for _, i := range t.mistaken(s, t.keys, first, earlier) {
		earlier[i] = t.claim(homes[i], hashes[i], first+int(i), compareKeys)
	}
	return earlier
}

// mistaken lists, once each, the keys from first on that are not those of their rows.
func (t *hashed) mistaken(s *scratch, keys key.Keys, first int, rows []uint32) []uint32 {
	if s.wrong = keys.Unequal(s.wrong[:0], first, t.keys, rows, s.words[:len(rows)]); len(keys.Columns) > 1 {
		slices.Sort(s.wrong)
	}
	return slices.Compact(s.wrong)
}

type certainty bool

const (
	trustTags   certainty = false
	compareKeys certainty = true
)

// claim puts row in the first empty slot from at on and returns NoRow, unless it meets a row of the same key, and returns that.
func (t *hashed) claim(at uint32, hash uint64, row int, c certainty) uint32 {
	for ; ; at = t.next(at) {
		slot := atomic.LoadUint32(&t.slots[at])
		if slot == 0 {
			if atomic.CompareAndSwapUint32(&t.slots[at], 0, t.slotFor(hash, row)) {
				return kernel.NoRow
			}
			slot = atomic.LoadUint32(&t.slots[at])
		}
		if t.hasTag(slot, hash) && (c == trustTags || t.keys.Equal(uint32(row), t.keys, t.rowOf(slot))) {
			return t.rowOf(slot)
		}
	}
}

// find takes the first slot with the right tag, which is nearly always the
// key's, and then compares all those keys at once.
func (t *hashed) find(s *scratch, keys key.Keys, first int, rows []uint32) {
	homes, hashes := s.slots[:len(rows)], t.hash(s, keys, first, len(rows))
	kernel.Seek(homes, rows, t.slots, hashes, t.rowMask)
	for wrong := t.mistaken(s, keys, first, rows); len(wrong) > 0; {
		// All move on before any is compared again, so that those cache misses overlap too.
		for _, i := range wrong {
			at := t.next(homes[i])
			for t.slots[at] != 0 && !t.hasTag(t.slots[at], hashes[i]) {
				at = t.next(at)
			}
			homes[i], rows[i] = at, t.rowOf(t.slots[at])
			t.keys.Prefetch(rows[i : i+1])
		}
		wrong = slices.DeleteFunc(wrong, func(i uint32) bool {
			return rows[i] == kernel.NoRow || keys.Equal(uint32(first)+i, t.keys, rows[i])
		})
	}
}
