package columns

import (
	"strings"

	"github.com/tenon/tenon/internal/fault"
)

// A Pair is a key: a column of the left table and one of the right.
type Pair [2]Ref

// ParsePairs reads keys as --on takes them: "id", "customer=id", "a,b=c". A
// name with a comma or = in it goes in double quotes, unless it is the only key.
func ParsePairs(text string, left, right Scope) ([]Pair, error) {
	if left.Has(text) && right.Has(text) {
		return []Pair{{Named(text), Named(text)}}, nil
	}
	for at, r := range text {
		if r == '=' && left.Has(text[:at]) && right.Has(text[at+1:]) {
			return []Pair{{Named(text[:at]), Named(text[at+1:])}}, nil
		}
	}
	var pairs []Pair
	for _, item := range split(text, ',') {
		names := split(item, '=')
		first, last := names[0], names[len(names)-1]
		if len(names) > 2 || strings.TrimSpace(first) == "" || strings.TrimSpace(last) == "" {
			return nil, fault.Request(`cannot read the keys %q: write NAME or LEFT=RIGHT, with commas between keys and "quotes" round an odd name`, text)
		}
		pairs = append(pairs, Pair{Typed(first), Typed(last)})
	}
	return pairs, nil
}

// ParseList reads a comma list of columns.
func ParseList(text string, scope Scope) []Ref {
	if scope.Has(text) {
		return []Ref{Named(text)}
	}
	var refs []Ref
	for _, item := range split(text, ',') {
		refs = append(refs, Typed(item))
	}
	return refs
}

// Names reads a comma list of new names.
func Names(text string) []string {
	names := split(text, ',')
	for i, name := range names {
		names[i], _ = unquote(name)
	}
	return names
}

// split cuts text at each separator that is outside a name in double quotes or a /pattern/.
func split(text string, separator byte) (items []string) {
	start, closer := 0, byte(0)
	for at := range len(text) {
		switch b := text[at]; {
		case closer != 0:
			if b == closer && (b == '"' || text[at-1] != '\\') {
				closer = 0
			}
		case b == separator:
			items, start = append(items, text[start:at]), at+1
		case b == '"' && (at == start || strings.IndexByte(`"=! `, text[at-1]) >= 0),
			b == '/' && strings.Trim(text[start:at], "! ") == "":
			if strings.IndexByte(text[at+1:], b) >= 0 {
				closer = b
			}
		}
	}
	return append(items, text[start:])
}

func unquote(text string) (string, bool) {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text, false
	}
	return strings.ReplaceAll(text[1:len(text)-1], `""`, `"`), true
}
