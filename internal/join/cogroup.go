package join

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// SettleNested types the CSV columns inside a cogroup's lists.
func (j *Join) SettleNested(run *flow.Run, fields []table.Field) error {
	for i, origin := range j.plan.Origins {
		if origin.Cell.From != plan.FromGroup {
			continue
		}
		side := table.Side(origin.Cell.Index)
		schema, err := table.Settle(run, j.inputs[side])
		if err != nil {
			return err
		}
		var members []table.Field
		for _, index := range j.plan.GroupedColumns(side) {
			members = append(members, schema.Fields[index])
		}
		fields[i].Type = plan.ListOf(members)
	}
	return nil
}

// A groupedRecipe makes one wanted vector of a cogroup.
type groupedRecipe struct {
	want    table.Want
	columns []groupedColumn
}

// A groupedColumn is a key, with a payload slot on each side, or a list, with slots on one.
type groupedColumn struct {
	list  *arrow.ListType
	side  table.Side
	slots [2][]int
}

func (l *layout) routeGrouped(want table.Want) groupedRecipe {
	r := groupedRecipe{want: want}
	for _, column := range want.Columns {
		var c groupedColumn
		if origin := l.plan.Origins[column.Index]; origin.Cell.From == plan.FromGroup {
			c.side, c.list = table.Side(origin.Cell.Index), column.As.Type.(*arrow.ListType)
			for i, index := range l.plan.GroupedColumns(c.side) {
				member := table.Field{Field: c.list.Elem().(*arrow.StructType).Field(i)}
				c.slots[c.side] = append(c.slots[c.side], l.carry(c.side, table.Values(index, member)))
			}
		} else {
			for side, cell := range []plan.Cell{origin.Cell, origin.RightOnly} {
				c.slots[side] = []int{l.carry(table.Side(side), table.Values(cell.Index, column.As))}
			}
		}
		r.columns = append(r.columns, c)
	}
	return r
}

// cogroup writes a row for each left key, and then for each key that only the right side has.
func (e *execution) cogroup(pool *mem.Pool, held [2]*rows) (err error) {
	var sides [2]grouped
	for _, side := range table.Sides {
		if sides[side], err = e.newGrouped(pool, held[side]); err != nil {
			return err
		}
	}
	// partners has, for each group of each side, one more than the other side's group of that key.
	partners := [2][]uint32{mem.Table[uint32](pool, sides[table.Left].index.Groups()), mem.Table[uint32](pool, sides[table.Right].index.Groups())}
	left := sides[table.Left]
	err = e.run.Ranges(left.index.Groups(), e.run.BatchRows(pairRows), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		firsts := lookUpAll(a, left.members, left.starts[from:to])
		for i, found := range sides[table.Right].lookUp(a, left.keys.Take(a, firsts)) {
			if found != hashindex.NoGroup {
				partners[table.Left][from+i], partners[table.Right][found] = found+1, uint32(from+i)+1
			}
		}
		return nil
	})
	for _, side := range table.Sides {
		if err == nil {
			err = sides[side].inStretches(held[side.Other()], func(w *flow.Worker, a *mem.Arena, from, to int) error {
				return e.emitGroups(w, a, &groupBatch{sides: sides, lead: side}, partners[side], from, to)
			})
		}
	}
	return err
}

// A groupBatch is some rows of a cogroup: those whose keys are first seen in one stretch of the lead side.
type groupBatch struct {
	sides  [2]grouped
	lead   table.Side
	firsts []uint32
	groups [2][]uint32
}

func (e *execution) emitGroups(w *flow.Worker, a *mem.Arena, b *groupBatch, partners []uint32, first, end int) error {
	own, other := b.sides[b.lead], b.lead.Other()
	groups := own.groupOf[first:end]
	partners = lookUpAll(a, partners, groups)
	earliest := lookUpAll(a, own.members, lookUpAll(a, own.starts, groups))
	unmatched := sift(a, first, len(groups), func(i int) bool { return partners[i] == 0 })
	leading := sift(a, 0, len(groups), func(i int) bool { return earliest[i] == uint32(first+i) && (b.lead == table.Left || partners[i] == 0) })
	for i := range partners {
		partners[i]--
	}
	b.firsts, b.groups[b.lead], b.groups[other] = lookUpAll(a, earliest, leading), lookUpAll(a, groups, leading), lookUpAll(a, partners, leading)
	if matched := len(groups) - len(unmatched); b.lead == table.Left {
		from, to := b.sides[other].runs(a, partners)
		pairs := 0
		for i := range from {
			pairs += int(to[i] - from[i])
		}
		e.account.paired(matched, pairs)
	} else {
		e.account.rightMatched.Add(int64(matched))
	}
	if err := e.unmatchedGroup(w, a, own.rows, unmatched); err != nil {
		return err
	}
	return e.sendGroups(w, a, b)
}

// sendGroups writes the groups in batches of a bounded size, and one beyond that in pieces if the consumer takes those.
func (e *execution) sendGroups(w *flow.Worker, a *mem.Arena, b *groupBatch) (err error) {
	sizes, limit := b.sizes(a), min(b.sides[table.Left].listRows(), b.sides[table.Right].listRows())
	for from, to := 0, 0; from < len(sizes) && err == nil; from = to {
		for room := limit; to < len(sizes) && sizes[to] <= room; to++ {
			room -= sizes[to]
		}
		isLong := to == from
		to = max(to, from+1)
		some := groupBatch{b.sides, b.lead, b.firsts[from:to], [2][]uint32{b.groups[table.Left][from:to], b.groups[table.Right][from:to]}}
		if isLong && e.takesPieces() {
			err = e.sendLong(w, some.asLong(limit))
		} else {
			err = e.sendBatch(w, &some, to < len(sizes))
		}
	}
	return err
}

// listRows is how many of these rows the lists of one batch may have.
func (r *rows) listRows() int {
	const spelledCell = 24 // with its name
	rows := max(1, r.run.BatchBytes()/(1+r.textBytes+spelledCell*len(r.payload()))/2)
	return min(rows, cmp.Or(r.run.Switches.BatchRows, rows))
}

// sizes returns how many rows each group has on both sides together.
func (b *groupBatch) sizes(a *mem.Arena) []int {
	sizes := mem.Zeroed[int](a, len(b.firsts))
	for side, groups := range b.groups {
		from, to := b.sides[side].runs(a, groups)
		for i := range sizes {
			sizes[i] += int(to[i] - from[i])
		}
	}
	return sizes
}

func (e *execution) sendBatch(w *flow.Worker, b *groupBatch, more bool) (err error) {
	a := w.Arena()
	defer w.Release(a)
	vectors := make([]vector.Vector, len(e.layout.grouped))
	for i, recipe := range e.layout.grouped {
		if vectors[i], err = b.make(a, recipe); err != nil {
			return err
		}
	}
	if framing := e.scan.Framing; e.isFramed() {
		vectors[0] = vector.Concatenated(vector.Repeat(a, framing.Open, len(b.firsts)), vectors[0], vector.Repeat(a, framing.Close, len(b.firsts)))
	}
	return e.send(w, a, table.Batch{Rows: len(b.firsts), Vectors: vectors, More: more}, b.sides[b.lead].rows, b.firsts)
}

func (b *groupBatch) make(a *mem.Arena, r groupedRecipe) (vector.Vector, error) {
	columns := make([]vector.Vector, len(r.columns))
	for i, c := range r.columns {
		if c.list == nil {
			columns[i] = c.key(a, b.sides[b.lead].rows, b.firsts)
		} else {
			columns[i] = b.list(a, c)
		}
	}
	if r.want.Speller == nil {
		return columns[0], nil
	}
	return r.want.Speller.Spell(a, r.want.Fields(), columns)
}

// key returns one key column. The group of missing keys has no value in any.
func (c groupedColumn) key(a *mem.Arena, own *rows, firsts []uint32) vector.Vector {
	picked := vector.Selection{Rows: mem.Copy(a, firsts)}
	for i, row := range picked.Rows {
		if own.keys.State != nil && own.keys.State[row] == equality.Missing {
			picked.Rows[i], picked.Padded = vector.NoRow, true
		}
	}
	return vector.Take(a, own.payload()[c.slots[own.which][0]], picked)
}

func (b *groupBatch) list(a *mem.Arena, c groupedColumn) vector.Vector {
	side, offsets := b.sides[c.side], mem.Zeroed[int32](a, len(b.firsts)+1)
	from, to := side.runs(a, b.groups[c.side])
	for i := range from {
		offsets[i+1] = offsets[i] + int32(to[i]-from[i])
	}
	places := mem.Make[uint32](a, int(offsets[len(from)]))[:0]
	for i, at := range from {
		for ; at < to[i]; at++ {
			places = append(places, at)
		}
	}
	return c.lists(a, side.rows, vector.Selection{Rows: lookUpAll(a, side.members, places)}, offsets)
}

// lists returns the picked rows, cut into lists at offsets.
func (c groupedColumn) lists(a *mem.Arena, side *rows, picked vector.Selection, offsets []int32) vector.Vector {
	row := c.list.Elem().(*arrow.StructType)
	children := make([]arrow.ArrayData, row.NumFields())
	for i, slot := range c.slots[c.side] {
		children[i] = vector.ToArrow(a, vector.Take(a, side.payload()[slot], picked), row.Field(i).Type).Data()
	}
	return vector.Nest(c.list, len(offsets)-1, nil, offsets, vector.Nest(row, picked.Len(), nil, nil, children...).Data())
}
