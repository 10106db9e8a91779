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

func pick64(out, table []uint64, rows []uint32) int {
	if level < AVX512 {
		return 0
	}
	return pick64AVX512(out, table, rows)
}

func gather128(out, table [][2]uint64, rows []uint32) int {
	if level < AVX2 {
		return 0
	}
	gather128AVX2(out, table, rows)
	return len(rows)
}

func heads(out [][2]uint64, data []byte, spans []Span) (done, longest int) {
	if level < AVX512 {
		return 0, 0
	}
	return len(spans), headsAVX512(out, data, spans)
}

func weigh[Offset int32 | int64](p *Packing, ends []Offset, present []byte) int {
	if level < AVX512 || len(ends) == 0 {
		return 0
	}
	done := len(ends) &^ 7
	p.Size, p.longest, p.end = weighAVX512(unsafe.Pointer(&ends[0]), unsafe.Sizeof(ends[0]), present, p.spans[:done])
	return done
}

func packShort(out, data []byte, spans []Span, longest int) (done, size int) {
	const cached = 512 << 10
	if level < AVX2 || longest > 32 {
		return 0, 0
	}
	return packShortAVX2(out, data, spans, longest > 16, len(data) > cached)
}

func runs(heads, rows []uint32) (done, found int) {
	if level < AVX512 {
		return 0, 0
	}
	done = (len(rows) - 1) &^ 15
	return done, runsAVX512(heads, rows[:done])
}

// packRuns leaves out the last runs, since the kernel moves 256 bytes at a time.
func packRuns[Offset int32 | int64](out []byte, ends []Offset, data []byte, offsets []Offset, rows, heads []uint32) (done, size int) {
	const block = 256
	if level < AVX512 {
		return 0, 0
	}
	width, left := unsafe.Sizeof(ends[0]), cap(out)-len(out)
	for done = len(heads) - 1; done > 0; done-- {
		first, end := rows[heads[done-1]], rows[heads[done]-1]+1
		if entries := block / int(width); left >= block && int(heads[done])+entries <= cap(ends) &&
			int(end)+entries < cap(offsets) && int(offsets[end])+block <= cap(data) {
			return done, packRunsAVX512(out, unsafe.Pointer(&ends[0]), data, unsafe.Pointer(&offsets[0]), width, rows, heads[:done])
		}
		left += int(offsets[end] - offsets[first])
	}
	return 0, 0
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
func pick64AVX512(out, table []uint64, rows []uint32) int

//go:noescape
func weighAVX512(ends unsafe.Pointer, width uintptr, present []byte, spans []Span) (size, longest, end int)

//go:noescape
func packShortAVX2(out, data []byte, spans []Span, wide, scattered bool) (done, size int)

//go:noescape
func runsAVX512(heads, rows []uint32) int

//go:noescape
func packRunsAVX512(out []byte, ends unsafe.Pointer, data []byte, offsets unsafe.Pointer, width uintptr, rows, heads []uint32) int

//go:noescape
func gather128AVX2(out, table [][2]uint64, rows []uint32)

//go:noescape
func headsAVX512(out [][2]uint64, data []byte, spans []Span) int
