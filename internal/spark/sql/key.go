package sql

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A Key is one side of a pair of keys.
type Key struct {
	// Cleaned is the column after --normalize, and is missing exactly when the key is.
	Cleaned Expr
	// Canonical takes the cleaned column to a type that both sides share, in which
	// Spark's equality is tenon's. If the key is Partial, a value that can equal nothing goes missing.
	// The second result is false for text that does not read as that type at all.
	Canonical func(cleaned Expr) (v, readable Expr)
	Partial   bool
}

// KeyOf follows equality.Reader. Spark already takes -0.0 for 0.0, and NaN for NaN.
func KeyOf(key plan.Key, side table.Side, column Expr) Key {
	recipe := key.Reader(side).Recipe()
	from, to, other := value.Storage(recipe.Cast.From), value.Storage(recipe.Cast.To), value.Storage(key.Fields[side.Other()].Type)
	k := Key{Cleaned: column}
	if value.Family(from) == value.Text && recipe.Steps != 0 {
		if k.Cleaned = normalized(column, recipe.Steps); recipe.EmptyIsMissing {
			k.Cleaned = F("nullif($1, '')", k.Cleaned)
		}
	}
	convert := func(v Expr) Expr { return v }
	digits, isExact := digitsOf(from)
	shared, _ := digitsOf(to)
	switch {
	case key.Reader(side).ReadsText():
		k.Partial, k.Canonical = true, func(v Expr) (Expr, Expr) { return Read(v, to, recipe.Cast.Zone) }
		return k
	case value.Family(to) == value.Nested:
		convert = func(v Expr) Expr { return Spell(v, from) }
	case value.Family(from) == value.Null:
		convert = func(Expr) Expr { return F("CAST(NULL AS $1)", TypeName(to)) }
	case isExact && arrow.IsFloating(other.ID()):
		k.Partial, convert = true, func(v Expr) Expr { return asExactDouble(v, digits) }
	case arrow.IsFloating(from.ID()) && value.Family(other) == value.Number:
		convert = func(v Expr) Expr { return F("double($1)", v) }
	case isExact && (digits.Scale > shared.Scale || digits.Whole > shared.Whole):
		k.Partial, convert = true, func(v Expr) Expr {
			return When(F("$1 = round($1, $2)", v, Int(shared.Scale)), F("try_cast($1 AS $2)", v, TypeName(to)))
		}
	case isExact && !arrow.TypeEqual(from, to), value.Family(to) == value.Duration:
		convert = func(v Expr) Expr { return F("CAST($1 AS $2)", v, TypeName(to)) }
	case value.IsZoned(to) && !value.IsZoned(from):
		k.Partial, convert = true, func(v Expr) Expr { return fromSeconds(instantAt(seconds(v, from), recipe.Cast.Zone), to) }
	}
	k.Canonical = func(v Expr) (Expr, Expr) { return convert(v), True }
	return k
}

// spaces are what unicode.IsSpace accepts.
const spaces = "\t\n\v\f\r \u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"

func normalized(text Expr, steps equality.Normalization) Expr {
	// Spark has no function for NFKC, but comes with ICU for its collations.
	compose := func(text Expr) Expr { return F("reflect('com.ibm.icu.text.Normalizer', 'compose', $1, TRUE)", text) }
	isASCII := F("length($1) = octet_length($1)", text)
	switch steps & (equality.Case | equality.Unicode) {
	case equality.Unicode:
		text = F("if(NOT $1, $2, $3)", isASCII, compose(text), text)
	case equality.Case | equality.Unicode:
		text = F("if(NOT $1, $2, lower($3))", isASCII, compose(F("reflect('com.ibm.icu.lang.UCharacter', 'foldCase', $1, TRUE)", compose(text))), text)
	case equality.Case:
		// Going through both cases joins what folding does, and also the dotless i, which is therefore hidden.
		text = F(`if($1, lower($2), replace(replace(lower(upper(lower(replace($2, 'ı', '\uFDD0')))), 'ς', 'σ'), '\uFDD0', 'ı'))`, isASCII, text)
	}
	if steps&equality.Trim != 0 {
		text = F("btrim($1, $2)", text, Text(spaces+"\u200b\ufeff"))
	}
	if steps&equality.Zeros != 0 {
		text = Replace(text, `\A0+(?=[\s\S])`, "")
	}
	return text
}

// Likeness is equal for texts that might be one key spelled two ways, so that a sample by it keeps them together.
// It leaves out zeros, vowels, which may bear accents, and all but letters and digits.
func Likeness(text Expr) Expr {
	return Replace(F("lower($1)", text), `[^1-9b-df-hj-np-tv-z]`, "")
}
