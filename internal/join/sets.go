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
	hits, err := e.countHits(pool, left, right)
	if err != nil {
		return err
	}
	return left.inStretches(held, func(w *flow.Worker, a *mem.Arena, from, to int) error {
		counts := lookUpAll(a, hits, left.groupOf[from:to])
		return e.emitSet(w, a, held, from, counts, e.keptRows(a, left, from, counts))
	})
}

// countHits returns how many right rows each left group has.
func (e *execution) countHits(pool *mem.Pool, left grouped, right feed) ([]uint32, error) {
	e.account.did("Look up each right row, and count it.")
	counter := newHitCounter(e.run, pool, left.index.Groups())
	err := right(func(w *flow.Worker, a *mem.Arena, r *rows) error {
		groups := left.lookUp(a, r.keys)
		counter.add(w, groups)
		unmatched := mem.Make[uint32](a, r.Rows)
		unmatched = unmatched[:kernel.Absent(unmatched, groups)]
		e.account.rightMatched.Add(int64(r.Rows - len(unmatched)))
		return e.unmatchedGroup(w, a, r, unmatched)
	})
	if err != nil {
		return nil, err
	}
	return counter.sum(), e.guard.readable(table.Right)
}

// emitSet accounts for the left rows from first on, of which the right side has counts, and writes those kept.
func (e *execution) emitSet(w *flow.Worker, a *mem.Arena, left *rows, first int, counts, kept []uint32) error {
	unmatched, pairs := sift(a, first, len(counts), func(i int) bool { return counts[i] == 0 }), 0
	for _, count := range counts {
		pairs += int(count)
	}
	e.account.paired(len(counts)-len(unmatched), pairs)
	if err := e.unmatchedGroup(w, a, left, unmatched); err != nil {
		return err
	}
	s := selection{rows: len(kept)}
	s.payload[table.Left], s.picked[table.Left] = left.payload(), vector.Selection{Rows: kept, Increasing: true}
	return e.deliver(w, a, e.layout.withLeft, s, left, false)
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
