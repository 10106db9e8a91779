package stream_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tenon/tenon/stream"
)

// Tests in a synctest bubble run on a fake clock, and fail if a goroutine outlives them.

var minutes = stream.Options{Windows: stream.Fixed(time.Minute)}

func at(second, key int) event {
	return event{Time: noon.Add(time.Duration(second) * time.Second), Key: key}
}

func from(events ...event) input { return stream.FromSeq(slices.Values(events)) }

// endless sends an event a second, counting them.
func endless(sent *atomic.Int64) input {
	return stream.FromSeq(func(yield func(event) bool) {
		for i := 0; yield(at(i, 0)); i++ {
			sent.Add(1)
		}
	})
}

func silent() input { return stream.FromChannel(make(chan event)) }

func outcome(ctx context.Context, left, right input, o stream.Options) (results int, last error) {
	for _, err := range stream.FullOuterJoin(ctx, left, right, o) {
		if last = err; err == nil {
			results++
		}
	}
	return results, last
}

// A live join is fed an event at a time.
type live struct {
	t     *testing.T
	sides [2]chan event
	seen  chan string
}

func startLive(t *testing.T, o stream.Options) *live {
	l := &live{t: t, sides: [2]chan event{make(chan event), make(chan event)}, seen: make(chan string, 100)}
	go func() {
		for r, err := range stream.FullOuterJoin(t.Context(), stream.FromChannel(l.sides[0]), stream.FromChannel(l.sides[1]), o) {
			if err != nil {
				l.seen <- err.Error()
			} else {
				l.seen <- fmt.Sprint(r.End.Sub(noon), r.Key, r.Value.Left.Present, r.Value.Right.Present)
			}
		}
	}()
	return l
}

func (l *live) expect(want ...string) {
	l.t.Helper()
	synctest.Wait()
	var got []string
	for len(l.seen) > 0 {
		got = append(got, <-l.seen)
	}
	if !slices.Equal(got, want) {
		l.t.Fatalf("got %q, want %q", got, want)
	}
}

func TestAWindowClosesWhenTheSlowerInputPassesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLive(t, stream.Options{Windows: minutes.Windows, Lateness: 5 * time.Second})
		l.sides[stream.Left] <- at(1, 7)
		l.sides[stream.Left] <- at(500, 7)
		l.sides[stream.Right] <- at(64, 8)
		time.Sleep(time.Hour)
		l.expect()
		l.sides[stream.Right] <- at(59, 7)
		l.sides[stream.Right] <- at(65, 9)
		l.expect("1m0s 7 true true")
		l.sides[stream.Right] <- at(58, 7)
		l.expect("the right event at 2024-06-01T12:00:58Z is late: a Lateness of 7s would have admitted it")
	})
}

func TestIdleInputs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLive(t, stream.Options{Windows: minutes.Windows, Idle: 10 * time.Second})
		l.sides[stream.Left] <- at(1, 1)
		time.Sleep(9 * time.Second)
		l.sides[stream.Left] <- at(61, 2)
		l.expect()
		time.Sleep(2 * time.Second) // The right is now idle.
		l.expect("1m0s 1 true false")

		l.sides[stream.Right] <- at(62, 2) // It counts again, and holds the window open.
		l.expect()
		l.sides[stream.Left] <- at(121, 3)
		l.expect()
		time.Sleep(11 * time.Second) // Both are now idle.
		l.expect("2m0s 2 true true", "3m0s 3 true false")

		l.sides[stream.Left] <- at(122, 3)
		l.expect("the left event at 2024-06-01T12:02:02Z is late: its window closed while the inputs were quiet, and a longer Idle would have admitted it")
	})
}

func TestTheGlobalWindowTakesEitherInputAndWaitsForBothToEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLive(t, stream.Options{Windows: stream.Global(), Ahead: 1, Idle: time.Second})
		for range 10 {
			l.sides[stream.Right] <- event{}
		}
		close(l.sides[stream.Right])
		time.Sleep(time.Hour)
		l.expect()
		close(l.sides[stream.Left])
		synctest.Wait()
		if len(l.seen) != 10 {
			t.Errorf("%d results, want 10", len(l.seen))
		}
	})
}

func TestAFastInputWaitsForASlowOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent atomic.Int64
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		results, err := outcome(ctx, endless(&sent), silent(), stream.Options{Windows: minutes.Windows, Ahead: 100})
		if results != 0 || !errors.Is(err, context.DeadlineExceeded) || sent.Load() > 200 {
			t.Errorf("%d results and %v after %d events", results, err, sent.Load())
		}
	})
}

func TestStoppingEndsTheReaders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent atomic.Int64
		for _, err := range stream.Join(t.Context(), endless(&sent), endless(&sent), minutes) {
			if err != nil {
				t.Error(err)
			}
			break
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var errs []error
		for _, err := range stream.Join(ctx, endless(&sent), endless(&sent), minutes) {
			errs = append(errs, err)
			cancel()
		}
		if !slices.Equal(errs, []error{nil, context.Canceled}) {
			t.Errorf("after cancelling: %v", errs)
		}
	})
}

func TestAnInputCutShortGivesNoUnmatchedResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := errors.New("broken")
		failing := input{Read: func(context.Context, func(event) bool) error { return broken }}
		for _, other := range []input{from(at(1, 1)), silent()} {
			if results, err := outcome(t.Context(), other, failing, minutes); results != 0 || !errors.Is(err, broken) {
				t.Errorf("%d results and %v", results, err)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancelling := input{Read: func(context.Context, func(event) bool) error { cancel(); return nil }}
		if results, err := outcome(ctx, from(at(1, 1)), cancelling, minutes); results != 0 || !errors.Is(err, context.Canceled) {
			t.Errorf("%d results and %v", results, err)
		}
	})
}

func TestErrors(t *testing.T) {
	refusing := from(at(60, 0), at(0, 0))
	refusing.Late = func(event, *stream.LateError) error { return errors.New("refused") }
	for want, c := range map[string]struct {
		left    input
		options stream.Options
	}{
		"set Options.Windows":  {from(), stream.Options{}},
		"above zero":           {from(), stream.Options{Windows: stream.Sessions(0)}},
		"day, week, month":     {from(), stream.Options{Windows: stream.Calendar(0, nil)}},
		"must not be negative": {from(), stream.Options{Windows: minutes.Windows, Lateness: -1}},
		"no Read":              {input{}, minutes},
		"0001-01-01":           {from(event{}), minutes},
		"refused":              {refusing, minutes},
	} {
		if _, err := outcome(t.Context(), c.left, from(), c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNaNKeysMatchNothingInSessions(t *testing.T) {
	nan := stream.FromSeq(slices.Values([]stream.Event[float64, int]{{Time: noon, Key: math.NaN()}}))
	results := 0
	for r, err := range stream.FullOuterJoin(t.Context(), nan, nan, stream.Options{Windows: stream.Sessions(time.Minute)}) {
		if results++; err != nil || r.Value.Left.Present == r.Value.Right.Present {
			t.Errorf("got %v, %v", r, err)
		}
	}
	if results != 2 {
		t.Errorf("%d results, want 2", results)
	}
}

// Keys never recur here, so anything kept per event, key or window would show.
func TestMemoryIsReleasedAsWindowsClose(t *testing.T) {
	const n = 100_000
	for _, windows := range []stream.Windows{stream.Fixed(time.Millisecond), stream.Sliding(2*time.Millisecond, time.Millisecond), stream.Sessions(time.Millisecond)} {
		options := stream.Options{Windows: windows, Lateness: 100 * time.Millisecond, Ahead: 256}
		var live []float64
		for r, err := range stream.SubtractByKey(t.Context(), clicks(1, n, math.MaxInt), clicks(2, n, math.MaxInt), options) {
			if err != nil {
				t.Fatal(err)
			}
			if r.Value == n/5 || r.Value == n*9/10 {
				live = append(live, liveMB())
			}
		}
		if growth := live[len(live)-1] - live[0]; growth > 0.25 {
			t.Errorf("the live heap grew by %.2f MB", growth)
		}
	}
}
