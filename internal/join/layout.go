package join

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A layout says what to ask of each side, and how to make the consumer's vectors from it.
type layout struct {
	plan *plan.Plan
	// payload is what each side carries to the output.
	payload [2][]table.Want
	// One recipe for each of the consumer's wants.
	withLeft, rightOnly []recipe
	grouped             []groupedRecipe // in their place, for a cogroup
}

// A recipe has one piece for a want of values, and for a spelled want one for each run of columns from the same place.
type recipe []piece

type piece struct {
	from   plan.From
	want   table.Want
	slot   int     // in the side's payload
	choice *choice // for plan.FromEither
}

func newLayout(p *plan.Plan, wants []table.Want, taps [2][]*tap) (l layout) {
	l.plan = p
	for _, want := range wants {
		if p.Operation == plan.CoGroup {
			l.grouped = append(l.grouped, l.routeGrouped(want))
			continue
		}
		l.withLeft = append(l.withLeft, l.route(want, func(i int) plan.Cell { return p.Origins[i].Cell }))
		if p.Kind.Pads(table.Right) {
			l.rightOnly = append(l.rightOnly, l.route(want, func(i int) plan.Cell { return p.Origins[i].RightOnly }))
		}
	}
	for _, side := range table.Sides {
		for _, t := range taps[side] {
			t.reset()
			for _, want := range t.wants {
				t.slots = append(t.slots, l.carry(side, want))
			}
		}
	}
	return l
}

func (l *layout) route(want table.Want, cellOf func(output int) plan.Cell) (r recipe) {
	runEnds := true
	for _, column := range want.Columns {
		cell := cellOf(column.Index)
		alone := cell.Index == columns.RowNumber || cell.From > plan.FromRight && cell.From != plan.FromNowhere
		if runEnds || alone || r[len(r)-1].from != cell.From {
			r = append(r, piece{from: cell.From, want: table.Want{Speller: want.Speller}})
		}
		if cell.From == plan.FromEither {
			r[len(r)-1].choice = l.routeChoice(cell, column.As, want.Speller)
		}
		run := &r[len(r)-1].want
		run.Columns, runEnds = append(run.Columns, table.Column{Index: cell.Index, As: column.As}), alone
	}
	for i, p := range r {
		if p.from <= plan.FromRight {
			r[i].slot = l.carry(table.Side(p.from), p.want)
		}
	}
	return r
}

// carry adds want to a side's payload, unless it is there already, and returns its slot.
func (l *layout) carry(side table.Side, want table.Want) int {
	return table.AddWant(&l.payload[side], want)
}

// A selection is some rows of the output: for each, a row of either side or NoRow.
type selection struct {
	rows    int
	payload [2][]vector.Vector // nil for a side that no row has
	picked  [2]vector.Selection
	// distance is set, for every row, if the plan has the column.
	distance     vector.Vector
	distanceType arrow.DataType
}

// cut returns the first n rows and the rest.
func (s selection) cut(a *mem.Arena, n int) (head, rest selection) {
	head, rest = s, s
	head.rows, rest.rows = n, s.rows-n
	for side, picked := range s.picked {
		if picked.Rows != nil {
			head.picked[side].Rows, rest.picked[side].Rows = picked.Rows[:n], picked.Rows[n:]
		}
	}
	if s.distance != nil {
		head.distance, rest.distance = vector.Take(a, s.distance, vector.Range(a, 0, n)), vector.Take(a, s.distance, vector.Range(a, n, s.rows))
	}
	return head, rest
}

func assemble(a *mem.Arena, recipes []recipe, s selection) (vectors []vector.Vector, err error) {
	vectors = make([]vector.Vector, len(recipes))
	for i, r := range recipes {
		parts := make([]vector.Vector, len(r))
		for n, p := range r {
			if parts[n], err = p.make(a, s); err != nil {
				return nil, err
			}
		}
		if vectors[i] = parts[0]; len(parts) > 1 {
			vectors[i] = vector.Joined{Parts: parts, Separator: r[0].want.Speller.Separator()}
		}
	}
	return vectors, nil
}

func (p piece) make(a *mem.Arena, s selection) (vector.Vector, error) {
	switch p.from {
	case plan.FromLeft, plan.FromRight:
		return vector.Take(a, s.payload[p.from][p.slot], s.picked[p.from]), nil
	case plan.FromEither:
		return p.choice.make(a, s, p.want)
	case plan.FromDistance:
		return computed(a, p.want, s.distance, s.distanceType)
	case plan.FromIndicator:
		return computed(a, p.want, indicator(a, s), arrow.BinaryTypes.String)
	default:
		if p.want.Speller == nil {
			return vector.Nulls(s.rows), nil
		}
		blank, err := p.want.Blank(a)
		return vector.Repeat(a, blank, s.rows), err
	}
}

// computed fulfils a want for one column that the join makes itself.
func computed(a *mem.Arena, want table.Want, v vector.Vector, t arrow.DataType) (_ vector.Vector, err error) {
	fields := want.Fields()
	if want.Speller != nil && want.Speller.Verbatim() {
		fields[0].Type = t
	}
	if !arrow.TypeEqual(t, fields[0].Type) {
		if v, err = value.Convert(a, v, t, fields[0].Type); err != nil {
			return nil, err
		}
	}
	if want.Speller == nil {
		return v, nil
	}
	return want.Speller.Spell(a, fields, []vector.Vector{v})
}

func indicator(a *mem.Arena, s selection) vector.Vector {
	const both, left, right = 0, 1, 2
	names := vector.NewTextBuilder(a, 3)
	for _, name := range []string{"both", "left", "right"} {
		names.Add([]byte(name))
	}
	rows := mem.Make[uint32](a, s.rows)
	for i := range rows {
		switch {
		case s.picked[table.Left].Rows == nil:
			rows[i] = right
		case s.picked[table.Right].Rows == nil || s.picked[table.Right].Rows[i] == vector.NoRow:
			rows[i] = left
		default:
			rows[i] = both
		}
	}
	return vector.Take(a, names.Text, vector.Selection{Rows: rows})
}
