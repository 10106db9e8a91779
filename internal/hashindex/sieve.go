package hashindex

import (
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
)

// maxSieveBits keeps a sieve about the size of the L2 cache.
const maxSieveBits = 1 << 24

// A sieved table has a bit for every number from its least key to its
// greatest, which turns most absent keys away before they are hashed.
type sieved struct {
	table
	least uint64
	bits  []uint64 // the last is clear
}

// ExpectMisses prepares the index for lookups of which few will find anything.
func (x *Index) ExpectMisses(pool *mem.Pool) {
	if t, ok := x.table.(*hashed); !ok || t.collide {
		return
	}
	least, size, ok := x.keys.Range(maxSieveBits)
	if !ok {
		return
	}
	s := &sieved{x.table, least, mem.Table[uint64](pool, int(size/64+1))}
	for row, word := range x.keys.Columns[0].Words {
		if x.isIndexed(row) {
			s.bits[(word-least)/64] |= 1 << ((word - least) % 64)
		}
	}
	x.table = s
}

func (t *sieved) find(s *scratch, keys key.Keys, first int, rows []uint32) {
	words, last := keys.Columns[0].Words[first:first+len(rows)], uint64(len(t.bits)*64-1)
	var at [blockRows]uint32
	n := 0
	for i, word := range words {
		bit := min(word-t.least, last)
		at[n%blockRows], rows[i] = uint32(i), kernel.NoRow
		n += int(t.bits[bit/64] >> (bit % 64) & 1)
	}
	// A key that passes is a number in range, so its word is all there is to it.
	for i, row := range at[:n] {
		s.passed[i] = words[row]
	}
	t.table.find(s, key.Keys{Rows: n, Columns: []key.Column{{Words: s.passed[:n]}}}, 0, s.rows[:n])
	for i, row := range at[:n] {
		rows[row] = s.rows[i]
	}
}
