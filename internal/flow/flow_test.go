package flow

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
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
