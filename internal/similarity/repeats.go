package similarity

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

const none = math.MaxUint32

// repeats chains the rows that have one text. All three are by position.
type repeats struct {
	rows []uint32
	// next is the position of the text's next row, or none, and counts says how many it has from there on.
	next, counts []uint32
}

// findRepeats also returns the first position of each text that is not missing.
func findRepeats(a *mem.Arena, text vector.Text, rows []uint32) (r repeats, firsts []uint32) {
	r = repeats{rows, mem.Make[uint32](a, len(rows)), mem.Make[uint32](a, len(rows))}
	slots := mem.Make[uint32](a, 1<<bits.Len(uint(len(rows)+len(rows)/2)))
	for slot := range slots {
		slots[slot] = none
	}
	mask := uint64(len(slots) - 1)
	for at, row := range slices.Backward(rows) {
		if text.IsMissing(int(row)) {
			continue
		}
		cell := text.At(int(row))
		slot := xxh3.Hash(cell) & mask
		for slots[slot] != none && !bytes.Equal(cell, text.At(int(rows[slots[slot]]))) {
			slot = (slot + 1) & mask
		}
		if r.next[at], r.counts[at] = slots[slot], 1; slots[slot] != none {
			r.counts[at] += r.counts[slots[slot]]
		}
		slots[slot] = uint32(at)
	}
	return r, slices.DeleteFunc(slots, func(position uint32) bool { return position == none })
}
