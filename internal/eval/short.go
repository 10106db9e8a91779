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

// readShort reads each cell as ints × 10^-scales, and returns the least and the
// greatest scale. It gives notShort to missing cells and those it cannot read.
func readShort(data []byte, cells []kernel.Span, ints []int64, scales []uint8) (least, most uint8) {
	least, ints, scales = notShort, ints[:len(cells)], scales[:len(cells)]
	for row, cell := range cells {
		at, length := cell.Offset(), cell.Len()
		n, scale := uint64(0), uint8(notShort)
		if at+32 <= cap(data) && uint(length-1) < 20 {
			window := (*[32]byte)(data[at : at+32])
			digits := (binary.LittleEndian.Uint64(window[:]) ^ zeroChars) << (uint(64-8*length) & 63)
			if length <= 8 && nonDigits(digits) == 0 {
				n, scale = eightDigits(digits), 0
			} else {
				n, scale = readSigned(window, length)
			}
		}
		ints[row], scales[row] = int64(n), scale
		least, most = min(least, scale), max(most, scale)
	}
	return least, most
}

func readSigned(window *[32]byte, length int) (n uint64, scale uint8) {
	minus := int(bit(window[0] == '-'))
	count, point := length-minus, false
	head := (count-1)&7 + 1
	digits := (binary.LittleEndian.Uint64(window[minus:]) ^ zeroChars) << (uint(64-8*head) & 63)
	for next := minus + head; ; next += 8 {
		factor := uint64(1e8)
		if others := nonDigits(digits); others != 0 {
			before := uint(bits.TrailingZeros64(others)) & 56
			below := uint64(1)<<before - 1
			isPoint := byte(digits>>before) == '.'^'0'
			digits = digits&(^below<<8) | digits&below<<8
			if point || !isPoint || nonDigits(digits) != 0 {
				return 0, notShort
			}
			point, factor, count, scale = true, 1e7, count-1, uint8(7-int(before/8)+length-next)
		}
		if n = n*factor + eightDigits(digits); next >= length {
			break
		}
		digits = binary.LittleEndian.Uint64(window[min(next, 24):]) ^ zeroChars
	}
	if uint(count-1) >= 19 || int64(n) < 0 || scale > maxScale {
		return 0, notShort
	}
	return n ^ -uint64(minus) + uint64(minus), scale
}
