package query

import (
	"fmt"

	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/window"
)

// addWindows gives each row the bounds of its window, and repeats a row that is in several.
func (st *step) addWindows() {
	for _, s := range st.sides {
		c, timed := s.columns[st.Windows.Columns[s.which]], extending()
		nanos, zoned := sql.Nanoseconds(c.value, c.Type, st.session.Zone)
		complaint := fmt.Sprintf("in column %q is not a time such as 2024-06-01T10:00:00Z, from 1678 to 2261: mend it, or give its format with --type", c.Name)
		timed.add(s.col("time"), sql.OrFail(nanos, sql.F("coalesce($1, '')", c.spelled()), s.located(), complaint))
		timed.add(s.col("zoned"), zoned)
		s.layer(timed, s.rows)
	}
	shape := st.Windows.Scheme.Shape()
	if shape.Gap > 0 {
		st.defineSessions(shape.Gap)
	}
	for _, s := range st.sides {
		s.addBounds(shape)
		identified := extending()
		identified.add(s.col("id"), sql.F("struct($1 AS start, $2 AS place)", s.col("start"), s.col("place")))
		s.layer(identified, s.rows)
		for i, bound := range []sql.Expr{s.col("start"), s.col("end")} {
			c := column{Field: st.Windows.Plan.Schema.Fields[i]}
			c.value, c.text = sql.Instant(bound)
			c.token = sql.JSONString(c.text)
			s.columns = append(s.columns, c)
		}
	}
}

func (s *side) addBounds(shape window.Shape) {
	t, from := s.col("time"), s.rows
	var start, end sql.Expr
	bounds := &selection{items: []sql.Expr{s.rows + ".*"}}
	switch {
	case shape.Gap > 0:
		start, end = "opens", "closes"
		tests := []sql.Expr{t + " = t"}
		for i, v := range s.keyGroup() {
			tests = append(tests, sql.F("$1 <=> $2", v, numbered("g", i)))
		}
		from = sql.F("$1 JOIN $2 ON $3", from, numbered("sessions", s.number), sql.All(tests...))
	case shape.Period != 0:
		start, end = sql.PeriodAround(t, [...]string{window.Day: "day", window.Week: "week", window.Month: "month", window.Year: "year"}[shape.Period], shape.Zone)
	default:
		size, step := sql.F("bigint($1)", sql.Int(shape.Size)), sql.F("bigint($1)", sql.Int(shape.Step))
		since := sql.F("pmod($1 - $2, $3)", t, sql.Int(shape.Offset), step)
		if start = sql.F("$1 - $2", t, since); shape.Size > shape.Step {
			from = sql.F("$1 LATERAL VIEW explode(sequence(0L, ($2 - $3 - 1) DIV $4)) AS steps", from, size, since, step)
			start = sql.F("$1 - steps * $2", start, step)
		}
		end = sql.F("$1 + $2", start, size)
	}
	bounds.add(s.col("start"), start)
	bounds.add(s.col("end"), end)
	s.layer(bounds, from)
}

// defineSessions finds, for each key and time of either side, when its session opens and closes.
func (st *step) defineSessions(gap int64) {
	var times [2]sql.Expr
	var group selection
	for _, s := range st.sides {
		group = numberedList("g", s.keyGroup())
		times[s.which] = sql.F("SELECT $1, $2 AS t FROM $3", sql.List(group.items...), s.col("time"), s.rows)
	}
	opening := sql.F("SELECT *, if(t - lag(t) OVER ($1) < $2, NULL, t) AS opening FROM ($3 UNION $4)", over(group.names, "t"), sql.Int(gap), times[table.Left], times[table.Right])
	opened := sql.F("SELECT *, max(opening) OVER ($1) AS opens FROM (\n$2)", over(group.names, "t"), opening)
	st.session.define(numbered("sessions", st.number), sql.F("SELECT *, max(t) OVER (PARTITION BY $1, opens) + $2 AS closes FROM (\n$3)", sql.List(group.names...), sql.Int(gap), opened))
}

// checkZones fails if only some times have a zone, and nothing says where the others are.
func (st *step) checkZones() error {
	if st.Windows == nil || st.session.Zone != nil {
		return nil
	}
	var sorts []sql.Expr
	for _, s := range st.sides {
		sorts = append(sorts, sql.F("SELECT $1 AS zoned FROM $2", s.col("zoned"), s.rows))
	}
	found, err := st.session.askOne("SELECT count(DISTINCT zoned) FROM " + unionAll(sorts...))
	if err == nil && found.number(0) > 1 {
		return fmt.Errorf("the times of %s and %s cannot be compared, since only some have a zone: say where the others are with --timezone",
			st.sides[table.Left].input.name, st.sides[table.Right].input.name)
	}
	return err
}
