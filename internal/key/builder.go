package key

import (
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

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
