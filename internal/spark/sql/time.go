package sql

import (
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/value"
)

// As in package eval, dates, timestamps and durations are exact numbers of
// seconds. That keeps their nanoseconds, which Spark's own types would drop.
var timeDigits = Digits{Whole: 13, Scale: 9}

// seconds takes a typed date, timestamp or duration.
func seconds(v Expr, t arrow.DataType) Expr {
	switch value.Family(t) {
	case value.Date:
		return timeDigits.cast(F("unix_date($1) * 86400L", v))
	case value.Timestamp:
		return timeDigits.cast(F("CAST(unix_micros(CAST($1 AS TIMESTAMP)) AS DECIMAL(19, 0)) * 0.000001", v))
	}
	return timeDigits.cast(F("CAST($1 AS INTERVAL DAY TO SECOND)", v))
}

// fromSeconds is missing unless t holds the time.
func fromSeconds(s Expr, t arrow.DataType) Expr {
	return Let(s, func(s Expr) Expr {
		inMicros := F("$1 % 0.000001 = 0", s)
		switch value.Family(t) {
		case value.Date:
			return When(F("$1 % 86400 = 0", s), F("date_from_unix_date(int($1 DIV 86400))", s))
		case value.Timestamp:
			return When(inMicros, F("CAST(timestamp_micros(bigint($1 * 1000000)) AS $2)", s, TypeName(t)))
		}
		return When(inMicros, F("CAST(CAST($1 AS DECIMAL(19, 6)) AS INTERVAL DAY TO SECOND)", s))
	})
}

func wholeSecond(s Expr) Expr { return F("timestamp_seconds(bigint(floor($1)))", s) }

// shifted moves a time as one of Spark's functions moves its whole second.
func shifted(function, s Expr, zone *time.Location) Expr {
	if zone == time.UTC {
		return s
	}
	return Let(s, func(s Expr) Expr {
		return timeDigits.cast(F("$1 + (unix_seconds($2($3, $4)) - bigint(floor($1)))", s, function, wholeSecond(s), Text(zone.String())))
	})
}

// clockAt is what the clocks of a zone show at an instant.
func clockAt(instant Expr, zone *time.Location) Expr {
	return shifted("from_utc_timestamp", instant, zone)
}

// firstInstant is when the clocks of a zone first show a time, or else where they skip to from it.
func firstInstant(clock Expr, zone *time.Location) Expr {
	return shifted("to_utc_timestamp", clock, zone)
}

// instantAt is firstInstant, but missing for a time that is skipped.
func instantAt(clock Expr, zone *time.Location) Expr {
	if zone == time.UTC {
		return clock
	}
	return Let(clock, func(clock Expr) Expr {
		return Let(firstInstant(clock, zone), func(s Expr) Expr { return When(F("$1 = $2", clockAt(s, zone), clock), s) })
	})
}

// truncated goes back to the start of a unit on the clock.
func truncated(clock Expr, unit string) Expr {
	if places, ok := map[string]Expr{"millisecond": "3", "microsecond": "6"}[unit]; ok {
		return timeDigits.cast(F("floor($1, $2)", clock, places))
	}
	return timeDigits.cast(F("unix_seconds(date_trunc($1, $2))", Text(unit), wholeSecond(clock)))
}

// These patterns follow value.ParseTimestamp and value.ParseDuration.
const (
	fractionPattern = `(\d{1,9})0*+`
	zonePattern     = `((?i:z|utc|gmt)|[-+](?:[01]\d|2[0-3])(?::?[0-5]\d)?)`
	clockPattern    = `:([0-5]\d)(?::([0-5]\d)(?:[.,]` + fractionPattern + `)?)?`
	momentPattern   = `(\d{4})([-/.])(\d\d?)\2(\d\d?)(?:[Tt ]([01]?\d|2[0-3])` + clockPattern + `(?: ?` + zonePattern + `)?)?`
)

// groups is an array of the given groups of a pattern, separated by bars, or is missing if text does not match.
func groups(text Expr, pattern, wanted string) Expr {
	return Let(text, func(x Expr) Expr {
		return When(Matches(x, padded(pattern)), F("split($1, '[|]', -1)", Replace(x, `\A`+padded(pattern)+`\z`, wanted)))
	})
}

func digitsAt(array Expr, i int) Expr { return F("int('0' || $1[$2])", array, Int(i)) }

func fractionAt(array Expr, i int) Expr {
	return F("CAST('0.0' || $1[$2] AS DECIMAL(10, 10)) * 10", array, Int(i))
}

// moment is a struct of the seconds since 1970 and whether they are zoned. The seconds are missing for a day that does not exist.
func moment(date, hour, minute, second, fraction, zone Expr) Expr {
	offset := F("if(startswith($1, '-'), -60, 60) * (int('0' || $2) * 60 + int('0' || $3))", zone, Extract(zone, `\d\d`, 0), Extract(zone, `\d\d:?(\d\d)`, 1))
	sum := F("unix_seconds($1) + $2 * 3600 + $3 * 60 + $4 - if($5 = '', 0, $6) + $7", date, hour, minute, second, zone, offset, fraction)
	return F("named_struct('seconds', $1, 'zoned', $2 <> '')", timeDigits.cast(sum), zone)
}

func midnight(year, month, day Expr) Expr {
	return F("try_make_timestamp($1, $2, $3, 0, 0, 0)", year, month, day)
}

func readMoment(text Expr) Expr {
	return Let(groups(text, momentPattern, "$1|$3|$4|$5|$6|$7|$8|$9"), func(g Expr) Expr {
		return moment(midnight(digitsAt(g, 0), digitsAt(g, 1), digitsAt(g, 2)), digitsAt(g, 3), digitsAt(g, 4), digitsAt(g, 5), fractionAt(g, 6), g+"[7]")
	})
}

// placed is the seconds of a moment as a zoned or a zoneless time. Without a zone, one of the other sort is missing.
func placed(moment Expr, zoned bool, zone *time.Location) Expr {
	return Let(moment, func(m Expr) Expr {
		s, other := m+".seconds", Null
		switch {
		case zone != nil && zoned:
			other = instantAt(s, zone)
		case zone != nil:
			other = Let(clockAt(s, zone), func(clock Expr) Expr { return When(F("$1 = $2", firstInstant(clock, zone), s), clock) })
		}
		return F("if($1.zoned = $2, $3, $4)", m, boolean(zoned), s, other)
	})
}

func boolean(b bool) Expr {
	if b {
		return True
	}
	return False
}

var durationUnits = [...]struct {
	pattern string
	seconds Expr
}{
	{`ms|milliseconds?`, "0.001"}, {`us|µs|microseconds?`, "0.000001"}, {`ns|nanoseconds?`, "0.000000001"},
	{`s(?:ec(?:ond)?s?)?`, "1"}, {`min(?:ute)?s?|(?-i:m)`, "60"}, {`h(?:(?:ou)?rs?)?`, "3600"}, {`d(?:ays?)?`, "86400"}, {`w(?:eeks?)?`, "604800"},
}

func readDuration(text Expr) Expr {
	var units []string
	var lengths []Expr
	for _, unit := range durationUnits {
		units = append(units, unit.pattern)
		lengths = append(lengths, F("WHEN term RLIKE $1 THEN $2", Text(`[\d. ](?i:`+unit.pattern+`)\z`), unit.seconds))
	}
	term := `(?:\d++\.?\d*+|\.\d++) *+(?i:` + strings.Join(units, "|") + `)(?![a-zA-Z])`
	terms, clock := term+`(?:,? *+`+term+`)*`, `(\d{1,9})`+clockPattern
	wide := Digits{Whole: 14, Scale: 24}
	return Let(text, func(x Expr) Expr {
		inTerms := F("aggregate(regexp_extract_all($1, $2, 0), $3, (sum, term) -> $4)", x, Text(term), wide.cast("0"), wide.cast(
			F("sum + $1 * CASE $2 END", readExact(Extract("term", `[\d.]+`, 0), Digits{Whole: 19, Scale: 15}), Join(lengths, " "))))
		onClock := Let(groups(Extract(x, clock, 0), clock, "$1|$2|$3|$4"), func(g Expr) Expr {
			return F("coalesce($1 * 3600L + $2 * 60 + $3 + $4, 0)", digitsAt(g, 0), digitsAt(g, 1), digitsAt(g, 2), fractionAt(g, 3))
		})
		total := F("if(contains($1, '-'), -1, 1) * ($2 + $3)", x, inTerms, onClock)
		return When(Matches(x, padded(`[-+]?(?:`+terms+`|`+clock+`)|\+?`+terms+`,? *+`+clock)), Let(total, func(s Expr) Expr {
			return When(F("$1 = round($1, 9)", s), timeDigits.cast(s))
		}))
	})
}

// spellFraction writes the part of a second in 0, 3, 6 or 9 digits.
func spellFraction(s Expr) Expr {
	return Replace(F("'.' || lpad(string(bigint(($1 - floor($1)) * 1000000000)), 9, '0')", s), `\.?(?:000)+\z`, "")
}

func spellMoment(s Expr, zoned bool) Expr {
	return Let(s, func(s Expr) Expr {
		return F("concat(replace(string($1), ' ', 'T'), $2, $3)", wholeSecond(s), spellFraction(s), map[bool]Expr{true: "'Z'", false: "''"}[zoned])
	})
}

func spellDuration(s Expr) Expr {
	return Let(s, func(s Expr) Expr {
		size := F("abs($1)", s)
		return F("concat(if($1 < 0, '-', ''), format_string('%02d:%02d:%02d', $2 DIV 3600, $2 DIV 60 % 60, $2 DIV 1 % 60), $3)", s, size, spellFraction(size))
	})
}

// Nanoseconds returns a column of times as a BIGINT, and whether each is zoned. Without a zone, zoneless times are taken for UTC.
func Nanoseconds(v Expr, t arrow.DataType, zone *time.Location) (nanos, zoned Expr) {
	m := readMoment(v)
	if family := value.Family(t); family == value.Date || family == value.Timestamp {
		m = F("named_struct('seconds', $1, 'zoned', $2)", seconds(v, t), boolean(value.IsZoned(t)))
	}
	if zone == nil {
		zone = time.UTC
	}
	return F("try_cast($1 * 1000000000 AS BIGINT)", placed(m, true, zone)), m + ".zoned"
}

func ofNanoseconds(nanos Expr) Expr {
	return timeDigits.cast(F("CAST($1 AS DECIMAL(19, 0)) * 0.000000001", nanos))
}

// Instant returns nanoseconds since 1970 as a zoned timestamp and as text.
func Instant(nanos Expr) (timestamp, text Expr) {
	text = spellMoment(ofNanoseconds(nanos), true)
	typed := fromSeconds(ofNanoseconds(nanos), arrow.FixedWidthTypes.Timestamp_us)
	return OrFail(typed, text, "'a window'", "has nanoseconds, which Spark cannot store: write CSV or JSON Lines"), text
}

// PeriodAround returns the start and the end, in nanoseconds, of the day, week, month or year that holds a time.
func PeriodAround(nanos Expr, unit string, zone *time.Location) (start, end Expr) {
	first := truncated(clockAt(ofNanoseconds(nanos), zone), unit)
	next := F("unix_seconds(timestampadd($1, 1, $2))", map[string]Expr{"day": "DAY", "week": "WEEK", "month": "MONTH", "year": "YEAR"}[unit], wholeSecond(first))
	inNanos := func(clock Expr) Expr { return F("bigint($1) * 1000000000", firstInstant(clock, zone)) }
	return inNanos(first), inNanos(next)
}
