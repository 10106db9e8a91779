package pairing

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// A hasher is maphash, with short cuts for the usual keys: for those,
// reaching maphash costs more than the rest of a lookup.
type hasher[K comparable] struct {
	seed maphash.Seed
	a, b uint64
}

func newHasher[K comparable]() hasher[K] {
	return hasher[K]{maphash.MakeSeed(), rand.Uint64(), rand.Uint64()}
}

func (h *hasher[K]) hash(key K) uint64 {
	var a, b, length uint64
	switch k := any(key).(type) {
	case int32:
		a = uint64(k)
	case int64:
		a = uint64(k)
	case uint64:
		a = k
	case [2]uint64:
		a, b = k[0], k[1]
	case string:
		// The first and last words cover the string, overlapping if need be.
		switch length = uint64(len(k)); {
		case length < 4 || length > 16:
			return maphash.String(h.seed, k)
		case length < 8:
			a, b = uint64(binary.LittleEndian.Uint32([]byte(k[:4]))), uint64(binary.LittleEndian.Uint32([]byte(k[length-4:])))
		default:
			a, b = binary.LittleEndian.Uint64([]byte(k[:8])), binary.LittleEndian.Uint64([]byte(k[length-8:]))
		}
	default:
		return maphash.Comparable(h.seed, key)
	}
	return h.words(a, b, length)
}

func (h *hasher[K]) words(a, b, length uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return fold(fold(a^h.a, b^h.b)^length, goldenRatio)
}

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}
