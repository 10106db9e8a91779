// Package hint works out why keys did not match. It folds a sample of each
// side's keys every way that people misspell them, pairs what has become
// equal, and then finds which foldings each pair needed.
package hint

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/columns"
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
	pool := mem.NewPool()
	defer pool.Close()
	hints := append([]report.Hint{}, nullMarkers(e.ManyToMany)...)
	if left := gather(e.Left); left.rows() > 0 {
		if right := gather(e.Right); right.rows() > 0 {
			f := newFolder(mem.NewArena(pool), e, [2]keys{left, right})
			hints = append(hints, f.hints()...)
		}
	}
	slices.SortStableFunc(hints, func(a, b report.Hint) int { return cmp.Compare(b.Rows, a.Rows) })
	return hints
}

// keys are one side's samples, put together.
type keys struct {
	Sample
	weights   []float64
	estimated bool
}

func (k keys) rows() int { return len(k.weights) }

func gather(samples []Sample) (k keys) {
	for _, s := range samples {
		if s.Len() > 0 {
			k.Add(s.columns)
			k.weights = append(k.weights, slices.Repeat([]float64{s.Weight}, s.Len())...)
			k.estimated = k.estimated || s.Weight > 1
		}
	}
	return k
}

// hash returns a hash of each of the given keys, folded.
func (f *folder) hash(side table.Side, rows vector.Selection, how folding) []uint64 {
	hashes := mem.Zeroed[uint64](f.arena, rows.Len())
	for column, cells := range f.keys[side].columns {
		folded := f.fold(side, column, vector.ToText(f.arena, vector.Take(f.arena, cells, rows)), how)
		for i := range hashes {
			hashes[i] = xxh3.HashSeed(folded.At(i), hashes[i])
		}
	}
	return hashes
}

// nearMisses pairs left keys with a right key that folds to the same.
func (f *folder) nearMisses() (pairs [2]vector.Selection) {
	all := func(side table.Side) []uint64 {
		return f.hash(side, vector.Range(f.arena, 0, f.keys[side].rows()), everyFolding)
	}
	left, partner := all(table.Left), map[uint64]int{}
	for _, hash := range left {
		partner[hash] = -1
	}
	for row, hash := range all(table.Right) {
		if partner[hash] < 0 {
			partner[hash] = row
		}
	}
	for row, hash := range left {
		if partner[hash] >= 0 {
			pairs[table.Left].Rows = append(pairs[table.Left].Rows, uint32(row))
			pairs[table.Right].Rows = append(pairs[table.Right].Rows, uint32(partner[hash]))
		}
	}
	return pairs
}

// causes returns the least folding that makes each pair equal.
func (f *folder) causes(pairs [2]vector.Selection) []folding {
	needs := slices.Repeat([]folding{everyFolding}, pairs[table.Left].Len())
	// Foldings overlap, as zeros and numbers do, so each is dropped only if those that remain suffice.
	for _, cause := range slices.Backward(causes) {
		tried := map[folding][2][]uint64{}
		for i, need := range needs {
			without := need &^ cause.folding
			hashes, ok := tried[without]
			if !ok {
				hashes = [2][]uint64{f.hash(table.Left, pairs[table.Left], without), f.hash(table.Right, pairs[table.Right], without)}
				tried[without] = hashes
			}
			if hashes[table.Left][i] == hashes[table.Right][i] {
				needs[i] = without
			}
		}
	}
	return needs
}

func (f *folder) hints() (hints []report.Hint) {
	pairs := f.nearMisses()
	rows, examples := map[folding]float64{}, map[folding][][2]string{}
	for i, need := range f.causes(pairs) {
		left, right := pairs[table.Left].Rows[i], pairs[table.Right].Rows[i]
		rows[need] += f.keys[table.Left].weights[left] * f.keys[table.Right].weights[right]
		if len(examples[need]) < maxExamples && need != 0 {
			if example := f.example(int(left), int(right)); !slices.Contains(examples[need], example) {
				examples[need] = append(examples[need], example)
			}
		}
	}
	for _, need := range slices.Sorted(maps.Keys(examples)) {
		hints = append(hints, f.describe(need, min(int64(rows[need]), f.Unmatched), examples[need]))
	}
	return hints
}

// example returns the first cells in which two keys differ.
func (f *folder) example(left, right int) (cells [2]string) {
	for column := range f.Columns {
		cells = [2]string{string(f.keys[table.Left].columns[column].At(left)), string(f.keys[table.Right].columns[column].At(right))}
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
	if need&folding(equality.Unicode) != 0 {
		quote = "%+.80q" // the two would look the same
	}
	h.Message = fmt.Sprintf("%s would match %s ("+quote+" and "+quote+"): add %s",
		count, strings.Join(phrases, " and "), examples[0][table.Left], examples[0][table.Right], h.Flag)
	return h
}

var markers = []string{"na", "n/a", "#n/a", "null", `\n`, "none", "nan", "nil", "-", "?", ".", "unknown", "missing", "-99", "-999", "-9999"}

func nullMarkers(duplicates []report.Duplicate) (hints []report.Hint) {
	isMarker := func(cell string) bool { return slices.Contains(markers, strings.ToLower(cell)) }
	for _, d := range duplicates {
		at := slices.IndexFunc(d.Key, isMarker)
		if at < 0 || slices.ContainsFunc(hints, func(h report.Hint) bool { return h.Examples[0][0] == d.Key[at] }) {
			continue
		}
		marker := d.Key[at]
		h := report.Hint{Kind: "null_marker", Rows: d.Left, Examples: [][2]string{{marker, marker}}, Flag: "--null " + columns.ShellWord(marker)}
		h.Message = fmt.Sprintf("%q looks like a missing value, and matched itself to make %s: add %s", marker, report.Rows(d.Pairs()), h.Flag)
		hints = append(hints, h)
	}
	return hints
}
