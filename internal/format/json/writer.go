package json

import (
	"bytes"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

func writeLines(run *flow.Run, out io.Writer, source table.Source, _ format.WriteOptions) error {
	return writeObjects(run, out, source, "}")
}

func writeArray(run *flow.Run, out io.Writer, source table.Source, _ format.WriteOptions) error {
	elements := &Elements{Out: out, Opening: "["}
	if err := writeObjects(run, elements, source, "},"); err != nil {
		return err
	}
	return elements.Finish("]\n")
}

func writeObjects(run *flow.Run, out io.Writer, source table.Source, closing string) error {
	schema, err := table.Settle(run, source)
	if err != nil {
		return err
	}
	// Most readers would keep only one member of a repeated name.
	for i, name := range table.UniqueNames(schema.Names()) {
		schema.Fields[i].Name, schema.Fields[i].Type = name, KeepingMixtures(schema.Fields[i].Field)
	}
	enclose := func(a *mem.Arena, rows vector.Vector) vector.Vector {
		return vector.Concatenated(vector.Repeat(a, []byte("{"), rows.Len()), rows, vector.Repeat(a, []byte(closing), rows.Len()))
	}
	framing := &table.Framing{Open: []byte("{"), Close: []byte(closing + "\n")}
	return format.Lines{Want: table.Spelled(schema, Speller{}), Finish: enclose, Framing: framing}.Write(run, out, source)
}

// KeepingMixtures returns the type to ask for so that no number or boolean of a
// mixture becomes a string, in a column or in the lists of rows that a cogroup makes.
func KeepingMixtures(field arrow.Field) arrow.DataType {
	switch t := field.Type.(type) {
	case *arrow.StringType:
		if table.IsMixture(field) {
			return value.Tokens
		}
	case *arrow.ListType:
		element := t.ElemField()
		element.Type = KeepingMixtures(element)
		return arrow.ListOfField(element)
	case *arrow.StructType:
		members := t.Fields()
		for i := range members {
			members[i].Type = KeepingMixtures(members[i])
		}
		return arrow.StructOf(members...)
	}
	return field.Type
}

// Elements makes an array of lines that each end in a comma, by holding the last comma back.
type Elements struct {
	Out io.Writer
	// Opening goes in front of the first line.
	Opening string
	begun   bool
	held    string
}

func (e *Elements) Write(lines []byte) (int, error) {
	const between = ",\n"
	before := e.held
	if !e.begun {
		before, e.begun = e.Opening+"\n", true
	}
	if _, err := io.WriteString(e.Out, before); err != nil {
		return 0, err
	}
	if e.held = ""; bytes.HasSuffix(lines, []byte(between)) {
		e.held = between
	}
	_, err := e.Out.Write(lines[:len(lines)-len(e.held)])
	return len(lines), err
}

// Finish writes closing behind the last line.
func (e *Elements) Finish(closing string) error {
	before := e.Opening
	if e.begun {
		before = "\n"
	}
	_, err := io.WriteString(e.Out, before+closing)
	return err
}

// Speller writes cells as the members of an object, without its braces.
type Speller struct{}

// Separator is the comma between members.
func (Speller) Separator() byte { return ',' }

// Verbatim is false, since JSON has types.
func (Speller) Verbatim() bool { return false }

// Spell writes each cell behind its column's name.
func (Speller) Spell(a *mem.Arena, fields []table.Field, columns []vector.Vector) (vector.Vector, error) {
	members := make([]vector.Vector, len(columns))
	for i, column := range columns {
		name := quote(a, []byte(fields[i].Name))
		label := vector.Repeat(a, append(mem.Extend(a, name, 1), ':'), column.Len())
		members[i] = vector.Concatenated(label, Values(a, fields[i], column))
	}
	return vector.Joined{Parts: members, Separator: ','}, nil
}

// Values returns each cell of a forced column as one line of JSON. A missing cell, and the Blank, is null.
func Values(a *mem.Arena, field table.Field, column vector.Vector) vector.Text {
	if tokens, ok := value.TokensOf(a, column); ok {
		return withNulls(a, tokens)
	}
	if value.HoldsJSON(field.Field) {
		tokens := embedded(a, value.Format(a, column, field.Type))
		tokens.Data = append(mem.Extend(a, tokens.Data, len(null)), null...)
		return withNulls(a, tokens)
	}
	return value.FormatJSON(a, column, field.Type)
}

// embedded takes cells that claim to be JSON as they are, and makes a string of any that is not.
func embedded(a *mem.Arena, cells vector.Text) vector.Text {
	return vector.Respell(a, cells, 1, func(out, cell []byte) []byte {
		start := SkipSpace(cell, 0)
		if end, err := SkipValue(cell, start); err == nil && SkipSpace(cell, end) == len(cell) {
			return appendOneLine(out, cell[start:end])
		}
		quoted := quote(a, cell)
		return append(mem.Extend(a, out, len(quoted)), quoted...)
	})
}

func quote(a *mem.Arena, text []byte) []byte {
	return value.FormatJSON(a, vector.Repeat(a, text, 1), arrow.BinaryTypes.String).At(0)
}

// withNulls points missing cells at the null that the data ends in.
func withNulls(a *mem.Arena, tokens vector.Text) vector.Text {
	tokens.Spans, tokens.Blank = mem.Copy(a, tokens.Spans), kernel.NewSpan(len(tokens.Data)-len(null), len(null))
	for row, span := range tokens.Spans {
		if span == kernel.Missing {
			tokens.Spans[row] = tokens.Blank
		}
	}
	return tokens
}
