package inflate

import "encoding/binary"

// symbols is what the inner loop works on.
type symbols struct {
	in  []byte
	bit int // the next one of in
	out []byte
	end int // how much of out is written

	literals  [literalEntries]entry
	distances [distanceEntries]entry
}

// A stop is why the inner loop returned.
type stop int

const (
	atMargin stop = iota
	blockEnded
	badSymbol
)

// decodeGo decodes a block's symbols until it comes near the end of either buffer. It starts outside both margins.
func decodeGo(s *symbols) stop {
	in, bit, out, end, why := s.in, s.bit, s.out, s.end, atMargin
	for bit>>3+8 <= len(in) && end+outputMargin <= len(out) {
		input := binary.LittleEndian.Uint64(in[bit>>3:]) >> (bit & 7)
		e := s.literals[input%(1<<literalBits)]
		// The bits at hand are enough for a run of literals.
		if e&isLiteral != 0 {
			for limit := bit + 57 - 2*literalBits; e&isLiteral != 0 && bit <= limit; end++ {
				out[end], bit, input = byte(e>>16), bit+e.width(), input>>e.width()
				e = s.literals[input%(1<<literalBits)]
			}
			continue
		}
		if e&isLink != 0 {
			input, bit = input>>literalBits, bit+literalBits
			e = s.literals[e.base()+int(input&(1<<e.codeWidth()-1))]
		}
		if bit += e.width(); e&isLiteral != 0 {
			out[end], end = byte(e>>16), end+1
			continue
		}
		if e&isSpecial != 0 {
			if why = badSymbol; e.base() == endOfBlock.base() {
				why = blockEnded
			}
			break
		}
		length := e.value(input)
		input >>= e.width()
		if e = s.distances[input%(1<<distanceBits)]; e&isLink != 0 {
			input, bit = input>>distanceBits, bit+distanceBits
			e = s.distances[e.base()+int(input&(1<<e.codeWidth()-1))]
		}
		from := end - e.value(input)
		if bit += e.width(); e&isSpecial != 0 || from < 0 {
			why = badSymbol
			break
		}
		if length <= 16 && from+length <= end {
			*(*[16]byte)(out[end : end+16]) = [16]byte(out[from : from+16])
			end += length
			continue
		}
		for last := end + length; end < last; {
			end += copy(out[end:last], out[from:end])
		}
	}
	s.bit, s.end = bit, end
	return why
}
