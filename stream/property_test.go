package stream_test

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/tenon/tenon/kv"
	"github.com/tenon/tenon/stream"
)

type (
	event = stream.Event[int, int]
	input = stream.Input[int, int]
	span  struct{ start, end int64 } // in seconds since 1970
)

// A windowing is a kind of window, with an oracle for those that hold an event.
type windowing struct {
	windows stream.Windows
	of      func(e event, all []event) []span
}

const hour = 3600

func every(size, step, offset int64) func(event, []event) []span {
	return func(e event, _ []event) (spans []span) {
		for start := e.Time.Unix(); start > e.Time.Unix()-size*hour; start -= hour {
			if (start-offset*hour)%(step*hour) == 0 {
				spans = append(spans, span{start, start + size*hour})
			}
		}
		return spans
	}
}

func session(gap int64) func(event, []event) []span {
	return func(e event, all []event) []span {
		s := span{e.Time.Unix(), e.Time.Unix() + gap*hour}
		for before := (span{}); s != before; {
			before = s
			for _, other := range all {
				if t := other.Time.Unix(); other.Key == e.Key && t < s.end && s.start < t+gap*hour {
					s = span{min(s.start, t), max(s.end, t+gap*hour)}
				}
			}
		}
		return []span{s}
	}
}

func windowings(zone *time.Location) map[string]windowing {
	return map[string]windowing{
		"fixed":          {stream.Fixed(5 * time.Hour), every(5, 5, 0)},
		"offset":         {stream.FixedOffset(5*time.Hour, 2*time.Hour), every(5, 5, 2)},
		"sliding":        {stream.Sliding(6*time.Hour, 2*time.Hour), every(6, 2, 0)},
		"sliding uneven": {stream.Sliding(7*time.Hour, 3*time.Hour), every(7, 3, 0)},
		"sessions":       {stream.Sessions(4 * time.Hour), session(4)},
		"calendar": {stream.Calendar(stream.Day, zone), func(e event, _ []event) []span {
			y, m, d := e.Time.In(zone).Date()
			return []span{{time.Date(y, m, d, 0, 0, 0, 0, zone).Unix(), time.Date(y, m, d+1, 0, 0, 0, 0, zone).Unix()}}
		}},
		"global": {stream.Global(), func(event, []event) []span {
			return []span{{time.Time{}.Unix(), time.Time{}.Unix()}}
		}},
	}
}

// A trial is one streaming join and the windows that it should find.
type trial struct {
	left, right input
	options     stream.Options
	members     map[span]*[2][]event
}

func newTrial(w windowing, sides [2][]event) trial {
	members, all := map[span]*[2][]event{}, slices.Concat(sides[:]...)
	for side, events := range sides {
		for _, e := range events {
			for _, s := range w.of(e, all) {
				members[s] = cmp.Or(members[s], new([2][]event))
				members[s][side] = append(members[s][side], e)
			}
		}
	}
	return trial{options: stream.Options{Windows: w.windows}, members: members}
}

func keyed(events []event) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		slices.Values(events)(func(e event) bool { return yield(e.Key, e.Value) })
	}
}

func agree[V any](t *testing.T, tr trial,
	streaming func(context.Context, input, input, stream.Options) iter.Seq2[stream.Result[int, V], error],
	finite func(left, right iter.Seq2[int, int]) iter.Seq2[int, V],
) {
	t.Helper()
	var got, want []string
	byEnd := func(a, b span) int { return cmp.Or(cmp.Compare(a.end, b.end), cmp.Compare(a.start, b.start)) }
	for _, s := range slices.SortedFunc(maps.Keys(tr.members), byEnd) {
		for key, value := range finite(keyed(tr.members[s][0]), keyed(tr.members[s][1])) {
			want = append(want, fmt.Sprint(s, key, value))
		}
	}
	for r, err := range streaming(t.Context(), tr.left, tr.right, tr.options) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(span{r.Start.Unix(), r.End.Unix()}, r.Key, r.Value))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got\n%q, want\n%q", got, want)
	}
}

func ofKeys(onSets func(left, right iter.Seq[int]) iter.Seq[int]) func(left, right iter.Seq2[int, int]) iter.Seq2[int, struct{}] {
	keys := func(pairs iter.Seq2[int, int]) (keys []int) {
		for key := range pairs {
			keys = append(keys, key)
		}
		return keys
	}
	return func(left, right iter.Seq2[int, int]) iter.Seq2[int, struct{}] {
		return func(yield func(int, struct{}) bool) {
			onSets(slices.Values(keys(left)), slices.Values(keys(right)))(func(key int) bool { return yield(key, struct{}{}) })
		}
	}
}

func agreeOnEveryOperation(t *testing.T, tr trial) {
	agree(t, tr, stream.Join, kv.Join)
	agree(t, tr, stream.LeftOuterJoin, kv.LeftOuterJoin)
	agree(t, tr, stream.RightOuterJoin, kv.RightOuterJoin)
	agree(t, tr, stream.FullOuterJoin, kv.FullOuterJoin)
	agree(t, tr, stream.CoGroup, kv.CoGroup)
	agree(t, tr, stream.SubtractByKey, kv.SubtractByKey)
	agree(t, tr, stream.Intersection, ofKeys(kv.Intersection))
	agree(t, tr, stream.Subtract, ofKeys(kv.Subtract))
}

// disordered gives events on whole hours, none more than disorder hours behind an earlier one.
func disordered(random *rand.Rand, from time.Time, disorder int) (events []event) {
	keys, pace := 1+random.IntN(6), 1+random.IntN(5)
	for i := range random.IntN(50) {
		from = from.Add(time.Duration(random.IntN(pace)) * time.Hour)
		events = append(events, event{Time: from.Add(-time.Duration(random.IntN(disorder+1)) * time.Hour), Key: random.IntN(keys), Value: i})
	}
	return events
}

// jerky gives way to the other goroutines at random, to vary the interleaving.
func jerky(seed uint64, events []event) input {
	return stream.FromSeq(func(yield func(event) bool) {
		random := rand.New(rand.NewPCG(seed, 1))
		for _, e := range events {
			if random.IntN(4) == 0 {
				runtime.Gosched()
			}
			if !yield(e) {
				return
			}
		}
	})
}

func forEachTrial(t *testing.T, seeds uint64, check func(t *testing.T, w windowing, random *rand.Rand, sides [2][]event, disorder time.Duration)) {
	zone, err := time.LoadLocation("Europe/London")
	if err != nil {
		t.Fatal(err)
	}
	// Times cross 1970, or a change of the clocks.
	starts := []time.Time{time.Unix(-20*hour, 0), time.Date(2024, 3, 30, 0, 0, 0, 0, zone), time.Date(2024, 10, 26, 0, 0, 0, 0, zone)}
	for name, w := range windowings(zone) {
		for seed := range seeds {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 0))
				disorder, from := random.IntN(20), starts[seed%3]
				sides := [2][]event{disordered(random, from, disorder), disordered(random, from, disorder)}
				check(t, w, random, sides, time.Duration(disorder)*time.Hour)
			})
		}
	}
}

func TestAnyInterleavingGivesTheFiniteJoin(t *testing.T) {
	forEachTrial(t, 40, func(t *testing.T, w windowing, random *rand.Rand, sides [2][]event, disorder time.Duration) {
		tr := newTrial(w, sides)
		tr.left, tr.right = jerky(random.Uint64(), sides[0]), jerky(random.Uint64(), sides[1])
		tr.options.Lateness, tr.options.Ahead = disorder, random.IntN(5)
		agreeOnEveryOperation(t, tr)
	})
}

// With too little lateness, the results are the finite join of the events that were not
// handed to Late, and the lateness that those were told admits them all.
func TestEveryEventIsJoinedOrLate(t *testing.T) {
	lateEvents := 0
	forEachTrial(t, 40, func(t *testing.T, w windowing, random *rand.Rand, sides [2][]event, disorder time.Duration) {
		options := stream.Options{Windows: w.windows, Lateness: disorder / 3}
		admitted, enough := [2][]event{slices.Clone(sides[0]), slices.Clone(sides[1])}, options.Lateness
		left, right := jerky(random.Uint64(), sides[0]), jerky(random.Uint64(), sides[1])
		left.Late = func(e event, late *stream.LateError) error {
			admitted[late.Side] = slices.DeleteFunc(admitted[late.Side], func(other event) bool { return other == e })
			enough = max(enough, late.Lateness)
			lateEvents++
			return nil
		}
		right.Late = left.Late
		for _, err := range stream.Join(t.Context(), left, right, options) {
			if err != nil {
				t.Fatal(err)
			}
		}
		tr := newTrial(w, admitted)
		tr.left, tr.right, tr.options = left, right, options
		tr.options.Ahead = 1
		agree(t, tr, stream.FullOuterJoin, kv.FullOuterJoin)

		tr = newTrial(w, sides)
		tr.left, tr.right, tr.options.Lateness = jerky(0, sides[0]), jerky(1, sides[1]), enough
		agree(t, tr, stream.FullOuterJoin, kv.FullOuterJoin)
	})
	if lateEvents == 0 {
		t.Error("no event was late")
	}
}
