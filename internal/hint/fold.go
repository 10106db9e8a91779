package hint

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A folding is a set of differences to overlook: those of an equality.Normalization, and two more.
type folding uint8

const (
	spaces                 = folding(equality.Trim)
	letterCase             = folding(equality.Case)
	forms                  = folding(equality.Unicode)
	zeros                  = folding(equality.Zeros)
	normalizations         = spaces | letterCase | forms | zeros
	numbers        folding = 1 << 6
	dates          folding = 1 << 7
)

// causes lists the foldings, the plainest first.
var causes = []struct {
	folding      folding
	kind, phrase string
}{
	{spaces, "spaces", "without surrounding spaces"},
	{letterCase, "case", "ignoring case"},
	{zeros, "zeros", "without leading zeros"},
	{forms, "unicode", "in one Unicode form"},
	{numbers, "numbers", "as numbers"},
	{dates, "dates", "as dates"},
}

type folder struct {
	Evidence
	arena *mem.Arena
	keys  [2]keys
	// possible is every folding that could make a difference.
	possible folding
	// readings has the columns that hold numbers or dates.
	readings map[int]reading
}

func newFolder(a *mem.Arena, e Evidence, suspected []folding) *folder {
	f := &folder{Evidence: e, arena: a, keys: [2]keys{gather(e.Left), gather(e.Right)}, readings: map[int]reading{}}
	for column, possible := range suspected {
		f.possible |= possible & normalizations
		if r, ok := readingOf(a, [2]vector.Text{f.keys[table.Left].columns[column], f.keys[table.Right].columns[column]}, possible); ok {
			f.readings[column], f.possible = r, f.possible|r.folding
		}
	}
	return f
}

// hash returns a hash of each of the given keys, folded. A key that lacks a value equals none of the other side.
func (f *folder) hash(side table.Side, rows vector.Selection, how folding) []uint64 {
	hashes := mem.Zeroed[uint64](f.arena, rows.Len())
	for column, cells := range f.keys[side].columns {
		normalization := equality.Normalization(how & normalizations)
		if r := f.readings[column]; how&r.folding != 0 {
			cells, normalization = r.sides[side].cells, 0
		}
		if cells = vector.ToText(f.arena, vector.Take(f.arena, cells, rows)); f.IsText[column] {
			cells = normalization.Apply(f.arena, cells)
		}
		for i := range hashes {
			if cell := cells.At(i); len(cell) > 0 {
				hashes[i] = xxh3.HashSeed(cell, hashes[i])
			} else {
				hashes[i] = uint64(side)
			}
		}
	}
	return hashes
}

// flags returns what to add to a command to make it overlook need.
func (f *folder) flags(need folding) string {
	var flags, nulls []string
	if need&normalizations != 0 {
		flags = append(flags, "--normalize "+(f.Applied|equality.Normalization(need&normalizations)).String())
	}
	for column, names := range f.Columns {
		r := f.readings[column]
		if need&r.folding == 0 {
			continue
		}
		for _, side := range table.Sides {
			qualifier := side.String() + "."
			if names[table.Left] == names[table.Right] && r.sides[table.Left].spec == r.sides[table.Right].spec {
				qualifier = ""
			}
			flags = append(flags, "--type "+columns.ShellWord(qualifier+columns.Spell(names[side])+"="+r.sides[side].spec))
		}
		for _, marker := range r.nulls {
			nulls = append(nulls, nullFlag(marker, f.Applied))
		}
	}
	slices.Sort(nulls)
	return strings.Join(slices.Compact(append(flags, nulls...)), " ")
}
