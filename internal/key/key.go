// Package key holds join keys as one 64-bit word per row and column, the only
// form that the hash index knows.
package key

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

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

// IsExact reports that equal keys in the column have equal words.
func (c Column) IsExact() bool { return !c.hasSpans }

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

// A Builder puts the keys of a batch together, column by column.
type Builder struct {
	Keys
	arena      *mem.Arena
	nullsEqual bool
	missing    []uint64 // under nullsEqual: a further column, with a bit for each of the last 64
	flags      int
}

// NewBuilder returns a builder for keys of that many rows.
func NewBuilder(a *mem.Arena, rows int, nullsEqual bool) Builder {
	return Builder{Keys: Keys{Rows: rows}, arena: a, nullsEqual: nullsEqual}
}

// Read adds a forced column, read by one side of a rule. If the column is
// dictionary-encoded, only the dictionary is read.
func (b *Builder) Read(reader equality.Reader, isText bool, v vector.Vector) {
	b.Keys = b.Flat(b.arena)
	taken, ok := vector.Decode(b.arena, v).(vector.Taken)
	if !ok || taken.From.Len() >= b.Rows || b.nullsEqual {
		b.Add(reader.Read(b.arena, v), isText)
		return
	}
	entries := NewBuilder(b.arena, taken.From.Len(), false)
	entries.Add(reader.Read(b.arena, taken.From), isText)
	if entries.State != nil || taken.Padded {
		if entries.State == nil {
			entries.State = mem.Zeroed[equality.State](b.arena, entries.Rows)
		}
		state := mem.Make[equality.State](b.arena, b.Rows)
		kernel.Gather(state, entries.State, taken.Rows, equality.Missing)
		b.exclude(state)
	}
	if len(b.Columns) == 0 {
		b.Columns, b.Via = entries.Columns, taken.Rows
	} else {
		b.Columns = append(b.Columns, entries.Columns[0].take(b.arena, taken.Rows))
	}
}

// Add adds a column in its canonical form.
func (b *Builder) Add(keys equality.Keys, isText bool) {
	b.Keys = b.Flat(b.arena)
	column, anyMissing := Column{Words: keys.Words}, false
	if isText {
		column, anyMissing = textColumn(b.arena, keys.Text)
	}
	state := keys.State
	switch {
	case b.nullsEqual:
		state = b.equateMissing(&column, state)
	case anyMissing && state == nil:
		state = mem.Make[equality.State](b.arena, b.Rows)
		for row, word := range column.Words {
			s := equality.Present
			if word == kernel.MissingWord {
				s = equality.Missing
			}
			state[row] = s
		}
	}
	b.Columns = append(b.Columns, column)
	b.exclude(state)
}

// StopEquatingNulls makes a missing value in any further column match nothing.
func (b *Builder) StopEquatingNulls() { b.nullsEqual = false }

// equateMissing makes missing keys present, and equal to each other alone.
func (b *Builder) equateMissing(column *Column, state []equality.State) []equality.State {
	if !column.isText {
		if b.flags%64 == 0 {
			b.missing = mem.Zeroed[uint64](b.arena, b.Rows)
			b.Columns = append(b.Columns, Column{Words: b.missing})
		}
		b.flags++
	}
	if state == nil {
		return nil
	}
	state, column.Words = mem.Copy(b.arena, state), mem.Copy(b.arena, column.Words)
	for row, s := range state {
		if s == equality.Missing {
			state[row], column.Words[row] = equality.Present, kernel.MissingWord
			if !column.isText {
				b.missing[row] |= 1 << (b.flags % 64)
			}
		}
	}
	return state
}

func (b *Builder) exclude(state []equality.State) {
	if b.State == nil {
		b.State = state
		return
	}
	if state != nil {
		b.State = mem.Copy(b.arena, b.State)
	}
	for row, s := range state {
		if s != equality.Present && b.State[row] != equality.Missing {
			b.State[row] = s
		}
	}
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

// Hash fills hashes with those of the flat keys from row first on.
func (k Keys) Hash(hashes []uint64, first int, seed uint64) {
	for i := range hashes {
		hashes[i] = seed
	}
	for _, column := range k.Columns {
		words := column.Words[first:][:len(hashes)]
		if !column.hasSpans {
			for i, word := range words {
				hashes[i] = mix(hashes[i], word)
			}
			continue
		}
		for i, word := range words {
			if isSpan(word) {
				word = xxh3.HashSeed(spanOf(word).In(column.data), seed)
			}
			hashes[i] = mix(hashes[i], word)
		}
	}
}

// mix multiplies twice: once would leave regular keys in regular slots.
func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, 0x9e3779b97f4a7c15)
	return (high ^ low) * 0xd6e8feb86659fd93
}

// Equal reports whether a row of the flat keys k equals a row of other.
func (k Keys) Equal(row uint32, other Keys, otherRow uint32) bool {
	for i := range k.Columns {
		mine, theirs := &k.Columns[i], &other.Columns[i]
		if !mine.equal(mine.Words[row], theirs, theirs.Words[otherRow]) {
			return false
		}
	}
	return true
}

func (c *Column) equal(word uint64, other *Column, otherWord uint64) bool {
	if c.isText && isSpan(word&otherWord) {
		return bytes.Equal(spanOf(word).In(c.data), spanOf(otherWord).In(other.data))
	}
	return word == otherWord
}

// Unequal appends to wrong each i for which row first+i of the flat keys k is
// not equal to row candidates[i] of other, unless that is NoRow. It may append
// an i more than once. Scratch is as long as candidates.
func (k Keys) Unequal(wrong []uint32, first int, other Keys, candidates []uint32, scratch []uint64) []uint32 {
	for c := range k.Columns {
		mine, theirs := &k.Columns[c], &other.Columns[c]
		kernel.Gather64(scratch, theirs.Words, candidates, 0)
		words := mine.Words[first : first+len(candidates)]
		if !mine.hasSpans {
			for i, word := range words {
				// Arithmetic, because a branch on NoRow would often be mispredicted.
				if (word^scratch[i])&uint64(-int64(^candidates[i])>>63) != 0 {
					wrong = append(wrong, uint32(i))
				}
			}
			continue
		}
		for i, word := range words {
			if i%kernel.PrefetchBatch == 0 {
				kernel.Prefetch(theirs.data, mem.Cast[kernel.Span](scratch[i:len(words)]))
			}
			if candidates[i] != kernel.NoRow && !mine.equal(word, theirs, scratch[i]) {
				wrong = append(wrong, uint32(i))
			}
		}
	}
	return wrong
}
