package query

import (
	"slices"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
)

var joinWords = [...]sql.Expr{
	plan.Inner: "JOIN", plan.Left: "LEFT JOIN", plan.Right: "RIGHT JOIN", plan.Full: "FULL JOIN",
	plan.Semi: "LEFT SEMI JOIN", plan.Anti: "LEFT ANTI JOIN", plan.Cross: "JOIN",
}

func joined(left sql.Expr, kind plan.Kind, right, on sql.Expr) sql.Expr {
	return sql.F("$1\n$2 $3 ON $4", left, joinWords[kind], right, on)
}

// keysMatch is true of a pair whose keys are equal and that is in one window.
func (st *step) keysMatch() sql.Expr {
	left, right := st.sides[table.Left], st.sides[table.Right]
	var tests []sql.Expr
	equals := sql.Expr(" = ")
	if st.Plan.NullsEqual {
		equals, tests = " <=> ", append(tests, left.hasNoOddKey(), right.hasNoOddKey())
	}
	for i := range left.keys {
		tests = append(tests, left.keys[i]+equals+right.keys[i])
	}
	if st.Windows != nil {
		tests = append(tests, "l_start = r_start")
	}
	return sql.All(tests...)
}

// isCandidate is true of a pair that the pick may choose.
func (st *step) isCandidate() sql.Expr {
	if st.clause == nil {
		return st.keysMatch()
	}
	return sql.All(append([]sql.Expr{st.keysMatch()}, st.clause.tests...)...)
}

// candidates joins the sides as if there were no pick.
func (st *step) candidates(kind plan.Kind) sql.Expr {
	return joined(st.sides[table.Left].rows, kind, st.sides[table.Right].rows, st.isCandidate())
}

func (st *step) ranks() bool { return st.clause != nil && st.clause.Score != nil }
func (st *step) picks() bool { return st.ranks() || st.Plan.Pick != match.All }

// pairs is what a FROM takes to have the picked pairs, padded or filtered as kind says.
func (st *step) pairs(kind plan.Kind) sql.Expr {
	left, right := st.sides[table.Left], st.sides[table.Right]
	switch {
	case !st.picks() || kind.Filters():
		return st.candidates(kind)
	case st.clause == nil:
		// The pick is the same for every left row of a key, so it is made before they meet.
		ranked := st.session.define(right.rows+"_ranked", sql.F("SELECT *, row_number() OVER ($1) AS turn FROM $2", over(right.group(), st.rightOrder()), right.rows))
		return joined(left.rows, kind, ranked, sql.All(st.keysMatch(), "turn = 1"))
	}
	chosen := st.ranked
	if st.clause.asOf[table.Left] != "" {
		chosen = st.swept
	}
	return joined(st.session.define(numbered("chosen", st.number), chosen()), kind, right.rows, "choice = r_id")
}

func (st *step) rightOrder() sql.Expr {
	if st.Plan.Pick == match.Last || st.ranks() && st.clause.PrefersLast {
		return "r_place DESC"
	}
	return "r_place"
}

// ranked gives each left row with the id of each right row that it picks, or else once with none.
func (st *step) ranked() sql.Expr {
	function, order, keep := sql.Expr("row_number"), []sql.Expr{st.rightOrder()}, 1
	if c := st.clause; st.ranks() {
		if order, keep = slices.Insert(order, 0, c.score), c.K; c.Descending {
			order[0] += " DESC"
		}
		if c.Ties {
			function, order = "rank", order[:1]
		}
	}
	return sql.F("SELECT $1, r_id AS choice FROM (\n  SELECT *, $2() OVER (PARTITION BY l_id ORDER BY $3) AS turn FROM $4)\nWHERE turn <= $5",
		sql.List(st.sides[table.Left].names...), function, sql.List(order...), st.candidates(plan.Left), sql.Int(keep))
}

// swept is ranked for an as-of. It makes no candidates: both sides are sorted together, and each left row takes the right one before it.
func (st *step) swept() sql.Expr {
	c, left, right := st.clause, st.sides[table.Left], st.sides[table.Right]
	isStrict := c.AsOf.Op == eval.Less || c.AsOf.Op == eval.Greater
	group := numberedList("g", left.group())
	rightGroup := numberedList("g", right.group())
	carried := slices.Concat([]sql.Expr{"r_id", "r_place", "r_unreadable"}, right.keys, right.odd, c.terms[table.Right].names)
	if st.Windows != nil {
		carried = append(carried, "r_start")
	}
	both := unionAll(
		sql.F("SELECT $1, $2 AS t, struct($3) AS l, NULL AS r FROM $4", sql.List(group.items...), c.asOf[table.Left], sql.List(left.names...), left.rows),
		sql.F("SELECT $1, $2, NULL, struct($3) FROM $4 WHERE $5", sql.List(rightGroup.items...), c.asOf[table.Right], sql.List(carried...), right.rows, sql.All(c.rightTests...)))
	direction := map[bool]sql.Expr{false: " DESC"}[c.Descending]
	order := sql.F("t$1, $2 IS NULL, r.r_place$1", direction, map[bool]sql.Expr{true: "l", false: "r"}[isStrict])
	sorted := sql.F("SELECT l, last(r, TRUE) OVER ($1 ROWS UNBOUNDED PRECEDING) AS r FROM $2", over(group.names, order), both)
	return sql.F("SELECT $1, $2 AS choice FROM (\n  SELECT l.*, r.* FROM ($3) WHERE l IS NOT NULL)", sql.List(left.names...), sql.When(st.isCandidate(), "r_id"), sorted)
}

// unmatched is what a FROM takes to have the rows of one side that are in no picked pair.
func (s *side) unmatched() sql.Expr {
	if s.which == table.Right && s.picks() {
		return s.pairs(plan.Right) + "\nWHERE l_in IS NULL"
	}
	return joined(s.rows, plan.Anti, s.sides[s.which.Other()].rows, s.isCandidate())
}

// unmatchedRows returns them as a table like the input.
func (s *side) unmatchedRows() *relation {
	r := *s.input
	var kept selection
	kept.add("place", s.col("place"))
	r.columns = nil
	for i := range s.input.columns {
		r.columns = append(r.columns, s.columns[i].selectedAs(numbered("v", i), &kept))
	}
	r.rows = s.session.define(s.rows+"_unmatched", kept.from(s.unmatched()))
	return &r
}
