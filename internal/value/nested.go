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
		element := v.DataType().(arrow.ListLikeType).ElemField()
		return f.lists(v, '[', ']', func(elements arrow.Array) vector.Vector {
			if rows, ok := elements.(*array.Struct); ok && rows.NullN() == 0 {
				return f.structs(rows, "},")
			}
			return f.withCommas(f.child(elements, element))
		})
	case *array.Struct:
		return vector.ToText(f.arena, f.structs(v, "}"))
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

func (f formatter) child(v arrow.Array, field arrow.Field) vector.Text {
	if HoldsJSON(field) {
		return embed(f.arena, f.text(vector.Array{Array: v}, v.DataType()))
	}
	return f.json(vector.Array{Array: v}, v.DataType())
}

// entries writes a map's pairs as the members of an object.
func (f formatter) entries(v arrow.Array) vector.Vector {
	keys, items := v.(*array.Struct).Field(0), v.(*array.Struct).Field(1)
	names := quote(f.arena, f.text(vector.Array{Array: keys}, keys.DataType()))
	return f.withCommas(vector.Joined{Parts: []vector.Vector{names, f.child(items, v.DataType().(*arrow.StructType).Field(1))}, Separator: ':'})
}

func (f formatter) withCommas(v vector.Vector) vector.Vector {
	return vector.Concatenated(v, vector.Repeat(f.arena, []byte(","), v.Len()))
}

// lists lays all elements end to end, so that a list is one copy. format puts a comma behind each.
func (f formatter) lists(v array.ListLike, opening, closing byte, format func(arrow.Array) vector.Vector) vector.Text {
	first, last := elementRange(v)
	all := vector.ToText(f.arena, format(array.NewSlice(v.ListValues(), first, last)))
	b := vector.NewTextBuilder(f.arena, v.Len())
	b.Data = b.Room(len(all.Data) + 2*v.Len())
	for row := range v.Len() {
		start, end := v.ValueOffsets(row)
		switch {
		case v.IsNull(row):
			b.EndMissing()
			continue
		case start == end:
			b.Data = append(b.Room(2), opening, closing)
		default:
			final := all.Spans[end-1-first]
			run := all.Data[all.Spans[start-first].Offset() : final.Offset()+final.Len()-1]
			b.Data = append(append(append(b.Room(len(run)+2), opening), run...), closing)
		}
		b.End()
	}
	return b.Text
}

// elementRange returns the part of its child that a list array uses.
func elementRange(v array.ListLike) (first, last int64) {
	first = int64(v.ListValues().Len())
	if list, ok := v.(*array.List); ok && v.Len() > 0 {
		first, _ = list.ValueOffsets(0)
		_, last = list.ValueOffsets(v.Len() - 1)
		return first, last
	}
	for row := range v.Len() {
		if start, end := v.ValueOffsets(row); v.IsValid(row) && start < end {
			first, last = min(first, start), max(last, end)
		}
	}
	return min(first, last), last
}

// members returns the "name": of each field of v, and its values.
func (f formatter) members(v arrow.Array, field func(int) arrow.Array) (labels [][]byte, values []vector.Text) {
	for i, described := range v.DataType().(arrow.NestedType).Fields() {
		labels = append(labels, append(appendQuoted(nil, []byte(described.Name)), ':'))
		values = append(values, f.child(field(i), described))
	}
	return labels, values
}

func (f formatter) structs(v *array.Struct, closing string) vector.Vector {
	labels, values := f.members(v, v.Field)
	if len(labels) == 0 {
		return vector.Repeat(f.arena, []byte("{"+closing), v.Len())
	}
	var parts []vector.Vector
	before := byte('{')
	for i, label := range labels {
		parts, before = append(parts, vector.Repeat(f.arena, append([]byte{before}, label...), v.Len()), values[i]), ','
	}
	return vector.Concatenated(append(parts, vector.Repeat(f.arena, []byte(closing), v.Len()))...)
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
		label, member := labels[child], values[child].At(at)
		b.Data = append(append(append(append(b.Room(len(label)+len(member)+2), '{'), label...), member...), '}')
		b.End()
	}
	return b.Text
}
