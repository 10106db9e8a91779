package hashindex

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// groupAll makes one group of every row.
func (x *Index) groupAll(run *flow.Run, pool *mem.Pool) error {
	rows := x.keys.Rows
	x.groupOf, x.starts, x.members = mem.Reserve[uint32](pool, rows), []uint32{0, uint32(rows)}, mem.Table[uint32](pool, rows)
	return run.Ranges(rows, 8*taskRows, func(_ *flow.Worker, from, to int) error {
		for row := from; row < to; row++ {
			x.members[row] = uint32(row)
		}
		return nil
	})
}

// A grouping sorts the rows into groups, by a counting sort in which each worker takes one stretch of them.
type grouping struct {
	*Index
	run *flow.Run
	// earlier has, for each row that the table does not hold, one more than the row that it does.
	earlier []uint32
	stretch int
}

func (x *Index) group(run *flow.Run, pool *mem.Pool, earlier []uint32, groups int) error {
	rows := len(earlier)
	// Every stretch needs a count for every group, which together should take no more than the rows do.
	stretches := min(run.Threads, max(2, rows/groups), rows/run.BatchRows(taskRows)+1)
	g := grouping{x, run, earlier, (rows + stretches - 1) / stretches}
	x.groupOf, x.starts = mem.Table[uint32](pool, rows), mem.Table[uint32](pool, groups+1)
	pool.Count(4 * rows)
	scratch := pool.Child()
	defer scratch.Close()
	// Group g is entry g+1, so that NoGroup wraps round to a spare one.
	places := make([][]uint32, stretches)
	for i := range places {
		places[i] = mem.Table[uint32](scratch, groups+1)
	}
	if err := g.number(); err != nil {
		return err
	}
	if err := g.count(places); err != nil {
		return err
	}
	var place uint32
	for group := range groups {
		for _, counts := range places {
			counts[group+1], place = place, place+counts[group+1]
		}
		x.starts[group+1] = place
	}
	x.members = earlier[:place]
	return g.place(places)
}

// number gives a group to each row that the table holds.
func (g grouping) number() error {
	var next uint32
	return g.run.Ranges(len(g.earlier), g.run.BatchRows(taskRows), func(w *flow.Worker, from, to int) error {
		var held uint32
		for row := from; row < to; row++ {
			if g.groupOf[row] = held; !g.isIndexed(row) {
				g.groupOf[row] = NoGroup
			} else if g.earlier[row] == 0 {
				held++
			}
		}
		var first uint32
		err := w.InTurn(false, func() error {
			first, next = next, next+held
			return nil
		})
		for row := from; row < to; row++ {
			if g.groupOf[row] != NoGroup {
				g.groupOf[row] += first
			}
		}
		return err
	})
}

// inBlocks calls step with each block of rows, and the counts or places of its stretch.
func (g grouping) inBlocks(places [][]uint32, step func(s *scratch, places []uint32, from, to int)) error {
	return g.run.Ranges(len(g.earlier), g.stretch, func(w *flow.Worker, first, end int) error {
		a := w.Arena()
		defer w.Release(a)
		s := newScratch(a)
		for from := first; from < end; from += blockRows {
			if err := w.Err(); err != nil {
				return err
			}
			step(s, places[first/g.stretch], from, min(from+blockRows, end))
		}
		return nil
	})
}

// count gives the other rows their groups, and counts the rows of each.
func (g grouping) count(counts [][]uint32) error {
	return g.inBlocks(counts, func(s *scratch, counts []uint32, from, to int) {
		held := s.rows[:to-from]
		for i, earlier := range g.earlier[from:to] {
			held[i] = earlier - 1
		}
		repeats := s.slots[:kernel.Found(s.slots, held, held)]
		kernel.Gather32(held, g.groupOf, held[:len(repeats)], NoGroup)
		for i, at := range repeats {
			g.groupOf[from+int(at)] = held[i]
		}
		for _, group := range g.groupOf[from:to] {
			counts[group+1]++
		}
	})
}

func (g grouping) place(places [][]uint32) error {
	return g.inBlocks(places, func(s *scratch, places []uint32, from, to int) {
		// Two loops, so that the misses of each overlap.
		at := s.slots[:to-from]
		for i, group := range g.groupOf[from:to] {
			at[i] = places[group+1]
			places[group+1]++
		}
		for i, group := range g.groupOf[from:to] {
			if group != NoGroup {
				g.members[at[i]] = uint32(from + i)
			}
		}
	})
}
