package exact

import (
	"math/bits"

	"github.com/tenon/tenon/internal/value"
)

// A pair is a magnitude of two words. It holds the sum of any two numbers that were once doubles of like size, and stays in registers.
type pair struct{ high, low uint64 }

func (p pair) subtract(q pair) (difference pair, borrow uint64) {
	difference.low, borrow = bits.Sub64(p.low, q.low, 0)
	difference.high, borrow = bits.Sub64(p.high, q.high, borrow)
	return difference, borrow
}

// alignWords gives two magnitudes the lower of their exponents, if each is one word and they are near each other and far from the limits.
func alignWords(m, n *Number) (x, y pair, exponent int, ok bool) {
	e, f := m.exponent(), n.exponent()
	exponent = min(e, f)
	if m[1]|m[2]|n[1]|n[2]|(m[3]|n[3])<<(64-topBits) != 0 || max(e, f)-exponent >= wordDigits || max(exponent, -exponent) > MaxExponent-MaxDigits {
		return x, y, 0, false
	}
	x.high, x.low = bits.Mul64(m[0], value.Pow10[e-exponent])
	y.high, y.low = bits.Mul64(n[0], value.Pow10[f-exponent])
	return x, y, exponent, true
}

// addPairs takes magnitudes with a bit to spare, and their sign bits.
func addPairs(x, y pair, exponent int, xSign, ySign uint64) Number {
	if xSign == ySign {
		y, _ = pair{}.subtract(y)
	}
	sum, _ := x.subtract(y)
	flip := uint64(int64(sum.high) >> 63)
	if sum, _ = (pair{sum.high ^ flip, sum.low ^ flip}).subtract(pair{flip, flip}); sum == (pair{}) {
		return Number{}
	}
	return Number{sum.low, sum.high, 0, topWord(exponent, xSign^flip&signBit)}
}
