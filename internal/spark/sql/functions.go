package sql

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/value"
)

// plainCalls are the functions that only need their arguments put in place.
var plainCalls = map[string]Expr{
	"":            "(NOT coalesce($1, FALSE))", // the test that guards a term
	"measurable":  "$1",
	"||":          "($1 || $2)",
	"length":      "bigint(length($1))",
	"starts_with": "startswith($1, $2)",
	"ends_with":   "endswith($1, $2)",
	"contains":    "contains($1, $2)",
	"levenshtein": "bigint(levenshtein($1, $2))",
	"double":      "double($1)",
}

func (t *Translator) call(n *eval.Node, args []Operand, sqls []Expr) Operand {
	if template, ok := plainCalls[n.Name]; ok {
		return Operand{SQL: F(template, sqls...)}
	}
	switch n.Name {
	case "missing":
		return missing(n.Type)
	case "least":
		return among("least", n, args)
	case "greatest":
		return among("greatest", n, args)
	case "read":
		return t.read(n, sqls[0])
	case "round":
		return t.round(n, args[0])
	case "widen", "number", "integer", "timestamp":
		return t.convert(n, args[0])
	case "date", "date_trunc", "instant":
		return Operand{SQL: t.onCalendar(n, sqls[0]), Digits: timeDigits}
	case "text":
		return Operand{SQL: spellOperand(n.Args[0].Type, args[0])}
	}
	return t.onText(n, sqls)
}

func (t *Translator) onText(n *eval.Node, args []Expr) Operand {
	switch n.Name {
	case "lower":
		return Operand{SQL: lower(args[0])}
	case "upper":
		return Operand{SQL: upper(args[0])}
	case "trim":
		return Operand{SQL: F("btrim($1, $2)", args[0], Text(spaces))}
	case "substr":
		return Operand{SQL: substr(args[0], args[1], args[2])}
	case "jaro_winkler":
		return Operand{SQL: jaroWinkler(args[0], args[1])}
	case "like":
		escape := ""
		if len(args) == 3 {
			escape = n.Args[2].Literal()
		}
		return Operand{SQL: like(args[0], args[1], escape)}
	case "regexp_matches":
		if n.Args[1].Op != eval.Constant || !n.Args[1].Value.Has(0) {
			return t.refuse("regexp_matches needs a pattern in quotes, since Spark would read one from a column by Java's rules")
		}
		pattern, err := javaPattern(n.Args[1].Literal())
		t.Err = cmp.Or(t.Err, err)
		return Operand{SQL: F("($1 RLIKE $2)", args[0], Text(pattern))}
	}
	return t.refuse("it has no function that does what %s does", n.Name)
}

// substr counts as eval does: a start of 0 is one place in front of the text.
func substr(text, start, count Expr) Expr {
	bounded := func(n Expr) Expr {
		return When(n+" IS NOT NULL", F("int(least(greatest($1, -1073741824), 1073741823))", n))
	}
	return Let(text, func(x Expr) Expr {
		return Let(F("($1 + if($2 < 0, length($3) + 1, 0))", bounded(start), start, x), func(first Expr) Expr {
			return F("substr($1, greatest($2, 1), if($3 < 0, 0, $3) + if($2 > 1, 0, $2 - 1))", x, first, bounded(count))
		})
	})
}

// read gives untyped text the type that eval chose for it.
func (t *Translator) read(n *eval.Node, text Expr) Operand {
	o := Operand{Digits: timeDigits}
	switch to := n.Type; to.Kind {
	case eval.Decimal:
		if o.Digits = (Digits{20, 18}); n.Sides == eval.LeftOnly || n.Sides == eval.RightOnly {
			o.Digits = t.Measure(n.Sides.Side(), text)
		}
		if o.Whole+o.Scale > MaxDigits {
			return t.refuse("%s has numbers with %d digits before the point and %d after it, and a decimal there has %d in all: give it --type double",
				describe(n.Args[0]), o.Whole, o.Scale, MaxDigits)
		}
		o.SQL = readExact(text, o.Digits)
	case eval.Timestamp:
		o.SQL = placed(readMoment(text), to.Zoned, t.Zone)
	case eval.Date:
		o.SQL = Let(placed(readMoment(text), false, t.Zone), func(s Expr) Expr { return When(s+" % 86400 = 0", s) })
	case eval.Duration:
		o.SQL = readDuration(text)
	case eval.Double:
		if o = (Operand{SQL: readNearest(text, 64)}); to.Stored() != nil {
			o.SQL = F("double($1)", readFloat(text, bitsOf(value.Storage(to.Stored()))))
		}
	case eval.Boolean:
		o = Operand{SQL: readBoolean(text)}
	case eval.Binary:
		o = Operand{SQL: readBinary(text)}
	default:
		o = missing(to)
	}
	if !n.Type.IsLenient() {
		wanted := strings.Replace(n.Type.String(), "null", "a number or a time", 1)
		o.SQL = OrFail(o.SQL, text, t.Place(n.Sides), fmt.Sprintf("in %s does not read as %s: --null names a marker for missing values, --type a format", describe(n.Args[0]), wanted))
	}
	return o
}

func describe(n *eval.Node) string {
	if n.Op == eval.Column || n.Op == eval.Term && n.Name != "" {
		return fmt.Sprintf("column %q", n.Name)
	}
	return "the condition"
}

func (t *Translator) convert(n *eval.Node, x Operand) Operand {
	switch from := n.Args[0].Type; {
	case from.Kind == eval.Double:
		d := Digits{20, 18}
		text := spellFloat(x.SQL, 64)
		return Operand{SQL: OrFail(readExact(text, d), text, t.Place(n.Sides), "is not a number with at most 20 digits before the point and 18 after it"), Digits: d}
	case from.Kind == eval.Boolean:
		return Operand{SQL: F("bigint($1)", x.SQL)}
	case n.Type.Kind == eval.Integer:
		return Operand{SQL: Let(x.SQL, func(v Expr) Expr {
			return OrFail(When(F("$1 = round($1)", v), F("try_cast($1 AS BIGINT)", v)), spellExact(v), t.Place(n.Sides), "is not an integer")
		})}
	}
	return Operand{SQL: widened(n, x), Digits: x.Digits}
}

func (t *Translator) round(n *eval.Node, x Operand) Operand {
	if n.Args[1].Op != eval.Constant || !n.Args[1].Value.Has(0) {
		return t.refuse("round needs a number of places that is the same for every row")
	}
	places, _ := strconv.Atoi(n.Args[1].Literal())
	if n.Type.Kind != eval.Double {
		places = min(places, x.Scale)
	}
	o := Operand{SQL: F("round($1, $2)", x.SQL, Int(max(-400, min(places, 400))))}
	switch n.Type.Kind {
	case eval.Integer:
		o.SQL = F("bigint($1)", o.SQL)
	case eval.Decimal:
		o.Digits = Digits{x.Whole + 1, max(places, 0)}
		o.SQL = o.cast(o.SQL)
	}
	return o
}

func (t *Translator) onCalendar(n *eval.Node, s Expr) Expr {
	zone, from := cmp.Or(t.Zone, time.UTC), n.Args[0].Type
	clock := s
	if from.Zoned {
		clock = clockAt(s, zone)
	}
	switch {
	case n.Name == "date":
		return truncated(clock, "day")
	case n.Name == "instant" && from.Kind == eval.Date:
		return timeDigits.cast(firstInstant(s, zone))
	case n.Name == "instant":
		return OrFail(timeDigits.cast(instantAt(s, zone)), spellMoment(s, false), t.Place(n.Sides), "is skipped by the clocks of "+zone.String())
	case !from.Zoned:
		return truncated(s, strings.ToLower(n.Args[1].Literal()))
	}
	return Let(clock, func(clock Expr) Expr {
		return Let(truncated(clock, strings.ToLower(n.Args[1].Literal())), func(start Expr) Expr {
			// Clocks may show the start twice or never. Within an hour of it, the offset is still the time's own.
			return timeDigits.cast(F("if($1 - $2 < 3600, $3 - ($1 - $2), $4)", clock, start, s, firstInstant(start, zone)))
		})
	})
}

func spellOperand(t eval.Type, o Operand) Expr {
	switch {
	case t.Kind == eval.Double:
		return spellFloat(o.SQL, 64)
	case t.Kind == eval.Date:
		return F("string(date($1))", wholeSecond(o.SQL))
	case t.Kind == eval.Timestamp:
		return spellMoment(o.SQL, t.Zoned)
	case t.Days:
		return spellExact(spellFloat(F("double($1) / 86400", o.SQL), 64))
	case t.Kind == eval.Duration:
		return spellDuration(o.SQL)
	case t.Kind == eval.Decimal:
		return spellExact(o.SQL)
	}
	return F("string($1)", o.SQL)
}
