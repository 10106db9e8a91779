package hashindex

import (
	"math/bits"
	"math/rand/v2"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
)

const (
	// bitsPerKey lets about one absent key in that many through.
	bitsPerKey = 128
	// maxSieveBits keeps a sieve in the L2 cache.
	maxSieveBits = 1 << 22
)

// A sieved table turns most absent keys away before they are sought.
type sieved struct {
	table
	sieve *kernel.Sieve
}

// ExpectMisses prepares the index for lookups of which few will find anything.
func (x *Index) ExpectMisses(pool *mem.Pool) {
	words, ok := x.keys.Words()
	if !ok || !x.isScattered || len(words) > maxSieveBits/8 {
		return
	}
	size := min(bitsPerKey<<bits.Len(uint(len(words))), maxSieveBits)
	sieve := kernel.NewSieve(mem.Table[uint64](pool, size/64), rand.Uint64())
	for _, word := range words {
		sieve.Add(word)
	}
	x.table = &sieved{x.table, sieve}
}

func (t *sieved) find(s *scratch, keys key.Keys, first int, rows []uint32) {
	words := keys.Columns[0].Words[first : first+len(rows)]
	var room [blockRows]uint32
	at := t.sieve.Sift(room[:], words)
	// No indexed key is a span, so a word that is one equals none of them.
	passed := s.passed[:len(at)]
	kernel.Gather64(passed, words, at, 0)
	t.table.find(s, key.Keys{Rows: len(at), Columns: []key.Column{{Words: passed}}}, 0, s.rows[:len(at)])
	copy(rows, noRows[:])
	for i, row := range at {
		rows[row] = s.rows[i]
	}
}

var noRows = func() (rows [blockRows]uint32) {
	for i := range rows {
		rows[i] = kernel.NoRow
	}
	return rows
}()
