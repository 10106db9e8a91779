package value

import (
	"encoding/binary"
	"math/bits"

	"github.com/tenon/tenon/internal/kernel"
)

// Most numeric cells are plainly spelled. The functions here handle those that are too long
// for kernel.Numerals, eight bytes at a time, and leave every other cell to the general parsers.

const (
	eachByte = 0x0101010101010101
	// Zeros turns eight characters into their digits, and back, by exclusive or.
	Zeros = '0' * eachByte
)

// A window is a cell's first bytes and whatever follows them.
type window [40]byte

// windowAt returns nil for a cell too near the end of data.
func windowAt(data []byte, span kernel.Span) *window {
	if offset := span.Offset(); offset+len(window{}) <= len(data) {
		return (*window)(data[offset:])
	}
	return nil
}

// load returns the eight bytes from at on, each less '0'. at is below 32.
func (w *window) load(at int) uint64 { return binary.LittleEndian.Uint64(w[at&31:]) ^ Zeros }

// alignRight keeps the first n of the loaded bytes, from 1 to 8, and puts zeros before them.
func alignRight(loaded uint64, n int) uint64 { return loaded << (uint(64-8*n) & 63) }

// start returns where the digits begin: after the minus, if there is one.
func (w *window) start() int {
	if w[0] == '-' {
		return 1
	}
	return 0
}

// run returns the number spelled from start to end, if that is 1 to 19 digits.
func (w *window) run(start, end int) (n uint64, ok bool) {
	if uint(end-start-1) >= wordDigits {
		return 0, false
	}
	head := (end-start-1)%8 + 1
	digits := alignRight(w.load(start), head)
	n, others := kernel.DigitsValue(digits), kernel.NonDigits(digits)
	for at := start + head; at < end; at += 8 {
		digits = w.load(at)
		n, others = n*1e8+kernel.DigitsValue(digits), others|kernel.NonDigits(digits)
	}
	return n, others == 0
}

// integer reads a cell that is an int64 with no plus or leading zero.
func (w *window) integer(length int) (int64, bool) {
	start := w.start()
	size, ok := w.run(start, length)
	sign := -uint64(start)
	return int64(size ^ sign - sign), ok && size < 1<<63 && (w[start] != '0' || length == 1)
}

// double reads a cell of up to 19 digits with a point among them, if it can
// tell that they are the shortest spelling of a double.
func (w *window) double(length int) (float64, bool) {
	start := w.start()
	point := start + bits.TrailingZeros64(kernel.NonDigits(w.load(start)))>>3
	if point == start+8 {
		point += bits.TrailingZeros64(kernel.NonDigits(w.load(point))) >> 3
	}
	whole, wholeOK := w.run(start, point)
	part, partOK := w.run(point+1, length)
	if !wholeOK || !partOK || w[point] != '.' || w[start] == '0' && point > start+1 || whole > 0 && length-start-1 > wordDigits {
		return 0, false
	}
	scale := length - point - 1
	return shortestDouble(whole*Pow10[scale]+part, scale, start == 1)
}

// eightDigits returns the digits of n, which is below 10^8, one to a byte with the first lowest.
func eightDigits(n uint64) uint64 {
	high := n / 10000
	fours := high | (n-high*10000)<<32
	high = fours * 10486 >> 20 & 0x0000007f0000007f
	twos := high | (fours-high*100)<<16
	high = twos * 103 >> 10 & 0x000f000f000f000f
	return high | (twos-high*10)<<8
}

// appendFirst appends the first n of eight digits. dst must have room for all eight.
func appendFirst(dst []byte, digits uint64, n int) []byte {
	binary.LittleEndian.PutUint64(dst[len(dst):len(dst)+8], digits|Zeros)
	return dst[:len(dst)+n]
}

// appendUnsigned needs room for 28 bytes.
func appendUnsigned(dst []byte, n uint64) []byte {
	if n >= 1e8 {
		return appendFirst(appendUnsigned(dst, n/1e8), eightDigits(n%1e8), 8)
	}
	digits, length := withoutLeadingZeros(eightDigits(n))
	return appendFirst(dst, digits, length)
}

// withoutLeadingZeros keeps at least one of eight digits.
func withoutLeadingZeros(digits uint64) (kept uint64, length int) {
	leading := bits.TrailingZeros64(digits|1<<56) &^ 7
	return digits >> (leading & 63), 8 - leading>>3
}
