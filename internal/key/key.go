// Package key holds join keys as one 64-bit word per row and column, the only
// form that the hash index knows.
package key

import (
	"bytes"
	"math"
	"slices"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A Column is one column of a key.
type Column struct {
	Words    []uint64
	data     []byte
	isText   bool
	hasSpans bool
}

// Keys are the keys of some rows. With no columns, every key equals every other.
type Keys struct {
	Rows    int
	Columns []Column
	// State is nil if every key is equality.Present. No other key matches anything.
	State []equality.State
	// Via, if set, says that Columns hold a dictionary, and gives each row's
	// entry. It is NoRow only where the key is missing.
	Via []uint32
}

// Flat returns the keys with a word for every row.
func (k Keys) Flat(a *mem.Arena) Keys {
	if k.Via != nil {
		k.Columns, k.Via = []Column{k.Columns[0].take(a, k.Via)}, nil
	}
	return k
}

func (c Column) take(a *mem.Arena, rows []uint32) Column {
	words := mem.Make[uint64](a, len(rows))
	kernel.Gather64(words, c.Words, rows, kernel.MissingWord)
	c.Words = words
	return c
}

// Take returns the keys of some rows.
func (k Keys) Take(a *mem.Arena, rows []uint32) Keys {
	k = k.Flat(a)
	taken := Keys{Rows: len(rows), Columns: make([]Column, len(k.Columns))}
	for i, column := range k.Columns {
		taken.Columns[i] = column.take(a, rows)
	}
	if k.State != nil {
		taken.State = mem.Make[equality.State](a, len(rows))
		kernel.Gather(taken.State, k.State, rows, equality.Missing)
	}
	return taken
}

// Totalled returns flat keys in which the rows that match nothing can be
// grouped too, by their cell of odd. That is missing in every other row.
// Keys looked up among these must be Widened.
func (k Keys) Totalled(a *mem.Arena, odd vector.Text) Keys {
	total := Keys{Rows: k.Rows}
	for _, column := range k.Columns {
		column.Words = mem.Copy(a, column.Words)
		for row, state := range k.State {
			if state != equality.Present {
				column.Words[row] = kernel.MissingWord
			}
		}
		total.Columns = append(total.Columns, column)
	}
	extra, _ := textColumn(a, odd)
	total.Columns = append(total.Columns, extra)
	return total
}

// Widened returns the keys with the column that Totalled adds.
func (k Keys) Widened(a *mem.Arena) Keys {
	k = k.Flat(a)
	extra, _ := textColumn(a, vector.ToText(a, vector.Nulls(k.Rows)))
	k.Columns = append(slices.Clip(k.Columns), extra)
	return k
}

// Count returns how many keys are in a state. It counts none if State is nil.
func (k Keys) Count(state equality.State) int {
	return bytes.Count(mem.Bytes(k.State), []byte{byte(state)})
}

// Range returns the least present key of flat keys, and how many numbers lie
// from it to the greatest. It reports false unless each key is one word, and that size is at most limit.
func (k Keys) Range(limit uint64) (first, size uint64, ok bool) {
	words, ok := k.Words()
	if !ok {
		return 0, 0, false
	}
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for row, word := range words {
		if k.State == nil || k.State[row] == equality.Present {
			least, greatest = min(least, int64(word)), max(greatest, int64(word))
			if uint64(greatest-least) >= limit {
				return 0, 0, false
			}
		}
	}
	if least > greatest {
		return 0, 0, true
	}
	return uint64(least), uint64(greatest-least) + 1, true
}

// Words returns the flat keys as one word each, if that is all there is to them.
func (k Keys) Words() (words []uint64, ok bool) {
	if len(k.Columns) != 1 || k.Columns[0].hasSpans {
		return nil, false
	}
	return k.Columns[0].Words, true
}
