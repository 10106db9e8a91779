package column

import (
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A Builder joins runs of entries into one Column in its own arena.
type Builder struct {
	Column
	typ   Type
	arena *mem.Arena
	// categories is the dictionary of a categorical column.
	categories Values
	// The expected size of the whole, so that each slice is allocated once.
	entries, textBytes int
}

// NewBuilder returns a builder that expects about so many entries and bytes of text.
func (t Type) NewBuilder(a *mem.Arena, entries, textBytes int) *Builder {
	return &Builder{typ: t, arena: a, entries: entries, textBytes: textBytes}
}

// Expect says that the builder will come to hold about so many times what it does.
func (b *Builder) Expect(times float64) {
	b.entries, b.textBytes = int(times*float64(b.Entries)), int(times*float64(len(b.Values.Text.Data)))
}

// AppendSharing is Append for a column whose dictionary will outlast the
// builder. Indexes stay indexes for as long as there is only that dictionary.
func (b *Builder) AppendSharing(scratch *mem.Arena, c Column) {
	held := &b.Values
	if c.Values.Dictionary != nil && !b.ownsDictionary() && (held.Len() == 0 || held.Dictionary == c.Values.Dictionary) {
		b.appendLevels(c)
		*held = Values{Dictionary: c.Values.Dictionary, Indexes: push(b.arena, held.Indexes, c.Values.Indexes, b.entries)}
		return
	}
	if c.Values.Len() == 0 {
		b.appendLevels(c)
		return
	}
	if earlier := *held; earlier.Dictionary != nil && !b.typ.Categorical {
		*held = Values{}
		b.appendValues(held, earlier.Plain(scratch))
	} else if earlier.Dictionary != nil && !b.ownsDictionary() {
		*held = Values{}
		b.appendIndexed(earlier)
	}
	b.Append(scratch, c)
}

// Append copies c to the end.
func (b *Builder) Append(scratch *mem.Arena, c Column) {
	b.appendLevels(c)
	if b.typ.Categorical {
		b.appendIndexed(c.Values.indexed(scratch))
	} else {
		b.appendValues(&b.Values, c.Values.Plain(scratch))
	}
}

// Bytes returns about how much the builder holds.
func (b *Builder) Bytes() int {
	return 8*(b.Entries+b.categories.Len()) + len(b.Values.Text.Data) + len(b.categories.Text.Data)
}

func (b *Builder) appendLevels(c Column) {
	if c.Defs != nil || b.Defs != nil {
		b.appendFullDefs(b.Entries - len(b.Defs))
		b.Defs = push(b.arena, b.Defs, c.Defs, b.entries)
		b.appendFullDefs(c.Entries - len(c.Defs))
	}
	b.Reps = push(b.arena, b.Reps, c.Reps, b.entries)
	b.Entries += c.Entries
}

func (b *Builder) appendFullDefs(n int) {
	b.Defs = grow(b.arena, b.Defs, n, b.entries)
	fill(b.Defs[len(b.Defs)-n:], b.typ.MaxDef)
}

func (b *Builder) ownsDictionary() bool { return b.Values.Dictionary == &b.categories }

// appendIndexed puts the dictionary of v behind the earlier ones, repeats and all.
func (b *Builder) appendIndexed(v Values) {
	base, first := uint32(b.categories.Len()), len(b.Values.Indexes)
	b.appendValues(&b.categories, *v.Dictionary)
	b.Values = Values{Dictionary: &b.categories, Indexes: push(b.arena, b.Values.Indexes, v.Indexes, b.entries)}
	for i := range v.Indexes {
		b.Values.Indexes[first+i] += base
	}
}

func (b *Builder) appendValues(to *Values, v Values) {
	to.Narrow = push(b.arena, to.Narrow, v.Narrow, b.entries)
	to.Wide = push(b.arena, to.Wide, v.Wide, b.entries)
	if v.Text.Len() > 0 {
		b.appendText(&to.Text, v.Text)
	}
}

// appendText copies the cells, or all the bytes round them if those are not many more.
func (b *Builder) appendText(to *vector.Text, text vector.Text) {
	offset := len(to.Data)
	to.Spans = grow(b.arena, to.Spans, text.Len(), b.entries)
	spans := to.Spans[to.Len()-text.Len():]
	cells := vector.Lay(b.arena, text)
	if len(text.Data) <= cells.Size()+8*text.Len() {
		to.Data = push(b.arena, to.Data, text.Data, b.textBytes)
		for i, span := range text.Spans {
			spans[i] = kernel.NewSpan(offset+span.Offset(), span.Len())
		}
		return
	}
	to.Data = grow(b.arena, to.Data, cells.Size(), b.textBytes)
	cells.Stitch(to.Data[offset:])
	for i, span := range text.Spans {
		spans[i] = kernel.NewSpan(offset, span.Len())
		offset += span.Len()
	}
}

// grow lengthens values by n, with room for expected in all.
func grow[T mem.Plain](a *mem.Arena, values []T, n, expected int) []T {
	if n == 0 {
		return values
	}
	return mem.Extend(a, values, max(n, expected-len(values)))[:len(values)+n]
}

func push[T mem.Plain](a *mem.Arena, values, more []T, expected int) []T {
	values = grow(a, values, len(more), expected)
	copy(values[len(values)-len(more):], more)
	return values
}
