package parquet

import (
	"io"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/convert"
	"github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

// A row group aims at groupRows rows, or fewer to stay within groupCells and groupBytes.
const (
	groupRows  = 128 << 10
	groupCells = 8 << 20
	groupBytes = 64 << 20
)

// earlyBytes is how much each worker may encode ahead of its turn.
const earlyBytes = 12 << 20

// A writer makes row groups of batches.
//
//  1. A batch of a decent size is encoded as a group of its own. If its turn
//     has not come, the group is left for whoever next takes a later turn.
//  2. A smaller one is copied, in its turn, to the pending group. Whoever fills
//     that, or comes with a large batch, takes it away and encodes it after the turn.
//  3. Each group gets its place in the file during the turn, and is written
//     once those before it are.
type writer struct {
	schema    *schema.Schema
	groupRows int
	// groupBytes is the constant, or less if memory is short.
	groupBytes int
	file       *fileWriter
	spare      *mem.Lender
	early      earlyGroups

	// Only the worker that has the turn uses these.
	pending *pendingGroup
	places  int
}

// A pendingGroup is the rows of small batches, copied.
type pendingGroup struct {
	arena       *mem.Arena
	leaves      []*column.Builder
	rows, bytes int
	place       int
	// isSized says that the leaves have been told what to expect.
	isSized bool
}

func write(run *flow.Run, out io.Writer, source table.Source, _ format.WriteOptions) error {
	settled, err := table.Settle(run, source)
	if err != nil {
		return err
	}
	footer, err := schema.Describe(settled.Arrow())
	if err != nil {
		return err
	}
	pool := run.Pool.Child()
	defer pool.Close()
	wr := &writer{file: newFileWriter(pool, out, footer), spare: mem.NewLender(pool)}
	if wr.schema, err = schema.Read(footer); err != nil {
		return err
	}
	wr.groupRows = run.BatchRows(min(groupRows, max(groupCells/len(wr.schema.Leaves), groupRows/16)))
	wr.groupBytes = min(groupBytes, 2*run.BatchBytes())
	if err := source.Scan(run, table.Scan{Wants: table.EachColumn(settled), BatchRows: wr.groupRows}, wr.consume); err != nil {
		return err
	}
	if err := run.Ranges(1, 1, wr.finish); err != nil {
		return err
	}
	if footer.KeyValues, err = wr.schema.KeyValues(settled.Arrow()); err != nil {
		return err
	}
	return wr.file.close()
}

func (wr *writer) consume(w *flow.Worker, batch table.Batch) error {
	if batch.Rows == 0 {
		return nil
	}
	s := &shredder{Batch: batch, schema: wr.schema, repeats: convert.Repeats{Arena: w.Arena()}}
	defer w.Release(s.repeats.Arena)
	if batch.Rows >= wr.groupRows*3/8 {
		group, err := wr.encodeBatch(w, s)
		if err != nil {
			return err
		}
		if wr.early.add(w.Task(), group) < min(earlyBytes, wr.groupBytes/4)*w.Run.Threads && !w.HasTurn() {
			return nil
		}
		return wr.takeTurn(w, batch.More, func() bool { return false })
	}
	a := w.Arena()
	defer w.Release(a)
	var leaves []column.Column
	for i := range batch.Vectors {
		shredded, err := s.shred(a, i)
		if err != nil {
			return err
		}
		leaves = append(leaves, shredded...)
	}
	return wr.takeTurn(w, batch.More, func() bool { return wr.addPending(a, leaves, batch.Rows) })
}

// finish is a task after all others, which writes what is left.
func (wr *writer) finish(w *flow.Worker, _, _ int) error {
	return wr.takeTurn(w, false, func() bool { return true })
}

// takeTurn places the early groups up to the worker's task, and then calls
// fill, which reports that the pending group is complete. After the turn it writes them all.
func (wr *writer) takeTurn(w *flow.Worker, more bool, fill func() (complete bool)) error {
	var before, after *pendingGroup
	var groups []*encodedGroup
	err := w.InTurn(more, func() error {
		if groups = wr.early.takeUpTo(w.Task()); len(groups) > 0 {
			before = wr.takePending()
		}
		for _, group := range groups {
			group.place = wr.nextPlace()
		}
		if fill() {
			after = wr.takePending()
		}
		return nil
	})
	if err == nil && before != nil {
		err = wr.writePending(w, before)
	}
	for i := 0; err == nil && i < len(groups); i++ {
		err = wr.file.put(groups[i])
	}
	if err == nil && after != nil {
		err = wr.writePending(w, after)
	}
	return err
}

func (wr *writer) nextPlace() int {
	wr.places++
	return wr.places - 1
}

// addPending copies some rows to the pending group and reports that it is full.
func (wr *writer) addPending(scratch *mem.Arena, leaves []column.Column, rows int) (full bool) {
	if wr.pending == nil {
		wr.pending = &pendingGroup{arena: wr.spare.Borrow()}
		for _, leaf := range wr.schema.Leaves {
			wr.pending.leaves = append(wr.pending.leaves, leaf.Type.NewBuilder(wr.pending.arena, 0, 0))
		}
	}
	p := wr.pending
	p.rows, p.bytes = p.rows+rows, 0
	for i, leaf := range p.leaves {
		leaf.Append(scratch, leaves[i])
		p.bytes += leaf.Bytes()
	}
	filled := max(float64(p.rows)/float64(wr.groupRows), float64(p.bytes)/float64(wr.groupBytes))
	// Growing by doubling would touch three times the memory. But most results are small.
	if !p.isSized && (wr.places > 0 || filled >= 0.1) {
		p.isSized = true
		for _, leaf := range p.leaves {
			leaf.Expect(1/filled + 2)
		}
	}
	return filled >= 1
}

func (wr *writer) takePending() (p *pendingGroup) {
	if p, wr.pending = wr.pending, nil; p != nil {
		p.place = wr.nextPlace()
	}
	return p
}

func (wr *writer) writePending(w *flow.Worker, p *pendingGroup) error {
	defer wr.spare.Release(p.arena)
	group := wr.file.newGroup(p.rows)
	group.place = p.place
	err := wr.fill(w, group, len(p.leaves), func(w *flow.Worker, into *encodedGroup, i int) error {
		return into.encode(w, wr.schema.Leaves[i], p.leaves[i].Column)
	})
	if err != nil {
		return err
	}
	return wr.file.put(group)
}

func (wr *writer) encodeBatch(w *flow.Worker, s *shredder) (*encodedGroup, error) {
	group := wr.file.newGroup(s.Rows)
	return group, wr.fill(w, group, len(s.Vectors), func(w *flow.Worker, into *encodedGroup, i int) error {
		return into.addColumn(w, s, i)
	})
}

// fill adds n columns to a group. Threads that would be idle encode the last ones apart.
func (wr *writer) fill(owner *flow.Worker, group *encodedGroup, n int, add func(w *flow.Worker, into *encodedGroup, i int) error) error {
	apart := make([]*encodedGroup, n)
	pool := wr.file.pool.Child()
	defer pool.Close()
	err := owner.Share(n, func(w *flow.Worker, i int) error {
		if w == owner {
			return add(w, group, i)
		}
		apart[i] = emptyGroup(column.NewBuffer(pool, int(group.Rows)*cellBytes))
		return add(w, apart[i], i)
	})
	for _, part := range apart {
		if part != nil && err == nil {
			group.absorb(part)
		}
	}
	return err
}
