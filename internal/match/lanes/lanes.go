// Package lanes holds the inner loops of the range indexes. Each has a plain
// Go form, which defines it, and with AVX-512 a faster one.
package lanes

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/kernel"
)

// Width is how many keys are compared at once, and Leaf how many fill a cache line.
const (
	Width = 2 * Leaf
	Leaf  = 8
)

// Rank moves each of low past the keys in sorted[low:high] that are at most its own key.
// Those stretches ascend, and are at most Width long.
func Rank(low, high []uint32, sorted, keys []int64) {
	low, high = low[:len(keys)], high[:len(keys)]
	if !rankFast(low, high, sorted, keys) {
		rankGo(low, high, sorted, keys)
	}
}

func rankGo(low, high []uint32, sorted, keys []int64) {
	for i, key := range keys {
		at, n := low[i], high[i]-low[i]
		if n == 0 {
			continue
		}
		// Every search takes the same steps, so that no branch depends on a key.
		for range bits.Len(Width - 1) {
			half := n / 2
			at, n = at+half&-kernel.Bit(sorted[at+half] <= key), n-half
		}
		low[i] = at + kernel.Bit(sorted[at] <= key)
	}
}

// A Scan lists, for each left row, the right rows at its positions whose values
// reach its floor. The assembly relies on its layout.
type Scan struct {
	// Values and Rows are by position. Reach has, for each Leaf of positions, a
	// value that none exceeds from the start of its group to the leaf's end.
	Values, Reach []int64
	Rows          []uint32
	// From, To and Floors are by left row.
	From, To []uint32
	Floors   []int64
}

// List writes the pairs of the left rows from row up to end, in order. It stops at a row
// that may match outside its last two leaves, or when there is no room for Width more pairs.
func (s *Scan) List(lefts, rights []uint32, row, end int) (pairs, next int) {
	rights, _, _, _ = rights[:len(lefts)], s.From[row:end], s.To[row:end], s.Floors[row:end]
	if pairs, next, ok := s.listFast(lefts, rights, row, end); ok {
		return pairs, next
	}
	return s.listGo(lefts, rights, row, end)
}

func (s *Scan) listGo(lefts, rights []uint32, row, end int) (pairs, next int) {
	for ; row < end && pairs+Width <= len(lefts); row++ {
		from, to, floor := int(s.From[row]), int(s.To[row]), s.Floors[row]
		base := max(0, (to-1)&^(Leaf-1)-Leaf)
		if from < base && s.Reach[base/Leaf-1] >= floor {
			break
		}
		first := pairs
		for at := max(from, base); at < to; at++ {
			lefts[pairs], rights[pairs] = uint32(row), s.Rows[at]
			pairs += int(kernel.Bit(s.Values[at] >= floor))
		}
		if pairs-first > 1 {
			slices.Sort(rights[first:pairs])
		}
	}
	return pairs, row
}
