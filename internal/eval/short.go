package eval

import (
	"encoding/binary"
	"math/bits"

	"github.com/tenon/tenon/internal/kernel"
)

// Nearly every number in a text file is a few digits, perhaps with a minus and
// a point. These are read eight bytes at a time, and any other cell by the general parser.

const (
	eachByte  = 0x0101010101010101
	zeroChars = '0' * eachByte
	// notShort is the scale of a cell that readShort could not read.
	notShort = 0xff
)

// nonDigits sets the high bit of the first byte that is not a digit, and perhaps of later ones.
func nonDigits(digits uint64) uint64 { return (digits + 0x76*eachByte | digits) & (0x80 * eachByte) }

// eightDigits returns the number spelled by a word of digits, the first lowest.
func eightDigits(digits uint64) uint64 {
	digits = (digits * (10<<8 + 1)) >> 8 & 0x00ff00ff00ff00ff
	digits = (digits * (100<<16 + 1)) >> 16 & 0x0000ffff0000ffff
	return (digits * (10000<<32 + 1)) >> 32
}

// squeeze drops the first byte of digits that is not a digit, and moves those before it up. It returns how many follow it.
func squeeze(digits uint64) (squeezed uint64, after uint8, isPoint bool) {
	before := uint(bits.TrailingZeros64(nonDigits(digits))) & 56
	below := uint64(1)<<before - 1
	return digits&(^below<<8) | digits&below<<8, uint8(7 - before/8), byte(digits>>before) == '.'^'0'
}

// lastBytes has, from n on, a mask of the last n of 16 bytes.
var lastBytes = [32]byte{16: 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255}

// readShort reads each cell as ints × 10^-scales. It gives notShort to missing
// cells and those it cannot read, and returns a bit for each scale, modulo 32, that it gave.
func readShort(data []byte, cells []kernel.Span, ints []int64, scales []uint8) (seen uint32) {
	ints, scales = ints[:len(cells)], scales[:len(cells)]
	for row, cell := range cells {
		length := cell.Len()
		if end := cell.Offset() + length; uint(length-1) < 16 && end >= 16 {
			// The 16 bytes that end with the cell need no branch on its length or sign.
			window := (*[16]byte)(data[end-16 : end])
			minus := bit(window[(16-length)&15] == '-')
			count := length - int(minus)
			mask := (*[16]byte)(lastBytes[count : count+16])
			high := (binary.LittleEndian.Uint64(window[:]) ^ zeroChars) & binary.LittleEndian.Uint64(mask[:])
			low := (binary.LittleEndian.Uint64(window[8:]) ^ zeroChars) & binary.LittleEndian.Uint64(mask[8:])
			scale, ok := uint8(0), true
			if nonDigits(low) != 0 {
				low, scale, ok = squeeze(low)
				low, high, count = low|high>>56, high<<8, count-1
			}
			if ok && count > 0 && nonDigits(low)|nonDigits(high) == 0 {
				ints[row], scales[row] = int64(eightDigits(high)*1e8+eightDigits(low))^-minus+minus, scale
				seen |= 1 << (scale & 31)
				continue
			}
		}
		ints[row], scales[row] = readLonger(data, cell)
		seen |= 1 << (scales[row] & 31)
	}
	return seen
}

// readLonger takes up to 19 digits, with the point anywhere.
func readLonger(data []byte, cell kernel.Span) (_ int64, scale uint8) {
	at, length := cell.Offset(), cell.Len()
	if at+32 > cap(data) || uint(length-1) >= 21 {
		return 0, notShort
	}
	window := (*[32]byte)(data[at : at+32])
	minus := int(bit(window[0] == '-'))
	n, count, point := uint64(0), length-minus, false
	head := (count-1)&7 + 1
	digits := (binary.LittleEndian.Uint64(window[minus:]) ^ zeroChars) << (uint(64-8*head) & 63)
	for next := minus + head; ; next += 8 {
		factor := uint64(1e8)
		if nonDigits(digits) != 0 {
			squeezed, after, isPoint := squeeze(digits)
			if point || !isPoint || nonDigits(squeezed) != 0 {
				return 0, notShort
			}
			digits, point, factor, count, scale = squeezed, true, 1e7, count-1, after+uint8(length-next)
		}
		if n = n*factor + eightDigits(digits); next >= length {
			break
		}
		digits = binary.LittleEndian.Uint64(window[min(next, 24):]) ^ zeroChars
	}
	if uint(count-1) >= 19 || int64(n) < 0 || scale > maxScale {
		return 0, notShort
	}
	return int64(n) ^ -int64(minus) + int64(minus), scale
}
