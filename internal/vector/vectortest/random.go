// Package vectortest makes random Arrow arrays of every type, with Arrow's own builders, for tests.
package vectortest

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Missing is what Cells gives for a missing value.
const Missing = "null"

// Types returns a type of each layout, and some nested in others.
func Types() []arrow.DataType {
	text, number, view := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.StringView
	labels := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: text}
	fields := []arrow.Field{{Name: "n", Type: number, Nullable: true}, {Name: "s", Type: text, Nullable: true}}
	json, _ := extensions.NewJSONType(text) // fails only for a storage type that is not text
	flat := []arrow.DataType{
		arrow.Null, arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Uint16, number,
		arrow.PrimitiveTypes.Float64, &arrow.Decimal128Type{Precision: 20, Scale: 2}, &arrow.Decimal256Type{Precision: 50},
		&arrow.FixedSizeBinaryType{ByteWidth: 3}, text, arrow.BinaryTypes.LargeString, view, labels, json,
		arrow.ListOf(text), arrow.LargeListOf(number), arrow.FixedSizeListOf(2, view), arrow.ListViewOf(text),
		arrow.LargeListViewOf(number), arrow.MapOf(text, number), arrow.StructOf(fields...),
		arrow.SparseUnionOf(fields, []arrow.UnionTypeCode{5, 7}), arrow.DenseUnionOf(fields, []arrow.UnionTypeCode{5, 7}),
		arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int16, text),
	}
	types := flat
	for _, t := range flat {
		types = append(types, arrow.ListOf(t), arrow.StructOf(arrow.Field{Name: "inner", Type: t, Nullable: true}))
	}
	return types
}

// Random returns an array that starts at some offset into its buffers.
func Random(random *rand.Rand, t arrow.DataType, rows int) arrow.Array {
	builder, offset := array.NewBuilder(memory.DefaultAllocator, t), random.IntN(12)
	gaps := random.IntN(2) == 0
	for range offset + rows + 1 {
		add(random, builder, gaps)
	}
	return array.NewSlice(builder.NewArray(), int64(offset), int64(offset+rows))
}

func add(random *rand.Rand, builder array.Builder, gaps bool) {
	repeat := func(n int, builders ...array.Builder) {
		for range n {
			for _, b := range builders {
				add(random, b, gaps)
			}
		}
	}
	n, missing := random.IntN(4), gaps && random.IntN(4) == 0
	switch b := builder.(type) {
	case *array.SparseUnionBuilder:
		b.Append(arrow.UnionTypeCode(5 + n%2*2))
		repeat(1, b.Child(0), b.Child(1))
	case *array.DenseUnionBuilder:
		b.Append(arrow.UnionTypeCode(5 + n%2*2))
		repeat(1, b.Child(n%2))
	case *array.RunEndEncodedBuilder:
		if b.Len() > 0 && n > 0 {
			b.ContinueRun(1)
			return
		}
		b.Append(1)
		repeat(1, b.ValueBuilder())
	default:
		if missing || b.Type().ID() == arrow.NULL {
			b.AppendNull()
		} else {
			addPresent(random, b, n, repeat)
		}
	}
}

func addPresent(random *rand.Rand, builder array.Builder, n int, repeat func(int, ...array.Builder)) {
	switch b := builder.(type) {
	case *array.MapBuilder:
		b.Append(true)
		for range n {
			add(random, b.KeyBuilder(), false)
			repeat(1, b.ItemBuilder())
		}
	case *array.FixedSizeListBuilder:
		b.Append(true)
		repeat(2, b.ValueBuilder())
	case array.VarLenListLikeBuilder:
		b.AppendWithSize(true, n)
		repeat(n, b.ValueBuilder())
	case *array.StructBuilder:
		b.Append(true)
		for i := range b.NumField() {
			repeat(1, b.FieldBuilder(i))
		}
	case *array.BooleanBuilder:
		b.Append(n < 2)
	case *array.FixedSizeBinaryBuilder:
		b.Append([]byte{byte(n), 0, byte(random.Int())})
	default:
		cell := strconv.Itoa(random.IntN(100))
		if _, isNumber := b.Type().(arrow.FixedWidthDataType); !isNumber {
			cell = strings.Repeat(cell, n*n*n)
		}
		if err := b.AppendValueFromString(cell); err != nil {
			panic(err)
		}
	}
}

// Cells spells each value of an array.
func Cells(v arrow.Array) []string {
	cells := make([]string, v.Len())
	for row := range cells {
		cells[row] = cell(v, row)
	}
	return cells
}

func cell(v arrow.Array, row int) string {
	if v.DataType().ID() == arrow.NULL || v.IsNull(row) {
		return Missing
	}
	switch v := v.(type) {
	case array.ExtensionArray:
		return cell(v.Storage(), row)
	case *array.Dictionary:
		return cell(v.Dictionary(), v.GetValueIndex(row))
	case *array.RunEndEncoded:
		return cell(v.Values(), v.GetPhysicalIndex(row))
	case *array.SparseUnion:
		return cell(v.Field(v.ChildID(row)), row)
	case *array.DenseUnion:
		return cell(v.Field(v.ChildID(row)), int(v.ValueOffset(row)))
	case array.ListLike:
		from, to := v.ValueOffsets(row)
		return fmt.Sprint(Cells(array.NewSlice(v.ListValues(), from, to)))
	case *array.Struct:
		fields := make([]string, v.NumField())
		for i := range fields {
			fields[i] = cell(v.Field(i), row)
		}
		return fmt.Sprint(fields)
	}
	return strconv.Quote(v.ValueStr(row))
}
