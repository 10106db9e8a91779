package windowed

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
)

// A tally adds up the reports of a stream's rounds.
type tally struct {
	total report.Report
	// many says that several rows of a side matched one of the other.
	many    [2]bool
	written atomic.Int64
	limit   *int64
}

func (t *tally) counting(consume table.Consumer) table.Consumer {
	return func(w *flow.Worker, batch table.Batch) error {
		if written := t.written.Add(int64(batch.Rows)); t.limit != nil && written > *t.limit {
			return fault.Expectation("expected at most %s, but the result has more", report.Rows(*t.limit))
		}
		return consume(w, batch)
	}
}

func (t *tally) add(r report.Report) {
	t.addSide(r, table.Left)
	addCounts(&t.total.Right, r.Right)
}

// addSide adds all of a report but the counts of the other side.
func (t *tally) addSide(r report.Report, side table.Side) {
	if side == table.Left {
		addCounts(&t.total.Left, r.Left)
		t.total.Method = r.Method
	} else {
		addCounts(&t.total.Right, r.Right)
	}
	t.many = [2]bool{t.many[table.Left] || r.Relationship[0] == 'm', t.many[table.Right] || r.Relationship[2] == 'm'}
	for _, hint := range r.Hints {
		at := slices.IndexFunc(t.total.Hints, func(known report.Hint) bool { return known.Kind == hint.Kind })
		if at < 0 {
			t.total.Hints = append(t.total.Hints, hint)
			continue
		}
		known := &t.total.Hints[at]
		known.Message = strings.Replace(known.Message, report.Number(known.Rows), report.Number(known.Rows+hint.Rows), 1)
		known.Rows, known.Estimated = known.Rows+hint.Rows, known.Estimated || hint.Estimated
	}
	t.warn(r.Warnings)
}

func addCounts(total *report.Side, s report.Side) {
	total.Rows, total.Matched, total.Unmatched = total.Rows+s.Rows, total.Matched+s.Matched, total.Unmatched+s.Unmatched
	total.MissingKeys, total.UnreadableKeys = total.MissingKeys+s.MissingKeys, total.UnreadableKeys+s.UnreadableKeys
	total.AtLeast = total.AtLeast || s.AtLeast
}

// warn keeps the first warning of each kind, so that an endless stream has a short report.
func (t *tally) warn(warnings []string) {
	const again = " (and likewise later on)"
	known := t.total.Warnings
	for _, warning := range warnings {
		at := slices.IndexFunc(known, func(known string) bool { return kindOf(known) == kindOf(warning) })
		if at < 0 {
			t.total.Warnings = append(t.total.Warnings, warning)
		} else if first := strings.TrimSuffix(known[at], again); first != warning {
			t.total.Warnings[at] = first + again
		}
	}
}

// kindOf returns a warning's words between any count that it starts with and its first example.
func kindOf(warning string) string {
	words, _, _ := strings.Cut(strings.TrimLeft(warning, "0123456789, rows"), `"`)
	return words
}

func (t *tally) report(p *plan.Plan, sources [2]*feed.Source) report.Report {
	t.warn(p.Warnings)
	letter := map[bool]string{true: "m", false: "1"}
	r := t.total
	r.Operation, r.Rows, r.Relationship = p.Title(), t.written.Load(), letter[t.many[table.Left]]+":"+letter[t.many[table.Right]]
	r.Hints, r.Warnings = append([]report.Hint{}, r.Hints...), append([]string{}, r.Warnings...)
	slices.SortStableFunc(r.Hints, func(a, b report.Hint) int { return cmp.Compare(b.Rows, a.Rows) })
	for side, counts := range []*report.Side{&r.Left, &r.Right} {
		notes := sources[side].Notes()
		counts.Name, counts.EmptyRows, counts.AtLeast = p.Inputs[side].Name, notes.EmptyRows, counts.AtLeast && counts.Unmatched > 0
		for _, warning := range notes.Warnings {
			if !slices.Contains(r.Warnings, warning) {
				r.Warnings = append(r.Warnings, warning)
			}
		}
	}
	return r
}
