package sql

import (
	"fmt"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/value"
)

// Declared follows value.Spec.Read, but gives a missing value for a cell that does not fit.
func Declared(v Expr, from arrow.DataType, spec value.Spec) Expr {
	to, notation := spec.Type(), spec.Notation()
	if arrow.TypeEqual(from, to) {
		return v
	}
	if value.Family(from) == value.Family(to) || value.Family(from) == value.Date && value.Family(to) == value.Timestamp {
		notation = value.Notation{Zone: notation.Zone}
	}
	text := Spell(v, from)
	if notation.Point != 0 {
		text = unpunctuated(text, notation)
	}
	switch {
	case to.ID() == arrow.FLOAT64:
		return readNearest(text, 64)
	case notation.EpochScale > 0:
		perSecond := map[int]Expr{6: "1", 3: "0.001"}[notation.EpochScale]
		return fromSeconds(F("($1 * $2)", readExact(text, Digits{19 - notation.EpochScale, notation.EpochScale}), perSecond), to)
	case notation.Layout != "":
		return readLaidOut(text, notation, to)
	}
	read, _ := Read(text, to, notation.Zone)
	return read
}

// unpunctuated drops a number's group marks and makes its point a full stop. It is missing for one in another convention.
func unpunctuated(text Expr, n value.Notation) Expr {
	point, whole := Verbatim(string(n.Point)), `\d*+`
	return Let(text, func(x Expr) Expr {
		plain := x
		if n.Group != "" {
			mark := `[` + Verbatim(strings.Replace(n.Group, " ", " \u00a0\u202f", 1)) + `]`
			whole, plain = `(?:[1-9]\d{0,2}(?:`+mark+`\d{2,3})*`+mark+`\d{3}(?!\d)|\d*+)`, Replace(x, mark, "")
		}
		return When(Matches(x, padded(`[-+]?`+whole+`(?:`+point+`\d*+)?[^.,]*`)), Replace(plain, point, "."))
	})
}

func readLaidOut(text Expr, n value.Notation, to arrow.DataType) Expr {
	pattern, captured := layoutPattern(n.Layout)
	var wanted []string
	for group := range len(captured) {
		wanted = append(wanted, fmt.Sprintf("$%d", group+1))
	}
	return Let(groups(text, pattern, strings.Join(wanted, "|")), func(g Expr) Expr {
		// part is what the first of some directives found, or else otherwise.
		part := func(directives string, read func(Expr, int) Expr, otherwise Expr) Expr {
			if at := strings.IndexAny(captured, directives); at >= 0 {
				return read(g, at)
			}
			return otherwise
		}
		verbatim := func(g Expr, i int) Expr { return F("$1[$2]", g, Int(i)) }
		year := part("Y", digitsAt, F("1969 + ($1 + 31) % 100", part("y", digitsAt, "")))
		month := part("m", digitsAt, F("int((instr('jan feb mar apr may jun jul aug sep oct nov dec', lower(left($1, 3))) + 3) DIV 4)", part("bB", verbatim, "'jan'")))
		date := Let(F("timestampadd(DAY, $1 - 1, $2)", part("j", digitsAt, "1"), midnight(year, month, part("de", digitsAt, "1"))), func(date Expr) Expr {
			return When(F("year($1) = $2", date, year), date)
		})
		if value.Family(to) == value.Date {
			return F("date($1)", date)
		}
		hour := part("H", digitsAt, F("($1 % 12 + if(lower($2) = 'pm', 12, 0))", part("I", digitsAt, "0"), part("p", verbatim, "''")))
		m := moment(date, hour, part("M", digitsAt, "0"), part("S", digitsAt, "0"), part("f", fractionAt, "0"), part("z", verbatim, "''"))
		return fromSeconds(placed(m, value.IsZoned(to), n.Zone), to)
	})
}

// layoutPattern returns a pattern for a strftime format, and the directive of each of its groups.
func layoutPattern(layout string) (pattern, captured string) {
	isNumberAt := func(i int) bool {
		return i >= 0 && i+1 < len(layout) && layout[i] == '%' && strings.IndexByte("YymdejHIMS", layout[i+1]) >= 0
	}
	inDirective := false
	for i, r := range layout {
		switch {
		case inDirective:
			piece := directivePattern(r, isNumberAt(i-3) || isNumberAt(i+1))
			if pattern, inDirective = pattern+piece, false; !strings.ContainsRune("aA%", r) {
				captured += string(r)
			}
		case r == '%':
			inDirective = true
		case r == ' ':
			pattern += " *+"
		default:
			pattern += Verbatim(string(r))
		}
	}
	return pattern, captured
}

// directivePattern demands both digits of a number that adjoins another, since 2024111 could be two dates.
func directivePattern(directive rune, adjoins bool) string {
	number := func(twoDigits, oneDigit string) string {
		if adjoins {
			return `(` + twoDigits + `)`
		}
		return `(` + twoDigits + `|` + oneDigit + `(?!\d))`
	}
	names := func(count int, nameOf func(int) string) string {
		var all []string
		for i := range count {
			all = append(all, nameOf(i)[:3]+`(?:`+nameOf(i)[3:]+`)?+`)
		}
		return `(?i:` + strings.Join(all, "|") + `)`
	}
	switch directive {
	case 'm', 'd', 'e':
		return number(`\d\d`, `\d`)
	case 'H':
		return number(`[01]\d|2[0-3]`, `\d`)
	case 'I':
		return number(`0[1-9]|1[0-2]`, `[1-9]`)
	case 'M', 'S':
		return number(`[0-5]\d`, `\d`)
	case 'b', 'B':
		return `(` + names(12, func(i int) string { return time.Month(i + 1).String() }) + `)`
	case 'a', 'A':
		return names(7, func(i int) string { return time.Weekday(i).String() })
	}
	return map[rune]string{'Y': `(\d{4})`, 'y': `(\d\d)`, 'j': `(\d{1,3}+)`, 'f': fractionPattern, 'p': `((?i:am|pm))`, 'z': zonePattern, '%': `%`}[directive]
}
