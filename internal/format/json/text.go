package json

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/mem"
)

// scanEscape reads the character that a backslash starts.
func scanEscape(text []byte, at int) (_ rune, end int, _ error) {
	if at+1 < len(text) {
		if i := strings.IndexByte(`"\/bfnrt`, text[at+1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), at + 2, nil
		}
	}
	r, end, err := scanCodeUnit(text, at)
	if err != nil || !utf16.IsSurrogate(r) {
		return r, end, err
	}
	low, end, err := scanCodeUnit(text, end)
	if err == ErrIncomplete { //nolint:errorlint // it is never wrapped here
		return 0, at, err
	}
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return 0, at, fmt.Errorf("%s is half of a character, without the other half: remove it", text[at:at+6])
	}
	return r, end, nil
}

// scanCodeUnit reads \uXXXX.
func scanCodeUnit(text []byte, at int) (_ rune, end int, _ error) {
	escape := text[at:min(at+6, len(text))]
	if len(escape) < 6 && bytes.IndexByte(escape, '"') < 0 {
		return 0, at, ErrIncomplete
	}
	if len(escape) == 6 && escape[0] == '\\' && escape[1] == 'u' {
		if unit, err := strconv.ParseUint(mem.Borrow(escape[2:]), 16, 16); err == nil {
			return rune(unit), at + 6, nil
		}
	}
	return 0, at, expected(`an escape such as \\ or \u00e9`, text, at)
}

// unquote returns the characters of a string that has been scanned. It copies only if there are escapes.
func unquote(token []byte) []byte {
	if bytes.IndexByte(token, '\\') < 0 {
		return token[1 : len(token)-1]
	}
	return appendUnquoted(nil, token)
}

// appendUnquoted appends no more bytes than token has.
func appendUnquoted(out, token []byte) []byte {
	for at := 1; ; {
		plain := bytes.IndexByte(token[at:], '\\')
		if plain < 0 {
			return append(out, token[at:len(token)-1]...)
		}
		r, end, _ := scanEscape(token, at+plain)
		out, at = utf8.AppendRune(append(out, token[at:at+plain]...), r), end
	}
}

// appendOneLine appends a value that has been scanned: as it is, or without its white space if that breaks the line.
func appendOneLine(out, token []byte) []byte {
	if bytes.IndexByte(token, '\n') < 0 && bytes.IndexByte(token, '\r') < 0 {
		return append(out, token...)
	}
	for at := 0; at < len(token); {
		end := at + 1
		if token[at] == '"' {
			end, _, _ = scanString(token, at)
		}
		out, at = append(out, token[at:end]...), SkipSpace(token, end)
	}
	return out
}
