package csv

import (
	"io"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

func write(run *flow.Run, out io.Writer, source table.Source, s speller) error {
	schema := source.Describe().Schema
	lines := format.Lines{Want: table.Spelled(schema, s)}
	if !schema.Nameless {
		special := newSpecials(s.delimiter)
		for _, name := range schema.Names() {
			lines.Header = append(special.appendCell(lines.Header, []byte(name)), s.delimiter)
		}
		lines.Header[len(lines.Header)-1] = '\n'
	}
	if len(schema.Fields) == 1 {
		lines.Finish = quoteEmpty
	}
	return lines.Write(run, out, source)
}

// quoteEmpty keeps a row whose only cell is empty from being a blank line.
func quoteEmpty(a *mem.Arena, rows vector.Vector) vector.Vector {
	text := vector.ToText(a, rows)
	quotes := vector.Repeat(a, []byte(`""`), text.Len())
	for row, span := range text.Spans {
		if span.Len() > 0 {
			quotes.Spans[row] = kernel.Empty
		}
	}
	return vector.Concatenated(text, quotes)
}

// A speller writes cells with quotes only where they are needed.
type speller struct{ delimiter byte }

func (s speller) Separator() byte { return s.delimiter }
func (speller) Verbatim() bool    { return true }

func (s speller) Spell(a *mem.Arena, fields []table.Field, columns []vector.Vector) (vector.Vector, error) {
	parts := make([]vector.Vector, len(columns))
	for i, column := range columns {
		parts[i] = vector.MapDistinct(a, column, func(v vector.Vector) vector.Vector {
			return s.quote(a, value.Format(a, v, fields[i].Type))
		})
	}
	return vector.Joined{Parts: parts, Separator: s.delimiter}, nil
}

func (s speller) quote(a *mem.Arena, cells vector.Text) vector.Text {
	packed := vector.Lay(a, cells)
	text := mem.Make[byte](a, packed.Size())
	packed.Stitch(text)
	if census := mark(a, text, s.delimiter).census; census.Breaks == 0 && !census.Quote && !census.CR {
		return cells
	}
	special, quoted := newSpecials(s.delimiter), vector.NewTextBuilder(a, cells.Len())
	for row := range cells.Len() {
		quoted.Data = special.appendCell(quoted.Room(2*len(cells.At(row))+2), cells.At(row))
		quoted.End()
	}
	return quoted.Text
}

// specials marks the bytes that make a cell need quotes.
type specials [256]bool

func newSpecials(delimiter byte) *specials {
	special := &specials{'"': true, '\n': true, '\r': true}
	special[delimiter] = true
	return special
}

func (s *specials) in(text []byte) bool {
	for _, b := range text {
		if s[b] {
			return true
		}
	}
	return false
}

func (s *specials) appendCell(out, text []byte) []byte {
	if !s.in(text) {
		return append(out, text...)
	}
	out = append(out, '"')
	for _, b := range text {
		if out = append(out, b); b == '"' {
			out = append(out, '"')
		}
	}
	return append(out, '"')
}
