// Package records connects tables to Arrow record batches, in both directions.
package records

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// BatchRows keeps a column of a batch, and the row numbers that pick from it, in the second-level cache.
const BatchRows = 32 << 10

// A Reader reads records that the caller holds, and then those of a stream.
type Reader struct {
	name   string
	schema *arrow.Schema
	bytes  int64
	held   []arrow.RecordBatch
	stream array.RecordReader
}

// Of returns a reader of records, which must be closed.
func Of(name string, schema *arrow.Schema, records []arrow.RecordBatch) (*Reader, error) {
	if schema == nil || schema.NumFields() == 0 {
		return nil, fault.Request("%s need a schema with at least one column", name)
	}
	r := &Reader{name: name, schema: schema}
	for i, record := range records {
		if err := r.check(record, i); err != nil {
			return nil, err
		}
		r.bytes += sizeOf(record)
	}
	for _, record := range records {
		r.hold(record)
	}
	return r, nil
}

// Streamed returns a reader of what is left of stream, which must be closed.
func Streamed(name string, stream array.RecordReader) (*Reader, error) {
	r, err := Of(name, stream.Schema(), nil)
	if err == nil {
		r.stream, r.bytes = stream, table.UnknownSize
	}
	return r, err
}

func (r *Reader) check(record arrow.RecordBatch, index int) error {
	switch {
	case record == nil || record.NumCols() == 0:
		return fault.Request("record %d is nil or was released: release records only after the table's work is done", index+1)
	case int(record.NumCols()) != r.schema.NumFields():
		return fault.Request("record %d has %d columns and the schema %d", index+1, record.NumCols(), r.schema.NumFields())
	}
	for i, column := range record.Columns() {
		if field := r.schema.Field(i); !arrow.TypeEqual(field.Type, column.DataType()) {
			return fault.Request("column %q is %s in record %d and %s in the schema", field.Name, column.DataType(), index+1, field.Type)
		}
	}
	return nil
}

func sizeOf(record arrow.RecordBatch) (bytes int64) {
	for _, column := range record.Columns() {
		bytes += int64(vector.Size(column.Data()))
	}
	return bytes
}

func (r *Reader) hold(record arrow.RecordBatch) {
	record.Retain()
	r.held = append(r.held, record)
}

// Close lets go of the records.
func (r *Reader) Close() error {
	for _, record := range r.held {
		record.Release()
	}
	r.held = nil
	return nil
}

// Describe describes the records.
func (r *Reader) Describe() table.Description {
	return table.Description{Name: r.name, Schema: table.FromArrow(r.schema), Bytes: r.bytes}
}

// Notes is empty.
func (*Reader) Notes() format.Notes { return format.Notes{} }

// record returns the record at index, or nil after the last. It is good until the next call.
func (r *Reader) record(index int, again bool) (arrow.RecordBatch, error) {
	if index < len(r.held) {
		return r.held[index], nil
	}
	if r.stream == nil {
		return nil, nil
	}
	if !r.stream.Next() {
		err := r.stream.Err()
		if r.stream = nil; err != nil {
			return nil, fmt.Errorf("reading record %d: %w", index+1, err)
		}
		return nil, nil
	}
	record := r.stream.RecordBatch()
	if err := r.check(record, index); err != nil {
		return nil, err
	}
	if again {
		r.hold(record)
	}
	return record, nil
}

// Read hands out slices of the records. Nothing is copied.
func (r *Reader) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) error {
	s := &scan{Reader: r, request: request, consume: consume, run: run}
	return run.Each(s.next)
}

// A scan is the position of one Read.
type scan struct {
	*Reader
	request format.Request
	consume func(*flow.Worker, format.Rows) error
	run     *flow.Run

	lender   vector.Lender
	current  arrow.RecordBatch
	columns  []arrow.ArrayData // of current, borrowed
	rowBytes int64
	step     int
	index    int // of the next record
	at, rows int // in current
	before   int64
}

func (s *scan) advance() (err error) {
	if s.current, err = s.record(s.index, s.request.Again); s.current == nil {
		return err
	}
	s.index, s.before = s.index+1, s.before+int64(s.rows)
	s.at, s.rows = 0, int(s.current.NumRows())
	s.columns, s.rowBytes = make([]arrow.ArrayData, s.schema.NumFields()), sizeOf(s.current)/int64(max(s.rows, 1))
	s.step = Step(s.run, s.request, s.bytes, s.rowBytes)
	for _, i := range s.request.Columns {
		s.columns[i] = s.lender.Borrow(s.current.Column(i).Data())
	}
	return nil
}

func (s *scan) next() (flow.Task, error) {
	for s.at == s.rows {
		if err := s.advance(); s.current == nil {
			return nil, err
		}
	}
	record, columns, before, rowBytes := s.current, s.columns, s.before, s.rowBytes
	from, to := int64(s.at), int64(s.at+PieceRows(s.rows-s.at, s.step))
	s.at = int(to)
	record.Retain()
	return func(w *flow.Worker) error {
		defer record.Release()
		w.Run.Advance((to - from) * rowBytes)
		return s.consume(w, format.Rows{
			Count: int(to - from),
			Column: func(i int) (vector.Vector, error) {
				return vector.Array{Array: array.MakeFromData(array.NewSliceData(columns[i], from, to)), Lasting: record.Column(i)}, nil
			},
			Locate: func(row int) table.Place { return table.Place{Name: s.name, Line: before + from + int64(row) + 1} },
		})
	}, nil
}

// Step returns how many rows of that size make a batch, in a table of so many
// bytes. Unless the consumer wants long batches, a small table is cut finer, to give every thread some.
func Step(run *flow.Run, request format.Request, tableBytes, rowBytes int64) int {
	const pieces, leastBytes, leastColumnBytes = 8, 1 << 20, 16 << 10
	rows := cmp.Or(request.BatchRows, BatchRows)
	if rows <= BatchRows && tableBytes != table.UnknownSize {
		bytes := max(tableBytes/pieces, leastBytes+leastColumnBytes*int64(len(request.Columns)))
		rows = int(min(int64(rows), bytes/max(rowBytes, 1)+1))
	}
	return run.BatchRows(rows)
}

// PieceRows returns how many of the remaining rows to take so that no piece is over step and none is tiny.
func PieceRows(remaining, step int) int {
	if remaining > step && remaining < 2*step {
		return (remaining + 1) / 2
	}
	return min(remaining, step)
}
