// Package windowed makes rows meet only if they are near in time. It has no matcher of its own.
//
//  1. The plan gains the window as a further key, and its bounds as two columns (plan.go).
//  2. A run of the join on no rows shows what it will ask of each side. Just that is kept of the inputs (side.go).
//  3. Each row's time (clock.go) gives it its windows, and the ordinary join takes the rows window after window (piece.go).
//  4. Its right-only rows are moved up to their windows (order.go).
//
// Finite inputs are sorted by window (finite.go) and joined in one go. A stream holds the rows of
// its open windows (panes.go), joins those that have closed as a round (round.go) whenever its
// watermark has moved far enough (stream.go), and adds the reports up (tally.go).
package windowed

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/join"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
)

// A Join is the result of a plan over windows.
type Join struct {
	// Join joins the rows of one round.
	*join.Join
	plan   *plan.Plan
	timing Timing
	clock  *clock
	sides  [2]*side
	// groupsMissing says that rows with a missing key form a group for each side and window.
	groupsMissing bool
	// Tapped says that the unmatched rows are saved, and so must reach the join unchanged.
	Tapped bool
}

// New returns the join of two tables. The plan and the timing come from Plan.
func New(p *plan.Plan, timing Timing, inputs [2]table.Source) (*Join, error) {
	j := &Join{plan: p, timing: timing, groupsMissing: p.Operation == plan.CoGroup && !p.NullsEqual}
	j.clock = &clock{scheme: timing.scheme, zone: p.Equality.Zone}
	for _, which := range table.Sides {
		j.sides[which] = &side{Source: inputs[which], join: j, which: which}
	}
	if timing.Within == nil {
		var err error
		if j.plan, err = j.withWindows(p); err != nil {
			return nil, err
		}
	}
	j.Join = j.over(j.plan)
	return j, nil
}

func (j *Join) over(p *plan.Plan) *join.Join {
	return join.New(p, j.sides[table.Left], j.sides[table.Right])
}

// rehearse calls scan while the sides have no rows, so that they learn what to keep.
func (j *Join) rehearse(run *flow.Run, scan func() error) error {
	if j.plan.Condition != nil {
		if _, err := j.plan.Condition.Bind(run, [2]table.Source{j.sides[table.Left].Source, j.sides[table.Right].Source}); err != nil {
			return err
		}
	}
	for _, s := range j.sides {
		s.kept, s.rows = nil, nil
	}
	err := scan()
	for _, s := range j.sides {
		s.joined = len(s.kept)
		s.timeSlot = s.slot(table.Values(j.timing.columns[s.which], s.timeField()))
	}
	return err
}

func discard(*flow.Worker, table.Batch) error { return nil }
