package stream

import (
	"errors"
	"time"

	"github.com/tenon/tenon/internal/window"
)

// Options say which events meet, and how long to wait for them.
type Options struct {
	// Windows is required.
	Windows Windows

	// Lateness is how far behind its input's newest time an event is sure to be
	// admitted. Results wait, and events are held, that much longer.
	Lateness time.Duration

	// Idle, if set, goes on without an input that has sent nothing for this long by the
	// wall clock, until it sends again. When both are quiet, every open window but the
	// global one closes. Events that then arrive for a closed window are late.
	Idle time.Duration

	// Ahead is how many events an input may queue, 65,536 if 0. The input with the
	// older time is always taken first, so the other fills its queue and then waits.
	// One goroutine that feeds both inputs needs Ahead above its longest run of
	// events for one of them, or else Idle.
	Ahead int
}

const defaultAhead = 1 << 16

func (o Options) check() error {
	switch {
	case o.Windows.err != nil:
		return o.Windows.err
	case o.Windows.scheme.IsZero():
		return errors.New("no windows were chosen: set Options.Windows, to Global() if both inputs end")
	case o.Lateness < 0 || o.Idle < 0 || o.Ahead < 0:
		return errors.New("the options Lateness, Idle and Ahead must not be negative")
	}
	return nil
}

// Windows cut time into spans, each holding its start and not its end. Events meet only
// within one. A length that makes no sense is reported by the join that uses it.
type Windows struct {
	scheme window.Scheme
	err    error
}

func windows(scheme window.Scheme, err error) Windows { return Windows{scheme, err} }

// Fixed windows follow one another, counted from the start of 1970 in UTC.
func Fixed(size time.Duration) Windows { return FixedOffset(size, 0) }

// FixedOffset is [Fixed] with every window starting later by the offset.
func FixedOffset(size, offset time.Duration) Windows { return windows(window.Fixed(size, offset)) }

// Sliding windows overlap: one starts every step, which is at most the size.
// An event is stored once, and takes part in each window that holds it.
func Sliding(size, step time.Duration) Windows { return windows(window.Sliding(size, step)) }

// Sessions are a key's bursts of events, on both sides together. One runs from its
// first event until gap after its last; an event at that moment starts another.
func Sessions(gap time.Duration) Windows { return windows(window.Sessions(gap)) }

// A Period is a unit of the calendar.
type Period uint8

// The periods. A week starts on Monday.
const (
	Day   = Period(window.Day)
	Week  = Period(window.Week)
	Month = Period(window.Month)
	Year  = Period(window.Year)
)

// Calendar windows follow a zone's clocks, so a day may last 23 or 25 hours. A nil zone is UTC.
func Calendar(period Period, zone *time.Location) Windows {
	return windows(window.Calendar(window.Period(period), zone))
}

// Global is one window that ignores times, and closes only when both inputs end.
// Every event is held until then.
func Global() Windows { return Windows{scheme: window.Global()} }
