package windowed

import (
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/join"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
	"github.com/tenon/tenon/internal/window"
)

// band is the store for rows that meet within some distance. At each round:
//
//  1. The left rows that no row still to come can meet are joined with the right rows that are held.
//  2. The right rows that they matched are marked.
//  3. The right rows that no left row can meet any more go. Those never marked are joined with no left rows.
type band struct {
	*execution
	// pairing is the join of step 1. If that only filters, marking is the one that finds the right rows.
	pairing, marking *join.Join
	serial           table.Want

	mu     sync.Mutex
	blocks map[int64]*held // the right ones of this round, by order
}

func newBand(e *execution) *band {
	p := *e.plan
	p.Guards.AllMatch[table.Right] = false
	switch p.Kind {
	case plan.Right:
		p.Kind = plan.Inner
	case plan.Full:
		p.Kind = plan.Left
	}
	b := &band{execution: e, serial: table.Values(len(p.Origins), serial.field())}
	p.Origins = append(slices.Clip(p.Origins), plan.Origin{Cell: e.sides[table.Right].cell(serial)})
	if b.pairing = e.over(&p); p.Kind.Filters() {
		first := p
		if first.Kind, first.Guards = plan.Inner, (plan.Guards{}); p.Pick == match.All && !p.Condition.Ranks {
			first.Pick, e.tally.total.Right.AtLeast = match.First, true
		}
		b.marking = e.over(&first)
	}
	return b
}

// These have nothing to do: the lanes hold the rows.
func (*band) add(table.Side, *held, int) {}
func (*band) collect(int64) bool         { return false }

func (b *band) setRows(left, right []stretch) {
	rounds := b.newRounds()
	rounds[table.Left].add(window.Span{}, left)
	rounds[table.Right].add(window.Span{}, right)
	b.setRounds(&rounds)
}

func (b *band) rehearse() error {
	if err := b.pair(discard); err != nil {
		return err
	}
	return b.Join.Join.Scan(b.run, b.scan, discard)
}

func (b *band) pair(consume table.Consumer) error {
	if b.marking != nil {
		if err := b.marking.Scan(b.run, table.Scan{Wants: []table.Want{b.serial}}, b.mark(discard)); err != nil {
			return err
		}
		return b.pairing.Scan(b.run, b.scan, consume)
	}
	scan := b.scan
	scan.Wants = append(slices.Clip(scan.Wants), b.serial)
	return b.pairing.Scan(b.run, scan, b.mark(consume))
}

// mark takes the serial numbers off the end of each batch.
func (b *band) mark(consume table.Consumer) table.Consumer {
	return func(w *flow.Worker, batch table.Batch) error {
		a := w.Arena()
		defer w.Release(a)
		last, t := len(batch.Vectors)-1, serial.field().Type
		serials, missing := vector.Values[int64](vector.ToArrow(a, batch.Vectors[last], t)), value.Missing(a, batch.Vectors[last], t)
		b.mu.Lock()
		var h *held
		for row, n := range serials {
			if missing[row] {
				continue
			}
			if h == nil || h.order != n>>32 {
				h = b.blocks[n>>32]
			}
			b.tally.many[table.Left] = b.tally.many[table.Left] || h.states[uint32(n)] == matched
			h.states[uint32(n)] = matched
		}
		b.mu.Unlock()
		batch.Vectors = batch.Vectors[:last]
		return consume(w, batch)
	}
}

// before returns the held rows of a side whose time is below limit, and whose state is at most most.
func (b *band) before(side table.Side, limit int64, most state) (rows []stretch, count int) {
	for _, l := range b.all {
		if l.side != side {
			continue
		}
		l.prune()
		for _, h := range l.held {
			for row, state := range h.states {
				if state != gone && state <= most && h.times[row] < limit {
					rows, count = extend(rows, stretch{h, int32(row), int32(row + 1)}), count+1
				}
			}
		}
	}
	return rows, count
}

func (b *band) release(mark int64) error {
	within := int64(*b.timing.Within)
	behind := func(distance int64) int64 {
		if mark == window.Forever {
			return mark
		}
		return max(mark, window.Never+distance) - distance
	}
	if left, _ := b.before(table.Left, behind(within), waiting); left != nil {
		var right []stretch
		right, b.carried = b.before(table.Right, mark, matched)
		b.blocks = map[int64]*held{}
		for _, s := range right {
			b.blocks[s.block.order] = s.block
		}
		b.setRows(left, right)
		if err := b.pair(b.consume); err != nil {
			return err
		}
		b.tally.addSide(b.pairing.Report(), table.Left)
		b.forget(left)
	}
	unmatched, lone := b.before(table.Right, behind(2*within), waiting)
	if lone > 0 {
		b.setRows(nil, unmatched)
		if err := b.Join.Join.Scan(b.run, b.scan, b.consume); err != nil {
			return err
		}
		b.tally.addSide(b.Join.Report(), table.Right)
	}
	spent, count := b.before(table.Right, behind(2*within), matched)
	b.tally.total.Right.Rows += int64(count - lone)
	b.tally.total.Right.Matched += int64(count - lone)
	b.forget(spent)
	return nil
}
