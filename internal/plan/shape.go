package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A Shape says which columns a join writes, and under what names.
type Shape struct {
	Select    [2]columns.Predicate // nil for the default columns
	Prefix    [2]string
	KeysFirst bool
	Indicator string
}

// From is a kind of Origin.
type From uint8

// Where a column comes from. The first two convert to table.Side.
const (
	FromLeft From = iota
	FromRight
	FromEither // the right value or the left, as an update chooses
	FromGroup  // all the rows of the side that Index names
	FromDistance
	FromIndicator
	FromNowhere
)

// A Cell names where one value of an output row comes from.
type Cell struct {
	From From
	// Index is a column of the left or right input, or columns.RowNumber.
	Index int
	// RightIndex is the right column of FromEither.
	RightIndex int
}

// Reads lists the input columns that a cell's value can come from.
func (c Cell) Reads() []Cell {
	switch c.From {
	case FromLeft, FromRight:
		return []Cell{c}
	case FromEither:
		return []Cell{{From: FromLeft, Index: c.Index}, {From: FromRight, Index: c.RightIndex}}
	default:
		return nil
	}
}

// An Origin says where an output column comes from.
type Origin struct {
	// Cell is for rows that have a left row, and RightOnly for the others.
	Cell, RightOnly Cell
}

type output struct {
	Origin
	field table.Field
}

func (p *Plan) shape() error {
	outputs, err := p.inputColumns()
	if err != nil {
		return err
	}
	if p.Shape.KeysFirst {
		slices.SortStableFunc(outputs, func(a, b output) int { return p.keyRank(a.Cell) - p.keyRank(b.Cell) })
	}
	outputs = p.withDistance(outputs)
	if name := p.Shape.Indicator; name != "" {
		field := table.Field{Field: arrow.Field{Name: name, Type: arrow.BinaryTypes.String}}
		outputs = append(outputs, output{Origin{Cell{From: FromIndicator}, Cell{From: FromIndicator}}, field})
	}
	return p.finish(outputs)
}

func (p *Plan) withDistance(outputs []output) []output {
	if p.Condition != nil && p.Condition.Distance != nil && !p.Kind.Filters() {
		outputs = append(outputs, output{Origin{Cell{From: FromDistance}, Cell{From: FromNowhere}}, *p.Condition.Distance})
	}
	return outputs
}

func (p *Plan) finish(outputs []output) error {
	if len(outputs) == 0 {
		return &fault.ColumnError{Kind: fault.ErrColumnDoesNotExist, Message: "the selections leave no column to write"}
	}
	p.Schema = table.Schema{Nameless: true}
	for _, o := range outputs {
		p.Origins, p.Schema.Fields = append(p.Origins, o.Origin), append(p.Schema.Fields, o.field)
		reads := o.Cell.Reads()
		p.Schema.Nameless = p.Schema.Nameless && reads != nil && p.Inputs[reads[0].From].Schema.Nameless && p.Lookup.As == nil
	}
	if err := p.settleNames(); err != nil {
		return err
	}
	p.carryMetadata()
	return nil
}

// carryMetadata gives the result what stays true of the left table's metadata.
func (p *Plan) carryMetadata() {
	left, intact := p.Inputs[table.Left], map[string]bool{}
	if left.Schema.Metadata.Len() == 0 {
		return
	}
	for i, field := range p.Schema.Fields {
		if cell := p.Origins[i].Cell; cell.From == FromLeft && cell.Index >= 0 {
			before := left.Schema.Fields[cell.Index]
			intact[field.Name] = before.Name == field.Name && arrow.TypeEqual(before.Type, field.Type)
		}
	}
	var lost string
	p.Schema.Metadata, lost = table.Reshaped(left.Schema.Metadata, func(name string) bool { return intact[name] }, p.Operation == Append || p.Operation == Update)
	if lost != "" {
		p.warn(fmt.Sprintf("%s: pandas saved the index %q as a range and not as a column, so the result lacks it: save the file with index=True", left.Name, lost))
	}
}

func (p *Plan) inputColumns() (outputs []output, err error) {
	for _, side := range table.Sides {
		if side == table.Right && p.Kind.Filters() {
			break
		}
		chosen := p.defaultColumns(side)
		if choose := p.Shape.Select[side]; choose != nil {
			if chosen, err = choose(columns.Choice{Scope: p.scope(side), Default: chosen, Warn: p.warn}); err != nil {
				return nil, err
			}
		}
		for index := range chosen {
			if chosen[index] {
				outputs = append(outputs, p.inputColumn(side, index))
			}
		}
	}
	return outputs, nil
}

func (p *Plan) defaultColumns(side table.Side) []bool {
	chosen := slices.Repeat([]bool{true}, len(p.Inputs[side].Schema.Fields))
	for _, key := range p.Keys {
		left, right := key.Columns[table.Left], key.Columns[table.Right]
		if side == table.Right && right != columns.RowNumber && left != columns.RowNumber && key.Fields[table.Left].Role != table.FeatureID {
			chosen[right] = false
		}
	}
	return chosen
}

func (p *Plan) inputColumn(side table.Side, index int) output {
	cell := Cell{From: From(side), Index: index}
	o := output{Origin{cell, cell}, p.Inputs[side].Schema.Fields[index]}
	o.field.Name = p.Shape.Prefix[side] + o.field.Name
	o.field.Nullable = o.field.Nullable || p.Kind.Pads(side.Other())
	if side == table.Right {
		if o.field.Role == table.FeatureID {
			o.field.Role = table.Attribute
		}
		return o
	}
	o.RightOnly = Cell{From: FromNowhere}
	if rank := p.keyRank(cell); rank < len(p.Keys) && p.Kind.Pads(table.Right) && o.field.Role != table.FeatureID {
		key := p.Keys[rank]
		o.RightOnly = Cell{From: FromRight, Index: key.Columns[table.Right]}
		o.field = holdingBoth(o.field, key.Fields[table.Right])
	}
	return o
}

// keyRank returns the first key that a left column is part of, or the number of keys.
func (p *Plan) keyRank(cell Cell) int {
	for rank, key := range p.Keys {
		if cell == (Cell{From: FromLeft, Index: key.Columns[table.Left]}) {
			return rank
		}
	}
	return len(p.Keys)
}

// holdingBoth returns field with a type that also holds the values of other.
func holdingBoth(field, other table.Field) table.Field {
	if field.Metadata.FindKey(geo.CoveringKey) >= 0 {
		field.Metadata = value.WithMetadata(field.Metadata, geo.CoveringKey, "")
	}
	isMixture := !isQuotedInJSON(field) || !isQuotedInJSON(other)
	switch {
	case field.Typing == table.Untyped || other.Typing == table.Untyped:
		field.Type, field.Typing = arrow.BinaryTypes.String, table.Untyped
	case field.Typing == table.Inferred || other.Typing == table.Inferred:
		field.Type, field.Typing = arrow.BinaryTypes.String, table.Inferred
	default:
		field.Type = value.Common(field.Type, other.Type)
	}
	if isMixture && field.Type.ID() == arrow.STRING {
		return field.AsMixture()
	}
	return field
}

func isQuotedInJSON(field table.Field) bool {
	family := value.Family(field.Type)
	return family != value.Number && family != value.Boolean && !value.HoldsJSON(field.Field) && !table.IsMixture(field.Field)
}

func (p *Plan) settleNames() error {
	names := p.Schema.Names()
	var clashes, renames []string
	for i, name := range table.UniqueNames(names) {
		if name != names[i] {
			clashes, renames = append(clashes, names[i]), append(renames, fmt.Sprintf("%q as %q", names[i], name))
			p.Schema.Fields[i].Name = name
		}
	}
	switch {
	case len(clashes) > 0 && (p.Equality.Strict || p.Shape.Prefix != [2]string{}):
		return &fault.ColumnError{Kind: fault.ErrDuplicatedColumns, Columns: clashes, Message: fmt.Sprintf(
			"the result would have more than one column called %s: give the sides different prefixes with --left-prefix and --right-prefix, or leave one out with --right-select",
			columns.List(clashes))}
	case len(clashes) > 0 && !p.Schema.Nameless:
		if most := 8; len(renames) > most {
			renames = append(renames[:most], fmt.Sprintf("and %d more", len(renames)-most))
		}
		remedy := map[Operation]string{Join: "; --right-prefix names them your way", Append: "; --as names them your way"}[p.Operation]
		p.warn("names repeat, so wrote the later " + strings.Join(renames, ", ") + remedy)
	}
	return nil
}
