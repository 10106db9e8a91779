package query

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
)

// A tally is what one job finds out about a step.
type tally struct {
	sides [2]report.Side
	pairs int64
	// groups is the number of rows of a cogroup or a set operation.
	groups int64
	// manyToMany has the key that makes the most pairs, and then the worst that looks like a missing value.
	manyToMany []report.Duplicate
}

// account checks a step and returns its report, of which only the warnings are filled in unless it is wanted.
func (st *step) account(wanted, detailed bool) (r report.Report, err error) {
	p := st.shaped()
	if err := st.checkInputs(); err != nil {
		return r, err
	}
	var t tally
	if wanted || p.Guards.MaxRows != nil || p.NeedsEqualRows {
		if t, err = st.count(); err != nil {
			return r, err
		}
		r = st.summary(t)
		if err := st.checkCounts(&r); err != nil {
			return r, err
		}
	}
	if err := st.checkGuards(); err != nil {
		return r, err
	}
	var conflicts []string
	if p.Conflicts == plan.FailOnConflicts || p.Conflicts == plan.WarnOfConflicts && (wanted || st.sides[table.Right].input.unordered) {
		if conflicts, err = st.conflicts(); err != nil {
			return r, err
		}
	}
	if !wanted {
		return report.Report{Warnings: slices.Concat(st.sides[table.Left].input.notes.Warnings, st.sides[table.Right].input.notes.Warnings, p.Warnings)}, nil
	}
	for which, counts := range []*report.Side{&r.Left, &r.Right} {
		warnings, err := st.sides[which].oddities(counts)
		if err != nil {
			return r, err
		}
		r.Warnings = append(r.Warnings, warnings...)
	}
	r.Warnings = append(r.Warnings, slices.Concat(p.Warnings, conflicts)...)
	return r, st.addFindings(&r, t, detailed)
}

func (st *step) checkInputs() error {
	for _, s := range st.sides {
		if err := s.checkReadable(); err != nil {
			return err
		}
	}
	return st.checkZones()
}

// oddities counts a side's empty rows, and returns the warnings about its other rows.
func (s *side) oddities(counts *report.Side) ([]string, error) {
	if s.input.csv != nil {
		if err := s.input.csv.countOddRows(); err != nil {
			return nil, err
		}
	}
	warnings := slices.Clone(s.input.notes.Warnings)
	if !s.hasEmptyRows {
		counts.EmptyRows = s.input.notes.EmptyRows
	}
	if counts.UnreadableKeys == 0 {
		return warnings, nil
	}
	example, err := s.firstUnreadable()
	return append(warnings, s.Plan.UnreadableWarning(s.which, counts.UnreadableKeys, example)), err
}

func (st *step) summary(t tally) report.Report {
	for _, s := range st.sides {
		counts := &t.sides[s.which]
		counts.Name, counts.Unmatched = s.input.name, counts.Rows-counts.Matched
	}
	r := report.Report{Operation: st.Plan.Title(), Left: t.sides[table.Left], Right: t.sides[table.Right], Method: []string{st.method()}, Warnings: []string{}}
	r.Relationship = report.Relationship(t.pairs <= r.Right.Matched, t.pairs <= r.Left.Matched)
	switch kind := st.Plan.Kind; {
	case st.Plan.GroupsRows():
		r.Rows = t.groups
	case kind == plan.Semi:
		r.Rows = r.Left.Matched
	case kind == plan.Anti:
		r.Rows = r.Left.Unmatched
	default:
		r.Rows = t.pairs
		for _, which := range table.Sides {
			if kind.Pads(which) {
				r.Rows += t.sides[which].Unmatched
			}
		}
	}
	return r
}

func (st *step) method() string {
	switch {
	case st.Plan.Operation == plan.CoGroup:
		return "On Spark, group both sides' rows by key."
	case st.clause == nil:
		return "On Spark, join on the keys."
	case st.clause.asOf[table.Left] != "" && !st.Plan.Kind.Filters():
		return "On Spark, sort both sides together within each key, and give each left row the right one next to it."
	}
	return "On Spark, join on any keys and equalities, and test every pair that they leave."
}

func (st *step) count() (tally, error) {
	if st.clause == nil {
		return st.countByKey()
	}
	return st.countPairs()
}

// keyCounts names a query with each key's number of rows on each side: lefts and rights. It also returns the key's columns.
func (st *step) keyCounts() (sql.Expr, []sql.Expr) {
	var rows [2]sql.Expr
	var group selection
	for _, s := range st.sides {
		group = numberedList("g", s.coGroup())
		rows[s.which] = sql.F("SELECT $1, $2 AS side, $3 AS missing, $4 AS unreadable FROM $5",
			sql.List(group.items...), sql.Int(int(s.which)), s.lacksKey(), s.col("unreadable"), s.rows)
	}
	return st.session.define(numbered("counts", st.number), sql.F(
		"SELECT $1, count_if(side = 0) AS lefts, count_if(side = 1) AS rights, max(missing) AS missing, max(unreadable) AS unreadable\nFROM $2\nGROUP BY $1",
		sql.List(group.names...), unionAll(rows[:]...))), group.names[1 : 1+len(st.Plan.Keys)]
}

// lacksKey is true of a row that cannot match for want of a key, and for no other reason.
func (s *side) lacksKey() sql.Expr {
	if s.Plan.NullsEqual {
		return sql.False
	}
	return s.col("missing")
}

// countByKey makes no pairs, so it is quick however many there would be.
func (st *step) countByKey() (t tally, err error) {
	counts, keys := st.keyCounts()
	var sums []sql.Expr
	matches := [2]sql.Expr{"lefts", "rights"}
	if st.picks() {
		matches[table.Right] = "least(rights, 1)"
	}
	for which, rows := range [2]sql.Expr{"lefts", "rights"} {
		sums = append(sums, sql.F("sum($1), sum(if(lefts > 0 AND rights > 0, $2, 0)), sum(if(missing, $1, 0)), sum(if(unreadable, $1, 0))", rows, matches[which]))
	}
	sums = append(sums, sql.F("sum(lefts * $1), sum($2)", matches[table.Right], st.rowsOfGroup()))
	for _, test := range []sql.Expr{sql.True, isMarker(keys)} {
		sums = append(sums, sql.F("max(if(lefts > 1 AND rights > 1 AND $1, struct(lefts * rights AS pairs, $2 AS duplicate), NULL)).duplicate", test, duplicateOf(keys)))
	}
	found, err := st.session.askOne(sql.F("SELECT $1 FROM $2", sql.List(sums...), counts))
	if err != nil {
		return t, err
	}
	for which := range t.sides {
		at := 4 * which
		t.sides[which] = report.Side{Rows: found.number(at), Matched: found.number(at + 1), MissingKeys: found.number(at + 2), UnreadableKeys: found.number(at + 3)}
	}
	t.pairs, t.groups = found.number(8), found.number(9)
	if !st.picks() && !st.Plan.Kind.Filters() && !st.Plan.GroupsRows() && len(keys) > 0 {
		t.manyToMany = duplicatesIn(slices.Compact(found[10:]))
	}
	return t, nil
}

// rowsOfGroup is how many rows one key makes in a cogroup or a set operation.
func (st *step) rowsOfGroup() sql.Expr {
	all := st.Plan.KeepDuplicates
	return cmp.Or(map[plan.Operation]map[bool]sql.Expr{
		plan.Intersect: {false: "least(lefts, rights, 1)", true: "least(lefts, rights)"},
		plan.Subtract:  {false: "int(rights = 0)", true: "greatest(lefts - rights, 0)"},
	}[st.Plan.Operation][all], "1")
}

func (st *step) countPairs() (t tally, err error) {
	var parts []sql.Expr
	for _, s := range st.sides {
		// Counting the terms finds a cell that does not fit, whether or not its row pairs.
		terms := append([]sql.Expr{s.col("in")}, st.clause.terms[s.which].names...)
		parts = append(parts, sql.F("(SELECT count(*), count_if($1), count_if($2), max(hash($3)) FROM $4)", s.lacksKey(), s.col("unreadable"), sql.List(terms...), s.rows))
	}
	parts = append(parts, sql.F("(SELECT count(*), count(DISTINCT l_id), count(DISTINCT r_id) FROM $1)", st.pairs(plan.Inner)))
	found, err := st.session.askOne("SELECT * FROM " + sql.Join(parts, "\nCROSS JOIN "))
	if err != nil {
		return t, err
	}
	for which := range t.sides {
		at := 4 * which
		t.sides[which] = report.Side{Rows: found.number(at), MissingKeys: found.number(at + 1), UnreadableKeys: found.number(at + 2), Matched: found.number(9 + which)}
	}
	t.pairs = found.number(8)
	return t, nil
}
