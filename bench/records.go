package main

import (
	"context"
	"errors"
	"os"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/tenon/tenon"
)

// recordJoin is a goJob that joins Arrow records through tenon's API.
type recordJoin struct {
	how, keys string
	inputs    [2][]arrow.RecordBatch
	result    []arrow.RecordBatch
}

func (j *recordJoin) load(ctx context.Context, inputs [2]string) (err error) {
	for side, path := range inputs {
		if j.inputs[side], err = readRecords(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

func (j *recordJoin) run(ctx context.Context) error {
	kind, err := tenon.ParseKind(j.how)
	if err != nil {
		return err
	}
	left := tenon.FromRecords(j.inputs[0][0].Schema(), j.inputs[0]...)
	right := tenon.FromRecords(j.inputs[1][0].Schema(), j.inputs[1]...)
	j.result, _, err = left.Join(right, tenon.ParseOn(j.keys), tenon.How(kind)).Records(ctx)
	return err
}

func (j *recordJoin) release() {
	for _, record := range j.result {
		record.Release()
	}
	j.result = nil
}

func (j *recordJoin) save(path string) error {
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	stream := ipc.NewWriter(out, ipc.WithSchema(j.result[0].Schema()))
	for _, record := range j.result {
		if err = stream.Write(record); err != nil {
			break
		}
	}
	return errors.Join(err, stream.Close(), out.Close())
}

// recordRows is the length of an input record, which is that of a Parquet row group as pyarrow writes it.
const recordRows = 1 << 20

func readRecords(ctx context.Context, path string) ([]arrow.RecordBatch, error) {
	parquet, err := file.OpenParquetFile(path, false)
	if err != nil {
		return nil, err
	}
	defer func() { _ = parquet.Close() }()
	reader, err := pqarrow.NewFileReader(parquet, pqarrow.ArrowReadProperties{Parallel: true, BatchSize: recordRows}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	batches, err := reader.GetRecordReader(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	defer batches.Release()
	var records []arrow.RecordBatch
	for batches.Next() {
		record, err := trimmed(batches.RecordBatch())
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, batches.Err()
}

// trimmed copies a record out of the reader's buffers, whose spare room would count towards the peak.
func trimmed(record arrow.RecordBatch) (_ arrow.RecordBatch, err error) {
	columns := make([]arrow.Array, record.NumCols())
	for i, column := range record.Columns() {
		if columns[i], err = array.Concatenate([]arrow.Array{column}, memory.DefaultAllocator); err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(record.Schema(), columns, record.NumRows()), nil
}
