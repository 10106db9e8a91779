package table

import (
	"slices"

	"github.com/tenon/tenon/internal/flow"
)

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
	schema.Fields = slices.Clone(schema.Fields)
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
