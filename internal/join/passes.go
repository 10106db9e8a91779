package join

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// withHeld holds a part of one side for as long as use runs.
func (s *spill) withHeld(side table.Side, p part, use func(pool *mem.Pool, held *rows) error) error {
	pool := s.pool.Child()
	defer pool.Close()
	held, err := s.sides[side].hold(pool, s.codecs[side].feed(p))
	if err != nil {
		return err
	}
	return use(pool, held)
}

func (s *spill) withProber(right part, use func(pool *mem.Pool, p *prober) error) error {
	return s.withHeld(table.Right, right, func(pool *mem.Pool, held *rows) error {
		p, err := s.newProber(pool, held)
		if err != nil {
			return err
		}
		return use(pool, p)
	})
}

// joinWhole joins left rows with all the right rows that they can match, as if those were the inputs.
func (s *spill) joinWhole(left, right part) error {
	if err := s.startRuns(); err != nil {
		return err
	}
	return s.withProber(right, func(_ *mem.Pool, p *prober) error {
		err := s.codecs[table.Left].feed(left)(func(w *flow.Worker, a *mem.Arena, r *rows) error {
			out := p.newOutput(w, r, p.right)
			return p.pair(w, a, &out, out.emit)
		})
		if err != nil {
			return err
		}
		p.tally.close()
		return p.finishRight()
	})
}

// withMarks runs passes over a pair of parts, and then deals with the rows that
// only their marks can decide: the unmatched ones, and those of a semi join.
func (s *spill) withMarks(left, right part, passes func() error) error {
	if s.matched[table.Left] == nil {
		for _, side := range table.Sides {
			s.matched[side] = newSharedSet(s.pool, s.seen[side])
		}
	}
	// The passes count a row as often as it matches.
	others := [2]int64{s.account.leftMatched.Load() - s.matched[table.Left].count(), s.account.rightMatched.Load() - s.matched[table.Right].count()}
	if err := passes(); err != nil {
		return err
	}
	err := s.finishSides([2]part{left, right})
	s.account.leftMatched.Store(others[table.Left] + s.matched[table.Left].count())
	s.account.rightMatched.Store(others[table.Right] + s.matched[table.Right].count())
	return err
}

// pass writes the pairs of some left rows and some of the right rows that they can match, and marks them.
func (s *spill) pass(left, right part) error {
	if err := s.startRuns(); err != nil {
		return err
	}
	return s.withProber(right, func(_ *mem.Pool, p *prober) error {
		p.isWhole = false
		err := s.codecs[table.Left].feed(left)(func(w *flow.Worker, a *mem.Arena, r *rows) error {
			out := output{execution: s.execution, kind: plan.Inner, w: w, left: r, right: p.right}
			return p.pair(w, a, &out, func(pairs match.Pairs) error {
				for i, row := range pairs.Right {
					if row != vector.NoRow {
						s.matched[table.Left].add(r.ordinals[pairs.LeftRow(i)].row())
					}
				}
				if s.plan.Kind.Filters() {
					return w.Err()
				}
				return out.emit(pairs)
			})
		})
		if err != nil {
			return err
		}
		p.tally.close()
		for row, o := range p.right.ordinals {
			if p.tally.matched.has(uint32(row)) {
				s.matched[table.Right].add(o.row())
			}
		}
		return nil
	})
}

func (s *spill) finishSides(pair [2]part) error {
	pool := s.pool.Child()
	defer pool.Close()
	noRows, err := s.sides[table.Right].hold(pool, func(rowConsumer) error { return nil })
	for _, side := range table.Sides {
		if err != nil || !s.needsUnmatched(side) && (side == table.Right || !s.plan.Kind.Filters()) {
			continue
		}
		if err = s.startRuns(); err == nil {
			err = s.codecs[side].feed(pair[side])(func(w *flow.Worker, a *mem.Arena, r *rows) error { return s.finishRows(w, a, r, noRows) })
		}
	}
	return err
}

func (s *spill) finishRows(w *flow.Worker, a *mem.Arena, r, noRows *rows) error {
	partners, unmatched := mem.Zeroed[uint32](a, r.Rows), mem.Make[uint32](a, r.Rows)[:0]
	for row, o := range r.ordinals {
		if !s.matched[r.which].has(o.row()) {
			partners[row], unmatched = vector.NoRow, append(unmatched, uint32(row))
		}
	}
	if r.which == table.Right {
		return s.emitRightOnly(w, a, r, unmatched)
	}
	// A semi or anti join writes no right column, so any row will do for a partner.
	if !s.plan.Kind.Filters() {
		r = r.take(a, vector.Selection{Rows: unmatched, Increasing: true})
		partners = partners[:r.Rows]
		for row := range partners {
			partners[row] = vector.NoRow
		}
	}
	out := s.newOutput(w, r, noRows)
	return out.emit(match.Pairs{Right: partners, Distance: vector.Nulls(r.Rows)})
}
