// Package exact is decimal arithmetic that never rounds, on values of a fixed
// size that need no allocation. It is the general path behind eval's vectors of int64.
package exact

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/value"
)

// A Number holds MaxDigits significant digits, the last of them at most MaxExponent places from the point.
const (
	MaxDigits   = 70
	MaxExponent = 1000
)

// A Number is a magnitude times a power of ten: 240 bits of the one, low word
// first, then 15 of the other, then the sign. One value may have several forms;
// Normal picks one. The zero Number is 0.
type Number [4]uint64

// parts is a Number with room to work in.
type parts struct {
	magnitude
	exponent int
	negative bool
}

const (
	topBits = 48
	signBit = 1 << 63
)

func (n *Number) exponent() int { return int(int64(n[3]<<1) >> (topBits + 1)) }

func topWord(exponent int, sign uint64) uint64 { return uint64(exponent)<<(topBits+1)>>1 | sign }

func (n Number) parts() parts {
	return parts{magnitude{n[0], n[1], n[2], n[3] & (1<<topBits - 1)}, n.exponent(), int64(n[3]) < 0}
}

func (p parts) pack() Number {
	top := p.magnitude[3] | topWord(p.exponent, 0)
	if p.negative {
		top |= signBit
	}
	return Number{p.magnitude[0], p.magnitude[1], p.magnitude[2], top}
}

// number reports whether p is within the limits, which depends on its value and not on its form.
func (p parts) number() (Number, bool) {
	if p.isZero() {
		return Number{}, true
	}
	if p.magnitude[3] != 0 || max(p.exponent, -p.exponent) > MaxExponent-MaxDigits {
		if p.normalize(); p.digits() > MaxDigits || max(p.exponent, -p.exponent) > MaxExponent {
			return Number{}, false
		}
	}
	return p.pack(), true
}

// normalize drops trailing zeros.
func (p *parts) normalize() {
	for _, step := range [...]int{8, 1} {
		for p.magnitude[0]&(1<<step-1) == 0 && !p.isZero() {
			shorter := p.magnitude
			if shorter.divide(value.Pow10[step]) != 0 {
				break
			}
			p.magnitude, p.exponent = shorter, p.exponent+step
		}
	}
}

// Scaled returns n × 10^-scale.
func Scaled(n int64, scale int) Number {
	if n == 0 {
		return Number{}
	}
	sign := uint64(n >> 63)
	return Number{uint64(n) ^ sign - sign, 0, 0, topWord(-scale, sign&signBit)}
}

// FromWords returns a two's complement integer, low word first, times 10^-scale.
func FromWords(words [4]uint64, scale int) (Number, bool) {
	p := parts{words, -scale, int64(words[3]) < 0}
	if p.negative {
		p.magnitude = magnitude{}
		p.subtract((*magnitude)(&words))
	}
	return p.number()
}

// FromDecimal returns a number that was read from text.
func FromDecimal(d value.Decimal) (Number, bool) {
	p := parts{magnitude{d.Coefficient}, d.Exponent, d.Negative}
	if d.Digits > MaxDigits {
		return Number{}, false
	}
	if d.Digits > wordDigits {
		var room [MaxDigits]byte
		p.magnitude = magnitude{}
		for _, digit := range d.AppendDigits(room[:0]) {
			p.multiplyAdd(10, uint64(digit-'0'))
		}
	}
	return p.number()
}

// Shortest returns the shortest decimal that reads back as f, unless f is NaN or infinite.
func Shortest(f float64) (Number, bool) {
	var room [32]byte
	d, verdict := value.ParseNumber(strconv.AppendFloat(room[:0], f, 'e', -1, 64))
	n, ok := FromDecimal(d)
	return n, ok && verdict == value.OK
}

// Normal returns the one form that n shares with every Number of its value.
func (n Number) Normal() Number {
	p := n.parts()
	p.normalize()
	return p.pack()
}

// Scale returns how many digits n needs after the point.
func (n Number) Scale() int { return max(0, -n.Normal().parts().exponent) }

// Sign returns -1, 0 or 1.
func (n Number) Sign() int {
	if n[0]|n[1]|n[2]|n[3] == 0 {
		return 0
	}
	return int(int64(n[3])>>63) | 1
}

// Floor returns the greatest int64 that is at most n × 10^scale, or failing that the least of all, and whether it equals it.
func (n Number) Floor(scale int) (floor int64, equal bool) {
	p := n.parts()
	fits, whole := true, true
	if places := p.exponent + scale; places >= 0 {
		fits = p.shiftUp(places)
	} else {
		whole = p.shiftDown(-places)
	}
	size := p.magnitude[0]
	switch fits = fits && p.isWord(); {
	case !p.negative && fits && size <= math.MaxInt64:
		return int64(size), whole
	case !p.negative:
		return math.MaxInt64, false
	case fits && whole && size <= 1<<63:
		return -int64(size), true
	case fits && size < 1<<63:
		return -int64(size) - 1, false
	}
	return math.MinInt64, false
}

// Key returns a word that never falls as n grows. It tells apart numbers that differ in their first 15 digits.
func (n Number) Key() int64 {
	const kept = 15
	first, exponent := n[0], n.exponent()
	if n[1]|n[2]|n[3]<<(64-topBits) != 0 {
		p := n.parts()
		dropped := p.digits() - kept
		p.shiftDown(dropped)
		first, exponent = p.magnitude[0], exponent+dropped
	}
	digits := digitsOfWord(first)
	first = first * value.Pow10[max(kept-digits, 0)] / value.Pow10[max(digits-kept, 0)]
	return int64(n.Sign()) * (int64(exponent+digits+MaxExponent)*1e15 + int64(first))
}

// Float returns the nearest double, which may be infinite.
func (n Number) Float() float64 {
	p := n.parts()
	if scale := -p.exponent; p.isWord() && 0 <= scale && scale <= wordDigits {
		return float64(n.Sign()) * quotient(p.magnitude[0], value.Pow10[scale])
	}
	var room [MaxDigits + 20]byte
	text := strconv.AppendInt(append(p.appendDigits(room[:0]), 'e'), int64(p.exponent), 10)
	f, _ := strconv.ParseFloat(mem.Borrow(text), 64)
	return float64(n.Sign()) * f
}

// quotient returns the double nearest to a / b.
func quotient(a, b uint64) float64 {
	if a < 1<<53 {
		return float64(a) / float64(b) // a power of ten in a word is a double
	}
	up, down := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	q, rest := bits.Div64(a<<up>>1, a<<up<<63, b<<down)
	if rest != 0 {
		q |= 1 // so that what is just above a half is not taken for one
	}
	return math.Ldexp(float64(q), down-up-63)
}

// CompareFloat compares n with the exact value of f, which is not NaN.
func (n Number) CompareFloat(f float64) int {
	if math.IsInf(f, 0) {
		return -int(math.Copysign(1, f))
	}
	p := n.parts()
	if scale := -p.exponent; p.isWord() && 0 <= scale && scale <= wordDigits && f != 0 && n.Sign() != 0 && p.negative == (f < 0) {
		// Compare the magnitude with the double's mantissa × 10^scale × 2^twos, in integers.
		fraction, twos := math.Frexp(math.Abs(f))
		other := magnitude{uint64(fraction * (1 << 53))}
		other.shiftUp(scale)
		if twos -= 53; max(twos, -twos) < 126 {
			smaller := &other
			if twos < 0 {
				smaller, twos = &p.magnitude, -twos
			}
			smaller.multiplyAdd(1<<(twos/2), 0)
			smaller.multiplyAdd(1<<(twos-twos/2), 0)
			return n.Sign() * p.compare(&other)
		}
	}
	if f == 0 {
		return n.Sign()
	}
	rat, _ := new(big.Rat).SetString(n.String())
	return rat.Cmp(new(big.Rat).SetFloat64(f))
}

// MaxLength is the most bytes that Append adds.
const MaxLength = MaxDigits + MaxExponent + 3

// Append appends n in plain digits, with no trailing zeros after the point.
func (n Number) Append(dst []byte) []byte {
	p := n.Normal().parts()
	var room [MaxDigits + wordDigits]byte
	digits := p.appendDigits(room[:0])
	if p.negative {
		dst = append(dst, '-')
	}
	switch point := len(digits) + p.exponent; {
	case p.exponent >= 0:
		return appendZeros(append(dst, digits...), p.exponent)
	case point > 0:
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	default:
		return append(appendZeros(append(dst, "0."...), -point), digits...)
	}
}

func (n Number) String() string { return string(n.Append(nil)) }

func appendZeros(dst []byte, count int) []byte {
	for range count {
		dst = append(dst, '0')
	}
	return dst
}
