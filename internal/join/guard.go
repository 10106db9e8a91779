package join

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// examples is how many offending keys a failed expectation names.
const examples = 3

// A guard stops the join at the first batch that breaks an expectation, since
// the broken one may be about to write a great many rows.
type guard struct {
	*execution
	places places
	// suitors has, for each right row, the place of a left row that matched it.
	suitors []uint64
}

func (g *guard) seesPairs() bool { return g.plan.Guards.AtMostOne != [2]bool{} }

// namesRows reports that a message may have to say where a row of one side came from.
func (g *guard) namesRows(side table.Side) bool {
	return g.seesPairs() || g.plan.Guards.AllMatch[side] || g.plan.Conflicts == plan.FailOnConflicts && side == table.Right
}

func (g *guard) watch(pool *mem.Pool, rightRows int) {
	if g.plan.Guards.AtMostOne[table.Left] {
		g.suitors = mem.Table[uint64](pool, rightRows)
	}
}

// checking returns emit behind a check of the pairs of one left batch.
func (g *guard) checking(a *mem.Arena, left, right *rows, emit func(match.Pairs) error) func(match.Pairs) error {
	if !g.seesPairs() {
		return emit
	}
	check := pairCheck{guard: g, a: a, left: left, right: right, lastLeft: vector.NoRow}
	if g.suitors != nil {
		check.leftPlaces = mem.Make[packedPlace](a, left.Rows)
		g.places.packAll(check.leftPlaces, left.Locate)
	}
	return func(pairs match.Pairs) error {
		for i, rightRow := range pairs.Right {
			if rightRow != vector.NoRow && len(check.faults) < examples {
				check.pair(pairs.LeftRow(i), rightRow)
			}
		}
		if len(check.faults) > 0 {
			return &breach{"expected " + g.plan.Guards.Relationship() + ", but", check.faults}
		}
		return emit(pairs)
	}
}

type pairCheck struct {
	*guard
	a                   *mem.Arena
	left, right         *rows
	leftPlaces          []packedPlace
	lastLeft, lastRight uint32
	faults              []offence
}

func (c *pairCheck) pair(left, right uint32) {
	if c.plan.Guards.AtMostOne[table.Right] && left == c.lastLeft {
		c.note(left, c.left, left, c.right.Locate(int(c.lastRight)), c.right.Locate(int(right)))
	}
	c.lastLeft, c.lastRight = left, right
	if c.suitors != nil && !atomic.CompareAndSwapUint64(&c.suitors[right], 0, uint64(c.leftPlaces[left])) {
		one, other := packedPlace(atomic.LoadUint64(&c.suitors[right])), c.leftPlaces[left]
		c.note(left, c.right, right, c.places.unpack(min(one, other)), c.places.unpack(max(one, other)))
	}
}

// note records a fault of some row that came to light at the left row at.
func (c *pairCheck) note(at uint32, r *rows, row uint32, first, second table.Place) {
	name := r.name(c.a, row)
	key, _, _ := strings.Cut(name, " ("+r.Locate(int(row)).String())
	if !slices.ContainsFunc(c.faults, func(o offence) bool { return o.subject == key }) {
		text := fmt.Sprintf("%s matches more than one %s row: %s and %s", name, r.which.Other(), first, second)
		c.faults = append(c.faults, offence{c.left.order(at), key, text})
	}
}

func (g *guard) unmatched(a *mem.Arena, r *rows, unmatched []uint32) error {
	b := &breach{heading: fmt.Sprintf("expected every %s row to match, but", r.which)}
	for _, row := range unmatched[:min(len(unmatched), examples)] {
		b.offences = append(b.offences, offence{order: r.order(row), text: r.name(a, row) + " matches nothing"})
	}
	return b
}

// counting checks the number of rows written so far, the last of which come from the given rows of r.
func (g *guard) counting(a *mem.Arena, written int64, r *rows, origins []uint32) error {
	limit := g.plan.Guards.MaxRows
	if limit == nil || written <= *limit || len(origins) == 0 {
		return nil
	}
	over := origins[max(0, int64(len(origins))-(written-*limit))]
	return fault.Expectation("expected at most %s, but the result has more: it passes that at %s", report.Rows(*limit), r.name(a, over))
}
