// Package table says what a table is to the rest of tenon: a schema, and
// batches of vectors on request. Files, Go values and joins are all Sources.
package table

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
)

// Typing says how firmly a column has its type.
type Typing uint8

const (
	// Typed is a column whose format states its type.
	Typed Typing = iota
	// Untyped is text that is read as the type it is compared with, and
	// written as text: a JSON string, or text in a sheet.
	Untyped
	// Inferred is Untyped text that a typed format stores as the type that
	// every cell keeps its value in: a CSV column.
	Inferred
)

// A Side is one of the two inputs of a join. It indexes arrays of two.
type Side uint8

// The sides.
const (
	Left Side = iota
	Right
)

// Sides lists both.
var Sides = [2]Side{Left, Right}

// Other returns the opposite side.
func (s Side) Other() Side { return 1 - s }

func (s Side) String() string { return [2]string{"left", "right"}[s] }

// A Field describes a column. Unless it is Typed, its type is Arrow's string.
type Field struct {
	arrow.Field
	Typing Typing
	Role   Role
	// FromText says that any doubles in it were written as decimals, as in JSON. Against a decimal, 0.1 is then a tenth.
	FromText bool
	// AppendedFrom names the table that an append took the column from. A format that cannot hold such a column skips it.
	AppendedFrom string
}

// A Role marks the columns that make rows into map features.
type Role uint8

// The roles.
const (
	Attribute Role = iota
	FeatureID
	Geometry
)

// TextField returns a nullable string column.
func TextField(name string, typing Typing) Field {
	return Field{Field: arrow.Field{Name: name, Type: arrow.BinaryTypes.String, Nullable: true}, Typing: typing}
}

// mixtureKey is in the metadata, so that it stays with a column inside a list.
const mixtureKey = "tenon:json_mixture"

// IsMixture reports that some cells of a column of text stand for numbers, booleans or nested values, as JSON output has to write them.
func IsMixture(field arrow.Field) bool { return field.Metadata.FindKey(mixtureKey) >= 0 }

// AsMixture returns f as a column that IsMixture.
func (f Field) AsMixture() Field {
	if !IsMixture(f.Field) {
		f.Metadata = arrow.NewMetadata(slices.Concat(f.Metadata.Keys(), []string{mixtureKey}), slices.Concat(f.Metadata.Values(), []string{"true"}))
	}
	return f
}

// A Schema lists a table's columns.
type Schema struct {
	Fields   []Field
	Metadata arrow.Metadata
	// Nameless says that every name was made up, so text output has no header.
	Nameless bool
}

// FromArrow returns the schema of a typed table.
func FromArrow(schema *arrow.Schema) Schema {
	s := Schema{Metadata: schema.Metadata()}
	for _, field := range schema.Fields() {
		s.Fields = append(s.Fields, Field{Field: field})
	}
	return s
}

// Arrow returns the schema as Arrow describes it.
func (s Schema) Arrow() *arrow.Schema {
	fields := make([]arrow.Field, len(s.Fields))
	for i, field := range s.Fields {
		fields[i] = field.Field
	}
	return arrow.NewSchema(fields, &s.Metadata)
}

// Names returns the names of the columns.
func (s Schema) Names() []string {
	names := make([]string, len(s.Fields))
	for i, field := range s.Fields {
		names[i] = field.Name
	}
	return names
}

// MadeUpName is the name of a column that has none, counted from 0.
func MadeUpName(column int) string { return "column" + strconv.Itoa(column+1) }

// UniqueNames renames each repeat of a name to the first of name_1, name_2, …
// that is in use nowhere among names.
func UniqueNames(names []string) []string {
	inUse := make(map[string]bool, len(names))
	for _, name := range names {
		inUse[name] = true
	}
	unique := make([]string, len(names))
	suffix := make(map[string]int, len(names))
	for i, name := range names {
		unique[i] = name
		n, repeated := suffix[name]
		for repeated && inUse[unique[i]] {
			n++
			unique[i] = name + "_" + strconv.Itoa(n)
		}
		suffix[name], inUse[unique[i]] = n, true
	}
	return unique
}
