package value

import (
	"math"
	"math/bits"
)

// doubleDigits is how many decimal digits always survive a trip through a double.
const doubleDigits = 15

// quotient is correctly rounded for up to doubleDigits digits, since both operands are then exact.
func quotient(coefficient uint64, scale int, negative bool) float64 {
	return withSign(float64(int64(coefficient))/float64(Pow10[scale]), negative)
}

// withSign does not branch, since signs in a column are often random.
func withSign(size float64, negative bool) float64 {
	var sign uint64
	if negative {
		sign = 1 << 63
	}
	return math.Float64frombits(math.Float64bits(size) | sign)
}

// shortestDouble returns the double nearest to coefficient × 10^-scale, and true
// only if writing that double gives these digits back. It says false in a close
// call. That is several times faster than parsing, writing and comparing.
func shortestDouble(coefficient uint64, scale int, negative bool) (float64, bool) {
	if coefficient < Pow10[doubleDigits] {
		return quotient(coefficient, scale, negative), true
	}
	// Divide to 64 bits: the 53 of a double and 11 more.
	up, down := bits.LeadingZeros64(coefficient), bits.LeadingZeros64(Pow10[scale])
	high, low, divisor, exponent := coefficient<<up, uint64(0), Pow10[scale]<<down, down-up-64
	if high >= divisor {
		high, low, exponent = high>>1, high<<63, exponent+1
	}
	exact, rest := bits.Div64(high, low, divisor)
	const half, margin = 1 << 10, 1e-3
	mantissa := exact>>11 + exact>>10&1

	// In units of the last of the 64 bits, whatever lies within half of the double rounds to it.
	off := float64(int64(exact-mantissa<<11)) + float64(int64(rest>>1))/float64(int64(divisor>>1))
	step := 2 * float64(int64(exact>>1)) / float64(coefficient) // between one last digit and the next
	last := float64(int64(coefficient % 10))
	nearest := math.Abs(off) < min(step/2, half)-margin
	noneShorter := off-last*step < -half-margin && off+(10-last)*step > half+margin

	size := math.Float64frombits(uint64(exponent+11+1074)<<52 + mantissa)
	return withSign(size, negative), nearest && noneShorter && mantissa < 1<<53
}
