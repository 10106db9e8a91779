package value

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

func scaleOf(t arrow.DataType) int {
	if decimal, ok := t.(arrow.DecimalType); ok {
		return int(decimal.GetScale())
	}
	return 0
}

// isNarrow reports whether an int64 holds every stored value of the number type t.
func isNarrow(t arrow.DataType) bool {
	if decimal, ok := t.(arrow.DecimalType); ok {
		return decimal.GetPrecision() < wordDigits
	}
	return arrow.IsInteger(t.ID()) && t.ID() != arrow.UINT64
}

func castNumbers(out *column, v arrow.Array) vector.Vector {
	from, to := v.DataType(), out.dataType
	shift := scaleOf(to) - scaleOf(from)
	switch {
	case arrow.IsFloating(to.ID()):
		return castToFloats(out, v)
	case arrow.IsFloating(from.ID()):
		return castFromFloats(out, Floats(out.arena, v))
	case isNarrow(from) && isNarrow(to) && out.width() <= 8 && max(shift, -shift) < wordDigits:
		return out.integers(rescale(out, Integers(out.arena, v), Pow10[max(shift, 0)], Pow10[max(-shift, 0)]))
	}
	at := widesOf(out.arena, v)
	return out.wides(func(row int) (wide, Verdict) {
		w := at(row)
		ok := w.shift(shift)
		return w, exactIf(ok)
	})
}

// widesOf gives the stored values of an array of integers or decimals.
func widesOf(a *mem.Arena, v arrow.Array) func(row int) wide {
	switch v.DataType().ID() {
	case arrow.UINT64:
		values := vector.Values[uint64](v)
		return func(row int) wide { return wide{words: [4]uint64{values[row]}} }
	case arrow.DECIMAL128:
		values := vector.Values[[2]uint64](v)
		return func(row int) wide {
			sign := uint64(int64(values[row][1]) >> 63)
			return wideOfWords([4]uint64{values[row][0], values[row][1], sign, sign})
		}
	case arrow.DECIMAL256:
		values := vector.Values[[4]uint64](v)
		return func(row int) wide { return wideOfWords(values[row]) }
	}
	values := Integers(a, v)
	return func(row int) wide { return wideOfInt(values[row]) }
}

func castFromFloats(out *column, floats []float64) vector.Vector {
	if out.dataType.ID() != arrow.INT64 {
		scale := scaleOf(out.dataType)
		return out.wides(func(row int) (wide, Verdict) {
			w, ok := wideOfFloat(floats[row], scale)
			return w, exactIf(ok)
		})
	}
	values := mem.Make[int64](out.arena, out.rows)
	for row, f := range floats {
		values[row] = int64(f)
		out.judge(row, exactIf(f >= -(1<<63) && f < 1<<63 && float64(values[row]) == f))
	}
	return out.integers(values)
}

func castToFloats(out *column, v arrow.Array) vector.Vector {
	var floats []float64
	if arrow.IsFloating(v.DataType().ID()) {
		floats = Floats(out.arena, v)
	} else {
		floats = exactFloats(out, v)
	}
	if id := out.dataType.ID(); id != arrow.FLOAT64 {
		for row, f := range floats {
			out.judge(row, exactIf(roundTo(id, f) == f || math.IsNaN(f)))
		}
	}
	return out.floats(floats)
}

// exactFloats rounds each integer or decimal to a double, and fails those that do not come back.
func exactFloats(out *column, v arrow.Array) []float64 {
	floats, at, scale := mem.Make[float64](out.arena, out.rows), widesOf(out.arena, v), scaleOf(v.DataType())
	spelled := Format(out.arena, vector.Array{Array: v}, v.DataType())
	for row := range floats {
		floats[row], _ = ParseDouble(spelled.At(row))
		back, ok := wideOfFloat(floats[row], scale)
		out.judge(row, exactIf(ok && back == at(row)))
	}
	return floats
}

func roundTo(id arrow.Type, f float64) float64 {
	if id == arrow.FLOAT16 {
		return fromHalf(nearestHalf(f))
	}
	return float64(float32(f))
}

// rescale multiplies by up or divides by down, one of which is 1.
func rescale(out *column, values []int64, up, down uint64) []int64 {
	if up == down {
		return values
	}
	scaled := mem.Make[int64](out.arena, len(values))
	for row, n := range values {
		var ok bool
		if down == 1 {
			scaled[row], ok = product(n, up)
		} else {
			scaled[row], ok = n/int64(down), n%int64(down) == 0
		}
		out.judge(row, exactIf(ok))
	}
	return scaled
}

// Tick returns the time between one value and the next of a date, time, timestamp or duration type.
func Tick(t arrow.DataType) time.Duration {
	switch t := Storage(t).(type) {
	case arrow.TemporalWithUnit:
		return t.TimeUnit().Multiplier()
	case *arrow.Date64Type:
		return time.Millisecond
	}
	return day
}

func (c Cast) castTimes(out *column, v arrow.Array) vector.Vector {
	values := Integers(out.arena, v)
	if IsZoned(c.From) == IsZoned(c.To) {
		from, to := uint64(Tick(c.From)), uint64(Tick(c.To))
		return out.integers(rescale(out, values, max(from/to, 1), max(to/from, 1)))
	}
	from, to := v.DataType().(*arrow.TimestampType), out.dataType.(*arrow.TimestampType)
	moved := mem.Make[int64](out.arena, out.rows)
	for row, ticks := range values {
		var verdict Verdict
		moved[row], verdict = timestampOf(ticks, from.Unit, from.TimeZone != "").as(to, c.Zone)
		out.judge(row, verdict)
	}
	return out.integers(moved)
}

func (t Moment) as(to *arrow.TimestampType, zone *time.Location) (int64, Verdict) {
	t, verdict := t.rezone(to.TimeZone != "", zone)
	if verdict != OK {
		return 0, verdict
	}
	ticks, ok := t.ticks(to.Unit)
	return ticks, exactIf(ok)
}
