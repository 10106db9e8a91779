package window

// A Pane is a set of rows that lie in just the same windows, so that each row is
// stored once however many windows hold it. Panes are numbered from 0, a new
// number is always the next one, and spent numbers are used again: they index a slice.
type Pane int

// Closed is a window whose rows have all arrived. Its slices last until the next call of Close.
type Closed struct {
	Span
	// Panes hold the window's rows. Sessions of different keys with the same span are one window.
	Panes []Pane
	// Spent are those of the Panes that no later window has. Empty them before the next Place.
	Spent []Pane
}

// Panes tracks the open windows. Rows may come in any order, at a cost of O(log n) per pane.
type Panes[K comparable] interface {
	// Place gives the pane of a row that is not late. Only sessions look at the key.
	Place(t int64, key K) Pane
	// Expect is told the keys of some rows that are about to be placed. It only makes that faster.
	Expect(keys []K)
	// Close gives the next window with rows that ends at or before the watermark,
	// in order of end, then start. Call it until it has no more.
	Close(watermark int64) (Closed, bool)
}

// NewPanes has no window open.
func NewPanes[K comparable](s Scheme) Panes[K] {
	if s.PerKey() {
		return &sessions[K]{gap: s.size, buckets: map[int64]*bucket[K]{}}
	}
	return &grid[K]{scheme: s, byStart: map[int64]Pane{}}
}

// A table holds something about each pane in use.
type table[T any] struct {
	of   []T
	free []Pane
}

func (t *table[T]) add(value T) Pane {
	if last := len(t.free) - 1; last >= 0 {
		pane := t.free[last]
		t.free, t.of[pane] = t.free[:last], value
		return pane
	}
	t.of = append(t.of, value)
	return Pane(len(t.of) - 1)
}

func (t *table[T]) remove(pane Pane) {
	var zero T
	t.free, t.of[pane] = append(t.free, pane), zero
}

// A queue is a binary heap of panes, the earliest first. container/heap would allocate for each.
type queue []queued

type queued struct {
	time int64
	pane Pane
}

func (q *queue) push(item queued) {
	h := append(*q, item)
	at := len(h) - 1
	for ; at > 0 && h[(at-1)/2].time > item.time; at = (at - 1) / 2 {
		h[at] = h[(at-1)/2]
	}
	h[at], *q = item, h
}

func (q *queue) pop() queued {
	h := *q
	last := len(h) - 1
	first, item, at := h[0], h[last], 0
	for child := 1; child < last; child = 2*at + 1 {
		// This compiles without a branch, which would be mispredicted. The last item is still there to be a sibling.
		second := 0
		if h[child+1].time < h[child].time {
			second = 1
		}
		child += second
		if h[child].time >= item.time {
			break
		}
		h[at], at = h[child], child
	}
	h[at], *q = item, h[:last]
	return first
}
