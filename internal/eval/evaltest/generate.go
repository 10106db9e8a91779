package evaltest

import (
	"math/rand/v2"
	"strings"
)

// grammar lists the ways to write each sort of expression, which stand in braces, with those that nest no further first.
// x stands for one side, y for the other, and @ for the side named in the enclosing braces.
var grammar = map[string]struct {
	flat, nested []string
}{
	"<":  {flat: []string{"<", "<=", ">", ">="}},
	"=":  {flat: []string{"=", "=", "=", "<>", "is not distinct from", "is distinct from"}},
	"op": {flat: []string{"<", "<=", ">", ">=", "<", "<=", ">", ">=", "=", "=", "<>", "is not distinct from"}},
	"k":  {flat: []string{"0", "1", "2", "-1", "0.1", "0.3", "1.5"}},
	// plain is a number whose type does not depend on a choice, which matters when it meets a double.
	"plain":   {flat: []string{"@.big", "{summand}", "{summand}", "{summand}", "{summand}", "{summand}"}},
	"summand": {flat: []string{"@.i", "@.d", "@.w", "@.u", "@.v", "@.f", "@.f", "@.u + {k}", "@.f - {k}", "@.i / 10"}},
	"number": {
		flat: []string{"@.i", "@.i", "@.j", "@.d", "@.w", "@.u", "@.u", "@.v"},
		nested: []string{
			"({number} + {k})", "({number} + {number})", "({number} - {number})", "({number} * {k})", "(@.u * @.v)", "({number} % {number})",
			"-({number})", "abs({number})", "round({number}, @.j)", "round({number})", "least({number}, {number})", "greatest({number}, {k}, {number})",
			"coalesce({number} + 0, {k})", "case when {test} then {number} * 1 else {k} end", "case @.i when 1 then @.d when 2 then @.j end",
			"length({text})", "(@.big + 0.5)", "cast(@.u as integer)",
		},
	},
	"text": {
		flat:   []string{"@.s", "@.t"},
		nested: []string{"lower({text})", "upper({text})", "trim({text})", "({text} || {text})", "substr({text}, @.i, @.j)", "substr({text}, 2)", "coalesce({text}, 'a')"},
	},
	"time": {
		flat:   []string{"@.ts", "@.ts", "@.day"},
		nested: []string{"({time} + {span})", "({time} - {span})", "(@.ut + {span})", "date_trunc('day', {time})", "least(@.ts, @.ut)"},
	},
	"span": {flat: []string{"interval '1h'", "interval '24h'", "interval '1ms'", "interval '0s'"}},
	"test": {
		flat: []string{
			"{number} {op} {k}", "@.b", "{number} is null", "{text} is not null", "@.i in (1, 2, 3)", "@.u not in (1, 2.5, null)", "@.m = 1",
			"{text} like 'a%'", "{text} not like '_b%'", "{text} in ('a', 'é')", "@.s {op} 'b'", "{time} {op} date '1970-01-01'", "{plain} {op} {k}",
		},
	},
	"pair": {flat: []string{
		"{x number} {op} {y number}", "{x number} {op} {y number}", "{x plain} {op} {y plain}", "{x plain} {<} {y plain}", "{x number} {=} {y number}",
		"x.i {<} y.i", "x.j {<} y.j", "x.u {<} y.u", "x.i = y.j", "{x text} {=} {y text}", "x.s {<} y.s", "x.m {=} y.i", "x.b {op} y.b",
		"{x time} {op} {y time}", "x.ut {op} y.ts", "x.ut {<} y.ut", "abs({x time} - {y time}) {<} {span}",
		"{x number} between {y number} and {y number}", "x.i not between y.i and y.j", "x.i < y.j + 2 and y.i <= x.j",
		"abs({x number} - {y number}) {<} {k}", "abs({x summand} - ({y summand})) {<} {k}", "{x number} - {y number} {op} {k}", "{x number} + {y number} {op} {k}",
		"x.i in (y.i, y.j, 3)", "{number} {op} {number}", "levenshtein({x text}, {y text}) {op} {k}", "jaro_winkler({x text}, {y text}) {<} 0.8",
		"starts_with({x text}, {y text})", "ends_with({x text}, {y text})", "contains({x text}, {y text})", "{x text} like {y text}",
		"case when x.i < y.i then x.u {<} y.u else y.b end", "coalesce(x.d, y.d) {op} y.i",
	}},
	"condition": {
		flat: []string{"{pair}", "{pair}", "{pair}", "{pair}", "{x test}"},
		nested: []string{
			"({condition}) and ({condition})", "({condition}) and ({condition})", "({pair}) and ({pair}) and ({condition})",
			"({condition}) or ({condition})", "not ({condition})",
		},
	},
	"asof": {flat: []string{"{x number} {<} {y number}", "x.i {<} y.i", "{x plain} {<} {y plain}", "{x time} {<} {y time}", "x.ut {<} y.ut"}},
	"measure": {flat: []string{
		"abs({x number} - {y number})", "abs(x.i - y.i)", "abs({x summand} - ({y summand}))", "{x number} - {y number}", "{number} + {number}",
		"abs({x time} - {y time})", "levenshtein({x text}, {y text})", "1 - jaro_winkler({x text}, {y text})", "{x number} / {y number}",
	}},
}

type generator struct {
	*rand.Rand
}

// expand writes an expression of some sort. Its @ is the given side or, if that is empty, either.
func (g generator) expand(sort, side string, depth int) string {
	rule := grammar[sort]
	form := pick(g.Rand, rule.flat...)
	if rule.nested != nil && g.IntN(depth+2) >= 2 {
		form, depth = pick(g.Rand, rule.nested...), depth-1
	}
	x, y := "l", "r"
	if g.IntN(3) == 0 {
		x, y = y, x
	}
	form = strings.NewReplacer("x.", x+".", "y.", y+".", "{x ", "{"+x+" ", "{y ", "{"+y+" ").Replace(form)
	var out strings.Builder
	for form != "" {
		switch {
		case form[0] == '@' && side == "":
			out.WriteString(pick(g.Rand, x, y))
		case form[0] == '@':
			out.WriteString(side)
		case form[0] == '{':
			inner, _, _ := strings.Cut(form[1:], "}")
			form = form[len(inner)+1:]
			if own, name, ok := strings.Cut(inner, " "); ok {
				out.WriteString(g.expand(name, own, depth))
			} else {
				out.WriteString(g.expand(inner, side, depth))
			}
		default:
			out.WriteByte(form[0])
		}
		form = form[1:]
	}
	return out.String()
}

// Condition returns a random --where over two RandomTables.
func Condition(r *rand.Rand) string { return generator{r}.expand("condition", "", r.IntN(4)) }

// AsOf returns a random --asof over two RandomTables.
func AsOf(r *rand.Rand) string { return generator{r}.expand("asof", "", r.IntN(2)) }

// Measure returns a random --nearest over two RandomTables.
func Measure(r *rand.Rand) string { return generator{r}.expand("measure", "", r.IntN(3)) }
