package sql

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// fitsLike returns the value.Fits of a cell, to stand for all cells of its sort.
func fitsLike(cell string) Expr {
	return Int(value.FitsOf(vector.Text{Data: []byte(cell), Spans: []kernel.Span{kernel.NewSpan(0, len(cell))}}, value.FitsAll))
}

// Fits follows value.FitsOf for one cell, and is missing if that is. A time with
// nanoseconds fits nothing, since Spark has no type for it.
func Fits(cell Expr) Expr {
	const (
		whole    = `-?(?:0|[1-9]\d*+)`
		fraction = `-?(?:0|[1-9]\d*+)?\.\d++`
		power    = `(?:` + fraction + `[eE][-+]?|-?\d[eE][-+])\d{1,9}`
		date     = `\d{4}-\d\d-\d\d`
		clock    = date + `[Tt ][\d:.,]++`
	)
	return Let(cell, func(x Expr) Expr {
		significant := func(number Expr) Expr { return Replace(Replace(number, `[eE].*|\D`, ""), `\A0+|0+\z`, "") }
		double := F("if(length($1) <= 15 AND $1 NOT RLIKE '[eE]' OR $2 = $3, $4, 0)", x, significant(x), significant(spellFloat(readNearest(x, 64), 64)), fitsLike("0.5"))
		integer := F("CASE WHEN try_cast($1 AS BIGINT) BETWEEN -9007199254740992 AND 9007199254740992 THEN $2 WHEN try_cast($1 AS BIGINT) IS NOT NULL THEN $3 ELSE 0 END",
			x, fitsLike("1"), fitsLike("9007199254740993"))
		time := F("CASE WHEN coalesce($1.seconds % 0.000001 <> 0, TRUE) THEN 0 WHEN length($2) = 10 THEN $3 WHEN $4 THEN $5 WHEN $6 THEN $7 ELSE 0 END",
			readMoment(x), x, fitsLike("2024-03-04"), Matches(x, clock), fitsLike("9999-03-04T10:00:00"), Matches(x, clock+` ?(?i:z|utc|gmt|[-+][0:]+)`), fitsLike("9999-03-04T10:00:00Z"))
		return "CASE" + Join([]Expr{
			F(" WHEN $1 IS NULL THEN NULL WHEN $1 = '-0' THEN $2", x, fitsLike("-0")),
			F(" WHEN $1 THEN $2", Matches(x, whole), integer),
			F(" WHEN $1 THEN $2", Matches(x, fraction+"|"+power), double),
			F(" WHEN $1 THEN $2", Matches(x, date+`.*`), time),
			F(" WHEN $1 IN ('true', 'false', 'True', 'False', 'TRUE', 'FALSE') THEN $2", x, fitsLike("true")),
			F(" WHEN $1 IN ('NaN', 'nan', 'inf', '-inf', 'Inf', '-Inf', 'Infinity', '-Infinity') THEN $2", x, fitsLike("NaN")),
		}, "") + " ELSE 0 END"
	})
}

// Settled returns text in a type that it Fits.
func Settled(text Expr, t arrow.DataType) Expr {
	if value.Family(t) == value.Timestamp {
		v, _ := Read(text, t, nil)
		return v
	}
	return F("CAST($1 AS $2)", text, TypeName(t))
}
