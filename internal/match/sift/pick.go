package sift

import (
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
)

// growth is the factor by which a row that must be asked about again asks for more.
const growth = 8

// A picker keeps the best few of each row's candidates.
type picker struct {
	*batch
	// need is how many a row wants, and ask how many it first asks the index for.
	need, ask int
	// singles has each row's match, unless rows may have several, which go to out.
	singles   []uint32
	out       heap
	again     heap
	shortlist shortlist
}

// A proposal is what the index said of one row.
type proposal struct {
	count    int
	complete bool
}

func (b *batch) matchPicked() error {
	p := &picker{batch: b, need: 1, again: b.newHeap()}
	if b.Ranking != nil {
		p.need, p.shortlist = b.Ranking.K, shortlist{Rule: b.Ranking.Rule}
	}
	if p.ask = p.need; b.Pick == match.All && (p.need > 1 || b.Ranking.Ties) {
		p.out = b.newOutput()
	} else {
		p.singles = mem.Make[uint32](b.arena, b.Rows)
	}
	h, proposals := b.newHeap(), make([]proposal, 0, heapRows)
	for row := 0; row < b.Rows; {
		first, end := row, b.heapEnd(row)
		h.truncate(0)
		for proposals = proposals[:0]; row < end && len(h.rights) < heapPairs; row++ {
			before := len(h.rights)
			complete := h.propose(b.Probe, row, p.ask)
			proposals = append(proposals, proposal{len(h.rights) - before, complete})
		}
		if err := p.pickAll(&h, first, proposals); err != nil {
			return err
		}
	}
	if p.singles != nil {
		return b.emitSingles(p.singles)
	}
	return b.emitPairs(p.out.lefts, p.out.rights, false)
}

// pickAll picks for the rows of a heap, from first on.
func (p *picker) pickAll(h *heap, first int, proposals []proposal) (err error) {
	if err := p.evaluate(h); err != nil {
		return err
	}
	from, retries := 0, 0
	for i, proposal := range proposals {
		row, to := first+i, from
		for to < len(h.lefts) && h.lefts[to] == uint32(row) {
			to++
		}
		if p.isSettled(proposal, p.ask, to-from) {
			err = p.pick(row, h, from, to)
		} else {
			retries++
			err = p.retry(row)
		}
		if from = to; err != nil {
			return err
		}
	}
	// A retry evaluates one row's candidates alone, which costs as much as many more in a heap.
	if retries > len(proposals)/8 && p.ask < heapPairs/growth {
		p.ask *= 2
	}
	return nil
}

// isSettled reports that no candidate that was not proposed can be picked:
// even if all that failed were among the preferred, enough of those are left.
func (p *picker) isSettled(proposal proposal, asked, passed int) bool {
	return proposal.complete || proposal.count-passed <= asked-p.need
}

func (p *picker) retry(row int) error {
	for h, ask := &p.again, p.ask; ; {
		ask = min(ask*growth, Every)
		h.truncate(0)
		complete := h.propose(p.Probe, row, ask)
		proposed := proposal{len(h.rights), complete}
		if err := p.evaluate(h); err != nil {
			return err
		}
		if p.isSettled(proposed, ask, len(h.rights)) {
			return p.pick(row, h, 0, len(h.rights))
		}
	}
}

// pick picks among a row's candidates, which are a stretch of h.
func (p *picker) pick(row int, h *heap, from, to int) (err error) {
	rights := h.rights[from:to]
	if p.Ranking != nil && len(rights) > 1 {
		if rights, err = p.rank(row, rights, h.scores[from:to]); err != nil {
			return err
		}
	}
	switch {
	case p.singles == nil:
		for _, right := range rights {
			p.out.lefts, p.out.rights = append(p.out.lefts, uint32(row)), append(p.out.rights, right)
		}
		return p.emitFull(&p.out)
	case len(rights) == 0:
		p.singles[row] = kernel.NoRow
	case p.Pick == match.Last:
		p.singles[row] = rights[len(rights)-1]
	default:
		p.singles[row] = rights[0]
	}
	return nil
}

// rank returns the rights that the ranking keeps, best first.
func (p *picker) rank(row int, rights []uint32, scores []int64) ([]uint32, error) {
	best := p.shortlist.byScore(scores, p.Ranking.Exact != nil)
	isTied := false
	for i := 1; i < len(best); i++ {
		isTied = isTied || scores[best[i]] == scores[best[i-1]]
	}
	for i, at := range best {
		best[i] = rights[at]
	}
	if p.Ranking.Exact == nil || !isTied {
		return best, nil
	}
	a := p.w.Arena()
	defer p.w.Release(a)
	pairs := Pairs{mem.Make[uint32](a, len(best)), mem.Copy(a, best)}
	fill(pairs.Left, uint32(row))
	exact, err := p.Ranking.Exact(a, pairs)
	if err != nil {
		return nil, err
	}
	// Equal values had equal scores, so those are still in the order that the rule prefers.
	for i := range best {
		best[i] = uint32(i)
	}
	best = Rule{K: p.Ranking.K}.cut(best, p.Ranking.Ties, exact)
	for i, at := range best {
		best[i] = pairs.Right[at]
	}
	return best, nil
}
