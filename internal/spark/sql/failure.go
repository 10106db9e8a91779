package sql

import "strings"

// A Failure is a kind of error that a query raises on purpose.
type Failure string

// The failures.
const (
	// Unfit is a cell that does not suit the request.
	Unfit Failure = "unfit"
	// Malformed is a line that its format does not allow.
	Malformed Failure = "malformed"
)

const opening, closing = "<tenon ", "</tenon>"

// Raise fails the query with a message made of parts.
func (f Failure) Raise(parts ...Expr) Expr {
	return F("raise_error(concat_ws('', $1, $2, $3))", Text(opening+string(f)+">"), List(parts...), Text(closing))
}

// Raised finds what Raise said in Spark's account of a failed job. The Failure is empty if it is not there.
func Raised(account string) (Failure, string) {
	_, rest, found := strings.Cut(account, opening)
	kind, rest, _ := strings.Cut(rest, ">")
	message, _, closed := strings.Cut(rest, closing)
	// An account may also quote the query, where the opening ends its literal.
	if !found || !closed || strings.HasPrefix(message, "'") || strings.HasPrefix(message, ",") {
		return "", ""
	}
	return Failure(kind), message
}

// Quoted returns the start of a cell, as a message quotes it.
func Quoted(cell Expr) Expr { return JSONString(F("left($1, 80)", cell)) }

// OrFail is value, which may be missing only where cell is. The complaint follows the place and the cell.
func OrFail(value, cell, place Expr, complaint string) Expr {
	return F("coalesce($1, CASE WHEN $2 IS NOT NULL THEN $3 END)", value, cell, Unfit.Raise(place, "': '", Quoted(cell), Text(" "+complaint)))
}
