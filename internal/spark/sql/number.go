package sql

import "math"

// MaxDigits is the most that Spark's decimals have.
const MaxDigits = 38

// Digits bound some exact numbers: how many they have before the point, and after it.
type Digits struct{ Whole, Scale int }

var integerDigits = Digits{Whole: 19}

func (d Digits) with(other Digits) Digits {
	return Digits{max(d.Whole, other.Whole), max(d.Scale, other.Scale)}
}

// cast gives up digits before the point rather than after it, since overflow is an error and rounding is not.
func (d Digits) cast(number Expr) Expr { return F("CAST($1 AS $2)", number, d.sqlType()) }

func (d Digits) sqlType() Expr {
	return F("DECIMAL($1, $2)", Int(min(max(d.Whole+d.Scale, 1), MaxDigits)), Int(d.Scale))
}

// These patterns follow value.ParseNumber and value.ParseDouble.
const (
	blanks        = `[ \t\r\n]*+`
	numberPattern = `[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d{1,9})?`
	wordPattern   = `(?i:nan|[-+]?inf(?:inity)?)`
)

func padded(pattern string) string { return blanks + `(?:` + pattern + `)` + blanks }

func trimmed(text Expr) Expr { return F(`btrim($1, ' \t\r\n')`, text) }

// IsNumber is true of text that spells an exact number.
func IsNumber(text Expr) Expr { return Matches(text, padded(numberPattern)) }

func exponentOf(number Expr) Expr {
	return F("coalesce(try_cast($1 AS BIGINT), 0)", Extract(number, `[eE]([-+]?\d+)`, 1))
}

func isZero(number Expr) Expr { return F("($1 NOT RLIKE '^[^eE]*[1-9]')", number) }

// WholeDigits counts those before the point, in text that IsNumber. It may be negative.
func WholeDigits(number Expr) Expr {
	return F("if($1, 0, length($2) - length($3) + $4)",
		isZero(number), Extract(number, `\A[^\d.]*0*(\d*)`, 1), Extract(number, `\A[^1-9.]*\.(0*)`, 1), exponentOf(number))
}

// ScaleDigits counts those after the point, up to the last that is not zero. It may be negative.
func ScaleDigits(number Expr) Expr {
	return F("if($1, 0, length($2) - length($3) - $4)",
		isZero(number), Extract(number, `\.(\d*[1-9])`, 1), Extract(number, `\A[^.eE]*[1-9](0*+)(?:\.0*+)?(?![\d.])`, 1), exponentOf(number))
}

// readExact is missing unless text spells a number that d holds.
func readExact(text Expr, d Digits) Expr {
	return Let(text, func(x Expr) Expr {
		// The first case spares plain cells the counting.
		return F("CASE WHEN $1 THEN try_cast($2 AS $3) WHEN $4 AND $5 <= $6 AND $7 <= 38 THEN try_cast(if($8, '0', $9) AS $3) END",
			Matches(x, `-?\d{1,18}(?:\.\d{0,`+string(Int(d.Scale))+`})?`), x, d.sqlType(),
			IsNumber(x), ScaleDigits(x), Int(d.Scale), WholeDigits(x), isZero(x), trimmed(x))
	})
}

func floatType(bits int) Expr {
	if bits == 32 {
		return "FLOAT"
	}
	return "DOUBLE"
}

func isFloat(text Expr) Expr { return Matches(text, padded(numberPattern+"|"+wordPattern)) }

// readNearest is the nearest float, and is missing for a number out of range.
func readNearest(text Expr, bits int) Expr {
	return Let(text, func(x Expr) Expr {
		f := F("try_cast($1 AS $2)", trimmed(x), floatType(bits))
		return F("CASE WHEN $1 THEN CASE WHEN abs($2) < double('inf') AND ($2 <> 0 OR $3) THEN $2 END WHEN $4 THEN $2 END",
			IsNumber(x), f, isZero(x), Matches(x, padded(wordPattern)))
	})
}

// readFloat is readNearest, except that it rounds no whole number, which may be an identifier.
func readFloat(text Expr, bits int) Expr {
	safe := map[int]Expr{32: "16777216", 64: "9007199254740992"}[bits]
	whole := Digits{Whole: MaxDigits}
	return Let(text, func(x Expr) Expr {
		return Let(readNearest(x, bits), func(f Expr) Expr {
			keeps := Let(readExact(x, whole), func(n Expr) Expr {
				return F("(try_cast($1 AS $2) = $3 OR $4 = 0)", shortest(f, bits), whole.sqlType(), n, exactOrder(n, whole, F("double($1)", f)))
			})
			return When(F("abs($1) < $2 OR $3 RLIKE '[a-zA-Z]' OR $4 > 0 OR $5", f, safe, x, ScaleDigits(x), keeps), f)
		})
	})
}

// exactOrder is the sign of number - f, for a double that is near the number.
// Spark would take f for its shortest digits, so both are multiplied by the power of two that makes f a 59-bit integer.
func exactOrder(number Expr, d Digits, f Expr) Expr {
	powerOfTwo := func(k Expr) Expr {
		return F("CAST(shiftleft(1L, greatest($1, 0) DIV 2) AS DECIMAL(19, 0)) * CAST(shiftleft(1L, (greatest($1, 0) + 1) DIV 2) AS DECIMAL(19, 0))", k)
	}
	order := Let(F("CAST(least(124, 58 - floor(log2(abs($1)))) AS INT)", f), func(k Expr) Expr {
		return F("signum($1 * ($2) - CAST(bigint($3 * pow(2, $4)) AS DECIMAL(19, 0)) * ($5))", d.cast(number), powerOfTwo(k), f, k, powerOfTwo("-"+k))
	})
	return F("if($1 = 0, 0D, $2)", f, order)
}

// asExactDouble is missing unless a double has just that value.
func asExactDouble(number Expr, d Digits) Expr {
	const safe = 1 << 53
	if d.Scale == 0 && math.Pow10(d.Whole) < safe {
		return F("double($1)", number)
	}
	return Let(number, func(n Expr) Expr {
		f := F("double($1)", n)
		return When(F("abs($1) < $2 AND $3 = round($3) OR $4 = 0", f, Int(int64(safe)), n, exactOrder(n, d, f)), f)
	})
}

func readBoolean(text Expr) Expr {
	return Let(text, func(x Expr) Expr {
		return F("CASE WHEN $1 THEN TRUE WHEN $2 THEN FALSE END", Matches(x, padded(`(?i:true|t|yes|y|1)`)), Matches(x, padded(`(?i:false|f|no|n|0)`)))
	})
}

// spellExact writes a decimal without trailing zeros.
func spellExact(number Expr) Expr {
	return Replace(F("string($1)", number), `\.0*\z|(\.\d*[1-9])0+\z`, "$1")
}

// shortest writes a finite float with an exponent, in the fewest digits that give it back. Before Java 19, its own may be more.
func shortest(f Expr, bits int) Expr {
	digits := F("format_string('%.' || places || 'e', double($1))", f)
	return F("aggregate(sequence(0, 16), string(NULL), (found, places) -> coalesce(found, $1))", When(F("try_cast($1 AS $2) = $3", digits, floatType(bits), f), digits))
}

// spellFloat has Java's spelling where that is tenon's, which is from 0.001 to ten million.
func spellFloat(number Expr, bits int) Expr {
	return Let(number, func(f Expr) Expr {
		digits := F("string($1)", f)
		if bits == 32 {
			digits = shortest(f, bits)
		}
		plain := Replace(F("string(CAST($1 AS DECIMAL(38, 21)))", digits), `(\.\d+?)0*\z`, "$1")
		return F("CASE WHEN NOT contains(string($1), 'E') THEN replace(string($1), 'Infinity', 'inf') WHEN abs($1) >= 1e-4 AND abs($1) < 1e16 THEN $2 WHEN $1 IS NOT NULL THEN $3 END",
			f, plain, shortest(f, bits))
	})
}
