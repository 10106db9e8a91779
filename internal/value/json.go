package value

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

func (f formatter) json(v vector.Vector, t arrow.DataType) vector.Text {
	v = Plain(f.arena, v)
	if taken, ok := repeats(v); ok {
		return vector.ToText(f.arena, vector.Taken{From: f.json(taken.From, t), Selection: taken.Selection})
	}
	text := f.text(v, t)
	_, nested := Storage(t).(arrow.NestedType)
	if family := Family(t); !nested && family != Number && family != Boolean {
		return quote(f.arena, text)
	}
	return bare(f.arena, text, arrow.IsFloating(Storage(t).ID()))
}

// bare completes freshly formatted text whose cells are JSON already, except
// for missing ones and for the floats that JSON has no number for.
func bare(a *mem.Arena, text vector.Text, floats bool) vector.Text {
	word := func(s string) kernel.Span {
		text.Data = append(mem.Extend(a, text.Data, len(s)), s...)
		return kernel.NewSpan(len(text.Data)-len(s), len(s))
	}
	text.Blank = word("null")
	nan, infinity, minusInfinity := word(`"NaN"`), word(`"Infinity"`), word(`"-Infinity"`)
	for row, span := range text.Spans {
		if span == kernel.Missing {
			text.Spans[row] = text.Blank
		} else if floats && span.Len() <= len("-inf") {
			switch string(span.In(text.Data)) {
			case "NaN":
				text.Spans[row] = nan
			case "inf":
				text.Spans[row] = infinity
			case "-inf":
				text.Spans[row] = minusInfinity
			}
		}
	}
	return text
}

// quote returns each cell as a JSON string, or null.
func quote(a *mem.Arena, cells vector.Text) vector.Text {
	size := len("null")
	for _, span := range cells.Spans {
		size += span.Len() + len(`""`)
	}
	data := mem.Make[byte](a, size+mem.Slack)[:0]
	data = append(data, "null"...)
	spans, null := mem.Make[kernel.Span](a, cells.Len()), kernel.NewSpan(0, len(data))
	for row, span := range cells.Spans {
		if span == kernel.Missing {
			spans[row] = null
			continue
		}
		start, cell := len(data), span.In(cells.Data)
		if needsEscapes(cell) {
			data = appendQuoted(mem.Extend(a, data, quotedSize(cell)), cell)
		} else {
			data = append(append(append(mem.Extend(a, data, len(cell)+2), '"'), cell...), '"')
		}
		if len(data)-start > kernel.MaxSpan {
			panic("a cell is over the limit of 256 MB once it is written as JSON")
		}
		spans[row] = kernel.NewSpan(start, len(data)-start)
	}
	return vector.Text{Data: data, Spans: spans, Blank: null}
}

// needsEscapes looks at eight bytes at a time, and at the last few through the cell's spare capacity.
func needsEscapes(cell []byte) bool {
	for ; len(cell) > 8; cell = cell[8:] {
		if escapeMarks(binary.LittleEndian.Uint64(cell)) != 0 {
			return true
		}
	}
	if cap(cell) < 8 {
		return len(cell) > 0
	}
	return alignRight(escapeMarks(binary.LittleEndian.Uint64(cell[:8])), len(cell)) != 0
}

// escapeMarks sets the high bit of the first control character, quote or backslash, and perhaps of later bytes.
func escapeMarks(word uint64) uint64 {
	return ((word - ' '*eachByte) | (word ^ '"'*eachByte - eachByte) | (word ^ '\\'*eachByte - eachByte)) &^ word & (0x80 * eachByte)
}

func quotedSize(cell []byte) int { return len(`\u0000`)*len(cell) + len(`""`) }

func appendQuoted(dst, cell []byte) []byte {
	dst = append(dst, '"')
	for _, c := range cell {
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c >= ' ':
			dst = append(dst, c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c == '\r':
			dst = append(dst, `\r`...)
		case c == '\t':
			dst = append(dst, `\t`...)
		default:
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return append(dst, '"')
}
