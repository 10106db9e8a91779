package table

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A Want asks for one vector in every batch: a column's values or, with a
// Speller, several columns as they will stand in the output. A join carries
// the second kind without looking inside, which is why it need not parse cells.
type Want struct {
	Columns []Column
	Speller Speller
}

// A Column is a source's column as the consumer knows it.
type Column struct {
	Index int
	// As gives its name in the output, and a type it is converted to if that
	// differs from the source's. No value may be lost in that type.
	As Field
}

// Values wants the values of one column.
func Values(index int, as Field) Want { return Want{Columns: []Column{{index, as}}} }

// EachColumn wants the values of every column of schema.
func EachColumn(schema Schema) []Want {
	wants := make([]Want, len(schema.Fields))
	for i, field := range schema.Fields {
		wants[i] = Values(i, field)
	}
	return wants
}

// Spelled wants the rows of schema as speller writes them.
func Spelled(schema Schema, speller Speller) Want {
	want := Want{Speller: speller}
	for i, field := range schema.Fields {
		want.Columns = append(want.Columns, Column{i, field})
	}
	return want
}

// Fields returns the wanted columns as the consumer knows them.
func (w Want) Fields() []Field {
	fields := make([]Field, len(w.Columns))
	for i, column := range w.Columns {
		fields[i] = column.As
	}
	return fields
}

// Blank returns a spelled want's row of missing values, or nil for a want of values.
func (w Want) Blank(a *mem.Arena) ([]byte, error) {
	if w.Speller == nil {
		return nil, nil
	}
	nulls := make([]vector.Vector, len(w.Columns))
	for i := range nulls {
		nulls[i] = vector.Nulls(1)
	}
	row, err := w.Speller.Spell(a, w.Fields(), nulls)
	if err != nil {
		return nil, err
	}
	return vector.ToText(a, row).At(0), nil
}

// AddWant appends want, unless it is among wants already, and returns where it is.
func AddWant(wants *[]Want, want Want) (slot int) {
	sameColumn := func(a, b Column) bool {
		return a.Index == b.Index && a.As.Name == b.As.Name && arrow.TypeEqual(a.As.Type, b.As.Type)
	}
	for slot, known := range *wants {
		if known.Speller == want.Speller && slices.EqualFunc(known.Columns, want.Columns, sameColumn) {
			return slot
		}
	}
	*wants = append(*wants, want)
	return len(*wants) - 1
}

// StoredTypes returns the type of the vector that answers each want.
func StoredTypes(wants []Want) []arrow.DataType {
	types := make([]arrow.DataType, len(wants))
	for i, want := range wants {
		if types[i] = arrow.BinaryTypes.Binary; want.Speller == nil {
			types[i] = want.Columns[0].As.Type
		}
	}
	return types
}

// A Speller writes cells as a text format has them. Spelling two runs of
// columns and putting Separator between them is the same as spelling both at once.
type Speller interface {
	// Spell returns each row of the forced columns as text, without a line end.
	Spell(a *mem.Arena, fields []Field, columns []vector.Vector) (vector.Vector, error)
	Separator() byte
	// Verbatim reports that the format has no types, so cells reach Spell as
	// their input had them, whatever type or null marker was declared.
	Verbatim() bool
}
