package window

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/pairing"
)

// sessions merges each key's rows without searching or moving any:
//
//  1. Time is cut into buckets one gap long. A key's rows in one bucket are less than a gap
//     apart, so they are in one session, and share a pane.
//  2. A key's first row in a bucket goes on with its pane of the bucket before, if that is
//     within the gap. So a session whose rows come in order is one pane.
//  3. When the watermark is a gap past a pane's last row, nothing more can come near it.
//  4. If the key's next bucket then has a row within the gap, the session goes on in that
//     row's pane. Otherwise it has ended.
type sessions[K comparable] struct {
	gap     int64
	runs    table[run[K]]
	buckets map[int64]*bucket[K] // by start
	starts  queue                // of the buckets
	// recent is the bucket of the last row, and spare a dropped one whose memory the next can use.
	recent, spare *bucket[K]
	// due has the panes that step 3 has not reached. A time in it is too early if rows came since.
	due queue

	ended []ending // sessions that end together and are yet to be given, the last to start first
	panes []Pane

	guesses []int
	read    int64 // keeps the compiler from dropping Expect's loads
}

// A bucket has a pane for each of its keys. It is dropped whole, so no key is ever deleted.
type bucket[K comparable] struct {
	Span
	keys  pairing.Keys[K]
	panes []Pane // by key number
}

// A run is the rows of a pane.
type run[K comparable] struct {
	// first is the time of the first row, and after step 4 that of the session's first.
	first, last int64
	// previous is the session's pane before this one.
	previous Pane
	key      K
}

// An ending is a session and its last pane.
type ending struct {
	Span
	pane Pane
}

const noPane Pane = -1

func (s *sessions[K]) Place(t int64, key K) Pane {
	if s.recent == nil || !s.recent.Holds(t) {
		s.recent = s.bucketAt(t - floorMod(t, s.gap))
	}
	b := s.recent
	number, isNew := b.keys.Add(key)
	if isNew {
		b.panes = append(b.panes, s.paneFor(t, key, b))
	}
	r := &s.runs.of[b.panes[number]]
	r.first, r.last = min(r.first, t), max(r.last, t)
	return b.panes[number]
}

// Expect brings what Place will read into the cache.
func (s *sessions[K]) Expect(keys []K) {
	if s.recent == nil {
		return
	}
	s.guesses = slices.Grow(s.guesses, len(keys))
	for _, b := range [...]*bucket[K]{s.recent, s.buckets[s.recent.Start-s.gap]} {
		if b == nil {
			continue
		}
		numbers, right := b.keys.Guess(keys, s.guesses)
		sum := int64(right)
		for _, number := range numbers {
			sum += s.runs.of[b.panes[number]].last
		}
		s.read = sum
	}
}

// paneFor takes step 2. The pane of the bucket before may have been spent and be
// another's now: then its last row is in no bucket so early.
func (s *sessions[K]) paneFor(t int64, key K, b *bucket[K]) Pane {
	if pane := s.find(key, b.Start-s.gap); pane != noPane {
		if last := s.runs.of[pane].last; last < b.Start && t < last+s.gap {
			return pane
		}
	}
	pane := s.runs.add(run[K]{t, t, noPane, key})
	s.due.push(queued{t + s.gap, pane})
	return pane
}

func (s *sessions[K]) find(key K, bucketStart int64) Pane {
	if b := s.buckets[bucketStart]; b != nil {
		if number := b.keys.Find(key); number >= 0 {
			return b.panes[number]
		}
	}
	return noPane
}

func (s *sessions[K]) bucketAt(start int64) *bucket[K] {
	b := s.buckets[start]
	if b == nil {
		if b, s.spare = s.spare, nil; b == nil {
			b = new(bucket[K])
		}
		b.Span, s.buckets[start] = Span{start, start + s.gap}, b
		s.starts.push(queued{time: start})
	}
	return b
}

// dropBuckets drops those that no row from now on lies in or next to.
func (s *sessions[K]) dropBuckets(now int64) {
	for len(s.starts) > 0 && s.starts[0].time+s.gap <= now-s.gap {
		b := s.buckets[s.starts.pop().time]
		delete(s.buckets, b.Start)
		b.keys.Reset()
		b.panes, s.spare, s.recent = b.panes[:0], b, nil
	}
}

func (s *sessions[K]) Close(watermark int64) (Closed, bool) {
	for len(s.ended) == 0 {
		if len(s.due) == 0 || s.due[0].time > watermark {
			return Closed{}, false
		}
		end := s.due[0].time
		for s.dropBuckets(end); len(s.due) > 0 && s.due[0].time == end; {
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
			s.runs.of[pane].last = Forever
			pane = previous
		}
	}
	s.ended = s.ended[:n]
	return Closed{span, s.panes, s.panes}, true
}

// settle takes steps 3 and 4 for one pane.
func (s *sessions[K]) settle(item queued) {
	r := &s.runs.of[item.pane]
	end := r.last + s.gap
	if end > item.time {
		s.due.push(queued{end, item.pane})
	} else if next := s.find(r.key, end-floorMod(end, s.gap)); next != noPane && s.runs.of[next].first < end {
		s.runs.of[next].first, s.runs.of[next].previous = r.first, item.pane
	} else {
		s.ended = append(s.ended, ending{Span{r.first, end}, item.pane})
	}
}
