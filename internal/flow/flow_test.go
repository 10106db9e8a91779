package flow

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestQueuedStepsRunInTaskOrder(t *testing.T) {
	var got []int
	err := Do(t.Context(), Settings{Threads: 4}, func(run *Run) error {
		return run.Ranges(3000, 3, func(w *Worker, from, to int) error {
			for i := from; i < to && from%7 != 0; i++ {
				if i%5 == 0 {
					runtime.Gosched()
				}
				// Some steps are large enough to fill the backlog.
				if err := w.Queue(i < to-1, i%4*maxBacklog/2, func() error { got = append(got, i); return nil }); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if want := 3000 - 3*143; err != nil || len(got) != want || !slices.IsSorted(got) {
		t.Errorf("got the error %v and %d steps, in order: %t; want %d", err, len(got), slices.IsSorted(got), want)
	}
}

func TestTheEarliestTasksErrorWins(t *testing.T) {
	for range 50 {
		err := Do(t.Context(), Settings{Threads: 4}, func(run *Run) error {
			return run.Ranges(100, 1, func(w *Worker, task, _ int) error {
				if task > 10 {
					return fmt.Errorf("task %d", task)
				}
				return w.InTurn(false, func() error {
					if task == 10 {
						panic("task 10")
					}
					return nil
				})
			})
		})
		if crash, ok := errors.AsType[*PanicError](err); !ok || crash.Cause != "task 10" {
			t.Fatalf("got %v", err)
		}
	}
}

func TestSharedStepsRunOnceAndTheEarliestErrorCounts(t *testing.T) {
	const steps = 200
	for _, failing := range [][]int{nil, {150}, {199, 60}, {0}} {
		var ran [steps]atomic.Int32
		helped := make(chan struct{})
		err := Do(t.Context(), Settings{Threads: 3}, func(run *Run) error {
			return run.Ranges(1, 1, func(owner *Worker, _, _ int) error {
				for run.occupied.Load() > 1 {
					runtime.Gosched()
				}
				return owner.Share(steps, func(w *Worker, i int) error {
					switch ran[i].Add(1); {
					case i == 0:
						<-helped
					case i == steps-1 && w != owner:
						close(helped)
					}
					if slices.Contains(failing, i) {
						return fmt.Errorf("step %d", i)
					}
					return nil
				})
			})
		})
		first := slices.Min(append(failing, steps))
		if want := fmt.Sprint("step ", first); (err == nil) != (failing == nil) || err != nil && err.Error() != want {
			t.Errorf("steps %v failed, and the error is %v", failing, err)
		}
		for i := range steps {
			if n := ran[i].Load(); n > 1 || n == 0 && i <= first {
				t.Errorf("steps %v failed, and step %d ran %d times", failing, i, n)
			}
		}
	}
}

func TestASlowConsumerKeepsNoTaskFromEnding(t *testing.T) {
	const tasks, fitting = 100, 4
	var written atomic.Int64
	err := Do(t.Context(), Settings{Threads: 2, Memory: 1 << 30}, func(run *Run) error {
		return run.Ranges(tasks, 1, func(w *Worker, task, _ int) error {
			err := w.Queue(false, maxBacklog/fitting, func() error {
				// The step lasts until the other worker can get no further.
				for s, waits := w.schedule, task < tasks/2; waits; runtime.Gosched() {
					s.mu.Lock()
					waits = s.backlog <= maxBacklog || s.stalled == 0
					s.mu.Unlock()
				}
				written.Add(1)
				return nil
			})
			if late := int(written.Load()) - task; task < tasks/4 && late > 2*fitting {
				t.Errorf("task %d ended %d steps late", task, late)
			}
			return err
		})
	})
	if err != nil || written.Load() != tasks {
		t.Errorf("%d steps ran: %v", written.Load(), err)
	}
}
