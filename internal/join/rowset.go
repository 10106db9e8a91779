package join

import (
	"bytes"
	"math/bits"
	"sync/atomic"

	"github.com/tenon/tenon/internal/mem"
)

// byteRows is the most rows for which a rowSet spends a byte on each: that is
// quicker to set than a bit, as long as it stays in the cache.
const byteRows = 1 << 18

// A rowSet is a set of rows. Row r is entry r+1, so that NoRow may be added too, and is ignored.
type rowSet struct {
	bytes []byte
	words []uint64 // in place of bytes
	// pending is rows that addSoon has not added yet.
	pending []uint32
}

func newRowSet(pool *mem.Pool, rows int) *rowSet {
	if rows <= byteRows {
		return &rowSet{bytes: mem.Bytes(mem.Table[uint64](pool, rows/8+1))}
	}
	return &rowSet{words: mem.Table[uint64](pool, rows/64+1)}
}

func (s *rowSet) add(rows []uint32) {
	if flags := s.bytes; flags != nil {
		for _, row := range rows {
			flags[row+1] = 1
		}
		return
	}
	words := s.words
	for _, row := range rows {
		words[(row+1)/64] |= 1 << ((row + 1) % 64)
	}
}

// addSoon is add for a set that is only read by merge. Between batches a
// large set leaves the cache, so rows are saved up until loading it again is worth while.
func (s *rowSet) addSoon(pool *mem.Pool, rows []uint32) {
	const savedRows = 1 << 19
	if s.words == nil || len(rows) > savedRows/8 {
		s.add(rows)
		return
	}
	if s.pending == nil {
		s.pending = mem.Table[uint32](pool, savedRows)[:0]
	}
	if len(s.pending)+len(rows) > savedRows {
		s.add(s.pending)
		s.pending = s.pending[:0]
	}
	s.pending = append(s.pending, rows...)
}

func (s *rowSet) has(row uint32) bool {
	if s.bytes != nil {
		return s.bytes[row+1] != 0
	}
	return s.words[(row+1)/64]>>((row+1)%64)&1 != 0
}

func (s *rowSet) merge(other *rowSet) {
	s.add(other.pending)
	or(mem.Cast[uint64](s.bytes), mem.Cast[uint64](other.bytes))
	or(s.words, other.words)
}

func or(into, words []uint64) {
	for i, word := range words {
		into[i] |= word
	}
}

func (s *rowSet) count() int64 {
	if s.bytes != nil {
		return int64(bytes.Count(s.bytes[1:], []byte{1}))
	}
	return ones(s.words) - int64(s.words[0]&1)
}

// lacking lists the rows from from up to to that are not in the set.
func (s *rowSet) lacking(a *mem.Arena, from, to int) []uint32 {
	rows, n := mem.Make[uint32](a, to-from), 0
	for row := uint32(from); row < uint32(to); row++ {
		if rows[n] = row; !s.has(row) {
			n++
		}
	}
	return rows[:n]
}

// A sharedSet is a set of rows that workers add to at once.
type sharedSet []uint64

func newSharedSet(pool *mem.Pool, rows int) sharedSet { return mem.Table[uint64](pool, rows/64+1) }

func (s sharedSet) has(row int64) bool { return atomic.LoadUint64(&s[row/64])>>(row%64)&1 != 0 }

// add reports whether the row is new to the set. Of workers that add one row at once, several may find so.
func (s sharedSet) add(row int64) bool {
	if s.has(row) {
		return false
	}
	atomic.OrUint64(&s[row/64], 1<<(row%64))
	return true
}

func (s sharedSet) count() int64 { return ones(s) }

func ones(words []uint64) (n int64) {
	for _, word := range words {
		n += int64(bits.OnesCount64(word))
	}
	return n
}
