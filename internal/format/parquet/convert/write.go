package convert

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/loops"
	"github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// Shred returns the leaves of a forced vector of a column.
func Shred(a *mem.Arena, node *schema.Node, v vector.Vector) ([]column.Column, error) {
	if node.IsLeaf() {
		values, present, err := leafValues(a, node, unwrap(a, v))
		if err == nil && present != nil && node.Def == 0 {
			err = errNull(node)
		}
		return []column.Column{{Entries: v.Len(), Defs: present, Values: values}}, err
	}
	s := shredder{arena: a}
	e := entries{defs: mem.Zeroed[uint8](a, v.Len())}
	var from arrow.Array
	switch v := v.(type) {
	case vector.Taken:
		from, e.rows = vector.ToArrow(a, v.From, node.Field.Type), v.Rows
	default:
		from, e.rows = vector.ToArrow(a, v, node.Field.Type), vector.Range(a, 0, v.Len()).Rows
	}
	err := s.shred(node, from, e, 0)
	return s.leaves, err
}

func errNull(node *schema.Node) error {
	return fmt.Errorf("%q has a missing value but is declared not nullable", node.Field.Name)
}

// unwrap resolves extensions, dictionaries and run-end encoding, leaving a vector of the node's Shape.
func unwrap(a *mem.Arena, v vector.Vector) vector.Vector {
	switch v := v.(type) {
	case vector.Taken:
		return vector.Take(a, unwrap(a, v.From), v.Selection)
	case vector.Array:
		switch wrapped := v.Array.(type) {
		case array.ExtensionArray:
			return unwrap(a, vector.Array{Array: wrapped.Storage()})
		case *array.Dictionary:
			return unwrap(a, vector.Decode(a, v))
		case *array.RunEndEncoded:
			rows := mem.Make[uint32](a, v.Len())
			for i := range rows {
				rows[i] = uint32(wrapped.GetPhysicalIndex(i))
			}
			return unwrap(a, vector.Taken{From: vector.Array{Array: wrapped.Values()}, Selection: vector.Selection{Rows: rows}})
		}
	}
	return v
}

// leafValues returns the values of v that are present, and marks which those are unless it is all.
// Rows taken from a short vector keep that as their dictionary.
func leafValues(a *mem.Arena, node *schema.Node, v vector.Vector) (values column.Values, present []uint8, err error) {
	if _, isNulls := v.(vector.Nulls); isNulls || node.Shape.ID() == arrow.NULL || v.Len() == 0 {
		return values, mem.Zeroed[uint8](a, v.Len()), nil
	}
	if taken, ok := v.(vector.Taken); ok && (taken.From.Len() <= shortSource*v.Len() || node.Type.Categorical) {
		return takenValues(a, node, taken)
	}
	if vector.IsText(node.Shape) {
		values.Text = vector.ToText(a, v)
		present = presentCells(a, values.Text)
		return keep(a, values, present), present, nil
	}
	fixed := vector.ToArrow(a, v, node.Shape)
	present = presentValues(a, fixed)
	values, err = fromArrow(a, node, fixed, present)
	return values, present, err
}

func takenValues(a *mem.Arena, node *schema.Node, v vector.Taken) (values column.Values, present []uint8, err error) {
	dictionary, inDictionary, err := leafValues(a, node, v.From)
	values = column.Values{Dictionary: &dictionary, Indexes: v.Rows}
	if inDictionary != nil {
		values.Indexes = mem.Make[uint32](a, v.Len())
		kernel.Gather32(values.Indexes, ranks(a, inDictionary, 1), v.Rows, vector.NoRow)
	}
	if _, greatest := loops.Extremes(values.Indexes, 0); greatest != vector.NoRow {
		return values, nil, err
	}
	present = presentRows(a, values.Indexes)
	found := mem.Make[uint32](a, v.Len())
	values.Indexes = found[:kernel.Found(mem.Make[uint32](a, v.Len()), found, values.Indexes)]
	return values, present, err
}

// entries are the levels that a column has down to some node, and the row of
// the node's array that each entry has reached.
type entries struct {
	reps, defs []uint8
	rows       []uint32
}

// A shredder collects the leaves of one column.
type shredder struct {
	arena  *mem.Arena
	leaves []column.Column
}

// shred descends into a node. Entries defined below reached have ended further out, and their row is NoRow.
func (s *shredder) shred(node *schema.Node, from arrow.Array, e entries, reached uint8) error {
	a := s.arena
	v := unwrap(a, vector.Taken{From: vector.Array{Array: from}, Selection: vector.Selection{Rows: e.rows, Padded: true}})
	if node.IsLeaf() {
		values, present, err := leafValues(a, node, v)
		if err != nil {
			return err
		}
		defs, err := define(a, node, e.defs, present, reached)
		s.leaves = append(s.leaves, column.Column{Entries: len(defs), Defs: defs, Reps: e.reps, Values: values})
		return err
	}
	taken := v.(vector.Taken)
	from, e.rows = taken.From.(vector.Array).Array, mem.Copy(a, taken.Rows)
	for i, row := range e.rows {
		if row != vector.NoRow && from.IsNull(int(row)) {
			e.rows[i] = vector.NoRow
		}
	}
	var err error
	if e.defs, err = define(a, node, e.defs, presentRows(a, e.rows), reached); err != nil {
		return err
	}
	if list, ok := from.(array.ListLike); ok {
		if node.Shape.ID() == arrow.FIXED_SIZE_LIST && slices.ContainsFunc(e.defs, func(def uint8) bool { return node.Slot <= def && def < node.Def }) {
			node.Gapped.Store(true)
		}
		return s.shred(node.Children[0], list.ListValues(), expand(a, node, list, e), node.Def+1)
	}
	for i := 0; i < len(node.Children) && err == nil; i++ {
		err = s.shred(node.Children[i], from.(*array.Struct).Field(i), e, node.Def)
	}
	return err
}

// define raises the level of the entries that are present to the node's. Nil marks all.
func define(a *mem.Arena, node *schema.Node, outer, present []uint8, reached uint8) ([]uint8, error) {
	defs := mem.Copy(a, outer)
	for i, def := range outer {
		if present == nil || present[i] == 1 {
			defs[i] = node.Def
		} else if def == reached && node.Def == reached {
			return nil, errNull(node)
		}
	}
	return defs, nil
}

// expand gives each item of each list an entry of its own.
func expand(a *mem.Arena, node *schema.Node, list array.ListLike, e entries) entries {
	items := func(row uint32) (start, end int64) {
		if row == vector.NoRow {
			return 0, 0
		}
		return list.ValueOffsets(int(row))
	}
	n := 0
	for _, row := range e.rows {
		start, end := items(row)
		n += max(1, int(end-start))
	}
	out := entries{mem.Make[uint8](a, n)[:0], mem.Make[uint8](a, n)[:0], mem.Make[uint32](a, n)[:0]}
	add := func(rep, def uint8, row uint32) {
		out.reps, out.defs, out.rows = append(out.reps, rep), append(out.defs, def), append(out.rows, row)
	}
	for i, row := range e.rows {
		var rep uint8
		if e.reps != nil {
			rep = e.reps[i]
		}
		start, end := items(row)
		if start == end {
			add(rep, e.defs[i], vector.NoRow)
		}
		for item := start; item < end; item++ {
			add(rep, node.Def+1, uint32(item))
			rep = node.Rep + 1
		}
	}
	return out
}
