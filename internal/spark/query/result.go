package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/remote"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A step is one join of a chain.
type step struct {
	remote.Step
	session *Session
	number  int
	sides   [2]*side
	// clause is nil for a join on keys alone.
	clause *clause
	// lists are a cogroup's.
	lists [2]column
}

// Combine returns the result of a step. It reads rows only if a condition needs them to tell what its text holds.
func (s *Session) Combine(request remote.Step) (table.Source, error) {
	st := &step{Step: request, session: s, number: len(s.steps) + 1}
	s.steps = append(s.steps, st)
	for _, which := range table.Sides {
		input, err := relationOf(request.Inputs[which])
		if err != nil {
			return nil, err
		}
		if st.sides[which], err = st.newSide(which, input); err != nil {
			return nil, err
		}
	}
	if err := st.checkRequest(); err != nil {
		return nil, err
	}
	if st.Plan.Condition != nil {
		if err := st.bindCondition(); err != nil {
			return nil, err
		}
	}
	if st.Windows != nil {
		st.addWindows()
	}
	return st.result()
}

func (st *step) checkRequest() error {
	for _, path := range st.Unmatched {
		if _, err := st.session.destination(path, ""); err != nil {
			return err
		}
	}
	// A lookup with no condition finds out whether the choice matters.
	if st.Plan.Pick == match.Last || st.Plan.Pick == match.First && st.Plan.Conflicts == plan.IgnoreConflicts && !st.ranksByRequest() {
		return st.sides[table.Right].input.needsOrder("the choice of a first or last match")
	}
	return nil
}

func (st *step) ranksByRequest() bool { return st.Plan.Condition != nil && st.Plan.Condition.Ranks }

// shaped returns the plan that has the result's columns.
func (st *step) shaped() *plan.Plan {
	if st.Windows != nil {
		return st.Windows.Plan
	}
	return st.Plan
}

func (st *step) result() (*relation, error) {
	p, left, right := st.shaped(), st.sides[table.Left].input, st.sides[table.Right].input
	r := &relation{
		session: st.session, name: left.name + "+" + right.name,
		rows: numbered("result", st.number), nameless: p.Schema.Nameless, unordered: isUnordered(left, right),
	}
	r.locate = func(sql.Expr) sql.Expr { return sql.Text(r.name) }
	var from sql.Expr
	switch {
	case p.Operation == plan.CoGroup:
		from, st.lists = st.groups()
	case p.ComparesWholeRows:
		from = st.setRows()
	default:
		from = st.pairs(p.Kind)
	}
	var s selection
	s.add("place", st.place())
	for i, origin := range p.Origins {
		c, err := st.output(origin, p.Schema.Fields[i])
		if err != nil {
			return nil, err
		}
		c = c.selectedAs(numbered("v", i), &s)
		if origin.Cell.From == plan.FromDistance && c.Typing == table.Inferred {
			c.evidence = []*evidence{st.distanceEvidence(r.rows, c.value)}
		}
		r.columns = append(r.columns, c)
	}
	st.session.define(r.rows, s.from(from))
	return r, nil
}

// hasRightOnly reports that some rows of the result may have no left row.
func (st *step) hasRightOnly() bool {
	return st.Plan.Kind.Pads(table.Right) || st.Plan.Operation == plan.CoGroup
}

// place orders the result as the local engine does.
func (st *step) place() sql.Expr {
	var part, n selection
	if st.Windows != nil {
		for _, bound := range []sql.Expr{"end", "start"} {
			if st.hasRightOnly() {
				part.add("window_"+bound, sql.F("coalesce(l_$1, r_$1)", bound))
			} else {
				part.add("window_"+bound, "l_"+bound)
			}
		}
	}
	part.add("right_only", "l_in IS NULL")
	part.add("of_left", "l_place.part")
	n.add("of_left", "l_place.n")
	if !st.Plan.Kind.Filters() {
		if st.ranks() && st.clause.AsOf == nil {
			n.add("score", sql.When("l_in AND r_in", st.clause.score))
		}
		n.add("of_right", "r_place")
	}
	return sql.F("struct($1 AS part, $2 AS n)", part.asStruct(), n.asStruct())
}

func (st *step) output(origin plan.Origin, field table.Field) (column, error) {
	c, err := st.cell(origin.Cell, field)
	if err != nil || !st.hasRightOnly() || origin.RightOnly == origin.Cell || origin.RightOnly.From == plan.FromNowhere {
		return c, err
	}
	other, err := st.cell(origin.RightOnly, field)
	c = either("l_in", c, other)
	if isKey := origin.Cell.Index < len(st.sides[table.Left].input.columns); isKey && st.Windows != nil && st.Plan.Operation == plan.CoGroup && !st.Plan.NullsEqual {
		c = c.eachForm(func(form, _ sql.Expr) sql.Expr { return sql.When("NOT coalesce(l_missing, r_missing)", form) })
	}
	return c, err
}

func (st *step) cell(cell plan.Cell, field table.Field) (column, error) {
	switch cell.From {
	case plan.FromLeft, plan.FromRight:
		return st.sides[cell.From].converted(cell.Index, field)
	case plan.FromEither:
		left, err := st.sides[table.Left].converted(cell.Index, field)
		right, rightErr := st.sides[table.Right].converted(cell.RightIndex, field)
		takesRight := st.sides[table.Right].column(cell.RightIndex).value + " IS NOT NULL"
		if st.Plan.Lookup.OnlyMissing {
			takesRight += " AND " + st.sides[table.Left].column(cell.Index).value + " IS NULL"
		}
		return either(takesRight, right, left), cmp.Or(err, rightErr)
	case plan.FromGroup:
		list := st.lists[cell.Index]
		list.Field = field
		return list, nil
	case plan.FromDistance:
		return column{Field: field, value: sql.When("l_in AND r_in", sql.Measured(st.clause.Distance, st.clause.distance, field.Type))}, nil
	}
	if st.Plan.Kind.Filters() {
		return column{Field: field, value: map[plan.Kind]sql.Expr{plan.Semi: "'both'", plan.Anti: "'left'"}[st.Plan.Kind]}, nil
	}
	return column{Field: field, value: "CASE WHEN l_in AND r_in THEN 'both' WHEN l_in THEN 'left' ELSE 'right' END"}, nil
}

func (st *step) distanceEvidence(rows, cell sql.Expr) *evidence {
	switch n := st.clause.Distance; {
	case n.Type.Kind != eval.Decimal:
		return &evidence{fits: value.FitsOfType(n.Field("").Type)}
	case st.clause.distance.Scale > 0:
		return &evidence{value.FitsOfType(arrow.PrimitiveTypes.Float64), rows, cell}
	}
	return &evidence{value.FitsAll, rows, cell}
}

func ownType(c column) arrow.DataType { return c.Type }

// converted returns one of the side's columns as a column of the result, whose type holds its values.
func (s *side) converted(index int, to table.Field) (column, error) {
	c := s.column(index)
	from := c.Field
	if to.Typing != table.Inferred {
		c.evidence = nil
	} else if from.Typing != table.Inferred {
		c.evidence = []*evidence{{fits: value.FitsOfType(from.Type)}}
	}
	if !arrow.TypeEqual(from.Type, to.Type) {
		if sql.TypeName(to.Type) == "" {
			return c, sql.Refusal("%q would need the type %s to hold both sides' values: give them one with --type", to.Name, value.Describe(to.Type))
		}
		if c.text = c.asCSV(); value.Family(to.Type) != value.Text {
			c.token, c.someTokens = "", false
		}
		switch {
		case value.Family(to.Type) == value.Text:
			c.value, c.isGroup, c.members = c.spelled(), false, nil
		case value.Family(from.Type) == value.Text:
			read, _ := sql.Read(c.value, to.Type, nil)
			c.value = sql.OrFail(read, c.value, s.located(), fmt.Sprintf(
				"does not read as %s, the type of %q: mend the cell, or give the column another type with --type", value.Describe(to.Type), to.Name))
		default:
			c.value = sql.F("CAST($1 AS $2)", c.value, sql.TypeName(to.Type))
		}
	}
	c.Field = to
	return c, nil
}

// either chooses between two columns of one type.
func either(test sql.Expr, one, other column) column {
	c := one
	choose := func(a, b sql.Expr) sql.Expr { return sql.F("if($1, $2, $3)", test, a, b) }
	if one.text+other.text != "" {
		c.text = choose(one.asCSV(), other.asCSV())
	}
	if one.token+other.token != "" {
		c.token = choose(cmp.Or(one.token, sql.Null), cmp.Or(other.token, sql.Null))
		c.someTokens = one.someTokens || other.someTokens || one.token == "" || other.token == ""
	}
	c.value, c.evidence = choose(one.value, other.value), slices.Concat(one.evidence, other.evidence)
	return c
}
