// Package hint works out why keys did not match.
//
//  1. A glance at a sample of each side's keys rules out most causes (suspect.go).
//  2. The keys are folded every way that is left, and those that became equal are paired (fold.go).
//  3. Each pair's least folding is found. Each such folding is a hint, with all the rows it would match.
package hint

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

const maxExamples = 5

// Evidence is what a join saw of its keys.
type Evidence struct {
	// Columns names the left and right column of each key, and IsText marks those that compare text with text.
	Columns [][2]string
	IsText  []bool
	// Left has keys that the right side lacks, and Right any of the right side's.
	Left, Right []Sample
	// Unmatched is how many left rows had a key and no match.
	Unmatched  int64
	Applied    equality.Normalization
	ManyToMany []report.Duplicate
}

// Find returns the hints that the evidence supports, the largest first.
func Find(e Evidence) []report.Hint {
	hints := append([]report.Hint{}, nullMarkers(e.ManyToMany, e.Applied)...)
	suspected := make([]folding, len(e.IsText))
	for column, isText := range e.IsText {
		if isText {
			suspected[column] = suspects([2][]Sample{e.Left, e.Right}, column)
		}
	}
	if slices.ContainsFunc(suspected, func(f folding) bool { return f != 0 }) {
		pool := mem.NewPool()
		defer pool.Close()
		hints = append(hints, newFolder(mem.NewArena(pool), e, suspected).hints()...)
	}
	slices.SortStableFunc(hints, func(a, b report.Hint) int { return cmp.Compare(b.Rows, a.Rows) })
	return hints
}

// pairs are rows of the left keys, each with a row of the right keys.
type pairs [2]vector.Selection

// match pairs the given left keys with the first of the given right keys that
// folds to the same. It also returns every right key that could have served.
func (f *folder) match(rows [2]vector.Selection, how folding) (found pairs, rights vector.Selection) {
	const filterBits = 1 << 18
	lefts := f.hash(table.Left, rows[table.Left], how)
	filter := mem.Zeroed[uint64](f.arena, filterBits/64) // spares most right keys the map
	for _, hash := range lefts {
		filter[hash%filterBits/64] |= 1 << (hash % 64)
	}
	partners := map[uint64]uint32{}
	for i, hash := range f.hash(table.Right, rows[table.Right], how) {
		if filter[hash%filterBits/64]>>(hash%64)&1 == 0 {
			continue
		}
		rights.Rows = append(rights.Rows, rows[table.Right].Rows[i])
		if _, ok := partners[hash]; !ok {
			partners[hash] = rows[table.Right].Rows[i]
		}
	}
	for i, hash := range lefts {
		if partner, ok := partners[hash]; ok {
			found[table.Left].Rows = append(found[table.Left].Rows, rows[table.Left].Rows[i])
			found[table.Right].Rows = append(found[table.Right].Rows, partner)
		}
	}
	return found, rights
}

// needs returns the least folding that makes each pair equal.
func (f *folder) needs(p pairs) []folding {
	needs := slices.Repeat([]folding{f.possible}, p[table.Left].Len())
	hashes := map[folding][2][]uint64{}
	// Foldings overlap, as zeros and numbers do, so each is dropped only if those that remain suffice.
	for _, cause := range slices.Backward(causes) {
		for i := 0; i < len(needs) && f.possible&cause.folding != 0; i++ {
			without := needs[i] &^ cause.folding
			folded, ok := hashes[without]
			if !ok {
				folded = [2][]uint64{f.hash(table.Left, p[table.Left], without), f.hash(table.Right, p[table.Right], without)}
				hashes[without] = folded
			}
			if folded[table.Left][i] == folded[table.Right][i] {
				needs[i] = without
			}
		}
	}
	return needs
}

func (f *folder) hints() (hints []report.Hint) {
	if f.possible == 0 {
		return nil
	}
	all := func(side table.Side) vector.Selection { return vector.Range(f.arena, 0, f.keys[side].Len()) }
	near, rights := f.match([2]vector.Selection{all(table.Left), all(table.Right)}, f.possible)
	examples := map[folding][][2]string{}
	for i, need := range f.needs(near) {
		if need != 0 && len(examples[need]) < maxExamples {
			if example := f.example(near, i); !slices.Contains(examples[need], example) {
				examples[need] = append(examples[need], example)
			}
		}
	}
	for _, need := range slices.Sorted(maps.Keys(examples)) {
		gained := near
		if need != f.possible {
			gained, _ = f.match([2]vector.Selection{near[table.Left], rights}, need)
		}
		hints = append(hints, f.describe(need, f.rows(gained), examples[need]))
	}
	return hints
}

// rows returns how many left rows some pairs stand for.
func (f *folder) rows(p pairs) int64 {
	var rows float64
	for i, left := range p[table.Left].Rows {
		rows += float64(f.keys[table.Left].weights[left] * f.keys[table.Right].weights[p[table.Right].Rows[i]])
	}
	return min(int64(rows), f.Unmatched)
}

// example returns the first cells in which the keys of a pair differ.
func (f *folder) example(p pairs, i int) (cells [2]string) {
	for column := range f.Columns {
		for _, side := range table.Sides {
			cells[side] = string(f.keys[side].columns[column].At(int(p[side].Rows[i])))
		}
		if cells[table.Left] != cells[table.Right] {
			break
		}
	}
	return cells
}

func (f *folder) describe(need folding, rows int64, examples [][2]string) report.Hint {
	h := report.Hint{Rows: rows, Examples: examples, Flag: f.flags(need), Estimated: f.keys[table.Left].estimated || f.keys[table.Right].estimated}
	var phrases []string
	for _, cause := range causes {
		if need&cause.folding != 0 {
			h.Kind, phrases = cmp.Or(h.Kind, cause.kind), append(phrases, cause.phrase)
		}
	}
	count := report.Number(h.Rows) + " more left rows"
	switch {
	case h.Estimated:
		unit := int64(math.Pow10(max(0, int(math.Log10(float64(max(rows, 1))))-1)))
		count = "about " + report.Number((rows+unit/2)/unit*unit) + " more left rows"
	case rows == 1:
		count = "1 more left row"
	}
	quote := "%.80q"
	if need&forms != 0 {
		quote = "%+.80q" // the two would look the same
	}
	h.Message = fmt.Sprintf("%s would match %s ("+quote+" and "+quote+"%s): add %s",
		count, strings.Join(phrases, " and "), examples[0][table.Left], examples[0][table.Right], After(f.Applied), h.Flag)
	return h
}

// After follows a key that is quoted in its normalized form, which no file need hold.
func After(applied equality.Normalization) string {
	if applied == 0 {
		return ""
	}
	return " after --normalize " + applied.String()
}
