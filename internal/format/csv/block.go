package csv

import (
	"bytes"
	"math/bits"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A block is whole rows exactly as the writer would spell them with its delimiter.
type block struct {
	text      []byte
	rows      int
	width     int // cells in a row
	delimiter byte
	// bounds has the position of the byte behind each cell, after a first entry of -1.
	bounds    []uint32
	hasQuotes bool
	firstLine int64
	lines     []int64 // the line of each row; made on demand unless rows were dropped
}

// spelled returns the text of the columns from first to last.
func (b *block) spelled(a *mem.Arena, first, last int) vector.Text {
	spans := mem.Make[kernel.Span](a, b.rows)
	if b.rows > 0 {
		kernel.Cells(spans, b.bounds[first:], b.bounds[last+1:], b.width)
	}
	return vector.Text{Data: b.text, Spans: spans}
}

func (b *block) line(a *mem.Arena, row int) int64 {
	if b.lines == nil && !b.hasQuotes {
		return b.firstLine + int64(row)
	}
	if b.lines == nil {
		b.lines = mem.Make[int64](a, b.rows)
		line := b.firstLine
		for r := range b.lines {
			b.lines[r] = line
			line += lineEnds(b.text[b.bounds[r*b.width]+1 : b.bounds[(r+1)*b.width]+1])
		}
	}
	return b.lines[row]
}

// quickBlock makes a block of rows that are well formed and all as wide as the header. It gives
// up on any others. Its delimiter is target, unless some cell would need quotes for that.
func (l *layout) quickBlock(a *mem.Arena, m marked, target byte) (b block, ok bool) {
	if l.spaced || l.noQuotes && m.census.Quote {
		return block{}, false
	}
	if target != l.delimiter && bytes.IndexByte(m.text, target) >= 0 {
		target = l.delimiter
	}
	if target != l.delimiter {
		text := mem.Copy(a, m.text)
		for _, at := range m.separators(a)[1:] {
			if text[at] != '\n' {
				text[at] = target
			}
		}
		m = mark(a, text, target)
	}
	if m.census.Quote || m.census.CR {
		drop, ok := m.needless(a)
		if !ok {
			return block{}, false
		}
		if drop != nil {
			text := mem.Make[byte](a, len(m.text))
			m = mark(a, text[:kernel.Squeeze(text, m.text, drop)], target)
		}
	}
	b = block{text: m.text, width: l.width, delimiter: target, bounds: m.separators(a), hasQuotes: m.census.Quote}
	b.rows = m.census.LineFeeds
	return b, len(b.bounds) == 1+b.rows*b.width && l.isRegular(&b)
}

// separators returns -1 and the position of each delimiter and line feed
// outside quotes, and takes those inside out of the census.
func (m *marked) separators(a *mem.Arena) []uint32 {
	if m.census.Quote {
		var inside uint64
		for w, quotes := range m.Quote {
			inside = kernel.Quoted(quotes, spread(inside))
			m.Break[w] &^= inside
			m.census.LineFeeds -= bits.OnesCount64(m.LF[w] & inside)
		}
	}
	bounds := mem.Make[uint32](a, 1+m.census.Breaks+16)
	bounds[0] = ^uint32(0)
	return bounds[:1+kernel.Positions(bounds[1:], m.Break)]
}

// isRegular reports that every row has its line feed where the width says,
// holds something, and holds nothing in the unnamed columns at its end.
func (l *layout) isRegular(b *block) bool {
	text, bounds, width := b.text, b.bounds, b.width
	empty := uint32(width)
	if l.keepEmptyRows && width > 1 {
		empty = 0
	}
	previous := bounds[0]
	for at := width; at < len(bounds); at += width {
		end := bounds[at]
		if text[end] != '\n' || end-previous == empty {
			return false
		}
		previous = end
	}
	unnamed := width - len(l.names)
	for at := width; unnamed > 0 && at < len(bounds); at += width {
		if int(bounds[at]-bounds[at-unnamed]) != unnamed {
			return false
		}
	}
	return true
}

// needless returns the bitmap of the bytes that the writer would not have
// written, or nil if there are none: the CR of each CRLF, and the quotes round
// a cell with no delimiter, quote or line break in it. It gives up on a lone
// CR and on a quote anywhere but round a whole cell.
func (m *marked) needless(a *mem.Arena) (drop []uint64, ok bool) {
	drop = mem.Make[uint64](a, len(m.Quote))
	cells, keep := mem.Make[uint64](a, len(drop)), mem.Make[uint64](a, len(drop))
	var inside, closes, wrong, carry, anyKeep, anyDrop uint64
	separators := uint64(1) << 63
	for w, quotes := range m.Quote {
		inside = kernel.Quoted(quotes, spread(inside))
		special := m.Break[w] | m.CR[w]
		opens, returns := quotes&inside, m.CR[w]&^inside
		behindClose := (quotes&^inside)<<1 | closes>>63
		behindSeparator := (special&^inside)<<1 | separators>>63
		closes, separators = quotes&^inside, special&^inside
		wrong |= opens&^(behindSeparator|behindClose) | behindClose&^(separators|opens) | returns&^m.beforeLF(w)

		// Adding a bit to a run of ones flips the run from there on: that marks the rest of the cell.
		needsQuotes := special&inside | opens&behindClose
		var sum uint64
		sum, carry = bits.Add64(^separators, needsQuotes, carry)
		cells[w], keep[w], drop[w] = ^separators, (^sum|needsQuotes)&^separators, quotes|returns
		anyKeep |= needsQuotes
	}
	if wrong != 0 || inside>>63 != 0 {
		return nil, false
	}
	if anyKeep == 0 {
		return drop, true
	}
	var later uint64
	for w := len(drop) - 1; w >= 0; w-- {
		later = fillDown(keep[w]|later<<63&cells[w], cells[w])
		drop[w] &^= later
		anyDrop |= drop[w]
	}
	if anyDrop == 0 {
		return nil, true
	}
	return drop, true
}

// fillDown extends each bit of seeds to the low end of its run of ones in runs.
func fillDown(seeds, runs uint64) uint64 {
	seeds, runs = seeds|seeds>>1&runs, runs&(runs>>1)
	seeds, runs = seeds|seeds>>2&runs, runs&(runs>>2)
	seeds, runs = seeds|seeds>>4&runs, runs&(runs>>4)
	seeds, runs = seeds|seeds>>8&runs, runs&(runs>>8)
	seeds, runs = seeds|seeds>>16&runs, runs&(runs>>16)
	return seeds | seeds>>32&runs
}
