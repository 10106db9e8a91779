package csv

import (
	"bytes"
	"io"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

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
			cells := value.Format(a, v, fields[i].Type)
			if t := fields[i].Type.ID(); (s.delimiter == ',' || s.delimiter == '\t') && (arrow.IsPrimitive(t) || arrow.IsDecimal(t)) {
				return cells
			}
			return s.quote(a, cells)
		})
	}
	return vector.Joined{Parts: parts, Separator: s.delimiter}, nil
}

func (s speller) quote(a *mem.Arena, cells vector.Text) vector.Text {
	text := packed(a, cells)
	m := mark(a, text, s.delimiter)
	if m.census.Breaks == 0 && !m.census.Quote && !m.census.CR {
		return cells
	}
	count := 0
	for w := range m.Break {
		m.Break[w] |= m.Quote[w] | m.CR[w]
		count += bits.OnesCount64(m.Break[w])
	}
	marked := mem.Make[uint32](a, count+16)
	marked = marked[:kernel.Positions(marked, m.Break)]
	// The cells that need quotes are written again behind the others.
	special, quoted := newSpecials(s.delimiter), vector.Text{Data: text, Spans: mem.Make[kernel.Span](a, cells.Len())}
	end := 0
	for row, span := range cells.Spans {
		start := end
		end += span.Len()
		if quoted.Spans[row] = kernel.NewSpan(start, span.Len()); len(marked) == 0 || int(marked[0]) >= end {
			continue
		}
		for len(marked) > 0 && int(marked[0]) < end {
			marked = marked[1:]
		}
		at := len(quoted.Data)
		quoted.Data = special.appendCell(mem.Extend(a, quoted.Data, 2*span.Len()+2), text[start:end])
		quoted.Spans[row] = vector.SpanOf(quoted.Data, at)
	}
	return quoted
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
	for quote := bytes.IndexByte(text, '"'); quote >= 0; quote = bytes.IndexByte(text, '"') {
		out, text = append(append(out, text[:quote+1]...), '"'), text[quote+1:]
	}
	return append(append(out, text...), '"')
}
