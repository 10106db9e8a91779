// Package sift turns what an index proposes into a join's pairs. It is the same behind every index:
//
//  1. Candidates are gathered for as many left rows as fill a heap.
//  2. The heap is filtered by the rest of the condition, and scored if the join ranks.
//  3. Each row's pick is made, and pairs are emitted in batches.
//
// A pick asks only for the few candidates that the index prefers. If too many
// of those fail the filter, it asks again for several times as many.
package sift

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
)

const (
	// heapPairs is how many candidates are evaluated at a time: few enough for their columns to stay in the cache.
	heapPairs = 2048
	// heapRows and heapEffort bound the work between two checks for a cancel.
	heapRows   = 1024
	heapEffort = 1 << 20
)

// Pairs lists left rows and, for each, a right row.
type Pairs struct{ Left, Right []uint32 }

// A Sieve is a batch of left rows, with an index and what the index leaves undone.
type Sieve struct {
	// Rows counts the left rows, and Limit is match.Left's.
	Rows, Limit int
	Probe       Probe
	// Effort is the work that the probe may spend on a row, as match.Matcher counts it.
	Effort int
	// Filter, if set, moves the pairs that match to the front, and counts them.
	Filter func(a *mem.Arena, pairs Pairs) (kept int, err error)
	Pick   match.Pick
	// Ranking, if set, applies before Pick.
	Ranking *Ranking
}

// A batch is one call of Match.
type batch struct {
	Sieve
	w     *flow.Worker
	arena *mem.Arena
	emit  func(match.Pairs) error
}

// Match emits the matches, as a match.Matcher does.
func (s Sieve) Match(w *flow.Worker, a *mem.Arena, emit func(match.Pairs) error) error {
	b := &batch{s, w, a, emit}
	if shortcut, ok := b.Probe.(Shortcut); ok {
		if rights, complete := shortcut.Favourites(); rights != nil && (complete || s.Filter == nil) {
			return b.matchSingles(rights)
		}
	}
	if s.Ranking == nil && s.Pick == match.All {
		return b.matchAll()
	}
	return b.matchPicked()
}

// matchSingles deals with at most one candidate for each row.
func (b *batch) matchSingles(rights []uint32) error {
	if b.Filter == nil && (b.Ranking == nil || b.Ranking.ScoresAll) {
		return b.emitSingles(rights)
	}
	h := heap{lefts: mem.Make[uint32](b.arena, len(rights)), rights: mem.Make[uint32](b.arena, len(rights))}
	h.truncate(kernel.Found(h.lefts, h.rights, rights))
	if err := b.evaluate(&h); err != nil {
		return err
	}
	fill(rights, kernel.NoRow)
	for i, row := range h.lefts {
		rights[row] = h.rights[i]
	}
	return b.emitSingles(rights)
}

// heapEnd returns the left row before which a heap that begins with first must end.
func (b *batch) heapEnd(first int) int {
	return min(b.Rows, first+max(1, min(heapRows, heapEffort/max(1, b.Effort))))
}

func (b *batch) matchAll() error {
	out := b.newOutput()
	for row := 0; row < b.Rows; {
		done := len(out.rights)
		row = out.proposeAll(b.Probe, row, b.heapEnd(row))
		fresh := heap{lefts: out.lefts[done:], rights: out.rights[done:]}
		if err := b.evaluate(&fresh); err != nil {
			return err
		}
		out.truncate(done + len(fresh.rights))
		if err := b.emitFull(&out); err != nil {
			return err
		}
	}
	return b.emitPairs(out.lefts, out.rights, false)
}

// evaluate drops the pairs that fail the filter or have no score, and scores the others.
func (b *batch) evaluate(h *heap) error {
	if b.Ranking != nil {
		h.scores = mem.Extend(b.arena, h.scores[:0], len(h.rights))[:len(h.rights)]
	}
	kept := 0
	for from := 0; from < len(h.rights); from += 2 * heapPairs {
		to := min(from+2*heapPairs, len(h.rights))
		n, err := b.evaluateStretch(h, from, to, kept)
		if err != nil {
			return err
		}
		kept += n
	}
	h.truncate(kept)
	return b.w.Err()
}

// evaluateStretch evaluates some of a heap, and moves what it keeps back to the position at.
func (b *batch) evaluateStretch(h *heap, from, to, at int) (kept int, err error) {
	a := b.w.Arena()
	defer b.w.Release(a)
	pairs := func() Pairs { return Pairs{h.lefts[from : from+kept], h.rights[from : from+kept]} }
	if kept = to - from; b.Filter != nil {
		if kept, err = b.Filter(a, pairs()); err != nil {
			return 0, err
		}
	}
	if b.Ranking != nil && kept > 0 {
		if kept, err = b.Ranking.Score(a, pairs(), h.scores[at:at+kept]); err != nil {
			return 0, err
		}
	}
	if at < from {
		copy(h.lefts[at:], pairs().Left)
		copy(h.rights[at:], pairs().Right)
	}
	return kept, b.w.Err()
}

func fill(rows []uint32, row uint32) {
	for i := range rows {
		rows[i] = row
	}
}
