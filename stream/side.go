package stream

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/tenon/tenon/internal/window"
)

// A clock is what both sides share: the open windows and the watermark.
type clock[K comparable] struct {
	scheme    window.Scheme
	panes     window.Panes[K]
	watermark *window.Watermark
}

// A reader is a side, whatever the type of its values.
type reader interface {
	// ready says that step has an event or the input's end to deal with.
	ready() bool
	step() error
	// heard is when ready last found new events.
	heard() time.Time
	failure() error
}

// A side takes one input's events from its queue to its store.
type side[K comparable, V any] struct {
	*clock[K]
	store[K, V]
	name  Side
	input Input[K, V]
	queue *queue[K, V]

	batch     []Event[K, V]
	next      int
	lastBatch bool
	lastHeard time.Time
}

// start reads an input until ctx is done.
func start[K comparable, V any](ctx context.Context, readers *sync.WaitGroup, c *clock[K], name Side, input Input[K, V], q *queue[K, V]) *side[K, V] {
	q.room.L = &q.mutex
	readers.Go(func() { q.fill(ctx, input) })
	readers.Go(func() {
		<-ctx.Done()
		q.stop()
	})
	return &side[K, V]{clock: c, name: name, input: input, queue: q, lastHeard: time.Now()}
}

func (s *side[K, V]) ready() bool {
	if s.next == len(s.batch) && !s.lastBatch {
		s.batch, s.lastBatch = s.queue.take(s.batch)
		if s.next = 0; len(s.batch) > 0 {
			s.lastHeard = time.Now()
		}
	}
	return s.next < len(s.batch) || s.lastBatch
}

func (s *side[K, V]) heard() time.Time { return s.lastHeard }

func (s *side[K, V]) failure() error {
	if err := s.queue.failure(); err != nil {
		return fmt.Errorf("reading the %v input: %w", s.name, err)
	}
	return nil
}

func (s *side[K, V]) step() error {
	if s.next == len(s.batch) {
		s.watermark.End(int(s.name))
		return s.failure()
	}
	event := &s.batch[s.next]
	s.next++
	t, ok := s.scheme.Instant(event.Time)
	if !ok {
		return fmt.Errorf("a %v event has the time %s: windows must lie within the years 1678 to 2261", s.name, event.Time.Format(time.RFC3339))
	}
	if admitting, late := s.watermark.Late(t); late {
		err := &LateError{s.name, event.Time, admitting}
		if s.input.Late == nil {
			return err
		}
		return s.input.Late(*event, err)
	}
	s.add(s.clock.panes.Place(t, event.Key), event.Key, event.Value)
	s.watermark.Observe(int(s.name), t)
	return nil
}
