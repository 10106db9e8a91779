package windowed

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/window"
)

// A stretch is neighbouring rows of a block.
type stretch struct {
	block    *held
	from, to int32
}

func extend(stretches []stretch, h *held, row int) []stretch {
	if n := len(stretches) - 1; n >= 0 && stretches[n].block == h && stretches[n].to == int32(row) {
		stretches[n].to++
		return stretches
	}
	return append(stretches, stretch{h, int32(row), int32(row + 1)})
}

// A round is what one run of the join takes.
type round struct {
	windows []window.Span
	// entries come window after window.
	entries [2][]entry
}

// An entry is a pane's rows as part of one window.
type entry struct {
	rows   []stretch
	window int
}

// panes has the rows of the open windows.
type panes struct {
	*Join
	tracker window.Panes[xxh3.Uint128]
	rows    [][2][]stretch
}

func newPanes(j *Join) *panes {
	return &panes{Join: j, tracker: window.NewPanes[xxh3.Uint128](j.timing.scheme)}
}

func (p *panes) add(side table.Side, h *held, row int) {
	var key xxh3.Uint128
	if h.keys != nil {
		key = h.keys[row]
	}
	pane := int(p.tracker.Place(h.times[row], key))
	if pane == len(p.rows) {
		p.rows = append(p.rows, [2][]stretch{})
	}
	p.rows[pane][side] = extend(p.rows[pane][side], h, row)
}

// close returns the windows that end after done and by mark, and the rows that no later window has.
func (p *panes) close(done, mark int64) (r *round, spent [][]stretch) {
	r = new(round)
	for closed, ok := p.tracker.Close(mark); ok; closed, ok = p.tracker.Close(mark) {
		if closed.End > done {
			for _, pane := range closed.Panes {
				for side, rows := range p.rows[pane] {
					if rows != nil {
						r.entries[side] = append(r.entries[side], entry{rows, len(r.windows)})
					}
				}
			}
			r.windows = append(r.windows, closed.Span)
		}
		for _, pane := range closed.Spent {
			spent, p.rows[pane] = append(spent, p.rows[pane][:]...), [2][]stretch{}
		}
	}
	return r, spent
}

// A cursor cuts a side of a round into batches. Within a window, rows keep the order they came in.
type cursor struct {
	entries []entry
	// What is left of the current window, and how many rows of its first stretch are taken.
	entry
	taken int32
}

// A windowedStretch is a stretch in one window.
type windowedStretch struct {
	stretch
	window int
}

// next returns up to limit rows. With enough from one block it stops at the next, since such a batch needs no copying.
func (c *cursor) next(limit, enough int) (batch []windowedStretch) {
	for rows, oneBlock := 0, true; rows < limit && c.load(); {
		s := c.rows[0]
		if oneBlock && rows > 0 && s.block != batch[0].block {
			if oneBlock = false; rows >= enough {
				break
			}
		}
		s.from += c.taken
		if n := int32(limit - rows); s.to-s.from > n {
			s.to, c.taken = s.from+n, c.taken+n
		} else {
			c.rows, c.taken = c.rows[1:], 0
		}
		batch, rows = append(batch, windowedStretch{s, c.window}), rows+int(s.to-s.from)
	}
	return batch
}

func (c *cursor) load() bool {
	for len(c.rows) == 0 && len(c.entries) > 0 {
		c.entry, c.entries = c.entries[0], c.entries[1:]
		if len(c.entries) == 0 || c.entries[0].window != c.window {
			continue
		}
		for c.rows = slices.Clip(c.rows); len(c.entries) > 0 && c.entries[0].window == c.window; c.entries = c.entries[1:] {
			c.rows = append(c.rows, c.entries[0].rows...)
		}
		slices.SortFunc(c.rows, func(a, b stretch) int { return cmp.Or(cmp.Compare(a.block.order, b.block.order), int(a.from-b.from)) })
	}
	return len(c.rows) > 0
}

// windows is the store for rows that meet in a window.
type windows struct {
	*panes
	e *execution
}

func (w windows) rehearse() error { return w.inOrder(w.e.run, w.e.scan, discard) }

func (w windows) release(mark int64) error {
	r, spent := w.close(w.e.closed, mark)
	if len(r.windows) > 0 {
		w.setRound(r)
		if err := w.inOrder(w.e.run, w.e.scan, w.e.consume); err != nil {
			return err
		}
		w.e.tally.add(w.Report())
	}
	for _, stretches := range spent {
		w.e.forget(stretches)
	}
	return nil
}

func (e *execution) forget(stretches []stretch) {
	for _, s := range stretches {
		clear(s.block.states[s.from:s.to])
		e.letGo(s.block, int(s.to-s.from))
	}
}
