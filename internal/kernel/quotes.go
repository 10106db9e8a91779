package kernel

import "math/bits"

// Quoted returns the bits from each opening quote up to its closing one.
// The top bit of before says whether the word starts inside quotes.
func Quoted(quotes, before uint64) uint64 {
	quotes ^= quotes << 1
	quotes ^= quotes << 2
	quotes ^= quotes << 4
	quotes ^= quotes << 8
	quotes ^= quotes << 16
	quotes ^= quotes << 32
	return quotes ^ -(before >> 63)
}

// A Behind is what the top bits of two words say of the byte before some text. The assembly relies on its layout.
type Behind struct {
	// Inside is set within quotes, and Opening where a quote may open: behind a separator or a closing quote.
	Inside, Opening uint64
}

// Follow sets inside to the Quoted bits of each word, and moves b along. It stops
// at the first word with a quote that opens within a cell, and returns how many it did.
func (m *Marks) Follow(inside []uint64, b *Behind) int {
	inside = inside[:len(m.Quote)]
	for w := followQuotes(m, inside, b); w < len(inside); w++ {
		in := Quoted(m.Quote[w], b.Inside)
		opening := (m.Break[w] | m.CR[w] | m.Quote[w]) &^ in
		if m.Quote[w]&in&^(opening<<1|b.Opening>>63) != 0 {
			return w
		}
		inside[w], *b = in, Behind{in, opening}
	}
	return len(inside)
}

// Unquote takes the breaks that are inside quotes out of m, and returns how many line feeds were among them.
func (m *Marks) Unquote(inside []uint64) (lineFeeds int) {
	breaks, feeds := m.Break[:len(inside)], m.LF[:len(inside)]
	for w, in := range inside {
		breaks[w] &^= in
		if feeds[w]&in != 0 {
			lineFeeds += bits.OnesCount64(feeds[w] & in)
		}
	}
	return lineFeeds
}

// BeforeLF returns the bits of word w whose next byte is a line feed.
func (m *Marks) BeforeLF(w int) uint64 {
	if w+1 < len(m.LF) {
		return m.LF[w]>>1 | m.LF[w+1]<<63
	}
	return m.LF[w] >> 1
}

// A weeding is the state of Needless. The assembly relies on its layout.
type weeding struct {
	// Cells has the bytes that are not separators, and keep those of a cell from the first that needs quotes.
	inside, drop, cells, keep []uint64
	closes, carry, later      uint64
	wrong, anyKeep, anyDrop   uint64
}

// Needless marks in drop the bytes that a CSV writer would not have written: the CR
// of each CRLF, and the quotes round a cell with no delimiter, quote or line break in it.
// Inside is from Follow, and scratch twice as long. It reports whether there are any such
// bytes, unless it gives up: on a lone CR, or a quote that closes within a cell.
func (m *Marks) Needless(drop, inside, scratch []uint64) (found, ok bool) {
	words := len(m.Quote)
	s := weeding{inside: inside[:words], drop: drop[:words], cells: scratch[:words], keep: scratch[words:][:words]}
	// The vector forms take whole groups of words, and look one further.
	whole := markKept(m, &s, (words-1)&^7)
	for w := whole; w < words; w++ {
		quotes, in, special := m.Quote[w], inside[w], m.Break[w]|m.CR[w]
		opens, returns, separators := quotes&in, m.CR[w]&^in, special&^in
		behindClose := (quotes&^in)<<1 | s.closes>>63
		s.closes = quotes &^ in
		s.wrong |= behindClose&^(separators|opens) | returns&^m.BeforeLF(w)

		// Adding a bit to a run of ones flips the run from there on: that marks the rest of the cell.
		needsQuotes := special&in | opens&behindClose
		var sum uint64
		sum, s.carry = bits.Add64(^separators, needsQuotes, s.carry)
		s.cells[w], s.keep[w], drop[w] = ^separators, (^sum|needsQuotes)&^separators, quotes|returns
		s.anyKeep |= needsQuotes
	}
	if s.wrong != 0 || s.anyKeep == 0 {
		return true, s.wrong == 0
	}
	for w := words - 1; w >= whole; w-- {
		s.later = fillDown(s.keep[w]|s.later<<63&s.cells[w], s.cells[w])
		drop[w] &^= s.later
		s.anyDrop |= drop[w]
	}
	spareKept(&s, whole)
	return s.anyDrop != 0, true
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
