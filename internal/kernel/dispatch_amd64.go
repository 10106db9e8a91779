//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func detect() Level {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT:
		return Portable
	case !x.HasAVX512BW || !x.HasAVX512VL || !x.HasAVX512DQ || !x.HasAVX512VBMI2 || !x.HasAVX512VPOPCNTDQ:
		return AVX2
	}
	return AVX512
}

func classify(text []byte, delimiter byte, marks *Marks, t *tally) {
	switch level {
	case AVX512:
		classifyAVX512(text, delimiter, marks, t)
	case AVX2:
		classifyAVX2(text, delimiter, marks, t)
	default:
		classifyGo(text, delimiter, marks, t)
	}
}

func positions(out []uint32, bitmap []uint64) int {
	switch level {
	case AVX512:
		return positionsAVX512(out, bitmap)
	case AVX2:
		return positionsBMI(out, bitmap)
	default:
		return positionsGo(out, bitmap)
	}
}

func squeeze(out, text []byte, drop []uint64) int {
	switch level {
	case AVX512:
		return squeezeAVX512(out, text, drop)
	case AVX2:
		return squeezeBMI(out, text, drop)
	default:
		return squeezeGo(out, text, drop)
	}
}

func extent(spans []Span) (size, end int) {
	if level < AVX512 {
		return extentGo(spans)
	}
	whole := len(spans) &^ 7
	size, end = extentAVX512(spans[:whole])
	restSize, restEnd := extentGo(spans[whole:])
	return size + restSize, max(end, restEnd)
}

func stitch(out []byte, strands []Strand, rows int) {
	if level >= AVX2 {
		stitchAVX2(out, strands, rows)
	} else {
		stitchGo(out, strands, rows)
	}
}

func gather32(out, table, rows []uint32, absent uint32) {
	if level >= AVX2 {
		gather32Prefetch(out, table, rows, absent)
	} else {
		Gather(out, table, rows, absent)
	}
}

func gather64(out, table []uint64, rows []uint32, absent uint64) {
	if level >= AVX2 {
		gather64Prefetch(out, table, rows, absent)
	} else {
		Gather(out, table, rows, absent)
	}
}

func enter(table, at []uint32, words []uint64, least uint64, first uint32) {
	if level >= AVX2 {
		enterUnfenced(table, at, words, least, first)
	} else {
		enterGo(table, at, words, least, first)
	}
}

//go:noescape
func enterUnfenced(table, at []uint32, words []uint64, least uint64, first uint32)

func compact(at, found, rows []uint32, absent bool) int {
	n, whole := 0, 0
	if level == AVX512 {
		whole = len(rows) &^ 15
		n = compactAVX512(at, found, rows[:whole], absent)
	}
	return n + compactGo(at[n:], found[n:], rows[whole:], uint32(whole), absent)
}

func keyWords(words []uint64, data []byte, spans []Span) (seen uint64) {
	done := 0
	if level == AVX512 {
		done, seen = keyWordsAVX512(words, data, spans)
	}
	return seen | keyWordsGo(words[done:], data, spans[done:])
}

func direct(out, table []uint32, words []uint64, least uint64) {
	whole := 0
	if level == AVX512 {
		whole = len(words) &^ 7
		directAVX512(out, table, words[:whole], least)
	}
	directGo(out[whole:], table, words[whole:], least)
}

//go:noescape
func directAVX512(out, table []uint32, words []uint64, least uint64)

func spread(owners, values, from, to []uint32, first uint32, limit int) (done, n int) {
	if level >= AVX2 {
		return spreadAVX2(owners, values, from, to, first, limit)
	}
	return spreadGo(owners, values, from, to, first, limit)
}

//go:noescape
func spreadAVX2(owners, values, from, to []uint32, first uint32, limit int) (done, n int)

func cells(spans []Span, before, after []uint32, stride int) {
	if level >= AVX2 {
		cellsBMI(spans, before, after, stride)
	} else {
		cellsGo(spans, before, after, stride)
	}
}

//go:noescape
func cellsBMI(spans []Span, before, after []uint32, stride int)

// keyWordsAVX512 stops where fewer than 8 cells remain, or one is too near the end of data.
//
//go:noescape
func keyWordsAVX512(words []uint64, data []byte, spans []Span) (done int, seen uint64)

//go:noescape
func classifyAVX512(text []byte, delimiter byte, marks *Marks, t *tally)

//go:noescape
func classifyAVX2(text []byte, delimiter byte, marks *Marks, t *tally)

//go:noescape
func positionsAVX512(out []uint32, bitmap []uint64) int

//go:noescape
func positionsBMI(out []uint32, bitmap []uint64) int

//go:noescape
func squeezeAVX512(out, text []byte, drop []uint64) int

//go:noescape
func squeezeBMI(out, text []byte, drop []uint64) int

//go:noescape
func extentAVX512(spans []Span) (size, end int)

//go:noescape
func stitchAVX2(out []byte, strands []Strand, rows int)

//go:noescape
func gather32Prefetch(out, table, rows []uint32, absent uint32)

//go:noescape
func gather64Prefetch(out, table []uint64, rows []uint32, absent uint64)

//go:noescape
func compactAVX512(at, found, rows []uint32, absent bool) int

//go:noescape
func prefetchRows(table []byte, size int, rows []uint32)
