package join

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
)

// An account gathers what the report says.
type account struct {
	*execution
	sides              [2]sideAccount
	written            atomic.Int64
	leftMatched, pairs atomic.Int64
	rightMatched       atomic.Int64
	groupPairs         int64 // pairs counted by group, which then stand for pairs
	// stoppedEarly says that right rows which would have matched were never looked at.
	stoppedEarly bool
	// steps says in words what was done.
	steps     []string
	conflicts conflictAccount
	findings
}

type sideAccount struct {
	rows, missing, unreadable atomic.Int64
	firstUnreadable           earliest
}

// earliest keeps the example that comes first in some order, such as that of the tasks, so that it does not depend on timing.
type earliest struct{ kept atomic.Pointer[example] }

type example struct {
	order int64
	text  string
}

func (e *earliest) offer(order int64, text func() string) {
	for kept := e.kept.Load(); kept == nil || kept.order > order; kept = e.kept.Load() {
		e.kept.CompareAndSwap(kept, &example{order, text()})
	}
}

func (e *earliest) text() string { return e.kept.Load().text }

func (c *account) open(e *execution) {
	c.execution = e
	c.findings.open(e)
}

// counting counts the rows that pass through feed.
func (c *account) counting(feed feed) feed {
	return func(consume rowConsumer) error {
		return feed(func(w *flow.Worker, a *mem.Arena, r *rows) error {
			c.count(w, a, r)
			return consume(w, a, r)
		})
	}
}

func (c *account) count(w *flow.Worker, a *mem.Arena, r *rows) { c.sides[r.which].add(w, a, r) }

func (side *sideAccount) add(w *flow.Worker, a *mem.Arena, r *rows) {
	side.rows.Add(int64(r.Rows))
	side.missing.Add(int64(r.keys.Count(equality.Missing)))
	row := slices.Index(r.keys.State, equality.Unreadable)
	if row < 0 {
		return
	}
	side.unreadable.Add(int64(r.keys.Count(equality.Unreadable)))
	side.firstUnreadable.offer(w.Task(), func() string { return r.name(a, uint32(row)) })
}

func (c *account) skipped(side table.Side, rows, missing int64) {
	c.sides[side].rows.Add(rows)
	c.sides[side].missing.Add(missing)
}

func (c *account) paired(leftRows, pairs int) {
	c.leftMatched.Add(int64(leftRows))
	c.pairs.Add(int64(pairs))
}

func (c *account) report() report.Report {
	r := report.Report{
		Operation: c.plan.Title(),
		Rows:      c.written.Load(),
		Left:      c.side(table.Left, c.leftMatched.Load()),
		Right:     c.side(table.Right, c.rightMatched.Load()),
		Warnings:  []string{},
	}
	pairs := max(c.pairs.Load(), c.groupPairs)
	r.Relationship = report.Relationship(pairs <= r.Right.Matched, pairs <= r.Left.Matched)
	for _, side := range table.Sides {
		r.Warnings = append(r.Warnings, c.inputs[side].Notes().Warnings...)
		if n := c.sides[side].unreadable.Load(); n > 0 {
			r.Warnings = append(r.Warnings, c.plan.UnreadableWarning(side, n, c.sides[side].firstUnreadable.text()))
		}
	}
	r.Warnings = append(r.Warnings, c.plan.Warnings...)
	if r.Method = c.method(); c.condition != nil {
		r.Warnings = append(r.Warnings, c.condition.Warnings()...)
	}
	r.Warnings = append(r.Warnings, c.conflicts.warnings(c.plan)...)
	r.Right.AtLeast = c.stoppedEarly && r.Right.Unmatched > 0 && r.Left.Matched > 0
	c.conclude(&r)
	return r
}

func (c *account) did(step string) {
	if !slices.Contains(c.steps, step) {
		c.steps = append(c.steps, step)
	}
}

func (c *account) method() []string {
	if c.condition != nil {
		c.did(c.condition.Method())
	}
	return c.steps
}

func (c *account) side(which table.Side, matched int64) report.Side {
	s := &c.sides[which]
	return report.Side{
		Name: c.plan.Inputs[which].Name, Rows: s.rows.Load(), Matched: matched, Unmatched: s.rows.Load() - matched,
		MissingKeys: s.missing.Load(), UnreadableKeys: s.unreadable.Load(), EmptyRows: c.inputs[which].Notes().EmptyRows,
	}
}

// name says which row this is, for a message.
func (r *rows) name(a *mem.Arena, row uint32) string {
	if len(r.plan.Keys) == 0 {
		return r.Locate(int(row)).String()
	}
	return fmt.Sprintf("%s (%s)", report.Key(r.label(a, row)), r.Locate(int(row)))
}
