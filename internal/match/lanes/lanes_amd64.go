//go:build !purego

package lanes

import (
	"slices"

	"github.com/tenon/tenon/internal/kernel"
)

var hasVectors = slices.Contains(kernel.Levels(), kernel.AVX512)

func rankFast(low, high []uint32, sorted, keys []int64) bool {
	if hasVectors {
		rankAVX512(low, high, sorted, keys)
	}
	return hasVectors
}

func (s *Scan) listFast(lefts, rights []uint32, row, end int) (pairs, next int, ok bool) {
	if hasVectors {
		pairs, next = listAVX512(s, lefts, rights, row, end)
	}
	return pairs, next, hasVectors
}

//go:noescape
func rankAVX512(low, high []uint32, sorted, keys []int64)

//go:noescape
func listAVX512(s *Scan, lefts, rights []uint32, row, end int) (pairs, next int)
