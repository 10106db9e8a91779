package xlsx

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/mem"
)

const (
	readBytes     = 64 << 10
	maxTokenBytes = 16 << 20
)

var errLongToken = errors.New("one tag or text is over the limit of 16 MB")

// A scanner steps through the tags of an XML part without allocating, which
// encoding/xml does for every tag. It ignores namespaces. What it returns lasts until the next step.
type scanner struct {
	source io.Reader // nil once it has ended
	buffer []byte
	at     int
	err    error

	text       []byte // in front of the tag, still escaped
	name       []byte // without a prefix
	attributes []byte
	opens      bool // <a> or <a/>
	closes     bool // </a> or <a/>
	depth      int
}

// next goes to the next tag. At the end it reports false, and err says whether that was too early.
func (s *scanner) next() bool {
	for s.err == nil {
		rest := s.buffer[s.at:]
		if start, end := findTag(rest); end > 0 {
			s.text, s.at = rest[:start], s.at+end
			s.split(rest[start+1 : end-1])
			return true
		}
		if s.source == nil {
			if s.depth > 0 {
				s.err = io.ErrUnexpectedEOF
			}
			break
		}
		s.refill()
	}
	return false
}

func (s *scanner) refill() {
	kept := copy(s.buffer, s.buffer[s.at:])
	if kept > maxTokenBytes {
		s.err = errLongToken
		return
	}
	s.buffer = slices.Grow(s.buffer[:kept], max(readBytes, kept))
	n, err := input.Fill(s.source, s.buffer[kept:cap(s.buffer)])
	if s.buffer, s.at, s.err = s.buffer[:kept+n], 0, err; n == 0 {
		s.source = nil
	}
}

// findTag returns the bounds of the first whole tag of an element, or zeros.
func findTag(text []byte) (start, end int) {
	for {
		skipped := bytes.IndexByte(text[start:], '<')
		if start += skipped; skipped < 0 || start+1 == len(text) {
			return 0, 0
		}
		if text[start+1] != '!' && text[start+1] != '?' {
			break
		}
		if skipped = asideLength(text[start:]); skipped == 0 {
			return 0, 0
		}
		start += skipped
	}
	var quote byte
	for i, b := range text[start:] {
		switch {
		case b > '>':
		case b == quote:
			quote = 0
		case quote != 0:
		case b == '>':
			return start, start + i + 1
		case b == '"' || b == '\'':
			quote = b
		}
	}
	return 0, 0
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// asideLength measures a comment, a declaration or a CDATA section. It is 0 for one that does not end.
func asideLength(text []byte) int {
	closing := ">"
	if bytes.HasPrefix(text, []byte("<!--")) {
		closing = "-->"
	} else if bytes.HasPrefix(text, []byte(cdataStart)) {
		closing = cdataEnd
	}
	if end := bytes.Index(text, []byte(closing)); end >= 0 {
		return end + len(closing)
	}
	return 0
}

func (s *scanner) split(tag []byte) {
	s.opens, s.closes = true, false
	switch last := len(tag) - 1; {
	case last >= 0 && tag[0] == '/':
		tag, s.opens, s.closes, s.depth = tag[1:], false, true, s.depth-1
	case last >= 0 && tag[last] == '/':
		tag, s.closes = tag[:last], true
	default:
		s.depth++
	}
	start, end := 0, 0
	for ; end < len(tag) && tag[end] > ' '; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	s.name, s.attributes = tag[start:end], tag[end:]
}

func (s *scanner) isStart(name string) bool { return s.opens && string(s.name) == name }
func (s *scanner) isEnd(name string) bool   { return s.closes && string(s.name) == name }

// nextAttribute splits off the first attribute, whose name loses any prefix. The name is empty if there is none.
func nextAttribute(attributes []byte) (name, value, rest []byte) {
	start, end := 0, 0
	for i, b := range attributes {
		switch {
		case b == '"' || b == '\'':
			length := 0
			for rest = attributes[i+1:]; length < len(rest) && rest[length] != b; {
				length++
			}
			return attributes[start:end], rest[:length], rest[min(length+1, len(rest)):]
		case b <= ' ' || b == '=':
		case b == ':':
			start, end = i+1, i+1
		default:
			if end != i {
				start = i
			}
			end = i + 1
		}
	}
	return nil, nil, nil
}

// attribute returns the value of one of the tag's attributes, or "".
func (s *scanner) attribute(wanted string) string {
	for name, value, rest := nextAttribute(s.attributes); len(name) > 0; name, value, rest = nextAttribute(rest) {
		if string(name) == wanted {
			return string(appendText(nil, value))
		}
	}
	return ""
}

// appendText appends the characters that some XML text stands for.
func appendText(out, text []byte) []byte {
	start := len(out)
	for len(text) > 0 {
		plain := 0
		for plain < len(text) && text[plain] != '&' && text[plain] != '\r' && text[plain] != '<' {
			plain++
		}
		out, text = append(out, text[:plain]...), text[plain:]
		switch {
		case len(text) == 0:
		case text[0] == '&':
			r, size := entity(text)
			out, text = utf8.AppendRune(out, r), text[size:]
		case text[0] == '\r':
			out, text = append(out, '\n'), bytes.TrimPrefix(text[1:], []byte("\n"))
		default:
			size := max(1, asideLength(text))
			if data, ok := bytes.CutPrefix(text[:size], []byte(cdataStart)); ok {
				out = append(out, bytes.TrimSuffix(data, []byte(cdataEnd))...)
			}
			text = text[size:]
		}
	}
	return out[:start+len(unescapeUnits(out[start:]))]
}

// entity reads a reference such as &amp; or &#10;. An ampersand that starts none is itself.
func entity(text []byte) (_ rune, size int) {
	name, _, found := bytes.Cut(text[1:min(len(text), 12)], []byte(";"))
	if i := slices.Index([]string{"amp", "lt", "gt", "quot", "apos"}, mem.Borrow(name)); found && i >= 0 {
		return rune(`&<>"'`[i]), len(name) + 2
	}
	if digits, ok := bytes.CutPrefix(name, []byte("#")); found && ok {
		base := 10
		if digits, ok = bytes.CutPrefix(digits, []byte("x")); ok {
			base = 16
		}
		if code, err := strconv.ParseUint(mem.Borrow(digits), base, 31); err == nil {
			return rune(code), len(name) + 2
		}
	}
	return '&', 1
}

const unitEscapeBytes = len("_x000D_")

// escapedUnit reads the way a workbook spells a UTF-16 unit that XML cannot hold.
func escapedUnit(text []byte) (rune, bool) {
	if len(text) < unitEscapeBytes || text[0] != '_' || text[1] != 'x' || text[unitEscapeBytes-1] != '_' {
		return 0, false
	}
	unit, err := strconv.ParseUint(mem.Borrow(text[2:unitEscapeBytes-1]), 16, 16)
	return rune(unit), err == nil
}

// unescapeUnits works in place.
func unescapeUnits(text []byte) []byte {
	if bytes.IndexByte(text, '_') < 0 {
		return text
	}
	out := text[:0]
	for len(text) > 0 {
		r, ok := escapedUnit(text)
		size := unitEscapeBytes
		if ok && utf16.IsSurrogate(r) {
			low, _ := escapedUnit(text[size:])
			r, size = utf16.DecodeRune(r, low), 2*size
			ok = r != utf8.RuneError
		}
		if ok {
			out, text = utf8.AppendRune(out, r), text[size:]
		} else {
			out, text = append(out, text[0]), text[1:]
		}
	}
	return out
}
