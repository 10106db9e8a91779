package value

import (
	"math"
	"time"
)

const day = secondsPerDay * time.Second

var durationUnits = [...]struct {
	length time.Duration
	names  []string
}{
	{time.Second, []string{"s", "sec", "secs", "second", "seconds"}},
	{time.Minute, []string{"m", "min", "mins", "minute", "minutes"}},
	{time.Hour, []string{"h", "hr", "hrs", "hour", "hours"}},
	{day, []string{"d", "day", "days"}},
	{7 * day, []string{"w", "week", "weeks"}},
	{time.Millisecond, []string{"ms", "millisecond", "milliseconds"}},
	{time.Microsecond, []string{"us", "µs", "microsecond", "microseconds"}},
	{time.Nanosecond, []string{"ns", "nanosecond", "nanoseconds"}},
}

// ParseDuration reads 25:10:00, 9:30 (hours and minutes), 5m, 1h30m, 1.5 hours
// or 2 days 03:00:00, with an optional sign. Digits alone are Unfit. Months and
// years, which have no one length, are Ambiguous.
func ParseDuration(cell []byte) (time.Duration, Verdict) {
	nanos, verdict := parseNanos(cell)
	if verdict != OK {
		return 0, verdict
	}
	n, ok := signed(nanos.words[0], nanos.negative)
	return time.Duration(n), exactIf(ok && nanos.isWord())
}

// parseNanos is ParseDuration without the limit of 292 years.
func parseNanos(cell []byte) (wide, Verdict) {
	c := cursor{rest: trim(cell)}
	total := wide{negative: c.sign()}
	for terms := 0; ; terms++ {
		start := c
		amount := c.while(func(b byte) bool { return isDigit(b) || b == '.' })
		if c.peek() == ':' {
			if total.negative && terms > 0 {
				return wide{}, Ambiguous // programs differ on whether the sign of "-1 day 02:00" covers the clock
			}
			return start.addClock(total)
		}
		c.skipAll(' ')
		term, verdict := nanosOf(amount, c.while(func(b byte) bool { return isLetter(b) || b > math.MaxInt8 }))
		if verdict != OK {
			return wide{}, verdict
		}
		total.multiplyAdd(1, term)
		if c.done() {
			return total, OK
		}
		c.skip(',')
		c.skipAll(' ')
	}
}

// addClock adds the clock reading that ends a duration.
func (c *cursor) addClock(total wide) (wide, Verdict) {
	seconds, nanos := c.clock(9)
	if !c.done() {
		return wide{}, Unfit
	}
	clock := wide{[4]uint64{uint64(seconds)}, total.negative}
	clock.multiplyAdd(nanosPerSecond, uint64(nanos))
	clock.multiplyAdd(1, total.words[0])
	return clock, exactIf(total.isWord())
}

func nanosOf(amount, unitName []byte) (uint64, Verdict) {
	n, verdict := ParseNumber(amount)
	if verdict != OK {
		return 0, Unfit
	}
	if string(unitName) == "M" {
		return 0, Ambiguous // a month to pandas
	}
	for _, unit := range durationUnits {
		if isOneOf(unitName, unit.names...) {
			nanos, ok := n.wide(n.Scale())
			ok = ok && nanos.multiplyAdd(uint64(unit.length), 0) && nanos.shift(-n.Scale())
			return nanos.words[0], exactIf(ok && nanos.isWord())
		}
	}
	if isOneOf(unitName, "mo", "month", "months", "y", "year", "years") {
		return 0, Ambiguous
	}
	return 0, Unfit
}
