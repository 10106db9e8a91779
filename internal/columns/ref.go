// Package columns finds the columns that a user means: by name, by position or by predicate.
package columns

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
)

// A Scope is the table that names are looked up in.
type Scope struct {
	Table  string
	Fields []table.Field
	// Strict turns off matching apart from case and surrounding spaces.
	Strict bool
}

// ScopeOf returns the scope of a table.
func ScopeOf(d table.Description, strict bool) Scope { return Scope{d.Name, d.Schema.Fields, strict} }

type refKind uint8

const (
	byName refKind = iota
	byPosition
	byID
	asTyped // a name, unless no column bears it and it is @1 or @id
)

// A Ref refers to one column.
type Ref struct {
	kind     refKind
	name     string
	position int
}

// Named refers to a column by its name.
func Named(name string) Ref { return Ref{name: name} }

// At refers to a column by its position, counted from 0.
func At(position int) Ref { return Ref{kind: byPosition, position: position} }

// ID refers to the feature id or, in a table without one, the row number.
func ID() Ref { return Ref{kind: byID} }

// Typed refers to a column as a command line does: a name, a name in double quotes, @1 or @id.
func Typed(text string) Ref { return Ref{kind: asTyped, name: text} }

func (r Ref) String() string {
	switch r.kind {
	case byPosition:
		return "@" + strconv.Itoa(r.position+1)
	case byID:
		return "@id"
	default:
		return r.name
	}
}

// RowNumber is the index that Find gives the id of a table without feature ids.
const RowNumber = -1

// Find returns the index of a column.
func (s Scope) Find(r Ref) (int, error) {
	switch r = s.interpret(r); r.kind {
	case byID:
		return slices.IndexFunc(s.Fields, func(f table.Field) bool { return f.Role == table.FeatureID }), nil
	case byPosition:
		if r.position < 0 || r.position >= len(s.Fields) {
			return 0, s.missing(r, nil, fmt.Sprintf("%s has no column %s: its columns are @1 to @%d", s.Table, r, len(s.Fields)))
		}
		return r.position, nil
	default:
		return s.findName(r)
	}
}

// FindStored is Find where the row number will not do.
func (s Scope) FindStored(r Ref) (int, error) {
	index, err := s.Find(r)
	if err == nil && index == RowNumber {
		err = s.missing(r, nil, s.Table+" has no feature ids, and its row numbers serve only as keys")
	}
	return index, err
}

func (s Scope) interpret(r Ref) Ref {
	if r.kind != asTyped {
		return r
	}
	if s.Has(r.name) {
		return Named(r.name)
	}
	text := strings.TrimSpace(r.name)
	if name, ok := unquote(text); ok {
		return Named(name)
	}
	if text == "@id" {
		return ID()
	}
	if digits, ok := strings.CutPrefix(text, "@"); ok {
		if position, err := strconv.Atoi(digits); err == nil {
			return At(position - 1)
		}
	}
	return Named(r.name)
}

// Has reports whether a name matches any column.
func (s Scope) Has(name string) bool { return len(s.matching(name)) > 0 }

func loose(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func (s Scope) matching(name string) []int {
	var exact, near []int
	for i, field := range s.Fields {
		if field.Name == name {
			exact = append(exact, i)
		} else if !s.Strict && strings.EqualFold(strings.TrimSpace(field.Name), strings.TrimSpace(name)) {
			near = append(near, i)
		}
	}
	if exact != nil {
		return exact
	}
	return near
}

func (s Scope) findName(r Ref) (int, error) {
	found := s.matching(r.name)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return 0, &fault.ColumnError{Kind: fault.ErrDuplicatedColumns, Table: s.Table, Columns: []string{r.name}, Message: fmt.Sprintf(
			"%s has several columns called %q: pick one by position, such as %s or %s", s.Table, r.name, At(found[0]), At(found[1]))}
	}
	nearest := s.nearest(r.name)
	return 0, s.missing(r, nearest, fmt.Sprintf("%s has no column %q; the nearest names are %s", s.Table, r.name, List(nearest)))
}

func (s Scope) missing(r Ref, suggestions []string, message string) error {
	return &fault.ColumnError{Kind: fault.ErrColumnDoesNotExist, Table: s.Table, Columns: []string{r.String()}, Suggestions: suggestions, Message: message}
}

// nearest returns the few names most like name, best first.
func (s Scope) nearest(name string) []string {
	const most, compared = 4, 200
	clip := func(name string) string { name = loose(name); return name[:min(len(name), compared)] }
	names, distance := table.Schema{Fields: s.Fields}.Names(), map[string]float64{}
	for _, candidate := range names {
		a, b := clip(name), clip(candidate)
		distance[candidate] = float64(levenshtein.ComputeDistance(a, b)) / float64(max(len(a), len(b), 1))
		if strings.Contains(a, b) || strings.Contains(b, a) {
			distance[candidate] /= 2
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return names[:min(len(names), most)]
}

// List quotes names for a message.
func List(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%.80q", name)
	}
	return strings.Join(quoted, ", ")
}

// Spell returns a name as Typed and the list parsers read it back.
func Spell(name string) string {
	plain := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-. ", r) }
	if name != "" && strings.TrimFunc(name, plain) == "" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// ShellWord returns text as one word of a POSIX shell.
func ShellWord(text string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.,=@/:+", r)
	}
	if text != "" && strings.TrimFunc(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
