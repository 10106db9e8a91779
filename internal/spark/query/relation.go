package query

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A relation is a table on the cluster: an input, or the result of a step.
type relation struct {
	session *Session
	name    string
	// rows is a named query with the columns and a place, which is a struct of a part and an n that orders the rows within it.
	// withEmpty, if set, also has the rows of empty cells.
	rows, withEmpty sql.Expr
	columns         []column
	nameless        bool
	// unordered says that places are not in any order that a user knows.
	unordered bool
	// locate names a place in a message.
	locate func(place sql.Expr) sql.Expr
	notes  table.Notes
	// csv is set for such an input.
	csv *csvInput
}

func relationOf(source table.Source) (*relation, error) {
	r, ok := source.(*relation)
	if !ok {
		return nil, sql.Refusal("%s is on this machine: an input is a path that the cluster can read, or table:NAME", source.Describe().Name)
	}
	return r, nil
}

func (r *relation) Describe() table.Description {
	schema := table.Schema{Nameless: r.nameless}
	for _, c := range r.columns {
		schema.Fields = append(schema.Fields, c.Field)
	}
	return table.Description{Name: r.name, Schema: schema, Bytes: table.UnknownSize}
}

func (r *relation) Notes() table.Notes { return r.notes }

func (*relation) Scan(*flow.Run, table.Scan, table.Consumer) error {
	return sql.Refusal("rows stay on the cluster: have it write them to a folder, or show the first few")
}

// Survey finds the types that Inferred columns fit.
func (r *relation) Survey(_ *flow.Run, indexes []int) ([]value.Fits, error) {
	var asked []column
	for _, index := range indexes {
		asked = append(asked, r.columns[index])
	}
	err := r.session.survey(asked)
	fits := make([]value.Fits, len(asked))
	for i, c := range asked {
		fits[i] = c.fits()
	}
	return fits, err
}

// SettleNested types the CSV columns inside a cogroup's lists.
func (r *relation) SettleNested(_ *flow.Run, fields []table.Field) error {
	err := r.session.survey(r.columns)
	for i, c := range r.columns {
		if c.isGroup {
			fields[i].Type = c.settledType()
		}
	}
	return err
}

func (r *relation) selectValues() sql.Expr {
	var s selection
	for _, c := range r.columns {
		s.add(sql.Name(c.Name), c.stored(func(c column) arrow.DataType { return c.Type }))
	}
	return s.from(r.rows)
}

// A column is one of a relation, in the forms that it may be needed in.
type column struct {
	table.Field
	// value has the Field's type, except in a group.
	value sql.Expr
	// text and token are the cell as CSV and JSON output have it, where that is not how the value is spelled.
	text, token sql.Expr
	// someTokens says that only some rows have a token.
	someTokens bool
	// evidence decides the type of an Inferred column.
	evidence []*evidence
	// A group is a cogroup's list of structs, which hold its members.
	isGroup bool
	members []column
}

// evidence is the types that some cells fit. Until they have been surveyed, it says where they are.
type evidence struct {
	fits       value.Fits
	rows, cell sql.Expr
}

// survey reads, in one job for each relation, the cells that the columns' types still depend on.
func (s *Session) survey(columns []column) error {
	var open []*evidence
	for todo := slices.Clone(columns); len(todo) > 0; todo = append(todo[1:], todo[0].members...) {
		for _, e := range todo[0].evidence {
			if e.rows != "" && !slices.Contains(open, e) {
				open = append(open, e)
			}
		}
	}
	for len(open) > 0 {
		rows := open[0].rows
		elsewhere := func(e *evidence) bool { return e.rows != rows }
		here := slices.DeleteFunc(slices.Clone(open), elsewhere)
		open = slices.DeleteFunc(open, func(e *evidence) bool { return !elsewhere(e) })
		var sums []sql.Expr
		for _, e := range here {
			sums = append(sums, sql.F("coalesce(bit_and($1), $2)", sql.Fits(e.cell), sql.Int(value.FitsAll)))
		}
		found, err := s.askOne(sql.F("SELECT $1 FROM $2", sql.List(sums...), rows))
		if err != nil {
			return err
		}
		for i, e := range here {
			*e = evidence{fits: e.fits & value.Fits(found.number(i))}
		}
	}
	return nil
}

func (c column) fits() value.Fits {
	fits := value.FitsAll
	for _, e := range c.evidence {
		fits &= e.fits
	}
	return fits
}

// settledType is the type in a typed format, once the column has been surveyed.
func (c column) settledType() arrow.DataType {
	switch {
	case c.isGroup:
		var members []table.Field
		for _, m := range c.members {
			m.Type = m.settledType()
			members = append(members, m.Field)
		}
		return plan.ListOf(members)
	case c.Typing == table.Inferred:
		return c.fits().Type()
	}
	return c.Type
}

// selectedAs adds the column's forms to a selection, and returns the column that reads them from there.
func (c column) selectedAs(name sql.Expr, s *selection) column {
	return c.eachForm(func(form, suffix sql.Expr) sql.Expr { return s.add(name+suffix, form) })
}

func (c column) eachForm(change func(form, suffix sql.Expr) sql.Expr) column {
	if c.value = change(c.value, ""); c.text != "" {
		c.text = change(c.text, "_text")
	}
	if c.token != "" {
		c.token = change(c.token, "_token")
	}
	return c
}

// eachMember returns the names of a group's members, and what form makes of each in one element of the list.
func (c column) eachMember(element sql.Expr, form func(column) sql.Expr) (names []string, values []sql.Expr) {
	for _, m := range c.members {
		names = append(names, m.Name)
		values = append(values, form(m.eachForm(func(form, _ sql.Expr) sql.Expr { return element + "." + form })))
	}
	return table.UniqueNames(names), values
}

// stored is the value in the type that typeOf gives each column, be it its own or the settled one.
func (c column) stored(typeOf func(column) arrow.DataType) sql.Expr {
	if c.isGroup {
		return sql.Each(c.value, func(element sql.Expr) sql.Expr {
			var row selection
			names, values := c.eachMember(element, func(m column) sql.Expr { return m.stored(typeOf) })
			for i, name := range names {
				row.add(sql.Name(name), values[i])
			}
			return row.asStruct()
		})
	}
	if t := typeOf(c); !arrow.TypeEqual(t, c.Type) {
		return sql.Settled(c.value, t)
	}
	return c.value
}

// asJSON is missing for a missing value.
func (c column) asJSON(typeOf func(column) arrow.DataType) sql.Expr {
	if c.isGroup {
		return sql.JSONArray(c.value, func(element sql.Expr) sql.Expr {
			return sql.JSONObject(c.eachMember(element, func(m column) sql.Expr { return m.asJSON(typeOf) }))
		})
	}
	spelled := sql.JSON(c.stored(typeOf), typeOf(c))
	if c.someTokens {
		return sql.F("coalesce($1, $2)", c.token, spelled)
	}
	return cmp.Or(c.token, spelled)
}

// spelled is the value as text.
func (c column) spelled() sql.Expr {
	if c.isGroup {
		return c.asJSON(func(c column) arrow.DataType { return c.Type })
	}
	return sql.Spell(c.value, c.Type)
}

// asCSV is the cell as its input had it.
func (c column) asCSV() sql.Expr { return cmp.Or(c.text, c.spelled()) }
