package inflate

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
	out := s.out
	for s.bit>>3+8 <= len(s.in) && s.end+outputMargin <= len(out) {
		input := s.peek()
		e := s.literals[input%(1<<literalBits)]
		if e&isLink != 0 {
			input, s.bit = input>>literalBits, s.bit+literalBits
			e = s.literals[e.base()+int(input&(1<<e.codeWidth()-1))]
		}
		s.bit += e.width()
		if e&isLiteral != 0 {
			out[s.end] = byte(e >> 16)
			s.end++
			continue
		}
		if e&isSpecial != 0 {
			if e.base() == endOfBlock.base() {
				return blockEnded
			}
			return badSymbol
		}
		length := e.value(input)
		input >>= e.width()
		if e = s.distances[input%(1<<distanceBits)]; e&isLink != 0 {
			input, s.bit = input>>distanceBits, s.bit+distanceBits
			e = s.distances[e.base()+int(input&(1<<e.codeWidth()-1))]
		}
		s.bit += e.width()
		from := s.end - e.value(input)
		if e&isSpecial != 0 || from < 0 {
			return badSymbol
		}
		if length <= 16 && from+length <= s.end {
			*(*[16]byte)(out[s.end:]) = [16]byte(out[from:])
			s.end += length
			continue
		}
		for end := s.end + length; s.end < end; {
			s.end += copy(out[s.end:end], out[from:s.end])
		}
	}
	return atMargin
}
