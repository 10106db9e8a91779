package kernel

import (
	"encoding/binary"
	"math/bits"
)

// Marks are bitmaps of delimited text: bit b of word w describes byte 64*w+b.
type Marks struct {
	Quote []uint64
	Break []uint64 // a delimiter or a line feed
	LF    []uint64
	CR    []uint64
}

// A Census sums up the bytes that Classify saw.
type Census struct {
	Quote, CR, NonASCII bool
	Breaks, LineFeeds   int
}

// tally is a Census as the block loops keep it; the assembly relies on its layout.
type tally struct{ quote, cr, nonASCII, breaks, lineFeeds uint64 }

// Words returns how many bitmap words describe n bytes.
func Words(n int) int { return (n + 63) / 64 }

// Classify fills marks, whose bitmaps have Words(len(text)) words each.
func Classify(text []byte, delimiter byte, marks Marks) Census {
	var t tally
	whole := len(text) / 64
	classify(text[:whole*64], delimiter, marks.From(0, whole), &t)
	if rest := text[whole*64:]; len(rest) > 0 {
		var block [64]byte
		copy(block[:], rest)
		classify(block[:], delimiter, marks.From(whole, whole+1), &t)
	}
	return Census{t.quote != 0, t.cr != 0, t.nonASCII != 0, int(t.breaks), int(t.lineFeeds)}
}

// From returns the words from start up to end.
func (m *Marks) From(start, end int) *Marks {
	return &Marks{m.Quote[start:end], m.Break[start:end], m.LF[start:end], m.CR[start:end]}
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// equalBytes returns one bit for each byte of word that equals b.
func equalBytes(word uint64, b byte) uint64 {
	x := word ^ lowBits*uint64(b)
	zero := ^((x&^highBits + ^uint64(highBits)) | x) & highBits
	return zero >> 7 * 0x0102040810204080 >> 56
}

func classifyGo(text []byte, delimiter byte, marks *Marks, t *tally) {
	for w := range len(text) / 64 {
		var quote, breaks, lf, cr uint64
		for shift := 0; shift < 64; shift += 8 {
			word := binary.LittleEndian.Uint64(text[w*64+shift:])
			quote |= equalBytes(word, '"') << shift
			breaks |= equalBytes(word, delimiter) << shift
			lf |= equalBytes(word, '\n') << shift
			cr |= equalBytes(word, '\r') << shift
			t.nonASCII |= word & highBits
		}
		breaks |= lf
		marks.Quote[w], marks.Break[w], marks.LF[w], marks.CR[w] = quote, breaks, lf, cr
		t.quote |= quote
		t.cr |= cr
		t.breaks += uint64(bits.OnesCount64(breaks))
		t.lineFeeds += uint64(bits.OnesCount64(lf))
	}
}

// Positions writes the position of every set bit to out and returns how many
// there are. Behind them out needs room for 16 more, which it may overwrite.
func Positions(out []uint32, bitmap []uint64) int { return positions(out, bitmap) }

func positionsGo(out []uint32, bitmap []uint64) (n int) {
	for w, word := range bitmap {
		for ; word != 0; word &= word - 1 {
			out[n] = uint32(w*64 + bits.TrailingZeros64(word))
			n++
		}
	}
	return n
}

// Cells fills spans with what lies between each stride-th position of before and of after. An empty span is Missing.
func Cells(spans []Span, before, after []uint32, stride int) {
	n := (len(spans)-1)*stride + 1
	cells(spans, before[:n], after[:n], stride)
}

func cellsGo(spans []Span, before, after []uint32, stride int) {
	for i := range spans {
		start := before[i*stride] + 1
		spans[i] = SpanOrMissing(int(start), int(after[i*stride]-start))
	}
}

// Squeeze copies the bytes of text whose bit in drop is clear to out, which
// is as long as text, and returns how many there are.
func Squeeze(out, text []byte, drop []uint64) int {
	whole := len(text) / 64
	n := squeeze(out[:len(text)], text[:whole*64], drop[:whole])
	return n + squeezeGo(out[n:], text[whole*64:], drop[whole:Words(len(text))])
}

func squeezeGo(out, text []byte, drop []uint64) (n int) {
	from := 0
	for w, word := range drop {
		for ; word != 0; word &= word - 1 {
			at := w*64 + bits.TrailingZeros64(word)
			n += copy(out[n:], text[from:at])
			from = at + 1
		}
	}
	return n + copy(out[n:], text[from:])
}
