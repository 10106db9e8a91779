package join

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// compareSets counts how often the right side has each left row, and then writes the left rows that the operation keeps.
func (e *execution) compareSets(pool *mem.Pool, held *rows, right feed) error {
	left, err := e.newGrouped(pool, held)
	if err != nil {
		return err
	}
	e.account.did("Look up each right row, and count it.")
	counter := newHitCounter(e.run, pool, left.index.Groups())
	err = right(func(w *flow.Worker, a *mem.Arena, r *rows) error {
		groups := left.lookUp(a, r.keys)
		counter.add(w, groups)
		unmatched := mem.Make[uint32](a, r.Rows)
		unmatched = unmatched[:kernel.Absent(unmatched, groups)]
		e.account.rightMatched.Add(int64(r.Rows - len(unmatched)))
		return e.unmatchedGroup(w, a, r, unmatched)
	})
	if err != nil {
		return err
	}
	if err := e.guard.readable(table.Right); err != nil {
		return err
	}
	hits := counter.sum()
	return left.inStretches(func(w *flow.Worker, a *mem.Arena, from, to int) error {
		kept, unmatched, pairs := mem.Make[uint32](a, to-from)[:0], mem.Make[uint32](a, to-from)[:0], 0
		for row := uint32(from); row < uint32(to); row++ {
			group := left.index.GroupOf(row)
			if keeps(e.plan, row, left.members(group), int(hits[group])) {
				kept = append(kept, row)
			}
			if pairs += int(hits[group]); hits[group] == 0 {
				unmatched = append(unmatched, row)
			}
		}
		e.account.paired(to-from-len(unmatched), pairs)
		if err := e.unmatchedGroup(w, a, held, unmatched); err != nil {
			return err
		}
		s := selection{rows: len(kept)}
		s.payload[table.Left], s.picked[table.Left] = held.payload(), vector.Selection{Rows: kept, Increasing: true}
		return e.deliver(w, a, e.layout.withLeft, s, held, false)
	})
}

// keeps reports whether a set operation writes one of some equal left rows, of which the right side has hits.
func keeps(p *plan.Plan, row uint32, equals []uint32, hits int) bool {
	intersects := p.Operation == plan.Intersect
	if !p.KeepDuplicates {
		return row == equals[0] && intersects == (hits > 0)
	}
	// The earliest rows are the ones that the right side's pair off with.
	return intersects == (hits >= len(equals) || row < equals[hits])
}
