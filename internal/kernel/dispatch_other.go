//go:build !amd64 || purego

package kernel

func detect() Level { return Portable }

func classify(text []byte, delimiter byte, marks *Marks, t *tally) {
	classifyGo(text, delimiter, marks, t)
}

func positions(out []uint32, bitmap []uint64) int           { return positionsGo(out, bitmap) }
func squeeze(out, text []byte, drop []uint64) int           { return squeezeGo(out, text, drop) }
func extent(spans []Span) (size, end int)                   { return extentGo(spans) }
func stitch(out []byte, strands []Strand, rows int)         { stitchGo(out, strands, rows) }
func gather32(out, table, rows []uint32, absent uint32)     { Gather(out, table, rows, absent) }
func gather64(out, table []uint64, rows []uint32, a uint64) { Gather(out, table, rows, a) }
func compact(at, found, rows []uint32, absent bool) int     { return compactGo(at, found, rows, 0, absent) }
func prefetchRows([]byte, int, []uint32)                    {}
func keyWords(words []uint64, data []byte, spans []Span) uint64 {
	return keyWordsGo(words, data, spans)
}
func direct(out, table []uint32, words []uint64, least uint64) { directGo(out, table, words, least) }
func cells(spans []Span, before, after []uint32, stride int) {
	cellsGo(spans, before, after, stride)
}
func spread(owners, values, from, to []uint32, first uint32, limit int) (done, n int) {
	return spreadGo(owners, values, from, to, first, limit)
}

func enter(table, at []uint32, words []uint64, least uint64, first uint32) {
	enterGo(table, at, words, least, first)
}
