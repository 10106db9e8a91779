package csv

import (
	"math/bits"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// A quoteState is where a reader stands within a cell.
type quoteState uint8

const (
	atCellStart quoteState = iota
	inBareCell
	inQuotes
	behindQuote // a quote closed the cell, unless another follows
)

// step is the definition of quoting that every other part of the reader agrees with.
func (d dialect) step(state quoteState, b byte) quoteState {
	switch {
	case state == inQuotes && b == '"':
		return behindQuote
	case state == inQuotes, b == '"' && state != inBareCell && !d.noQuotes:
		return inQuotes
	case d.ends(b), b == ' ' && d.spaced && state == atCellStart:
		return atCellStart
	}
	return inBareCell
}

// marked is text with the bitmaps of its special bytes.
type marked struct {
	text []byte
	kernel.Marks
	census kernel.Census
}

func mark(a *mem.Arena, text []byte, delimiter byte) marked {
	bitmap := func() []uint64 { return mem.Make[uint64](a, kernel.Words(len(text))) }
	marks := kernel.Marks{Quote: bitmap(), Break: bitmap(), LF: bitmap(), CR: bitmap()}
	return marked{text, marks, kernel.Classify(text, delimiter, marks)}
}

// spread returns all ones if the top bit of word is set, and otherwise zero.
func spread(word uint64) uint64 { return uint64(int64(word) >> 63) }

// cut follows the quoting through a chunk that begins in state. It returns
// where the last whole row ends, or 0 if none does, and the state at the chunk's end.
func (d dialect) cut(m marked, state quoteState) (end int, _ quoteState) {
	// The last byte goes alone: if it is a CR, its LF may be in the next chunk.
	body := len(m.text) - 1
	if body < 0 {
		return 0, state
	}
	at := 0
	if !m.census.Quote && state != inQuotes {
		// Only the last row matters, so start at the last word with a line end.
		for w := body/64 - 1; w > 0 && at == 0; w-- {
			if m.LF[w]|m.CR[w] != 0 {
				at, state = w*64, inBareCell
			}
		}
	}
	for ; at < len(m.text); at += 64 {
		rowEnds, after, ok := uint64(0), state, false
		if at+64 <= body && !d.spaced && !d.noQuotes {
			rowEnds, after, ok = m.follow(at/64, state)
		}
		if !ok {
			rowEnds, after = d.followBytes(m.text[at:min(at+64, len(m.text))], state)
			if at+64 > body && m.text[body] == '\r' {
				rowEnds &^= 1 << (body - at)
			}
		}
		if state = after; rowEnds != 0 {
			end = at + bits.Len64(rowEnds)
		}
	}
	return end, state
}

// follow is followBytes for a whole word at once. It gives up on a quote inside a bare cell.
func (m *marked) follow(w int, state quoteState) (rowEnds uint64, _ quoteState, ok bool) {
	var before, mayOpen uint64
	switch state {
	case inQuotes:
		before = ^uint64(0)
	case atCellStart, behindQuote:
		mayOpen = 1
	case inBareCell:
	}
	quotes := m.Quote[w]
	inside := kernel.Quoted(quotes, before)
	separators, closes := (m.Break[w]|m.CR[w])&^inside, quotes&^inside
	switch {
	case inside>>63 != 0:
		state = inQuotes
	case separators>>63 != 0:
		state = atCellStart
	case closes>>63 != 0:
		state = behindQuote
	default:
		state = inBareCell
	}
	return (m.LF[w] | m.CR[w]) &^ inside, state, quotes&inside&^((separators|closes)<<1|mayOpen) == 0
}

func (d dialect) followBytes(text []byte, state quoteState) (rowEnds uint64, _ quoteState) {
	for i, b := range text {
		if state = d.step(state, b); state != inQuotes && (b == '\n' || b == '\r') {
			rowEnds |= 1 << i
		}
	}
	return rowEnds, state
}

// lineEnds is the function of that name for text already marked.
func (m *marked) lineEnds() int64 {
	count := m.census.LineFeeds
	if m.census.CR {
		for w := range m.CR {
			count += bits.OnesCount64(m.CR[w] &^ m.beforeLF(w))
		}
	}
	return int64(count)
}

// beforeLF returns the bits of word w whose next byte is a line feed.
func (m *marked) beforeLF(w int) uint64 {
	if w+1 < len(m.LF) {
		return m.LF[w]>>1 | m.LF[w+1]<<63
	}
	return m.LF[w] >> 1
}
