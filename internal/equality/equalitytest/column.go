// Package equalitytest makes random key columns, each with what its cells
// mean according to math/big, for tests to use as an oracle.
package equalitytest

import (
	"math/rand/v2"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A Value is what a cell means. Keys of a pair of columns are equal exactly
// when their Values are and neither is Missing.
type Value string

// Missing is the Value of a cell that has none.
const Missing Value = ""

// A Column is a key column with its oracle.
type Column struct {
	Field  table.Field
	Array  arrow.Array
	Values []Value
}

// Fields returns a column of every flat Arrow type, some nested ones, and untyped text.
func Fields() []table.Field {
	p, f, b := arrow.PrimitiveTypes, arrow.FixedWidthTypes, arrow.BinaryTypes
	types := []arrow.DataType{
		p.Int8, p.Int16, p.Int32, p.Int64, p.Uint8, p.Uint16, p.Uint32, p.Uint64, f.Float16, p.Float32, p.Float64,
		&arrow.Decimal32Type{Precision: 9, Scale: 2}, &arrow.Decimal64Type{Precision: 18, Scale: 4},
		&arrow.Decimal64Type{Precision: 5, Scale: -2}, &arrow.Decimal128Type{Precision: 10, Scale: 1},
		&arrow.Decimal128Type{Precision: 38}, &arrow.Decimal128Type{Precision: 38, Scale: 18},
		&arrow.Decimal256Type{Precision: 12, Scale: 12}, &arrow.Decimal256Type{Precision: 76, Scale: 56},
		&arrow.Decimal256Type{Precision: 76, Scale: 1},
		f.Date32, f.Date64, f.Time32s, f.Time32ms, f.Time64us, f.Time64ns, f.Boolean, arrow.Null,
		b.String, b.LargeString, b.StringView, b.Binary, b.LargeBinary, b.BinaryView, &arrow.FixedSizeBinaryType{ByteWidth: 3},
		arrow.ListOf(p.Float64), arrow.LargeListOf(p.Float64), pairType,
	}
	for _, unit := range arrow.TimeUnitValues {
		types = append(types, &arrow.DurationType{Unit: unit}, &arrow.TimestampType{Unit: unit},
			&arrow.TimestampType{Unit: unit, TimeZone: []string{"UTC", "Asia/Tokyo"}[unit%2]})
	}
	fields := []table.Field{table.TextField("key", table.Untyped)}
	for _, t := range types {
		fields = append(fields, table.Field{Field: arrow.Field{Name: "key", Type: t, Nullable: true}})
	}
	return fields
}

// Comparable reports whether two of Fields may be joined with default options.
func Comparable(a, b table.Field) bool {
	first, second := value.Family(a.Type), value.Family(b.Type)
	switch {
	case first == value.Null || second == value.Null:
		return true
	case first == value.Nested || second == value.Nested:
		return first == second && (a.Type == pairType) == (b.Type == pairType)
	}
	return a.Typing != table.Typed || b.Typing != table.Typed || first == second && value.IsZoned(a.Type) == value.IsZoned(b.Type)
}

// Pair returns two columns of random Comparable types, with repeats, near misses and missing values.
func Pair(r *rand.Rand, leftRows, rightRows int) (left, right Column) {
	fields := Fields()
	a, b := pick(r, fields), pick(r, fields)
	for !Comparable(a, b) {
		b = pick(r, fields)
	}
	return New(r, a, b, leftRows), New(r, b, a, rightRows)
}

// New returns a column of one of Fields, to be compared with other. A typed
// one may come as a dictionary, as run ends or as an extension.
func New(r *rand.Rand, field, other table.Field, rows int) Column {
	var cells []cell
	if field.Typing == table.Typed {
		cells = cellsOf(field.Type)
	} else {
		cells = textFor(other.Type)
	}
	// A spare first row, sliced off below, gives the array an offset.
	picks, values := make([]int, rows+1), make([]Value, rows+1)
	for row := range picks {
		picks[row] = -1
		if len(cells) > 0 && r.IntN(8) > 0 {
			picks[row] = r.IntN(len(cells))
			values[row] = cells[picks[row]].means
		}
	}
	whole := build(field.Type, cells, picks)
	if field.Typing == table.Typed && field.Type.ID() != arrow.NULL {
		whole = encode(r, whole, cells, picks)
	}
	field.Type = whole.DataType()
	return Column{field, array.NewSlice(whole, 1, int64(rows+1)), values[1:]}
}

func encode(r *rand.Rand, plain arrow.Array, cells []cell, picks []int) arrow.Array {
	t := plain.DataType()
	numbers := array.NewInt32Builder(memory.DefaultAllocator)
	switch r.IntN(6) {
	case 0:
		each := make([]int, len(cells))
		for i := range each {
			each[i] = i
		}
		for _, i := range picks {
			numbers.AppendValues([]int32{int32(max(i, 0))}, []bool{i >= 0})
		}
		return array.NewDictionaryArray(&arrow.DictionaryType{IndexType: numbers.Type(), ValueType: t}, numbers.NewArray(), build(t, cells, each))
	case 1:
		for row := range picks {
			if row+1 == len(picks) || picks[row+1] != picks[row] {
				numbers.Append(int32(row + 1))
			}
		}
		return array.NewRunEndEncodedArray(numbers.NewArray(), build(t, cells, slices.Compact(slices.Clone(picks))), len(picks), 0)
	case 2:
		return array.NewExtensionArrayWithStorage(extensions.NewOpaqueType(t, "key", "tenon"), plain)
	}
	return plain
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }
