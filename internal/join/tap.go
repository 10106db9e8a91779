package join

import (
	"errors"
	"sync"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spool"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A tap is the unmatched rows of one side, set aside while the join runs.
type tap struct {
	table.Source // the side's input
	join         *Join
	side         table.Side
	drive        func() error

	wants []table.Want
	slots []int // of the wants, in the side's payload
	file  *spool.File

	mu     sync.Mutex
	blocks part
	merger *merger // in place of blocks, if the join spills
}

// Unmatched returns the unmatched rows of one side as a table that can be
// scanned once. That scan calls drive, which must scan the join: this is how
// the join learns, in time for its single pass, what to carry for the rows' consumer.
func (j *Join) Unmatched(side table.Side, drive func() error) table.Source {
	return &tap{Source: j.inputs[side], join: j, side: side, drive: drive}
}

func (t *tap) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) (err error) {
	t.wants, t.file = scan.Wants, spool.NewFile(run.TempDir)
	defer func() { err = errors.Join(err, t.file.Close()) }()
	t.file.Keep(run.Pool, run.Memory/100)
	t.join.taps[t.side] = append(t.join.taps[t.side], t)
	if err := t.drive(); err != nil {
		return err
	}
	if t.merger != nil {
		return t.merger.merge(consume)
	}
	t.blocks.sort()
	locate := func(int) table.Place { return table.Place{Name: t.Describe().Name} }
	return run.Ranges(len(t.blocks), 1, func(w *flow.Worker, i, _ int) error {
		a := w.Arena()
		defer w.Release(a)
		vectors, err := t.file.Read(a, t.blocks[i], table.StoredTypes(t.wants))
		if err != nil {
			return err
		}
		return consume(w, table.Batch{Rows: t.blocks[i].Rows, Vectors: vectors, Locate: locate})
	})
}

// reset forgets the rows of an earlier scan of the join.
func (t *tap) reset() { t.slots, t.blocks, t.merger = nil, nil, nil }

func (t *tap) add(w *flow.Worker, a *mem.Arena, r *rows, unmatched []uint32) error {
	vectors := make([]vector.Vector, len(t.slots))
	for i, slot := range t.slots {
		vectors[i] = vector.Take(a, r.payload()[slot], vector.Selection{Rows: unmatched, Increasing: true})
	}
	if t.merger != nil {
		return t.merger.add(w, vectors, r, unmatched)
	}
	block, err := t.file.Write(a, vectors, table.StoredTypes(t.wants))
	block.Order, block.Rows = w.Task(), len(unmatched)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.blocks = append(t.blocks, block)
	return err
}
