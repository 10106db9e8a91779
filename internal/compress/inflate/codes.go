package inflate

import "math/bits"

// An entry of a table says what the next bits of input mean:
//
//	bits 0-7    how many to consume: the code and its extra bits
//	bits 8-13   how many of those are the code; in a link, how many index the subtable
//	bits 14-15  isLink, isSpecial
//	bits 16-30  a literal, the least length or distance, or where the subtable starts
//	bit  31     isLiteral
type entry uint32

const (
	isLiteral entry = 1 << 31
	isSpecial entry = 1 << 15 // a link, the end of the block, or an unused code
	isLink    entry = 1 << 14

	unused     = isSpecial
	endOfBlock = isSpecial | 1<<16
)

func (e entry) width() int     { return int(e & 63) }
func (e entry) codeWidth() int { return int(e >> 8 & 63) }
func (e entry) base() int      { return int(e >> 16 & 0x7FFF) }

// value adds the extra bits in input to the entry's base.
func (e entry) value(input uint64) int { return e.base() + int(input&(1<<e.width()-1)>>e.codeWidth()) }

// A table's first level is indexed by a fixed number of bits. A longer code goes on in a subtable.
// A complete code has at least two symbols under each link, which bounds the subtables.
const (
	longestCode     = 15
	literalBits     = 10
	distanceBits    = 8
	literalSymbols  = 288
	distanceSymbols = 32
	literalEntries  = 1<<literalBits + literalSymbols/2<<(longestCode-literalBits)
	distanceEntries = 1<<distanceBits + distanceSymbols/2<<(longestCode-distanceBits)
)

// literalMeaning and distanceMeaning give a symbol's entry, less its code. See section 3.2.5 of the RFC.
func literalMeaning(symbol int) entry {
	switch n := symbol - 257; {
	case symbol < 256:
		return isLiteral | entry(symbol)<<16
	case symbol == 256:
		return endOfBlock
	case n < 4:
		return entry(3+n) << 16
	case n < 28:
		extra := n/4 - 1
		return entry(3+(4+n%4)<<extra)<<16 | entry(extra)
	case n == 28:
		return 258 << 16
	}
	return unused
}

func distanceMeaning(symbol int) entry {
	switch extra := symbol/2 - 1; {
	case symbol < 2:
		return entry(1+symbol) << 16
	case symbol < 30:
		return entry(1+(2+symbol%2)<<extra)<<16 | entry(extra)
	}
	return unused
}

// build fills a table for the canonical Huffman code with the given lengths.
func build(table []entry, firstBits int, lengths []uint8, meaning func(symbol int) entry) error {
	var counts, next [longestCode + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	code, longest := 0, 0
	for length := 1; length <= longestCode; length++ {
		if next[length], code = 2*code, 2*code+counts[length]; counts[length] > 0 {
			longest = length
		}
	}
	// A code must use up every pattern of bits, unless it has one symbol or none.
	if code > 1<<longestCode || code < 1<<longestCode && longest > 1 {
		return errCorrupt
	}
	first, free := table[:1<<firstBits], 1<<firstBits
	for i := range first {
		first[i] = unused
	}
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		width, level := int(length), first
		pattern := int(bits.Reverse16(uint16(next[width])) >> (16 - width))
		if next[width]++; width > firstBits {
			link, subBits := &first[pattern&(len(first)-1)], longest-firstBits
			if *link&isLink == 0 {
				*link, free = isSpecial|isLink|entry(free<<16|subBits<<8|firstBits), free+1<<subBits
			}
			level, pattern, width = table[link.base():][:1<<subBits], pattern>>firstBits, width-firstBits
		}
		for e := meaning(symbol) + entry(width<<8|width); pattern < len(level); pattern += 1 << width {
			level[pattern] = e
		}
	}
	return nil
}

func (s *symbols) useCodes(literals, distances []uint8) error {
	if err := build(s.literals[:], literalBits, literals, literalMeaning); err != nil {
		return err
	}
	return build(s.distances[:], distanceBits, distances, distanceMeaning)
}

func (r *Reader) useFixedCodes() error {
	var lengths [literalSymbols + distanceSymbols]uint8
	symbol := 0
	for _, run := range [...]struct{ end, length int }{{144, 8}, {256, 9}, {280, 7}, {288, 8}, {len(lengths), 5}} {
		for ; symbol < run.end; symbol++ {
			lengths[symbol] = uint8(run.length)
		}
	}
	return r.useCodes(lengths[:literalSymbols], lengths[literalSymbols:])
}

// readCodes reads the header of a block with codes of its own. See section 3.2.7.
func (r *Reader) readCodes() error {
	const headerBits = 7
	literals, distances, given := 257+r.take(5), 1+r.take(5), 4+r.take(4)
	var lengths [literalSymbols + distanceSymbols]uint8
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	for _, symbol := range order[:given] {
		lengths[symbol] = uint8(r.take(3))
	}
	var table [1 << headerBits]entry
	err := build(table[:], headerBits, lengths[:len(order)], func(symbol int) entry { return entry(symbol) << 16 })
	if err != nil || literals > 286 || distances > 30 {
		return errCorrupt
	}
	for at := 0; at < literals+distances; {
		if err := r.refill(); err != nil {
			return err
		}
		e := table[r.peek()%uint64(len(table))]
		r.bit += e.width()
		length, times := uint8(0), 1
		switch symbol := e.base(); {
		case e == unused, symbol == 16 && at == 0:
			return errCorrupt
		case symbol < 16:
			length = uint8(symbol)
		case symbol == 16:
			length, times = lengths[at-1], 3+r.take(2)
		case symbol == 17:
			times = 3 + r.take(3)
		default:
			times = 11 + r.take(7)
		}
		if at+times > literals+distances {
			return errCorrupt
		}
		for ; times > 0; at, times = at+1, times-1 {
			lengths[at] = length
		}
	}
	return r.useCodes(lengths[:literals], lengths[literals:literals+distances])
}
