package json

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A grid splits rows that all repeat the first one's names and spacing, as
// most programs write them, without walking through them. Every gap between
// two values holds a comma or a line feed. A vector pass finds those, and each
// value then starts and ends a fixed distance from one.
type grid struct {
	text   []byte
	breaks []uint32 // the commas and line feeds outside strings
	perRow int
	first  int // where the first row's first value starts
	slots  []slot
}

// A slot is one member of every row.
type slot struct {
	column int32
	// gap follows the value. The last one leads on to the first value of the next row.
	gap []byte
	// The gap's first break is that one of the row's, and lies offset bytes into the gap.
	index, offset int
}

// newGrid takes the members of the row that text starts with, and where the next row starts.
func newGrid(a *mem.Arena, text []byte, members []member, next int) (g grid, ok bool) {
	// The last gap is taken from the second row, which must therefore start as the first does.
	if len(members) == 0 || !bytes.HasPrefix(text[next:], text[:members[0].start]) {
		return g, false
	}
	g = grid{text: text, breaks: findBreaks(a, text), first: int(members[0].start), slots: make([]slot, len(members))}
	g.perRow, _ = slices.BinarySearch(g.breaks, uint32(next))
	for i, m := range members {
		end := next + g.first
		if i+1 < len(members) {
			end = int(members[i+1].start)
		}
		index, _ := slices.BinarySearch(g.breaks[:g.perRow], uint32(m.end))
		if index == g.perRow || int(g.breaks[index]) >= end {
			return g, false
		}
		g.slots[i] = slot{m.column, text[m.end:end], index, int(g.breaks[index]) - int(m.end)}
	}
	return g, true
}

func findBreaks(a *mem.Arena, text []byte) []uint32 {
	bitmap := func() []uint64 { return mem.Make[uint64](a, kernel.Words(len(text))) }
	marks := kernel.Marks{Quote: bitmap(), Break: bitmap(), LF: bitmap(), CR: bitmap()}
	census := kernel.Classify(text, ',', marks)
	if bytes.IndexByte(text, '\\') >= 0 {
		unmarkEscaped(marks.Quote, text, kernel.Marks{Quote: bitmap(), Break: bitmap(), LF: bitmap(), CR: bitmap()})
	}
	var inside uint64
	for w, quotes := range marks.Quote {
		inside = kernel.Quoted(quotes, inside)
		marks.Break[w] &^= inside
	}
	breaks := mem.Make[uint32](a, census.Breaks+16)
	return breaks[:kernel.Positions(breaks, marks.Break)]
}

// unmarkEscaped clears the bit of each quote that a backslash escapes.
func unmarkEscaped(quotes []uint64, text []byte, scratch kernel.Marks) {
	kernel.Classify(text, '\\', scratch)
	var carried uint64
	for w := range quotes {
		escaped := carried
		carried = 0
		for left := scratch.Break[w] &^ scratch.LF[w] &^ escaped; left != 0; {
			backslash := left & -left
			escaped, carried, left = escaped|backslash<<1, backslash>>63, left&^(backslash*3)
		}
		quotes[w] &^= escaped
	}
}

// rowsBefore returns how many rows end before stop, and leave room behind them for whole-word reads.
func (g *grid) rowsBefore(stop int) int {
	stop = min(stop, len(g.text)-len(g.slots[len(g.slots)-1].gap)-16)
	breaks, _ := slices.BinarySearch(g.breaks, uint32(max(stop, 0)))
	return breaks / g.perRow
}

// rowStart returns where a row after the first starts.
func (g *grid) rowStart(row int) int {
	last := g.slots[len(g.slots)-1]
	return int(g.breaks[(row-1)*g.perRow+last.index]) - last.offset + len(last.gap) - g.first
}

// locate fills spans with the value of slot i in each row. It reports whether every one has some bytes.
func (g *grid) locate(spans []kernel.Span, i int) bool {
	s, before := g.slots[i], g.slots[(i+len(g.slots)-1)%len(g.slots)]
	breaks, at, back, lead := g.breaks, s.index, s.index-before.index, len(before.gap)-before.offset
	if i == 0 {
		spans[0] = kernel.NewSpan(g.first, int(breaks[at])-s.offset-g.first)
		spans, at, back = spans[1:], at+g.perRow, back+g.perRow
	}
	var signs int
	for row := range spans {
		start := int(breaks[at-back]) + lead
		length := int(breaks[at]) - s.offset - start
		spans[row], signs, at = kernel.NewSpan(start, length), signs|(length-1), at+g.perRow
	}
	return signs >= 0
}

// hasGap reports that the gap of slot i follows each of its values.
func (g *grid) hasGap(spans []kernel.Span, i int) bool {
	gap, text := g.slots[i].gap, g.text
	if last := spans[len(spans)-1]; last.Offset()+last.Len()+len(gap)+16 > len(text) {
		return false
	}
	var differences uint64
	for at := 0; at < len(gap); at += 16 {
		var want, mask [16]byte
		copy(mask[:copy(want[:], gap[at:])], "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff")
		wantLow, wantHigh := halves(&want)
		var lows, highs uint64
		for _, span := range spans {
			low, high := halves((*[16]byte)(text[span.Offset()+span.Len()+at:]))
			lows, highs = lows|(low^wantLow), highs|(high^wantHigh)
		}
		maskLow, maskHigh := halves(&mask)
		differences |= lows&maskLow | highs&maskHigh
	}
	return differences == 0
}

func halves(b *[16]byte) (low, high uint64) {
	return binary.LittleEndian.Uint64(b[:8]), binary.LittleEndian.Uint64(b[8:])
}

// addGrid takes in the first rows of a grid if they really repeat its names and hold valid values, and otherwise nothing.
func (c *Columns) addGrid(a *mem.Arena, g *grid, rows int) bool {
	spans, found := mem.Make[kernel.Span](a, rows), make([]profile, len(g.slots))
	for i := range g.slots {
		if !g.locate(spans, i) || !g.hasGap(spans, i) || !found[i].addValues(g.text, spans) {
			return false
		}
	}
	for i, s := range g.slots {
		c.profiles[s.column].merge(found[i])
	}
	return true
}

// addValues reports whether each span is exactly one value. It settles short strings and numbers from two words each.
// It overwrites spans.
func (p *profile) addValues(text []byte, spans []kernel.Span) bool {
	long := spans[:0]
	for _, span := range spans {
		start, length := span.Offset(), span.Len()
		var sign int
		if text[start] == '-' {
			sign = 1
		}
		low, high := halves((*[16]byte)(text[start+sign:]))
		switch first, size := byte(low), length-sign; {
		case length > doubleDigits:
		case first == '"':
			// The first special byte behind the opening quote must be the closing one.
			if sign == 0 && firstMarked(specials(low^1), specials(high)) == length-1 && text[start+length-1] == '"' {
				p.kinds |= plainString
				continue
			}
		case first-'0' < 10:
			low, high = nonDigits(low), nonDigits(high)
			// Only a point may follow a leading zero.
			whole, zero := firstMarked(low, high), int(first-'1')>>7
			if whole == size && zero == 0 {
				p.kinds, p.whole = p.kinds|integer, max(p.whole, whole)
				continue
			}
			if whole < min(8-6*zero, size-1) && text[start+sign+whole] == '.' && firstMarked(low&(low-1), high) == size {
				p.kinds, p.whole, p.scale = p.kinds|fraction, max(p.whole, whole-zero), max(p.scale, size-whole-1)
				continue
			}
		}
		end, kind, err := scanValue(text, start, 1)
		if err != nil || end != start+length {
			return false
		}
		if p.add(text[start:end], kind) {
			long = append(long, span)
		}
	}
	p.addLong(vector.Text{Data: text, Spans: long})
	return true
}

// firstMarked returns the first of sixteen bytes whose high bit is set, or 16.
func firstMarked(low, high uint64) int {
	at, later := bits.TrailingZeros64(low), bits.TrailingZeros64(high)
	return (at + later&-(at>>6)) >> 3
}
