package plan

import (
	"slices"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/table"
)

// An Operation is one use of the matcher.
type Operation uint8

// The operations.
const (
	Join Operation = iota
	Append
	Update
	CoGroup
	Intersect
	Subtract
)

func (o Operation) String() string {
	return [...]string{"join", "append", "update", "cogroup", "intersect", "subtract"}[o]
}

// Title says what the plan does, as a report heads it.
func (p *Plan) Title() string {
	if p.Operation == Join {
		return p.Kind.String() + " join"
	}
	return p.Operation.String()
}

// checkOptions refuses an option that the operation would ignore.
func (p *Plan) checkOptions() error {
	shape := p.Shape
	wholeRows := p.Operation == Intersect || p.Operation == Subtract && len(p.On) == 0 && p.Condition == nil
	for _, option := range []struct {
		name  string
		given bool
		users []Operation
	}{
		{"--how", p.Kind != Inner, []Operation{Join}},
		{"a selection, --keys-first or --indicator", shape.Select[table.Left] != nil || shape.Select[table.Right] != nil || shape.KeysFirst || shape.Indicator != "", []Operation{Join}},
		{"a prefix", shape.Prefix != [2]string{}, []Operation{Join}},
		{"--on", len(p.On) > 0, []Operation{Join, Append, Update, CoGroup, Subtract}},
		{"a condition", p.Condition != nil, []Operation{Join, Append, Update, Subtract}},
		{"--match", p.Pick != match.All, []Operation{Join, Append, Update}},
		{"--columns or --as", p.Lookup.Columns != nil || p.Lookup.As != nil, []Operation{Append}},
		{"--only-missing", p.Lookup.OnlyMissing, []Operation{Update}},
		{"--expect", p.Guards.AtMostOne != [2]bool{} && (wholeRows || p.Operation == CoGroup), nil},
		{"--all", p.KeepDuplicates, []Operation{Intersect, Subtract}},
	} {
		if option.given && !slices.Contains(option.users, p.Operation) {
			return fault.Request("%s does not take %s", p.Operation, option.name)
		}
	}
	p.ComparesWholeRows = wholeRows
	return nil
}
