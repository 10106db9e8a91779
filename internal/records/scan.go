package records

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A Use is what becomes of the records that a Sink emits.
type Use uint8

const (
	// Passed records may be kept or not.
	Passed Use = iota
	// Collected records are all kept, so any number may wait for their turn.
	Collected
	// Transient records are not kept, and have every array start at offset 0.
	Transient
)

// A Sink turns the batches of a table into records.
type Sink struct {
	// Schema is the settled schema of the table.
	Schema table.Schema
	Use    Use
	// Emit is given each record in order, and must release it. None is empty.
	Emit func(arrow.RecordBatch) error
}

type sinking struct {
	Sink
	schema  *arrow.Schema
	keepers []*vector.Keeper // by worker
	buffers *mem.Lender      // behind transient records

	mu      sync.Mutex
	waiting map[arrow.RecordBatch]struct{}
}

// Scan scans source. Workers make records in parallel and queue them to be emitted in turn.
func (k Sink) Scan(run *flow.Run, source table.Source) error {
	s := &sinking{Sink: k, schema: k.Schema.Arrow(), buffers: mem.NewLender(run.Pool), waiting: map[arrow.RecordBatch]struct{}{}}
	for range run.Threads {
		s.keepers = append(s.keepers, vector.NewKeeper())
	}
	defer func() { Release(slices.Collect(maps.Keys(s.waiting))) }()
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
	if rows == 0 {
		return nil
	}
	keeper, buffer, scratch := s.keepers[w.ID], s.buffers.Borrow(), w.Arena()
	if s.Use == Transient {
		keeper = keeper.In(buffer)
	}
	record, err := keep(keeper, scratch, s.schema, vectors, rows)
	if w.Release(scratch); err != nil {
		if s.buffers.Release(buffer); rows == 1 {
			return err
		}
		return s.addHalves(w, a, vectors, rows, more)
	}
	s.mu.Lock()
	s.waiting[record] = struct{}{}
	s.mu.Unlock()
	return w.Queue(more, s.burden(record, buffer), func() error {
		defer s.buffers.Release(buffer)
		s.mu.Lock()
		delete(s.waiting, record)
		s.mu.Unlock()
		return s.Emit(record)
	})
}

// burden returns the bytes that are held only because record has to wait.
func (s *sinking) burden(record arrow.RecordBatch, buffer *mem.Arena) int {
	switch s.Use {
	case Collected:
		return 0
	case Transient:
		// A small record may have an arena that a large one has grown.
		return max(buffer.Capacity(), mem.FirstArenaBlock)
	case Passed:
	}
	return max(int(sizeOf(record)), mem.FirstArenaBlock)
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
