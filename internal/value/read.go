package value

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// read reads text as the type of out.
func (c Cast) read(out *column, text vector.Text) vector.Vector {
	switch to := out.dataType; Family(to) {
	case Number:
		return c.readNumbers(out, text)
	case Boolean:
		values := readEach(out, text, ParseBoolean)
		return out.array(vector.Bitmap(out.arena, out.rows, func(row int) bool { return values[row] }))
	case Date:
		return out.integers(rescale(out, readEach(out, text, readDays), uint64(day/Tick(to)), 1))
	case Timestamp:
		return out.integers(readEach(out, text, func(cell []byte) (int64, Verdict) {
			t, verdict := ParseTimestamp(cell)
			if verdict != OK {
				return 0, verdict
			}
			return t.as(to.(*arrow.TimestampType), c.Zone)
		}))
	case Time, Duration:
		tick := uint64(Tick(to))
		return out.integers(readEach(out, text, func(cell []byte) (int64, Verdict) { return readTicks(cell, tick) }))
	case Binary:
		if isUUID(c.To) {
			return out.binary(rewrite(out, text, appendUUIDBytes))
		}
		return out.binary(rewrite(out, text, appendUnescaped))
	}
	readEach(out, text, func([]byte) (bool, Verdict) { return false, Unfit })
	return vector.Nulls(out.rows)
}

func readEach[T mem.Plain](out *column, text vector.Text, parse func([]byte) (T, Verdict)) []T {
	values := mem.Make[T](out.arena, out.rows)
	for row := range values {
		values[row] = readOne(out, text, row, parse)
	}
	return values
}

func readOne[T any](out *column, text vector.Text, row int, parse func([]byte) (T, Verdict)) (value T) {
	if text.IsMissing(row) {
		out.miss(row)
		return value
	}
	value, verdict := parse(text.At(row))
	out.judge(row, verdict)
	return value
}

// rewrite replaces each cell with what change appends, which is no longer than the cell.
func rewrite(out *column, text vector.Text, change func(dst, cell []byte) ([]byte, Verdict)) vector.Text {
	b := vector.NewTextBuilder(out.arena, out.rows)
	for row := range out.rows {
		if text.IsMissing(row) {
			b.EndMissing()
			continue
		}
		changed, verdict := change(b.Room(len(text.At(row))), text.At(row))
		if verdict != OK {
			out.fail(row, verdict)
			b.EndMissing()
			continue
		}
		b.Data = changed
		b.End()
	}
	return b.Text
}

func (c Cast) readNumbers(out *column, text vector.Text) vector.Vector {
	id, scale := out.dataType.ID(), scaleOf(out.dataType)
	switch {
	case arrow.IsFloating(id):
		parse := func(cell []byte) (float64, Verdict) { return c.readFloat(cell, id) }
		if id == arrow.FLOAT64 {
			return out.floats(readDoubles(out, text, parse))
		}
		return out.floats(readEach(out, text, parse))
	case id == arrow.INT64:
		return out.integers(readIntegers(out, text, func(cell []byte) (int64, Verdict) {
			n, verdict := c.readDecimal(cell)
			integer, ok := n.Int64(0)
			return integer, worse(verdict, ok)
		}))
	}
	parse := func(cell []byte) (wide, Verdict) {
		n, verdict := c.readDecimal(cell)
		w, ok := n.wide(scale)
		return w, worse(verdict, ok)
	}
	return out.wides(func(row int) (wide, Verdict) { return readOne(out, text, row, parse), OK })
}

// worse returns a verdict that failed, and otherwise that of exact.
func worse(verdict Verdict, exact bool) Verdict {
	if verdict != OK {
		return verdict
	}
	return exactIf(exact)
}

func (c Cast) readDecimal(cell []byte) (Decimal, Verdict) {
	if c.plainOnly {
		if plain, _ := spelling(cell); !plain {
			return Decimal{}, Unfit
		}
	}
	return ParseNumber(cell)
}

// readFloat rounds a fraction to the nearest float, but not a whole number, which may be an identifier.
func (c Cast) readFloat(cell []byte, id arrow.Type) (float64, Verdict) {
	if c.plainOnly && fitsOfCell(cell)&fitsDouble == 0 {
		return 0, Inexact
	}
	bits := 64
	if id == arrow.FLOAT32 {
		bits = 32
	}
	f, verdict := parseFloat(cell, bits)
	if verdict != OK || math.IsNaN(f) || math.IsInf(f, 0) {
		return f, verdict
	}
	if id == arrow.FLOAT16 {
		half := roundTo(id, f)
		return half, exactIf(half == f || half != 0 && !math.IsInf(half, 0) && f != math.Trunc(f))
	}
	if math.Abs(f) < 1<<24 || bits == 64 && math.Abs(f) < 1<<53 || bytes.ContainsAny(cell, "eE") {
		return f, OK
	}
	n, _ := ParseNumber(cell)
	return f, exactIf(n.Scale() > 0 || spells(n, f, bits) || equals(n, f))
}

func equals(n Decimal, f float64) bool {
	var room [320]byte
	digits := strconv.AppendFloat(room[:0], math.Abs(f), 'f', 0, 64)
	var own [320]byte
	return len(digits) == n.Digits+n.Exponent && bytes.Equal(bytes.TrimRight(digits, "0"), n.AppendDigits(own[:0]))
}

func numerals(a *mem.Arena, text vector.Text) (coefficients []int64, scales []uint8) {
	coefficients, scales = mem.Make[int64](a, text.Len()), mem.Make[uint8](a, text.Len())
	kernel.Numerals(coefficients, scales, text.Data, text.Spans)
	return coefficients, scales
}

func readIntegers(out *column, text vector.Text, parse func([]byte) (int64, Verdict)) []int64 {
	values, scales := numerals(out.arena, text)
	for row, scale := range scales {
		if scale == 0 {
			continue
		}
		if w := windowAt(text.Data, text.Spans[row]); w != nil {
			if n, ok := w.integer(text.Spans[row].Len()); ok {
				values[row] = n
				continue
			}
		}
		values[row] = readOne(out, text, row, parse)
	}
	return values
}

func readDoubles(out *column, text vector.Text, parse func([]byte) (float64, Verdict)) []float64 {
	coefficients, scales := numerals(out.arena, text)
	values := mem.Cast[float64](coefficients)[:len(scales)]
	for row, scale := range scales {
		if scale != kernel.NoNumeral {
			values[row] = float64(coefficients[row]) / float64(int64(Pow10[scale&15]))
			continue
		}
		if w, length := windowAt(text.Data, text.Spans[row]), text.Spans[row].Len(); w != nil {
			if n, ok := w.integer(length); ok && isSafeInteger(n) {
				values[row] = float64(n)
				continue
			}
			if f, ok := w.double(length); ok {
				values[row] = f
				continue
			}
		}
		values[row] = readOne(out, text, row, parse)
	}
	return values
}

// readDays also takes the midnight that sheets and data frames put after a date.
func readDays(cell []byte) (int64, Verdict) {
	t, verdict := ParseTimestamp(cell)
	if t.Zoned {
		return 0, Unfit
	}
	return t.Seconds / secondsPerDay, worse(verdict, t.Seconds%secondsPerDay == 0 && t.Nanos == 0)
}

func readTicks(cell []byte, tick uint64) (int64, Verdict) {
	nanos, verdict := parseNanos(cell)
	rest := nanos.divide(tick)
	ticks, ok := signed(nanos.words[0], nanos.negative)
	return ticks, worse(verdict, ok && rest == 0 && nanos.isWord())
}

func appendUUIDBytes(dst, cell []byte) ([]byte, Verdict) {
	start := len(dst)
	for group := range bytes.SplitSeq(trim(cell), []byte{'-'}) {
		var err error
		if dst, err = hex.AppendDecode(dst, group); err != nil {
			return dst, Unfit
		}
	}
	if len(dst)-start != 16 {
		return dst, Unfit
	}
	return dst, OK
}

// appendUnescaped undoes appendBinary. Any other text stands for its own bytes.
func appendUnescaped(dst, cell []byte) ([]byte, Verdict) {
	for len(cell) > 0 {
		var decoded [1]byte
		if len(cell) >= 4 && cell[0] == '\\' && cell[1] == 'x' {
			if _, err := hex.Decode(decoded[:], cell[2:4]); err == nil {
				dst, cell = append(dst, decoded[0]), cell[4:]
				continue
			}
		}
		dst, cell = append(dst, cell[0]), cell[1:]
	}
	return dst, OK
}
