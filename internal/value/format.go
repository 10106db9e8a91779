package value

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// Format returns each value as text that loses nothing of it. Missing values stay missing.
func Format(a *mem.Arena, v vector.Vector, t arrow.DataType) vector.Text {
	return formatter{arena: a}.text(v, t)
}

// FormatJSON returns each value as JSON. A missing value, and the Blank of the result, is null.
func FormatJSON(a *mem.Arena, v vector.Vector, t arrow.DataType) vector.Text {
	return formatter{arena: a}.json(v, t)
}

// FormatKey is Format with -0.0 written as 0.0, so that two values of one type
// are equal exactly when their text is.
func FormatKey(a *mem.Arena, v vector.Vector, t arrow.DataType) vector.Text {
	return formatter{arena: a, oneZero: true}.text(v, t)
}

type formatter struct {
	arena   *mem.Arena
	oneZero bool
}

func (f formatter) text(v vector.Vector, t arrow.DataType) vector.Text {
	a := f.arena
	v = Plain(a, v)
	if _, missing := v.(vector.Nulls); missing || Family(t) == Text {
		return vector.ToText(a, v)
	}
	if taken, ok := repeats(v); ok {
		return vector.ToText(a, vector.Taken{From: f.text(taken.From, t), Selection: taken.Selection})
	}
	switch {
	case isUUID(t):
		return vector.Respell(a, vector.ToText(a, v), 3, appendUUID)
	case Family(t) == Binary:
		return vector.Respell(a, vector.ToText(a, v), len(`\x00`), appendBinary)
	case Family(t) == Boolean:
		return booleanText(a, v)
	}
	values := vector.ToArrow(a, v, Storage(t))
	text := f.array(values)
	for row := range vector.NullRows(values) {
		text.Spans[row] = kernel.Missing
	}
	return text
}

// array writes anything for a missing row.
func (f formatter) array(v arrow.Array) vector.Text {
	a, t := f.arena, v.DataType()
	switch family := Family(t); {
	case family == Nested:
		return f.nested(v)
	case family != Number:
		return spellEach(a, Integers(a, v), longestScalar, timeSpeller(t))
	case t.ID() == arrow.UINT64:
		return spellEach(a, vector.Values[uint64](v), longestScalar, appendUnsigned)
	case arrow.IsInteger(t.ID()):
		return integerText(a, Integers(a, v))
	case arrow.IsFloating(t.ID()):
		return f.floats(v)
	}
	return decimalText(a, v)
}

// longestScalar is room for any integer, float, date, time or duration, and for whole-word stores behind it.
const longestScalar = 64

// spellEach makes a cell of each value, which spell writes in 1 to longest bytes.
func spellEach[T any](a *mem.Arena, values []T, longest int, spell func([]byte, T) []byte) vector.Text {
	spans := mem.Make[kernel.Span](a, len(values))[:len(values)]
	data := mem.Make[byte](a, 10*len(values))[:0]
	for row, value := range values {
		start := len(data)
		if cap(data)-start < longest+mem.Slack {
			data = mem.Extend(a, data, longest)
		}
		data = spell(data, value)
		spans[row] = kernel.NewSpan(start, len(data)-start)
	}
	return vector.Text{Data: data, Spans: spans}
}

// integerText is spellEach with no call for the usual number of up to eight digits.
func integerText(a *mem.Arena, values []int64) vector.Text {
	const longest = len("-9223372036854775808")
	spans := mem.Make[kernel.Span](a, len(values))[:len(values)]
	data, end := mem.Make[byte](a, longest*len(values)+longestScalar), 0
	for row, n := range values {
		var length int
		if uint64(n) < 1e8 {
			var digits uint64
			digits, length = withoutLeadingZeros(eightDigits(uint64(n)))
			binary.LittleEndian.PutUint64(data[end:end+8], digits|Zeros)
		} else {
			length = len(appendInteger(data[end:end], n))
		}
		spans[row] = kernel.NewSpan(end, length)
		end += length
	}
	return vector.Text{Data: data[:end], Spans: spans}
}

func booleanText(a *mem.Arena, v vector.Vector) vector.Text {
	taken, ok := v.(vector.Taken)
	if !ok {
		taken = vector.Taken{From: v, Selection: vector.Range(a, 0, v.Len())}
	}
	values := taken.From.(vector.Array).Array.(*array.Boolean)
	text := vector.Text{Data: mem.Copy(a, []byte("truefalse")), Spans: mem.Make[kernel.Span](a, v.Len())}
	for i, row := range taken.Rows {
		switch {
		case row == vector.NoRow || values.IsNull(int(row)):
			text.Spans[i] = kernel.Missing
		case values.Value(int(row)):
			text.Spans[i] = kernel.NewSpan(0, len("true"))
		default:
			text.Spans[i] = kernel.NewSpan(len("true"), len("false"))
		}
	}
	return text
}

func (f formatter) floats(v arrow.Array) vector.Text {
	spell := appendDouble
	if v.DataType().ID() != arrow.FLOAT64 {
		spell = func(dst []byte, x float64) []byte { return appendFloat(dst, x, 32) }
	}
	if signed := spell; f.oneZero {
		spell = func(dst []byte, x float64) []byte {
			if x == 0 {
				return signed(dst, 0)
			}
			return signed(dst, x)
		}
	}
	return spellEach(f.arena, Floats(f.arena, v), longestScalar, spell)
}

func decimalText(a *mem.Arena, v arrow.Array) vector.Text {
	at, scale := widesOf(a, v), scaleOf(v.DataType())
	// The scale of NumberType is only room: nobody wrote those zeros.
	trimmed := arrow.TypeEqual(v.DataType(), NumberType)
	var small [][2]uint64
	if v.DataType().ID() == arrow.DECIMAL128 && 0 < scale && scale <= 8 {
		small = vector.Values[[2]uint64](v)
	}
	return spellEach(a, vector.Range(a, 0, v.Len()).Rows, 2*longestScalar, func(dst []byte, row uint32) []byte {
		if small != nil && int64(small[row][1]) == int64(small[row][0])>>63 {
			dst = appendSmallDecimal(dst, int64(small[row][0]), scale)
		} else {
			dst = appendDecimal(dst, at(int(row)), scale)
		}
		if trimmed {
			return trimFraction(dst)
		}
		return dst
	})
}
