package tenon

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
)

// A Table is rows that have not been read or computed yet.
type Table struct {
	open func(*session) (table.Source, error)
}

func (s *session) open(t *Table) (table.Source, error) {
	if t == nil || t.open == nil {
		return nil, fault.Request("a table is nil: make one with Open, Read or a From function")
	}
	return t.open(s)
}

// Schema returns the table's columns, or any error that the inputs' columns
// alone decide. It reads only the top of each input, so CSV columns are strings.
func (t *Table) Schema(ctx context.Context, options ...RunOption) (schema *arrow.Schema, err error) {
	err = t.inspect(ctx, anywhere("", options), func(_ *session, source table.Source) error {
		schema = source.Describe().Schema.Arrow()
		return nil
	})
	return schema, err
}
