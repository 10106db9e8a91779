package csv

import (
	"bytes"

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
	if l.spaced || l.noQuotes && m.census.Quote || !m.followRows() {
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
		inside := m.inside
		m = mark(a, text, target)
		m.inside = inside
	}
	if m.census.Quote || m.census.CR {
		drop := mem.Make[uint64](a, len(m.Quote))
		found, ok := m.Needless(drop, m.inside, mem.Make[uint64](a, 2*len(drop)))
		if !ok {
			return block{}, false
		}
		if found {
			text := mem.Make[byte](a, len(m.text))
			m = mark(a, text[:kernel.Squeeze(text, m.text, drop)], target)
			m.followRows()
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
		m.census.LineFeeds -= m.Unquote(m.inside)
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
