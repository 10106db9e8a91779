// Package column turns the pages of one leaf of a Parquet schema into levels
// and values, and back. It knows physical types only.
package column

import (
	"bytes"

	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A Type is what it takes to read and write the pages of a leaf.
type Type struct {
	Physical format.Type
	// Length is the size of a fixed-length byte array or an INT96.
	Length         int
	MaxDef, MaxRep uint8
	Order          Order
	// Categorical says that the dictionary is data too: its order and its unused values are kept.
	Categorical bool
}

// Order says how statistics compare values.
type Order uint8

// The orders. Byte arrays are Signed when they hold big-endian integers.
const (
	Unordered Order = iota
	Signed
	Unsigned
)

// Values are the present values of a leaf, in one of four forms.
type Values struct {
	// Narrow holds INT32, FLOAT, and BOOLEAN as 0 or 1.
	Narrow []uint32
	// Wide holds INT64 and DOUBLE.
	Wide []uint64
	// Text holds byte arrays and INT96.
	Text vector.Text
	// Indexes pick from Dictionary, which has one of the forms above.
	Indexes    []uint32
	Dictionary *Values
}

// Len returns the number of values.
func (v Values) Len() int { return len(v.Narrow) + len(v.Wide) + v.Text.Len() + len(v.Indexes) }

// Take returns the values at rows, with a zero or a missing cell for NoRow.
func (v Values) Take(a *mem.Arena, rows []uint32) Values {
	taken := Values{Text: vector.Text{Data: v.Text.Data}, Dictionary: v.Dictionary}
	switch {
	case v.Dictionary != nil:
		taken.Indexes = gather32(a, v.Indexes, rows, vector.NoRow)
	case len(v.Narrow) > 0:
		taken.Narrow = gather32(a, v.Narrow, rows, 0)
	case len(v.Wide) > 0:
		taken.Wide = kernel.Gathered(a, v.Wide, rows)
	default:
		taken.Text.Spans = kernel.Gathered(a, v.Text.Spans, rows)
	}
	return taken
}

func gather32(a *mem.Arena, table, rows []uint32, absent uint32) []uint32 {
	out := mem.Make[uint32](a, len(rows))
	kernel.Gather32(out, table, rows, absent)
	return out
}

// Plain returns the values without a dictionary.
func (v Values) Plain(a *mem.Arena) Values {
	if v.Dictionary == nil {
		return v
	}
	return v.Dictionary.Take(a, v.Indexes)
}

// indexed returns the values with a dictionary, which may have repeats.
func (v Values) indexed(a *mem.Arena) Values {
	if v.Dictionary != nil {
		return v
	}
	return Values{Dictionary: &v, Indexes: vector.Range(a, 0, v.Len()).Rows}
}

func (v Values) slice(from, to int) Values {
	v.Narrow, v.Wide, v.Indexes = cut(v.Narrow, from, to), cut(v.Wide, from, to), cut(v.Indexes, from, to)
	v.Text.Spans = cut(v.Text.Spans, from, to)
	return v
}

// cut slices values unless they are not in use.
func cut[T mem.Plain](values []T, from, to int) []T {
	if len(values) == 0 {
		return nil
	}
	return values[from:to]
}

// size returns about how many bytes the values take.
func (v Values) size() int {
	size := 4*(len(v.Narrow)+len(v.Indexes)+v.Text.Len()) + 8*len(v.Wide) + textSize(v.Text)
	if v.Dictionary != nil {
		size += v.Dictionary.size()
	}
	return size
}

func textSize(text vector.Text) int {
	return kernel.Measure([]kernel.Strand{{Spans: text.Spans}}, text.Len()).Size()
}

// A Column is a run of a leaf's entries. An entry is a value, a null at some
// depth, or an empty list; outside lists there is one for each row.
type Column struct {
	Entries int
	// Defs is nil if every entry is a value, and Reps if the leaf is in no list.
	Defs, Reps []uint8
	Values     Values
}

// Slice returns the entries from from up to to.
func (t Type) Slice(c Column, from, to int) Column {
	first, end := from, to
	if c.Defs != nil {
		first = count(c.Defs[:from], t.MaxDef)
		end = first + count(c.Defs[from:to], t.MaxDef)
	}
	return Column{to - from, cut(c.Defs, from, to), cut(c.Reps, from, to), c.Values.slice(first, end)}
}

// Filter returns some entries, in increasing order, of a leaf that is in no list.
func (t Type) Filter(a *mem.Arena, c Column, entries []uint32) Column {
	if c.Defs == nil {
		return Column{Entries: len(entries), Values: c.Values.Take(a, entries)}
	}
	defs, values := mem.Make[uint8](a, len(entries)), mem.Make[uint32](a, len(entries))[:0]
	var last, before uint32
	for i, entry := range entries {
		before += uint32(count(c.Defs[last:entry], t.MaxDef))
		if defs[i], last = c.Defs[entry], entry; defs[i] == t.MaxDef {
			values = append(values, before)
		}
	}
	return Column{Entries: len(entries), Defs: defs, Values: c.Values.Take(a, values)}
}

func count(levels []uint8, level uint8) int { return bytes.Count(levels, []byte{level}) }

// Rows returns the number of rows that start in c.
func (c Column) Rows() int {
	if c.Reps == nil {
		return c.Entries
	}
	return count(c.Reps, 0)
}

// RowStart returns the entry that begins a row, where row 0 is the first to
// start in c. Earlier rows give the start of c, and later ones its end.
func (c Column) RowStart(row int) int {
	if c.Reps == nil || row < 0 {
		return min(max(row, 0), c.Entries)
	}
	const stride = 4096
	at := 0
	for ; row >= stride && at+stride <= c.Entries; at += stride {
		row -= count(c.Reps[at:at+stride], 0)
	}
	for ; at < c.Entries; at++ {
		if c.Reps[at] == 0 {
			if row == 0 {
				break
			}
			row--
		}
	}
	return at
}

func fill[T mem.Plain](values []T, value T) {
	if len(values) == 0 {
		return
	}
	head := min(len(values), 16)
	for i := range head {
		values[i] = value
	}
	for ; head < len(values); head *= 2 {
		copy(values[head:], values[:head])
	}
}
