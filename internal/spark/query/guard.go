package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
)

// examples is how many offending rows a failed expectation names.
const examples sql.Expr = "3"

// checkGuards runs one job for each expectation, which brings back rows only if it fails.
func (st *step) checkGuards() error {
	for _, s := range st.sides {
		if st.Plan.Guards.AtMostOne[s.which] {
			if err := s.checkAtMostOne(); err != nil {
				return err
			}
		}
	}
	for _, s := range st.sides {
		if st.Plan.Guards.AllMatch[s.which] {
			query := sql.F("SELECT $1, $2 FROM $3 ORDER BY $4 LIMIT $5", s.label(), s.located(), s.unmatched(), s.col("place"), examples)
			err := st.expect(query, fmt.Sprintf("every %s row to match", s.which), func(r row) string { return rowName(r[0], r[1]) + " matches nothing" })
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (st *step) expect(offenders sql.Expr, expectation string, describe func(row) string) error {
	rows, err := st.session.ask(offenders)
	if err != nil || len(rows) == 0 {
		return err
	}
	var faults []string
	for _, r := range rows {
		faults = append(faults, describe(r))
	}
	return fault.Expectation("expected %s, but\n  %s", expectation, strings.Join(faults, "\n  "))
}

// byKey groups the side's rows by the columns that keysMatch reads, so that the groups can be joined as rows are.
func (s *side) byKey(aggregates, having sql.Expr) sql.Expr {
	keys := slices.Concat([]sql.Expr{s.col("in")}, s.keys, s.odd)
	if s.Windows != nil {
		keys = append(keys, s.col("start"))
	}
	return sql.F("(SELECT $1, $2 FROM $3 GROUP BY $1 HAVING $4)", sql.List(keys...), aggregates, s.rows, having)
}

// checkAtMostOne looks for rows of the other side that match several of this one.
func (s *side) checkAtMostOne() error {
	other := s.sides[s.which.Other()]
	twoPlaces := sql.F("min($1) AS one, max($1) AS another", s.col("place"))
	offenders := sql.F("SELECT $1 AS label, $2 AS place, one, another FROM $3", other.label(), other.col("place"),
		joined(other.rows, plan.Inner, s.byKey(twoPlaces, "count(*) > 1"), s.keysMatch()))
	if s.clause != nil {
		pairs := s.candidates(plan.Inner)
		if s.ranks() {
			pairs = s.pairs(plan.Inner)
		}
		offenders = sql.F("SELECT first($1) AS label, first($2) AS place, $3 FROM $4 GROUP BY $5 HAVING count(*) > 1", other.label(), other.col("place"), twoPlaces, pairs, other.col("id"))
	}
	query := sql.F("SELECT label, $1, $2, $3 FROM (\n$4) ORDER BY place LIMIT $5", other.input.locate("place"), s.input.locate("one"), s.input.locate("another"), offenders, examples)
	return s.expect(query, s.Plan.Guards.Relationship(), func(r row) string {
		return fmt.Sprintf("%s matches more than one %s row: %s and %s", rowName(r[0], r[1]), s.which, r[2], r[3])
	})
}

// conflicts finds the left rows whose right rows differ in what is looked up. It fails, or returns any warning.
func (st *step) conflicts() ([]string, error) {
	left, right := st.sides[table.Left], st.sides[table.Right]
	var cells []sql.Expr
	for _, origin := range st.Plan.Origins {
		for _, read := range origin.Cell.Reads() {
			if read.From == plan.FromRight {
				cells = append(cells, right.column(read.Index).spelled())
			}
		}
	}
	differing := right.byKey(sql.F("min_by(r_place, $1) AS one, max_by(r_place, $1) AS another", labelOf(cells)), sql.F("min($1) <> max($1)", labelOf(cells)))
	found, err := st.session.askOne(sql.F("SELECT count(*), min_by($1, l_place), min_by($2, l_place), min_by($3, l_place) FROM $4", left.label(),
		right.input.locate("least(one, another)"), right.input.locate("greatest(one, another)"), joined(left.rows, plan.Inner, differing, st.keysMatch())))
	switch {
	case err != nil || found.number(0) == 0:
		return nil, err
	case st.Plan.Conflicts == plan.FailOnConflicts:
		return nil, fault.Expectation("the key %s has other values at %s: keep one row with --match first or --match last", rowName(found[1], found[2]), found[3])
	case right.input.unordered:
		return nil, right.input.needsOrder(fmt.Sprintf("the choice among the different matches of the key %s", report.Key(cellsOf(found[1]))))
	}
	return []string{st.Plan.ConflictWarning(found.number(0), report.Key(cellsOf(found[1])))}, nil
}

// columnsRead names each of the side's text keys that is read as another type, and its partner on the other side.
func (s *side) columnsRead() (names []string) {
	for _, k := range s.Plan.Keys {
		if k.Reader(s.which).ReadsText() {
			names = append(names, k.Fields[s.which].Name, k.Fields[s.which.Other()].Name)
		}
	}
	return names
}

// firstUnreadable names a row whose key does not read, or returns nothing.
func (s *side) firstUnreadable() (string, error) {
	rows, err := s.session.ask(sql.F("SELECT $1, $2 FROM $3 WHERE $4 ORDER BY $5 LIMIT 1", s.label(), s.located(), s.rows, s.col("unreadable"), s.col("place")))
	if err != nil || len(rows) == 0 {
		return "", err
	}
	return rowName(rows[0][0], rows[0][1]), nil
}

// checkReadable fails if text keys are read as the other side's type and not one of them does. It stops at the first that does.
func (s *side) checkReadable() error {
	names := s.columnsRead()
	if names == nil {
		return nil
	}
	readable, err := s.session.ask(sql.F("SELECT 1 FROM $1 WHERE NOT $2 AND ($3 OR NOT $4) LIMIT 1", s.rows, s.col("unreadable"), map[bool]sql.Expr{true: sql.True, false: sql.False}[s.Plan.NullsEqual], s.col("missing")))
	if err != nil || len(readable) > 0 {
		return err
	}
	example, err := s.firstUnreadable()
	if err != nil || example == "" {
		return err
	}
	return &fault.ColumnError{Kind: fault.ErrWrongColumnType, Table: s.input.name, Columns: names, Message: fmt.Sprintf(
		"no key of %s reads as the other side's type, %s, such as %s: check the keys, or say how to compare them with --type", s.input.name, s.Plan.TypesRead(s.which), example)}
}

// checkCounts has the checks that need the rows counted.
func (st *step) checkCounts(r *report.Report) error {
	if err := st.Plan.CheckEqualRows(r.Left.Rows, r.Right.Rows); err != nil {
		return err
	}
	if limit := st.Plan.Guards.MaxRows; limit != nil && r.Rows > *limit {
		return fault.Expectation("expected at most %s, but the result has %s", report.Rows(*limit), report.Number(r.Rows))
	}
	return nil
}
