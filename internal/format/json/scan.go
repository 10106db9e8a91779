package json

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// The functions that scan take the position of a first byte. They return the
// position behind what they read or, with an error, that of the fault.

// ErrIncomplete is text that ends in the middle of something.
var ErrIncomplete = errors.New("the JSON ends in the middle of a value, so the file is cut short or a bracket is missing")

var (
	errControl = errors.New(`a string holds a raw line break or control character: close the string, or write the character as \n, \t or \u00XX`)
	errTooDeep = fmt.Errorf("values are nested over the limit of %d deep", maxDepth)
)

// kinds is a set of the sorts of value. The empty set is null.
type kinds uint8

const (
	plainString kinds = 1 << iota
	escapedString
	integer
	fraction
	scientific
	nonFinite // NaN and the infinities, which Python writes
	boolean
	nested

	anyString = plainString | escapedString
	anyNumber = integer | fraction | scientific | nonFinite
)

// expected describes the fault of finding something else at text[at].
func expected(what string, text []byte, at int) error {
	if at >= len(text) {
		return ErrIncomplete
	}
	if before := bytes.TrimRight(text[:at], " \t\r\n"); (text[at] == '}' || text[at] == ']') && bytes.HasSuffix(before, []byte(",")) {
		return fmt.Errorf("JSON allows no comma in front of %c: remove it", text[at])
	}
	found, _, _ := bytes.Cut(text[at:min(at+60, len(text))], []byte("\n"))
	return fmt.Errorf("expected %s but found %.24q", what, found)
}

// SkipSpace returns the position of the first byte from at on that is not white space.
func SkipSpace(text []byte, at int) int {
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	return at
}

func isSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t') }

// SkipValue checks any one value.
func SkipValue(text []byte, at int) (int, error) {
	end, _, err := scanValue(text, at, 0)
	return end, err
}

func scanValue(text []byte, at, depth int) (int, kinds, error) {
	if at >= len(text) {
		return at, 0, ErrIncomplete
	}
	switch b := text[at]; {
	case b == '"':
		return scanString(text, at)
	case b-'0' <= 9 || b == '-':
		return scanNumber(text, at)
	case b == '{' || b == '[':
		end, err := scanNested(text, at, depth+1)
		return end, nested, err
	}
	return scanWord(text, at)
}

var words = [...]struct {
	spelling string
	kind     kinds
}{{"null", 0}, {"true", boolean}, {"false", boolean}, {"NaN", nonFinite}, {"Infinity", nonFinite}, {"-Infinity", nonFinite}}

func scanWord(text []byte, at int) (int, kinds, error) {
	for i := range words {
		word := &words[i]
		if word.spelling[0] != text[at] {
			continue
		}
		if end := at + len(word.spelling); end > len(text) {
			if string(text[at:]) == word.spelling[:len(text)-at] {
				return len(text), 0, ErrIncomplete
			}
		} else if string(text[at:end]) == word.spelling {
			return end, word.kind, nil
		}
	}
	return at, 0, expected("a value", text, at)
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// nonDigits sets the high bit of each byte that is not a digit, and perhaps of one that follows a byte outside ASCII.
func nonDigits(word uint64) uint64 {
	word ^= '0' * eachByte
	return (word + 0x76*eachByte | word) & highBits
}

// specials sets the high bit of the first control character, quote or backslash, and perhaps of later bytes.
func specials(word uint64) uint64 {
	return ((word ^ 2*eachByte - 0x21*eachByte) | (word ^ '\\'*eachByte - eachByte)) &^ word & highBits
}

// skipDigits looks at eight bytes at a time, so that a number's length costs no branch.
func skipDigits(text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		if others := nonDigits(binary.LittleEndian.Uint64(text[at:])); others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
	}
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}

func scanNumber(text []byte, start int) (int, kinds, error) {
	at, kind := start, integer
	if text[at] == '-' {
		at++
	}
	end := skipDigits(text, at)
	if end == at {
		return scanWord(text, start)
	}
	if text[at] == '0' && end > at+1 {
		return start, 0, expected("a number without leading zeros, or quotes round it,", text, start)
	}
	if end < len(text) && text[end] == '.' {
		at, kind = end+1, fraction
		end = skipDigits(text, at)
	}
	if end > at && end < len(text) && text[end]|0x20 == 'e' {
		if at, kind = end+1, scientific; at < len(text) && (text[at] == '+' || text[at] == '-') {
			at++
		}
		end = skipDigits(text, at)
	}
	if end == at {
		return at, 0, expected("a digit", text, at)
	}
	return end, kind, nil
}

func scanString(text []byte, at int) (int, kinds, error) {
	kind := plainString
	for at++; at < len(text); {
		if at+8 <= len(text) {
			special := specials(binary.LittleEndian.Uint64(text[at:]))
			if special == 0 {
				at += 8
				continue
			}
			at += bits.TrailingZeros64(special) / 8
		}
		switch b := text[at]; {
		case b == '"':
			return at + 1, kind, nil
		case b == '\\' && at+1 < len(text) && (text[at+1] == '"' || text[at+1] == 'n'):
			at, kind = at+2, escapedString
		case b == '\\':
			_, end, err := scanEscape(text, at)
			if err != nil {
				return at, 0, err
			}
			at, kind = end, escapedString
		case b < ' ':
			return at, 0, errControl
		default:
			at++
		}
	}
	return at, 0, ErrIncomplete
}

func scanNested(text []byte, at, depth int) (_ int, err error) {
	if depth > maxDepth {
		return at, errTooDeep
	}
	closing := text[at] + 2 // in ASCII, each closing bracket is two after its opening one
	for first := true; ; first = false {
		var done bool
		if at, done, err = nextItem(text, at, closing, first); err != nil || done {
			return at, err
		}
		if closing == '}' {
			if _, at, err = scanName(text, at); err != nil {
				return at, err
			}
		}
		if at, _, err = scanValue(text, at, depth); err != nil {
			return at, err
		}
	}
}

// nextItem goes from an opening bracket, or from behind an item, to the next item or behind the closing bracket.
func nextItem(text []byte, at int, closing byte, first bool) (_ int, done bool, _ error) {
	if first {
		at++
	}
	switch at = SkipSpace(text, at); {
	case at >= len(text):
		return at, false, ErrIncomplete
	case text[at] == closing:
		return at + 1, true, nil
	case first:
		return at, false, nil
	case text[at] == ',':
		return SkipSpace(text, at+1), false, nil
	}
	return at, false, expected("a comma or "+string(closing), text, at)
}

// scanName reads a member's name, which it returns with its quotes, and goes to the value.
func scanName(text []byte, at int) (name []byte, _ int, _ error) {
	if at >= len(text) || text[at] != '"' {
		return nil, at, expected("a name in double quotes", text, at)
	}
	end, _, err := scanString(text, at)
	if err != nil {
		return nil, end, err
	}
	colon := SkipSpace(text, end)
	if colon >= len(text) || text[colon] != ':' {
		return nil, colon, expected("a colon", text, colon)
	}
	return text[at:end], SkipSpace(text, colon+1), nil
}

// Members calls scan with the name of each member of an object and the position of its value, which scan reads.
func Members(text []byte, at int, scan func(name []byte, at int) (int, error)) (_ int, err error) {
	if at >= len(text) || text[at] != '{' {
		return at, expected("an object", text, at)
	}
	for first := true; ; first = false {
		var done bool
		if at, done, err = nextItem(text, at, '}', first); err != nil || done {
			return at, err
		}
		var name []byte
		if name, at, err = scanName(text, at); err != nil {
			return at, err
		}
		if at, err = scan(unquote(name), at); err != nil {
			return at, err
		}
	}
}
