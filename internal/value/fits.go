package value

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/vector"
)

// Fits is the set of types in which every cell seen so far keeps its value.
// Combine two with &. Zero is text alone.
type Fits uint32

const (
	fitsInteger Fits = 1 << iota
	fitsDouble
	fitsBoolean
	fitsDate
	fitsMicros
	fitsNanos
	fitsZonedMicros
	fitsZonedNanos
	// onlyWords stays set while every cell is NaN or inf, which are numbers only among numbers.
	onlyWords
)

// FitsAll is the Fits of no cells at all.
const FitsAll = ^Fits(0)

// fitTypes has the type of each bit of a Fits, the preferred first.
var fitTypes = [...]arrow.DataType{
	arrow.PrimitiveTypes.Int64,
	arrow.PrimitiveTypes.Float64,
	arrow.FixedWidthTypes.Boolean,
	arrow.FixedWidthTypes.Date32,
	&arrow.TimestampType{Unit: arrow.Microsecond},
	&arrow.TimestampType{Unit: arrow.Nanosecond},
	&arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	&arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "UTC"},
}

// Type returns the type to store the column in.
func (f Fits) Type() arrow.DataType {
	for bit, t := range fitTypes {
		if f&(1<<bit) != 0 && f&onlyWords == 0 {
			return t
		}
	}
	return arrow.BinaryTypes.String
}

// FitsOfType returns the types that Convert can take every value of t to.
func FitsOfType(t arrow.DataType) Fits {
	switch t := Storage(t).(type) {
	case *arrow.NullType:
		return FitsAll
	case *arrow.Int8Type, *arrow.Int16Type, *arrow.Int32Type, *arrow.Uint8Type, *arrow.Uint16Type, *arrow.Uint32Type:
		return fitsInteger | fitsDouble
	case *arrow.Int64Type:
		return fitsInteger
	case *arrow.Float16Type, *arrow.Float32Type, *arrow.Float64Type:
		return fitsDouble
	case *arrow.BooleanType:
		return fitsBoolean
	case *arrow.Date32Type:
		return fitsDate
	case *arrow.TimestampType:
		return timestampFits(t.Unit != arrow.Nanosecond, t.Unit == arrow.Nanosecond, t.TimeZone != "")
	}
	return 0
}

// FitsOf narrows sofar to the types in which every cell of text keeps its value.
func FitsOf(text vector.Text, sofar Fits) Fits {
	var coefficients [256]int64
	var scales [len(coefficients)]uint8
	for spans := range slices.Chunk(text.Spans, len(scales)) {
		if sofar&(fitsInteger|fitsDouble) != 0 {
			kernel.Numerals(coefficients[:], scales[:], text.Data, spans)
		} else {
			scales = noNumerals
		}
		for row, scale := range scales[:len(spans)] {
			if scale != kernel.NoNumeral {
				sofar &= numeralFits[min(scale, 1)]
			} else if span := spans[row]; span != kernel.Missing && sofar&^onlyWords != 0 {
				sofar &= fitsOfSpan(text.Data, span, sofar)
			}
		}
		if sofar&^onlyWords == 0 {
			return 0
		}
	}
	return sofar
}

var (
	noNumerals  = [256]uint8(bytes.Repeat([]byte{kernel.NoNumeral}, 256))
	numeralFits = [...]Fits{fitsInteger | fitsDouble, fitsDouble}
)

func fitsOfSpan(data []byte, span kernel.Span, sofar Fits) Fits {
	if w := windowAt(data, span); w != nil && sofar&(fitsInteger|fitsDouble) != 0 {
		return w.fits(span.In(data))
	}
	return fitsOfCell(span.In(data))
}

func (w *window) fits(cell []byte) Fits {
	if n, ok := w.integer(len(cell)); ok && isSafeInteger(n) {
		return fitsInteger | fitsDouble
	} else if ok {
		return fitsInteger
	}
	if _, ok := w.double(len(cell)); ok {
		return fitsDouble
	}
	return fitsOfCell(cell)
}

func fitsOfCell(cell []byte) Fits {
	if len(cell) >= dateLength && cell[4] == '-' && cell[7] == '-' {
		return fitsOfDate(cell)
	}
	switch string(cell) {
	case "true", "false", "True", "False", "TRUE", "FALSE":
		return fitsBoolean
	case "NaN", "nan", "inf", "-inf", "Inf", "-Inf", "Infinity", "-Infinity":
		return fitsDouble | onlyWords
	}
	return fitsOfNumber(cell)
}

func fitsOfNumber(cell []byte) (fits Fits) {
	plain, whole := spelling(cell)
	if !plain {
		return 0
	}
	n, _ := ParseNumber(cell)
	if whole && string(cell) != "-0" {
		// A longer run of digits is an identifier, even where a double happens to hold it.
		integer, ok := n.Int64(0)
		switch {
		case !ok:
			return 0
		case !isSafeInteger(integer):
			return fitsInteger
		}
		fits = fitsInteger
	}
	if n.Digits <= doubleDigits && n.Exponent > -300 && n.Exponent < 290 {
		return fits | fitsDouble
	}
	if f, verdict := ParseDouble(cell); verdict == OK && spells(n, f, 64) {
		return fits | fitsDouble
	}
	return fits
}

func isSafeInteger(n int64) bool { return magnitude(n) <= 1<<53 }

// spelling reports whether cell is a number as programs write one, and whether
// it is digits alone. Anything else may be a code: a plus (+15551234), a leading
// zero (0033), a space, or an exponent with neither point nor sign (0E8, 2310009E13).
func spelling(cell []byte) (plain, whole bool) {
	c := cursor{rest: cell}
	c.skip('-')
	before := c.while(isDigit)
	point := c.skip('.')
	c.require(len(before) < 2 || before[0] != '0')
	c.require(point && len(c.while(isDigit)) > 0 || !point && len(before) > 0)
	if c.done() {
		return true, !point
	}
	c.require(point || len(before) == 1 && len(c.rest) > 1 && !isDigit(c.rest[1]))
	c.exponent()
	return c.done(), false
}

// spells reports whether writing f, the float nearest to n, gives n back. Neither is zero.
func spells(n Decimal, f float64, bits int) bool {
	var room [32]byte
	shortest := strconv.AppendFloat(room[:0], math.Abs(f), 'e', -1, bits)
	var digits int
	var coefficient uint64
	for _, c := range shortest[:bytes.IndexByte(shortest, 'e')] {
		if c != '.' {
			digits, coefficient = digits+1, coefficient*10+uint64(c-'0')
		}
	}
	return digits == n.Digits && coefficient == n.Coefficient
}

func fitsOfDate(cell []byte) Fits {
	t, verdict := ParseTimestamp(cell)
	switch {
	case verdict != OK || !isDigit(cell[9]) || cell[len(cell)-1] <= ' ':
		return 0
	case len(cell) == dateLength:
		return fitsDate
	case t.Zoned && !isUTC(cell):
		return 0 // a timestamp column would keep the instant but lose the local time
	}
	_, nanos := t.ticks(arrow.Nanosecond)
	return timestampFits(t.Nanos%1000 == 0, nanos, t.Zoned)
}

func isUTC(cell []byte) bool {
	offset := bytes.LastIndexAny(cell[dateLength:], "+-")
	return offset < 0 || len(bytes.Trim(cell[dateLength+offset+1:], "0:")) == 0
}

func timestampFits(micros, nanos, zoned bool) (fits Fits) {
	if micros {
		fits |= fitsMicros | fitsZonedMicros
	}
	if nanos {
		fits |= fitsNanos | fitsZonedNanos
	}
	if zoned {
		return fits &^ (fitsMicros | fitsNanos)
	}
	return fits & (fitsMicros | fitsNanos)
}
