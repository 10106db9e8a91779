package windowed

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/window"
)

// Timing says which rows are near enough in time to meet.
type Timing struct {
	Time plan.KeyList `json:"-"`
	// Window is as window.Parse reads it.
	Window *string
	Within *time.Duration

	columns [2]int
	scheme  window.Scheme
}

// IsSet reports that time plays a part.
func (t *Timing) IsSet() bool { return t.Time != nil || t.Window != nil || t.Within != nil }

// Columns returns each side's column of times, once Plan has found them.
func (t *Timing) Columns() [2]int { return t.columns }

// ParseLength reads a length of time, such as 90s, 1h30m or 2d.
func ParseLength(text string) (time.Duration, error) {
	if length, err := time.ParseDuration(text); err == nil {
		return length, nil
	}
	length, verdict := value.ParseDuration([]byte(text))
	if verdict != value.OK {
		return 0, fault.Request("%q is not a length of time: write one such as 500ms, 10s, 5m, 1h or 7d", text)
	}
	return length, nil
}

// Plan checks a request with its timing. With Within, the plan is all that finite inputs need.
func Plan(request plan.Request, t *Timing, inputs [2]table.Description) (*plan.Plan, error) {
	if err := t.resolve(request, inputs); err != nil {
		return nil, err
	}
	if t.Within != nil {
		if op := request.Operation; op == plan.CoGroup || op == plan.Intersect || op == plan.Subtract && len(request.On) == 0 {
			return nil, fault.Request("--within pairs rows one by one, and %s works on groups of equal rows: use --window, such as session:%v", op, *t.Within)
		}
		request.Where.Conditions = append(slices.Clip(request.Where.Conditions), t.band(inputs))
	}
	p, err := plan.New(request, inputs[table.Left], inputs[table.Right])
	if err != nil {
		return nil, err
	}
	if NumbersRows(p) {
		return nil, fault.Request("row numbers cannot be keys together with --time")
	}
	return p, nil
}

// NumbersRows reports that a key is the row number.
func NumbersRows(p *plan.Plan) bool {
	return slices.ContainsFunc(p.Keys, func(k plan.Key) bool { return slices.Contains(k.Columns[:], columns.RowNumber) })
}

const longestWithin = 50 * 365 * 24 * time.Hour

func (t *Timing) resolve(request plan.Request, inputs [2]table.Description) (err error) {
	switch {
	case request.Operation == plan.Append || request.Operation == plan.Update:
		return fault.Request("%s does not take --time, --window or --within", request.Operation)
	case t.Time == nil:
		return fault.Request("--window and --within need the column that holds each row's time: add --time COLUMN, or --time LEFT=RIGHT")
	case (t.Window == nil) == (t.Within == nil):
		return fault.Request("--time takes one of --window, such as fixed:1m, and --within, such as 10s")
	case t.Window != nil:
		t.scheme, err = window.Parse(*t.Window, request.Equality.Zone, ParseLength)
	case *t.Within < 0 || *t.Within > longestWithin:
		return fault.Request("--within is %v: it must be from 0s to 50 years", *t.Within)
	default:
		// As in a session, any row behind the watermark is late. A right row is needed for twice the distance.
		t.scheme, err = window.Sessions(2**t.Within + 1)
	}
	if err != nil {
		return err
	}
	return t.findColumns(inputs, request.Equality.Strict)
}

func (t *Timing) findColumns(inputs [2]table.Description, strict bool) error {
	scopes := [2]columns.Scope{columns.ScopeOf(inputs[table.Left], strict), columns.ScopeOf(inputs[table.Right], strict)}
	pairs, err := t.Time(scopes[table.Left], scopes[table.Right])
	if err != nil {
		return err
	}
	if len(pairs) != 1 {
		return fault.Request("--time takes one column, or LEFT=RIGHT")
	}
	for side, scope := range scopes {
		if t.columns[side], err = scope.FindStored(pairs[0][side]); err != nil {
			return err
		}
		field := scope.Fields[t.columns[side]]
		if !slices.Contains([]value.Kind{value.Text, value.Timestamp, value.Date, value.Null}, value.Family(field.Type)) {
			return &fault.ColumnError{Kind: fault.ErrWrongColumnType, Table: scope.Table, Columns: []string{field.Name}, Message: fmt.Sprintf(
				"%q in %s is %s, not a time: %s", field.Name, scope.Table, value.Describe(field.Type), epochRemedy(field.Name))}
		}
	}
	return nil
}

func epochRemedy(column string) string {
	return fmt.Sprintf("if it counts from 1970, add --type %s or epoch_ms", columns.ShellWord(column+"=epoch_s"))
}

func (t *Timing) band(inputs [2]table.Description) string {
	name := func(side table.Side) string {
		return side.String() + `."` + strings.ReplaceAll(inputs[side].Schema.Fields[t.columns[side]].Name, `"`, `""`) + `"`
	}
	distance := fmt.Sprintf("interval '%d.%09d seconds'", *t.Within/time.Second, *t.Within%time.Second)
	return fmt.Sprintf("%s between %s - %s and %[2]s + %[3]s", name(table.Right), name(table.Left), distance)
}

// A made column is one that a side has besides its input's, whose columns it follows.
type made int

const (
	windowStart made = iota
	windowEnd
	// keyless is 0 for a row that has its key, and otherwise differs by side.
	keyless
	// serial tells a held row from all others.
	serial
)

var boundType = &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "UTC"}

func (m made) field() table.Field {
	if m <= windowEnd {
		return table.Field{Field: arrow.Field{Name: [...]string{"window_start", "window_end"}[m], Type: boundType}}
	}
	return table.Field{Field: arrow.Field{Name: "window", Type: arrow.PrimitiveTypes.Int64}}
}

func (s *side) cell(m made) plan.Cell {
	return plan.Cell{From: plan.From(s.which), Index: s.width() + int(m)}
}

// withWindows returns the plan with the window's bounds in front, and its start as a
// further key. That is enough for sessions too, since those of one key never start together.
func (j *Join) withWindows(original *plan.Plan) (*plan.Plan, error) {
	p, left, right := *original, j.sides[table.Left], j.sides[table.Right]
	keys := []made{windowStart}
	if j.groupsMissing {
		p.NullsEqual, keys = true, append(keys, keyless)
	}
	for _, m := range keys {
		operand := equality.Operand{Field: m.field()}
		rule, err := equality.NewRule(operand, operand, equality.Options{})
		if err != nil {
			return nil, err
		}
		p.Keys = append(slices.Clip(p.Keys), plan.Key{Columns: [2]int{left.cell(m).Index, right.cell(m).Index}, Fields: [2]table.Field{m.field(), m.field()}, Rule: rule})
	}
	for _, m := range []made{windowEnd, windowStart} {
		p.Origins = slices.Concat([]plan.Origin{{Cell: left.cell(m), RightOnly: right.cell(m)}}, p.Origins)
		p.Schema.Fields = slices.Concat([]table.Field{m.field()}, p.Schema.Fields)
	}
	p.Schema.Nameless = false
	for i, name := range table.UniqueNames(p.Schema.Names()) {
		if old := p.Schema.Fields[i].Name; name != old {
			if p.Equality.Strict {
				return nil, &fault.ColumnError{Kind: fault.ErrDuplicatedColumns, Columns: []string{old}, Message: fmt.Sprintf(
					"the result would have more than one column called %q, since the window's bounds come first: give its side a prefix", old)}
			}
			p.Schema.Fields[i].Name = name
			p.Warnings = append(slices.Clip(p.Warnings), fmt.Sprintf("the window's bounds come first, so wrote the later %q as %q", old, name))
		}
	}
	return &p, nil
}
