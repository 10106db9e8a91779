package join

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// equalRows counts both sides' rows before they are paired by number for want of a key.
func (g *guard) equalRows() error {
	if !g.plan.NeedsEqualRows {
		return nil
	}
	var rows [2]atomic.Int64
	for _, side := range table.Sides {
		err := g.inputs[side].Scan(g.run, table.Scan{Again: true, KeepEmptyRows: true}, func(_ *flow.Worker, batch table.Batch) error {
			rows[side].Add(int64(batch.Rows))
			return nil
		})
		if err != nil {
			return err
		}
	}
	return g.plan.CheckEqualRows(rows[table.Left].Load(), rows[table.Right].Load())
}

// readableAhead looks for one left key that reads as the right's type, if rows would be written before readable could tell.
func (g *guard) readableAhead() error {
	readsText := slices.ContainsFunc(g.plan.Keys, func(k plan.Key) bool { return k.Reader(table.Left).ReadsText() })
	if !readsText || g.plan.Endless || !g.plan.Kind.Pads(table.Left) && g.plan.Kind != plan.Anti {
		return nil
	}
	var counts sideAccount
	err := g.sides[table.Left].keysOnly().feed(table.Scan{Again: true})(func(w *flow.Worker, a *mem.Arena, r *rows) error {
		if r.keys.Count(equality.Missing)+r.keys.Count(equality.Unreadable) < r.Rows {
			return flow.ErrEnough
		}
		counts.add(w, a, r)
		return nil
	})
	if errors.Is(err, flow.ErrEnough) {
		return nil
	}
	return cmp.Or(err, g.anyRead(table.Left, &counts))
}

// readable fails if text keys are read as the other side's type and not one of them has.
func (g *guard) readable(side table.Side) error { return g.anyRead(side, &g.account.sides[side]) }

func (g *guard) anyRead(side table.Side, counts *sideAccount) error {
	if n := counts.unreadable.Load(); n == 0 || g.plan.Endless || n < counts.rows.Load()-counts.missing.Load() {
		return nil
	}
	e := &fault.ColumnError{Kind: fault.ErrWrongColumnType, Table: g.plan.Inputs[side].Name}
	for _, k := range g.plan.Keys {
		if own, other := k.Fields[side], k.Fields[side.Other()]; k.Reader(side).ReadsText() {
			e.Columns = append(e.Columns, own.Name, other.Name)
			e.Message += fmt.Sprintf("%q in %s is text and %q in %s is %s; ", own.Name, e.Table, other.Name, g.plan.Inputs[side.Other()].Name, value.Describe(other.Type))
		}
	}
	e.Message += fmt.Sprintf("no key of %s reads as the other side's type, such as %s: check the keys, or say how to compare them with --type", e.Table, counts.firstUnreadable.text())
	return e
}
