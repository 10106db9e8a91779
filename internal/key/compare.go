package key

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// Hash fills hashes with those of the flat keys from row first on.
func (k Keys) Hash(hashes []uint64, first int, seed uint64) {
	clear(hashes)
	for _, column := range k.Columns {
		words := column.Words[first:][:len(hashes)]
		if !column.hasSpans {
			kernel.Mix(hashes, words, seed)
			continue
		}
		for i, word := range words {
			if isSpan(word) {
				word = xxh3.HashSeed(spanOf(word).In(column.data), seed)
			}
			hashes[i] = kernel.MixOne(hashes[i] ^ word ^ seed)
		}
	}
}

// Equal reports whether a row of the flat keys k equals a row of other.
func (k Keys) Equal(row uint32, other Keys, otherRow uint32) bool {
	for i := range k.Columns {
		mine, theirs := &k.Columns[i], &other.Columns[i]
		if !mine.equal(mine.Words[row], theirs, theirs.Words[otherRow]) {
			return false
		}
	}
	return true
}

func (c *Column) equal(word uint64, other *Column, otherWord uint64) bool {
	if c.isText && isSpan(word&otherWord) {
		return bytes.Equal(spanOf(word).In(c.data), spanOf(otherWord).In(other.data))
	}
	return word == otherWord
}

// Unequal appends to wrong each i for which row first+i of the flat keys k is
// not equal to row candidates[i] of other, unless that is NoRow. It may append
// an i more than once. Scratch is as long as candidates.
func (k Keys) Unequal(wrong []uint32, first int, other Keys, candidates []uint32, scratch []uint64) []uint32 {
	for c := range k.Columns {
		mine, theirs := &k.Columns[c], &other.Columns[c]
		kernel.Gather64(scratch, theirs.Words, candidates, 0)
		words := mine.Words[first : first+len(candidates)]
		if !mine.hasSpans {
			for i := 0; i < len(words); i++ {
				if i += kernel.Agreeing(words[i:], scratch[i:], candidates[i:]); i < len(words) {
					wrong = append(wrong, uint32(i))
				}
			}
			continue
		}
		for i, word := range words {
			if i%kernel.PrefetchBatch == 0 {
				kernel.Prefetch(theirs.data, mem.Cast[kernel.Span](scratch[i:len(words)]))
			}
			if candidates[i] != kernel.NoRow && !mine.equal(word, theirs, scratch[i]) {
				wrong = append(wrong, uint32(i))
			}
		}
	}
	return wrong
}
