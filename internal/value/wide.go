package value

import (
	"math"
	"math/bits"
	"strconv"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/decimal256"
)

// A wide is a sign and a 256-bit magnitude, low word first: room for any Arrow
// integer or decimal. Unlike Arrow's own, its arithmetic reports loss and never allocates.
type wide struct {
	words    [4]uint64
	negative bool
}

// decimalLimits returns the powers of ten up to the greatest precision.
var decimalLimits = sync.OnceValue(func() *[decimal256.MaxPrecision + 1]wide {
	var limits [decimal256.MaxPrecision + 1]wide
	for precision := range limits {
		limits[precision].words[0] = 1
		limits[precision].shift(precision)
	}
	return &limits
})

func wideOfInt(n int64) wide { return wide{[4]uint64{magnitude(n)}, n < 0} }

// wideOfWords reads two's complement.
func wideOfWords(words [4]uint64) wide {
	w := wide{words, int64(words[3]) < 0}
	w.words = w.twosComplement()
	return w
}

// wideOfFloat returns f × 10^scale, if that is a whole number in range.
func wideOfFloat(f float64, scale int) (wide, bool) {
	if f == 0 || math.IsNaN(f) || math.IsInf(f, 0) {
		return wide{}, f == 0
	}
	fraction, twos := math.Frexp(math.Abs(f))
	mantissa := uint64(fraction * (1 << 53))
	zeros := bits.TrailingZeros64(mantissa)
	w := wide{[4]uint64{mantissa >> zeros}, f < 0}
	// What is left is odd, so only the twos in 10^scale can cancel a negative power of two.
	twos += zeros - 53 + scale
	ok := twos >= 0
	for ; ok && scale < 0; scale++ {
		ok = w.divide(5) == 0
	}
	for ; ok && scale > 0; scale -= wordDigits {
		step := min(scale, wordDigits)
		ok = w.multiplyAdd(Pow10[step]>>step, 0)
	}
	for ; ok && twos > 0; twos -= 63 {
		ok = w.multiplyAdd(1<<min(twos, 63), 0)
	}
	return w, ok
}

func (w *wide) isWord() bool { return w.words[1]|w.words[2]|w.words[3] == 0 }

func (w *wide) isZero() bool { return w.words[0] == 0 && w.isWord() }

// below compares magnitudes.
func (w *wide) below(limit *wide) bool {
	var borrow uint64
	for i := range w.words {
		_, borrow = bits.Sub64(w.words[i], limit.words[i], borrow)
	}
	return borrow != 0
}

func (w *wide) twosComplement() [4]uint64 {
	words := w.words
	if w.negative {
		var borrow uint64
		for i := range words {
			words[i], borrow = bits.Sub64(0, words[i], borrow)
		}
	}
	return words
}

// multiplyAdd reports whether the result is in range.
func (w *wide) multiplyAdd(factor, carry uint64) bool {
	for i := range w.words {
		high, low := bits.Mul64(w.words[i], factor)
		w.words[i], carry = bits.Add64(low, carry, 0)
		carry += high
	}
	return carry == 0
}

func (w *wide) divide(divisor uint64) (remainder uint64) {
	for i := len(w.words) - 1; i >= 0; i-- {
		if w.words[i]|remainder != 0 {
			w.words[i], remainder = bits.Div64(remainder, w.words[i], divisor)
		}
	}
	return remainder
}

// shift multiplies by 10^places and reports whether nothing was lost.
func (w *wide) shift(places int) bool {
	ok := true
	for ok && places != 0 && !w.isZero() {
		step := min(max(places, -wordDigits), wordDigits)
		if step > 0 {
			ok = w.multiplyAdd(Pow10[step], 0)
		} else {
			ok = w.divide(Pow10[-step]) == 0
		}
		places -= step
	}
	return ok
}

// appendDigits appends the magnitude.
func (w wide) appendDigits(dst []byte) []byte {
	if w.isWord() {
		return strconv.AppendUint(dst, w.words[0], 10)
	}
	low := w.divide(Pow10[wordDigits])
	return appendPadded(w.appendDigits(dst), low, wordDigits)
}

// appendPadded appends the last width digits of n.
func appendPadded(dst []byte, n uint64, width int) []byte {
	dst = append(dst, "0000000000000000000"[:width]...)
	for i := len(dst) - 1; i >= len(dst)-width; i-- {
		dst[i] += byte(n % 10)
		n /= 10
	}
	return dst
}
