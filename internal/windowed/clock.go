package windowed

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
	"github.com/tenon/tenon/internal/window"
)

// noTime is the time of a row whose cell does not give one.
const noTime = window.Never

// A clock reads the times of both sides. Without a zone, times that have none are taken for UTC, as long as all are so.
type clock struct {
	scheme          window.Scheme
	zone            *time.Location
	zoned, zoneless atomic.Bool
}

// read fills times with each row's in nanoseconds, and returns what is wrong with those that have noTime.
func (c *clock) read(a *mem.Arena, v vector.Vector, field table.Field, times []int64) map[int]error {
	faults := map[int]error{}
	moment := moments(a, v, field)
	for row := range times {
		m, err := moment(row)
		if err == nil {
			times[row], err = c.instant(m)
		}
		if err != nil {
			cell := value.Format(a, vector.Take(a, v, vector.Selection{Rows: []uint32{uint32(row)}}), field.Type).At(0)
			times[row], faults[row] = noTime, fmt.Errorf("the time %.80q in column %q %w", cell, field.Name, err)
		}
	}
	return faults
}

var errMissing = errors.New("is missing")

func moments(a *mem.Arena, v vector.Vector, field table.Field) func(row int) (value.Moment, error) {
	v, t := value.Plain(a, v), value.Storage(field.Type)
	if family := value.Family(t); family == value.Text || family == value.Null {
		text := vector.ToText(a, v)
		return func(row int) (value.Moment, error) {
			m, verdict := value.ParseTimestamp(text.At(row))
			if verdict != value.OK {
				return m, whyNoTime(text.At(row), verdict, field.Name)
			}
			return m, nil
		}
	}
	ticks, missing := value.Integers(a, vector.ToArrow(a, v, t)), value.Missing(a, v, t)
	tick, zoned := value.Tick(t), value.IsZoned(t)
	perSecond, seconds := max(1, int64(time.Second/tick)), max(1, int64(tick/time.Second))
	return func(row int) (value.Moment, error) {
		if missing[row] {
			return value.Moment{}, errMissing
		}
		at := time.Unix(ticks[row]/perSecond*seconds, ticks[row]%perSecond*int64(tick))
		return value.Moment{Seconds: at.Unix(), Nanos: int32(at.Nanosecond()), Zoned: zoned}, nil
	}
}

func whyNoTime(cell []byte, verdict value.Verdict, column string) error {
	format := columns.ShellWord(column + "=timestamp:%d/%m/%Y %H:%M")
	if _, number := value.ParseNumber(cell); number == value.OK {
		return errors.New("is a number: " + epochRemedy(column))
	}
	switch {
	case len(cell) == 0:
		return errMissing
	case verdict == value.Ambiguous:
		return errors.New("could be read two ways: give its format, as in --type " + format)
	}
	return errors.New("is not one such as 2024-06-01T10:00:00Z: mend it, or give its format, as in --type " + format)
}

func (c *clock) instant(m value.Moment) (int64, error) {
	if c.zone == nil {
		like, unlike := &c.zoneless, &c.zoned
		if m.Zoned {
			like, unlike = unlike, like
		}
		if !like.Load() {
			if like.Store(true); unlike.Load() {
				like.Store(false)
				return 0, errors.New("cannot be compared with earlier ones, since only some have a zone: say where the others are with --timezone")
			}
		}
	} else if instant, ok := m.Instant(c.zone); ok {
		m = instant
	} else {
		return 0, fmt.Errorf("is skipped by the clocks of %s", c.zone)
	}
	t, ok := c.scheme.Instant(time.Unix(m.Seconds, int64(m.Nanos)))
	if !ok {
		return 0, errors.New("has a window outside the years 1678 to 2261")
	}
	return t, nil
}
