package value

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/vector"
)

// nested writes each child as a whole column, then puts the rows together.
func (f formatter) nested(v arrow.Array) vector.Text {
	switch v := v.(type) {
	case *array.Map:
		return f.lists(v, '{', '}', f.entries)
	case array.ListLike:
		return f.lists(v, '[', ']', f.child)
	case *array.Struct:
		return f.structs(v)
	case array.Union:
		return f.unions(v)
	}
	return spellEach(f.arena, vector.Range(f.arena, 0, v.Len()).Rows, longestScalar, func(dst []byte, row uint32) []byte {
		return appendInterval(dst, intervalAt(v, int(row)))
	})
}

func intervalAt(v arrow.Array, row int) arrow.MonthDayNanoInterval {
	switch v := v.(type) {
	case *array.MonthInterval:
		return arrow.MonthDayNanoInterval{Months: int32(v.Value(row))}
	case *array.DayTimeInterval:
		return arrow.MonthDayNanoInterval{Days: v.Value(row).Days, Nanoseconds: int64(v.Value(row).Milliseconds) * 1e6}
	}
	return v.(*array.MonthDayNanoInterval).Value(row)
}

func (f formatter) child(v arrow.Array) vector.Text {
	return f.json(vector.Array{Array: v}, v.DataType())
}

// entries writes a map's pairs as the members of an object.
func (f formatter) entries(v arrow.Array) vector.Text {
	keys, items := v.(*array.Struct).Field(0), v.(*array.Struct).Field(1)
	names := quote(f.arena, f.text(vector.Array{Array: keys}, keys.DataType()))
	return vector.ToText(f.arena, vector.Joined{Parts: []vector.Vector{names, f.child(items)}, Separator: ':'})
}

func (f formatter) lists(v array.ListLike, opening, closing byte, format func(arrow.Array) vector.Text) vector.Text {
	first, last := elementRange(v)
	elements := format(array.NewSlice(v.ListValues(), first, last))
	b := vector.NewTextBuilder(f.arena, v.Len())
	for row := range v.Len() {
		if v.IsNull(row) {
			b.EndMissing()
			continue
		}
		b.Data = append(b.Room(1), opening)
		start, end := v.ValueOffsets(row)
		for i := start; i < end; i++ {
			appendMember(&b, i > start, nil, elements.At(int(i-first)))
		}
		b.Data = append(b.Room(1), closing)
		b.End()
	}
	return b.Text
}

// elementRange returns the part of its child that a list array uses.
func elementRange(v array.ListLike) (first, last int64) {
	first = int64(v.ListValues().Len())
	for row := range v.Len() {
		if start, end := v.ValueOffsets(row); v.IsValid(row) && start < end {
			first, last = min(first, start), max(last, end)
		}
	}
	return min(first, last), last
}

func appendMember(b *vector.TextBuilder, comma bool, label, member []byte) {
	b.Data = b.Room(1 + len(label) + len(member))
	if comma {
		b.Data = append(b.Data, ',')
	}
	b.Data = append(append(b.Data, label...), member...)
}

// members returns the "name": of each field of v, and its values.
func (f formatter) members(v arrow.Array, field func(int) arrow.Array) (labels [][]byte, values []vector.Text) {
	for i, described := range v.DataType().(arrow.NestedType).Fields() {
		labels = append(labels, append(appendQuoted(nil, []byte(described.Name)), ':'))
		values = append(values, f.child(field(i)))
	}
	return labels, values
}

func (f formatter) structs(v *array.Struct) vector.Text {
	labels, values := f.members(v, v.Field)
	b := vector.NewTextBuilder(f.arena, v.Len())
	for row := range v.Len() {
		b.Data = append(b.Room(1), '{')
		for i, label := range labels {
			appendMember(&b, i > 0, label, values[i].At(row))
		}
		b.Data = append(b.Room(1), '}')
		b.End()
	}
	return b.Text
}

// unions writes an object with the one member that the row holds.
func (f formatter) unions(v array.Union) vector.Text {
	labels, values := f.members(v, v.Field)
	b := vector.NewTextBuilder(f.arena, v.Len())
	for row := range v.Len() {
		child, at := v.ChildID(row), row
		if dense, ok := v.(*array.DenseUnion); ok {
			at = int(dense.ValueOffset(row))
		}
		if values[child].Spans[at] == values[child].Blank {
			b.EndMissing()
			continue
		}
		b.Data = append(b.Room(1), '{')
		appendMember(&b, false, labels[child], values[child].At(at))
		b.Data = append(b.Room(1), '}')
		b.End()
	}
	return b.Text
}
