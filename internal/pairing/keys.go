// Package pairing finds the values that share a key, for Go values of any type.
// [Keys] numbers the distinct keys, and [Lists] stores each number's values
// side by side. Neither allocates per key.
package pairing

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

const (
	numberBits = 40
	numberMask = 1<<numberBits - 1

	// Up to fewKeys, comparing each is cheaper than making a table. A session holds one key.
	fewKeys = 4
	// Up to cachedSlots a table is kept a quarter full, and beyond it half: in cache,
	// a lookup's cost is its mispredicted collisions (BenchmarkJoin in kv).
	cachedSlots = 1 << 16
)

// Keys numbers distinct keys from 0, in the order they are first added. Keys
// are equal as in a Go map. The zero value is empty.
type Keys[K comparable] struct {
	count   int
	few     [fewKeys]K // all the keys, while there are no slots
	slots   []slot[K]  // probed linearly
	limit   int        // the count at which slots doubles
	shift   uint8      // leaves a hash's top bits, which choose its slot
	seed    maphash.Seed
	intSeed uint64
}

type slot[K comparable] struct {
	key K
	// mark has some bits of the key's hash above its number plus one, and is 0 in an empty slot.
	mark uint64
}

// Len is the number of distinct keys.
func (t *Keys[K]) Len() int { return t.count }

// Find gives a key's number, or -1.
func (t *Keys[K]) Find(key K) int {
	number, _, _ := t.search(key)
	return number
}

// Add gives a key's number, and says whether the key is new.
func (t *Keys[K]) Add(key K) (number int, isNew bool) {
	number, at, hash := t.search(key)
	if number >= 0 {
		return number, false
	}
	t.count++
	mark := hash<<numberBits | uint64(t.count)
	switch {
	case t.count <= fewKeys:
		t.few[t.count-1] = key
	case t.count <= t.limit:
		t.slots[at] = slot[K]{key, mark}
	default:
		t.grow()
		t.place(key, uint64(t.count))
	}
	return t.count - 1, true
}

// search gives the key's number, or else -1, the slot where it belongs and its hash.
func (t *Keys[K]) search(key K) (number, at int, hash uint64) {
	if t.slots == nil {
		for i := range t.count {
			if t.few[i] == key {
				return i, 0, 0
			}
		}
		return -1, 0, 0
	}
	hash = t.hash(key)
	for at = int(hash >> (t.shift & 63)); ; at = (at + 1) & (len(t.slots) - 1) {
		s := &t.slots[at]
		if s.mark == 0 {
			return -1, at, hash
		}
		if s.mark&^numberMask == hash<<numberBits && s.key == key {
			return int(s.mark&numberMask) - 1, at, hash
		}
	}
}

func (t *Keys[K]) hash(key K) uint64 {
	var word uint64
	switch k := any(key).(type) {
	case int:
		word = uint64(k)
	case int64:
		word = uint64(k)
	case uint64:
		word = k
	case string:
		return maphash.String(t.seed, k)
	default:
		return maphash.Comparable(t.seed, key)
	}
	const goldenRatio = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(word^t.intSeed, goldenRatio)
	return (high ^ low) * goldenRatio
}

func (t *Keys[K]) grow() {
	old := t.slots
	t.slots = make([]slot[K], max(2*len(old), 16*fewKeys))
	t.shift = uint8(bits.LeadingZeros64(uint64(len(t.slots) - 1)))
	if t.limit = len(t.slots) / 2; len(t.slots) <= cachedSlots {
		t.limit /= 2
	}
	if old == nil {
		t.seed, t.intSeed = maphash.MakeSeed(), rand.Uint64()
		for i, key := range t.few {
			t.place(key, uint64(i+1))
		}
	}
	for i := range old {
		if s := &old[i]; s.mark != 0 {
			t.place(s.key, s.mark&numberMask)
		}
	}
}

// place stores a key that the slots lack.
func (t *Keys[K]) place(key K, numberPlusOne uint64) {
	hash := t.hash(key)
	at := int(hash >> t.shift)
	for t.slots[at].mark != 0 {
		at = (at + 1) & (len(t.slots) - 1)
	}
	t.slots[at] = slot[K]{key, hash<<numberBits | numberPlusOne}
}
