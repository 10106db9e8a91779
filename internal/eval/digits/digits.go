// Package digits reads the plainest numbers, which are nearly all those of a text
// file, many bytes at a time: up to 19 digits, perhaps with a minus and a point.
package digits

import (
	"encoding/binary"
	"math/bits"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/value"
)

const (
	// Unread is the scale of a cell that is left to a general parser.
	Unread = 0xff
	// MaxScale is the greatest of the other scales.
	MaxScale = 18
)

// squeeze drops the first byte of digits that is not a digit, and moves those before it up. It returns how many follow it.
func squeeze(digits uint64) (squeezed uint64, after uint8, isPoint bool) {
	before := uint(bits.TrailingZeros64(kernel.NonDigits(digits))) & 56
	below := uint64(1)<<before - 1
	return digits&(^below<<8) | digits&below<<8, uint8(7 - before/8), byte(digits>>before) == '.'^'0'
}

// Read reads each cell as ints × 10^-scales. It gives 0 and Unread to missing
// cells and those it cannot read, and returns a bit for each scale, modulo 32, that it gave.
func Read(data []byte, cells []kernel.Span, ints []int64, scales []uint8) (seen uint32) {
	ints, scales = ints[:len(cells)], scales[:len(cells)]
	if !hasVectors() {
		for row := range scales {
			scales[row] = Unread
		}
	} else if seen = readVectors(data, cells, ints, scales); seen&(1<<(Unread%32)) == 0 {
		return seen
	}
	for row, scale := range scales {
		if scale == Unread {
			ints[row], scales[row] = readOne(data, cells[row])
			seen |= 1 << (scales[row] % 32)
		}
	}
	return seen
}

// readOne defines what Read does, and takes the cells that readVectors leaves.
func readOne(data []byte, cell kernel.Span) (_ int64, scale uint8) {
	at, length := cell.Offset(), cell.Len()
	if at+32 > cap(data) || uint(length-1) >= 21 {
		return 0, Unread
	}
	window := (*[32]byte)(data[at : at+32])
	minus := 0
	if window[0] == '-' {
		minus = 1
	}
	n, count, point := uint64(0), length-minus, false
	head := (count-1)&7 + 1
	digits := (binary.LittleEndian.Uint64(window[minus:]) ^ value.Zeros) << (uint(64-8*head) & 63)
	for next := minus + head; ; next += 8 {
		factor := uint64(1e8)
		if kernel.NonDigits(digits) != 0 {
			squeezed, after, isPoint := squeeze(digits)
			if point || !isPoint || kernel.NonDigits(squeezed) != 0 {
				return 0, Unread
			}
			digits, point, factor, count, scale = squeezed, true, 1e7, count-1, after+uint8(length-next)
		}
		if n = n*factor + kernel.DigitsValue(digits); next >= length {
			break
		}
		digits = binary.LittleEndian.Uint64(window[min(next, 24):]) ^ value.Zeros
	}
	if uint(count-1) >= 19 || int64(n) < 0 || scale > MaxScale {
		return 0, Unread
	}
	return int64(n) ^ -int64(minus) + int64(minus), scale
}
