package value

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/kernel"
)

const (
	secondsPerDay  = 24 * 60 * 60
	nanosPerSecond = 1_000_000_000
)

// A Moment counts from the start of 1970: in UTC if it is Zoned, and otherwise on a clock of no known zone.
type Moment struct {
	Seconds int64
	// Nanos is never negative.
	Nanos int32
	Zoned bool
}

// ParseDate reads a date that has its year first, such as 2024-03-04 or
// 2024/3/4, as days since 1970. One that has its year last is Ambiguous.
func ParseDate(cell []byte) (int32, Verdict) {
	if t, ok := parseUsualTimestamp(cell); ok && len(cell) == dateLength {
		return int32(t.Seconds / secondsPerDay), OK
	}
	c := cursor{rest: trim(cell)}
	days := c.date()
	if !c.done() {
		return 0, whyNotDate(cell)
	}
	return int32(days), OK
}

// ParseTimestamp reads a date as ParseDate does, then optionally T or a space,
// a time of day, and a zone: Z, UTC or an offset.
func ParseTimestamp(cell []byte) (Moment, Verdict) {
	if t, ok := parseUsualTimestamp(cell); ok {
		return t, OK
	}
	c := cursor{rest: trim(cell)}
	t := Moment{Seconds: c.date() * secondsPerDay}
	if c.skip('T') || c.skip(' ') || c.skip('t') {
		seconds, nanos := c.clock(2)
		c.require(seconds < secondsPerDay)
		t.Seconds, t.Nanos = t.Seconds+seconds, int32(nanos)
		if len(c.rest) > 0 {
			c.skip(' ')
			t.Seconds, t.Zoned = t.Seconds-c.zone(), true
		}
	}
	if !c.done() {
		return Moment{}, whyNotDate(cell)
	}
	return t, OK
}

const (
	dateLength     = len("2024-03-04")
	dateTimeLength = len("2024-03-04T10:00:00")
)

// parseUsualTimestamp is the quick way for 2024-03-04 and 2024-03-04T10:00:00[.5][Z].
func parseUsualTimestamp(cell []byte) (t Moment, ok bool) {
	if len(cell) != dateLength && len(cell) < dateTimeLength {
		return t, false
	}
	year, month, day, ok := threePairs(cell[2:], '-')
	days, exists := daysOf(int(cell[0]-'0')*1000+int(cell[1]-'0')*100+year, month, day)
	t.Seconds, ok = days*secondsPerDay, ok && exists && isDigit(cell[0]) && isDigit(cell[1])
	if !ok || len(cell) == dateLength {
		return t, ok
	}
	hour, minute, second, ok := threePairs(cell[dateLength+1:], ':')
	t.Seconds += int64(hour*3600 + minute*60 + second)
	c := cursor{rest: cell[dateTimeLength:]}
	if c.skip('.') {
		t.Nanos = int32(c.nanos())
	}
	t.Zoned = c.skip('Z')
	return t, ok && c.done() && hour < 24 && minute < 60 && second < 60 && (cell[dateLength] == 'T' || cell[dateLength] == ' ')
}

// threePairs reads eight bytes such as 24-03-04 or 10:00:00.
func threePairs(text []byte, separator uint64) (first, second, third int, ok bool) {
	const separators = 1<<16 | 1<<40
	digits := binary.LittleEndian.Uint64(text) ^ (Zeros&^(0xff*separators) | separator*separators)
	pairs := digits*10 + digits>>8
	return int(byte(pairs)), int(byte(pairs >> 24)), int(byte(pairs >> 48)), kernel.NonDigits(digits)|digits&(0xff*separators) == 0
}

func (c *cursor) date() (days int64) {
	year := c.digits(4, 4)
	separator := c.peek()
	c.require(isDateSeparator(separator) && c.skip(separator))
	month := c.digits(1, 2)
	c.require(c.skip(separator))
	days, ok := daysOf(year, month, c.digits(1, 2))
	c.require(ok)
	return days
}

func isDateSeparator(b byte) bool { return b == '-' || b == '/' || b == '.' }

// clock takes hours:minutes[:seconds[.fraction]].
func (c *cursor) clock(hourDigits int) (seconds int64, nanos int) {
	hour := c.digits(1, hourDigits)
	c.require(c.skip(':'))
	minute, second := c.digits(2, 2), 0
	if c.skip(':') {
		second = c.digits(2, 2)
		if c.skip('.') || c.skip(',') {
			nanos = c.nanos()
		}
	}
	c.require(minute < 60 && second < 60)
	return int64(hour)*3600 + int64(minute*60+second), nanos
}

// zone takes a zone and returns its seconds east of UTC.
func (c *cursor) zone() int64 {
	if b := c.peek(); b != '+' && b != '-' {
		c.require(isOneOf(c.while(isLetter), "z", "utc", "gmt"))
		return 0
	}
	west := c.sign()
	hour, minute := c.digits(2, 2), 0
	if c.skip(':') || isDigit(c.peek()) {
		minute = c.digits(2, 2)
	}
	c.require(hour < 24 && minute < 60)
	if west {
		return -int64(hour*3600 + minute*60)
	}
	return int64(hour*3600 + minute*60)
}

// whyNotDate calls even 25/03/2024 Ambiguous, so that no column is read by the luck of its days.
func whyNotDate(cell []byte) Verdict {
	c := cursor{rest: trim(cell)}
	first := c.digits(1, 2)
	separator := c.peek()
	c.require(isDateSeparator(separator) && c.skip(separator))
	second := c.digits(1, 2)
	c.require(c.skip(separator))
	c.digits(2, 4)
	if c.failed || min(first, second) > 12 || len(c.rest) > 0 && c.peek() != ' ' {
		return Unfit
	}
	return Ambiguous
}

var daysBeforeMonth = [13]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// daysOf returns the days from 1970 to a date whose year is not negative, if there is such a date.
func daysOf(year, month, day int) (int64, bool) {
	if month < 1 || month > 12 {
		return 0, false
	}
	start, end := daysBeforeMonth[month-1], daysBeforeMonth[month]
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		if month > 2 {
			start++
		}
		if month >= 2 {
			end++
		}
	}
	const daysBefore1970 = 719528
	leapDays := (year+3)/4 - (year+99)/100 + (year+399)/400
	return int64(year*365 + leapDays + start + day - 1 - daysBefore1970), day >= 1 && day <= end-start
}

var ticksPerSecond = [...]int64{arrow.Second: 1, arrow.Millisecond: 1e3, arrow.Microsecond: 1e6, arrow.Nanosecond: 1e9}

// ticks returns t as a count of unit, if that is a whole number in range.
func (t Moment) ticks(unit arrow.TimeUnit) (int64, bool) {
	seconds, perSecond := t.Seconds, ticksPerSecond[unit&3]
	ticks := int64(t.Nanos) * perSecond / nanosPerSecond
	whole := ticks*int64(unit.Multiplier()) == int64(t.Nanos)
	if seconds < 0 { // borrow a second, so that the earliest values do not overflow on the way
		seconds, ticks = seconds+1, ticks-perSecond
	}
	start, ok := product(seconds, uint64(perSecond))
	sum := start + ticks
	return sum, ok && whole && (sum < start) == (ticks < 0)
}

func timestampOf(ticks int64, unit arrow.TimeUnit, zoned bool) Moment {
	seconds, rest := floorDivide(ticks, ticksPerSecond[unit&3])
	return Moment{seconds, int32(rest * int64(unit.Multiplier())), zoned}
}

func floorDivide(n, divisor int64) (whole, rest int64) {
	whole, rest = n/divisor, n%divisor
	if rest < 0 {
		return whole - 1, rest + divisor
	}
	return whole, rest
}

// Instant returns the moment at which clocks in zone show a zoneless t: the
// first if they show it twice, and false if they skip it. A Zoned t stays as it is.
func (t Moment) Instant(zone *time.Location) (Moment, bool) {
	if t.Zoned {
		return t, true
	}
	if magnitude(t.Seconds) > math.MaxInt64/2 {
		return t, false
	}
	for _, near := range [...]int64{-secondsPerDay, secondsPerDay} {
		if offset := offsetAt(t.Seconds+near, zone); offsetAt(t.Seconds-offset, zone) == offset {
			return Moment{t.Seconds - offset, t.Nanos, true}, true
		}
	}
	return t, false
}

func offsetAt(seconds int64, zone *time.Location) int64 {
	_, offset := time.Unix(seconds, 0).In(zone).Zone()
	return int64(offset)
}

// rezone makes t zoned or zoneless, which takes a zone unless it is so already.
func (t Moment) rezone(zoned bool, zone *time.Location) (Moment, Verdict) {
	switch {
	case t.Zoned == zoned:
		return t, OK
	case zone == nil:
		return t, Ambiguous
	case zoned:
		instant, ok := t.Instant(zone)
		return instant, exactIf(ok)
	}
	clock := Moment{Seconds: t.Seconds + offsetAt(t.Seconds, zone), Nanos: t.Nanos}
	back, _ := clock.Instant(zone)
	return clock, exactIf(back == t)
}

func exactIf(ok bool) Verdict {
	if ok {
		return OK
	}
	return Inexact
}
