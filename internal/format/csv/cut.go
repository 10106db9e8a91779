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
	// inside is set by whoever follows the quotes.
	inside []uint64
	census kernel.Census
}

func mark(a *mem.Arena, text []byte, delimiter byte) marked {
	bitmap := func() []uint64 { return mem.Make[uint64](a, kernel.Words(len(text))) }
	marks := kernel.Marks{Quote: bitmap(), Break: bitmap(), LF: bitmap(), CR: bitmap()}
	return marked{text, marks, bitmap(), kernel.Classify(text, delimiter, marks)}
}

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
		if !d.spaced && !d.noQuotes {
			var last int
			last, at, state = m.follow(at/64, body/64, state)
			end = max(end, last)
		}
		var rowEnds uint64
		rowEnds, state = d.followBytes(m.text[at:min(at+64, len(m.text))], state)
		if at+64 > body && m.text[body] == '\r' {
			rowEnds &^= 1 << (body - at)
		}
		if rowEnds != 0 {
			end = at + bits.Len64(rowEnds)
		}
	}
	return end, state
}

// follow is cut for the words from first up to limit, or to one with a quote inside a bare cell. It also returns where it stopped.
func (m *marked) follow(first, limit int, state quoteState) (end, at int, _ quoteState) {
	var behind kernel.Behind
	switch state {
	case inQuotes:
		behind.Inside = 1 << 63
	case atCellStart, behindQuote:
		behind.Opening = 1 << 63
	case inBareCell:
	}
	limit = first + m.From(first, limit).Follow(m.inside[first:], &behind)
	for w := limit - 1; w >= first && end == 0; w-- {
		if rowEnds := (m.LF[w] | m.CR[w]) &^ m.inside[w]; rowEnds != 0 {
			end = 64*w + bits.Len64(rowEnds)
		}
	}
	switch {
	case limit == first:
	case behind.Inside>>63 != 0:
		state = inQuotes
	case behind.Opening>>63 == 0:
		state = inBareCell
	case m.text[64*limit-1] == '"':
		state = behindQuote
	default:
		state = atCellStart
	}
	return end, 64 * limit, state
}

// followRows follows the quotes of whole rows. It reports that each opens a cell, and is closed.
func (m *marked) followRows() bool {
	if !m.census.Quote && !m.census.CR {
		return true
	}
	behind := kernel.Behind{Opening: 1 << 63}
	return m.Follow(m.inside, &behind) == len(m.inside) && behind.Inside>>63 == 0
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
			count += bits.OnesCount64(m.CR[w] &^ m.BeforeLF(w))
		}
	}
	return int64(count)
}
