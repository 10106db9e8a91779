// Package display shows tables and schemas to people, in Spark's layouts.
package display

import (
	"errors"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A Head is the first rows of a table, as text.
type Head struct {
	Columns []string
	Rows    [][]string
	// More says that the table has further rows.
	More bool
}

// Extent says how much of a table ReadHead reads.
type Extent bool

// A join is read to its end, so that its report and its guards see every row.
const (
	OnlyHead Extent = false
	ToEnd    Extent = true
)

// ReadHead returns the first n rows of source, with missing in place of a missing value.
func ReadHead(run *flow.Run, source table.Source, n int, missing string, extent Extent) (Head, error) {
	schema := source.Describe().Schema
	head := Head{Columns: schema.Names()}
	err := source.Scan(run, table.Scan{Wants: table.EachColumn(schema)}, func(w *flow.Worker, batch table.Batch) error {
		return w.InTurn(batch.More, func() error {
			rows := min(batch.Rows, n-len(head.Rows))
			if err := head.add(w, schema, batch, rows, missing); err != nil {
				return err
			}
			if head.More = head.More || rows < batch.Rows; head.More && extent == OnlyHead {
				return flow.ErrEnough
			}
			return nil
		})
	})
	if errors.Is(err, flow.ErrEnough) {
		err = nil
	}
	return head, err
}

func (h *Head) add(w *flow.Worker, schema table.Schema, batch table.Batch, rows int, missing string) error {
	if rows == 0 {
		return nil
	}
	a := w.Arena()
	defer w.Release(a)
	vectors, err := vector.ForceAll(a, vector.TakeAll(a, batch.Vectors, vector.Range(a, 0, rows)))
	if err != nil {
		return err
	}
	added := make([][]string, rows)
	for i, v := range vectors {
		text := value.Format(a, v, schema.Fields[i].Type)
		for row := range added {
			cell := missing
			if !text.IsMissing(row) {
				cell = string(text.At(row))
			}
			added[row] = append(added[row], cell)
		}
	}
	h.Rows = append(h.Rows, added...)
	return nil
}
