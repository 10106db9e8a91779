package records

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// maxPending bounds the bytes that a worker holds while it waits for its turn.
const maxPending = 16 << 20

// A Sink turns the batches of a table into records.
type Sink struct {
	// Schema is the settled schema of the table.
	Schema table.Schema
	// Transient says that Emit keeps nothing, and wants every array to start at offset 0.
	Transient bool
	// Emit is given each record in order, and must release it. None is empty.
	Emit func(arrow.RecordBatch) error
}

type sinking struct {
	Sink
	schema  *arrow.Schema
	workers []pending
}

// pending is the records that a worker has made and not handed on.
type pending struct {
	keeper  *vector.Keeper
	arena   *mem.Arena // behind a transient keeper
	records []arrow.RecordBatch
	bytes   int
}

// Scan scans source. Workers make records in parallel and hand them on in turn.
func (k Sink) Scan(run *flow.Run, source table.Source) error {
	s := &sinking{k, k.Schema.Arrow(), make([]pending, run.Threads)}
	for i := range s.workers {
		p := &s.workers[i]
		if p.arena = mem.NewArena(run.Pool); k.Transient {
			p.keeper = vector.NewCopier(p.arena)
		} else {
			p.keeper = vector.NewKeeper()
		}
	}
	defer func() {
		for _, p := range s.workers {
			Release(p.records)
		}
	}()
	return source.Scan(run, table.Scan{Wants: table.EachColumn(k.Schema), BatchRows: BatchRows}, s.consume)
}

// Release releases every record.
func Release(records []arrow.RecordBatch) {
	for _, record := range records {
		record.Release()
	}
}

// Empty returns a record with no rows.
func Empty(run *flow.Run, schema *arrow.Schema) (arrow.RecordBatch, error) {
	nothing := make([]vector.Vector, schema.NumFields())
	for i := range nothing {
		nothing[i] = vector.Nulls(0)
	}
	a := mem.NewArena(run.Pool)
	return keep(vector.NewKeeper(), a, schema, nothing, 0)
}

func (s *sinking) consume(w *flow.Worker, batch table.Batch) error {
	a := w.Arena()
	defer w.Release(a)
	vectors, err := vector.ForceAll(a, batch.Vectors)
	if err != nil {
		return err
	}
	return s.add(w, a, vectors, batch.Rows, batch.More)
}

func (s *sinking) add(w *flow.Worker, a *mem.Arena, vectors []vector.Vector, rows int, more bool) error {
	p := &s.workers[w.ID]
	if rows > 0 {
		scratch := w.Arena()
		record, err := keep(p.keeper, scratch, s.schema, vectors, rows)
		if w.Release(scratch); err != nil {
			if rows == 1 {
				return err
			}
			return s.addHalves(w, a, vectors, rows, more)
		}
		p.records = append(p.records, record)
		for _, column := range record.Columns() {
			p.bytes += vector.Size(column.Data())
		}
	}
	if len(p.records) == 0 || more && p.bytes < maxPending && !w.HasTurn() {
		return nil
	}
	return w.InTurn(more, func() error { return s.flush(p) })
}

// addHalves deals with rows that one record cannot hold, as when a large cell is repeated many times.
func (s *sinking) addHalves(w *flow.Worker, a *mem.Arena, vectors []vector.Vector, rows int, more bool) error {
	if err := w.Err(); err != nil {
		return err
	}
	half := rows / 2
	if err := s.add(w, a, vector.TakeAll(a, vectors, vector.Range(a, 0, half)), half, true); err != nil {
		return err
	}
	return s.add(w, a, vector.TakeAll(a, vectors, vector.Range(a, half, rows)), rows-half, more)
}

func (s *sinking) flush(p *pending) error {
	for len(p.records) > 0 {
		record := p.records[0]
		p.records = p.records[1:]
		if err := s.Emit(record); err != nil {
			return err
		}
	}
	p.records, p.bytes = nil, 0
	p.arena.Reset()
	return nil
}

func keep(keeper *vector.Keeper, scratch *mem.Arena, schema *arrow.Schema, vectors []vector.Vector, rows int) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, 0, len(vectors))
	defer func() {
		for _, column := range columns {
			column.Release()
		}
	}()
	for i, v := range vectors {
		column, err := keeper.Keep(scratch, v, schema.Field(i).Type)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", schema.Field(i).Name, err)
		}
		columns = append(columns, column)
		scratch.Reset()
	}
	return array.NewRecordBatch(schema, columns, int64(rows)), nil
}
