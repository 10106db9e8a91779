package kernel

import "encoding/binary"

// KeyWords makes a text one word, in the first of these forms that holds it:
//
//	00…  up to 16 digits with no leading zero, as their number
//	01…  up to 7 bytes, below their length
//	1…   its span
//
// Each text has one form, so two are equal exactly when their words are, or
// both are spans of equal bytes. Whole numbers in a CSV file thus join as
// integers do, and still "042" is not "42".
const (
	ShortForm   = 1 << 62
	SpanForm    = 1 << 63
	MissingBit  = 1 << 61
	MissingWord = ShortForm | MissingBit

	MaxDigits = 16
	MaxShort  = 7
)

// KeyWords fills words with those of the cells. It returns SpanForm if any is a span, plus MissingBit if any is missing.
func KeyWords(words []uint64, data []byte, spans []Span) uint64 {
	return keyWords(words[:len(spans)], data[:cap(data)], spans)
}

// digits returns the number that the first n bytes of chunk spell, for n from 1 to 8.
func digits(chunk uint64, n int) (number uint64, ok bool) {
	d := lastDigits(chunk, n)
	return DigitsValue(d), NonDigits(d) == 0
}

// lastDigits returns the first n bytes of chunk, each less '0', behind zeros.
func lastDigits(chunk uint64, n int) uint64 { return (chunk ^ lowBits*'0') << ((64 - 8*n) & 63) }

// NonDigits takes bytes that are each less '0', by exclusive or. It sets the high bit of the first that is not a digit, and perhaps of later ones.
func NonDigits(d uint64) uint64 { return (d + lowBits*(0x80-10) | d) & highBits }

// DigitsValue returns the number that eight digits spell, the first lowest.
func DigitsValue(d uint64) uint64 {
	d = d * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	d = d * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return d * (10000<<32 + 1) >> 32
}

// powersOfTen starts at 10. The assembly reads it too.
var powersOfTen = [8]uint64{10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

func keyWordsGo(words []uint64, data []byte, spans []Span) (seen uint64) {
	var tail [MaxDigits]byte
	for row, span := range spans {
		at, n := span.Offset(), span.Len()
		word := SpanForm | uint64(span)
		switch {
		case span == Missing:
			word, seen = MissingWord, seen|MissingBit
		case n == 0:
			word = ShortForm
		case n <= MaxDigits:
			cell := &tail
			if at+MaxDigits <= len(data) {
				cell = (*[MaxDigits]byte)(data[at:])
			} else {
				copy(cell[:], data[at:at+n])
			}
			head := binary.LittleEndian.Uint64(cell[:])
			number, ok := digits(head, min(n, 8))
			if ok && n > 8 {
				var low uint64
				low, ok = digits(binary.LittleEndian.Uint64(cell[8:]), n-8)
				number = number*powersOfTen[n-9] + low
			}
			if ok && (byte(head) != '0' || n == 1) {
				word = number
			} else if n <= MaxShort {
				word = ShortForm | uint64(n)<<56 | head&(1<<(8*n&63)-1)
			}
		}
		words[row] = word
		seen |= word & SpanForm
	}
	return seen
}

// FirstWord returns the first 8 bytes of a cell, padded with zeros, as a number that orders as they do.
func FirstWord(cell []byte) uint64 {
	var word [8]byte
	copy(word[:], cell)
	return binary.BigEndian.Uint64(word[:])
}
