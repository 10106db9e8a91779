package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	nameToken // in double quotes
	referenceToken
	numberToken
	stringToken
	symbolToken
)

type token struct {
	kind tokenKind
	text string
	at   int
}

// symbols has each one before its prefixes.
var symbols = []string{"<>", "!=", "<=", ">=", "==", "||", "::", "=", "<", ">", "+", "-", "*", "/", "%", "(", ")", ",", "."}

// reserved words name a column only in quotes or after left. or right.
var reserved = []string{
	"and", "or", "not", "between", "in", "like", "is", "null", "true", "false", "case", "when", "then", "else",
}

func isReserved(word string) bool { return slices.Contains(reserved, strings.ToLower(word)) }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func startsWord(r rune) bool { return r == '_' || unicode.IsLetter(r) }

func continuesWord(r rune) bool { return startsWord(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// span returns the length of the prefix of s whose characters are all accepted.
func span(s string, accept func(rune) bool) int {
	return len(s) - len(strings.TrimLeftFunc(s, accept))
}

// advance reads the next token. After an error there are no more.
func (p *parser) advance() {
	p.next += span(p.source[p.next:], unicode.IsSpace)
	p.token = token{at: p.next}
	if rest := p.source[p.next:]; rest != "" && p.err == nil {
		kind, text, length := p.scan(rest)
		if p.err == nil {
			p.kind, p.text = kind, text
			p.next += length
		}
	}
}

func (p *parser) scan(rest string) (kind tokenKind, text string, length int) {
	switch first, _ := utf8.DecodeRuneInString(rest); {
	case startsWord(first):
		kind, length = wordToken, span(rest, continuesWord)
	case first == '@' && span(rest[1:], continuesWord) > 0:
		kind, length = referenceToken, 1+span(rest[1:], continuesWord)
	case isDigit(first), first == '.' && span(rest[1:], isDigit) > 0:
		kind, length = numberToken, numberLength(rest)
		if unit := span(rest[length:], continuesWord); unit > 0 {
			p.fail(p.next, `%s is not a number: write a length of time as interval '5 minutes', and a column's name in "double quotes"`, rest[:length+unit])
		}
	case first == '\'':
		text, length = p.quoted(rest)
		return stringToken, text, length
	case first == '"':
		text, length = p.quoted(rest)
		return nameToken, text, length
	default:
		found := slices.IndexFunc(symbols, func(symbol string) bool { return strings.HasPrefix(rest, symbol) })
		if found < 0 {
			p.fail(p.next, `%q has no meaning here: text goes in 'single quotes', and an odd column name in "double quotes"`, first)
			return endToken, "", 0
		}
		kind, length = symbolToken, len(symbols[found])
	}
	return kind, rest[:length], length
}

func numberLength(s string) int {
	n := span(s, isDigit)
	if strings.HasPrefix(s[n:], ".") {
		n += 1 + span(s[n+1:], isDigit)
	}
	if n+1 < len(s) && s[n]|0x20 == 'e' {
		digits := n + 1
		if s[digits] == '+' || s[digits] == '-' {
			digits++
		}
		if count := span(s[digits:], isDigit); count > 0 {
			return digits + count
		}
	}
	return n
}

// quoted reads up to the quote that rest starts with. Inside, two of it stand for one.
func (p *parser) quoted(rest string) (text string, length int) {
	quote := rest[:1]
	for length = 1; ; length++ {
		found := strings.Index(rest[length:], quote)
		if found < 0 {
			p.fail(p.next, "this quote is never closed")
			return "", 0
		}
		if length += found + 1; !strings.HasPrefix(rest[length:], quote) {
			return strings.ReplaceAll(rest[1:length-1], quote+quote, quote), length
		}
	}
}

// sees reports whether the next token is the given keyword or symbol.
func (p *parser) sees(text string) bool {
	return (p.kind == wordToken || p.kind == symbolToken) && strings.ToLower(p.text) == text
}

func (p *parser) accept(text string) bool {
	seen := p.sees(text)
	if seen {
		p.advance()
	}
	return seen
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(`"` + text + `"`)
	}
}

func (p *parser) expected(what string) {
	if p.kind == endToken {
		p.fail(p.at, "the expression ends where %s should follow", what)
	} else {
		p.fail(p.at, "expected %s but found %.40q", what, p.source[p.at:p.next])
	}
}
