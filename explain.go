package tenon

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/display"
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/printable"
	"github.com/tenon/tenon/internal/remote"
	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/internal/table"
)

// An Explanation says what writing a table would do.
type Explanation struct {
	// Schema is the table's columns, as [Table.Schema] gives them.
	Schema *arrow.Schema
	// Rows is the exact number of rows.
	Rows int64
	// Report is the one that writing would return. Its Method says how the pairs are found.
	Report *Report
	// SQL is what a cluster would run, if the work is [RunOn] one. If that makes no report, Rows is 0.
	SQL string
}

// Explain runs the table's joins and checks without making or writing any rows,
// not even unmatched ones. On keys alone, the last join's pairs are counted
// key by key, so a result of billions of rows takes no longer than its inputs.
func (t *Table) Explain(ctx context.Context, options ...RunOption) (*Explanation, error) {
	rowless := &Table{func(s *session) (table.Source, error) {
		source, err := s.open(t)
		for _, st := range s.steps {
			st.unmatched = [2]string{}
		}
		return source, err
	}}
	var e Explanation
	var err error
	e.Report, err = rowless.execute(ctx, anywhere("", options), func(s *session, source table.Source) error {
		if e.Schema = source.Describe().Schema.Arrow(); s.cluster != nil {
			err := s.runRemote(source, remote.Job{Action: remote.Explain})
			if err == nil {
				e.Rows, e.SQL = s.outcome.Report.Rows, s.outcome.Program
			}
			return err
		}
		rows := make([]int64, s.run.Threads)
		err := source.Scan(s.run, table.Scan{}, func(w *flow.Worker, batch table.Batch) error {
			rows[w.ID] += int64(batch.Rows)
			return nil
		})
		for _, n := range rows {
			e.Rows += n
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &e, nil
}

// String returns the method, the columns and the report, as the command prints them.
func (e *Explanation) String() string {
	var b strings.Builder
	if e.SQL != "" {
		b.WriteString(printable.Lines(e.SQL) + "\n")
	}
	for _, step := range e.Report.Steps() {
		if len(step.Method) == 0 {
			continue
		}
		fmt.Fprintf(&b, "method for %s and %s\n", printable.Line(step.Left.Name), printable.Line(step.Right.Name))
		for i, action := range step.Method {
			fmt.Fprintf(&b, "  %d. %s\n", i+1, printable.Line(action))
		}
		b.WriteString("\n")
	}
	b.WriteString("columns" + strings.TrimPrefix(display.Schema(e.Schema), "root") + "\n")
	return b.String() + e.Report.String()
}

// A SuggestedKey is a likely way to join two tables: the columns to join On,
// as [ParseOn] takes them, what to [Normalize], the Relationship, and the shares
// of rows that would match, LeftMatched and RightMatched, which may be Estimated.
type SuggestedKey = suggest.Key

// SuggestKeys returns up to five likely keys for joining t with right, best
// first, by how far the values of their columns overlap and how nearly unique
// they are. It reads each table a few times, in memory that does not grow with its rows.
func (t *Table) SuggestKeys(ctx context.Context, right *Table, options ...RunOption) (keys []SuggestedKey, err error) {
	var sources [2]table.Source
	both := &Table{func(s *session) (_ table.Source, err error) {
		if sources[table.Left], err = s.open(t); err == nil {
			sources[table.Right], err = s.open(right)
		}
		return sources[table.Left], err
	}}
	err = new(session).start(ctx, both, options, func(s *session, _ table.Source) (err error) {
		keys, err = suggest.Keys(s.run, sources, equality.Options{Zone: s.zone})
		return err
	})
	return keys, err
}
