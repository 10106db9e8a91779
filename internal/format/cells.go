package format

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// cells makes the vectors of one batch from a reader's rows.
type cells struct {
	*source
	rows    Rows
	arena   *mem.Arena
	speller table.Speller // the one that rows.Spelled speaks for
	decoded []vector.Vector
}

func (c *cells) fulfil(want table.Want) (_ vector.Vector, err error) {
	if want.Speller == nil {
		return c.converted(want.Columns[0])
	}
	verbatim := want.Speller.Verbatim()
	if verbatim && c.rows.Spelled != nil && want.Speller == c.speller {
		return c.copied(want), nil
	}
	fields, columns := want.Fields(), make([]vector.Vector, len(want.Columns))
	for i, column := range want.Columns {
		if verbatim {
			fields[i].Type = c.stored[column.Index].Type
			columns[i], err = c.column(column.Index)
		} else if columns[i] = c.written(column, want.Speller); columns[i] == nil {
			columns[i], err = c.converted(column)
		}
		if err != nil {
			return nil, err
		}
	}
	return vector.Defer(c.arena, columns, func(a *mem.Arena, columns []vector.Vector) (vector.Vector, error) {
		return want.Speller.Spell(a, fields, columns)
	}), nil
}

// copied takes each run of neighbouring columns straight from the input.
func (c *cells) copied(want table.Want) vector.Vector {
	var runs []vector.Vector
	first := want.Columns[0].Index
	for i, column := range want.Columns {
		if i+1 == len(want.Columns) {
			runs = append(runs, c.rows.Spelled(first, column.Index))
		} else if next := want.Columns[i+1].Index; next != column.Index+1 {
			runs, first = append(runs, c.rows.Spelled(first, column.Index)), next
		}
	}
	if len(runs) == 1 {
		return runs[0]
	}
	return vector.Joined{Parts: runs, Separator: want.Speller.Separator()}
}

// written returns a column as the reader has it for speller, or nil if there is no such form or its values must change.
func (c *cells) written(column table.Column, speller table.Speller) vector.Vector {
	_, typed := c.Types[column.Index]
	if c.rows.Written == nil || speller != c.speller || typed || len(c.Nulls) > 0 || !arrow.TypeEqual(c.stored[column.Index].Type, column.As.Type) {
		return nil
	}
	return c.rows.Written(column.Index)
}

func (c *cells) column(index int) (_ vector.Vector, err error) {
	if c.decoded[index] == nil {
		c.decoded[index], err = c.rows.Column(index)
	}
	return c.decoded[index], err
}

func (c *cells) converted(column table.Column) (vector.Vector, error) {
	v, err := c.declared(column.Index)
	from, to := c.described.Schema.Fields[column.Index].Type, column.As.Type
	if err != nil || arrow.TypeEqual(from, to) {
		return v, err
	}
	if _, fits := c.surveyed[column.Index]; !fits && c.described.Schema.Fields[column.Index].Typing != table.Typed {
		return c.readAs(v, column)
	}
	return vector.Defer(c.arena, []vector.Vector{v}, func(a *mem.Arena, inputs []vector.Vector) (vector.Vector, error) {
		converted, err := value.Convert(a, inputs[0], from, to)
		if err != nil {
			return nil, fmt.Errorf("%s, column %q: %w", c.described.Name, c.stored[column.Index].Name, err)
		}
		return converted, nil
	}), nil
}

// readAs reads text as a type that nobody has checked it against.
func (c *cells) readAs(v vector.Vector, column table.Column) (vector.Vector, error) {
	v, err := vector.Force(c.arena, v)
	if err != nil {
		return nil, err
	}
	read, verdicts := value.Cast{From: arrow.BinaryTypes.String, To: column.As.Type}.Apply(c.arena, v)
	if row := slices.IndexFunc(verdicts, func(verdict value.Verdict) bool { return verdict != value.OK }); row >= 0 {
		return nil, fault.Request("%s: %.80q does not read as %s, the type of %q: mend the cell, or give the column another type with --type",
			c.rows.Locate(row), vector.ToText(c.arena, v).At(row), value.Describe(column.As.Type), column.As.Name)
	}
	return read, nil
}

// declared returns a column with the user's null markers and type applied.
func (c *cells) declared(index int) (vector.Vector, error) {
	field := c.stored[index]
	spec, typed := c.Types[index]
	marked := len(c.Nulls) > 0 && field.Typing != table.Typed
	v, err := c.column(index)
	if err != nil || !typed && !marked {
		return v, err
	}
	if v, err = vector.Force(c.arena, v); err != nil {
		return nil, err
	}
	if marked {
		v = c.withoutMarkers(v)
	}
	if !typed {
		return v, nil
	}
	v, err = spec.Read(c.arena, v, field.Type)
	if bad, ok := errors.AsType[*value.CellError](err); ok {
		err = fault.Request("%s, column %q: %w", c.rows.Locate(bad.Row), field.Name, err)
	}
	return v, err
}

// withoutMarkers keeps the JSON that the other cells were read from.
func (c *cells) withoutMarkers(v vector.Vector) vector.Vector {
	text := vector.ToText(c.arena, v)
	tokens, isWritten := value.TokensOf(c.arena, v)
	text.Spans, tokens.Spans = mem.Copy(c.arena, text.Spans), mem.Copy(c.arena, tokens.Spans)
	for _, marker := range c.Nulls {
		for row := findCell(text, 0, marker); row < text.Len(); row = findCell(text, row+1, marker) {
			if text.Spans[row] = kernel.Missing; isWritten {
				tokens.Spans[row] = kernel.Missing
			}
		}
	}
	if isWritten {
		return vector.Array{Array: &value.Written{Array: vector.ToArrow(c.arena, text, arrow.BinaryTypes.String), Tokens: tokens}}
	}
	return text
}

// findCell returns the first row, starting at from, that has a text, or the number of rows.
func findCell(cells vector.Text, from int, text string) int {
	var first, firstMask byte
	data := cells.Data
	if text != "" {
		first, firstMask = text[0], 0xff
	}
	if len(data) == 0 {
		data = []byte{0}
	}
	for i, span := range cells.Spans[from:] {
		// One test of length and first byte together: many cells have the length.
		if (span.Len()^len(text))|int((data[min(span.Offset(), len(data)-1)]^first)&firstMask) == 0 && string(span.In(data)) == text {
			return from + i
		}
	}
	return cells.Len()
}
