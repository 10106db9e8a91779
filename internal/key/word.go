package key

import (
	"encoding/binary"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

func isSpan(word uint64) bool        { return word >= kernel.SpanForm }
func spanOf(word uint64) kernel.Span { return kernel.Span(word &^ kernel.SpanForm) }

// textColumn returns the words of text, and whether any cell is missing.
func textColumn(a *mem.Arena, text vector.Text) (c Column, anyMissing bool) {
	words := mem.Make[uint64](a, text.Len())
	seen := kernel.KeyWords(words, text.Data, text.Spans)
	return Column{Words: words, data: text.Data, isText: true, hasSpans: isSpan(seen)}, seen&kernel.MissingBit != 0
}

// Text returns the nth of the text columns of flat keys, spelled out again.
func (k Keys) Text(a *mem.Arena, n int) vector.Text {
	text := vector.NewTextBuilder(a, k.Rows)
	for _, column := range k.Columns {
		if column.isText {
			if n--; n == -1 {
				column.spell(&text)
			}
		}
	}
	return text.Text
}

func (c Column) spell(text *vector.TextBuilder) {
	for _, word := range c.Words {
		switch {
		case isSpan(word):
			text.Add(spanOf(word).In(c.data))
		case word == kernel.MissingWord:
			text.EndMissing()
		case word >= kernel.ShortForm:
			text.Data = binary.LittleEndian.AppendUint64(text.Room(8), word)[:len(text.Data)+int(word>>56&kernel.MaxShort)]
			text.End()
		default:
			text.Data = strconv.AppendUint(text.Room(kernel.MaxDigits), word, 10)
			text.End()
		}
	}
}

// AreNumbers reports that in some rows every text key is a plain whole number.
func (k Keys) AreNumbers(rows []uint32) bool {
	for _, column := range k.Columns {
		for _, row := range rows {
			if k.Via != nil {
				row = k.Via[row]
			}
			if column.isText && column.Words[row] >= kernel.ShortForm {
				return false
			}
		}
	}
	return true
}

// Integers returns flat keys that were read from one column of Int64 as that column.
func (k Keys) Integers(a *mem.Arena) vector.Vector {
	if k.Rows == 0 {
		return vector.Nulls(0)
	}
	present := vector.Bitmap(a, k.Rows, func(row int) bool { return k.State == nil || k.State[row] == equality.Present })
	return vector.Fixed(arrow.PrimitiveTypes.Int64, k.Columns[0].Words, present)
}
