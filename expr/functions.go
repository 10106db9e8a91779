package expr

import "github.com/tenon/tenon/internal/syntax"

func call(name string, args ...Expr) Expr { return build(syntax.Call, name, args...) }

// Coalesce is the first of the values that is present.
func Coalesce(values ...Expr) Expr { return call("coalesce", values...) }

// Least is the smallest of the values that are present.
func Least(values ...Expr) Expr { return call("least", values...) }

// Greatest is the largest of the values that are present.
func Greatest(values ...Expr) Expr { return call("greatest", values...) }

// Abs is the size of a number or an interval.
func Abs(value Expr) Expr { return call("abs", value) }

// Round rounds to so many places after the point, halves away from zero. Negative places round to tens, hundreds and so on.
func Round(value Expr, places int) Expr { return call("round", value, Int(int64(places))) }

// Lower is text in lower case.
func Lower(text Expr) Expr { return call("lower", text) }

// Upper is text in upper case.
func Upper(text Expr) Expr { return call("upper", text) }

// Trim is text without the white space at its ends.
func Trim(text Expr) Expr { return call("trim", text) }

// Length counts the code points of text.
func Length(text Expr) Expr { return call("length", text) }

// Substr is count code points of text from start on. The first is 1, and the last is -1.
func Substr(text, start, count Expr) Expr { return call("substr", text, start, count) }

// SubstrFrom is the rest of text from start on. The first code point is 1, and the last is -1.
func SubstrFrom(text, start Expr) Expr { return call("substr", text, start) }

// StartsWith is true if text begins with prefix.
func StartsWith(text, prefix Expr) Expr { return call("starts_with", text, prefix) }

// EndsWith is true if text ends with suffix.
func EndsWith(text, suffix Expr) Expr { return call("ends_with", text, suffix) }

// Contains is true if part occurs in text.
func Contains(text, part Expr) Expr { return call("contains", text, part) }

// RegexpMatches is true if pattern, in the syntax of package regexp, is found in text.
func RegexpMatches(text, pattern Expr) Expr { return call("regexp_matches", text, pattern) }

// DateTrunc is the start of the year, quarter, month, week, day, hour, minute, second,
// millisecond or microsecond that a date or timestamp lies in.
func DateTrunc(unit string, value Expr) Expr { return call("date_trunc", Text(unit), value) }

// Levenshtein counts the code points that must be added, dropped or replaced to turn a into b.
func Levenshtein(a, b Expr) Expr { return call("levenshtein", a, b) }

// JaroWinkler is the similarity of two texts, from 0 to 1 for the same text.
func JaroWinkler(a, b Expr) Expr { return call("jaro_winkler", a, b) }
