package window

import (
	"time"

	"github.com/tenon/tenon/internal/fault"
)

// A Period is a unit of the calendar.
type Period uint8

// The periods. A week starts on Monday, as in ISO 8601.
const (
	Day Period = iota + 1
	Week
	Month
	Year
)

// Calendar windows follow a zone's clocks, so a day may last 23 or 25 hours. A nil zone is UTC.
func Calendar(period Period, zone *time.Location) (Scheme, error) {
	if period < Day || period > Year {
		return Scheme{}, fault.Request("a calendar window is a day, week, month or year")
	}
	if zone == nil {
		zone = time.UTC
	}
	return Scheme{kind: calendar, size: int64(370 * day), period: period, zone: zone}, nil
}

// around gives the period that holds t.
func (p Period) around(t int64, zone *time.Location) Span {
	date := p.firstDate(time.Unix(0, t).In(zone))
	start := firstReading(date, zone)
	for {
		date = p.after(date)
		end := firstReading(date, zone)
		if t < end {
			return Span{start, end}
		}
		start = end // The clocks went back across midnight, and show the old date again.
	}
}

// firstDate gives the first day of the period on the clock, as midnight in UTC.
func (p Period) firstDate(clock time.Time) time.Time {
	year, month, date := clock.Date()
	switch p {
	case Week:
		date -= (int(clock.Weekday()) + 6) % 7
	case Month:
		date = 1
	case Year:
		month, date = time.January, 1
	}
	return time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
}

func (p Period) after(date time.Time) time.Time {
	switch p {
	case Week:
		return date.AddDate(0, 0, 7)
	case Month:
		return date.AddDate(0, 1, 0)
	case Year:
		return date.AddDate(1, 0, 0)
	}
	return date.AddDate(0, 0, 1)
}

// firstReading gives the first instant at which the zone's clocks have reached a date.
// time.Date will not do: where midnight is skipped or repeated it may pick either side.
func firstReading(date time.Time, zone *time.Location) int64 {
	for from := date.Add(-day).In(zone); ; {
		_, offset := from.Zone()
		_, change := from.ZoneBounds()
		reached := date.Add(-time.Duration(offset) * time.Second)
		if reached.Before(from) {
			return from.UnixNano()
		}
		if !change.After(from) || reached.Before(change) {
			return reached.UnixNano()
		}
		from = change
	}
}
