package query

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/hint"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// sampledRows is about how many rows' keys come back for the hints.
	sampledRows = 20_000
	// shownRows is how many repeated keys and unmatched rows a detailed report has.
	shownRows = 10
)

// isMarker is true of a single key that is a usual way to write a missing value.
func isMarker(keys []sql.Expr) sql.Expr {
	if len(keys) != 1 {
		return sql.False
	}
	var markers []sql.Expr
	for _, marker := range hint.Markers {
		markers = append(markers, sql.Text(strings.ToLower(marker)))
	}
	return sql.F("lower(string($1)) IN ($2)", keys[0], sql.List(markers...))
}

// duplicateOf is a row of keyCounts as the JSON of a report.Duplicate.
func duplicateOf(keys []sql.Expr) sql.Expr {
	return sql.F("to_json(named_struct('key', CAST(array($1) AS ARRAY<STRING>), 'left', lefts, 'right', rights))", sql.List(asText(keys)...))
}

func asText(values []sql.Expr) (texts []sql.Expr) {
	for _, v := range values {
		texts = append(texts, sql.F("string($1)", v))
	}
	return texts
}

// duplicatesIn leaves out the cells that are missing.
func duplicatesIn(cells []string) (found []report.Duplicate) {
	for _, cell := range cells {
		var d report.Duplicate
		if json.Unmarshal([]byte(cell), &d) == nil {
			found = append(found, d)
		}
	}
	return found
}

// addFindings has the local engine's hints drawn from a sample of the keys.
func (st *step) addFindings(r *report.Report, t tally, detailed bool) (err error) {
	e := hint.Evidence{Columns: st.Plan.KeyNames(), Unmatched: r.Left.Unmatched - r.Left.MissingKeys, Applied: st.Plan.Equality.Normalize, ManyToMany: t.manyToMany}
	for _, k := range st.Plan.Keys {
		left, right := k.Fields[table.Left], k.Fields[table.Right]
		e.IsText = append(e.IsText, value.Family(left.Type) == value.Text && value.Family(right.Type) == value.Text)
	}
	if e.Unmatched > 0 && !st.Plan.GroupsRows() && st.Windows == nil && slices.Contains(e.IsText, true) {
		if err := st.sampleKeys(&e, 1+(r.Left.Rows+r.Right.Rows)/sampledRows); err != nil {
			return err
		}
	}
	if r.Hints = hint.Find(e); len(t.manyToMany) > 0 {
		r.Warnings = append(r.Warnings, report.ManyToManyWarning(t.manyToMany[0], ""))
	}
	if detailed {
		r.Details, err = st.details()
		r.Details.KeyColumns = e.Columns
	}
	return err
}

// sampleKeys takes one key in every stride. Both sides choose alike, so a key comes with any other spelling of it.
func (st *step) sampleKeys(e *hint.Evidence, stride int64) error {
	var rows [2]sql.Expr
	var keys selection
	for _, s := range st.sides {
		keys = numberedList("k", asText(s.keys))
		chosen := sql.F("pmod(xxhash64($1), $2) = 0", sql.Likeness(sql.F("concat($1)", sql.List(asText(s.keys)...))), sql.Int(stride))
		rows[s.which] = sql.F("SELECT $1, $2 AS side FROM $3 WHERE NOT $4 AND $5 AND $6", sql.List(keys.items...), sql.Int(int(s.which)), s.rows, s.col("missing"), s.hasNoOddKey(), chosen)
	}
	found, err := st.session.ask(sql.F("SELECT count_if(side = 0), count_if(side = 1), $1 FROM $2 GROUP BY $1 LIMIT $3", sql.List(keys.names...), unionAll(rows[:]...), sql.Int(4*sampledRows)))
	slices.SortFunc(found, func(a, b []string) int { return slices.Compare(a[2:], b[2:]) })
	left, right := hint.Sample{Weight: float64(stride)}, hint.Sample{Weight: 1}
	for _, r := range found {
		var key []vector.Text
		for _, cell := range r[2:] {
			key = append(key, vector.Text{Data: []byte(cell), Spans: []kernel.Span{kernel.NewSpan(0, len(cell))}})
		}
		switch lefts := row(r).number(0); {
		case row(r).number(1) > 0:
			right.Add(key)
		case stride > 1 && lefts > 1:
			e.Left = append(e.Left, hint.Sample{Weight: float64(stride * lefts)})
			e.Left[len(e.Left)-1].Add(key)
		default:
			for range lefts {
				left.Add(key)
			}
		}
	}
	e.Left, e.Right = append(e.Left, left), []hint.Sample{right}
	return err
}

func (st *step) details() (*report.Details, error) {
	d := &report.Details{}
	for which, sample := range []*report.Sample{&d.UnmatchedLeft, &d.UnmatchedRight} {
		head, err := st.session.preview(st.sides[which].unmatchedRows(), shownRows, "")
		if err != nil {
			return d, err
		}
		*sample = report.Sample{Columns: head.Columns, Rows: head.Rows}
	}
	if len(st.Plan.Keys) == 0 || st.Plan.GroupsRows() {
		return d, nil
	}
	counts, keys := st.keyCounts()
	worst, err := st.session.ask(sql.F("SELECT $1 AS duplicate FROM $2 WHERE lefts * rights > 1 ORDER BY lefts * rights DESC, duplicate LIMIT $3", duplicateOf(keys), counts, sql.Int(shownRows)))
	if err != nil {
		return d, err
	}
	spread, err := st.session.ask(sql.F("SELECT if(rights < 2, rights, shiftleft(1L, length(bin(rights - 1)))) AS most, sum(lefts) FROM $1 WHERE lefts > 0 GROUP BY most ORDER BY most", counts))
	d.Duplicates, d.Spread = duplicatesIn(slices.Concat(worst...)), []report.Bucket{{}}
	for _, r := range spread {
		if most, rows := row(r).number(0), row(r).number(1); most == 0 {
			d.Spread[0].Rows = rows
		} else {
			d.Spread = append(d.Spread, report.Bucket{From: most/2 + 1, To: most, Rows: rows})
		}
	}
	return d, err
}
