package join

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// withProber holds some right rows for as long as use runs.
func (s *spill) withProber(right part, use func(pool *mem.Pool, p *prober) error) error {
	pool := s.pool.Child()
	defer pool.Close()
	held, err := s.sides[table.Right].hold(pool, s.codecs[table.Right].feed(right))
	if err != nil {
		return err
	}
	p, err := s.newProber(pool, held)
	if err != nil {
		return err
	}
	return use(pool, p)
}

// pass writes the pairs of some left and right rows, and marks them. If those
// are all the right rows that the left ones can match, it also looks for hints.
func (s *spill) pass(left, right part, whole bool) error {
	s.startRuns()
	return s.withProber(right, func(_ *mem.Pool, p *prober) error {
		p.samplesStrays = whole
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

// finishSides deals with the rows that only the marks can decide: the unmatched ones, and those of a semi join.
func (s *spill) finishSides(parts [2][]part) error {
	noRows, err := s.sides[table.Right].hold(s.pool, func(rowConsumer) error { return nil })
	if err != nil {
		return err
	}
	for _, side := range table.Sides {
		if !s.needsUnmatched(side) && (side == table.Right || !s.plan.Kind.Filters()) {
			continue
		}
		for _, p := range parts[side] {
			s.startRuns()
			err := s.codecs[side].feed(p)(func(w *flow.Worker, a *mem.Arena, r *rows) error { return s.finishRows(w, a, r, noRows) })
			if err != nil {
				return err
			}
		}
	}
	s.account.leftMatched.Store(s.matched[table.Left].count())
	s.account.rightMatched.Store(s.matched[table.Right].count())
	return nil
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
