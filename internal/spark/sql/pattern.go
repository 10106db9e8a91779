package sql

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"
)

// javaPattern rewrites an RE2 pattern in terms that Java reads the same way. The two differ over $, \b, \s, . and case.
func javaPattern(pattern string) (string, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return "", err
	}
	return javaOf(tree), nil
}

func javaOf(re *syntax.Regexp) string {
	parts := make([]string, len(re.Sub))
	for i, sub := range re.Sub {
		parts[i] = javaOf(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		return javaLiteral(re.Rune, re.Flags&syntax.FoldCase != 0)
	case syntax.OpCharClass:
		class := ""
		for i := 0; i < len(re.Rune); i += 2 {
			class += fmt.Sprintf(`\x{%X}-\x{%X}`, re.Rune[i], re.Rune[i+1])
		}
		if class == "" {
			return `(?!)`
		}
		return "[" + class + "]"
	case syntax.OpConcat, syntax.OpCapture:
		return strings.Join(parts, "")
	case syntax.OpAlternate:
		return "(?:" + strings.Join(parts, "|") + ")"
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest:
		return "(?:" + parts[0] + ")" + map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}[re.Op]
	case syntax.OpRepeat:
		return strings.TrimSuffix(fmt.Sprintf("(?:%s){%d,%d", parts[0], re.Min, re.Max), "-1") + "}"
	}
	return map[syntax.Op]string{
		syntax.OpNoMatch: `(?!)`, syntax.OpEmptyMatch: ``, syntax.OpAnyCharNotNL: `[^\n]`, syntax.OpAnyChar: `[\s\S]`,
		syntax.OpBeginLine: `(?<![^\n])`, syntax.OpEndLine: `(?![^\n])`, syntax.OpBeginText: `\A`, syntax.OpEndText: `\z`,
		syntax.OpWordBoundary: `(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))`, syntax.OpNoWordBoundary: `(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))`,
	}[re.Op]
}

func javaLiteral(runes []rune, anyCase bool) (pattern string) {
	if !anyCase {
		return Verbatim(string(runes))
	}
	for _, r := range runes {
		cases := []rune{r}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			cases = append(cases, other)
		}
		pattern += "[" + Verbatim(string(cases)) + "]"
	}
	return pattern
}

// like has Spark's LIKE take an escape character in front of any other, and otherwise a backslash as itself.
func like(text, pattern Expr, escape string) Expr {
	if escape == "" {
		return F("($1 LIKE replace($2, $3, $4))", text, pattern, Text(`\`), Text(`\\`))
	}
	e := Verbatim(escape)
	pieces := F("regexp_extract_all($1, $2, 0)", pattern, Text(e+`?[\s\S]`))
	return F("($1 LIKE array_join($2, ''))", text, Each(pieces, func(piece Expr) Expr {
		return F("if(right($1, 1) = $2 OR length($1) = 2 AND right($1, 1) IN ('%', '_'), $2, '') || right($1, 1)", piece, Text(`\`))
	}))
}

// lower and upper change one code point into one, whatever stands beside it. Spark's do not.
func lower(text Expr) Expr { return F("lower(translate($1, 'İΣ', 'iσ'))", text) }

func upper(text Expr) Expr {
	const subscripted = "ᾀᾁᾂᾃᾄᾅᾆᾇᾐᾑᾒᾓᾔᾕᾖᾗᾠᾡᾢᾣᾤᾥᾦᾧᾳῃῳ"
	return Let(text, func(x Expr) Expr {
		characters := F("split(translate($1, $2, $3), '')", x, Text(subscripted), Text(strings.ToUpper(subscripted)))
		return F("if(length(upper($1)) = length($1), upper($1), array_join($2, ''))", x, Each(characters, func(c Expr) Expr {
			return F("if(length(upper($1)) = 1, upper($1), $1)", c)
		}))
	})
}

// jaroWinkler pairs each character of one text with the first free equal one of the other that is within reach.
func jaroWinkler(one, other Expr) Expr {
	characters := func(text Expr) Expr { return F("filter(split($1, ''), c -> c <> '')", text) }
	return Let(characters(one), func(a Expr) Expr {
		return Let(characters(other), func(b Expr) Expr {
			partners := F("aggregate(transform($1, (c, i) -> i), CAST(array() AS ARRAY<INT>), (taken, i) -> concat(taken, slice(filter(transform($2, (c, j) -> j), "+
				"j -> abs(i - j) <= greatest(greatest(size($1), size($2)) DIV 2 - 1, 0) AND $2[j] = $1[i] AND NOT array_contains(taken, j)), 1, 1)))", a, b)
			jaro := Let(partners, func(p Expr) Expr {
				swapped := F("size(filter(array_sort($1), (j, n) -> $2[j] <> $2[$1[n]]))", p, b)
				return F("if(size($1) = 0, 0D, (size($1) / size($2) + size($1) / size($3) + (size($1) - $4 DIV 2) / size($1)) / 3)", p, a, b, swapped)
			})
			prefix := F("size(filter(array(1, 2, 3, 4), n -> n <= least(size($1), size($2)) AND slice($1, 1, n) = slice($2, 1, n)))", a, b)
			return F("CASE WHEN size($1) + size($2) = 0 THEN 1D WHEN size($1) + size($2) > 0 THEN $3 END", a, b, Let(jaro, func(j Expr) Expr {
				return F("if($1 <= 0.7D, $1, $1 + $2 * 0.1D * (1 - $1))", j, prefix)
			}))
		})
	})
}
