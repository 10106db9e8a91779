package connect

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// maxResult bounds what a query may bring back.
const maxResult = 256 << 20

// A Result is the columns of a query, and its rows as text. A missing value is empty.
type Result struct {
	Schema *arrow.Schema
	Rows   [][]string
	size   int
}

// add takes in one Arrow stream.
func (r *Result) add(stream message) error {
	if r.size += len(stream); r.size > maxResult {
		return fmt.Errorf("the rows asked of Spark come to more than %d MB: show fewer, or have the cluster write them with -o", maxResult>>20)
	}
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return fmt.Errorf("%w: %w", errGarbled, err)
	}
	defer reader.Release()
	for r.Schema = reader.Schema(); reader.Next(); {
		batch := reader.RecordBatch()
		for row := range int(batch.NumRows()) {
			cells := make([]string, batch.NumCols())
			for i, column := range batch.Columns() {
				cells[i] = cell(column, row)
			}
			r.Rows = append(r.Rows, cells)
		}
	}
	return reader.Err()
}

func cell(column arrow.Array, row int) string {
	if column.IsNull(row) {
		return ""
	}
	if binary, ok := column.(*array.Binary); ok {
		return string(binary.Value(row))
	}
	return strings.Clone(column.ValueStr(row))
}
