package window

import "time"

// A Watermark is the slowest input's newest time, less the lateness. It never goes back.
// An input is anything with an order of its own: a file, a pipe, a partition.
//
// A caller that always reads from the [Watermark.Slowest] input holds the fewest
// rows, and finds the same rows late however the inputs' arrivals interleave.
type Watermark struct {
	scheme   Scheme
	lateness int64
	inputs   []progress
	slowest  int   // of the active inputs, or -1
	reached  int64 // the furthest that the slowest input has been
	mark     int64
}

type progress struct {
	newest int64
	state  state
}

type state uint8

const (
	active state = iota
	idle
	ended
)

// NewWatermark starts at [Never], with every input active. The lateness must not be negative.
func NewWatermark(s Scheme, inputs int, lateness time.Duration) *Watermark {
	w := &Watermark{scheme: s, lateness: int64(lateness), inputs: make([]progress, inputs), reached: Never, mark: Never}
	for i := range w.inputs {
		w.inputs[i].newest = Never
	}
	w.update()
	return w
}

// Mark is the time up to which windows are closed. It is [Forever] once every input has ended.
func (w *Watermark) Mark() int64 { return w.mark }

// Slowest gives the input that holds the watermark back, or false if all are idle or ended.
func (w *Watermark) Slowest() (input int, ok bool) { return w.slowest, w.slowest >= 0 }

// Observe notes a row's time. An idle input must be woken first.
func (w *Watermark) Observe(input int, t int64) {
	if p := &w.inputs[input]; t > p.newest {
		if p.newest = t; input == w.slowest {
			w.update()
		}
	}
}

// Idle goes on without an input. When no input is left active, every window
// that has rows closes, except the global one.
func (w *Watermark) Idle(input int) { w.set(input, idle) }

// IsIdle says that an input is idle.
func (w *Watermark) IsIdle(input int) bool { return w.inputs[input].state == idle }

// Wake makes an idle input count again.
func (w *Watermark) Wake(input int) { w.set(input, active) }

// End notes that an input has no more rows.
func (w *Watermark) End(input int) { w.set(input, ended) }

func (w *Watermark) set(input int, s state) {
	w.inputs[input].state = s
	w.update()
}

func (w *Watermark) update() {
	w.slowest = -1
	newest, anyIdle := Never, false
	for i, p := range w.inputs {
		newest, anyIdle = max(newest, p.newest), anyIdle || p.state == idle
		if p.state == active && (w.slowest < 0 || p.newest < w.inputs[w.slowest].newest) {
			w.slowest = i
		}
	}
	switch {
	case w.slowest >= 0:
		w.reached = max(w.reached, w.inputs[w.slowest].newest)
		w.mark = max(w.mark, w.byRows())
	case !anyIdle:
		w.mark = Forever
	case newest != Never && !w.scheme.IsGlobal():
		w.mark = max(w.mark, w.scheme.LastEnd(newest))
	}
}

// byRows is where the mark would be had the inputs never all been quiet.
func (w *Watermark) byRows() int64 { return max(w.reached, Never+w.lateness) - w.lateness }

// Late says that a window of a row at t has closed. If so, admitting is a lateness
// that would have kept it open, or 0 if it closed because every input was quiet.
func (w *Watermark) Late(t int64) (admitting time.Duration, late bool) {
	if t >= w.mark {
		return 0, false
	}
	deadline := w.scheme.deadline(t)
	if deadline > w.byRows() {
		return 0, deadline <= w.mark
	}
	return time.Unix(0, w.reached).Sub(time.Unix(0, t)), true
}
