package windowed

import (
	"errors"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/sorter"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// inOrder joins the sides' rows. The join writes right-only rows last, so a result that can have some is sorted by window.
func (j *Join) inOrder(run *flow.Run, scan table.Scan, consume table.Consumer) (err error) {
	defer j.countKeyless()
	if !j.plan.Kind.Pads(table.Right) && j.plan.Operation != plan.CoGroup {
		return j.Join.Scan(run, scan, consume)
	}
	wanted := len(scan.Wants)
	scan.Wants = slices.Concat(scan.Wants, []table.Want{table.Values(1, windowEnd.field()), table.Values(0, windowStart.field())})
	result := sorter.New(run, 2, slices.Concat(table.StoredTypes(scan.Wants[wanted:]), table.StoredTypes(scan.Wants[:wanted]))...)
	defer func() { err = errors.Join(err, result.Close()) }()
	err = j.Join.Scan(run, scan, func(w *flow.Worker, batch table.Batch) error {
		a := w.Arena()
		defer w.Release(a)
		vectors, err := vector.ForceAll(a, batch.Vectors)
		if err != nil || batch.Rows == 0 {
			return err
		}
		return w.InTurn(batch.More, func() error { return result.Add(a, slices.Concat(vectors[wanted:], vectors[:wanted])) })
	})
	if err == nil {
		err = result.Finish()
	}
	if err != nil {
		return err
	}
	place := table.Place{Name: j.Describe().Name}
	return run.Ranges(result.Rows(), result.BatchRows(max(batchRows, scan.BatchRows)), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		vectors, err := result.Read(a, from, to)
		if err != nil {
			return err
		}
		return consume(w, table.Batch{Rows: to - from, Vectors: vectors[2:], Locate: func(int) table.Place { return place }})
	})
}

// countKeyless reports the rows with a missing key, which the join itself took for equal keys.
func (j *Join) countKeyless() {
	for _, s := range j.sides {
		j.AddMissingKeys(s.which, s.keyless.Swap(0))
	}
}
