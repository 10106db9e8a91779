package column

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/format/parquet/loops"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// longestBound keeps long values out of the footer. Their column has no bounds.
const longestBound = 1024

// bounds returns the least and the greatest of some plain values as statistics store them, or nil.
func (t Type) bounds(a *mem.Arena, v Values) (least, greatest []byte) {
	switch {
	case v.Len() == 0 || t.Order == Unordered:
		return nil, nil
	case t.Physical == format.Float:
		return floatBounds(v.Narrow, math.Float32bits(float32(math.Inf(1))))
	case t.Physical == format.Double:
		return floatBounds(v.Wide, math.Float64bits(math.Inf(1)))
	case t.Physical == format.Boolean:
		least, greatest = integerBounds(v.Narrow, Unsigned)
		return least[:1], greatest[:1]
	case len(v.Narrow) > 0:
		return integerBounds(v.Narrow, t.Order)
	case len(v.Wide) > 0:
		return integerBounds(v.Wide, t.Order)
	}
	least, greatest = textBounds(a, v.Text, t.Order)
	if max(len(least), len(greatest)) > longestBound {
		return nil, nil
	}
	return append([]byte{}, least...), append([]byte{}, greatest...)
}

func signBit[T uint32 | uint64]() T { return ^(^T(0) >> 1) }

func littleEndian[T uint32 | uint64](value T) []byte {
	return binary.LittleEndian.AppendUint64(nil, uint64(value))[:mem.SizeOf[T]()]
}

func integerBounds[T uint32 | uint64](values []T, order Order) (least, greatest []byte) {
	var flip T
	if order == Signed {
		flip = signBit[T]()
	}
	low, high := loops.Extremes(values, flip)
	return littleEndian(low), littleEndian(high)
}

// floatBounds has no answer if there is a NaN, since readers disagree on where
// one sorts. A zero bound covers both zeros, as the format requires.
func floatBounds[T uint32 | uint64](values []T, infinity T) (least, greatest []byte) {
	sign := signBit[T]()
	// As unsigned integers, floats run from +0 up and then from -0 down.
	first, last := loops.Extremes(values, 0)
	low, high := last, first
	if first < sign {
		_, high = loops.Extremes(values, sign)
	}
	if last < sign {
		low = first
	}
	if low&^sign > infinity || high&^sign > infinity {
		return nil, nil
	}
	if low == 0 {
		low = sign
	}
	if high == sign {
		high = 0
	}
	return littleEndian(low), littleEndian(high)
}

// textBounds compares first words, and whole cells only where those tie for a bound.
func textBounds(a *mem.Arena, text vector.Text, order Order) (least, greatest []byte) {
	var flip uint64
	if order == Signed {
		flip = signBit[uint64]()
	}
	words := mem.Make[uint64](a, text.Len())
	loops.FirstWords(words, text.Data, text.Spans)
	low, high := loops.Extremes(words, flip)
	return outermost(text, words, low, -1), outermost(text, words, high, +1)
}

// outermost returns the least (-1) or greatest (+1) of the cells that begin with a word.
func outermost(text vector.Text, words []uint64, word uint64, direction int) []byte {
	row := slices.Index(words, word)
	cell := text.At(row)
	for {
		next := slices.Index(words[row+1:], word)
		if next < 0 {
			return cell
		}
		if row += next + 1; bytes.Compare(text.At(row), cell) == direction {
			cell = text.At(row)
		}
	}
}

// Bounds returns the two bounds of some statistics as values, if they have the form of this type.
func (t Type) Bounds(a *mem.Arena, least, greatest []byte) (v Values, ok bool) {
	switch width := t.width(); {
	case least == nil || greatest == nil || t.Physical == format.Boolean:
		return v, false
	case width > 0:
		ok = len(least) == width && len(greatest) == width
		return t.Fixed(a, push(a, mem.Copy(a, least), greatest, 0)), ok
	}
	text := vector.NewTextBuilder(a, 2)
	text.Add(least)
	text.Add(greatest)
	return Values{Text: text.Text}, true
}
