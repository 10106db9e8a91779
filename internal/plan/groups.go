package plan

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/table"
)

// pairByName makes every column a key, as set operations compare whole rows.
func (p *Plan) pairByName() error {
	p.NullsEqual = true
	for _, side := range table.Sides {
		for index, field := range p.Inputs[side].Schema.Fields {
			if field.Role == table.FeatureID || p.isKey(side, index) {
				continue
			}
			var pair columns.Pair
			pair[side], pair[side.Other()] = columns.At(index), columns.Named(field.Name)
			key, err := p.resolveKey(pair)
			if err != nil {
				return fmt.Errorf("%s compares whole rows, so both tables need the same columns: %w", p.Operation, err)
			}
			p.Keys = append(p.Keys, key)
		}
	}
	return nil
}

// planSet writes the left columns.
func (p *Plan) planSet() error {
	if p.Kind = Semi; p.Operation == Subtract {
		p.Kind = Anti
	}
	return p.shape()
}

// GroupsRows reports that the result has one row, or a counted few, for each group of equal left rows.
func (p *Plan) GroupsRows() bool { return p.Operation == CoGroup || p.ComparesWholeRows }

func (p *Plan) planCoGroup() error {
	var outputs []output
	for _, key := range p.Keys {
		field := holdingBoth(key.Fields[table.Left], key.Fields[table.Right])
		field.Nullable, field.Role = true, table.Attribute
		outputs = append(outputs, output{Origin{Cell{From: FromLeft, Index: key.Columns[table.Left]}, Cell{From: FromRight, Index: key.Columns[table.Right]}}, field})
	}
	for _, side := range table.Sides {
		var members []table.Field
		for _, index := range p.GroupedColumns(side) {
			members = append(members, p.Inputs[side].Schema.Fields[index])
		}
		cell := Cell{From: FromGroup, Index: int(side)}
		outputs = append(outputs, output{Origin{cell, cell}, table.Field{Field: arrow.Field{Name: side.String(), Type: ListOf(members)}}})
	}
	if err := p.finish(outputs); err != nil {
		return err
	}
	p.Schema.Metadata = arrow.Metadata{}
	return nil
}

// GroupedColumns lists the columns that a cogroup puts in one side's lists.
func (p *Plan) GroupedColumns(side table.Side) (indexes []int) {
	for index := range p.Inputs[side].Schema.Fields {
		if !p.isKey(side, index) {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// ListOf returns the type of a list of rows.
func ListOf(members []table.Field) arrow.DataType {
	schema := table.Schema{Fields: members}
	fields := schema.Arrow().Fields()
	for i, name := range table.UniqueNames(schema.Names()) {
		fields[i].Name = name
	}
	return arrow.ListOfNonNullable(arrow.StructOf(fields...))
}
