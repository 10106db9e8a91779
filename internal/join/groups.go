package join

import (
	"encoding/binary"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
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
		if read[side], err = e.takeIn(side, e.sides[side].heldFeed()); err != nil {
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
	// everyRow stands for the members of an index in which no key repeats.
	everyRow []uint32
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
	if g.index, err = hashindex.Build(e.run, pool, keys); err == nil && g.index.IsUnique() {
		g.everyRow = vector.Range(a, 0, r.Rows).Rows
	}
	e.account.did("Group the " + r.which.String() + " rows by key, " + g.index.Method() + ".")
	return g, err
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

// members returns the rows of a group, or none for NoGroup.
func (g grouped) members(group uint32) []uint32 {
	starts, members := g.index.Members()
	switch {
	case group == hashindex.NoGroup:
		return nil
	case g.index.IsUnique():
		return g.everyRow[group : group+1]
	}
	return members[starts[group]:starts[group+1]]
}

// inStretches calls task with the rows in stretches, in order.
func (g grouped) inStretches(task func(w *flow.Worker, a *mem.Arena, from, to int) error) error {
	return g.run.Ranges(g.Rows, g.run.BatchRows(max(pairRows, g.scan.BatchRows)), func(w *flow.Worker, from, to int) error {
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
