package join

import (
	"encoding/binary"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// group runs the operations that write left rows by the group: cogroup, intersect and subtract.
func (e *execution) group() (err error) {
	var read [2]*intake
	for _, side := range table.Sides {
		if side == table.Right && e.plan.Operation != plan.CoGroup {
			return e.compareSets(e.pool, read[table.Left].held, e.sides[side].heldFeed())
		}
		feed := e.sides[side].heldFeed()
		if e.plan.Operation == plan.Intersect {
			if feed, err = e.reduced(side); err != nil {
				return err
			}
		}
		if read[side], err = e.takeIn(side, feed); err != nil {
			return err
		}
		if e.spill != nil {
			return e.spill.finish(read)
		}
	}
	return e.cogroup(e.pool, [2]*rows{read[table.Left].held, read[table.Right].held})
}

// grouped is held rows, every one of which is in a group, even if its key can match nothing.
type grouped struct {
	*rows
	index *hashindex.Index
	// As the index has them, even if no key repeats.
	groupOf, starts, members []uint32
}

func (e *execution) newGrouped(pool *mem.Pool, r *rows) (g grouped, err error) {
	if err := e.guard.readable(r.which); err != nil {
		return g, err
	}
	a, keys := mem.NewArena(pool), r.keys
	if keys.State != nil {
		keys = keys.Totalled(a, r.oddKeys(a))
	}
	g.rows = r
	if g.index, err = hashindex.Build(e.run, pool, keys); err != nil {
		return g, err
	}
	g.groupOf = g.index.GroupsOf()
	if g.starts, g.members = g.index.Members(); g.index.IsUnique() {
		g.starts = vector.Range(a, 0, r.Rows+1).Rows
		g.groupOf, g.members = g.starts[:r.Rows], g.starts[:r.Rows]
	}
	e.account.did("Group the " + r.which.String() + " rows by key, " + g.index.Method() + ".")
	return g, nil
}

// oddKeys returns a text that tells apart the keys that can match nothing. All missing keys are one.
func (r *rows) oddKeys(a *mem.Arena) vector.Text {
	var unusable []uint32
	for row, state := range r.keys.State {
		if state > equality.Missing {
			unusable = append(mem.Extend(a, unusable, 1), uint32(row))
		}
	}
	cells := r.keyTexts(a, unusable, value.FormatKey)
	odd, n := vector.NewTextBuilder(a, r.Rows), 0
	for _, state := range r.keys.State {
		if state == equality.Present {
			odd.EndMissing()
			continue
		}
		if state != equality.Missing {
			for _, column := range cells {
				odd.Data = append(binary.LittleEndian.AppendUint32(odd.Room(4+len(column.At(n))), uint32(len(column.At(n)))), column.At(n)...)
			}
			n++
		}
		odd.End()
	}
	return odd.Text
}

func (g grouped) lookUp(a *mem.Arena, keys key.Keys) []uint32 {
	if g.keys.State != nil {
		keys = keys.Widened(a)
	}
	return g.index.Lookup(a, keys)
}

// runs returns where the members of each group start and end. NoGroup has none.
func (g grouped) runs(a *mem.Arena, groups []uint32) (from, to []uint32) {
	return lookUpAll(a, g.starts, groups), lookUpAll(a, g.starts[1:], groups)
}

// lookUpAll returns the entries of a table, or 0 for an index beyond it, with their cache misses overlapped.
func lookUpAll(a *mem.Arena, entries, indexes []uint32) []uint32 {
	found := mem.Make[uint32](a, len(indexes))
	kernel.Gather32(found, entries, indexes, 0)
	return found
}

// sift lists the rows from first on for which keep is true. It does not branch on that, which is often unpredictable.
func sift(a *mem.Arena, first, n int, keep func(i int) bool) []uint32 {
	rows, kept := mem.Make[uint32](a, n), 0
	for i := range rows {
		if rows[kept] = uint32(first + i); keep(i) {
			kept++
		}
	}
	return rows[:kept]
}

// inStretches calls task with the rows in stretches, in order. Their size allows for the rows of partner that they may bring along.
func (g grouped) inStretches(partner *rows, task func(w *flow.Worker, a *mem.Arena, from, to int) error) error {
	return g.run.Ranges(g.Rows, partner.batchRows(g.batchRows(max(pairRows, g.scan.BatchRows))), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		return task(w, a, from, to)
	})
}

// unmatchedGroup accounts for rows whose group the other side lacks.
func (e *execution) unmatchedGroup(w *flow.Worker, a *mem.Arena, r *rows, unmatched []uint32) error {
	e.account.strays[r.which][w.ID].add(a, r, unmatched)
	return e.noteUnmatched(w, a, r, unmatched)
}
