package key

import (
	"encoding/binary"
	"strconv"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A text key is one word, in the first of these forms that holds it:
//
//	00…  up to 16 digits with no leading zero, as their number
//	01…  up to 7 bytes, behind their length
//	1…   a span of the column's data
//
// Each text has one form, so two keys are equal exactly when their words are,
// or both are spans of equal bytes. Whole numbers in a CSV file thus join as
// integers do, and still "042" is not "42".
const (
	shortForm   = 1 << 62
	spanForm    = 1 << 63
	missingText = shortForm | 1<<61

	maxDigits = 16
	maxShort  = 7
)

func isSpan(word uint64) bool        { return word >= spanForm }
func spanOf(word uint64) kernel.Span { return kernel.Span(word &^ spanForm) }

// digits returns the number that the first n bytes of chunk spell, for n from 1 to 8.
func digits(chunk uint64, n int) (number uint64, ok bool) {
	const zeros, high = 0x3030303030303030, 0x8080808080808080
	d := (chunk ^ zeros) << ((64 - 8*n) & 63)
	ok = (d+0x7676767676767676|d)&high == 0
	d = d * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	d = d * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return d * (10000<<32 + 1) >> 32, ok
}

var powersOfTen = [9]uint64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// textColumn returns the words of text, and whether any cell is missing.
func textColumn(a *mem.Arena, text vector.Text) (c Column, anyMissing bool) {
	words, data := mem.Make[uint64](a, text.Len()), text.Data[:cap(text.Data)]
	var spans uint64
	var tail [maxDigits]byte
	for row, span := range text.Spans {
		at, n := span.Offset(), span.Len()
		if n == 0 {
			if words[row] = shortForm; span == kernel.Missing {
				words[row], anyMissing = missingText, true
			}
			continue
		}
		word := spanForm | uint64(span)
		if n <= maxDigits {
			cell := &tail
			if at+maxDigits <= len(data) {
				cell = (*[maxDigits]byte)(data[at:])
			} else {
				copy(cell[:], data[at:at+n])
			}
			head := binary.LittleEndian.Uint64(cell[:])
			number, ok := digits(head, min(n, 8))
			if ok && n > 8 {
				var low uint64
				low, ok = digits(binary.LittleEndian.Uint64(cell[8:]), n-8)
				number = number*powersOfTen[n-8] + low
			}
			if ok && (byte(head) != '0' || n == 1) {
				word = number
			} else if n <= maxShort {
				word = shortForm | uint64(n)<<56 | head&(1<<(8*n&63)-1)
			}
		}
		words[row] = word
		spans |= word
	}
	return Column{Words: words, data: text.Data, isText: true, hasSpans: isSpan(spans)}, anyMissing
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
		case word == missingText:
			text.EndMissing()
		case word >= shortForm:
			text.Data = binary.LittleEndian.AppendUint64(text.Room(8), word)[:len(text.Data)+int(word>>56&maxShort)]
			text.End()
		default:
			text.Data = strconv.AppendUint(text.Room(maxDigits), word, 10)
			text.End()
		}
	}
}
