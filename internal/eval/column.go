package eval

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

const secondsPerDay = 24 * 60 * 60

// fromVector returns the values of a forced vector of t.stored, or of text. It
// also returns the first row that has too many digits, or -1.
func fromVector(a *mem.Arena, v vector.Vector, t Type) (_ Values, misfit int) {
	switch t.Kind {
	case Null:
		return allMissing(a, t, v.Len()), -1
	case Nested:
		return textValues(a, value.FormatKey(a, v, t.stored)), -1
	case Text, Binary:
		return textValues(a, vector.ToText(a, value.Plain(a, v))), -1
	}
	column := vector.ToArrow(a, value.Plain(a, v), value.Storage(t.stored))
	out := Values{rows: column.Len(), states: statesOf(a, column)}
	scale, fixed := t.fixedScale()
	switch {
	case t.Kind == Double:
		return floatValues(value.Floats(a, column), out.states), -1
	case t.Kind == Boolean:
		out.ints = mem.Make[int64](a, out.rows)
		for row := range out.ints {
			out.ints[row] = int64(kernel.Bit(column.(*array.Boolean).Value(row)))
		}
	case !fixed:
		return fromDecimals(a, column, out.states)
	case column.DataType().ID() == arrow.DATE32:
		out.ints = mem.Make[int64](a, out.rows)
		for row, days := range vector.Values[int32](column) {
			out.ints[row] = int64(days) * secondsPerDay
		}
	default:
		out.ints, out.scale = value.Integers(a, column), scale
	}
	return out, -1
}

func statesOf(a *mem.Arena, column arrow.Array) []state {
	if column.NullN() == 0 {
		return nil
	}
	states := mem.Zeroed[state](a, column.Len())
	for row := range vector.NullRows(column) {
		states[row] = missing
	}
	return states
}

// fromDecimals takes uint64s, and the decimals that may not fit an int64.
func fromDecimals(a *mem.Arena, column arrow.Array, states []state) (_ Values, misfit int) {
	out, scale := numberValues(mem.Make[exact.Number](a, column.Len()), states), 0
	decimal, signed := column.DataType().(arrow.DecimalType)
	if signed {
		scale = int(decimal.GetScale())
	}
	var words []uint64
	switch vector.ByteWidth(column.DataType()) {
	case 16:
		words = mem.Cast[uint64](vector.Values[[2]uint64](column))
	case 32:
		words = mem.Cast[uint64](vector.Values[[4]uint64](column))
	default:
		words = mem.Cast[uint64](value.Integers(a, column))
	}
	width := len(words) / max(out.rows, 1)
	for row := range out.numbers {
		own, fill := words[row*width:][:width], uint64(0)
		if signed {
			fill = uint64(int64(own[width-1]) >> 63)
		}
		extended := [4]uint64{fill, fill, fill, fill}
		copy(extended[:], own)
		var ok bool
		if out.numbers[row], ok = exact.FromWords(extended, scale); !ok && out.Has(row) {
			return Values{}, row
		}
	}
	return out.narrowed(a), -1
}

// validity returns the bitmap of the rows that have a value, or nil if all do.
func (v *Values) validity(a *mem.Arena) []byte {
	if v.states == nil {
		return nil
	}
	return vector.Bitmap(a, v.rows, v.Has)
}
