package exact

import (
	"cmp"
	"math/bits"
	"strconv"

	"github.com/tenon/tenon/internal/value"
)

// wordDigits is how many decimal digits always fit in a word.
const wordDigits = 19

// A magnitude is an unsigned integer, low word first. Its methods that return a
// bool report whether nothing was lost.
type magnitude [4]uint64

func (m *magnitude) isWord() bool { return m[1]|m[2]|m[3] == 0 }

func (m *magnitude) isZero() bool { return m[0] == 0 && m.isWord() }

func (m *magnitude) compare(other *magnitude) int {
	i := len(m) - 1
	for i > 0 && m[i] == other[i] {
		i--
	}
	return cmp.Compare(m[i], other[i])
}

func (m *magnitude) add(other *magnitude) bool {
	var carry uint64
	for i := range m {
		m[i], carry = bits.Add64(m[i], other[i], carry)
	}
	return carry == 0
}

func (m *magnitude) subtract(other *magnitude) {
	var borrow uint64
	for i := range m {
		m[i], borrow = bits.Sub64(m[i], other[i], borrow)
	}
}

func (m *magnitude) multiplyAdd(factor, carry uint64) bool {
	for i := range m {
		high, low := bits.Mul64(m[i], factor)
		m[i], carry = bits.Add64(low, carry, 0)
		carry += high
	}
	return carry == 0
}

func (m *magnitude) multiply(other *magnitude) bool {
	var sum magnitude
	for i, word := range other {
		if word == 0 {
			continue
		}
		product, moved := *m, magnitude{}
		fits := product.multiplyAdd(word, 0)
		clear(product[:copy(moved[i:], product[:])])
		if !fits || !product.isZero() || !sum.add(&moved) {
			return false
		}
	}
	*m = sum
	return true
}

func (m *magnitude) divide(divisor uint64) (remainder uint64) {
	for i := len(m) - 1; i >= 0; i-- {
		if m[i]|remainder != 0 {
			m[i], remainder = bits.Div64(remainder, m[i], divisor)
		}
	}
	return remainder
}

// shiftUp multiplies by 10^places.
func (m *magnitude) shiftUp(places int) bool {
	for ; places > 0; places -= wordDigits {
		if !m.multiplyAdd(value.Pow10[min(places, wordDigits)], 0) {
			return false
		}
	}
	return true
}

// shiftDown divides by 10^places, towards zero.
func (m *magnitude) shiftDown(places int) bool {
	var lost uint64
	for ; places > 0 && !m.isZero(); places -= wordDigits {
		lost |= m.divide(value.Pow10[min(places, wordDigits)])
	}
	return lost == 0
}

func (m *magnitude) digits() (count int) {
	rest := *m
	for ; !rest.isWord(); count += wordDigits {
		rest.divide(value.Pow10[wordDigits])
	}
	return count + digitsOfWord(rest[0])
}

func digitsOfWord(word uint64) int {
	guess := bits.Len64(word) * 1233 >> 12 // log10(2) is about 1233/4096
	if word >= value.Pow10[guess] {
		guess++
	}
	return guess
}

func (m *magnitude) appendDigits(dst []byte) []byte {
	rest, groups, count := *m, [4]uint64{}, 0
	for ; !rest.isWord(); count++ {
		groups[count] = rest.divide(value.Pow10[wordDigits])
	}
	dst = strconv.AppendUint(dst, rest[0], 10)
	for count--; count >= 0; count-- {
		var room [wordDigits]byte
		digits := strconv.AppendUint(room[:0], groups[count], 10)
		dst = append(appendZeros(dst, wordDigits-len(digits)), digits...)
	}
	return dst
}
