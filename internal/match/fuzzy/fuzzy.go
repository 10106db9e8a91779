// Package fuzzy finds, within each group of right rows, the texts that are near a left row's.
package fuzzy

import (
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/match/runs"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/similarity"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// fewTexts are not worth an index: all of them are proposed.
	fewTexts = 16
	// taskGroups is how many groups one task indexes.
	taskGroups = 64
)

// A Finder has an index of each large group.
type Finder struct {
	run     *flow.Run
	groups  runs.Groups
	indexes []*similarity.Index
}

// New indexes text, which is by row and has no missing cell among groups.
func New(run *flow.Run, pool *mem.Pool, groups runs.Groups, metric similarity.Metric, text vector.Text) (*Finder, error) {
	f := &Finder{run, groups, make([]*similarity.Index, len(groups.Starts)-1)}
	arenas := make([]*mem.Arena, run.Threads)
	return f, run.Ranges(len(f.indexes), taskGroups, func(w *flow.Worker, from, to int) error {
		if arenas[w.ID] == nil {
			arenas[w.ID] = mem.NewArena(pool)
		}
		for group := from; group < to; group++ {
			if rows := f.rows(group); len(rows) > fewTexts {
				f.indexes[group] = similarity.NewIndex(arenas[w.ID], metric, text, rows)
			}
		}
		return nil
	})
}

func (f *Finder) rows(group int) []uint32 {
	return f.groups.Rows[f.groups.Starts[group]:f.groups.Starts[group+1]]
}

// Left is a batch of left rows.
type Left struct {
	// Groups has each row's group, or hashindex.NoGroup.
	Groups []uint32
	Text   vector.Text
	// Limits has the greatest distance that each row wants.
	Limits []float64
	// Ranks prefers the nearest, and of equally near ones the first or, with Ties, all.
	Ranks, Ties bool
	// Blur is by how much two distances may differ and still rank as one.
	Blur float64
	// First, without Ranks, prefers the first rows.
	First bool
	// GivesUp proposes nothing for a row that has more candidates than are asked for.
	GivesUp bool
}

type probe struct {
	*Finder
	Left
	searcher similarity.Searcher
}

// Open starts on a batch. Workers call it concurrently.
func (f *Finder) Open(left Left) sift.Probe {
	p := &probe{Finder: f, Left: left}
	p.searcher.Pacer.Context = f.run.Context
	return p
}

func (p *probe) Append(out []uint32, row, n int) ([]uint32, bool) {
	group := int(p.Groups[row])
	// After a cancel, the caller sees the error before it uses the candidates.
	if uint(group) >= uint(len(p.indexes)) || p.searcher.Pacer.Err != nil {
		return out, true
	}
	if p.indexes[group] == nil {
		return append(out, p.rows(group)...), true
	}
	want := similarity.Want{K: similarity.All, Ties: p.Ties, Limit: p.Limits[row]}
	switch {
	case p.GivesUp:
		want.Budget = n
	case p.Ranks:
		want.K, want.Blur = n, p.Blur
	case p.First:
		want.Each = n
	}
	hits, complete := p.searcher.Nearest(p.indexes[group], p.Text.At(row), want)
	for _, hit := range hits {
		out = append(out, hit.Row)
	}
	slices.Sort(out[len(out)-len(hits):])
	return out, complete
}
