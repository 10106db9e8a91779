// Package window decides which rows meet and when their results are final. It
// never sees a row, and its times are nanoseconds since 1970.
//
// A [Scheme] says how time is cut. [Panes] gives each row one numbered pane to
// be stored in, and later says which panes make up each window. A [Watermark]
// says how far every input has come. For each row, in this order:
//
//  1. [Scheme.Instant] turns its time into nanoseconds.
//  2. [Watermark.Late] refuses it if a window of its own has closed.
//  3. [Panes.Place] says where to keep it.
//  4. [Watermark.Observe] notes its time.
//  5. [Panes.Close] is called with [Watermark.Mark] until it has no more.
//
// Rows that can be sorted need only [Scheme.WindowsOf] or, for sessions, [Scheme.LastEnd].
package window

import (
	"math"
	"time"

	"github.com/tenon/tenon/internal/fault"
)

// The ends of time, and of the global window.
const (
	Never   int64 = math.MinInt64
	Forever int64 = math.MaxInt64
)

const (
	day = 24 * time.Hour
	// longest bounds a window, so that sums of times and lengths do not overflow.
	longest = 100 * 366 * day
)

// A Span holds its Start and not its End.
type Span struct{ Start, End int64 }

// Holds reports that t lies in the span.
func (s Span) Holds(t int64) bool { return s.Start <= t && t < s.End }

type kind uint8

const (
	sliding kind = iota + 1 // fixed windows slide by their size
	session
	calendar
	global
)

// A Scheme cuts time into windows. The zero value is no scheme.
type Scheme struct {
	kind kind
	// size is a sliding window's length, a session's gap, or more than any calendar period.
	size int64
	// Sliding windows start at offset plus each multiple of step.
	step, offset int64
	period       Period
	zone         *time.Location
}

// Fixed windows follow one another, and one starts offset after 1970 began in UTC.
func Fixed(size, offset time.Duration) (Scheme, error) {
	s, err := Sliding(size, size)
	if err == nil {
		s.offset = floorMod(int64(offset), s.step)
	}
	return s, err
}

// Sliding windows overlap: one starts at every multiple of step.
func Sliding(size, step time.Duration) (Scheme, error) {
	if err := checkLength("size", size); err != nil {
		return Scheme{}, err
	}
	if err := checkLength("step", step); err != nil {
		return Scheme{}, err
	}
	if step > size {
		return Scheme{}, fault.Request("windows of %v that start every %v would lose the rows between them: the size comes first, then a step no longer than it", size, step)
	}
	return Scheme{kind: sliding, size: int64(size), step: int64(step)}, nil
}

// Sessions belong to one key, and end gap after a row that no other follows sooner.
func Sessions(gap time.Duration) (Scheme, error) {
	if err := checkLength("gap", gap); err != nil {
		return Scheme{}, err
	}
	return Scheme{kind: session, size: int64(gap)}, nil
}

// Global is one window that holds everything.
func Global() Scheme { return Scheme{kind: global} }

func checkLength(name string, length time.Duration) error {
	if length <= 0 || length > longest {
		return fault.Request("a window's %s must be above zero and at most 100 years, not %v", name, length)
	}
	return nil
}

// IsZero says that no constructor made the scheme.
func (s *Scheme) IsZero() bool { return s.kind == 0 }

// IsGlobal says that times play no part.
func (s *Scheme) IsGlobal() bool { return s.kind == global }

// PerKey says that [Panes.Place] needs each row's key.
func (s *Scheme) PerKey() bool { return s.kind == session }

// Instant gives a time in nanoseconds, or false if its windows would reach
// outside the years 1678 to 2261. Every time suits the global window.
func (s *Scheme) Instant(t time.Time) (int64, bool) {
	if s.kind == global {
		return 0, true
	}
	reach := Forever/int64(time.Second) - s.size/int64(time.Second) - 3
	seconds := t.Unix()
	return t.UnixNano(), -reach <= seconds && seconds <= reach
}

// Times gives a window's bounds in the scheme's zone or UTC, or zero times for the global window.
func (s *Scheme) Times(w Span) (start, end time.Time) {
	if s.kind == global {
		return start, end
	}
	zone := time.UTC
	if s.zone != nil {
		zone = s.zone
	}
	return time.Unix(0, w.Start).In(zone), time.Unix(0, w.End).In(zone)
}

// cell gives the times round t that lie in just the same windows, and the first of those windows.
// It does not apply to sessions.
func (s *Scheme) cell(t int64) (cell, first Span) {
	switch s.kind {
	case global:
		first = Span{Never, Forever}
		return first, first
	case calendar:
		first = s.period.around(t, s.zone)
		return first, first
	}
	sinceStart := floorMod(t-s.offset, s.step)
	lastStart := t - sinceStart
	firstStart := lastStart - (s.size-sinceStart-1)/s.step*s.step
	first = Span{firstStart, firstStart + s.size}
	return Span{max(lastStart, first.End-s.step), min(lastStart+s.step, first.End)}, first
}

// A Series is the windows that hold the times of a Cell.
type Series struct {
	Cell  Span
	Count int64
	first Span
	step  int64
}

// At gives a window, counting from 0.
func (s *Series) At(n int64) Span { return Span{s.first.Start + n*s.step, s.first.End + n*s.step} }

// WindowsOf gives the windows that hold t. It does not apply to sessions.
func (s *Scheme) WindowsOf(t int64) Series {
	series := Series{Count: 1, step: s.step}
	if series.Cell, series.first = s.cell(t); s.kind == sliding {
		series.Count += (t - series.first.Start) / s.step
	}
	return series
}

// deadline is the lowest watermark at which a row at t is late. A row behind the
// watermark could have belonged to a session that has closed, whatever its key.
func (s *Scheme) deadline(t int64) int64 {
	if s.kind == session {
		return t + 1
	}
	_, first := s.cell(t)
	return first.End
}

// LastEnd is the end of the last window that holds t, given no later row.
func (s *Scheme) LastEnd(t int64) int64 {
	switch s.kind {
	case session:
		return t + s.size
	case sliding:
		return t - floorMod(t-s.offset, s.step) + s.size
	}
	return s.deadline(t)
}

func floorMod(a, b int64) int64 {
	m := a % b
	if m < 0 {
		m += b
	}
	return m
}
