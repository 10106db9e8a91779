package csv

import (
	"bytes"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// column returns the values of a column.
func (b *block) column(a *mem.Arena, index int) vector.Vector {
	cells := b.spelled(a, index, index)
	if !b.hasQuotes && !b.isScattered() {
		return cells
	}
	return vector.Defer(a, []vector.Vector{cells}, func(a *mem.Arena, inputs []vector.Vector) (vector.Vector, error) {
		cells := vector.ToText(a, inputs[0])
		if b.isScattered() {
			cells = vector.ToText(a, vector.Array{Array: vector.ToArrow(a, cells, arrow.BinaryTypes.String)})
		}
		if b.hasQuotes {
			return unquote(a, cells), nil
		}
		return cells, nil
	})
}

// isScattered reports that a column's cells are short, far apart and out of the cache.
// Collecting them first overlaps the misses, which parsing them in place would meet one by one.
func (b *block) isScattered() bool {
	const cachedBytes, manyColumns, shortCell = 2 << 20, 24, 32
	return len(b.text) > cachedBytes && b.width >= manyColumns && len(b.text) <= shortCell*b.width*b.rows
}

func unquote(a *mem.Arena, cells vector.Text) vector.Text {
	if len(cells.Data) < len(`""`) {
		return cells
	}
	// Two loops, because a branch on the first byte would often be mispredicted.
	quoted, n := mem.Make[uint32](a, cells.Len()), 0
	for row, span := range cells.Spans {
		if quoted[n] = uint32(row); uint(cells.Data[span.Offset()]^'"')|uint(span.Len()-1)>>(bits.UintSize-1) == 0 {
			n++
		}
	}
	if n == 0 {
		return cells
	}
	values, escapes := vector.Text{Data: cells.Data, Spans: mem.Copy(a, cells.Spans)}, false
	for _, row := range quoted[:n] {
		span := cells.Spans[row]
		values.Spans[row] = kernel.NewSpan(span.Offset()+1, span.Len()-2)
		escapes = escapes || bytes.IndexByte(values.At(int(row)), '"') >= 0
	}
	if escapes {
		undouble(a, &values)
	}
	return values
}

// undouble drops one of each pair of quotes.
func undouble(a *mem.Arena, values *vector.Text) {
	text := packed(a, *values)
	drop, before := mark(a, text, ',').Quote, mem.Make[int](a, kernel.Words(len(text)))
	var inside uint64
	dropped := 0
	for w, quotes := range drop {
		inside = kernel.Quoted(quotes, inside)
		drop[w], before[w] = quotes&inside, dropped
		dropped += bits.OnesCount64(drop[w])
	}
	values.Data = mem.Make[byte](a, len(text))
	values.Data = values.Data[:kernel.Squeeze(values.Data, text, drop)]
	last, start := -1, 0
	for row, span := range values.Spans {
		if span.Len() > 0 {
			last += span.Len()
			end := last + 1 - before[last/64] - bits.OnesCount64(drop[last/64]<<(63-last%64))
			values.Spans[row], start = kernel.NewSpan(start, end-start), end
		}
	}
}

// packed returns cells end to end.
func packed(a *mem.Arena, cells vector.Text) []byte {
	laid := vector.Lay(a, cells)
	text := mem.Make[byte](a, laid.Size())
	laid.Stitch(text)
	return text
}

// respelled is spelled for a block that has kept a delimiter other than the speller's.
func (b *block) respelled(a *mem.Arena, s speller, first, last int) vector.Vector {
	var fields []table.Field
	var columns []vector.Vector
	for index := first; index <= last; index++ {
		fields, columns = append(fields, table.TextField("", table.Untyped)), append(columns, b.spelled(a, index, index))
	}
	return vector.Defer(a, columns, func(a *mem.Arena, columns []vector.Vector) (vector.Vector, error) {
		values := make([]vector.Vector, len(columns))
		for i, cells := range columns {
			if values[i] = cells; b.hasQuotes {
				values[i] = unquote(a, vector.ToText(a, cells))
			}
		}
		return s.Spell(a, fields, values)
	})
}
