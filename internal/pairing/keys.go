// Package pairing finds the values that share a key, for Go values of any type.
// [Keys] numbers the distinct keys, and [Lists] stores each number's values
// side by side. Neither allocates per key.
package pairing

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// Up to fewKeys, comparing each is cheaper than making slots. A session holds one key.
	fewKeys = 4
	// Up to cachedSlots, a lookup's cost is its mispredicted collisions, so the
	// slots are kept emptier (BenchmarkJoin in kv).
	cachedSlots = 1 << 17
)

// Keys numbers distinct keys from 0, in the order they are first added. Keys
// are equal as in a Go map. The zero value is empty.
type Keys[K comparable] struct {
	keys []K
	// slots is probed linearly. A slot is 0, or else a key's number plus one, with
	// a tag from its hash in the high bits that a slot's position does not need.
	slots  []uint32
	shift  uint8 // leaves a hash's top bits, which choose its slot
	hasher hasher[K]
}

// All gives the keys by number.
func (t *Keys[K]) All() []K { return t.keys }

// Reset empties the table, and keeps its memory unless that was mostly unused.
func (t *Keys[K]) Reset() {
	if len(t.slots) > 32*len(t.keys) {
		*t = Keys[K]{}
	}
	clear(t.keys)
	clear(t.slots)
	t.keys = t.keys[:0]
}

// Add gives a key's number, and says whether the key is new.
func (t *Keys[K]) Add(key K) (number int, isNew bool) {
	number, at, tag := t.search(key)
	if number >= 0 {
		return number, false
	}
	if uint64(len(t.keys)) == math.MaxUint32 {
		panic("tenon: more than 4,294,967,295 distinct keys in memory")
	}
	t.keys = Push(t.keys, key)
	if count := len(t.keys); count <= t.capacity() {
		t.slots[at] = tag | uint32(count)
	} else if count > fewKeys {
		t.grow()
	}
	return len(t.keys) - 1, true
}

// Find gives a key's number, or -1.
func (t *Keys[K]) Find(key K) (number int) {
	number, _, _ = t.search(key)
	return number
}

// Guess gives the number that each key's first slot leads to, and counts those that are right. Nothing
// branches on what it loads, so its cache misses overlap, and later lookups of the keys have few.
func (t *Keys[K]) Guess(keys []K, numbers []int) (guesses []int, right int) {
	if t.slots == nil || len(t.keys) == 0 {
		return nil, 0
	}
	numbers = numbers[:len(keys)]
	for i, key := range keys {
		numbers[i] = int(t.hasher.hash(key) >> (t.shift & 63))
	}
	for i, at := range numbers {
		numbers[i] = max(int(t.slots[at])&(len(t.slots)-1), 1) - 1
	}
	for i, number := range numbers {
		if t.keys[number] == keys[i] {
			right++
		}
	}
	return numbers, right
}

// search gives the key's number, or else -1, the slot where it belongs and its tag.
func (t *Keys[K]) search(key K) (number, at int, tag uint32) {
	if t.slots == nil {
		return slices.Index(t.keys, key), 0, 0
	}
	var hash uint64
	if k, isInt := any(key).(int); isInt {
		hash = t.hasher.words(uint64(k), 0, 0) // saves a call
	} else {
		hash = t.hasher.hash(key)
	}
	slots, keys := t.slots, t.keys
	mask := len(slots) - 1
	tag = uint32(hash) &^ uint32(mask)
	for at = int(hash >> (t.shift & 63)); slots[at] != 0; at = (at + 1) & mask {
		// Equal tags cancel, and leave the number.
		if n := uint(slots[at]^tag) - 1; n < uint(len(keys)) && keys[n] == key {
			return int(n), at, tag
		}
	}
	return -1, at, tag
}

func (t *Keys[K]) capacity() int {
	if len(t.slots) <= cachedSlots {
		return len(t.slots) / 4
	}
	return len(t.slots) / 2
}

func (t *Keys[K]) grow() {
	if t.slots == nil {
		t.hasher = newHasher[K]()
	}
	t.slots = make([]uint32, max(2*len(t.slots), 16*fewKeys))
	t.shift = uint8(bits.LeadingZeros64(uint64(len(t.slots) - 1)))
	for number, key := range t.keys {
		_, at, tag := t.search(key)
		t.slots[at] = tag | uint32(number+1)
	}
}
