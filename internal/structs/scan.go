package structs

import (
	"fmt"
	"time"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/structs/place"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// Scan gives emit the rows of source in order, some at a time. It reads only the columns that T has fields for.
func Scan[T any](run *flow.Run, source table.Source, zone *time.Location, emit func([]T) error) error {
	r, err := rowOf[T]()
	if err != nil {
		return err
	}
	described := source.Describe()
	bindings, err := r.bind(described.Name, described.Schema.Arrow().Fields(), zone)
	if err != nil {
		return err
	}
	scan := table.Scan{BatchRows: batchRows}
	for _, b := range bindings {
		scan.Wants = append(scan.Wants, table.Values(b.column, described.Schema.Fields[b.column]))
	}
	return source.Scan(run, scan, func(w *flow.Worker, batch table.Batch) error {
		if batch.Rows == 0 {
			return nil
		}
		a := w.Arena()
		defer w.Release(a)
		rows := make([]T, batch.Rows)
		structs := r.places(place.Of(rows), len(rows))
		if r.isPointer {
			pointer{r.goType}.fill(structs)
		}
		if err := fill(a, structs, batch, bindings, scan.Wants); err != nil {
			return err
		}
		return w.InTurn(batch.More, func() error { return emit(rows) })
	})
}

func fill(a *mem.Arena, structs []place.Place, batch table.Batch, bindings []binding, wants []table.Want) error {
	fields := make([]place.Place, len(structs))
	for i, b := range bindings {
		v, err := vector.Force(a, batch.Vectors[i])
		if err != nil {
			return err
		}
		if err := b.decode(a, v, b.in(fields, structs)); err != nil {
			return fmt.Errorf("column %q of the row from %s, for field %s: %s", wants[i].Columns[0].As.Name, batch.Locate(err.row), b.path, err.problem)
		}
		a.Reset()
	}
	return nil
}
