package flow

const (
	// spins is how often a waiting worker looks before it sleeps: for about as long as it takes to wake a thread.
	spins = 50_000
	// maxBacklog is how many bytes of finished work may wait for their turn, unless memory is short.
	maxBacklog = 8 << 20
)

type queuedStep struct {
	bytes int
	run   func() error
}

func (s *schedule) await(task int64) error {
	waiting := func() bool { return s.turn.Load() != task && s.failedAt.Load() > task }
	for i := 0; waiting(); i++ {
		if i == spins {
			s.run.occupied.Add(-1)
			s.mu.Lock()
			for waiting() {
				s.changed.Wait()
			}
			s.mu.Unlock()
			s.run.occupied.Add(1)
		}
	}
	if s.turn.Load() != task {
		return errEarlierTaskFailed
	}
	return nil
}

func (s *schedule) pass(task int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passed[task] = true
	s.advance(task)
}

func (s *schedule) enqueue(task int64, step queuedStep, last bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queued[task], s.backlog = append(s.queued[task], step), s.backlog+step.bytes
	if last {
		s.passed[task] = true
	}
	s.advance(task)
	for s.failedAt.Load() > task {
		if s.backlog <= int(min(maxBacklog, s.run.Memory/32)) || len(s.queued[task]) == 0 {
			return nil
		}
		s.stalled++
		s.changed.Wait()
		s.stalled--
		s.advance(task)
	}
	return errEarlierTaskFailed
}

// advance moves the turn as far as it can go, running queued steps on the way,
// unless another worker is doing so already. It is called with mu held.
func (s *schedule) advance(task int64) {
	if s.draining {
		return
	}
	s.draining = true
	for turn := s.turn.Load(); turn < s.failedAt.Load(); s.changed.Broadcast() {
		if steps := s.queued[turn]; len(steps) > 0 {
			// Behind a slow consumer the queue never empties. A stalled worker takes
			// over, so that task can end: readers keep pages until the earliest has.
			if turn > task && s.stalled > 0 {
				s.changed.Broadcast()
				break
			}
			s.mu.Unlock()
			err := Guard(steps[0].run)
			s.mu.Lock()
			s.queued[turn], s.backlog = s.queued[turn][1:], s.backlog-steps[0].bytes
			if err != nil {
				s.fail(turn, err)
			}
			continue
		}
		if !s.passed[turn] {
			break
		}
		delete(s.passed, turn)
		delete(s.queued, turn)
		turn++
		s.turn.Store(turn)
	}
	s.draining = false
}

// Receive is <-c for a value that an earlier task is about to send.
func Receive[T any](c <-chan T) (T, bool) {
	for range spins {
		if len(c) > 0 {
			break
		}
	}
	v, ok := <-c
	return v, ok
}
