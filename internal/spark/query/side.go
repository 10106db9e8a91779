package query

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
)

// A side is one input of a step, with all that is computed from its rows alone.
// Its columns' names start with l_ or r_, so that they stay apart in a pair.
type side struct {
	*step
	which table.Side
	input *relation
	// source is the input's rows, and rows the named query that is made of them a layer at a time.
	source, rows sql.Expr
	layers       int
	// names lists all the columns of rows.
	names []sql.Expr
	// columns are the input's, and then the bounds of any window.
	columns []column
	// keys are canonical. odd has, for each that may have no such form on either side, the text of those that have none.
	keys, odd []sql.Expr
	// hasEmptyRows says that rows of empty cells are kept.
	hasEmptyRows bool
}

// col names one of the side's own columns:
//
//	in          true, and so missing in a padded row
//	place       where the row came from
//	id          the place, and the window if a row can be in several
//	number      the row number, if that is a key
//	missing     whether some key is
//	unreadable  whether some key is text that does not read as the other side's type
//	start, end  the window, in nanoseconds
func (s *side) col(name sql.Expr) sql.Expr { return [2]sql.Expr{"l_", "r_"}[s.which] + name }

func (st *step) newSide(which table.Side, input *relation) (*side, error) {
	s := &side{step: st, which: which, input: input, source: input.rows}
	isNumbered := slices.ContainsFunc(st.Plan.Keys, func(k plan.Key) bool { return k.Columns[which] == columns.RowNumber })
	keepsRows := which == table.Left && (st.Plan.Operation == plan.Append || st.Plan.Operation == plan.Update)
	if s.hasEmptyRows = input.withEmpty != "" && (isNumbered || keepsRows); s.hasEmptyRows {
		s.source = input.withEmpty
	}
	var own selection
	from := s.source
	own.add(s.col("in"), sql.True)
	own.add(s.col("place"), "place")
	if st.Windows == nil {
		own.add(s.col("id"), "place")
	}
	if isNumbered {
		if err := input.needsOrder("@id"); err != nil {
			return nil, err
		}
		// Each part is numbered by a task of its own, from where the parts before it end.
		own.add(s.col("number"), "before + row_number() OVER (PARTITION BY place.part ORDER BY place.n)")
		from = sql.F("$1 JOIN (SELECT place.part, sum(count(*)) OVER (ORDER BY place.part) - count(*) AS before FROM $1 GROUP BY place.part) ON place.part = part", from)
	}
	for i, c := range input.columns {
		s.columns = append(s.columns, c.selectedAs(numbered(s.col("v"), i), &own))
	}
	s.layer(&own, from)
	s.addKeys()
	return s, nil
}

// layer makes a selection the side's rows.
func (s *side) layer(added *selection, from sql.Expr) {
	if s.layers++; len(added.names) > 0 {
		s.names = append(s.names, added.names...)
		s.rows = s.session.define(sql.F("$1$2_$3", [2]sql.Expr{"left", "right"}[s.which], sql.Int(s.number), sql.Int(s.layers)), added.from(from))
	}
}

// column takes an index as a plan has it.
func (s *side) column(index int) column {
	if index == columns.RowNumber {
		return column{Field: s.Plan.Field(plan.Cell{Index: index}), value: s.col("number")}
	}
	return s.columns[index]
}

func (s *side) keyOf(key plan.Key) sql.Key {
	c := s.column(key.Columns[s.which])
	if c.isGroup {
		c.value = c.stored(ownType)
	}
	return sql.KeyOf(key, s.which, c.value)
}

func (s *side) addKeys() {
	cleaning, reading := extending(), extending()
	var missing, unreadable []sql.Expr
	for i, key := range s.Plan.Keys {
		k := s.keyOf(key)
		if k.Cleaned != s.column(key.Columns[s.which]).value {
			k.Cleaned = cleaning.add(numbered(s.col("cleaned"), i), k.Cleaned)
		}
		v, readable := k.Canonical(k.Cleaned)
		s.keys, missing = append(s.keys, reading.add(numbered(s.col("key"), i), v)), append(missing, k.Cleaned+" IS NULL")
		if readable != sql.True {
			unreadable = append(unreadable, sql.F("coalesce($1 IS NOT NULL AND NOT $2, FALSE)", k.Cleaned, readable))
		}
		if k.Partial || sql.KeyOf(key, s.which.Other(), "").Partial {
			odd := sql.When(sql.F("$1 IS NULL AND $2 IS NOT NULL", v, k.Cleaned), s.column(key.Columns[s.which]).spelled())
			s.odd = append(s.odd, reading.add(numbered(s.col("odd"), i), odd))
		}
	}
	reading.add(s.col("missing"), sql.Any(missing...))
	reading.add(s.col("unreadable"), sql.Any(unreadable...))
	s.layer(cleaning, s.rows)
	s.layer(reading, s.rows)
}

// hasNoOddKey is true if every key that is present has its canonical form.
func (s *side) hasNoOddKey() sql.Expr {
	var tests []sql.Expr
	for _, odd := range s.odd {
		tests = append(tests, odd+" IS NULL")
	}
	return sql.All(tests...)
}

// canMatch is true if the row's keys might equal another's.
func (s *side) canMatch() sql.Expr {
	if s.Plan.NullsEqual {
		return s.hasNoOddKey()
	}
	return sql.All("NOT "+s.col("missing"), s.hasNoOddKey())
}

// keyGroup is equal for rows of either side whose keys match, and for those of one side whose keys are the same.
func (s *side) keyGroup() []sql.Expr {
	return slices.Concat([]sql.Expr{sql.F("if($1, 2, $2)", s.canMatch(), sql.Int(int(s.which)))}, s.keys, s.odd)
}

// group is keyGroup within a window.
func (s *side) group() []sql.Expr {
	if s.Windows != nil {
		return append(s.keyGroup(), s.col("start"))
	}
	return s.keyGroup()
}

// label is a row's key as a JSON array of text.
func (s *side) label() sql.Expr {
	var cells []sql.Expr
	for _, key := range s.Plan.Keys {
		cells = append(cells, s.column(key.Columns[s.which]).spelled())
	}
	return labelOf(cells)
}

func labelOf(cells []sql.Expr) sql.Expr {
	return sql.F("to_json(CAST(array($1) AS ARRAY<STRING>))", sql.List(cells...))
}

// cellsOf reads a label. A missing cell is empty.
func cellsOf(label string) (cells []string) {
	_ = json.Unmarshal([]byte(label), &cells) // it was made by labelOf
	return cells
}

func (s *side) located() sql.Expr { return s.input.locate(s.col("place")) }

// rowName says which row a message is about.
func rowName(label, place string) string {
	if cells := cellsOf(label); len(cells) > 0 {
		return fmt.Sprintf("%s (%s)", report.Key(cells), place)
	}
	return place
}
