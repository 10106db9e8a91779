package sift

import (
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A heap is the pairs of some left rows, in left order.
type heap struct {
	lefts, rights []uint32
	scores        []int64
}

func (b *batch) heapFor(pairs int) heap {
	return heap{lefts: mem.Make[uint32](b.arena, pairs)[:0], rights: mem.Make[uint32](b.arena, pairs)[:0]}
}

func (b *batch) newHeap() heap   { return b.heapFor(2 * heapPairs) }
func (b *batch) newOutput() heap { return b.heapFor(b.Limit + b.Limit/2 + 2*heapPairs) }

func (h *heap) truncate(n int) { h.lefts, h.rights = h.lefts[:n], h.rights[:n] }

// propose adds a row's candidates.
func (h *heap) propose(probe Probe, row, n int) (complete bool) {
	h.rights, complete = probe.Append(h.rights, row, n)
	// A few are written at once, past their end, to spare a mispredicted branch.
	const few = 4
	if at, left := len(h.lefts), uint32(row); len(h.rights)-at <= few && at+few <= cap(h.lefts) {
		*(*[few]uint32)(h.lefts[at : at+few]) = [few]uint32{left, left, left, left}
		h.lefts = h.lefts[:len(h.rights)]
	}
	for len(h.lefts) < len(h.rights) {
		h.lefts = append(h.lefts, uint32(row))
	}
	return complete
}

// proposeAll adds every candidate of rows from row up to end, until it has about heapPairs more. It returns the next row.
func (h *heap) proposeAll(probe Probe, row, end int) int {
	lister, _ := probe.(Lister)
	for full := len(h.rights) + heapPairs; row < end && len(h.rights) < full; row++ {
		if lister != nil {
			at, room := len(h.rights), min(full, cap(h.lefts), cap(h.rights))
			pairs, next := lister.List(h.lefts[at:room], h.rights[at:room], row, end)
			if h.truncate(at + pairs); next == end {
				return end
			}
			row = next
		}
		h.propose(probe, row, Every)
	}
	return row
}

// emitFull emits full batches from out. It leaves at least half of one, so that the last is not small.
func (b *batch) emitFull(out *heap) error {
	at := 0
	for ; len(out.rights)-at >= b.Limit+b.Limit/2; at += b.Limit {
		if err := b.emitPairs(out.lefts[at:at+b.Limit], out.rights[at:at+b.Limit], true); err != nil {
			return err
		}
	}
	if at > 0 {
		copy(out.lefts, out.lefts[at:])
		out.truncate(copy(out.rights, out.rights[at:]))
	}
	return nil
}

func (b *batch) wantsDistance() bool { return b.Ranking != nil && b.Ranking.Distance != nil }

func (b *batch) emitPairs(lefts, rights []uint32, more bool) (err error) {
	pairs := match.Pairs{Left: lefts, Right: rights, More: more}
	if b.wantsDistance() {
		a := b.w.Arena()
		defer b.w.Release(a)
		if pairs.Distance, err = b.Ranking.Distance(a, Pairs{lefts, rights}); err != nil {
			return err
		}
	}
	return b.emit(pairs)
}

func (b *batch) emitSingles(rights []uint32) error {
	pairs := match.Pairs{Right: rights}
	if b.wantsDistance() {
		lefts, found, pairOf := mem.Make[uint32](b.arena, len(rights)), mem.Make[uint32](b.arena, len(rights)), mem.Make[uint32](b.arena, len(rights))
		n := kernel.Found(lefts, found, rights)
		distances, err := b.Ranking.Distance(b.arena, Pairs{lefts[:n], found[:n]})
		if err != nil {
			return err
		}
		fill(pairOf, kernel.NoRow)
		for i, row := range lefts[:n] {
			pairOf[row] = uint32(i)
		}
		pairs.Distance = vector.Take(b.arena, distances, vector.Selection{Rows: pairOf, Padded: true})
	}
	return b.emit(pairs)
}
