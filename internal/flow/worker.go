package flow

import (
	"context"

	"github.com/tenon/tenon/internal/mem"
)

// A Worker runs tasks one after another on one goroutine.
type Worker struct {
	Run *Run
	// ID is below Run.Threads and indexes per-worker state.
	ID int

	schedule  *schedule
	task      int64
	hasPassed bool
	arenas    []*mem.Arena
}

// Arena lends an empty arena; Release takes it back. Each stage of a pipeline
// borrows its own, so that a later stage cannot free an earlier one's batch.
func (w *Worker) Arena() (a *mem.Arena) {
	last := len(w.arenas) - 1
	if last < 0 {
		return mem.NewArena(w.Run.Pool)
	}
	a, w.arenas = w.arenas[last], w.arenas[:last]
	return a
}

// Release invalidates what was allocated from a.
func (w *Worker) Release(a *mem.Arena) {
	a.Reset()
	w.arenas = append(w.arenas, a)
}

// Await blocks until every earlier task has passed its turn. The caller then
// has the turn until it calls Pass or its task ends.
func (w *Worker) Await() error { return w.schedule.await(w.task) }

// HasTurn reports whether Await would return at once.
func (w *Worker) HasTurn() bool { return w.schedule.turn.Load() == w.task }

// Pass gives up the task's turn for good.
func (w *Worker) Pass() {
	if !w.hasPassed {
		w.hasPassed = true
		w.schedule.pass(w.task)
	}
}

// InTurn calls step in task order. Unless more steps follow in this task, the
// next task may then go ahead.
func (w *Worker) InTurn(more bool, step func() error) error {
	if err := w.Await(); err != nil {
		return err
	}
	if err := step(); err != nil {
		return err
	}
	if !more {
		w.Pass()
	}
	return nil
}

// Queue is InTurn without the wait: step runs later, perhaps on another
// worker, so it must own the bytes it uses. Queue blocks only while too many are waiting.
func (w *Worker) Queue(more bool, bytes int, step func() error) error {
	w.hasPassed = !more
	return w.schedule.enqueue(w.task, queuedStep{bytes, step}, !more)
}

// Err reports whether the task should stop. Long tasks call it now and then.
func (w *Worker) Err() error {
	if w.schedule.failedAt.Load() < w.task {
		return errEarlierTaskFailed
	}
	return context.Cause(w.Run.Context)
}

// Task returns the number of the worker's task, which orders it among all those of the run.
func (w *Worker) Task() int64 { return w.schedule.number<<40 | w.task }
