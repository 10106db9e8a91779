// Package convert turns the levels and physical values of a column's leaves
// into a vector of the column's Arrow type, and back.
package convert

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

var errLevels = meta.Corrupt("the levels of a nested column do not agree")

// Assemble returns the rows of a column from those of its leaves.
func Assemble(a *mem.Arena, node *schema.Node, leaves []column.Column) (vector.Vector, error) {
	if node.IsLeaf() && node.Field.Type == node.Shape {
		return flat(a, node, leaves[0])
	}
	data, err := assembler{a, leaves, node.First}.assemble(node)
	if err != nil {
		return nil, err
	}
	return vector.Array{Array: array.MakeFromData(data)}, nil
}

// flat keeps a dictionary as a Taken, and text where it was decompressed.
func flat(a *mem.Arena, node *schema.Node, c column.Column) (vector.Vector, error) {
	if c.Values.Len() == 0 || node.Shape.ID() == arrow.NULL {
		return vector.Nulls(c.Entries), nil
	}
	v, slots := spread(a, node, c)
	if v.Dictionary == nil {
		return plain(a, node, v, slots.validity)
	}
	from, err := plain(a, node, *v.Dictionary, nil)
	return vector.Taken{From: from, Selection: vector.Selection{Rows: v.Indexes, Padded: slots.validity != nil}}, err
}

// plain returns values without a dictionary as a vector of a leaf's Shape.
func plain(a *mem.Arena, node *schema.Node, v column.Values, validity []byte) (vector.Vector, error) {
	if vector.IsText(node.Shape) {
		return v.Text, nil
	}
	values, err := toArrow(a, node, v)
	if err != nil {
		return nil, err
	}
	return vector.Array{Array: array.MakeFromData(slots{v.Len(), validity}.data(node.Shape, nil, values))}, nil
}

// slots are the places of a node, and which of them are not null. The bitmap is nil if all are.
type slots struct {
	n        int
	validity []byte
}

func (s slots) data(t arrow.DataType, children []arrow.ArrayData, buffers ...[]byte) *array.Data {
	wrapped, nulls := make([]*memory.Buffer, 1, 3), 0
	if s.validity != nil {
		wrapped[0], nulls = memory.NewBufferBytes(s.validity), s.n-bitutil.CountSetBits(s.validity, 0, s.n)
	}
	for _, buffer := range buffers {
		wrapped = append(wrapped, memory.NewBufferBytes(buffer))
	}
	return array.NewData(t, s.n, wrapped, children, nulls, 0)
}

// slotDefs returns the definition level of each slot of a node, or nil and their number if none is null.
func slotDefs(a *mem.Arena, node *schema.Node, c column.Column) (defs []uint8, n int) {
	if c.Reps == nil {
		return c.Defs, c.Entries
	}
	defs = mem.Make[uint8](a, c.Entries)[:0]
	for i, rep := range c.Reps {
		if def := defAt(c, i); rep <= node.Rep && def >= node.Slot {
			defs = append(defs, def)
		}
	}
	return defs, len(defs)
}

func defAt(c column.Column, entry int) uint8 {
	if c.Defs == nil {
		return math.MaxUint8
	}
	return c.Defs[entry]
}

func slotsOf(a *mem.Arena, defs []uint8, n int, level uint8) slots {
	if defs == nil {
		return slots{n: n}
	}
	return slots{n, atLeast(a, defs, level)}
}

// spread returns a leaf's values with a filler in each null slot.
func spread(a *mem.Arena, node *schema.Node, c column.Column) (column.Values, slots) {
	defs, n := slotDefs(a, node, c)
	if n == c.Values.Len() {
		return c.Values, slots{n: n}
	}
	return c.Values.Take(a, ranks(a, defs, node.Def)), slotsOf(a, defs, n, node.Def)
}

// An assembler builds the arrays of one column.
type assembler struct {
	arena     *mem.Arena
	leaves    []column.Column
	firstLeaf int
}

func (s assembler) assemble(node *schema.Node) (data arrow.ArrayData, err error) {
	first := s.leaves[node.First-s.firstLeaf]
	if node.IsLeaf() {
		data, err = s.leaf(node, first)
	} else {
		data, err = s.group(node, first)
	}
	if err != nil || node.Field.Type.ID() != arrow.EXTENSION {
		return data, err
	}
	return array.NewExtensionArrayWithStorage(node.Field.Type.(arrow.ExtensionType), array.MakeFromData(data)).Data(), nil
}

func (s assembler) leaf(node *schema.Node, c column.Column) (arrow.ArrayData, error) {
	a := s.arena
	if node.Type.Categorical {
		return s.categorical(node, c)
	}
	if _, n := slotDefs(a, node, c); c.Values.Len() == 0 || node.Shape.ID() == arrow.NULL {
		return vector.ToArrow(a, vector.Nulls(n), node.Shape).Data(), nil
	}
	v, slots := spread(a, node, c)
	values, err := plain(a, node, v.Plain(a), slots.validity)
	if err != nil {
		return nil, err
	}
	return vector.ToArrow(a, values, node.Shape).Data(), nil
}

func (s assembler) categorical(node *schema.Node, c column.Column) (arrow.ArrayData, error) {
	a, t := s.arena, node.Field.Type
	if extension, ok := t.(arrow.ExtensionType); ok {
		t = extension.StorageType()
	}
	indexType := t.(*arrow.DictionaryType).IndexType.(arrow.FixedWidthDataType)
	c.Values = c.Values.Categories(a)
	v, slots := spread(a, node, c)
	bits := indexType.BitWidth()
	if arrow.IsSignedInteger(indexType.ID()) {
		bits--
	}
	if bits < 31 && v.Dictionary.Len() > 1<<bits {
		return nil, fmt.Errorf("%d categories are too many for indexes of type %s", v.Dictionary.Len(), indexType)
	}
	for i, index := range v.Indexes {
		if index == vector.NoRow {
			v.Indexes[i] = 0
		}
	}
	dictionary, err := plain(a, node, *v.Dictionary, nil)
	if err != nil {
		return nil, err
	}
	data := slots.data(t, nil, resize(a, v.Indexes, indexType.Bytes()))
	data.SetDictionary(vector.ToArrow(a, dictionary, node.Shape).Data())
	return data, nil
}

func (s assembler) group(node *schema.Node, first column.Column) (arrow.ArrayData, error) {
	defs, n := slotDefs(s.arena, node, first)
	slots := slots{n: n}
	if node.Field.Nullable {
		slots = slotsOf(s.arena, defs, n, node.Def)
	}
	children := make([]arrow.ArrayData, len(node.Children))
	for i, child := range node.Children {
		var err error
		if children[i], err = s.assemble(child); err != nil {
			return nil, err
		}
		if node.Shape.ID() == arrow.STRUCT && children[i].Len() != n {
			return nil, errLevels
		}
	}
	if node.Shape.ID() == arrow.STRUCT {
		return slots.data(node.Shape, children), nil
	}
	offsets := listOffsets(s.arena, node, first, n)
	if offsets[0] != 0 || int(offsets[n]) != children[0].Len() {
		return nil, errLevels
	}
	return s.list(node, slots, offsets, children)
}

// listOffsets returns where the items of each of n lists start, and the last end.
func listOffsets(a *mem.Arena, node *schema.Node, c column.Column, n int) []uint32 {
	offsets, items := mem.Make[uint32](a, n+1)[:0], uint32(0)
	for i, rep := range c.Reps {
		def := defAt(c, i)
		if rep <= node.Rep && def >= node.Slot {
			offsets = append(offsets, items)
		}
		if rep <= node.Rep+1 && def > node.Def {
			items++
		}
	}
	return append(offsets, items)
}

func (s assembler) list(node *schema.Node, slots slots, offsets []uint32, items []arrow.ArrayData) (arrow.ArrayData, error) {
	a, width := s.arena, 4
	switch t := node.Shape.(type) {
	case *arrow.FixedSizeListType:
		return s.fixedList(t, slots, offsets, items[0])
	case *arrow.LargeListType, *arrow.LargeListViewType:
		width = 8
	}
	if id := node.Shape.ID(); id != arrow.LIST_VIEW && id != arrow.LARGE_LIST_VIEW {
		return slots.data(node.Shape, items, resize(a, offsets, width)), nil
	}
	sizes := mem.Make[uint32](a, slots.n)
	for i := range sizes {
		sizes[i] = offsets[i+1] - offsets[i]
	}
	return slots.data(node.Shape, items, resize(a, offsets[:slots.n], width), resize(a, sizes, width)), nil
}

// fixedList pads the items, since Arrow has room for those of a null list too.
func (s assembler) fixedList(t *arrow.FixedSizeListType, slots slots, offsets []uint32, items arrow.ArrayData) (arrow.ArrayData, error) {
	size := int(t.Len())
	isNull := func(i int) bool { return slots.validity != nil && bitutil.BitIsNotSet(slots.validity, i) }
	for i := range slots.n {
		if !isNull(i) && int(offsets[i+1]-offsets[i]) != size {
			return nil, errLevels
		}
	}
	if items.Len() != slots.n*size {
		rows := mem.Make[uint32](s.arena, slots.n*size)
		for i := range rows {
			if rows[i] = offsets[i/size] + uint32(i%size); isNull(i / size) {
				rows[i] = vector.NoRow
			}
		}
		padded := vector.Taken{From: vector.Array{Array: array.MakeFromData(items)}, Selection: vector.Selection{Rows: rows, Padded: true}}
		items = vector.ToArrow(s.arena, padded, t.Elem()).Data()
	}
	return slots.data(t, []arrow.ArrayData{items}), nil
}
