//go:build !purego

package kernel

// Each of these does the first words or cells, and returns their number. The Go form does the rest.

func followQuotes(m *Marks, inside []uint64, b *Behind) int {
	if level < AVX512 {
		return 0
	}
	return followQuotesAVX512(m, inside, b)
}

func markKept(m *Marks, s *weeding, words int) int {
	if level < AVX512 || words <= 0 {
		return 0
	}
	markKeptAVX512(m, s, words)
	return words
}

// spareKept does, backwards, the words that markKept did.
func spareKept(s *weeding, words int) {
	if words > 0 {
		spareKeptAVX512(s, words)
	}
}

func numerals(coefficients []int64, scales []uint8, data []byte, spans []Span) int {
	if level < AVX512 {
		return 0
	}
	return numeralsAVX512(coefficients, scales, data, spans)
}

//go:noescape
func followQuotesAVX512(m *Marks, inside []uint64, b *Behind) int

//go:noescape
func markKeptAVX512(m *Marks, s *weeding, words int)

//go:noescape
func spareKeptAVX512(s *weeding, words int)

// numeralsAVX512 stops where fewer than 8 cells remain, or one is too near the end of data.
//
//go:noescape
func numeralsAVX512(coefficients []int64, scales []uint8, data []byte, spans []Span) int
