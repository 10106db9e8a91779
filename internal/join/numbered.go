package join

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// numbered is a source with the extra column columns.RowNumber, which counts from 1.
type numbered struct{ table.Source }

func (n numbered) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	wants := scan.Wants
	scan.Wants, scan.Prune, scan.KeepEmptyRows = nil, nil, true
	for _, want := range wants {
		if want.Columns[0].Index != columns.RowNumber {
			scan.Wants = append(scan.Wants, want)
		}
	}
	var counted int64
	return n.Source.Scan(run, scan, func(w *flow.Worker, batch table.Batch) (err error) {
		if err := w.Await(); err != nil {
			return err
		}
		a := w.Arena()
		defer w.Release(a)
		numbers := mem.Make[int64](a, batch.Rows)
		for row := range numbers {
			numbers[row] = counted + int64(row) + 1
		}
		counted += int64(batch.Rows)
		read := batch.Vectors
		batch.Vectors = make([]vector.Vector, len(wants))
		for i, want := range wants {
			if want.Columns[0].Index != columns.RowNumber {
				batch.Vectors[i], read = read[0], read[1:]
			} else if batch.Vectors[i], err = computed(a, want, vector.Fixed(arrow.PrimitiveTypes.Int64, numbers, nil), arrow.PrimitiveTypes.Int64); err != nil {
				return err
			}
		}
		return consume(w, batch)
	})
}
