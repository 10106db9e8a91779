package flow

import "sync"

// A sharing is the state of one call to Share.
type sharing struct {
	step    func(w *Worker, i int) error
	helpers sync.WaitGroup

	mu sync.Mutex
	// The steps from front up to back have not been started.
	front, back int
	failedAt    int
	err         error
}

// Share runs n steps of the worker's task. The worker takes them from the
// front. Threads that have nothing else to do take them from the back, as workers
// that lend arenas but have no ID or turn. The error is that of the earliest step.
func (w *Worker) Share(n int, step func(w *Worker, i int) error) error {
	s := &sharing{step: step, back: n, failedAt: n}
	for {
		s.mu.Lock()
		i, left := s.front, s.back-s.front
		s.front++
		s.mu.Unlock()
		if left <= 0 {
			break
		}
		if left > 1 && w.Run.occupySpare() {
			s.helpers.Go(func() { s.help(w) })
		}
		s.run(w, i)
	}
	s.helpers.Wait()
	return s.err
}

func (s *sharing) help(owner *Worker) {
	run := owner.Run
	w := &Worker{Run: run, ID: -1, schedule: owner.schedule, task: owner.task, arenas: run.borrowArenas()}
	defer func() {
		run.returnArenas(w.arenas)
		run.occupied.Add(-1)
	}()
	for int(run.occupied.Load()) <= run.Threads {
		s.mu.Lock()
		if s.back <= s.front {
			s.mu.Unlock()
			return
		}
		s.back--
		i := s.back
		s.mu.Unlock()
		s.run(w, i)
	}
}

func (s *sharing) run(w *Worker, i int) {
	err := Guard(func() error { return s.step(w, i) })
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && i < s.failedAt {
		s.failedAt, s.err, s.back = i, err, min(s.back, i)
	}
}

// occupySpare takes a thread that no worker is using, if there is one and memory is not short.
func (r *Run) occupySpare() bool {
	n := r.occupied.Load()
	return int(n) < r.Threads && r.Pool.Used() < r.Memory/4 && r.occupied.CompareAndSwap(n, n+1)
}
