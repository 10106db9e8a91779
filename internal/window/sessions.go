package window

import (
	"cmp"
	"slices"
)

// sessions merges each key's rows without searching or moving any:
//
//  1. Time is cut into buckets one gap long. A key's rows in one bucket are less than a
//     gap apart, so they are in one session. They are a pane.
//  2. When the watermark is a gap past a pane's last row, nothing more can come near it.
//  3. If the key's next bucket then has a row within the gap, the session goes on there.
//     Otherwise it has ended.
type sessions[K comparable] struct {
	gap      int64
	runs     table[run[K]]
	byBucket map[bucket[K]]Pane
	// due has the panes that step 2 has not reached. A time in it is too early if rows came since.
	due queue

	ended []run[K] // sessions that end together and are yet to be given, the last to start first
	panes []Pane
}

type bucket[K comparable] struct {
	key   K
	start int64
}

// A run is the rows of a pane.
type run[K comparable] struct {
	bucket[K]
	// first is the time of the first row, and after step 3 that of the session's first.
	first, last int64
	// previous is the session's pane before this one.
	pane, previous Pane
}

const noPane Pane = -1

func (s *sessions[K]) Place(t int64, key K) Pane {
	b := bucket[K]{key, t - floorMod(t, s.gap)}
	if pane, found := s.byBucket[b]; found {
		r := &s.runs.of[pane]
		r.first, r.last = min(r.first, t), max(r.last, t)
		return pane
	}
	pane := s.runs.add(run[K]{bucket: b, first: t, last: t, previous: noPane})
	s.runs.of[pane].pane = pane
	if sameKey := b.key; key == sameKey { // A map could neither find nor delete NaN.
		s.byBucket[b] = pane
	}
	s.due.push(queued{t + s.gap, pane})
	return pane
}

func (s *sessions[K]) Close(watermark int64) (Closed, bool) {
	for len(s.ended) == 0 {
		if len(s.due) == 0 || s.due[0].time > watermark {
			return Closed{}, false
		}
		for end := s.due[0].time; len(s.due) > 0 && s.due[0].time == end; {
			s.settle(s.due.pop())
		}
		slices.SortFunc(s.ended, func(a, b run[K]) int { return cmp.Compare(b.first, a.first) })
	}
	n := len(s.ended)
	span := Span{s.ended[n-1].first, s.ended[n-1].last + s.gap}
	s.panes = s.panes[:0]
	for ; n > 0 && s.ended[n-1].first == span.Start; n-- {
		for pane := s.ended[n-1].pane; pane != noPane; {
			previous := s.runs.of[pane].previous
			s.panes = append(s.panes, pane)
			s.runs.remove(pane)
			pane = previous
		}
	}
	s.ended = s.ended[:n]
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
	delete(s.byBucket, r.bucket)
	if pane, found := s.byBucket[bucket[K]{r.key, r.start + s.gap}]; found && s.runs.of[pane].first < end {
		next := &s.runs.of[pane]
		next.first, next.previous = r.first, item.pane
		return
	}
	s.ended = append(s.ended, *r)
}
