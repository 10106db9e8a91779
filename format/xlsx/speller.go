package xlsx

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// The starts of cells. Their numbers count the styles in stylesPart.
const (
	plainCell     = `<c><v>`
	dayCell       = `<c s="1"><v>`
	secondCell    = `<c s="2"><v>`
	milliCell     = `<c s="3"><v>`
	clockCell     = `<c s="4"><v>`
	elapsedCell   = `<c s="5"><v>`
	allDigitsCell = `<c s="6"><v>`
	quotedCell    = `<c s="7" t="inlineStr">`
	textCell      = `<c t="inlineStr">`
	truthCell     = `<c t="b"><v>`
	emptyCell     = `<c/>`
	valueEnd      = `</v></c>`
)

// refusalMark encloses the reason why a cell cannot be written. That is an
// error only if the cell reaches the output, which a speller cannot know.
const refusalMark = 0

// A speller writes cells as XML with no line feed in it. A value that a sheet has no exact form for becomes text.
type speller struct{}

func (speller) Separator() byte { return 0 }
func (speller) Verbatim() bool  { return false }

func (speller) Spell(a *mem.Arena, fields []table.Field, columns []vector.Vector) (vector.Vector, error) {
	parts := make([]vector.Vector, len(columns))
	for i, column := range columns {
		parts[i] = spellColumn(a, fields[i], column)
	}
	return vector.Concatenated(parts...), nil
}

func spellColumn(a *mem.Arena, field table.Field, column vector.Vector) vector.Text {
	const mostMarkup = 256
	texts, native := value.Format(a, column, field.Type), nativeForm(a, field.Type, column)
	b := vector.NewTextBuilder(a, texts.Len()+1)
	b.Add([]byte(emptyCell))
	blank := b.Spans[0]
	for row, span := range texts.Spans {
		if span == kernel.Missing {
			b.Spans = append(b.Spans, blank)
			continue
		}
		cell := texts.At(row)
		room := b.Room(mostMarkup + unitEscapeBytes*min(len(cell), utf8.UTFMax*maxCellChars))
		if b.Data = native(room, row, cell); len(b.Data) == len(room) {
			b.Data = appendTextCell(room, cell, field.Name)
		}
		b.End()
	}
	return vector.Text{Data: b.Data, Spans: b.Spans[1:], Blank: blank}
}

// nativeForm returns a function that appends a cell of type t, or nothing if only text can hold it.
func nativeForm(a *mem.Arena, t arrow.DataType, column vector.Vector) func(out []byte, row int, cell []byte) []byte {
	switch family := value.Family(t); {
	case family == value.Number:
		isFloat := arrow.IsFloating(value.Storage(t).ID())
		return func(out []byte, _ int, cell []byte) []byte { return appendNumberCell(out, cell, isFloat) }
	case family == value.Boolean:
		return func(out []byte, _ int, cell []byte) []byte {
			if cell[0] == 't' {
				return append(out, truthCell+"1"+valueEnd...)
			}
			return append(out, truthCell+"0"+valueEnd...)
		}
	case family >= value.Date && family <= value.Duration && !value.IsZoned(t):
		ticks, tick := value.Integers(a, vector.ToArrow(a, value.Plain(a, column), value.Storage(t))), value.Tick(t)
		return func(out []byte, row int, _ []byte) []byte { return appendTimeCell(out, ticks[row], tick, family) }
	}
	return func(out []byte, _ int, _ []byte) []byte { return out }
}

func appendNumberCell(out, cell []byte, isFloat bool) []byte {
	const mostExponent, mostGeneralDigits = 307, 11
	n, verdict := value.ParseNumber(cell)
	size, start := n.Digits+n.Exponent, plainCell
	switch {
	case verdict != value.OK || max(size, -size) > mostExponent || !isFloat && max(n.Digits, size) > maxDigits:
		return out
	case !isFloat && n.Exponent >= 0 && size > mostGeneralDigits:
		start = allDigitsCell // or Excel shows 1.23457E+11
	}
	return append(append(append(out, start...), cell...), valueEnd...)
}

func appendTimeCell(out []byte, ticks int64, tick time.Duration, family value.Kind) []byte {
	millis := float64(ticks) * float64(tick.Milliseconds())
	if perMilli := int64(time.Millisecond / tick); perMilli > 1 {
		if millis = float64(ticks / perMilli); ticks%perMilli != 0 {
			return out
		}
	}
	start, least := elapsedCell, 0.0
	switch family {
	case value.Time:
		start = clockCell
	case value.Date, value.Timestamp:
		millis, least = millis+unix1900*dayMillis, (falseLeapDay+1)*dayMillis
		if start = dayCell; family == value.Timestamp {
			if start = secondCell; int64(millis)%1000 != 0 {
				start = milliCell
			}
		}
	}
	if millis < least || millis >= (endUnixDay+unix1900)*dayMillis {
		return out
	}
	return append(strconv.AppendFloat(append(out, start...), millis/dayMillis, 'f', -1, 64), valueEnd...)
}

func appendTextCell(out, cell []byte, column string) []byte {
	if fault := faultOf(cell); fault != "" {
		return fmt.Appendf(out, "%ccolumn %.30q: the cell %s: leave the column out, or write another format%[1]c", refusalMark, column, fault)
	}
	start := textCell
	if len(cell) > 0 && strings.IndexByte("=+-@", cell[0]) >= 0 {
		start = quotedCell // it stays text even when someone edits it
	}
	out = append(append(out, start...), `<is><t xml:space="preserve">`...)
	return append(appendEscaped(out, cell), `</t></is></c>`...)
}

func faultOf(cell []byte) string {
	if !utf8.Valid(cell) {
		return "is not UTF-8"
	}
	if len(cell) > maxCellChars {
		units := 0
		for _, r := range mem.Borrow(cell) {
			units += utf16.RuneLen(r)
		}
		if units > maxCellChars {
			return fmt.Sprintf("has %d characters, over the %d that a sheet's cell holds", units, maxCellChars)
		}
	}
	return ""
}

// appendEscaped writes UTF-8 so that appendText gives it back.
func appendEscaped(out, text []byte) []byte {
	for i, r := range mem.Borrow(text) {
		switch {
		case r == '&' || r == '<' || r == '>' || r == '"' || r == '\t' || r == '\n' || r == '\r':
			out = append(strconv.AppendInt(append(out, "&#"...), int64(r), 10), ';')
		case r < ' ' || r == 0xFFFE || r == 0xFFFF || r == '_' && mightEscape(text[i:]):
			out = fmt.Appendf(out, "_x%04X_", r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// mightEscape reports that text starts as an escape does. The underscore that ends it could come from the next escape.
func mightEscape(text []byte) bool {
	if len(text) < unitEscapeBytes || text[1] != 'x' {
		return false
	}
	escape := [unitEscapeBytes]byte(text)
	last := escape[unitEscapeBytes-1]
	escape[unitEscapeBytes-1] = '_'
	_, ok := escapedUnit(escape[:])
	return ok && (last == '_' || last < ' ' || last == "\uFFFE"[0])
}
