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

func filter128(out, table [][2]uint64, rows []uint32) int {
	if level < AVX2 {
		return 0
	}
	return filter128AVX2(out, table, rows)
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

func weigh[Offset int32 | int64](p *Packing, starts []Offset, present []byte, spans []Span) int {
	if level < AVX512 {
		return 0
	}
	done := len(starts) &^ 7
	weighAVX512(p, unsafe.Pointer(&starts[0]), unsafe.Sizeof(starts[0]), present, spans[:done])
	return done
}

func packShort(out, data []byte, spans []Span, longest int) (done, size int) {
	const cached, widest = 512 << 10, 32
	// The kernel starts on four more cells as long as it is within out.
	room := min(len(out)-4*longest, cap(out)-4*longest-widest)
	if level < AVX2 || longest > widest || room < 0 {
		return 0, 0
	}
	return packShortAVX2(out[:room], data, spans, longest > widest/2, len(data) > cached)
}

func findRuns[Offset int32 | int64](r *Runs[Offset], starts, stored []Offset, rows []uint32) int {
	if level < AVX512 {
		return 0
	}
	return findRunsAVX512(unsafe.Pointer(r), unsafe.Pointer(&starts[0]), unsafe.Pointer(&stored[0]), len(stored), unsafe.Sizeof(r.size), rows[:len(starts)])
}

// packRuns stops at the first run that does not fit.
func packRuns[Offset int32 | int64](out, data []byte, from, to []Offset, short bool) int {
	room := min(len(out), cap(out)-runBlock)
	if level < AVX512 || room < 0 || len(from) == 0 {
		return 0
	}
	return packRunsAVX512(out[:room], data, unsafe.Pointer(&from[0]), unsafe.Pointer(&to[0]), len(from), unsafe.Sizeof(to[0]), short)
}

func canStream(out []byte) bool {
	return level == AVX512 && uintptr(unsafe.Pointer(&out[0]))%lineBytes == 0
}

// stream fills out, which is whole lines, from stage, and moves the next line of that to its front.
//
//go:noescape
func stream(out, stage []byte)

// fence makes what stream wrote visible to other processors.
func fence()

//go:noescape
func filter32AVX512(out, table, rows []uint32) int

//go:noescape
func filter64AVX512(out, table []uint64, rows []uint32) int

//go:noescape
func filter128AVX2(out, table [][2]uint64, rows []uint32) int

//go:noescape
func gatherBitsAVX512(out, bitmap []byte, shift uint, rows []uint32) int

//go:noescape
func betweenAVX512(spans []Span, offsets unsafe.Pointer, width uintptr) int

//go:noescape
func pick64AVX512(out, table []uint64, rows []uint32) int

//go:noescape
func weighAVX512(p *Packing, starts unsafe.Pointer, width uintptr, present []byte, spans []Span)

//go:noescape
func packShortAVX2(out, data []byte, spans []Span, wide, scattered bool) (done, size int)

//go:noescape
func findRunsAVX512(r, starts, stored unsafe.Pointer, count int, width uintptr, rows []uint32) int

//go:noescape
func packRunsAVX512(out, data []byte, from, to unsafe.Pointer, count int, width uintptr, short bool) int

//go:noescape
func gather128AVX2(out, table [][2]uint64, rows []uint32)

//go:noescape
func headsAVX512(out [][2]uint64, data []byte, spans []Span) int
