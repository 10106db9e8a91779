package join

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// heldShare is the percentage of the memory limit that held rows and their
	// indexes may bring its use to. The rest is for batches in flight and Go's heap.
	heldShare = 70
	leastRoom = 4 // as a fraction of the limit
	// What indexing one held row takes, at most, and what a condition adds to that.
	indexBytes, conditionBytes = 40, 64
)

// fits reports whether that many rows can be indexed, if bytes more than are in use now go into holding them.
func (e *execution) fits(rows int, bytes int64) bool {
	most := e.run.Switches.HeldRows
	return (most == 0 || rows <= most) && e.hasRoom(rows, bytes)
}

func (e *execution) hasRoom(rows int, bytes int64) bool {
	perRow := int64(indexBytes + e.run.Threads/8)
	used := e.pool.Used()
	if e.spill == nil {
		// What this join has taken so far is its held rows.
		used, bytes = e.usedBefore, bytes+used-e.usedBefore
	}
	if e.condition != nil {
		perRow, bytes = perRow+conditionBytes, bytes*(1+e.condition.Growth())
	}
	// However little the rest has left, a join needs some room to get on.
	room := max((e.run.Memory-flow.ProgramBytes)/100*heldShare-used, e.run.Memory/leastRoom)
	return rows <= maxHeldRows && bytes+int64(rows)*perRow <= room
}

// An intake holds the rows of one side for as long as they fit in memory, and from then on partitions them.
type intake struct {
	*side
	pool   *mem.Pool
	holder *holder
	seen   int
	// held is set once all is read. If the side overflowed, it has only the rows before that.
	held  *rows
	parts *partitioner
}

// takeIn reads one side. Once the join is spilling, nothing is held.
func (e *execution) takeIn(which table.Side, feed feed) (in *intake, err error) {
	in = &intake{side: e.sides[which], pool: e.pool.Child()}
	if in.holder, err = in.newHolder(in.pool); err != nil {
		return nil, err
	}
	if err := feed(in.add); err != nil {
		return nil, err
	}
	in.held, err = in.holder.rows()
	return in, err
}

func (in *intake) add(w *flow.Worker, a *mem.Arena, r *rows) error {
	var first int
	var parts *partitioner
	err := w.InTurn(r.More, func() error {
		if first, in.seen = in.seen, in.seen+r.Rows; in.spill == nil && r.Rows > 0 && !in.fits(in.seen, 0) {
			in.startSpilling(in.side)
		}
		if in.spill == nil {
			in.holder.count = in.seen
		} else {
			parts = in.partitioner()
			in.spill.cuts = append(in.spill.cuts, ordinalOf(in.which, first))
		}
		return nil
	})
	switch {
	case err != nil || r.Rows == 0:
		return err
	case parts != nil:
		return parts.add(w, a, r.numbered(a, first))
	}
	return in.holder.put(w, a, r, first)
}

func (in *intake) partitioner() *partitioner {
	if in.parts == nil {
		in.parts = in.spill.newPartitioner(in.side, in.spill.fanOut, 0)
	}
	return in.parts
}

// release moves the held rows to the partitions, and returns all of those.
func (in *intake) release() ([]partition, error) {
	defer in.pool.Close()
	parts, step := in.partitioner(), in.held.batchRows(spillRows)
	for first := 0; first < in.held.Rows; first += step {
		in.spill.cuts = append(in.spill.cuts, ordinalOf(in.which, first))
	}
	err := in.run.Ranges(in.held.Rows, step, func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		return parts.add(w, a, in.held.take(a, vector.Range(a, from, to)).numbered(a, from))
	})
	if err != nil {
		return nil, err
	}
	return parts.finish()
}

// heldScan asks for large batches of a side that is likely to be partitioned.
func (s *side) heldScan() table.Scan {
	if s.spill != nil || s.plan.Inputs[s.which].Bytes > s.run.Memory/2 {
		return table.Scan{BatchRows: s.run.BatchRows(spillRows)}
	}
	return table.Scan{}
}

// heldFeed reads and counts a side that is to be held or partitioned.
func (s *side) heldFeed() feed {
	return func(consume rowConsumer) error { return s.account.counting(s.feed(s.heldScan()))(consume) }
}
