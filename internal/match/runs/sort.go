package runs

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
)

const (
	// fewEntries are sorted by insertion.
	fewEntries = 24
	// cachedEntries fit the L2 cache together with their spare copy. More are first split by all workers.
	cachedEntries = 1 << 15
	// splitBits gives a split no more buckets than the L1 cache has lines.
	splitBits = 9
)

// entries are keys, each with its row. Every sort of them is stable, and goes
// by radix from the highest bit in which the keys differ.
type entries struct {
	keys []int64
	rows []uint32
}

func (e entries) slice(from, to int) entries { return entries{e.keys[from:to], e.rows[from:to]} }

func (e entries) copyFrom(other entries) {
	copy(e.keys, other.keys)
	copy(e.rows, other.rows)
}

// A radix maps keys to buckets, in order.
type radix struct {
	least int64
	shift uint
}

func newRadix(least, greatest int64, bucketBits int) radix {
	return radix{least, uint(max(0, bits.Len64(uint64(greatest-least))-bucketBits))}
}

func (r radix) bucket(key int64) uint64 { return uint64(key-r.least) >> (r.shift & 63) }

func (r radix) count(counts []uint32, keys []int64) {
	for _, key := range keys {
		counts[r.bucket(key)]++
	}
}

// scatter moves each entry to the next position of its bucket.
func (r radix) scatter(to, from entries, next []uint32) {
	rows := from.rows[:len(from.keys)]
	for i, key := range from.keys {
		at := &next[r.bucket(key)]
		to.keys[*at], to.rows[*at] = key, rows[i]
		*at++
	}
}

func extremes(keys []int64) (least, greatest int64) {
	least, greatest = keys[0], keys[0]
	for _, key := range keys {
		least, greatest = min(least, key), max(greatest, key)
	}
	return least, greatest
}

// sortSpans sorts each stretch of e between neighbouring starts.
func sortSpans(run *flow.Run, e, spare entries, starts []uint32) error {
	for i, to := range starts[1:] {
		if from, to := int(starts[i]), int(to); to-from > cachedEntries && !slices.IsSorted(e.keys[from:to]) {
			if err := sortLarge(run, e.slice(from, to), spare); err != nil {
				return err
			}
		}
	}
	return eachSpan(run, starts, func(a *mem.Arena, from, to int) {
		if to-from <= cachedEntries {
			sortCached(a, e.slice(from, to))
			a.Reset()
		}
	})
}

// sortLarge has all workers split e into buckets, and then sorts those.
func sortLarge(run *flow.Run, e, spare entries) error {
	const buckets = 1 << splitBits
	least, greatest := extremes(e.keys)
	r, n := newRadix(least, greatest, splitBits), len(e.keys)
	step := max(taskRows, n/(4*run.Threads)+1)
	next := make([][buckets]uint32, (n+step-1)/step)
	err := run.Ranges(n, step, func(_ *flow.Worker, from, to int) error {
		r.count(next[from/step][:], e.keys[from:to])
		spare.slice(from, to).copyFrom(e.slice(from, to))
		return nil
	})
	if err != nil {
		return err
	}
	starts, at := make([]uint32, buckets+1), uint32(0)
	for bucket := range buckets {
		for task := range next {
			next[task][bucket], at = at, at+next[task][bucket]
		}
		starts[bucket+1] = at
	}
	err = run.Ranges(n, step, func(_ *flow.Worker, from, to int) error {
		r.scatter(e, spare.slice(from, to), next[from/step][:])
		return nil
	})
	if err != nil {
		return err
	}
	return sortSpans(run, e, spare, starts)
}

// sortCached spreads e over about as many buckets as it has entries, which leaves insertion little to do.
func sortCached(a *mem.Arena, e entries) {
	n := len(e.keys)
	if n > fewEntries {
		if slices.IsSorted(e.keys) {
			return
		}
		least, greatest := extremes(e.keys)
		r := newRadix(least, greatest, bits.Len(uint(n))+1)
		next, at, fullest := mem.Zeroed[uint32](a, int(r.bucket(greatest))+1), uint32(0), uint32(0)
		r.count(next, e.keys)
		for bucket, count := range next {
			next[bucket], at, fullest = at, at+count, max(fullest, count)
		}
		r.scatter(e, entries{mem.Copy(a, e.keys), mem.Copy(a, e.rows)}, next)
		if fullest > fewEntries {
			sortCrowded(a, e, next)
		}
	}
	keys, rows := e.keys, e.rows[:n]
	for i := 1; i < n; i++ {
		if key := keys[i]; key < keys[i-1] {
			row, at := rows[i], i
			for ; at > 0 && key < keys[at-1]; at-- {
				keys[at], rows[at] = keys[at-1], rows[at-1]
			}
			keys[at], rows[at] = key, row
		}
	}
}

// sortCrowded sorts the buckets that are too full for insertion.
func sortCrowded(a *mem.Arena, e entries, ends []uint32) {
	from := uint32(0)
	for _, to := range ends {
		if to-from > fewEntries {
			sortCached(a, e.slice(int(from), int(to)))
		}
		from = to
	}
}
