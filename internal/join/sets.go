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
		counts := lookUpAll(a, hits, left.groupOf[from:to])
		kept, unmatched, pairs := e.keptRows(a, left, from, counts), sift(a, from, to-from, func(i int) bool { return counts[i] == 0 }), 0
		for _, count := range counts {
			pairs += int(count)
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

// keptRows lists the left rows from first on that a set operation writes, given how often the right side has each.
func (e *execution) keptRows(a *mem.Arena, left grouped, first int, counts []uint32) []uint32 {
	intersects := e.plan.Operation == plan.Intersect
	from, to := left.runs(a, left.groupOf[first:first+len(counts)])
	if !e.plan.KeepDuplicates {
		earliest := lookUpAll(a, left.members, from)
		return sift(a, first, len(counts), func(i int) bool { return earliest[i] == uint32(first+i) && intersects == (counts[i] > 0) })
	}
	// Of equal rows, the earliest are the ones that the right side's pair off with.
	for i := range from {
		from[i] += min(counts[i], to[i]-from[i])
	}
	unpaired := lookUpAll(a, left.members, from)
	return sift(a, first, len(counts), func(i int) bool { return intersects == (from[i] == to[i] || uint32(first+i) < unpaired[i]) })
}
