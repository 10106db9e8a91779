package join

import (
	"errors"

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
	rows  *spool.Table
}

// Unmatched returns the unmatched rows of one side as a table that can be
// scanned once. That scan calls drive, which must scan the join: this is how
// the join learns, in time for its single pass, what to carry for the rows' consumer.
func (j *Join) Unmatched(side table.Side, drive func() error) table.Source {
	return &tap{Source: j.inputs[side], join: j, side: side, drive: drive}
}

func (t *tap) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) (err error) {
	file := spool.NewFile(run.TempDir)
	defer func() { err = errors.Join(err, file.Close()) }()
	t.wants, t.rows = scan.Wants, file.NewTable(table.StoredTypes(scan.Wants))
	t.join.taps[t.side] = append(t.join.taps[t.side], t)
	if err := t.drive(); err != nil {
		return err
	}
	return t.rows.Scan(run, func(w *flow.Worker, rows int, vectors []vector.Vector) error {
		name := t.Describe().Name
		return consume(w, table.Batch{Rows: rows, Vectors: vectors, Locate: func(int) table.Place { return table.Place{Name: name} }})
	})
}

func (t *tap) add(w *flow.Worker, a *mem.Arena, r *rows, unmatched []uint32) error {
	vectors := make([]vector.Vector, len(t.slots))
	for i, slot := range t.slots {
		vectors[i] = vector.Take(a, r.payload()[slot], vector.Selection{Rows: unmatched, Increasing: true})
	}
	return t.rows.Add(a, w.Task(), len(unmatched), vectors)
}
