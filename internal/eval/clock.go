package eval

import (
	"math"
	"time"

	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/value"
)

const nanoScale = 9

// timeValues returns whole seconds and their fractions as exact seconds. It writes over seconds.
func timeValues(a *mem.Arena, seconds []int64, nanos []int32, states []state) Values {
	scale, largest := 0, int64(0)
	for row, fraction := range nanos {
		for fraction != 0 && fraction%int32(value.Pow10[nanoScale-scale]) != 0 {
			scale += 3
		}
		largest = max(largest, seconds[row], -seconds[row])
	}
	perSecond, tick := int64(value.Pow10[scale]), int32(value.Pow10[nanoScale-scale])
	if largest >= math.MaxInt64/perSecond {
		numbers := mem.Make[exact.Number](a, len(seconds))
		for row := range numbers {
			numbers[row], _ = exact.Scaled(seconds[row], 0).Add(exact.Scaled(int64(nanos[row]), nanoScale))
		}
		return numberValues(numbers, states)
	}
	for row := 0; scale > 0 && row < len(seconds); row++ {
		seconds[row] = seconds[row]*perSecond + int64(nanos[row]/tick)
	}
	return intValues(seconds, scale, states)
}

// moment returns a row of seconds to the nanosecond, unless it is further from 1970 than any calendar reaches.
func (v *Values) moment(row int, zoned bool) (value.Moment, bool) {
	t := value.Moment{Zoned: zoned}
	if v.form == narrow && v.scale <= nanoScale {
		perSecond := int64(value.Pow10[v.scale])
		rest := v.ints[row] % perSecond
		borrowed := int64(kernel.Bit(rest < 0))
		t.Seconds, t.Nanos = v.ints[row]/perSecond-borrowed, int32((rest+borrowed*perSecond)*int64(value.Pow10[nanoScale-v.scale]))
	} else {
		t.Seconds, _ = v.number(row).Floor(0)
		fraction, _ := v.number(row).Subtract(exact.Scaled(t.Seconds, 0))
		nanos, _ := fraction.Floor(nanoScale)
		t.Nanos = int32(nanos)
	}
	return t, -1<<50 < t.Seconds && t.Seconds < 1<<50
}

// rezone returns the instant of a zoneless time, or the clock's reading at an instant.
func rezone(t value.Moment, zone *time.Location) (value.Moment, bool) {
	if !t.Zoned {
		return t.Instant(zone)
	}
	_, offset := time.Unix(t.Seconds, 0).In(zone).Zone()
	return value.Moment{Seconds: t.Seconds + int64(offset), Nanos: t.Nanos}, true
}

// eachMoment returns the routine that changes each date or timestamp. change says false for a time that zone skips.
func eachMoment(zone *time.Location, change func(value.Moment) (value.Moment, bool)) routine {
	return func(f *frame, n *Node, args []Values) (Values, error) {
		v := &args[0]
		seconds, nanos := mem.Zeroed[int64](f.a, f.rows), mem.Zeroed[int32](f.a, f.rows)
		for row := range seconds {
			if !v.Has(row) {
				continue
			}
			t, ok := v.moment(row, n.Args[0].Type.Zoned)
			if !ok {
				return Values{}, f.fail(n, row, "overflow: %s seconds from 1970 is beyond the calendar", v.number(row))
			}
			changed, ok := change(t)
			if !ok {
				return Values{}, f.fail(n, row, "clocks in %s skip %s", zone, time.Unix(t.Seconds, 0).UTC().Format(time.DateTime))
			}
			seconds[row], nanos[row] = changed.Seconds, changed.Nanos
		}
		return timeValues(f.a, seconds, nanos, v.states), nil
	}
}

// truncations gives the start of each unit that a clock's reading lies in.
var truncations = []struct {
	unit  string
	start func(time.Time) time.Time
}{
	{"year", startOfMonths(12)}, {"quarter", startOfMonths(3)}, {"month", startOfMonths(1)},
	{"week", startOf(7 * 24 * time.Hour)}, // the zero time is a Monday
	{"day", startOf(24 * time.Hour)}, {"hour", startOf(time.Hour)}, {"minute", startOf(time.Minute)},
	{"second", startOf(time.Second)}, {"millisecond", startOf(time.Millisecond)}, {"microsecond", startOf(time.Microsecond)},
}

func startOf(unit time.Duration) func(time.Time) time.Time {
	return func(t time.Time) time.Time { return t.Truncate(unit) }
}

func startOfMonths(count time.Month) func(time.Time) time.Time {
	return func(t time.Time) time.Time {
		year, month, _ := t.Date()
		return time.Date(year, month-(month-1)%count, 1, 0, 0, 0, 0, time.UTC)
	}
}

// truncate goes back to the start of a unit by the clocks of zone.
func truncate(t value.Moment, start func(time.Time) time.Time, zone *time.Location) value.Moment {
	clock := t
	if t.Zoned {
		clock, _ = rezone(t, zone)
	}
	cut := start(time.Unix(clock.Seconds, int64(clock.Nanos)).UTC())
	out := value.Moment{Seconds: cut.Unix(), Nanos: int32(cut.Nanosecond())}
	if !t.Zoned {
		return out
	}
	// Clocks may show the start twice or never. Within an hour of it, the offset is still t's own.
	if back := clock.Seconds - out.Seconds; back < 3600 {
		return value.Moment{Seconds: t.Seconds - back, Nanos: out.Nanos, Zoned: true}
	}
	return firstInstant(out, zone)
}

// firstInstant returns when clocks in zone first show t, or the quarter of an hour they skip to.
func firstInstant(t value.Moment, zone *time.Location) value.Moment {
	for ; ; t.Seconds += 15 * 60 {
		if instant, ok := t.Instant(zone); ok {
			return instant
		}
	}
}
