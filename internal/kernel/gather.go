package kernel

import (
	"sync/atomic"

	"github.com/tenon/tenon/internal/mem"
)

// NoRow stands where a row number is absent, as on the empty side of an outer join.
const NoRow = ^uint32(0)

// Gather32 sets out[i] to table[rows[i]], or to absent where that is out of
// range. No branch depends on a loaded value, so cache misses overlap.
func Gather32(out, table, rows []uint32, absent uint32) {
	gather32(out[:len(rows)], table, rows, absent)
}

// Gather64 is Gather32 for 8-byte values.
func Gather64(out, table []uint64, rows []uint32, absent uint64) {
	gather64(out[:len(rows)], table, rows, absent)
}

// Gathered is Gather64 into a, with zero for the absent value.
func Gathered[T ~int64 | ~uint64 | ~float64](a *mem.Arena, table []T, rows []uint32) []T {
	out := mem.Make[T](a, len(rows))
	Gather64(mem.Cast[uint64](out), mem.Cast[uint64](table), rows, 0)
	return out
}

// Gather is Gather32 for values of any size.
func Gather[T comparable](out, table []T, rows []uint32, absent T) {
	out = out[:len(rows)]
	for i, row := range rows {
		if uint(row) < uint(len(table)) {
			out[i] = table[row]
		} else {
			out[i] = absent
		}
	}
}

// Direct sets out[i] to one less than table[words[i]-least], where an index out of range means the last entry.
func Direct(out, table []uint32, words []uint64, least uint64) {
	direct(out[:len(words)], table[:len(table)-1], words, least)
}

// directGo is given the table without its last entry, so that its length is that entry's index.
func directGo(out, table []uint32, words []uint64, least uint64) {
	last := uint64(len(table))
	for i, word := range words {
		out[i] = table[:last+1][min(word-least, last)] - 1
	}
}

// Entered is Direct for a table that others may be calling Enter on. Where
// Enter is Go's atomic store, so is the load, which would slow other lookups.
func Entered(out, table []uint32, words []uint64, least uint64) {
	if level > Portable {
		Direct(out, table, words, least)
		return
	}
	for i, word := range words {
		out[i] = atomic.LoadUint32(&table[min(word-least, uint64(len(table)-1))]) - 1
	}
}

// Enter is the reverse of Direct: for each i in at, it sets table[words[i]-least] to first+i.
// Others may be doing so too, and one of the values stays. The words must be in range.
func Enter(table, at []uint32, words []uint64, least uint64, first uint32) {
	enter(table, at, words, least, first)
}

func enterGo(table, at []uint32, words []uint64, least uint64, first uint32) {
	for _, i := range at {
		atomic.StoreUint32(&table[words[i]-least], first+i)
	}
}

// Found lists the entries of rows that are not NoRow: their positions in at,
// their values in found. It returns how many there are. Both outputs are as
// long as rows, and found may be rows itself.
func Found(at, found, rows []uint32) int {
	return compact(at[:len(rows)], found[:len(rows)], rows, false)
}

// Absent lists in at, which is as long as rows, the positions of the entries
// that are NoRow, and returns how many there are.
func Absent(at, rows []uint32) int { return compact(at[:len(rows)], at[:len(rows)], rows, true) }

// compactGo stores the position last, so that Absent may pass one slice for both outputs.
func compactGo(at, found, rows []uint32, base uint32, absent bool) (n int) {
	for i, row := range rows {
		found[n] = row
		at[n] = base + uint32(i)
		if (row == NoRow) == absent {
			n++
		}
	}
	return n
}

// PrefetchBatch is how many rows PrefetchAhead is meant to be called for at a time.
const PrefetchBatch = 16

// PrefetchRows starts loading into the cache the first rows, two batches of
// them, of a table whose entries have the given size. Rows may be anything.
func PrefetchRows(table []byte, size int, rows []uint32) {
	prefetchRows(table, size, rows[:min(len(rows), 2*PrefetchBatch)])
}

// PrefetchAhead is PrefetchRows for the one batch that is four ahead.
func PrefetchAhead(table []byte, size int, rows []uint32) {
	prefetchRows(table, size, rows[min(len(rows), 4*PrefetchBatch):min(len(rows), 5*PrefetchBatch)])
}

// SpreadSlack is how many entries Spread may overwrite behind those it makes.
const SpreadSlack = 8

// Spread lists, for each i in turn, the numbers from from[i] up to to[i] in
// values, and first+i beside each in owners. It stops at the first i whose
// numbers would be over limit, and returns that i and how many there are.
func Spread(owners, values, from, to []uint32, first uint32, limit int) (done, n int) {
	return spread(owners[:limit+SpreadSlack], values[:limit+SpreadSlack], from, to[:len(from)], first, limit)
}

func spreadGo(owners, values, from, to []uint32, first uint32, limit int) (done, n int) {
	// Short runs are written four at a time, past their end, to spare a mispredicted branch.
	const stride = 4
	for i, at := range from {
		count := int(to[i] - at)
		if n+count > limit {
			return i, n
		}
		for step := 0; step == 0 || step < count; step += stride {
			owner, next := first+uint32(i), at+uint32(step)
			*(*[stride]uint32)(owners[n+step:]) = [stride]uint32{owner, owner, owner, owner}
			*(*[stride]uint32)(values[n+step:]) = [stride]uint32{next, next + 1, next + 2, next + 3}
		}
		n += count
	}
	return len(from), n
}
