// Package plan checks a request against the schemas of two tables, once, and
// fixes how keys compare, which columns come out, and every error that needs no rows.
package plan

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/condition"
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/table"
)

// A Request is a join as the user asked for it. Arrays of two are indexed by table.Side.
type Request struct {
	Operation  Operation
	Kind       Kind
	On         []KeyList
	Where      condition.Request
	Equality   equality.Options
	NullsEqual bool
	Pick       match.Pick
	Shape      Shape
	Guards     Guards
	Lookup     Lookup
	// Endless says that the join sees a stream, or some of one, so nothing can be concluded about all of a side's rows.
	Endless bool
	// KeepDuplicates makes a set operation count equal rows, as SQL's ALL does.
	KeepDuplicates bool
}

// A KeyList gives key pairs once the tables are known.
type KeyList func(left, right columns.Scope) ([]columns.Pair, error)

// Guards are what the user expects of the result.
type Guards struct {
	// AtMostOne says that no row of the other side may match two rows of this one.
	AtMostOne [2]bool
	// AllMatch says that every row of this side must match.
	AllMatch [2]bool
	// MaxRows, if set, limits the result.
	MaxRows *int64
}

// A Plan is a request that fits its tables.
type Plan struct {
	Request
	Inputs [2]table.Description
	Keys   []Key
	// Condition is nil for a join on keys alone.
	Condition *condition.Compiled
	// Schema describes the result, and Origins says where each of its columns comes from.
	Schema   table.Schema
	Origins  []Origin
	Warnings []string

	Conflicts Conflicts
	// NeedsEqualRows says that rows pair by their numbers only because no key was given.
	NeedsEqualRows bool
	// ComparesWholeRows says that the plan is a set operation.
	ComparesWholeRows bool
}

// A Key is a pair of columns that must be equal.
type Key struct {
	// Columns are indexes, or columns.RowNumber.
	Columns [2]int
	Fields  [2]table.Field
	Rule    equality.Rule
}

// Reader returns what reads one side of the key.
func (k Key) Reader(side table.Side) equality.Reader {
	return [2]equality.Reader{k.Rule.Left, k.Rule.Right}[side]
}

// New checks request against two tables.
func New(request Request, left, right table.Description) (*Plan, error) {
	p := &Plan{Request: request, Inputs: [2]table.Description{left, right}}
	shape := map[Operation]func() error{
		Join: p.shape, Append: p.planAppend, Update: p.planUpdate, CoGroup: p.planCoGroup, Intersect: p.planSet, Subtract: p.planSet,
	}[p.Operation]
	for _, step := range []func() error{p.resolveKeys, p.resolveCondition, p.checkOptions, p.defaultKeys, shape} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// scope returns where the names of one side are looked up.
func (p *Plan) scope(side table.Side) columns.Scope {
	return columns.ScopeOf(p.Inputs[side], p.Equality.Strict)
}

// Field describes the input column that a cell comes from.
func (p *Plan) Field(cell Cell) table.Field {
	if cell.Index == columns.RowNumber {
		return table.Field{Field: arrow.Field{Name: "@id", Type: arrow.PrimitiveTypes.Int64}}
	}
	return p.Inputs[cell.From].Schema.Fields[cell.Index]
}

func (p *Plan) warn(message string) { p.Warnings = append(p.Warnings, message) }

func (p *Plan) resolveKeys() error {
	for _, list := range p.On {
		pairs, err := list(p.scope(table.Left), p.scope(table.Right))
		if err != nil {
			return err
		}
		for _, pair := range pairs {
			key, err := p.resolveKey(pair)
			if err != nil {
				return err
			}
			p.Keys = append(p.Keys, key)
		}
	}
	return nil
}

func (p *Plan) resolveKey(pair columns.Pair) (key Key, err error) {
	var operands [2]equality.Operand
	for _, side := range table.Sides {
		if key.Columns[side], err = p.scope(side).Find(pair[side]); err != nil {
			return key, p.withKeyAdvice(err, pair, side)
		}
		key.Fields[side] = p.Field(Cell{From: From(side), Index: key.Columns[side]})
		operands[side] = equality.Operand{Table: p.Inputs[side].Name, Field: key.Fields[side]}
	}
	if err := p.sameSystem(key.Fields[table.Left], key.Fields[table.Right]); err != nil {
		return key, err
	}
	if key.Columns[table.Left] == columns.RowNumber || key.Columns[table.Right] == columns.RowNumber {
		p.warnOfStoredIDs(key)
	}
	key.Rule, err = equality.NewRule(operands[table.Left], operands[table.Right], p.Equality)
	return key, err
}

func (p *Plan) sameSystem(left, right table.Field) error {
	return geo.CheckSameSystem(left, p.Inputs[table.Left].Name, right, p.Inputs[table.Right].Name)
}

// warnOfStoredIDs is for features, such as a Shapefile's, whose ids can be kept only as a column.
func (p *Plan) warnOfStoredIDs(key Key) {
	for _, side := range table.Sides {
		if key.Columns[side] == columns.RowNumber && geo.Primary(p.Inputs[side].Schema.Fields) >= 0 && p.scope(side).Has("id") {
			p.warn(fmt.Sprintf(`%s has no feature ids, so @id is its row number: to use its column "id", name that`, p.Inputs[side].Name))
		}
	}
}

func (p *Plan) resolveCondition() (err error) {
	p.Condition, err = condition.Compile(p.Where, p.Inputs, p.Equality)
	switch {
	case err != nil:
		return err
	case p.Condition != nil && p.Condition.Ranks && p.Pick != match.All:
		return fault.Request("--match, --asof and --nearest each pick among a row's candidates: use one of them")
	}
	return nil
}

func (p *Plan) defaultKeys() error {
	switch {
	case p.Condition != nil || len(p.Keys) > 0 || p.Kind == Cross:
		return nil
	case p.ComparesWholeRows:
		return p.pairByName()
	case p.Operation == Append:
		return p.pairByID()
	case p.Operation == Join:
		return p.NoCondition("--how cross would pair every row with every row")
	}
	return p.NoCondition(p.Operation.String() + " needs one")
}

// sharedNames returns the first few names that both tables have.
func (p *Plan) sharedNames() (shared []string) {
	for _, name := range p.Inputs[table.Left].Schema.Names() {
		if len(shared) < 4 && p.scope(table.Right).Has(name) {
			shared = append(shared, name)
		}
	}
	return shared
}

// NoCondition returns the error for a request without a key, which suggests some.
func (p *Plan) NoCondition(aside string) error {
	shared := p.sharedNames()
	var flags []string
	for _, name := range shared {
		flags = append(flags, "--on "+columns.ShellWord(columns.Spell(name)))
	}
	advice := "they share no column name, so pair two with --on LEFT=RIGHT"
	if len(shared) > 0 {
		advice = "try " + strings.Join(flags, " or ")
	}
	return &fault.ColumnError{Kind: fault.ErrColumnDoesNotExist, Suggestions: shared, Message: fmt.Sprintf(
		"no key or condition to join %s and %s on: %s (%s; tenon explain ranks likely keys)",
		p.Inputs[table.Left].Name, p.Inputs[table.Right].Name, advice, aside)}
}
