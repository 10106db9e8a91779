package kernel

import (
	"bytes"
	"sync/atomic"
)

// BucketSlots is how many slots of a hash table share a cache line.
const BucketSlots = 16

// The odd multipliers of MixOne.
const (
	firstMultiplier  = 0x9e3779b97f4a7c15
	secondMultiplier = 0xd6e8feb86659fd93
)

// MixOne scrambles a word. It multiplies twice: once would leave regular keys in regular slots.
func MixOne(word uint64) uint64 {
	word *= firstMultiplier
	return (word ^ word>>32) * secondMultiplier
}

// Mix stirs a word, and the seed, into each hash.
func Mix(hashes, words []uint64, seed uint64) {
	words = words[:len(hashes)]
	for i := mix(hashes, words, seed); i < len(hashes); i++ {
		hashes[i] = MixOne(hashes[i] ^ words[i] ^ seed)
	}
}

// Seek searches a table that is not full for each hash, from the start of the
// bucket that its high half picks. It stops at the first slot that is zero or
// has the hash's bits outside rowMask, and puts that slot's index in at and one
// less than its bits within rowMask in rows. Empty slots may be filled meanwhile.
func Seek(at, rows, table []uint32, hashes []uint64, rowMask uint32) {
	_ = table[BucketSlots:]
	seek(at[:len(hashes)], rows[:len(hashes)], table, hashes, rowMask)
}

func home(hash uint64, slots int) uint32 {
	return uint32(hash>>32*uint64(slots/BucketSlots)>>32) * BucketSlots
}

func seekGo(at, rows, table []uint32, hashes []uint64, rowMask uint32) {
	// The first loop has no branch on what it loads, so its cache misses overlap.
	for i, hash := range hashes {
		at[i] = home(hash, len(table))
		rows[i] = atomic.LoadUint32(&table[at[i]])
	}
	for i, hash := range hashes {
		for index := at[i]; ; {
			if slot := atomic.LoadUint32(&table[index]); slot == 0 || slot^uint32(hash) <= rowMask {
				at[i], rows[i] = index, slot&rowMask-1
				break
			}
			if index++; int(index) == len(table) {
				index = 0
			}
		}
	}
}

// Agreeing returns how many of the first words are equal to others, or have NoRow in rows.
func Agreeing(words, others []uint64, rows []uint32) int {
	others, rows = others[:len(words)], rows[:len(words)]
	for i := agreeing(words, others, rows); i < len(words); i++ {
		// Arithmetic, because a branch on NoRow would often be mispredicted.
		if (words[i]^others[i])&uint64(-int64(^rows[i])>>63) != 0 {
			return i
		}
	}
	return len(words)
}

// AgreeingText is Agreeing for KeyWords of data and of otherData.
func AgreeingText(words, others []uint64, rows []uint32, data, otherData []byte) int {
	others, rows = others[:len(words)], rows[:len(words)]
	for i := agreeingText(words, others, rows, data, otherData); i < len(words); i++ {
		if rows[i] != NoRow && !EqualText(words[i], others[i], data, otherData) {
			return i
		}
	}
	return len(words)
}

// EqualText reports whether two KeyWords stand for the same text.
func EqualText(word, other uint64, data, otherData []byte) bool {
	if word&other < SpanForm {
		return word == other
	}
	return bytes.Equal(Span(word&^SpanForm).In(data), Span(other&^SpanForm).In(otherData))
}
