package stream

import (
	"context"
	"sync"

	"github.com/tenon/tenon/internal/pairing"
)

// A queue carries one input's events to the join. Unlike a channel it hands over
// all that are waiting at once, so a busy input costs one wake-up per batch, while
// a lone event is still seen immediately.
type queue[K comparable, V any] struct {
	limit int
	news  chan<- struct{} // told when the queue stops being empty, and when it ends

	mutex   sync.Mutex
	room    sync.Cond
	events  []Event[K, V]
	stopped bool // the join wants no more
	ended   bool // Read has returned
	err     error
}

// fill runs an input's Read.
func (q *queue[K, V]) fill(ctx context.Context, input Input[K, V]) {
	err := input.Read(ctx, q.send)
	q.mutex.Lock()
	q.ended, q.err = true, err
	q.mutex.Unlock()
	q.announce()
}

func (q *queue[K, V]) send(event Event[K, V]) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for len(q.events) >= q.limit && !q.stopped {
		q.room.Wait()
	}
	if q.stopped {
		return false
	}
	if q.events = pairing.Push(q.events, event); len(q.events) == 1 {
		q.announce()
	}
	return true
}

func (q *queue[K, V]) announce() {
	select {
	case q.news <- struct{}{}:
	default:
	}
}

// take swaps the waiting events for a used batch. Ended says that these are the last.
func (q *queue[K, V]) take(used []Event[K, V]) (events []Event[K, V], ended bool) {
	clear(used)
	q.mutex.Lock()
	defer q.mutex.Unlock()
	events, q.events = q.events, used[:0]
	q.room.Broadcast()
	return events, q.ended
}

// failure gives the error that Read has returned, if any.
func (q *queue[K, V]) failure() error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.err
}

func (q *queue[K, V]) stop() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.stopped = true
	q.room.Broadcast()
}
