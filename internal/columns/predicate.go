package columns

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A Choice is the setting in which a predicate chooses columns.
type Choice struct {
	Scope
	// Default marks the columns that would be chosen without a predicate.
	Default []bool
	Warn    func(message string)
}

// A Predicate marks the columns that it chooses.
type Predicate func(Choice) ([]bool, error)

// where chooses the columns for which keep is true.
func where(keep func(table.Field) bool) Predicate {
	return func(c Choice) ([]bool, error) {
		chosen := make([]bool, len(c.Fields))
		for i, field := range c.Fields {
			chosen[i] = keep(field)
		}
		return chosen, nil
	}
}

// All chooses every column.
func All() Predicate { return where(func(table.Field) bool { return true }) }

// Among chooses the given columns, each of which must exist.
func Among(refs ...Ref) Predicate {
	return func(c Choice) ([]bool, error) {
		chosen := make([]bool, len(c.Fields))
		for _, ref := range refs {
			index, err := c.FindStored(ref)
			if err != nil {
				return nil, err
			}
			chosen[index] = true
		}
		return chosen, nil
	}
}

// Matching chooses the columns in whose name pattern is found.
func Matching(pattern *regexp.Regexp) Predicate {
	return where(func(field table.Field) bool { return pattern.MatchString(field.Name) })
}

// OfKind chooses the columns of one family of types.
func OfKind(kind value.Kind) Predicate {
	return func(c Choice) ([]bool, error) {
		chosen, err := where(func(field table.Field) bool { return value.Family(field.Type) == kind })(c)
		isInferred := func(field table.Field) bool { return field.Typing == table.Inferred }
		if !slices.Contains(chosen, true) && slices.ContainsFunc(c.Fields, isInferred) {
			c.Warn(fmt.Sprintf("no column of %s has the type selected: CSV columns are text unless --type gives them another", c.Table))
		}
		return chosen, err
	}
}

// Not chooses the columns that p does not.
func Not(p Predicate) Predicate {
	return func(c Choice) ([]bool, error) {
		chosen, err := p(c)
		for i := range chosen {
			chosen[i] = !chosen[i]
		}
		return chosen, err
	}
}

// Or chooses the columns that any of the predicates does.
func Or(predicates ...Predicate) Predicate {
	return func(c Choice) ([]bool, error) {
		chosen := make([]bool, len(c.Fields))
		for _, p := range predicates {
			some, err := p(c)
			if err != nil {
				return nil, err
			}
			for i := range chosen {
				chosen[i] = chosen[i] || some[i]
			}
		}
		return chosen, nil
	}
}

// And chooses the columns that all of the predicates do.
func And(predicates ...Predicate) Predicate {
	opposites := make([]Predicate, len(predicates))
	for i, p := range predicates {
		opposites[i] = Not(p)
	}
	return Not(Or(opposites...))
}

// Parse reads a selection as --left-select takes it. One that only leaves
// columns out starts from the default columns.
func Parse(text string) Predicate {
	return func(c Choice) ([]bool, error) {
		if c.Has(text) {
			return Among(Named(text))(c)
		}
		var wanted, unwanted []Predicate
		for _, item := range split(text, ',') {
			list := &wanted
			if rest, ok := strings.CutPrefix(strings.TrimSpace(item), "!"); ok && !c.Has(item) {
				list, item = &unwanted, rest
			}
			p, err := parseItem(item, c.Scope)
			if err != nil {
				return nil, err
			}
			*list = append(*list, p)
		}
		if wanted == nil {
			wanted = append(wanted, func(c Choice) ([]bool, error) { return c.Default, nil })
		}
		return And(Or(wanted...), Not(Or(unwanted...)))(c)
	}
}

var kinds = map[string]value.Kind{
	"text": value.Text, "binary": value.Binary, "number": value.Number, "boolean": value.Boolean, "date": value.Date,
	"time": value.Time, "timestamp": value.Timestamp, "duration": value.Duration, "nested": value.Nested,
}

func parseItem(item string, scope Scope) (Predicate, error) {
	text := strings.TrimSpace(item)
	_, quoted := unquote(text)
	kindName, isKind := strings.CutPrefix(text, "type:")
	switch {
	case quoted || scope.Has(item):
	case isKind:
		if kind, ok := kinds[kindName]; ok {
			return OfKind(kind), nil
		}
		return nil, fault.Request("cannot select %q: the types are text, binary, number, boolean, date, time, timestamp, duration and nested", text)
	case len(text) > 1 && text[0] == '/' && text[len(text)-1] == '/':
		return parsePattern(text, text[1:len(text)-1])
	case strings.ContainsAny(text, "*?"):
		return parsePattern(text, "(?s)^"+strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(text))+"$")
	}
	return Among(Typed(item)), nil
}

func parsePattern(item, expression string) (Predicate, error) {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, fault.Request("cannot select %s: %w", item, err)
	}
	return func(c Choice) ([]bool, error) {
		chosen, err := Matching(pattern)(c)
		if !slices.Contains(chosen, true) {
			c.Warn(fmt.Sprintf("no column of %s fits %s", c.Table, item))
		}
		return chosen, err
	}, nil
}
