// Package windowed makes rows meet only if they are near in time. It has no matcher of its own.
//
//  1. The plan gains the window as a further key, and its bounds as two columns (plan.go).
//  2. A run of the join on no rows shows what it will ask of each side. Just that is kept of the inputs (side.go).
//  3. Each row's time puts it in a pane (clock.go, panes.go).
//  4. Windows that have closed make a round, which the ordinary join takes as two tables (gather.go).
//  5. Its right-only rows are moved up to their windows (order.go).
//
// Finite inputs are one round. A stream has a round whenever its watermark has
// moved far enough (stream.go), and adds their reports up (tally.go).
package windowed

import (
	"fmt"

	"github.com/tenon/tenon/internal/feed"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/join"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/window"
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
		s.kept, s.round = nil, nil
	}
	err := scan()
	for _, s := range j.sides {
		s.timeSlot = s.slot(table.Values(j.timing.columns[s.which], s.timeField()))
	}
	return err
}

func discard(*flow.Worker, table.Batch) error { return nil }

// Scan joins finite inputs, which need not be sorted.
func (j *Join) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	if err := j.rehearse(run, func() error { return j.inOrder(run, scan, discard) }); err != nil {
		return err
	}
	pool, open := run.Pool.Child(), newPanes(j)
	defer pool.Close()
	var bytes, blocks int64
	for _, s := range j.sides {
		err := s.Source.Scan(run, table.Scan{Wants: s.kept, Again: scan.Again}, func(w *flow.Worker, batch table.Batch) error {
			if batch.Rows == 0 {
				return nil
			}
			a := w.Arena()
			defer w.Release(a)
			b, err := feed.Keep(a, batch, s.kept)
			if err != nil {
				return err
			}
			h := s.hold(a, b)
			return w.InTurn(batch.More, func() error {
				if bytes += h.size; bytes > room(run) {
					return fmt.Errorf("the rows of a windowed join do not fit in %d MB, half of the memory limit: raise --memory or, for inputs in order of time, add --stream", room(run)/1e6)
				}
				pool.Count(int(h.size))
				h.order, blocks = blocks, blocks+1
				return s.placeAll(open, h)
			})
		})
		if err != nil {
			return err
		}
	}
	all, _ := open.close(window.Never, window.Forever)
	j.setRound(all)
	defer j.setRound(nil)
	return j.inOrder(run, scan, consume)
}

// room is how much may be held. The join of a round needs the rest.
func room(run *flow.Run) int64 { return run.Memory / 2 }

func (s *side) placeAll(open *panes, h *held) error {
	for row, t := range h.times {
		if t == noTime {
			return fmt.Errorf("%s: %w", h.Where(row), h.faults[row])
		}
		open.add(s.which, h, row)
	}
	h.times, h.keys = nil, nil
	return nil
}

func (j *Join) setRound(r *round) {
	for _, s := range j.sides {
		s.round = r
	}
}
