package window

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/pairing"
)

// sessions merges each key's rows without searching or moving any:
//
//  1. Time is cut into buckets one gap long. A key's rows in one bucket are less than a
//     gap apart, so they are in one session. They are a pane.
//  2. When the watermark is a gap past a pane's last row, nothing more can come near it.
//  3. If the key's next bucket then has a row within the gap, the session goes on there.
//     Otherwise it has ended.
type sessions[K comparable] struct {
	gap     int64
	runs    table[run[K]]
	buckets map[int64]*bucket[K] // by start
	// recent is the bucket of the last row, and spare a dropped one whose memory the next can use.
	recent, spare *bucket[K]
	// due has the panes that step 2 has not reached. A time in it is too early if rows came since.
	due queue

	ended []ending // sessions that end together and are yet to be given, the last to start first
	panes []Pane
}

// A bucket has a pane for each of its keys. It is dropped whole, so no key is ever deleted.
type bucket[K comparable] struct {
	start     int64
	keys      pairing.Keys[K]
	panes     []Pane // by key number
	unsettled int
	next      *bucket[K] // once it has been found
}

// A run is the rows of a pane.
type run[K comparable] struct {
	bucket *bucket[K]
	key    K
	// first is the time of the first row, and after step 3 that of the session's first.
	first, last int64
	// previous is the session's pane before this one.
	previous Pane
}

// An ending is a session and its last pane.
type ending struct {
	Span
	pane Pane
}

const noPane Pane = -1

func (s *sessions[K]) Place(t int64, key K) Pane {
	b := s.recent
	if b == nil || !(Span{b.start, b.start + s.gap}).Holds(t) {
		b = s.bucketAt(t - floorMod(t, s.gap))
		s.recent = b
	}
	if number, isNew := b.keys.Add(key); !isNew {
		r := &s.runs.of[b.panes[number]]
		r.first, r.last = min(r.first, t), max(r.last, t)
		return b.panes[number]
	}
	pane := s.runs.add(run[K]{b, key, t, t, noPane})
	b.panes = append(b.panes, pane)
	b.unsettled++
	s.due.push(queued{t + s.gap, pane})
	return pane
}

func (s *sessions[K]) bucketAt(start int64) *bucket[K] {
	b := s.buckets[start]
	if b == nil {
		if b, s.spare = s.spare, nil; b == nil {
			b = new(bucket[K])
		}
		b.start, s.buckets[start] = start, b
	}
	return b
}

func (s *sessions[K]) drop(b *bucket[K]) {
	delete(s.buckets, b.start)
	b.keys.Reset()
	b.panes, b.next, s.spare, s.recent = b.panes[:0], nil, b, nil
}

func (s *sessions[K]) Close(watermark int64) (Closed, bool) {
	for len(s.ended) == 0 {
		if len(s.due) == 0 || s.due[0].time > watermark {
			return Closed{}, false
		}
		for end := s.due[0].time; len(s.due) > 0 && s.due[0].time == end; {
			s.settle(s.due.pop())
		}
		if len(s.ended) > 1 {
			slices.SortFunc(s.ended, func(a, b ending) int { return cmp.Compare(b.Start, a.Start) })
		}
	}
	n := len(s.ended)
	span := s.ended[n-1].Span
	s.panes = s.panes[:0]
	for ; n > 0 && s.ended[n-1].Span == span; n-- {
		for pane := s.ended[n-1].pane; pane != noPane; {
			previous := s.runs.of[pane].previous
			s.panes = append(s.panes, pane)
			s.runs.remove(pane)
			pane = previous
		}
	}
	s.ended = s.ended[:n]
	slices.Reverse(s.panes) // Earlier panes mostly have earlier rows.
	return Closed{span, s.panes, s.panes}, true
}

// settle takes steps 2 and 3 for one pane.
func (s *sessions[K]) settle(item queued) {
	r := &s.runs.of[item.pane]
	end := r.last + s.gap
	if end > item.time {
		s.due.push(queued{end, item.pane})
		return
	}
	next := s.nextRun(r)
	if r.bucket.unsettled--; r.bucket.unsettled == 0 {
		s.drop(r.bucket)
	}
	r.bucket = nil // A long session must not keep other keys alive.
	if next != nil && next.first < end {
		next.first, next.previous = r.first, item.pane
	} else {
		s.ended = append(s.ended, ending{Span{r.first, end}, item.pane})
	}
}

// nextRun gives the run of the same key in the next bucket, or nil. That bucket
// outlasts this one, since each of its rows is due after all of these.
func (s *sessions[K]) nextRun(r *run[K]) *run[K] {
	b := r.bucket
	if b.next == nil {
		if b.next = s.buckets[b.start+s.gap]; b.next == nil {
			return nil
		}
	}
	if number := b.next.keys.Find(r.key); number >= 0 {
		return &s.runs.of[b.next.panes[number]]
	}
	return nil
}
