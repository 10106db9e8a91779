package column

import (
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/mem"
)

// A cost is about how many bits a value takes in the file.
type cost struct {
	// direct is without a dictionary, in the encoding given, and entry is in one.
	direct, entry int
	encoding      format.Encoding
}

// choose picks the encoding, notes the bounds, and returns v in the form that the encoding takes.
func (e *chunkEncoder) choose(a *mem.Arena, v Values) Values {
	if e.Physical == format.Boolean || v.Len() == 0 {
		v = v.Plain(a)
		e.noteBounds(a, v)
		return v
	}
	if e.Categorical {
		e.encoding, v = format.RLEDictionary, v.Categories(a)
		e.noteBounds(a, v.Dictionary.Take(a, usedEntries(a, v)))
		return v
	}
	c := e.estimate(a, v)
	if indexed, ok := index(a, v, c.largestDictionary(v.Len())); ok {
		e.encoding = format.RLEDictionary
		e.noteBounds(a, *indexed.Dictionary)
		return indexed
	}
	e.encoding, v = c.encoding, v.Plain(a)
	e.noteBounds(a, v)
	return v
}

// estimate looks at a few stretches of the values.
func (t Type) estimate(a *mem.Arena, v Values) cost {
	const (
		stretches = 4
		// textBits is a short text once compressed. For longer ones the choice is much the same.
		textBits = 48
		// A compressed integer takes about this many bits more than those in which it differs from others.
		matchBits = 24
		// Delta must save this many bits, since the other encodings are faster to read.
		deltaHandicap = 3
	)
	width := 8 * t.width()
	if width == 0 || t.Length > 0 {
		return cost{textBits, textBits, format.Plain}
	}
	if v.Len() <= deltaBlock {
		return cost{width, width, format.Plain}
	}
	var deltaBits, plainBits int
	for i := range stretches {
		from := (v.Len() - deltaBlock - 1) / (stretches - 1) * i
		stretch := v.slice(from, from+deltaBlock+1).Plain(a)
		deltaBits += deltaWidth(stretch.Narrow) + deltaWidth(stretch.Wide)
		plainBits += runBits(stretch.Narrow) + runBits(stretch.Wide)
	}
	deltaBits, plainBits = deltaBits/stretches+deltaHandicap, plainBits/stretches
	if isInteger := t.Physical == format.Int32 || t.Physical == format.Int64; isInteger && deltaBits <= width {
		return cost{deltaBits, min(width, deltaBits+matchBits), format.DeltaBinaryPacked}
	}
	return cost{plainBits, width, format.Plain}
}

// deltaWidth returns the average bits in the miniblocks of one block of values, or 0 without values.
func deltaWidth[T uint32 | uint64](values []T) (width int) {
	if len(values) == 0 {
		return 0
	}
	var deltas [deltaBlock]T
	_, widths := differences(deltas[:], values)
	for _, each := range widths {
		width += int(each)
	}
	return width / deltaMiniblocks
}

// runBits returns the average bits of plain values whose runs are compressed, or 0 without values.
func runBits[T uint32 | uint64](values []T) (total int) {
	const copyBits = 28
	for i := 1; i < len(values); i++ {
		if values[i] != values[i-1] {
			total += 8 * mem.SizeOf[T]()
		} else if i%8 == 1 || values[i] != values[i-2] {
			total += copyBits
		}
	}
	return total / max(1, len(values)-1)
}

// largestDictionary returns how many distinct values n may have for a dictionary
// to be the smaller. One with very few always is, since runs of indexes take next to nothing.
func (c cost) largestDictionary(n int) (entries int) {
	for width := 1; width <= bits.Len(uint(n)); width++ {
		entries = max(entries, int(min(int64(1)<<width, int64(n)*int64(c.direct-width)/int64(c.entry))))
	}
	return min(max(entries, n/64), n-n/3)
}
