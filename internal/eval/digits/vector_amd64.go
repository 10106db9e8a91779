//go:build !purego

package digits

import (
	"golang.org/x/sys/cpu"

	"github.com/tenon/tenon/internal/kernel"
)

func hasVectors() bool { return cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 }

func readVectors(data []byte, cells []kernel.Span, ints []int64, scales []uint8) uint32 {
	return readAVX2(data, cells, ints, scales, kernel.MaxSpan)
}

// readAVX2 reads the cells of at most 16 bytes, from the 16 bytes that end with
// each. It gives the others the scale Unread and leaves their ints unset.
//
//go:noescape
func readAVX2(data []byte, cells []kernel.Span, ints []int64, scales []uint8, lengthMask uint64) (seen uint32)
