package table

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A Source is a table that can be scanned: an input, or the result of a join.
type Source interface {
	Describe() Description
	// Survey reads the given Inferred columns and returns the types that each one fits.
	Survey(run *flow.Run, columns []int) ([]value.Fits, error)
	// Scan calls consume with every batch, from several workers at once.
	Scan(run *flow.Run, scan Scan, consume Consumer) error
	// Notes returns what the last scan had to put up with.
	Notes() Notes
}

// Notes are the oddities of an input that did not stop it being read.
type Notes struct {
	Warnings []string
	// EmptyRows counts the rows of empty cells that were skipped.
	EmptyRows int64
}

// A Description is what is known of a table before it is read.
type Description struct {
	// Name is what messages call the table.
	Name   string
	Schema Schema
	// Bytes estimates the table's size once decoded, or is UnknownSize.
	Bytes int64
}

// UnknownSize is the size of a pipe.
const UnknownSize = -1

// A Scan says what to read.
type Scan struct {
	Wants []Want
	// BatchRows is the batch size that the consumer works best with, or 0 for
	// one that suits the cache. It is advice.
	BatchRows int
	// Prune, if set, lets a source skip parts of itself. It is advice.
	Prune *Prune
	// Again says that another scan will follow, so a pipe has to be kept.
	Again bool
	// KeepEmptyRows keeps the rows of empty cells that a reader would skip.
	KeepEmptyRows bool
	// Framing, if set, lets a source write a row that is too large for memory in pieces.
	Framing *Framing
}

// A Framing is offered with a single want, whose Speller writes a list as its
// items with Separator between them, and one closing byte.
type Framing struct {
	// Of is the source that the offer is made to. Those that it scans in turn must ignore it.
	Of Source
	// Open and Close go round each spelled row.
	Open, Close []byte
	// Consume takes the place of the scan's consumer for cells that are any stretches of the finished text.
	Consume Consumer
}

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

// A Prune describes the rows that a scan has no use for.
type Prune struct {
	Column int
	// Useless is given the least and the greatest value of the column in some
	// part, as an array of two, and reports that no row of the part is needed.
	Useless func(bounds arrow.Array) bool
	// Skipped is told of each part left out, and how many of its rows have no value in the column.
	Skipped func(rows, missing int64)
}

// A Batch is some rows of a table. It is valid until its consumer returns.
type Batch struct {
	// Rows may be zero.
	Rows int
	// Vectors has one entry for each want. They may be deferred.
	Vectors []vector.Vector
	// More says that the worker's task has further batches, so a consumer that took its turn keeps it.
	More bool
	// Locate says where a row came from.
	Locate func(row int) Place
}

// A Consumer takes batches. The order of the rows is the order of the workers' turns.
type Consumer func(w *flow.Worker, batch Batch) error

// A Place is where a row stands in an input.
type Place struct {
	Name string
	// Line counts from 1: lines in a text file, rows in any other table.
	Line   int64
	IsLine bool
}

func (p Place) String() string {
	if p.IsLine {
		return fmt.Sprintf("%s, line %d", p.Name, p.Line)
	}
	return fmt.Sprintf("%s, row %d", p.Name, p.Line)
}

// Settle returns the schema that source has in a typed format: each Inferred
// column gets the type that all its cells keep their value in. Scan with the
// returned fields to get the values in those types.
func Settle(run *flow.Run, source Source) (Schema, error) {
	schema, err := settleColumns(run, source)
	if err == nil {
		err = SettleNested(run, source, schema.Fields)
	}
	return schema, err
}

// SettleNested does nothing unless source is Nesting.
func SettleNested(run *flow.Run, source Source, fields []Field) error {
	if nesting, ok := source.(Nesting); ok {
		return nesting.SettleNested(run, fields)
	}
	return nil
}

// Nesting is a Source that may have Inferred columns inside nested ones.
type Nesting interface {
	// SettleNested gives those their types in fields.
	SettleNested(run *flow.Run, fields []Field) error
}

func settleColumns(run *flow.Run, source Source) (Schema, error) {
	schema := source.Describe().Schema
	schema.Fields = append([]Field(nil), schema.Fields...)
	var open []int
	for i, field := range schema.Fields {
		if field.Typing == Inferred {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		return schema, nil
	}
	fits, err := source.Survey(run, open)
	if err != nil {
		return Schema{}, err
	}
	for i, column := range open {
		schema.Fields[column].Type, schema.Fields[column].Typing = fits[i].Type(), Typed
	}
	return schema, nil
}

// AddWant appends want, unless it is among wants already, and returns where it is.
func AddWant(wants []Want, want Want) (_ []Want, slot int) {
	sameColumn := func(a, b Column) bool {
		return a.Index == b.Index && a.As.Name == b.As.Name && arrow.TypeEqual(a.As.Type, b.As.Type)
	}
	for slot, known := range wants {
		if known.Speller == want.Speller && slices.EqualFunc(known.Columns, want.Columns, sameColumn) {
			return wants, slot
		}
	}
	return append(wants, want), len(wants)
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
