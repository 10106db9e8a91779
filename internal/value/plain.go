package value

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// Plain returns v as a vector of its type's Storage. Dictionaries and run ends become a Taken.
func Plain(a *mem.Arena, v vector.Vector) vector.Vector {
	taken, isTaken := v.(vector.Taken)
	if !isTaken {
		taken.From = v
	}
	from, ok := taken.From.(vector.Array)
	if !ok || unwrap(from.DataType()) == nil && from.DataType().ID() != arrow.NULL {
		return v
	}
	if !isTaken {
		taken.Selection = vector.Range(a, 0, v.Len())
	}
	var values arrow.Array
	switch encoded := from.Array.(type) {
	case array.ExtensionArray:
		values = encoded.Storage()
	case *array.Dictionary:
		values, taken.Selection = encoded.Dictionary(), follow(a, taken.Rows, encoded, encoded.GetValueIndex)
	case *array.RunEndEncoded:
		values, taken.Selection = encoded.Values(), follow(a, taken.Rows, encoded, encoded.GetPhysicalIndex)
	default:
		return vector.Nulls(v.Len())
	}
	return Plain(a, vector.Take(a, vector.Array{Array: values, Lasting: from.Lasting}, taken.Selection))
}

// follow selects the values that rows of an encoded array point to.
func follow(a *mem.Arena, rows []uint32, encoded arrow.Array, index func(int) int) vector.Selection {
	s := vector.Selection{Rows: mem.Make[uint32](a, len(rows))}
	for i, row := range rows {
		if row == vector.NoRow || encoded.IsNull(int(row)) {
			s.Rows[i], s.Padded = vector.NoRow, true
		} else {
			s.Rows[i] = uint32(index(int(row)))
		}
	}
	return s
}

// repeats returns v as a Taken if working on its From is less work than on its rows.
func repeats(v vector.Vector) (vector.Taken, bool) {
	taken, ok := v.(vector.Taken)
	return taken, ok && taken.From.Len() < taken.Len()
}

// Integers returns the stored values of an array of integers, dates, times,
// timestamps or durations, or of decimals of at most 18 digits. It copies only
// those that are not 64 bits wide; a uint64 keeps its bits. Missing rows hold anything.
func Integers(a *mem.Arena, v arrow.Array) []int64 {
	switch v.DataType().ID() {
	case arrow.INT8:
		return mem.Convert[int64](a, vector.Values[int8](v))
	case arrow.INT16:
		return mem.Convert[int64](a, vector.Values[int16](v))
	case arrow.INT32, arrow.DATE32, arrow.TIME32, arrow.DECIMAL32:
		return mem.Convert[int64](a, vector.Values[int32](v))
	case arrow.UINT8:
		return mem.Convert[int64](a, vector.Values[uint8](v))
	case arrow.UINT16:
		return mem.Convert[int64](a, vector.Values[uint16](v))
	case arrow.UINT32:
		return mem.Convert[int64](a, vector.Values[uint32](v))
	case arrow.DECIMAL128:
		return lowWords(a, vector.Values[[2]uint64](v))
	case arrow.DECIMAL256:
		return lowWords(a, vector.Values[[4]uint64](v))
	}
	return vector.Values[int64](v)
}

// Floats returns the values of an array of floats of any width, exactly. Missing rows hold anything.
func Floats(a *mem.Arena, v arrow.Array) []float64 {
	switch v.DataType().ID() {
	case arrow.FLOAT16:
		floats := mem.Make[float64](a, v.Len())
		for row, half := range vector.Values[uint16](v) {
			floats[row] = fromHalf(half)
		}
		return floats
	case arrow.FLOAT32:
		return mem.Convert[float64](a, vector.Values[float32](v))
	}
	return vector.Values[float64](v)
}

func lowWords[T [2]uint64 | [4]uint64](a *mem.Arena, values []T) []int64 {
	words := mem.Make[int64](a, len(values))
	for row := range values {
		words[row] = int64(values[row][0])
	}
	return words
}

// Arrow's own float16 mishandles subnormals and rounding, hence these two.
const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNaN      = 0x7e00
)

func fromHalf(half uint16) float64 {
	var f float64
	switch bits := half &^ halfSign; {
	case bits > halfInfinity:
		return math.NaN()
	case bits == halfInfinity:
		f = math.Inf(1)
	case bits < 0x400:
		f = math.Ldexp(float64(bits), -24)
	default:
		f = math.Ldexp(float64(bits&0x3ff|0x400), int(bits>>10)-25)
	}
	if half&halfSign != 0 {
		return -f
	}
	return f
}

func nearestHalf(f float64) uint16 {
	sign := uint16(math.Float64bits(f)>>48) & halfSign
	switch f = math.Abs(f); {
	case math.IsNaN(f):
		return halfNaN
	case f >= 65520:
		return sign | halfInfinity
	}
	exponent := max(math.Ilogb(f), -14)
	return sign | uint16((exponent+14)<<10+int(math.RoundToEven(math.Ldexp(f, 10-exponent))))
}
