package json

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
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
		schema.Fields[i].Name = name
	}
	enclose := func(a *mem.Arena, rows vector.Vector) vector.Vector {
		return vector.Concatenated(vector.Repeat(a, []byte("{"), rows.Len()), rows, vector.Repeat(a, []byte(closing), rows.Len()))
	}
	return format.Lines{Want: table.Spelled(schema, Speller{}), Finish: enclose}.Write(run, out, source)
}

// Elements makes an array of whole lines that each end in a comma, by holding the last comma back.
type Elements struct {
	Out io.Writer
	// Opening goes in front of the first line.
	Opening string
	begun   bool
}

func (e *Elements) Write(lines []byte) (int, error) {
	const between = ",\n"
	before := between
	if !e.begun {
		before, e.begun = e.Opening+"\n", true
	}
	if _, err := io.WriteString(e.Out, before); err != nil {
		return 0, err
	}
	_, err := e.Out.Write(lines[:len(lines)-len(between)])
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
		name := value.FormatJSON(a, vector.Repeat(a, []byte(fields[i].Name), 1), arrow.BinaryTypes.String).At(0)
		label := vector.Repeat(a, append(mem.Extend(a, name, 1), ':'), column.Len())
		members[i] = vector.Concatenated(label, value.FormatJSON(a, column, fields[i].Type))
	}
	return vector.Joined{Parts: members, Separator: ','}, nil
}
