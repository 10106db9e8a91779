// Package join runs a plan.
//
//  1. The consumer's wants are routed to the side that has the columns (layout.go).
//  2. The right side is held in memory and indexed by key (hold.go). If the left
//     is much smaller, right rows whose key it lacks are dropped first (reduce.go).
//  3. Each left batch is looked up, and a match.Matcher pairs its rows (probe.go).
//  4. The pairs are counted (account.go), checked (guard.go), padded, and handed
//     on as selections of both sides' vectors (output.go). No cell is copied.
//  5. The right rows that nothing matched come last.
//
// If the right side does not fit in memory, spill.go runs these steps part by part.
// Cogroup and the set operations hold and index the left side too (groups.go).
package join

import (
	"errors"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/condition"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A Join is the result of a plan, as a table.Source. It is scanned by one caller at a time.
type Join struct {
	plan   *plan.Plan
	inputs [2]table.Source
	taps   [2][]*tap
	// Detailed asks the next scan for report.Details.
	Detailed bool
	report   report.Report
}

// New returns the join of two tables that p was made for.
func New(p *plan.Plan, left, right table.Source) *Join {
	return &Join{plan: p, inputs: [2]table.Source{left, right}}
}

// Describe describes the result.
func (j *Join) Describe() table.Description {
	name := j.plan.Inputs[table.Left].Name + "+" + j.plan.Inputs[table.Right].Name
	return table.Description{Name: name, Schema: j.plan.Schema, Bytes: table.UnknownSize}
}

// Notes is empty: the inputs' notes are in the report.
func (*Join) Notes() table.Notes { return table.Notes{} }

// Report accounts for the last scan that ran to its end.
func (j *Join) Report() report.Report { return j.report }

// Survey asks the inputs that the columns come from.
func (j *Join) Survey(run *flow.Run, outputs []int) ([]value.Fits, error) {
	fits := make([]value.Fits, len(outputs))
	var asked, askedFor [2][]int
	for i, output := range outputs {
		fits[i] = value.FitsAll
		origin := j.plan.Origins[output]
		if origin.Cell.From == plan.FromDistance {
			bound, err := j.plan.Condition.Bind(run, j.inputs)
			if err != nil {
				return nil, err
			}
			fits[i] = bound.DistanceFits()
		}
		for _, cell := range append(origin.Cell.Reads(), origin.RightOnly.Reads()...) {
			if field := j.plan.Field(cell); field.Typing != table.Inferred {
				fits[i] &= value.FitsOfType(field.Type)
			} else {
				asked[cell.From], askedFor[cell.From] = append(asked[cell.From], cell.Index), append(askedFor[cell.From], i)
			}
		}
	}
	for _, side := range table.Sides {
		found, err := j.inputs[side].Survey(run, asked[side])
		if err != nil {
			return nil, err
		}
		for n, i := range askedFor[side] {
			fits[i] &= found[n]
		}
	}
	return fits, nil
}

// An execution is one scan of a Join.
type execution struct {
	*Join
	run       *flow.Run
	pool      *mem.Pool
	scan      table.Scan
	consume   table.Consumer
	condition condition.Bound // nil for a join on keys alone
	layout    layout
	sides     [2]*side
	guard     guard
	account   account
	// usedBefore is the memory that was in use when the scan began.
	usedBefore int64
	spill      *spill // nil for as long as everything fits
}

// Scan runs the join.
func (j *Join) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) (err error) {
	e := &execution{Join: j, run: run, pool: run.Pool.Child(), scan: scan, consume: consume, usedBefore: run.Pool.Used()}
	defer e.pool.Close()
	e.guard.execution = e
	if j.plan.Condition != nil {
		if e.condition, err = j.plan.Condition.Bind(run, j.inputs); err != nil {
			return err
		}
	}
	e.layout = newLayout(j.plan, scan.Wants, j.taps)
	for _, s := range table.Sides {
		e.sides[s] = e.newSide(s)
	}
	e.account.open(e)
	defer func() {
		if e.spill != nil {
			err = errors.Join(err, e.spill.file.Close())
		}
	}()
	if err := e.execute(); err != nil {
		return err
	}
	j.report = e.account.report()
	return nil
}

func (e *execution) execute() error {
	if e.plan.GroupsRows() {
		return e.group()
	}
	if err := e.guard.equalRows(); err != nil {
		return err
	}
	if err := e.guard.readableAhead(); err != nil {
		return err
	}
	feed, err := e.reduced(table.Right)
	if err != nil {
		return err
	}
	right, err := e.takeIn(table.Right, feed)
	if err != nil {
		return err
	}
	if e.spill != nil {
		return e.spill.finish([2]*intake{table.Right: right})
	}
	if err := e.guard.readable(table.Right); err != nil {
		return err
	}
	p, err := e.newProber(e.pool, right.held)
	if err != nil {
		return err
	}
	if err := e.sides[table.Left].feed(p.leftScan())(p.join); err != nil {
		return err
	}
	if err := e.guard.readable(table.Left); err != nil {
		return err
	}
	p.tally.close()
	return p.finishRight()
}

// needsUnmatched reports that the unmatched rows of a side must be seen, not just counted.
func (e *execution) needsUnmatched(s table.Side) bool {
	return e.plan.Kind.Pads(s) || len(e.taps[s]) > 0 || e.plan.Guards.AllMatch[s] || s == table.Left && e.plan.Kind == plan.Anti
}

func usesRowNumber(wants []table.Want) bool {
	for _, want := range wants {
		if want.Columns[0].Index == columns.RowNumber {
			return true
		}
	}
	return false
}
