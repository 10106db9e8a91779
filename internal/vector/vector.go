// Package vector holds one column of one batch, in whatever form is cheapest
// until somebody needs the cells: picking rows only records which.
//
// A vector does not know its logical type; the schema does. It lives no longer
// than the batch it came in.
package vector

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// A Vector is an Array, a Text, a Nulls, a Taken, a Joined or a *Deferred.
type Vector interface {
	Len() int
}

// Array is an Arrow array of the column's type.
type Array struct {
	arrow.Array
	// Lasting, if set, can keep the buffers beyond the batch, so that they need not be copied.
	Lasting Owner
}

// Text is a column of any string or binary type, or of rows spelled for
// output, as spans of bytes that stay where they were read.
type Text struct {
	Data  []byte
	Spans []kernel.Span
	// Blank is the cell that NoRow picks: missing, unless the text is spelled rows.
	Blank kernel.Span
}

// Nulls is that many missing values.
type Nulls int

// NoRow in a Selection picks a missing value.
const NoRow = kernel.NoRow

// A Selection is a list of row numbers.
type Selection struct {
	Rows []uint32
	// Padded says that Rows may hold NoRow.
	Padded bool
	// Increasing promises that each row is above the one before: the selection is a filter.
	Increasing bool
}

func (s Selection) isFilter() bool { return s.Increasing && !s.Padded }

// Taken is some rows of another vector. It is also how a dictionary-encoded
// column travels. From is never a Taken, a Joined or a Nulls.
type Taken struct {
	From Vector
	Selection
}

// Joined is spelled rows in pieces: each row is its parts with Separator,
// unless that is 0, between them.
type Joined struct {
	Parts     []Vector
	Separator byte
}

// Len returns the number of rows.
func (t Text) Len() int { return len(t.Spans) }

// Len returns the number of rows.
func (n Nulls) Len() int { return int(n) }

// Len returns the number of rows.
func (s Selection) Len() int { return len(s.Rows) }

// Len returns the number of rows.
func (j Joined) Len() int { return j.Parts[0].Len() }

// At returns the bytes of a cell, which are empty if it is missing.
func (t Text) At(row int) []byte { return t.Spans[row].In(t.Data) }

// IsMissing reports whether a cell has no value.
func (t Text) IsMissing(row int) bool { return t.Spans[row] == kernel.Missing }

// Take returns the selected rows of v. The rows must last as long as the result.
func Take(a *mem.Arena, v Vector, s Selection) Vector {
	if s.Increasing && s.Len() == v.Len() {
		return v
	}
	switch v := v.(type) {
	case Nulls:
		return Nulls(s.Len())
	case Taken:
		rows := mem.Make[uint32](a, s.Len())
		kernel.Gather32(rows, v.Rows, s.Rows, NoRow)
		return Taken{v.From, Selection{rows, v.Padded || s.Padded, v.Increasing && s.Increasing}}
	case Joined:
		return Joined{TakeAll(a, v.Parts, s), v.Separator}
	case *Deferred:
		return v.take(a, s)
	}
	return Taken{v, s}
}

// TakeAll returns the selected rows of each vector.
func TakeAll(a *mem.Arena, vectors []Vector, s Selection) []Vector {
	taken := make([]Vector, len(vectors))
	for i, v := range vectors {
		taken[i] = Take(a, v, s)
	}
	return taken
}

// Range selects the rows from from up to to.
func Range(a *mem.Arena, from, to int) Selection {
	rows := mem.Make[uint32](a, to-from)
	for i := range rows {
		rows[i] = uint32(from + i)
	}
	return Selection{Rows: rows, Increasing: true}
}

// Concatenated returns the text whose every row is its parts, one after another.
func Concatenated(parts ...Vector) Vector { return Joined{Parts: parts} }

// MapDistinct applies f, which works row by row, to a forced vector. If that
// repeats rows of a smaller one, f sees each only once; a missing row stays missing.
func MapDistinct(a *mem.Arena, v Vector, f func(Vector) Vector) Vector {
	if taken, ok := v.(Taken); ok && taken.From.Len() < v.Len() {
		return Take(a, f(taken.From), taken.Selection)
	}
	return f(v)
}
