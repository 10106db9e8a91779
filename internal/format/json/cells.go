package json

import (
	"bytes"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

var errChanged = errors.New("the file changed while it was being read")

// Cells makes batches of objects that Columns has seen. Each goroutine needs its own.
type Cells struct {
	columns *Columns
	wanted  []int
	speller table.Speller
	scanner objectScanner

	arena  *mem.Arena
	text   []byte
	rows   int
	tokens [][]kernel.Span // by column; nil for one that is not wanted
}

// Cells prepares to read the wanted columns, for speller if that is not nil.
func (c *Columns) Cells(wanted []int, speller table.Speller) *Cells {
	cells := &Cells{columns: c, wanted: wanted, speller: speller, tokens: make([][]kernel.Span, len(c.profiles))}
	cells.scanner.columnOf = func(name []byte) (int, error) {
		if column, known := c.index[string(name)]; known {
			return column, nil
		}
		return 0, errChanged
	}
	return cells
}

const null = "null"

// Begin starts a batch of objects that lie in text. Every value is missing until Set finds it.
// The writer needs a null among the same bytes, so text is copied unless it ends in one.
func (c *Cells) Begin(a *mem.Arena, text []byte, rows int) {
	if !bytes.HasSuffix(text, []byte(null)) {
		text = append(append(mem.Make[byte](a, len(text)+len(null))[:0], text...), null...)
	}
	c.arena, c.text, c.rows = a, text, rows
	for _, column := range c.wanted {
		c.tokens[column] = mem.Zeroed[kernel.Span](a, rows)
	}
}

// Set makes a row of the object at text[at].
func (c *Cells) Set(row, at int) (int, error) {
	end, err := c.scanner.scan(c.text, at)
	for _, m := range c.scanner.members {
		if tokens := c.tokens[m.column]; tokens != nil && m.kind != 0 {
			tokens[row] = kernel.NewSpan(int(m.start), int(m.end-m.start))
		}
	}
	return end, err
}

// setGrid makes the first rows of the grid that the survey found in the first size bytes, and returns where they end.
func (c *Cells) setGrid(rows, size int) (int, error) {
	text := c.text[:size]
	end, err := c.scanner.scan(text, 0)
	g, ok := newGrid(c.arena, text, c.scanner.members, nextObject(text, end))
	if err != nil || !ok || len(g.breaks) <= (rows-1)*g.perRow+g.slots[len(g.slots)-1].index {
		return 0, errChanged
	}
	for i, s := range g.slots {
		if c.tokens[s.column] == nil {
			continue
		}
		spans := c.tokens[s.column][:rows]
		if !g.locate(spans, i) {
			return 0, errChanged
		}
		for i, span := range spans {
			if text[span.Offset()] == 'n' {
				spans[i] = kernel.Missing
			}
		}
	}
	return g.rowStart(rows), nil
}

// nextObject skips what lies between two rows that have been surveyed.
func nextObject(text []byte, at int) int {
	for at < len(text) && text[at] != '{' {
		at++
	}
	return at
}

// Column returns a wanted column, in the type that Fields gave it.
func (c *Cells) Column(column int) vector.Vector {
	p := &c.columns.profiles[column]
	t := p.dataType()
	if t == arrow.Null {
		return vector.Nulls(c.rows)
	}
	_, forJSON := c.speller.(Speller)
	keepTokens := p.isMixture() || forJSON && p.needsTokens(t)
	return vector.Defer(c.arena, []vector.Vector{c.tokensOf(column)}, func(a *mem.Arena, inputs []vector.Vector) (vector.Vector, error) {
		tokens := vector.ToText(a, inputs[0])
		values, stored, err := p.values(a, tokens, t)
		if err != nil || !keepTokens {
			return values, err
		}
		return vector.Array{Array: &value.Written{Array: vector.ToArrow(a, values, stored), Tokens: tokens}}, nil
	})
}

// written returns a wanted column for Speller alone, with no value parsed, or nil if it cannot be written as it was read.
func (c *Cells) written(column int) vector.Vector {
	if c.columns.profiles[column].kinds&(nested|nonFinite) != 0 {
		return nil
	}
	return vector.Defer(c.arena, []vector.Vector{c.tokensOf(column)}, func(a *mem.Arena, inputs []vector.Vector) (vector.Vector, error) {
		tokens := vector.ToText(a, inputs[0])
		return vector.Array{Array: &value.Written{Array: array.NewNull(tokens.Len()), Tokens: tokens}}, nil
	})
}

// needsTokens reports that values of type t would not be written as they were
// read: 1 or 1.50 among doubles would become 1.0 or 1.5.
func (p *profile) needsTokens(t arrow.DataType) bool {
	return t != nil && value.Family(t) == value.Number && t.ID() != arrow.INT64 && p.kinds&nonFinite == 0
}

func (c *Cells) tokensOf(column int) vector.Text {
	return vector.Text{Data: c.text, Spans: c.tokens[column]}
}

func (p *profile) values(a *mem.Arena, tokens vector.Text, t arrow.DataType) (vector.Vector, arrow.DataType, error) {
	if t == nil {
		return p.plain(a, tokens), arrow.BinaryTypes.String, nil
	}
	if t == value.JSON {
		tokens = vector.Respell(a, tokens, 1, appendOneLine)
	}
	values, verdicts := value.Cast{From: arrow.BinaryTypes.String, To: t}.Apply(a, tokens)
	if slices.ContainsFunc(verdicts, func(v value.Verdict) bool { return v != value.OK }) {
		return nil, nil, errChanged
	}
	return values, t, nil
}

// plain returns strings as their characters, and any other value as it was written.
func (p *profile) plain(a *mem.Arena, tokens vector.Text) vector.Text {
	if p.kinds&(escapedString|nested) != 0 {
		return vector.Respell(a, tokens, 1, func(out, token []byte) []byte {
			if token[0] == '"' {
				return appendUnquoted(out, token)
			}
			return appendOneLine(out, token)
		})
	}
	if p.kinds&plainString == 0 {
		return tokens
	}
	spans := mem.Make[kernel.Span](a, tokens.Len())
	for row, span := range tokens.Spans {
		if span != kernel.Missing && tokens.Data[span.Offset()] == '"' {
			span = kernel.NewSpan(span.Offset()+1, span.Len()-2)
		}
		spans[row] = span
	}
	return vector.Text{Data: tokens.Data, Spans: spans}
}

// Spelled returns the columns from first to last for a Verbatim speller, with no number parsed.
func (c *Cells) Spelled(first, last int) vector.Vector {
	var tokens []vector.Vector
	for column := first; column <= last; column++ {
		tokens = append(tokens, c.tokensOf(column))
	}
	return vector.Defer(c.arena, tokens, func(a *mem.Arena, tokens []vector.Vector) (vector.Vector, error) {
		fields, columns := make([]table.Field, len(tokens)), make([]vector.Vector, len(tokens))
		for i := range tokens {
			p := &c.columns.profiles[first+i]
			fields[i], columns[i] = table.TextField(p.name, table.Untyped), p.plain(a, vector.ToText(a, tokens[i]))
		}
		return c.speller.Spell(a, fields, columns)
	})
}
