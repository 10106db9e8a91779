package hint

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A folding is a set of differences to overlook: those of an equality.Normalization, and two more.
type folding uint8

const (
	normalizations         = folding(equality.Trim | equality.Case | equality.Unicode | equality.Zeros)
	numbers        folding = 1 << 6
	dates          folding = 1 << 7
	everyFolding           = normalizations | numbers | dates
)

// causes lists the foldings, the plainest first.
var causes = []struct {
	folding      folding
	kind, phrase string
}{
	{folding(equality.Trim), "spaces", "without surrounding spaces"},
	{folding(equality.Case), "case", "ignoring case"},
	{folding(equality.Zeros), "zeros", "without leading zeros"},
	{folding(equality.Unicode), "unicode", "in one Unicode form"},
	{numbers, "numbers", "as numbers"},
	{dates, "dates", "as dates"},
}

type folder struct {
	Evidence
	arena *mem.Arena
	keys  [2]keys
	// spellings has, for each column that holds dates on both sides, how each side spells them.
	spellings map[int][2]spelling
	numeric   map[int]bool // columns in which folding numbers changed something
}

func newFolder(a *mem.Arena, e Evidence, k [2]keys) *folder {
	f := &folder{e, a, k, map[int][2]spelling{}, map[int]bool{}}
	for column, isText := range e.IsText {
		if !isText {
			continue
		}
		if left, ok := spellingOf(k[table.Left].columns[column]); ok {
			if right, ok := spellingOf(k[table.Right].columns[column]); ok && left != right {
				f.spellings[column] = [2]spelling{left, right}
			}
		}
	}
	return f
}

func (f *folder) fold(side table.Side, column int, cells vector.Text, how folding) vector.Text {
	if !f.IsText[column] {
		return cells
	}
	if spellings, ok := f.spellings[column]; ok && how&dates != 0 {
		return spellings[side].fold(f.arena, cells)
	}
	cells = equality.Normalization(how&normalizations).Apply(f.arena, cells)
	if how&numbers == 0 {
		return cells
	}
	folded := vector.NewTextBuilder(f.arena, cells.Len())
	for row := range cells.Len() {
		cell := cells.At(row)
		n, verdict := value.ParseNumber(cell)
		// Programs sign their exponents. 0E8 and 12E4 are codes.
		if verdict != value.OK || bytes.ContainsAny(cell, "eE") && !bytes.ContainsAny(cell[1:], "+-") {
			folded.Add(cell)
			continue
		}
		f.numeric[column] = true
		folded.Data = strconv.AppendBool(n.AppendDigits(folded.Room(len(cell)+32)), n.Negative && n.Digits > 0)
		folded.Data = strconv.AppendInt(folded.Data, int64(n.Exponent), 10)
		folded.End()
	}
	return folded.Text
}

// flags returns what to add to a command to make it overlook need.
func (f *folder) flags(need folding) string {
	var flags []string
	if need&normalizations != 0 {
		flags = append(flags, "--normalize "+(f.Applied|equality.Normalization(need&normalizations)).String())
	}
	for column, names := range f.Columns {
		var types [2]string
		if spellings, ok := f.spellings[column]; ok && need&dates != 0 {
			types = [2]string{spellings[table.Left].spec, spellings[table.Right].spec}
		} else if f.numeric[column] && need&numbers != 0 {
			types = [2]string{"number", "number"}
		} else {
			continue
		}
		for _, side := range table.Sides {
			qualifier := side.String() + "."
			if names[table.Left] == names[table.Right] && types[table.Left] == types[table.Right] {
				qualifier = ""
			}
			flags = append(flags, "--type "+columns.ShellWord(qualifier+columns.Spell(names[side])+"="+types[side]))
		}
	}
	return strings.Join(slices.Compact(flags), " ")
}
