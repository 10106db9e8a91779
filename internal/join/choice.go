package join

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A choice is one column of an update: the right row's cell where it has a value, and otherwise the left's.
type choice struct {
	onlyMissing bool
	// These are payload slots: of each side's values, and of its cells as the consumer wants them.
	values, cells [2]int
	types         [2]arrow.DataType // of the values
}

func (l *layout) routeChoice(cell plan.Cell, as table.Field, speller table.Speller) *choice {
	c := &choice{onlyMissing: l.plan.Lookup.OnlyMissing}
	for side, read := range cell.Reads() {
		want := table.Values(read.Index, as)
		if c.types[side] = as.Type; speller != nil && speller.Verbatim() {
			// Only whether the cell is missing matters, so it is not converted.
			c.types[side] = l.plan.Field(read).Type
		}
		c.values[side] = l.carry(table.Side(side), table.Values(read.Index, table.Field{Field: arrow.Field{Name: as.Name, Type: c.types[side]}}))
		want.Speller = speller
		c.cells[side] = l.carry(table.Side(side), want)
	}
	return c
}

func (c *choice) make(a *mem.Arena, s selection, want table.Want) (vector.Vector, error) {
	both := func(slots [2]int) ([]vector.Vector, error) {
		return vector.ForceAll(a, []vector.Vector{
			vector.Take(a, s.payload[table.Left][slots[table.Left]], s.picked[table.Left]),
			vector.Take(a, s.payload[table.Right][slots[table.Right]], s.picked[table.Right]),
		})
	}
	values, err := both(c.values)
	if err != nil {
		return nil, err
	}
	keepsLeft := value.Missing(a, values[table.Right], c.types[table.Right])
	if c.onlyMissing {
		for row, missing := range value.Missing(a, values[table.Left], c.types[table.Left]) {
			keepsLeft[row] = keepsLeft[row] || !missing
		}
	}
	if want.Speller == nil {
		rows := vector.Range(a, 0, s.rows).Rows
		for row, keep := range keepsLeft {
			if !keep {
				rows[row] += uint32(s.rows)
			}
		}
		stacked, err := vector.Stack(a, values, c.types[table.Left])
		return vector.Take(a, stacked, vector.Selection{Rows: rows}), err
	}
	cells, err := both(c.cells)
	if err != nil {
		return nil, err
	}
	// Each row is both cells, one of them emptied, so no bytes move.
	left, right := vector.ToText(a, cells[table.Left]), vector.ToText(a, cells[table.Right])
	left.Spans, right.Spans = mem.Copy(a, left.Spans), mem.Copy(a, right.Spans)
	for row, keep := range keepsLeft {
		if keep {
			right.Spans[row] = kernel.Empty
		} else {
			left.Spans[row] = kernel.Empty
		}
	}
	return vector.Concatenated(left, right), nil
}
