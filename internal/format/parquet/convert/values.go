package convert

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

const (
	millisPerDay = 86_400_000
	// unixJulianDay is 1970-01-01 as an INT96 counts days.
	unixJulianDay = 2_440_588
)

// resize returns the bytes of values as unsigned integers of a width.
func resize(a *mem.Arena, values []uint32, width int) []byte {
	switch width {
	case 1:
		return mem.Convert[uint8](a, values)
	case 2:
		return mem.Bytes(mem.Convert[uint16](a, values))
	case 8:
		return mem.Bytes(mem.Convert[uint64](a, values))
	}
	return mem.Bytes(values)
}

func inSeconds(t arrow.DataType) bool {
	timed, ok := t.(arrow.TemporalWithUnit)
	return ok && t.ID() != arrow.DURATION && timed.TimeUnit() == arrow.Second
}

// rescale multiplies and then divides, and refuses to lose anything.
func rescale[To, From int32 | int64](a *mem.Arena, values []From, times, over int64, to arrow.DataType) ([]byte, error) {
	out := mem.Make[To](a, len(values))
	for i, value := range values {
		scaled := int64(value) * times / over
		if out[i] = To(scaled); int64(out[i])*over/times != int64(value) {
			return nil, fmt.Errorf("the value %d does not fit %s", value, to)
		}
	}
	return mem.Bytes(out), nil
}

// toArrow returns the value buffer of a leaf of a fixed-width type.
func toArrow(a *mem.Arena, node *schema.Node, v column.Values) ([]byte, error) {
	t := node.Shape
	width := t.(arrow.FixedWidthDataType).Bytes()
	switch {
	case t.ID() == arrow.BOOL:
		return atLeast(a, mem.Convert[uint8](a, v.Narrow), 1), nil
	case arrow.IsDecimal(t.ID()):
		return toDecimals(a, v, width)
	case node.Type.Physical == format.Int96:
		return fromInt96(a, v.Text, node.Stored.(*arrow.TimestampType).Unit)
	case t.ID() == arrow.DATE64:
		return rescale[int64](a, mem.Cast[int32](v.Narrow), millisPerDay, 1, t)
	case inSeconds(t) && width == 4:
		return rescale[int32](a, mem.Cast[int32](v.Narrow), 1, 1000, t)
	case inSeconds(t):
		return rescale[int64](a, mem.Cast[int64](v.Wide), 1, 1000, t)
	case node.Type.Length > 0:
		out := mem.Zeroed[byte](a, v.Len()*width)
		for row := range v.Len() {
			copy(out[row*width:], v.Text.At(row))
		}
		return out, nil
	case width == 8:
		return mem.Bytes(v.Wide), nil
	}
	return resize(a, v.Narrow, width), nil
}

// fromArrow returns the physical values of a fixed-width array. It reads only the rows that present marks.
func fromArrow(a *mem.Arena, node *schema.Node, values arrow.Array, present []uint8) (v column.Values, err error) {
	t, data := node.Shape, values.Data()
	if t.ID() == arrow.BOOL {
		v.Narrow = unpackBits[uint32](a, data.Buffers()[1].Bytes(), data.Offset(), data.Len())
		return keep(a, v, present), nil
	}
	width := t.(arrow.FixedWidthDataType).Bytes()
	raw := data.Buffers()[1].Bytes()[data.Offset()*width:][:data.Len()*width]
	if present != nil && (inSeconds(t) || t.ID() == arrow.DATE64 || arrow.IsDecimal(t.ID())) {
		// What lies under a null is arbitrary, and must not fail a check.
		raw = mem.Copy(a, raw)
		for row := range vector.NullRows(values) {
			clear(raw[row*width:][:width])
		}
	}
	if raw, err = toPhysical(a, node, raw, width); err != nil {
		return v, err
	}
	return keep(a, node.Type.Fixed(a, raw), present), nil
}

func toPhysical(a *mem.Arena, node *schema.Node, raw []byte, width int) ([]byte, error) {
	switch t := node.Shape; {
	case t.ID() == arrow.INT8:
		return mem.Bytes(mem.Convert[int32](a, mem.Cast[int8](raw))), nil
	case t.ID() == arrow.UINT8:
		return mem.Bytes(mem.Convert[int32](a, raw)), nil
	case t.ID() == arrow.INT16:
		return mem.Bytes(mem.Convert[int32](a, mem.Cast[int16](raw))), nil
	case t.ID() == arrow.UINT16:
		return mem.Bytes(mem.Convert[int32](a, mem.Cast[uint16](raw))), nil
	case t.ID() == arrow.DATE64:
		return rescale[int32](a, mem.Cast[int64](raw), 1, millisPerDay, node.Stored)
	case inSeconds(t) && width == 4:
		return rescale[int32](a, mem.Cast[int32](raw), 1000, 1, node.Stored)
	case inSeconds(t):
		return rescale[int64](a, mem.Cast[int64](raw), 1000, 1, node.Stored)
	case arrow.IsDecimal(t.ID()):
		return fromDecimals(a, node, raw, width)
	}
	return raw, nil
}

func keep(a *mem.Arena, v column.Values, present []uint8) column.Values {
	if present == nil {
		return v
	}
	return v.Take(a, column.Marked(a, present))
}

// signExtend copies a little-endian integer to another width, and reports whether it fits.
func signExtend(to, from []byte) bool {
	n := copy(to, from)
	sign := byte(int8(from[n-1]) >> 7)
	for i := n; i < len(to); i++ {
		to[i] = sign
	}
	for _, b := range from[n:] {
		if b != sign {
			return false
		}
	}
	return true
}

// resizeIntegers is signExtend for every value of raw.
func resizeIntegers(a *mem.Arena, raw []byte, from, to int) (out []byte, fits bool) {
	if from == to {
		return raw, true
	}
	out = mem.Make[byte](a, len(raw)/from*to)
	var lost uint64
	switch words, resized := mem.Cast[int64](raw), mem.Cast[int64](out); {
	case from == 8 && to == 16:
		for i, word := range words {
			resized[2*i], resized[2*i+1] = word, word>>63
		}
	case from == 16 && to == 8:
		for i := range resized {
			resized[i] = words[2*i]
			lost |= uint64(words[2*i]>>63 ^ words[2*i+1])
		}
	default:
		for i := range len(raw) / from {
			lost |= uint64(kernel.Bit(!signExtend(out[i*to:][:to], raw[i*from:][:from])))
		}
	}
	return out, lost == 0
}

var errDecimal = meta.Corrupt("a decimal has more digits than its type")

func toDecimals(a *mem.Arena, v column.Values, width int) ([]byte, error) {
	if v.Text.Len() == 0 {
		words := mem.Bytes(v.Wide)
		if len(v.Narrow) > 0 {
			words = mem.Bytes(mem.Convert[int64](a, mem.Cast[int32](v.Narrow)))
		}
		if out, fits := resizeIntegers(a, words, 8, width); fits {
			return out, nil
		}
		return nil, errDecimal
	}
	out := mem.Zeroed[byte](a, v.Len()*width)
	var reversed []byte
	for row := range v.Len() {
		reversed = append(reversed[:0], v.Text.At(row)...)
		slices.Reverse(reversed)
		if len(reversed) > 0 && !signExtend(out[row*width:][:width], reversed) {
			return nil, errDecimal
		}
	}
	return out, nil
}

func fromDecimals(a *mem.Arena, node *schema.Node, raw []byte, width int) ([]byte, error) {
	size := node.Type.Length
	if size == 0 {
		size = 8
	}
	out, fits := resizeIntegers(a, raw, width, size)
	if node.Type.Physical == format.Int32 && fits {
		return rescale[int32](a, mem.Cast[int64](out), 1, 1, node.Shape)
	}
	if !fits {
		return nil, fmt.Errorf("a value has more digits than %s", node.Shape)
	}
	if node.Type.Length > 0 {
		out = mem.Copy(a, out)
		for value := range slices.Chunk(out, size) {
			slices.Reverse(value)
		}
	}
	return out, nil
}

// fromInt96 reads the old timestamps: nanoseconds of the day, then the Julian day.
func fromInt96(a *mem.Arena, text vector.Text, unit arrow.TimeUnit) ([]byte, error) {
	out := mem.Zeroed[int64](a, text.Len())
	for row := range out {
		cell := text.At(row)
		if cell == nil {
			continue
		}
		nanos, day := int64(binary.LittleEndian.Uint64(cell)), int64(int32(binary.LittleEndian.Uint32(cell[8:])))-unixJulianDay
		if unit == arrow.Microsecond {
			if nanos%1000 != 0 {
				return nil, errors.New("an INT96 timestamp has nanoseconds, though the file says that Spark wrote it: save it as INT64")
			}
			// Spark wraps round when it writes the most distant times, and this wraps back.
			out[row] = day*millisPerDay*1000 + nanos/1000
			continue
		}
		// The first and the last day fit in part, and beyond that the sum wraps round to the other sign.
		const nanosPerDay, lastDay = millisPerDay * 1_000_000, math.MaxInt64 / (millisPerDay * 1_000_000)
		out[row] = day*nanosPerDay + nanos
		if day > lastDay || day < -lastDay-1 || max(day, -day) >= lastDay && out[row] < 0 != (day < 0) {
			return nil, fmt.Errorf("an INT96 timestamp in about the year %d is beyond nanoseconds' range, 1677 to 2262: save it as INT64", 1970+day*400/146097)
		}
	}
	return mem.Bytes(out), nil
}
