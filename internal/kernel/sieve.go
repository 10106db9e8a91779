package kernel

import "math/bits"

// A Sieve has a bit set for each word added to it, and so turns away most that were not.
// The assembly relies on its layout.
type Sieve struct {
	bits              []uint64
	multiplier, shift uint64
}

// NewSieve returns a sieve in zeroed memory whose length is a power of two.
func NewSieve(zeroed []uint64, seed uint64) *Sieve {
	return &Sieve{zeroed, seed | 1, uint64(bits.LeadingZeros64(uint64(64*len(zeroed) - 1)))}
}

func (s *Sieve) bit(word uint64) uint64 { return word * s.multiplier >> (s.shift % 64) }

// Add adds a word.
func (s *Sieve) Add(word uint64) { s.bits[s.bit(word)/64] |= 1 << (s.bit(word) % 64) }

// Sift lists in at, which is as long as words, the positions of those that pass, and returns that list.
func (s *Sieve) Sift(at []uint32, words []uint64) []uint32 {
	at = at[:len(words)]
	done, n := sift(s, at, words)
	for i := done; i < len(words); i++ {
		bit := s.bit(words[i])
		at[n] = uint32(i)
		n += int(s.bits[bit/64] >> (bit % 64) & 1)
	}
	return at[:n]
}
