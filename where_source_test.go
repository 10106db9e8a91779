package tenon

import (
	"github.com/tenon/tenon/internal/eval/evaltest"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// FromCells returns a table that, as no format does, mixes untyped columns with those of every type.
func FromCells(cells evaltest.Table) *Table {
	return &Table{func(*session) (table.Source, error) { return cellSource{cells}, nil }}
}

type cellSource struct{ evaltest.Table }

func (s cellSource) Describe() table.Description { return s.Description }
func (cellSource) Notes() table.Notes            { return table.Notes{} }

func (cellSource) Survey(_ *flow.Run, columns []int) ([]value.Fits, error) {
	return make([]value.Fits, len(columns)), nil
}

func (s cellSource) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	var columns []table.Column
	for _, want := range scan.Wants {
		columns = append(columns, want.Columns...)
	}
	return run.Ranges(len(s.Cells), run.BatchRows(len(s.Cells)), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		return consume(w, s.Batch(a, columns, from, to))
	})
}
