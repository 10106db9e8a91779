package flow

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
)

var errEarlierTaskFailed = errors.New("an earlier task failed")

// A schedule is the shared state of one call to Each.
type schedule struct {
	run     *Run
	number  int64 // among the run's schedules
	helpers sync.WaitGroup

	claiming sync.Mutex
	next     func() (Task, error) // nil once the tasks have run out
	claimed  int64

	turn     atomic.Int64 // the earliest task that has not passed its turn
	failedAt atomic.Int64

	mu       sync.Mutex
	changed  sync.Cond
	passed   map[int64]bool // tasks that passed ahead of their turn
	queued   map[int64][]queuedStep
	backlog  int // the bytes that queued steps hold
	stalled  int // the workers that wait for the backlog to shrink
	draining bool
	err      error
}

func newSchedule(run *Run, next func() (Task, error)) *schedule {
	s := &schedule{run: run, number: run.schedules.Add(1), next: next, passed: map[int64]bool{}, queued: map[int64][]queuedStep{}}
	s.changed.L = &s.mu
	s.failedAt.Store(math.MaxInt64)
	return s
}

func (s *schedule) work(id int) {
	w := &Worker{Run: s.run, ID: id, schedule: s, arenas: s.run.borrowArenas()}
	defer func() {
		s.run.returnArenas(w.arenas)
		s.run.occupied.Add(-1)
	}()
	for {
		task, err := s.claim(w)
		if task == nil && err == nil {
			return
		}
		if err == nil {
			err = Guard(func() error { return task(w) })
		}
		if err != nil {
			s.mu.Lock()
			s.fail(w.task, err)
			s.mu.Unlock()
			return
		}
		w.Pass()
	}
}

func (s *schedule) claim(w *Worker) (task Task, err error) {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	if s.next == nil || s.failedAt.Load() != math.MaxInt64 {
		return nil, nil
	}
	w.task, w.hasPassed = s.claimed, false
	s.claimed++
	if err = context.Cause(s.run.Context); err == nil {
		err = Guard(func() (err error) {
			task, err = s.next()
			return err
		})
	}
	if task == nil || err != nil {
		s.next = nil
		return nil, err
	}
	// Each task starts one more worker, so that small jobs start few.
	if id := int(s.claimed); id < s.run.Threads {
		s.run.occupied.Add(1)
		s.helpers.Go(func() { s.work(id) })
	}
	return task, nil
}

// fail is called with mu held.
func (s *schedule) fail(task int64, err error) {
	if task < s.failedAt.Load() {
		s.failedAt.Store(task)
		s.err = err
	}
	s.changed.Broadcast()
}
