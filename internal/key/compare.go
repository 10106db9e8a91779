package key

import (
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
	if c.hasSpans {
		return kernel.EqualText(word, otherWord, c.data, other.data)
	}
	return word == otherWord
}

// Unequal appends to wrong each i for which row first+i of the flat keys k is
// not equal to row candidates[i] of other, unless that is NoRow. It appends
// them in order, column by column. Scratch is as long as candidates.
func (k Keys) Unequal(wrong []uint32, first int, other Keys, candidates []uint32, scratch []uint64) []uint32 {
	for c := range k.Columns {
		mine, theirs := &k.Columns[c], &other.Columns[c]
		kernel.Gather64(scratch, theirs.Words, candidates, 0)
		words := mine.Words[first : first+len(candidates)]
		for i := 0; i < len(words); i++ {
			if mine.hasSpans {
				i += kernel.AgreeingText(words[i:], scratch[i:], candidates[i:], mine.data, theirs.data)
			} else {
				i += kernel.Agreeing(words[i:], scratch[i:], candidates[i:])
			}
			if i < len(words) {
				wrong = append(wrong, uint32(i))
			}
		}
	}
	return wrong
}

// Prefetch starts to load the words of a few rows of flat keys.
func (k Keys) Prefetch(rows []uint32) {
	for _, column := range k.Columns {
		kernel.PrefetchRows(mem.Bytes(column.Words), 8, rows)
	}
}
