package structs

import (
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/structs/place"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

const secondsPerDay = 24 * 60 * 60

// An instant is a time.Time: a timestamp in some unit, or a date.
type instant struct {
	unit   arrow.TimeUnit
	isDate bool
}

func instantOf(options tag) instant {
	c := instant{arrow.Nanosecond, options.has("date")}
	for _, unit := range arrow.TimeUnitValues {
		if options.has(unit.String()) {
			c.unit = unit
		}
	}
	return c
}

func (c instant) describe() arrow.Field {
	if c.isDate {
		return arrow.Field{Type: arrow.FixedWidthTypes.Date32}
	}
	return arrow.Field{Type: &arrow.TimestampType{Unit: c.unit, TimeZone: "UTC"}}
}

func (c instant) encode(a *mem.Arena, places []place.Place) (vector.Vector, *cellError) {
	if c.isDate {
		return encodeTimes(a, c, places, func(t time.Time) (arrow.Date32, bool) {
			_, offset := t.Zone()
			seconds := t.Unix() + int64(offset)
			days := arrow.Date32(seconds / secondsPerDay)
			return days, int64(days)*secondsPerDay == seconds && t.Nanosecond() == 0
		})
	}
	tick := int64(c.unit.Multiplier())
	return encodeTimes(a, c, places, func(t time.Time) (arrow.Timestamp, bool) {
		ticks := arrow.Timestamp(t.Unix()*(int64(time.Second)/tick) + int64(t.Nanosecond())/tick)
		return ticks, ticks.ToTime(c.unit).Equal(t)
	})
}

func encodeTimes[T mem.Plain](a *mem.Arena, c instant, places []place.Place, convert func(time.Time) (T, bool)) (vector.Vector, *cellError) {
	values, dataType := mem.Zeroed[T](a, len(places)), c.describe().Type
	for row, p := range places {
		if p.IsNone() {
			continue
		}
		t := *place.At[time.Time](p)
		converted, exact := convert(t)
		if values[row] = converted; exact {
			continue
		}
		remedy := "round it, or tag the field with another of ns (the years 1678 to 2261), us, ms, s and date"
		if t.IsZero() {
			remedy = "if it stands for no time, tag the field `tenon:\",omitzero\"`"
		}
		return nil, &cellError{row, fmt.Sprintf("%s does not fit a %s: %s", t.Format(time.RFC3339Nano), value.Describe(dataType), remedy)}
	}
	return vector.Fixed(dataType, values, validityOf(a, places)), nil
}

// decoder gives times in zone, which is also where dates and zoneless times are taken to be.
func (c instant) decoder(from arrow.DataType, zone *time.Location) (decoder, error) {
	switch value.Family(from) {
	case value.Date:
		return casting(from, arrow.FixedWidthTypes.Date32, timeType, func(values arrow.Array, places []place.Place) {
			for row, days := range vector.Values[int32](values) {
				if p := places[row]; !p.IsNone() {
					*place.At[time.Time](p) = time.Date(1970, time.January, 1+int(days), 0, 0, 0, 0, zone)
				}
			}
		})
	case value.Timestamp:
		return timestamps(from, zone, value.Storage(from).(*arrow.TimestampType).Unit), nil
	case value.Text, value.Null:
		return timestamps(from, zone, arrow.Nanosecond, arrow.Microsecond), nil
	default:
		return nil, wrongType(from, timeType)
	}
}

// timestamps reads each cell in the first of units that holds it.
func timestamps(from arrow.DataType, zone *time.Location, units ...arrow.TimeUnit) decoder {
	to := &arrow.TimestampType{Unit: units[0], TimeZone: "UTC"}
	return func(a *mem.Arena, v vector.Vector, places []place.Place) *cellError {
		converted, verdicts := value.Cast{From: from, To: to, Zone: zone}.Apply(a, v)
		if len(units) > 1 && slices.Contains(verdicts, value.Inexact) {
			far := make([]place.Place, len(places))
			places = slices.Clone(places)
			for row, verdict := range verdicts {
				if verdict == value.Inexact {
					far[row], places[row] = places[row], place.Place{}
				}
			}
			if err := timestamps(from, zone, units[1:]...)(a, v, far); err != nil {
				return err
			}
		}
		if err := refuse(a, v, from, timeType, verdicts, places); err != nil {
			return err
		}
		values := vector.ToArrow(a, converted, to)
		for row, ticks := range vector.Values[arrow.Timestamp](values) {
			if p := places[row]; !p.IsNone() {
				*place.At[time.Time](p) = ticks.ToTime(to.Unit).In(zone)
			}
		}
		return require(values, timeType, places)
	}
}
