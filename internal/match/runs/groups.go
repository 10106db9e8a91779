package runs

import (
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// taskRows is about how many rows one task of a build deals with.
const taskRows = 1 << 15

// Groups lists rows group by group: group g has Rows[Starts[g]:Starts[g+1]].
// An index into Rows is called a position.
type Groups struct {
	Starts, Rows []uint32
}

// Keep returns the groups with only the rows that are set in live, which is nil if all are.
func (g Groups) Keep(pool *mem.Pool, live []bool) Groups {
	if live == nil {
		return g
	}
	kept, n := Groups{mem.Table[uint32](pool, len(g.Starts)), mem.Table[uint32](pool, len(g.Rows))}, uint32(0)
	for group, end := range g.Starts[1:] {
		for _, row := range g.Rows[g.Starts[group]:end] {
			kept.Rows[n] = row
			n += kernel.Bit(live[row])
		}
		kept.Starts[group+1] = n
	}
	kept.Rows = kept.Rows[:n]
	return kept
}

// Spans returns the positions of each of some groups. They are empty for hashindex.NoGroup.
func (g Groups) Spans(a *mem.Arena, groups []uint32) (from, to []uint32) {
	from, to = mem.Make[uint32](a, len(groups)), mem.Make[uint32](a, len(groups))
	kernel.Gather32(from, g.Starts, groups, 0)
	kernel.Gather32(to, g.Starts[1:], groups, 0)
	return from, to
}

// TypicalSize returns the size of the group that the average row is in.
func (g Groups) TypicalSize() int {
	squares := 0
	for group, end := range g.Starts[1:] {
		size := int(end - g.Starts[group])
		squares += size * size
	}
	return max(1, squares/max(1, len(g.Rows)))
}

// Gather returns values, which are by row, by position.
func (g Groups) Gather(run *flow.Run, pool *mem.Pool, values []int64) ([]int64, error) {
	gathered := mem.Table[uint64](pool, len(g.Rows))
	return mem.Cast[int64](gathered), run.Ranges(len(g.Rows), taskRows, func(_ *flow.Worker, from, to int) error {
		kernel.Gather64(gathered[from:to], mem.Cast[uint64](values), g.Rows[from:to], 0)
		return nil
	})
}

// eachSpan visits the stretches between neighbouring starts, in parallel. The arena is visit's to reset.
func eachSpan(run *flow.Run, starts []uint32, visit func(a *mem.Arena, from, to int)) error {
	return run.Each(func() (flow.Task, error) {
		if len(starts) < 2 {
			return nil, nil
		}
		n, _ := slices.BinarySearch(starts[:len(starts)-1], starts[0]+taskRows)
		mine := starts[:n+1]
		starts = starts[n:]
		return func(w *flow.Worker) error {
			a := w.Arena()
			defer w.Release(a)
			for i, to := range mine[1:] {
				visit(a, int(mine[i]), int(to))
			}
			return nil
		}, nil
	})
}
