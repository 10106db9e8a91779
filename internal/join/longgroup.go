package join

import (
	"slices"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A longGroup is a row of a cogroup that is too large to be spelled at once.
type longGroup struct {
	// lead has the group's first row, which is first.
	lead  *rows
	first []uint32
	// members calls each with the group's rows of one side, some at a time, in order.
	members func(w *flow.Worker, side table.Side, each func(r *rows, picked []uint32) error) error
}

func (e *execution) takesPieces() bool { return e.scan.Framing != nil && e.scan.Framing.Of == e.Join }

// isFramed reports that the merger holds finished text, since some of it may be pieces of a row.
func (e *execution) isFramed() bool {
	return e.spill != nil && e.plan.Operation == plan.CoGroup && e.takesPieces()
}

// asLong takes a batch of one group.
func (b *groupBatch) asLong(step int) longGroup {
	return longGroup{b.sides[b.lead].rows, b.firsts, func(w *flow.Worker, side table.Side, each func(*rows, []uint32) error) error {
		a := w.Arena()
		defer w.Release(a)
		from, to := b.sides[side].runs(a, b.groups[side])
		for picked := range slices.Chunk(b.sides[side].members[from[0]:to[0]], step) {
			if err := each(b.sides[side].rows, picked); err != nil {
				return err
			}
		}
		return nil
	}}
}

// A groupWriter spells a longGroup.
type groupWriter struct {
	*execution
	longGroup
	w       *flow.Worker
	speller table.Speller
	// pending goes in front of the next piece.
	pending []byte
}

func (e *execution) sendLong(w *flow.Worker, g longGroup) error {
	a := w.Arena()
	defer w.Release(a)
	if err := e.guard.counting(a, e.account.written.Add(1), g.lead, g.first); err != nil {
		return err
	}
	recipe := e.layout.grouped[0]
	out := groupWriter{e, g, w, recipe.want.Speller, slices.Clone(e.scan.Framing.Open)}
	for i, field := range recipe.want.Fields() {
		if i > 0 {
			out.pending = append(out.pending, out.speller.Separator())
		}
		if err := out.addColumn(a, recipe.columns[i], field); err != nil {
			return err
		}
	}
	return out.write(a, e.scan.Framing.Close)
}

func (g *groupWriter) addColumn(a *mem.Arena, c groupedColumn, field table.Field) error {
	if c.list == nil {
		cell, err := g.spell(a, field, c.key(a, g.lead, g.first))
		g.pending = append(g.pending, cell...)
		return err
	}
	empty, err := g.spell(a, field, vector.Nest(c.list, 1, nil, []int32{0, 0}, vector.ToArrow(a, vector.Nulls(0), c.list.Elem()).Data()))
	if err != nil {
		return err
	}
	opening := len(empty) - 1
	g.pending = append(g.pending, empty[:opening]...)
	err = g.members(g.w, c.side, func(r *rows, picked []uint32) error {
		a := g.w.Arena()
		defer g.w.Release(a)
		some, err := g.spell(a, field, c.lists(a, r, vector.Selection{Rows: picked}, []int32{0, int32(len(picked))}))
		if err != nil {
			return err
		}
		if len(g.pending) == 0 {
			g.pending = append(g.pending, g.speller.Separator())
		}
		return g.write(a, some[opening:len(some)-1])
	})
	g.pending = append(g.pending, empty[opening:]...)
	return err
}

func (g *groupWriter) spell(a *mem.Arena, field table.Field, cell vector.Vector) ([]byte, error) {
	spelled, err := g.speller.Spell(a, []table.Field{field}, []vector.Vector{cell})
	if err != nil {
		return nil, err
	}
	return vector.ToText(a, spelled).At(0), nil
}

func (g *groupWriter) write(a *mem.Arena, text []byte) error {
	if err := g.w.Err(); err != nil {
		return err
	}
	piece := []vector.Vector{vector.Concatenated(vector.Repeat(a, g.pending, 1), vector.Repeat(a, text, 1))}
	if g.pending = g.pending[:0]; g.spill != nil {
		return g.spill.output.add(g.w, piece, g.lead, g.first)
	}
	return g.scan.Framing.Consume(g.w, table.Batch{Rows: 1, Vectors: piece, More: true})
}

// cogroupLarge deals with parts that do not fit because of one key: it takes that key's rows out, and writes them as they are read.
func (s *spill) cogroupLarge(pair [2]part, unmatchable bool, depth int) (err error) {
	var split split
	if larger := table.Left; s.takesPieces() {
		if pair[table.Right].heldBytes() > pair[table.Left].heldBytes() {
			larger = table.Right
		}
		if split, err = s.splitOff(pair, larger, unmatchable); err != nil {
			return err
		}
	}
	defer free(split.written)
	group, rest := split.group, split.rest
	held := s.held(group)
	if len(held) == 0 {
		if held = s.held(pair); s.hasRoom(held.rows(), held.heldBytes()) {
			return s.groupPair(pair)
		}
		return fault.Request("one group has about %s, which make one row of the result and do not fit in %d MB: write JSON or JSON Lines, raise --memory, or leave that key out",
			report.Rows(int64(held.rows())), s.run.Memory/1e6)
	}
	if err := s.streamGroup(group); err != nil || len(s.held(rest)) == 0 {
		return err
	}
	return s.joinPair(rest, !unmatchable && depth < maxDepth, unmatchable, depth)
}

// streamGroup accounts for the rows of one group, and writes it.
func (s *spill) streamGroup(group [2]part) error {
	if err := s.startRuns(); err != nil {
		return err
	}
	lead, left, right := table.Left, group[table.Left].rows(), group[table.Right].rows()
	if left == 0 {
		lead = table.Right
	}
	if left > 0 && right > 0 {
		s.account.paired(left, left*right)
		s.account.rightMatched.Add(int64(right))
	} else if err := s.codecs[lead].feed(group[lead])(func(w *flow.Worker, a *mem.Arena, r *rows) error {
		return s.unmatchedGroup(w, a, r, vector.Range(a, 0, r.Rows).Rows)
	}); err != nil {
		return err
	}
	members := func(w *flow.Worker, side table.Side, each func(*rows, []uint32) error) (err error) {
		for rest := group[side]; len(rest) > 0 && err == nil; rest = rest[1:] {
			err = s.codecs[side].read(w, rest[:1], func(_ *flow.Worker, a *mem.Arena, r *rows) error {
				return each(r, vector.Range(a, 0, r.Rows).Rows)
			})
		}
		return err
	}
	return s.codecs[lead].feed(group[lead][:1])(func(w *flow.Worker, _ *mem.Arena, r *rows) error {
		return s.sendLong(w, longGroup{r, []uint32{0}, members})
	})
}
