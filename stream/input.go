package stream

import (
	"context"
	"fmt"
	"iter"
	"time"
)

// An Event is a keyed value and the time it happened.
type Event[K comparable, V any] struct {
	Time  time.Time
	Key   K
	Value V
}

// An Input is one side of a join.
type Input[K comparable, V any] struct {
	// Read sends events, roughly in time order, until there are no more, send returns
	// false or ctx is done. Send waits while the input is too far ahead, and may be
	// called from several goroutines until Read returns. An error ends the join.
	Read func(ctx context.Context, send func(Event[K, V]) bool) error

	// Late, if set, is given each event that came after a window of its own had
	// closed. The event takes part in no window, and the join goes on unless Late
	// returns an error. If Late is nil, such an event ends the join with a [*LateError].
	// It is called on the goroutine that ranges over the results.
	Late func(Event[K, V], *LateError) error
}

// FromChannel reads a channel until it is closed.
func FromChannel[K comparable, V any](events <-chan Event[K, V]) Input[K, V] {
	return Input[K, V]{Read: func(ctx context.Context, send func(Event[K, V]) bool) error {
		for {
			select {
			case event, open := <-events:
				if !open || !send(event) {
					return nil
				}
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}}
}

// FromSeq reads an iterator. A join cannot end while the iterator is blocked, so
// for a source that waits, use [FromChannel] or write an [Input].Read.
func FromSeq[K comparable, V any](events iter.Seq[Event[K, V]]) Input[K, V] {
	return Input[K, V]{Read: func(_ context.Context, send func(Event[K, V]) bool) error {
		events(send)
		return nil
	}}
}

// A Side is the left or the right input.
type Side int

// The sides.
const (
	Left Side = iota
	Right
)

func (s Side) String() string {
	if s == Left {
		return "left"
	}
	return "right"
}

// A LateError is an event that came after a window of its own had closed.
// With sessions, that is any event older than the watermark.
type LateError struct {
	Side Side
	Time time.Time
	// Lateness is an [Options].Lateness that would have admitted the event. It is
	// 0 if none would, because the window closed when both inputs were idle.
	Lateness time.Duration
}

func (e *LateError) Error() string {
	remedy := fmt.Sprintf("a Lateness of %v would have admitted it", e.Lateness)
	if e.Lateness == 0 {
		remedy = "its window closed while the inputs were quiet, and a longer Idle would have admitted it"
	}
	return fmt.Sprintf("the %v event at %s is late: %s", e.Side, e.Time.Format(time.RFC3339Nano), remedy)
}
