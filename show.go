package tenon

import (
	"cmp"
	"context"
	"io"

	"github.com/tenon/tenon/internal/display"
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/remote"
	"github.com/tenon/tenon/internal/table"
)

// A Layout says how [Table.Show] prints rows. The zero value is Spark's default.
type Layout struct {
	// Rows is how many to print: 20 if it is 0, and none if it is negative.
	Rows int
	// Truncate is the most characters printed of a cell: 20 if it is 0, and all if it is negative.
	Truncate int
	// Vertical prints one line for each cell.
	Vertical bool
}

// Show prints the first rows as Spark's show() does. A join still runs to its end, for its report.
func (t *Table) Show(ctx context.Context, w io.Writer, layout Layout, options ...RunOption) (*Report, error) {
	const usual = 20
	return t.execute(ctx, anywhere("", options), func(s *session, source table.Source) error {
		head, err := s.head(source, max(0, cmp.Or(layout.Rows, usual)))
		if err != nil {
			return err
		}
		_, err = io.WriteString(w, display.Show(head, display.Style{Truncate: max(0, cmp.Or(layout.Truncate, usual)), Vertical: layout.Vertical}))
		return err
	})
}

func (s *session) head(source table.Source, rows int) (display.Head, error) {
	if s.cluster == nil {
		extent := display.OnlyHead
		if len(s.steps) > 0 {
			extent = display.ToEnd
		}
		return display.ReadHead(s.run, features.WithWKT(source), rows, "NULL", extent)
	}
	err := s.runRemote(source, remote.Job{Action: remote.Preview, Rows: rows})
	return s.outcome.Head, err
}

// PrintSchema prints the columns as Spark's printSchema() does, with the types
// they would have in Parquet. To find those, it reads any CSV input in full.
// Having no report, it gives what is odd about an input to [Notices].
func (t *Table) PrintSchema(ctx context.Context, w io.Writer, options ...RunOption) error {
	return new(session).start(ctx, t, anywhere("", options), func(s *session, source table.Source) error {
		schema, err := table.Settle(s.run, source)
		if err != nil {
			return err
		}
		if notify := s.flow.Notice; notify != nil {
			for _, warning := range s.inputWarnings() {
				notify(warning)
			}
		}
		_, err = io.WriteString(w, display.Schema(schema.Arrow()))
		return err
	})
}
