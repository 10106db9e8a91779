package value

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A column collects what became of each row of a conversion.
type column struct {
	arena    *mem.Arena
	dataType arrow.DataType
	rows     int
	validity []byte
	verdicts []Verdict
}

func newColumn(a *mem.Arena, t arrow.DataType, rows int) *column {
	return &column{arena: a, dataType: t, rows: rows}
}

func (c *column) miss(row int) {
	if c.validity == nil {
		c.validity = mem.Make[byte](c.arena, (c.rows+7)/8)
		for i := range c.validity {
			c.validity[i] = 0xff
		}
	}
	c.validity[row/8] &^= 1 << (row % 8)
}

// fail does nothing to a row that is missing, whose stored value means nothing.
func (c *column) fail(row int, verdict Verdict) {
	if c.validity != nil && c.validity[row/8]>>(row%8)&1 == 0 {
		return
	}
	if c.verdicts == nil {
		c.verdicts = mem.Zeroed[Verdict](c.arena, c.rows)
	}
	c.verdicts[row] = verdict
	c.miss(row)
}

func (c *column) judge(row int, verdict Verdict) {
	if verdict != OK {
		c.fail(row, verdict)
	}
}

func (c *column) width() int { return c.dataType.(arrow.FixedWidthDataType).Bytes() }

// integers stores values in a column of any type that is a whole number underneath.
func (c *column) integers(values []int64) vector.Vector {
	if least, most := wordRange(c.dataType); least != -1<<63 || most != 1<<63-1 {
		for row, n := range values {
			if n < least || n > most {
				c.fail(row, Inexact)
			}
		}
	}
	switch c.width() {
	case 1:
		return vector.Fixed(c.dataType, mem.Convert[int8](c.arena, values), c.validity)
	case 2:
		return vector.Fixed(c.dataType, mem.Convert[int16](c.arena, values), c.validity)
	case 4:
		return vector.Fixed(c.dataType, mem.Convert[int32](c.arena, values), c.validity)
	}
	return vector.Fixed(c.dataType, values, c.validity)
}

// wordRange returns the int64 values that t can store.
func wordRange(t arrow.DataType) (least, most int64) {
	bits := t.(arrow.FixedWidthDataType).BitWidth()
	if decimal, ok := t.(arrow.DecimalType); ok {
		most = int64(Pow10[min(decimal.GetPrecision(), wordDigits-1)] - 1)
		return -most, most
	}
	if arrow.IsUnsignedInteger(t.ID()) {
		return 0, 1<<min(bits, 63) - 1
	}
	return -1 << (bits - 1), 1<<(bits-1) - 1
}

// binary stores cells in a column of a binary type.
func (c *column) binary(cells vector.Text) vector.Vector {
	if c.dataType.ID() != arrow.FIXED_SIZE_BINARY {
		return cells
	}
	width := c.width()
	values := mem.Zeroed[byte](c.arena, c.rows*width)
	for row := range c.rows {
		if cells.IsMissing(row) {
			c.miss(row)
		}
		c.judge(row, exactIf(len(cells.At(row)) == width))
		copy(values[row*width:][:width], cells.At(row))
	}
	return c.array(values)
}

// array returns the column with the given buffer of values.
func (c *column) array(values []byte) vector.Vector {
	buffers, nulls := []*memory.Buffer{nil, memory.NewBufferBytes(values)}, 0
	if c.validity != nil {
		buffers[0], nulls = memory.NewBufferBytes(c.validity), c.rows-bitutil.CountSetBits(c.validity, 0, c.rows)
	}
	return vector.Array{Array: array.MakeFromData(array.NewData(c.dataType, c.rows, buffers, nil, nulls, 0))}
}

// wides stores scaled values in a column of any integer or decimal type.
func (c *column) wides(at func(row int) (wide, Verdict)) vector.Vector {
	above, below := magnitudeLimits(c.dataType)
	width := c.width()
	values := mem.Make[byte](c.arena, c.rows*width)
	var words [4]uint64
	for row := range c.rows {
		w, verdict := at(row)
		if verdict == OK && (w.negative && !w.below(&below) || !w.negative && !w.below(&above)) {
			verdict = Inexact
		}
		c.judge(row, verdict)
		words = w.twosComplement()
		copy(values[row*width:][:width], mem.Bytes(words[:]))
	}
	return c.array(values)
}

// magnitudeLimits returns the least magnitudes that t cannot store, above zero and below it.
func magnitudeLimits(t arrow.DataType) (above, below wide) {
	if decimal, ok := t.(arrow.DecimalType); ok {
		limits := decimalLimits()
		limit := limits[min(int(decimal.GetPrecision()), len(limits)-1)]
		return limit, limit
	}
	least, most := wordRange(t)
	above.words[0], below.words[0] = uint64(most)+1, magnitude(least)+1
	if t.ID() == arrow.UINT64 {
		above.words = [4]uint64{1: 1}
	}
	return above, below
}

// floats stores values that the column's float type holds.
func (c *column) floats(values []float64) vector.Vector {
	switch c.dataType.ID() {
	case arrow.FLOAT16:
		halves := mem.Make[uint16](c.arena, c.rows)
		for row, f := range values {
			halves[row] = nearestHalf(f)
		}
		return vector.Fixed(c.dataType, halves, c.validity)
	case arrow.FLOAT32:
		return vector.Fixed(c.dataType, mem.Convert[float32](c.arena, values), c.validity)
	}
	return vector.Fixed(c.dataType, values, c.validity)
}
