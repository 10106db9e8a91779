package value

import (
	"bytes"
	"strconv"

	"github.com/tenon/tenon/internal/mem"
)

// A Verdict says how reading or converting one cell went.
//
// The Parse functions that return one ignore spaces round the cell and do not allocate.
type Verdict uint8

const (
	// OK is a cell that has its value.
	OK Verdict = iota
	// Unfit is a cell that is not of the kind asked for.
	Unfit
	// Ambiguous is a cell that could be read two ways, such as 03/04/2024 or 1,234.
	Ambiguous
	// Inexact is a real value that the type asked for cannot hold, such as 2.5 as an integer.
	Inexact
)

// ParseBoolean reads true, false, t, f, yes, no, y, n, 1 and 0, in any case.
func ParseBoolean(cell []byte) (bool, Verdict) {
	cell = trim(cell)
	switch {
	case isOneOf(cell, "true", "t", "yes", "y", "1"):
		return true, OK
	case isOneOf(cell, "false", "f", "no", "n", "0"):
		return false, OK
	}
	return false, Unfit
}

// ParseDouble reads what ParseNumber does as the nearest double, and also NaN
// and the infinities. A number beyond the range of doubles is Inexact.
func ParseDouble(cell []byte) (float64, Verdict) { return parseFloat(cell, 64) }

func parseFloat(cell []byte, bits int) (float64, Verdict) {
	cell = trim(cell)
	n, verdict := ParseNumber(cell)
	switch {
	case verdict != OK && !isOneOf(cell, "nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"):
		return 0, verdict
	case verdict == OK && bits == 64 && n.Digits <= doubleDigits && n.Exponent <= 0 && -n.Exponent < len(Pow10):
		return quotient(n.Coefficient, -n.Exponent, n.Negative), OK
	}
	f, err := strconv.ParseFloat(mem.Borrow(cell), bits)
	if err != nil || f == 0 && n.Digits > 0 {
		return 0, Inexact
	}
	return f, OK
}

// isOneOf reports whether cell is one of the lower-case words, in any case.
func isOneOf(cell []byte, words ...string) bool {
	for _, word := range words {
		if len(cell) == len(word) && bytes.EqualFold(cell, []byte(word)) {
			return true
		}
	}
	return false
}

func trim(cell []byte) []byte {
	if len(cell) > 0 && cell[0] > ' ' && cell[len(cell)-1] > ' ' {
		return cell
	}
	return bytes.Trim(cell, " \t\r\n")
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// A cursor takes a cell apart from the left. Once a step fails, failed stays set.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) done() bool { return !c.failed && len(c.rest) == 0 }

func (c *cursor) peek() byte {
	if len(c.rest) == 0 {
		return 0
	}
	return c.rest[0]
}

func (c *cursor) skip(b byte) bool {
	if len(c.rest) == 0 || c.rest[0] != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *cursor) require(ok bool) { c.failed = c.failed || !ok }

// sign takes an optional sign and reports whether it is a minus.
func (c *cursor) sign() bool { return !c.skip('+') && c.skip('-') }

// digits takes a whole number of least to most digits.
func (c *cursor) digits(least, most int) (n int) {
	i := 0
	for ; i < most && i < len(c.rest) && isDigit(c.rest[i]); i++ {
		n = n*10 + int(c.rest[i]-'0')
	}
	c.rest = c.rest[i:]
	c.require(i >= least)
	return n
}

// nanos takes the digits of a fraction of a second.
func (c *cursor) nanos() int {
	before := len(c.rest)
	n := c.digits(1, 9)
	n *= int(Pow10[9-(before-len(c.rest))])
	c.skipAll('0')
	return n
}

func (c *cursor) skipAll(b byte) {
	for c.peek() == b {
		c.rest = c.rest[1:]
	}
}

func (c *cursor) while(accept func(byte) bool) (taken []byte) {
	i := 0
	for i < len(c.rest) && accept(c.rest[i]) {
		i++
	}
	taken, c.rest = c.rest[:i], c.rest[i:]
	return taken
}
