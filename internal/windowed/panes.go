package windowed

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/window"
)

// panes is the store for rows that meet in a window.
type panes struct {
	*execution
	tracker window.Panes[sessionKey]
	rows    [][2][]stretch // by pane
	placed  []placing
	last    [2]int // each side's latest in placed
	// rounds has the windows that have closed but are not joined yet, and spent the rows that no later window has.
	rounds    [2]round
	spent     []stretch
	merged    []stretch
	collected int // rows of the rounds
}

func newPanes(e *execution) *panes {
	return &panes{execution: e, tracker: window.NewPanes[sessionKey](e.timing.scheme), rounds: e.newRounds()}
}

const expectRows = 64

func (p *panes) add(side table.Side, h *held, row int) {
	var key sessionKey
	if h.keys != nil {
		if key = h.keys[row]; row%expectRows == 0 {
			p.tracker.Expect(h.keys[row:min(row+expectRows, h.Rows)])
		}
	}
	pane := int(p.tracker.Place(h.times[row], key))
	if pane == len(p.rows) {
		p.rows = append(p.rows, [2][]stretch{})
	}
	if n := p.last[side]; n < len(p.placed) && p.placed[n].takes(side, pane, h, row) {
		p.placed[n].to++
	} else {
		p.last[side], p.placed = len(p.placed), append(p.placed, placing{stretch{h, int32(row), int32(row + 1)}, pane, side})
	}
}

// A placing is rows on their way to a pane. Many are moved in one loop, so that the cache misses overlap.
type placing struct {
	stretch
	pane int
	side table.Side
}

func (p *placing) takes(side table.Side, pane int, h *held, row int) bool {
	return p.pane == pane && p.side == side && p.block == h && p.to == int32(row)
}

// collect moves windows that end by mark to the rounds, and reports whether it stopped because those are full.
func (p *panes) collect(mark int64) (full bool) {
	for _, one := range p.placed {
		p.rows[one.pane][one.side] = append(p.rows[one.pane][one.side], one.stretch)
	}
	p.placed = p.placed[:0]
	for p.collected < p.run.BatchRows(roundRows) {
		closed, ok := p.tracker.Close(mark)
		if !ok {
			return false
		}
		for side := range p.rounds {
			if closed.End > p.closed { // An earlier run wrote the others.
				p.collected += p.rounds[side].add(closed.Span, p.inArrivalOrder(closed.Panes, side))
			}
			for _, pane := range closed.Spent {
				rows := &p.rows[pane][side]
				// Only a small slice is worth keeping for the next pane of that number.
				if p.spent, *rows = append(p.spent, *rows...), (*rows)[:0]; cap(*rows) > 16 {
					*rows = nil
				}
			}
		}
	}
	return true
}

func (p *panes) inArrivalOrder(panes []window.Pane, side int) []stretch {
	if len(panes) == 1 {
		return p.rows[panes[0]][side]
	}
	all := p.merged[:0]
	for _, pane := range panes {
		all = append(all, p.rows[pane][side]...)
	}
	slices.SortFunc(all, func(a, b stretch) int {
		if a.block == b.block {
			return int(a.from - b.from)
		}
		return cmp.Compare(a.block.order, b.block.order)
	})
	p.merged = all[:0]
	for _, s := range all {
		p.merged = extend(p.merged, s)
	}
	return p.merged
}

func (p *panes) rehearse() error { return p.inOrder(p.run, p.scan, discard) }

func (p *panes) release(mark int64) error {
	for full := true; full; {
		full = p.collect(mark)
		left, right := &p.rounds[table.Left], &p.rounds[table.Right]
		if p.collected > 0 {
			p.setRounds(&p.rounds)
			if err := p.inOrder(p.run, p.scan, p.consume); err != nil {
				return err
			}
			p.tally.add(p.Join.Report())
		}
		if err := p.forgetSpent(); err != nil {
			return err
		}
		left.stretches, right.stretches, p.spent, p.collected = left.stretches[:0], right.stretches[:0], p.spent[:0], 0
	}
	return nil
}

func (p *panes) forgetSpent() error {
	if p.forget(p.spent); p.timing.scheme.PerKey() {
		for _, s := range p.spent {
			if err := p.thin(s.block); err != nil {
				return err
			}
		}
	}
	return nil
}
