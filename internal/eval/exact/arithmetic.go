package exact

import (
	"cmp"
	"math/big"

	"github.com/tenon/tenon/internal/value"
)

// The operations that return a bool report whether the result is within the limits.

// Negate returns -n.
func (n Number) Negate() Number {
	if n != (Number{}) {
		n[3] ^= signBit
	}
	return n
}

// Abs returns the size of n.
func (n Number) Abs() Number {
	n[3] &^= signBit
	return n
}

// align gives both the lower of their exponents.
func align(p, q *parts) bool {
	if p.exponent < q.exponent {
		p, q = q, p
	}
	fits := p.shiftUp(p.exponent - q.exponent)
	p.exponent = q.exponent
	return fits
}

// Compare returns -1, 0 or 1 as n is less than, equal to or greater than other.
func (n Number) Compare(other Number) int {
	sign := n.Sign()
	if sign != other.Sign() || sign == 0 {
		return cmp.Compare(sign, other.Sign())
	}
	if x, y, _, ok := alignWords(&n, &other); ok {
		_, below := x.subtract(y)
		_, above := y.subtract(x)
		return sign * (int(above) - int(below))
	}
	p, q := n.parts(), other.parts()
	if higher := cmp.Compare(p.exponent, q.exponent); !align(&p, &q) {
		return sign * higher
	}
	return sign * p.compare(&q.magnitude)
}

// Add returns n + other.
func (n Number) Add(other Number) (Number, bool) {
	if x, y, exponent, ok := alignWords(&n, &other); ok {
		return addPairs(x, y, exponent, n[3]&signBit, other[3]&signBit), true
	}
	if sum, ok := add(n.parts(), other.parts()); ok {
		return sum, true
	}
	return add(n.Normal().parts(), other.Normal().parts())
}

func add(p, q parts) (Number, bool) {
	switch {
	case p.isZero():
		p = q
	case q.isZero():
	case !align(&p, &q):
		return Number{}, false
	case p.negative == q.negative:
		if !p.add(&q.magnitude) {
			return Number{}, false
		}
	case p.compare(&q.magnitude) < 0:
		p, q = q, p
		fallthrough
	default:
		p.subtract(&q.magnitude)
	}
	return p.number()
}

// Subtract returns n - other.
func (n Number) Subtract(other Number) (Number, bool) { return n.Add(other.Negate()) }

// Multiply returns n × other.
func (n Number) Multiply(other Number) (Number, bool) {
	p, q := n.parts(), other.parts()
	p.exponent, p.negative = p.exponent+q.exponent, p.negative != q.negative
	if p.multiply(&q.magnitude) {
		return p.number()
	}
	return fromBig(new(big.Int).Mul(n.big(0), other.big(0)), p.exponent)
}

// Modulo returns what is left of n once divided by other, which is not zero. It has the sign of n.
func (n Number) Modulo(other Number) (Number, bool) {
	p, q := n.parts(), other.parts()
	if align(&p, &q) && q.isWord() {
		p.magnitude = magnitude{p.divide(q.magnitude[0])}
		return p.number()
	}
	return fromBig(new(big.Int).Rem(n.big(p.exponent-n.parts().exponent), other.big(p.exponent-other.parts().exponent)), p.exponent)
}

// Round rounds to so many places after the point, and halves away from zero.
func (n Number) Round(places int) (Number, bool) {
	p := n.parts()
	if dropped := -places - p.exponent; dropped > 0 {
		p.shiftDown(dropped - 1)
		p.multiplyAdd(1, 5)
		p.divide(10)
		p.exponent = -places
	}
	return p.number()
}

// big returns n's signed magnitude × 10^-places, where places is not above zero.
func (n Number) big(places int) *big.Int {
	p := n.parts()
	z, _ := new(big.Int).SetString(string(appendZeros(p.appendDigits(nil), -places)), 10)
	return z.Mul(z, big.NewInt(int64(n.Sign())))
}

func fromBig(z *big.Int, exponent int) (Number, bool) {
	d, _ := value.ParseNumber(z.Append(nil, 10))
	d.Exponent += exponent
	return FromDecimal(d)
}
