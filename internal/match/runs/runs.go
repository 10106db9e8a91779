// Package runs sorts each group of rows by a key, and searches the sorted runs.
//
// A long run has a directory, which maps a key, in proportion, to a stretch
// of the run. Evenly spread keys are thus found with two cache misses, and
// keys that arrive in order with none; crowded ones by bisecting their stretch.
// A block of searches advances in step, so that their misses overlap.
package runs

import (
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// Runs are groups whose rows are in order of key. Rows with equal keys keep their order.
type Runs struct {
	Groups
	// Keys has the key at each position.
	Keys []int64

	// A long run that starts at position p has its scale at p/longRun, and its slots from p/slotKeys on.
	scales []scale
	slots  []uint32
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
		Complement(keys, keys)
	})
}

// Complement fills out, which may be keys itself, with keys that compare the other way round, and returns it.
func Complement(out, keys []int64) []int64 {
	out = out[:len(keys)]
	for i, key := range keys {
		out[i] = ^key
	}
	return out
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
		equal, _ := slices.BinarySearchFunc(r.Keys[at:end], key, func(k, key int64) int { return int(kernel.Bit(k > key))*2 - 1 })
		end = at + equal
	}
	return first, end
}
