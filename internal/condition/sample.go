package condition

import (
	"errors"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// sampledRows of the left side show which of several indexes is the most selective.
const sampledRows = 64

// peek gives see the first batches of some columns, forced and in order, until it has had enough.
func peek(run *flow.Run, source table.Source, columns []table.Column, see func(*mem.Arena, table.Batch) (enough bool, err error)) error {
	scan := table.Scan{Again: true, BatchRows: 2 * eval.SampleSize}
	for _, column := range columns {
		scan.Wants = append(scan.Wants, table.Values(column.Index, column.As))
	}
	err := source.Scan(run, scan, func(w *flow.Worker, batch table.Batch) error {
		a := w.Arena()
		defer w.Release(a)
		return w.InTurn(batch.More, func() (err error) {
			if batch.Vectors, err = vector.ForceAll(a, batch.Vectors); err != nil {
				return err
			}
			enough, err := see(a, batch)
			if enough && err == nil {
				return flow.ErrEnough
			}
			return err
		})
	})
	if errors.Is(err, flow.ErrEnough) {
		return nil
	}
	return err
}

// A sampler is an eval.Sampler that samples all of a side's untyped columns in one scan, if it can.
type sampler struct {
	run     *flow.Run
	sources [2]table.Source
	// columns has those that the request reads, and cells the samples that are complete, by index.
	columns [2][]table.Column
	cells   [2]map[int][]string
}

func (s *sampler) sample(side table.Side, wanted table.Column) ([]string, error) {
	if cells, ok := s.cells[side][wanted.Index]; ok {
		return cells, nil
	}
	columns := []table.Column{wanted}
	for _, column := range s.columns[side] {
		if column.Index != wanted.Index && column.As.Typing != table.Typed {
			columns = append(columns, column)
		}
	}
	found := make([][]string, len(columns))
	err := peek(s.run, s.sources[side], columns, func(a *mem.Arena, batch table.Batch) (bool, error) {
		for i, v := range batch.Vectors {
			text := vector.ToText(a, value.Plain(a, v))
			for row := 0; row < text.Len() && len(found[i]) < eval.SampleSize; row++ {
				if !text.IsMissing(row) {
					found[i] = append(found[i], string(text.At(row)))
				}
			}
		}
		return len(found[0]) == eval.SampleSize, nil
	})
	s.cells[side] = map[int][]string{}
	for i, cells := range found {
		if len(cells) == eval.SampleSize || len(found[0]) < eval.SampleSize {
			s.cells[side][columns[i].Index] = cells
		}
	}
	return found[0], err
}

// sampleLeft keeps the terms of some of the first left rows.
func (b *bound) sampleLeft(source table.Source) error {
	return peek(b.run, source, b.Columns(table.Left), func(a *mem.Arena, batch table.Batch) (bool, error) {
		if batch.Rows == 0 {
			return false, nil
		}
		vectors, err := b.terms.Prepare(a, table.Left, batch)
		if err != nil {
			return false, err
		}
		b.sample.rows = min(batch.Rows, sampledRows)
		rows, lasting := make([]uint32, b.sample.rows), mem.NewArena(b.run.Pool)
		for i := range rows {
			rows[i] = uint32(i * batch.Rows / len(rows))
		}
		for _, values := range b.terms.Load(a, table.Left, vectors) {
			b.sample.terms = append(b.sample.terms, eval.Concat(lasting, values.Take(a, rows)))
		}
		return true, nil
	})
}
