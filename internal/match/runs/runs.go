// Package runs sorts each group of rows by a key, and searches the sorted runs.
//
// A long run has a directory, which maps the high bits of a key to a stretch
// of the run. Evenly spread keys are thus found with two cache misses, and
// keys that arrive in order with none; crowded ones by bisecting their stretch.
// A block of searches advances in step, so that their misses overlap.
package runs

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
)

const (
	// longRun is the least length of a run with a directory.
	longRun = 32
	// searchBlock keeps the cache lines of a block of searches in the L1 cache.
	searchBlock = 256
)

// Runs are groups whose rows are in order of key. Rows with equal keys keep their order.
type Runs struct {
	Groups
	// Keys has the key at each position.
	Keys []int64

	// A run that starts at position p has its radix at p/longRun, and
	// half as many slots as it has keys from p/2 on.
	radixes []radix
	slots   []uint32
}

// Sort sorts groups by keys, which are by row.
func Sort(run *flow.Run, pool *mem.Pool, groups Groups, keys []int64) (_ *Runs, err error) {
	r := &Runs{Groups: Groups{groups.Starts, mem.Table[uint32](pool, len(groups.Rows))}}
	if r.Keys, err = groups.Gather(run, pool, keys); err != nil {
		return nil, err
	}
	copy(r.Rows, groups.Rows)
	scratch := pool.Child()
	defer scratch.Close()
	spare := entries{mem.Reserve[int64](scratch, len(r.Rows)), mem.Reserve[uint32](scratch, len(r.Rows))}
	return r, sortSpans(run, entries{r.Keys, r.Rows}, spare, r.Starts)
}

// Mirror reverses each run and complements its keys, so that they still ascend.
func (r *Runs) Mirror(run *flow.Run) error {
	return eachSpan(run, r.Starts, func(_ *mem.Arena, from, to int) {
		keys := r.Keys[from:to]
		slices.Reverse(r.Rows[from:to])
		slices.Reverse(keys)
		for i := range keys {
			keys[i] = ^keys[i]
		}
	})
}

// Index builds the directories, which Search needs.
func (r *Runs) Index(run *flow.Run, pool *mem.Pool) error {
	r.radixes, r.slots = make([]radix, len(r.Keys)/longRun+1), mem.Table[uint32](pool, len(r.Keys)/2)
	return eachSpan(run, r.Starts, func(_ *mem.Arena, from, to int) {
		if to-from < longRun {
			return
		}
		// The ends are left out, so that a few far-off keys do not crowd all others into one slot.
		keys, slots, margin := r.Keys[from:to], r.slots[from/2:][:(to-from)/2], (to-from)/64
		least, greatest := keys[margin], keys[len(keys)-1-margin]
		x := newRadix(least, greatest, bits.Len(uint(len(slots)))-1)
		r.radixes[from/longRun] = x
		for i, key := range keys {
			slots[x.slot(key, len(slots))+1] = uint32(from + i + 1)
		}
		at := uint32(from)
		for i, end := range slots {
			at = max(at, end)
			slots[i] = at
		}
	})
}

// slot returns the bucket of any key, leaving the last of that many slots to mark the end.
func (r radix) slot(key int64, slots int) int {
	return int(min(r.bucket(max(key, r.least)), uint64(slots-2)))
}

// Search returns, for each run from[i] up to to[i], the position of the first key above keys[i], or to[i].
func (r *Runs) Search(a *mem.Arena, from, to []uint32, keys []int64) []uint32 {
	found := mem.Make[uint32](a, len(keys))
	for at := 0; at < len(keys); at += searchBlock {
		end := min(at+searchBlock, len(keys))
		r.search(found[at:end], from[at:end], to[at:end], keys[at:end])
	}
	return found
}

func (r *Runs) search(low, from, to []uint32, keys []int64) {
	var high [searchBlock]uint32
	var open [searchBlock]uint8
	for i, key := range keys {
		lo, hi := from[i], to[i]
		if hi-lo >= longRun {
			slot := int(lo/2) + r.radixes[lo/longRun].slot(key, int(hi-lo)/2)
			lo, hi = r.slots[slot], r.slots[slot+1]
		}
		low[i], high[uint8(i)] = lo, hi
	}
	n := uint32(0)
	for i, lo := range low {
		open[uint8(n)] = uint8(i)
		n += bit(lo < high[uint8(i)])
	}
	for sorted := r.Keys; n > 0; {
		still := open[:n]
		n = 0
		for _, i := range still {
			lo, hi := low[i], high[i]
			middle := (lo + hi) / 2
			above := -bit(sorted[middle] > keys[i])
			lo, hi = lo&above|(middle+1)&^above, middle&above|hi&^above
			low[i], high[i], open[uint8(n)] = lo, hi, i
			n += bit(lo < hi)
		}
	}
}

// Ties returns the stretch around a position, within from and to, that has its key.
func (r *Runs) Ties(at, from, to int) (first, end int) {
	key, back, ahead := r.Keys[at], 1, 1
	for at-back >= from && r.Keys[at-back] == key {
		back *= 2
	}
	for at+ahead < to && r.Keys[at+ahead] == key {
		ahead *= 2
	}
	if first = max(from, at-back+1); back > 2 {
		skipped, _ := slices.BinarySearch(r.Keys[first:at], key)
		first += skipped
	}
	if end = min(to, at+ahead); ahead > 2 {
		equal, _ := slices.BinarySearchFunc(r.Keys[at:end], key, func(k, key int64) int { return int(bit(k > key))*2 - 1 })
		end = at + equal
	}
	return first, end
}
