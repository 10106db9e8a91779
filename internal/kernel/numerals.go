package kernel

import (
	"encoding/binary"
	"math/bits"
)

// NoNumeral is the scale of a cell that Numerals leaves to others.
const NoNumeral = 0xff

// numeralWindow is how many bytes are read from the start of a cell.
const numeralWindow = 24

// Numerals reads the cells that are short numbers as programs write them, as
// coefficient × 10^-scale. Those are integers of up to 15 digits, or have up to 7
// characters before a point and 8 after it. They have no plus or leading zero, and are not -0.
func Numerals(coefficients []int64, scales []uint8, data []byte, spans []Span) {
	coefficients, scales, data = coefficients[:len(spans)], scales[:len(spans)], data[:cap(data)]
	for row := numerals(coefficients, scales, data, spans); row < len(spans); row++ {
		at, length := spans[row].Offset(), spans[row].Len()
		if at+numeralWindow > len(data) {
			scales[row] = NoNumeral
			continue
		}
		cell := (*[numeralWindow]byte)(data[at:])
		if d := lastDigits(binary.LittleEndian.Uint64(cell[:]), length); NonDigits(d) == 0 && uint(length-1) < 8 && cell[0] != '0' {
			coefficients[row], scales[row] = int64(DigitsValue(d)), 0
		} else {
			coefficients[row], scales[row] = numeral(cell, length)
		}
	}
}

// numeral does not branch on the sign, which in a column is often random.
func numeral(cell *[numeralWindow]byte, end int) (int64, uint8) {
	minus := int((int64(cell[0]^'-') - 1) >> 63)
	first, length := binary.LittleEndian.Uint64(cell[:])>>(minus&8), end+minus
	notPoints := first ^ lowBits*'.'
	head := int(uint(bits.TrailingZeros64((notPoints-lowBits)&^notPoints&highBits)) / 8)
	whole, tail, scale := head, length-head-1, length-head-1
	if head >= min(length, 8) {
		whole, tail, scale = length, min(length, 8), 0
		head = length - tail
	}
	if uint(tail-1) >= 8 || head > 7 || whole == 0 || whole > 1 && byte(first) == '0' {
		return 0, NoNumeral
	}
	high, low := (first^lowBits*'0')<<8<<((56-8*head)&63), lastDigits(binary.LittleEndian.Uint64(cell[(end-tail)&15:]), tail)
	size := DigitsValue(low)
	if head > 0 {
		size += DigitsValue(high) * powersOfTen[(tail-1)&7]
	}
	if NonDigits(high)|NonDigits(low) != 0 || (size-1)&uint64(minus)>>63 != 0 {
		return 0, NoNumeral
	}
	return int64(size) ^ int64(minus) - int64(minus), uint8(scale)
}
