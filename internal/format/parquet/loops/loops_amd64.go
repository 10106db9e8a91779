//go:build !purego

package loops

import (
	"slices"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

var level = slices.Max(kernel.Levels())

// extremesFast returns the bounds, with flip applied, of the first done values.
func extremesFast[T uint32 | uint64](values []T, flip T) (least, greatest T, done int) {
	const lanes = 8
	var lows, highs [lanes]T
	done = len(values) &^ (lanes - 1)
	switch size := mem.SizeOf[T](); {
	case size == 4 && level >= kernel.AVX2:
		extremes32AVX2(mem.Bytes(values[:done]), uint64(flip), mem.Bytes(lows[:]), mem.Bytes(highs[:]))
	case size == 8 && level >= kernel.AVX512:
		extremes64AVX512(mem.Bytes(values[:done]), uint64(flip), mem.Bytes(lows[:]), mem.Bytes(highs[:]))
	default:
		return ^T(0), 0, 0
	}
	return slices.Min(lows[:]), slices.Max(highs[:]), done
}

// stepsFast returns how many steps it did.
func stepsFast[T uint32 | uint64](out, values []T, least T) int {
	const lanes = 8
	if level < kernel.AVX2 {
		return 0
	}
	out = out[:len(out)&^(lanes-1)]
	if mem.SizeOf[T]() == 4 {
		steps32AVX2(mem.Bytes(out), mem.Bytes(values), uint64(least))
	} else {
		steps64AVX2(mem.Bytes(out), mem.Bytes(values), uint64(least))
	}
	return len(out)
}

//go:noescape
func steps32AVX2(out, values []byte, least uint64)

//go:noescape
func steps64AVX2(out, values []byte, least uint64)

// firstWordsFast stops at a cell within eight bytes of the end of data, and returns how many it did.
func firstWordsFast(out []uint64, data []byte, spans []kernel.Span) int {
	if level < kernel.AVX2 {
		return 0
	}
	return firstWordsBMI(out, data, spans)
}

//go:noescape
func extremes32AVX2(values []byte, flip uint64, lows, highs []byte)

//go:noescape
func extremes64AVX512(values []byte, flip uint64, lows, highs []byte)

//go:noescape
func firstWordsBMI(out []uint64, data []byte, spans []kernel.Span) int

// cellsFast stops at a cell that is long or near the end of out or data, and returns the bytes and the cells it wrote.
//
//go:noescape
func cellsFast(out, data []byte, spans []kernel.Span) (size, done int)
