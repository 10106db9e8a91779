//go:build !purego

package kernel

import "unsafe"

// Each of these does the first rows, as many as suit it, and returns their
// number. The Go form in columns.go does the rest.

func filter32(out, table, rows []uint32) int {
	if level < AVX512 {
		return 0
	}
	return filter32AVX512(out, table, rows)
}

func filter64(out, table []uint64, rows []uint32) int {
	if level < AVX512 {
		return 0
	}
	return filter64AVX512(out, table, rows)
}

func gatherBits(out, bitmap []byte, shift uint, rows []uint32) int {
	if level < AVX512 || bitmap != nil && cap(bitmap) < 4 {
		return 0
	}
	return gatherBitsAVX512(out, bitmap, shift, rows)
}

func between[Offset int32 | int64](spans []Span, offsets []Offset) int {
	if level < AVX512 {
		return 0
	}
	return betweenAVX512(spans, unsafe.Pointer(&offsets[0]), unsafe.Sizeof(offsets[0]))
}

func weigh(present []byte, spans []Span) (size, done int) {
	if level < AVX512 {
		return 0, 0
	}
	done = len(spans) &^ 7
	return weighAVX512(present, spans[:done]), done
}

func pack[Offset int32 | int64](out []byte, at int, ends []Offset, data []byte, spans []Span) (done, end int) {
	if level < AVX2 {
		return 0, at
	}
	return packAVX2(out, at, unsafe.Pointer(&ends[0]), unsafe.Sizeof(ends[0]), data, spans)
}

//go:noescape
func filter32AVX512(out, table, rows []uint32) int

//go:noescape
func filter64AVX512(out, table []uint64, rows []uint32) int

//go:noescape
func gatherBitsAVX512(out, bitmap []byte, shift uint, rows []uint32) int

//go:noescape
func betweenAVX512(spans []Span, offsets unsafe.Pointer, width uintptr) int

//go:noescape
func weighAVX512(present []byte, spans []Span) int

//go:noescape
func packAVX2(out []byte, at int, ends unsafe.Pointer, width uintptr, data []byte, spans []Span) (done, end int)
