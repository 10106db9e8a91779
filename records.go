package tenon

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/records"
	"github.com/tenon/tenon/internal/table"
)

// FromRecords returns the table of some Arrow records, without copying them.
// They stay the caller's, to release once the table's work is done. A result
// that shares columns with them holds references of its own.
//
// Reports and errors call such tables "records", "records #2" and so on, from left to right.
func FromRecords(schema *arrow.Schema, batches ...arrow.RecordBatch) *Table {
	batches = slices.Clone(batches)
	return fromRecords(func(s *session) (*records.Reader, error) {
		return records.Of(s.unusedName("records"), schema, batches)
	})
}

// FromRecordReader returns the table of the records that reader has left. Its
// rows can be read only once. The reader stays the caller's to release.
func FromRecordReader(reader array.RecordReader) *Table {
	var used atomic.Bool
	return fromRecords(func(s *session) (*records.Reader, error) {
		if reader == nil {
			return nil, fault.Request("the record reader is nil")
		}
		if !s.onlyDescribes && used.Swap(true) {
			return nil, fault.Request("a record reader can be read only once: collect its records and use FromRecords")
		}
		return records.Streamed(s.unusedName("records"), reader)
	})
}

func fromRecords(open func(*session) (*records.Reader, error)) *Table {
	return &Table{open: func(s *session) (table.Source, error) {
		reader, err := open(s)
		if err != nil {
			return nil, err
		}
		s.onClose(reader.Close)
		return s.declare(reader, readSettings{})
	}}
}

// unusedName tells apart the tables that have no name but their kind's.
func (s *session) unusedName(kind string) string {
	name := kind
	for n := 2; slices.ContainsFunc(s.inputs, func(in table.Source) bool { return in.Describe().Name == name }); n++ {
		name = kind + " #" + strconv.Itoa(n)
	}
	return name
}

// Records returns the table as Arrow records, which the caller releases. There
// is always at least one, so an empty result still has its schema. CSV columns
// get the types they would have in Parquet.
//
// What tenon allocates for them is on Go's heap and is never reused while
// anything points into it. After large results, and only if it is cheap, Records
// runs the garbage collector first so as to reuse their pages.
func (t *Table) Records(ctx context.Context, options ...RunOption) ([]arrow.RecordBatch, *Report, error) {
	mem.Reclaim()
	var result []arrow.RecordBatch
	report, err := t.execute(ctx, options, scanRecords(records.Collected, func(record arrow.RecordBatch) error {
		result = append(result, record)
		return nil
	}))
	if err != nil {
		records.Release(result)
		return nil, nil, err
	}
	return result, report, nil
}

// EachRecord is [Table.Records] for results that need not be in memory at once.
// It calls use with each record in order, on the caller's goroutine, and stops at
// the first error. A record is released when use returns, unless use retains it.
// The Write method of an Arrow IPC, Parquet or Flight writer fits use as it is.
func (t *Table) EachRecord(ctx context.Context, use func(arrow.RecordBatch) error, options ...RunOption) (*Report, error) {
	return relay(ctx, use, func(ctx context.Context, send func(arrow.RecordBatch) error) (*Report, error) {
		return t.execute(ctx, options, scanRecords(records.Passed, func(record arrow.RecordBatch) error {
			defer record.Release()
			return send(record)
		}))
	})
}

// scanRecords returns the job that hands emit at least one record.
func scanRecords(use records.Use, emit func(arrow.RecordBatch) error) job {
	return func(s *session, source table.Source) error {
		schema, err := table.Settle(s.run, source)
		if err != nil {
			return err
		}
		emitted := false
		sink := records.Sink{Schema: schema, Use: use, Emit: func(record arrow.RecordBatch) error {
			emitted = true
			return emit(record)
		}}
		if err := sink.Scan(s.run, source); err != nil || emitted {
			return err
		}
		empty, err := records.Empty(s.run, schema.Arrow())
		if err != nil {
			return err
		}
		return emit(empty)
	}
}

// relay runs produce in the background and passes what it sends to use, so that
// the caller's code runs, and panics, on its own goroutine. Send returns once use has.
func relay[T any](ctx context.Context, use func(T) error, produce func(ctx context.Context, send func(T) error) (*Report, error)) (report *Report, err error) {
	ctx, cancel := context.WithCancel(ctx)
	items, verdicts := make(chan T), make(chan error)
	go func() {
		defer close(items)
		err = flow.Guard(func() (err error) {
			report, err = produce(ctx, func(item T) error {
				items <- item
				if verdict, listening := <-verdicts; listening {
					return verdict
				}
				return context.Canceled
			})
			return err
		})
	}()
	defer func() {
		cancel()
		close(verdicts)
		for range items { // waits for produce to clean up
		}
	}()
	for item := range items {
		verdict := context.Cause(ctx)
		if verdict == nil {
			verdict = use(item)
		}
		verdicts <- verdict
	}
	return report, err
}
