package vector

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// IsText reports whether a Text can stand for a column of type t.
func IsText(t arrow.DataType) bool {
	_, ok := t.(arrow.BinaryDataType)
	return ok
}

// ToText returns a forced vector of a string or binary type, a dictionary of
// one, or spelled rows, as spans. Only a Joined and string views are copied.
func ToText(a *mem.Arena, v Vector) Text {
	switch v := v.(type) {
	case Text:
		return v
	case Nulls:
		return Text{Spans: mem.Zeroed[kernel.Span](a, v.Len())}
	case Taken:
		if from, ok := v.From.(Array); ok && from.Len() > sparse*v.Len() {
			return sparseText(a, from.Data(), v.Selection)
		}
		return ToText(a, v.From).take(a, v.Selection)
	case Joined:
		rows := Lay(a, v)
		data := mem.Make[byte](a, rows.Size())
		spans := mem.Make[kernel.Span](a, v.Len())
		rows.Stitch(data)
		rows.locate(spans, 0)
		return Text{Data: data, Spans: spans}
	}
	return arrayText(a, v.(Array).Data())
}

func (t Text) take(a *mem.Arena, s Selection) Text {
	spans := mem.Make[kernel.Span](a, s.Len())
	take64(mem.Cast[uint64](spans), mem.Cast[uint64](t.Spans), s, uint64(t.Blank))
	return Text{t.Data, spans, t.Blank}
}

func checkCell(length int) {
	if length > kernel.MaxSpan {
		panic(fmt.Sprintf("a cell or row of %d MB is over the limit of %d MB", length>>20, (kernel.MaxSpan+1)>>20))
	}
}

// SpanOf returns the span of the cell from start to the end of data.
func SpanOf(data []byte, start int) kernel.Span {
	checkCell(len(data) - start)
	return kernel.NewSpan(start, len(data)-start)
}

// Repeat returns a text whose every row, and blank, is cell.
func Repeat(a *mem.Arena, cell []byte, rows int) Text {
	text := Text{mem.Copy(a, cell), mem.Make[kernel.Span](a, rows), kernel.NewSpan(0, len(cell))}
	for row := range text.Spans {
		text.Spans[row] = text.Blank
	}
	return text
}

// A TextBuilder makes a Text cell by cell:
//
//	b.Data = strconv.AppendInt(b.Room(20), n, 10)
//	b.End()
type TextBuilder struct {
	Text
	arena *mem.Arena
	start int
}

// NewTextBuilder returns a builder for at most rows cells.
func NewTextBuilder(a *mem.Arena, rows int) TextBuilder {
	return TextBuilder{Text: Text{Data: mem.Make[byte](a, 8*rows)[:0], Spans: mem.Make[kernel.Span](a, rows)[:0]}, arena: a}
}

// Room returns Data with capacity for n more bytes.
func (b *TextBuilder) Room(n int) []byte {
	if cap(b.Data)-len(b.Data) >= n+mem.Slack {
		return b.Data
	}
	return mem.Extend(b.arena, b.Data, n)
}

// End makes a cell of the bytes appended since the last one.
func (b *TextBuilder) End() {
	b.Spans = append(b.Spans, SpanOf(b.Data, b.start))
	b.start = len(b.Data)
}

// EndMissing adds a missing cell.
func (b *TextBuilder) EndMissing() { b.Spans = append(b.Spans, kernel.Missing) }

// Add adds a copy of cell.
func (b *TextBuilder) Add(cell []byte) {
	b.Data = append(b.Room(len(cell)), cell...)
	b.End()
}

// Respell rewrites each cell in at most factor times its length.
func Respell(a *mem.Arena, cells Text, factor int, spell func(dst, cell []byte) []byte) Text {
	b := NewTextBuilder(a, cells.Len())
	for row := range cells.Len() {
		if cells.IsMissing(row) {
			b.EndMissing()
			continue
		}
		b.Data = spell(b.Room(factor*len(cells.At(row))), cells.At(row))
		b.End()
	}
	return b.Text
}
