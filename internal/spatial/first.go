package spatial

import (
	"math"
	"slices"

	"github.com/tenon/tenon/internal/kernel"
)

// fewestFirsts is the least that First looks for, since rows that are found by their boxes may still fail.
const fewestFirsts = 8

// rankOf is less for the row that a pick prefers. It is its own inverse.
func (x *Index) rankOf(row uint32) uint32 { return row ^ x.flip }

// fillRanks notes the least rank in each half of the nodes of a stretch, and returns that of the whole.
func (x *Index) fillRanks(from, to int) uint32 {
	middle, isLeaf := cut(from, to)
	if isLeaf {
		least := uint32(math.MaxUint32)
		for _, row := range x.groups.Rows[from:to] {
			least = min(least, x.rankOf(row))
		}
		return least
	}
	ranks := x.ranks[slot(middle):]
	ranks[0], ranks[1] = x.fillRanks(from, middle), x.fillRanks(middle, to)
	return min(ranks[0], ranks[1])
}

// First is Near for an index with a Pick: it appends at least the n rows that the pick
// prefers, without visiting the rest. Complete says that there are no others.
func (s *Searcher) First(out []uint32, group uint32, g Geometry, distance float64, n int) (_ []uint32, complete bool) {
	from, to := s.start(group, g, distance)
	walk := firstWalk{Searcher: s, found: s.firsts[:0], wanted: max(n, fewestFirsts), bar: math.MaxUint32, complete: true}
	walk.visit(from, to)
	for _, rank := range walk.found {
		out = append(out, s.rankOf(rank))
	}
	s.firsts = walk.found
	return out, walk.complete
}

type firstWalk struct {
	*Searcher
	// found has ranks. None above bar is wanted.
	found    []uint32
	bar      uint32
	wanted   int
	complete bool
}

func (w *firstWalk) visit(from, to int) {
	middle, isLeaf := cut(from, to)
	if isLeaf {
		w.take(from, to)
		return
	}
	ranks, ends := w.ranks[slot(middle):], [...]int{from, middle, to}
	better := int(kernel.Bit(ranks[1] < ranks[0]))
	for _, half := range [...]int{better, 1 - better} {
		if ranks[half] <= w.bar && w.query.gap(w.halves.at(slot(middle)+half)) <= w.query.reach {
			w.visit(ends[half], ends[half+1])
		}
	}
}

func (w *firstWalk) take(from, to int) {
	for i := from; i < to; i++ {
		if rank := w.rankOf(w.groups.Rows[i]); rank <= w.bar && w.query.gap(w.items.at(i)) <= w.query.reach {
			w.found = append(w.found, rank)
		}
	}
	if len(w.found)/2 >= w.wanted {
		slices.Sort(w.found)
		w.found, w.bar, w.complete = w.found[:w.wanted], w.found[w.wanted-1], false
	}
}
