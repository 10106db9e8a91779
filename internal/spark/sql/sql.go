// Package sql writes Spark SQL expressions that have tenon's meaning: how text
// is read, how values are spelled, when keys are equal, and what a condition is.
// It needs no cluster, and assumes the Settings.
package sql

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An Expr is a piece of SQL. A string variable does not convert to one by
// itself, so the user's text gets in only through Text and Name.
type Expr string

// Common pieces.
const (
	Null  Expr = "NULL"
	True  Expr = "TRUE"
	False Expr = "FALSE"
)

// Settings returns the settings of a session on which a cluster's own defaults have no bearing.
func Settings() map[string]string {
	return map[string]string{
		"spark.sql.analyzer.maxIterations":               "1000", // each Let takes a few
		"spark.sql.ansi.enabled":                         "true",
		"spark.sql.caseSensitive":                        "true",
		"spark.sql.crossJoin.enabled":                    "true",
		"spark.sql.decimalOperations.allowPrecisionLoss": "false",
		"spark.sql.mapKeyDedupPolicy":                    "EXCEPTION",
		"spark.sql.parser.escapedStringLiterals":         "false",
		"spark.sql.parser.quotedRegexColumnNames":        "false",
		"spark.sql.session.timeZone":                     "UTC",
		"spark.sql.timestampType":                        "TIMESTAMP_LTZ",
		"spark.sql.variable.substitute":                  "false",
	}
}

// F replaces $1 to $9 in a constant template with args.
func F(template Expr, args ...Expr) Expr {
	var b strings.Builder
	for rest := string(template); ; {
		before, after, found := strings.Cut(rest, "$")
		if b.WriteString(before); !found {
			return Expr(b.String())
		}
		b.WriteString(string(args[after[0]-'1']))
		rest = after[1:]
	}
}

// Text returns a string literal.
func Text(text string) Expr {
	needsEscape := func(r rune) bool { return r == '\'' || r <= 0xFFFF && !unicode.IsPrint(r) }
	switch {
	case !utf8.ValidString(text):
		return Expr(fmt.Sprintf("CAST(X'%X' AS STRING)", text))
	case strings.Contains(text, `\`) && !strings.Contains(text, "${") && !strings.ContainsFunc(text, needsEscape):
		return Expr("r'" + text + "'")
	}
	var b strings.Builder
	for at, r := range text {
		switch {
		case r == '\\':
			b.WriteString(`\\`)
		case needsEscape(r), strings.HasPrefix(text[at:], "${"):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return Expr("'" + b.String() + "'")
}

// Name returns a quoted identifier.
func Name(name string) Expr { return Expr("`" + strings.ReplaceAll(name, "`", "``") + "`") }

// Int returns an integer literal.
func Int[T ~int | ~int32 | ~int64 | ~uint32](n T) Expr {
	if n < 0 {
		return Expr(fmt.Sprintf("(%d)", n))
	}
	return Expr(strconv.FormatInt(int64(n), 10))
}

// Join puts a separator between pieces.
func Join(pieces []Expr, separator Expr) Expr {
	var b strings.Builder
	for i, piece := range pieces {
		if i > 0 {
			b.WriteString(string(separator))
		}
		b.WriteString(string(piece))
	}
	return Expr(b.String())
}

// List puts commas between pieces.
func List(pieces ...Expr) Expr { return Join(pieces, ", ") }

// All is true if every condition is.
func All(conditions ...Expr) Expr { return connected(conditions, " AND ", True) }

// Any is true if some condition is.
func Any(conditions ...Expr) Expr { return connected(conditions, " OR ", False) }

func connected(conditions []Expr, connective, neutral Expr) Expr {
	var kept []Expr
	for _, c := range conditions {
		if c != neutral {
			kept = append(kept, c)
		}
	}
	switch len(kept) {
	case 0:
		return neutral
	case 1:
		return kept[0]
	}
	return "(" + Join(kept, connective) + ")"
}

// When is then where the condition holds, and otherwise missing.
func When(condition, then Expr) Expr { return F("CASE WHEN $1 THEN $2 END", condition, then) }

// Let evaluates value once, however often body uses it.
func Let(value Expr, body func(Expr) Expr) Expr {
	const short = 40
	if len(value) <= short {
		return body(value)
	}
	x := variable(value)
	return F("transform(array($1), $2 -> $3)[0]", value, x, body(x))
}

// Each maps the elements of an array.
func Each(array Expr, body func(Expr) Expr) Expr {
	x := variable(array + "[]")
	return F("transform($1, $2 -> $3)", array, x, body(x))
}

// variable names a lambda's argument after its value, so that it hides no other.
func variable(value Expr) Expr { return Expr(fmt.Sprintf("x%08x", crc32.ChecksumIEEE([]byte(value)))) }

// Matches is true if a Java pattern matches the whole of text.
func Matches(text Expr, pattern string) Expr {
	return F("($1 RLIKE $2)", text, Text(`\A(?:`+pattern+`)\z`))
}

// Replace replaces every match of a Java pattern.
func Replace(text Expr, pattern, replacement string) Expr {
	return F("regexp_replace($1, $2, $3)", text, Text(pattern), Text(replacement))
}

// Extract returns a group of the first match of a Java pattern, or empty text.
func Extract(text Expr, pattern string, group int) Expr {
	return F("regexp_extract($1, $2, $3)", text, Text(pattern), Int(group))
}

// Verbatim returns a Java pattern that matches just text, also inside brackets.
func Verbatim(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(",;:/_", r)):
			b.WriteRune(r)
		case '!' <= r && r <= '~':
			b.WriteString(`\` + string(r))
		default:
			fmt.Fprintf(&b, `\x{%X}`, r)
		}
	}
	return b.String()
}
