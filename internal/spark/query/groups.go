package query

import (
	"slices"

	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
)

// setRows is what a FROM takes to have the left rows that a set operation keeps.
func (st *step) setRows() sql.Expr {
	var copies [2]sql.Expr
	for _, s := range st.sides {
		copies[s.which] = st.session.define(s.rows+"_copies", sql.F("SELECT *, row_number() OVER ($1) AS $2 FROM $3", over(s.group(), s.col("place")), s.col("copy"), s.rows))
	}
	if st.Plan.KeepDuplicates {
		// Of equal rows, the earliest are the ones that the right side's pair off with.
		return joined(copies[table.Left], st.Plan.Kind, copies[table.Right], sql.All(st.keysMatch(), "l_copy = r_copy"))
	}
	return joined(copies[table.Left], st.Plan.Kind, st.sides[table.Right].rows, st.keysMatch()) + "\nWHERE l_copy = 1"
}

// coGroup is group, except that the rows of one side that lack some key are one group.
func (s *side) coGroup() []sql.Expr {
	group := s.group()
	if !s.Plan.NullsEqual && s.Plan.Operation == plan.CoGroup {
		for i := range len(s.keys) + len(s.odd) {
			group[1+i] = sql.When("NOT "+s.col("missing"), group[1+i])
		}
	}
	return group
}

// groups names a query with a row for each key. It has the columns of each side's first row, and its lists.
func (st *step) groups() (sql.Expr, [2]column) {
	var lists [2]column
	var rows [2]sql.Expr
	var group, gathered selection
	for _, s := range st.sides {
		var member selection
		name := [2]sql.Expr{"l", "r"}[s.which]
		member.add("place", s.col("place"))
		lists[s.which].isGroup = true
		for i, index := range st.Plan.GroupedColumns(s.which) {
			lists[s.which].members = append(lists[s.which].members, s.columns[index].selectedAs(numbered("m", i), &member))
		}
		whole := [2]sql.Expr{"NULL AS l, NULL AS l_member", "NULL AS r, NULL AS r_member"}
		whole[s.which] = sql.F("struct($1) AS $2, $3 AS $4", sql.List(s.names...), name, member.asStruct(), s.col("member"))
		group = numberedList("g", s.coGroup())
		rows[s.which] = sql.F("SELECT $1 FROM $2", sql.List(slices.Concat(group.items, whole[:])...), s.rows)
		gathered.add(name, sql.F("min_by($1, $1.$2)", name, s.col("place")))
		lists[s.which].value = gathered.add(s.col("list"), sql.F(
			"array_sort(collect_list($1), (a, b) -> CASE WHEN a.place < b.place THEN -1 WHEN a.place > b.place THEN 1 ELSE 0 END)", s.col("member")))
	}
	return st.session.define(numbered("groups", st.number), sql.F("SELECT l.*, r.*, l_list, r_list FROM (\n$1\nGROUP BY $2)",
		gathered.from(unionAll(rows[:]...)), sql.List(group.names...))), lists
}
