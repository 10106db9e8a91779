package value

import (
	"bytes"
	"math/bits"
)

// wordDigits is how many decimal digits always fit in a uint64.
const wordDigits = 19

// Pow10 lists the powers of ten that fit in a uint64.
var Pow10 = [wordDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// A Decimal is an exact decimal of any length: its significant digits × 10^Exponent.
// It borrows the cell it was read from.
type Decimal struct {
	Negative bool
	// Digits counts the digits from the first to the last that is not zero. Zero has none.
	Digits int
	// Coefficient holds those digits if there are at most 19.
	Coefficient uint64
	Exponent    int

	significant []byte // the digits, perhaps with a point among them
}

// ParseNumber reads a decimal number with an optional sign, point and exponent.
// Digits with commas among them are Ambiguous.
func ParseNumber(cell []byte) (Decimal, Verdict) {
	c := cursor{rest: trim(cell)}
	n := Decimal{Negative: c.sign()}
	text := c.rest
	first, last, point, i := -1, -1, -1, 0
	var running uint64
	for ; i < len(text); i++ {
		if digit := text[i] - '0'; digit <= 9 {
			running = running*10 + uint64(digit)
			if digit != 0 {
				if first < 0 {
					first = i
				}
				last, n.Coefficient = i, running
			}
		} else if text[i] == '.' && point < 0 {
			point = i
		} else {
			break
		}
	}
	c.rest = text[i:]
	c.require(i > 1 || i == 1 && point < 0)
	exponent := c.exponent()
	if !c.done() {
		return Decimal{}, whyNotNumber(text)
	}
	if first >= 0 {
		if point < 0 {
			point = i
		}
		n.place(text, first, last, point)
		n.Exponent += exponent
	}
	return n, OK
}

func (c *cursor) exponent() int {
	if !c.skip('e') && !c.skip('E') {
		return 0
	}
	if c.sign() {
		return -c.digits(1, 9)
	}
	return c.digits(1, 9)
}

// place records where the significant digits lie in relation to the point.
func (n *Decimal) place(text []byte, first, last, point int) {
	n.significant, n.Digits, n.Exponent = text[first:last+1], last+1-first, point-last
	if last < point {
		n.Exponent--
	} else if first < point {
		n.Digits--
	}
}

func whyNotNumber(text []byte) Verdict {
	c := cursor{rest: text}
	c.while(func(b byte) bool { return isDigit(b) || b == ',' || b == '.' })
	if c.done() && bytes.IndexByte(text, ',') > 0 && isDigit(text[0]) && isDigit(text[len(text)-1]) {
		return Ambiguous
	}
	return Unfit
}

// Scale returns how many digits n needs after the point.
func (n Decimal) Scale() int { return max(0, -n.Exponent) }

// AppendDigits appends the significant digits.
func (n Decimal) AppendDigits(dst []byte) []byte {
	whole, fraction, _ := bytes.Cut(n.significant, []byte{'.'})
	return append(append(dst, whole...), fraction...)
}

// Int64 returns n × 10^scale, if that is a whole number in range.
func (n Decimal) Int64(scale int) (int64, bool) {
	if n.Digits == 0 {
		return 0, true
	}
	shift := n.Exponent + scale
	if shift < 0 || n.Digits+shift > wordDigits {
		return 0, false
	}
	return signed(n.Coefficient*Pow10[shift], n.Negative)
}

func (n Decimal) wide(scale int) (wide, bool) {
	w := wide{negative: n.Negative}
	if n.Digits <= wordDigits {
		w.words[0] = n.Coefficient
	} else {
		for _, c := range n.significant {
			if c != '.' && !w.multiplyAdd(10, uint64(c-'0')) {
				return wide{}, false
			}
		}
	}
	ok := w.shift(n.Exponent + scale)
	return w, ok
}

func signed(magnitude uint64, negative bool) (int64, bool) {
	if negative {
		return -int64(magnitude), magnitude <= 1<<63
	}
	return int64(magnitude), magnitude < 1<<63
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

// product returns n × factor, if that is in range.
func product(n int64, factor uint64) (int64, bool) {
	high, low := bits.Mul64(magnitude(n), factor)
	result, ok := signed(low, n < 0)
	return result, ok && high == 0
}
