package column

import (
	"math/bits"
	"math/rand/v2"

	"github.com/tenon/tenon/internal/format/parquet/loops"
	"github.com/tenon/tenon/internal/mem"
)

// number gives equal keys the same index, and returns the row where each index
// first occurs. It stops once there are more than limit. If the keys are mostly
// new, its table starts at full size.
func number[T uint32 | uint64](a *mem.Arena, keys []T, limit int, mostlyNew bool) (indexes, firsts []uint32) {
	most := min(limit+1, len(keys))
	indexes, firsts = mem.Make[uint32](a, len(keys)), mem.Make[uint32](a, most)
	if least, greatest := loops.Extremes(keys, signBit[T]()); uint64(greatest-least) < 2*uint64(len(keys)) {
		return indexes, numberClose(indexes, firsts, keys, least, mem.Zeroed[uint32](a, int(greatest-least)+1))
	}
	t := keyTable[T]{seed: rand.Uint64(), keys: mem.Make[T](a, most)[:0]}
	if mostlyNew {
		t.grow(a, most/2+1)
	}
	for row := 0; row < len(keys); row++ {
		if !mostlyNew && t.slots != nil {
			if row += t.findKnown(indexes[row:], keys[row:]); row == len(keys) {
				break
			}
		}
		if !mostlyNew && len(t.keys)*sparseness >= len(t.slots) {
			t.grow(a, min(max(growth*len(t.keys), 256), most))
		}
		slot := t.find(keys[row])
		if *slot == 0 {
			firsts[len(t.keys)], t.keys = uint32(row), append(t.keys, keys[row])
			*slot = uint32(len(t.keys))
		}
		if indexes[row] = *slot - 1; len(t.keys) > limit {
			break
		}
	}
	return indexes, firsts[:len(t.keys)]
}

// numberClose is number for keys so close together that each can have a slot. It stops when firsts is full.
func numberClose[T uint32 | uint64](indexes, firsts []uint32, keys []T, least T, slots []uint32) []uint32 {
	n, indexes := 0, indexes[:len(keys)]
	for row, key := range keys {
		slot := &slots[key-least]
		if *slot == 0 {
			if n == len(firsts) {
				break
			}
			firsts[n], *slot = uint32(row), uint32(n+1)
			n++
		}
		indexes[row] = *slot - 1
	}
	return firsts[:n]
}

// A keyTable stays nearly empty, since a second probe is a mispredicted branch.
const sparseness, growth = 8, 8

// A keyTable is a hash table of distinct keys.
type keyTable[T uint32 | uint64] struct {
	seed  uint64
	keys  []T
	slots []uint32 // an index in keys plus one, or 0
}

func home(key, seed uint64, slots int) uint64 {
	high, low := bits.Mul64(key^seed, 0x9e3779b97f4a7c15)
	return (high ^ low) & uint64(slots-1)
}

func (t *keyTable[T]) grow(a *mem.Arena, room int) {
	t.slots = mem.Zeroed[uint32](a, 1<<bits.Len(uint(sparseness*room-1)))
	for i, key := range t.keys {
		*t.find(key) = uint32(i + 1)
	}
}

// find returns the slot that has a key, or the empty one where it belongs.
func (t *keyTable[T]) find(key T) *uint32 {
	at := home(uint64(key), t.seed, len(t.slots))
	for t.slots[at] != 0 && t.keys[t.slots[at]-1] != key {
		at = (at + 1) & uint64(len(t.slots)-1)
	}
	return &t.slots[at]
}

// findKnown sets the indexes of keys up to the first that is not in its home
// slot, and returns how many. It is kept apart so that its loop has the registers.
//
//go:noinline
func (t *keyTable[T]) findKnown(indexes []uint32, keys []T) int {
	seed, known, slots, indexes := t.seed, t.keys, t.slots, indexes[:len(keys)]
	for row, key := range keys {
		i := slots[home(uint64(key), seed, len(slots))] - 1
		if uint(i) >= uint(len(known)) || known[i] != key {
			return row
		}
		indexes[row] = i
	}
	return len(keys)
}
