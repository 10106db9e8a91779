package join

import (
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// passStretches has all the left rows meet one stretch of the right ones at a time.
func (s *spill) passStretches(left, right part) error {
	s.account.did("Where one key has more right rows than fit, join them a stretch at a time.")
	if len(left) == 0 {
		return nil
	}
	s.noticeStretches(right)
	if s.plan.Pick != match.All || s.plan.Condition != nil && s.plan.Condition.Ranks || s.plan.Guards.AtMostOne[table.Right] {
		return s.joinWinners(left, right)
	}
	for len(right) > 0 {
		n := s.stretch(nil, right)
		if err := s.pass(left, right[:n]); err != nil {
			return err
		}
		right = right[n:]
	}
	return nil
}

func (s *spill) noticeStretches(right part) {
	const many = 10
	if n := s.countStretches(right); n >= many && s.run.Notice != nil && !s.hasNoticed && s.condition != nil {
		s.hasNoticed = true
		s.run.Notice(fmt.Sprintf("no key or range divides the right rows, so the left ones are read %d times or more: raise --memory, or add a key (--on)", n))
	}
}

func (s *spill) countStretches(right part) (n int) {
	for ; len(right) > 0; n++ {
		right = right[s.stretch(nil, right):]
	}
	return n
}

// stretch returns how many blocks of right fit in memory beside kept: at least one.
func (s *spill) stretch(kept, right part) (n int) {
	rows, bytes := kept.rows(), kept.heldBytes()
	for ; n < len(right); n++ {
		if rows, bytes = rows+right[n].Rows, bytes+right[n:n+1].heldBytes(); !s.fits(rows, bytes) {
			break
		}
	}
	return max(n, 1)
}

// joinWinners is for a pick that compares a left row's candidates with each
// other. The rows picked so far meet each next stretch, as in a tournament.
// Those left at the end include every true pick, in order, so joining them alone gives the result.
func (s *spill) joinWinners(left, right part) error {
	var winners part
	for rest := right; len(rest) > 0; {
		// Fewer left rows have fewer winners. A guard on the left, though, must see them all together.
		if !s.fits(2*winners.rows(), 2*winners.heldBytes()) && len(left) > 1 && !s.plan.Guards.AtMostOne[table.Left] {
			if err := s.joinWinners(left[:len(left)/2], right); err != nil {
				return err
			}
			return s.joinWinners(left[len(left)/2:], right)
		}
		n := s.stretch(winners, rest)
		var err error
		if winners, err = s.round(left, slices.Concat(winners, rest[:n])); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return s.pass(left, winners)
}

// round returns the right rows that some left row picks.
func (s *spill) round(left, right part) (winners part, err error) {
	err = s.withProber(right, func(pool *mem.Pool, p *prober) error {
		if p.isWhole = false; p.marksCandidates {
			p.pick = match.All // A semi join writes one pair, but every row that is picked counts as matched.
		}
		picked := newSharedSet(pool, p.right.Rows)
		err := s.codecs[table.Left].feed(left)(func(w *flow.Worker, a *mem.Arena, r *rows) error {
			return p.pair(w, a, &output{left: r}, func(pairs match.Pairs) error {
				for _, row := range pairs.Right {
					if row != vector.NoRow {
						picked.add(int64(row))
					}
				}
				return w.Err()
			})
		})
		if err != nil {
			return err
		}
		winners, err = s.keep(p.right, func(row uint32) bool { return picked.has(int64(row)) })
		return err
	})
	return winners, err
}

// keep spills some of the held rows again.
func (s *spill) keep(held *rows, wanted func(row uint32) bool) (kept part, err error) {
	err = s.run.Ranges(held.Rows, held.batchRows(spillRows), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		picked := sift(a, from, to-from, func(i int) bool { return wanted(uint32(from + i)) })
		if len(picked) == 0 {
			return nil
		}
		r := held.take(a, vector.Selection{Rows: picked, Increasing: true})
		batch, err := s.codecs[held.which].batch(a, r)
		if err != nil {
			return err
		}
		block, err := s.interim.Write(a, batch, 0, r.Rows)
		return w.InTurn(false, func() error {
			kept = append(kept, block)
			return err
		})
	})
	return kept, err
}

// compareRepeats is compareSets for left rows that do not fit in memory
// because they repeat. It holds only the distinct ones, and reads the rest in order.
func (s *spill) compareRepeats(left, right part) error {
	var distinct part
	for rest := left; len(rest) > 0; {
		n := s.stretch(distinct, rest)
		err := s.withGrouped(slices.Concat(distinct, rest[:n]), func(_ *mem.Pool, g grouped) (err error) {
			distinct, err = s.keep(g.rows, func(row uint32) bool { return g.members[g.starts[g.groupOf[row]]] == row })
			return err
		})
		if rest = rest[n:]; err != nil {
			return err
		}
	}
	if err := s.startRuns(); err != nil {
		return err
	}
	return s.withGrouped(distinct, func(pool *mem.Pool, g grouped) error {
		hits, err := s.countHits(pool, g, s.codecs[table.Right].feed(right))
		if err != nil {
			return err
		}
		seen := mem.Table[int64](pool, len(hits))
		return s.codecs[table.Left].feed(left)(func(w *flow.Worker, a *mem.Arena, r *rows) error {
			groups := g.lookUp(a, r.keys)
			counts := lookUpAll(a, hits, groups)
			if err := w.Await(); err != nil {
				return err
			}
			kept := sift(a, 0, r.Rows, func(i int) bool {
				earlier := seen[groups[i]]
				seen[groups[i]]++
				return (s.plan.KeepDuplicates || earlier == 0) && (s.plan.Operation == plan.Intersect) == (earlier < int64(counts[i]))
			})
			w.Pass()
			return s.emitSet(w, a, r, 0, counts, kept)
		})
	})
}

func (s *spill) withGrouped(left part, use func(pool *mem.Pool, g grouped) error) error {
	return s.withHeld(table.Left, left, func(pool *mem.Pool, held *rows) error {
		g, err := s.newGrouped(pool, held)
		if err != nil {
			return err
		}
		return use(pool, g)
	})
}
