package join

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/hint"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
)

// worstKeys is how many repeated keys are kept.
const worstKeys = 10

// findings are the parts of the report that take more than counting.
type findings struct {
	e *execution
	// isText marks the key columns that compare text with text, the only ones that hints are about.
	isText []bool
	// strays samples, by side and worker, the rows whose key the other side lacks.
	strays     [2][]straySample
	rightKeys  []hint.Sample
	manyToMany []duplicate
	markers    []duplicate // keys such as NA, even if they are not among the worst
	duplicates []duplicate
	spread     [65]int64 // left rows, by the bit length of one less than their matches
}

func (f *findings) open(e *execution) {
	f.e = e
	for i := range e.plan.Keys {
		f.isText = append(f.isText, e.sides[table.Left].isSpelledByKeys(i))
	}
	for _, side := range table.Sides {
		f.strays[side] = make([]straySample, e.run.Threads)
		for i := range f.strays[side] {
			f.strays[side][i] = straySample{active: slices.Contains(f.isText, true), stride: 1, limit: [2]int{sampledStrays, mostKeys}[side]}
		}
	}
}

// studyHeld takes what it needs from the held right rows before they go.
func (f *findings) studyHeld(t *tally) {
	a := mem.NewArena(t.pool)
	if len(f.e.plan.Keys) == 0 {
		return
	}
	if t.isWhole && t.byGroup && f.multiplies() {
		f.manyToMany = worst(f.manyToMany, t.duplicates(a, worstKeys, isManyToMany))
		f.markers = worst(f.markers, t.repeatedMarkers(a))
	}
	if t.isWhole && f.e.Detailed {
		f.duplicates = worst(f.duplicates, t.duplicates(a, worstKeys, func(_, _ int64) bool { return true }))
		for group, hits := range t.hits {
			f.addSpread(int64(hits), int64(t.index.Size(uint32(group))))
		}
	}
	if slices.ContainsFunc(f.strays[table.Left], func(s straySample) bool { return s.keys.Len() > 0 }) {
		f.sampleRight(a, t)
	}
}

// studyOversized is studyHeld for one key whose rows are joined in several passes, given a batch that starts with its first right row.
func (f *findings) studyOversized(a *mem.Arena, first *rows, left, right int64) {
	if len(f.e.plan.Keys) == 0 || left*right == 0 {
		return
	}
	found := []duplicate{{report.Duplicate{Key: first.labels(a, []uint32{0})[0], Left: left, Right: right}, 0, first.order(0)}}
	if f.multiplies() && isManyToMany(left, right) {
		f.manyToMany = worst(f.manyToMany, found)
		if key := found[0].Key; len(key) == 1 && f.isText[0] && slices.Contains(hint.Markers, key[0]) {
			f.markers = worst(f.markers, found)
		}
	}
	if f.e.Detailed {
		if f.addSpread(left, right); left*right > 1 {
			f.duplicates = worst(f.duplicates, found)
		}
	}
}

// multiplies reports that a key makes a row for each pair of its left and right rows.
func (f *findings) multiplies() bool { return f.e.everyCandidateMatches() && !f.e.plan.Kind.Filters() }

func isManyToMany(left, right int64) bool { return left > 1 && right > 1 }

// addSpread counts a key's left rows under its number of right rows.
func (f *findings) addSpread(left, right int64) { f.spread[bits.Len(uint(right-1))] += left }

func worst(some, more []duplicate) []duplicate {
	all := slices.Concat(some, more)
	slices.SortFunc(all, worse)
	return all[:min(len(all), worstKeys)]
}

func reported(duplicates []duplicate) (all []report.Duplicate) {
	for _, d := range duplicates {
		all = append(all, d.Duplicate)
	}
	return all
}

func (f *findings) conclude(r *report.Report) {
	samples := [2][]hint.Sample{nil, f.rightKeys}
	for _, side := range table.Sides {
		for _, s := range f.strays[side] {
			samples[side] = append(samples[side], s.keys)
		}
	}
	evidence := hint.Evidence{
		IsText: f.isText, Left: samples[table.Left], Right: samples[table.Right], Unmatched: r.Left.Unmatched - r.Left.MissingKeys,
		Columns: f.e.plan.KeyNames(), Applied: f.e.plan.Equality.Normalize, ManyToMany: reported(f.manyToMany),
	}
	for _, marker := range f.markers {
		if !slices.ContainsFunc(f.manyToMany, func(d duplicate) bool { return slices.Equal(d.Key, marker.Key) }) {
			evidence.ManyToMany = append(evidence.ManyToMany, marker.Duplicate)
		}
	}
	r.Hints = hint.Find(evidence)
	if len(f.manyToMany) > 0 {
		r.Warnings = append(r.Warnings, report.ManyToManyWarning(f.manyToMany[0].Duplicate, hint.After(evidence.Applied)))
	}
	if f.e.Detailed {
		r.Details = &report.Details{KeyColumns: evidence.Columns, Duplicates: reported(f.duplicates), Spread: f.buckets(r.Left.Rows)}
	}
}

func (f *findings) buckets(leftRows int64) []report.Bucket {
	if len(f.e.plan.Keys) == 0 || f.e.plan.GroupsRows() {
		return nil
	}
	buckets := []report.Bucket{{Rows: leftRows}}
	for length, rows := range f.spread {
		if rows > 0 {
			buckets = append(buckets, report.Bucket{From: 1<<length/2 + 1, To: 1 << length, Rows: rows})
			buckets[0].Rows -= rows
		}
	}
	return buckets
}
