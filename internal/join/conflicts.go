package join

import (
	"bytes"
	"fmt"
	"sync/atomic"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// findConflicts finds the keys whose right rows differ in what is looked up.
func (p *prober) findConflicts(pool *mem.Pool) error {
	_, members := p.index.Members()
	if p.plan.Conflicts == plan.IgnoreConflicts || len(members) == 0 {
		return nil
	}
	p.differing = mem.Table[uint32](pool, p.index.Groups())
	return p.run.Ranges(len(members), p.run.BatchRows(pairRows), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		later, firsts := mem.Make[uint32](a, to-from)[:0], mem.Make[uint32](a, to-from)[:0]
		for _, row := range members[from:to] {
			if first := p.index.First(p.index.GroupOf(row)); first != row {
				later, firsts = append(later, row), append(firsts, first)
			}
		}
		for _, slot := range p.layout.lookedUp() {
			one, other := p.right.comparable(a, slot, later), p.right.comparable(a, slot, firsts)
			for i, row := range later {
				if one.IsMissing(i) != other.IsMissing(i) || !bytes.Equal(one.At(i), other.At(i)) {
					atomic.CompareAndSwapUint32(&p.differing[p.index.GroupOf(row)], 0, row+1)
				}
			}
		}
		return nil
	})
}

// lookedUp lists the slots of the right payload that reach the output.
func (l *layout) lookedUp() (slots []int) {
	for _, r := range l.withLeft {
		for _, p := range r {
			switch p.from {
			case plan.FromRight:
				slots = append(slots, p.slot)
			case plan.FromEither:
				slots = append(slots, p.choice.values[table.Right])
			default:
			}
		}
	}
	return slots
}

// comparable returns some rows of one payload vector as text that is equal where they are.
func (r *rows) comparable(a *mem.Arena, slot int, picked []uint32) vector.Text {
	v, want := vector.Take(a, r.payload()[slot], vector.Selection{Rows: picked}), r.wants[r.payloadFrom+slot]
	if want.Speller != nil {
		return vector.ToText(a, v)
	}
	return value.FormatKey(a, v, want.Columns[0].As.Type)
}

// checkConflicts fails, or counts, the left rows that look up such a key.
func (p *prober) checkConflicts(w *flow.Worker, a *mem.Arena, left *rows, groups []uint32) error {
	if p.differing == nil {
		return nil
	}
	count, example := 0, 0
	for row, group := range groups {
		if group == hashindex.NoGroup || p.differing[group] == 0 {
			continue
		}
		// A spilled row may be looked up several times.
		if p.spill != nil && !p.spill.conflicted.add(left.ordinals[row].row()) {
			continue
		}
		if count++; count == 1 {
			example = row
		}
	}
	if count == 0 {
		return nil
	}
	first := p.index.First(groups[example])
	if p.plan.Conflicts == plan.FailOnConflicts {
		text := fmt.Sprintf("the key %s has other values at %s: keep one row with --match first or --match last",
			p.right.name(a, first), p.right.Locate(int(p.differing[groups[example]]-1)))
		return &breach{offences: []offence{{order: left.order(uint32(example)), text: text}}}
	}
	p.account.conflicts.rows.Add(int64(count))
	order := w.Task()
	if p.spill != nil {
		order = int64(left.ordinals[example])
	}
	p.account.conflicts.first.offer(order, func() string { return report.Key(p.right.label(a, first)) })
	return nil
}

type conflictAccount struct {
	rows  atomic.Int64
	first earliest
}

func (c *conflictAccount) warnings(p *plan.Plan) []string {
	if c.rows.Load() == 0 {
		return nil
	}
	return []string{p.ConflictWarning(c.rows.Load(), c.first.text())}
}
