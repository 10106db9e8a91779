package tenon_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/flow"
)

// An event's time is in seconds.
type event struct {
	key    string
	at, id int
}

func stamp(seconds int) string {
	return time.Unix(1_717_200_000+int64(seconds), 0).UTC().Format(time.RFC3339)
}

// someEvents are out of order by at most lateness.
func someEvents(r *rand.Rand, lateness int) []event {
	events, now := make([]event, r.IntN(40)), 0
	for i := range events {
		now += r.IntN(4)
		events[i] = event{[]string{"a", "b", "c", "d,\"\n", ""}[r.IntN(5)], now - r.IntN(lateness+1), i}
	}
	return events
}

func csvCell(text string) string {
	if strings.ContainsAny(text, ",\"\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func eventsCSV(events []event) string {
	text := "k,t,id\n"
	for _, e := range events {
		text += fmt.Sprintf("%s,%s,n%d\n", csvCell(e.key), stamp(e.at), e.id)
	}
	return text
}

// windowsOf lists the start and end of each window that holds an event of one side.
func windowsOf(form string, e event, side int, all [2][]event) (spans [][2]int) {
	if form != "session:5s" {
		size, step := map[string]int{"fixed:10s": 10, "sliding:10s/4s": 10}[form], map[string]int{"fixed:10s": 10, "sliding:10s/4s": 4}[form]
		for start := -100; start <= e.at; start += step {
			if e.at < start+size {
				spans = append(spans, [2]int{start, start + size})
			}
		}
		return spans
	}
	span := [2]int{e.at, e.at + 5}
	for before := [2]int{}; before != span; {
		before = span
		for s, events := range all {
			for _, other := range events {
				if other.key == e.key && (e.key != "" || s == side) && other.at < span[1] && span[0] < other.at+5 {
					span = [2]int{min(span[0], other.at), max(span[1], other.at+5)}
				}
			}
		}
	}
	return [][2]int{span}
}

// windowedFullJoin is a nested loop over each window.
func windowedFullJoin(form string, events [2][]event) string {
	members := map[[2]int]*[2][]event{}
	var spans [][2]int
	for side := range events {
		for _, e := range events[side] {
			for _, span := range windowsOf(form, e, side, events) {
				if members[span] == nil {
					members[span], spans = new([2][]event), append(spans, span)
				}
				members[span][side] = append(members[span][side], e)
			}
		}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return cmp.Or(a[1]-b[1], a[0]-b[0]) })
	text := "window_start,window_end,k,t,id,t_1,id_1\n"
	for _, span := range spans {
		write := func(key, left, right string) {
			text += strings.Join([]string{stamp(span[0]), stamp(span[1]), csvCell(key), left, right}, ",") + "\n"
		}
		cells := func(e event) string { return fmt.Sprintf("%s,n%d", stamp(e.at), e.id) }
		meets := func(e event) func(event) bool { return func(o event) bool { return e.key != "" && e.key == o.key } }
		lefts, rights := members[span][0], members[span][1]
		for _, l := range lefts {
			for _, r := range rights {
				if meets(l)(r) {
					write(l.key, cells(l), cells(r))
				}
			}
			if !slices.ContainsFunc(rights, meets(l)) {
				write(l.key, cells(l), ",")
			}
		}
		for _, r := range rights {
			if !slices.ContainsFunc(lefts, meets(r)) {
				write(r.key, ",", cells(r))
			}
		}
	}
	return text
}

var windowForms = []string{"fixed:10s", "sliding:10s/4s", "session:5s"}

func TestWindowsAgreeWithNestedLoop(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		events, form := [2][]event{someEvents(r, 40), someEvents(r, 40)}, windowForms[seed%3]
		switches := flow.Switches{BatchRows: r.IntN(8), ChunkBytes: 64 * r.IntN(3), HeldRows: 4 * r.IntN(3)}
		left, right := tenon.Read("l.csv", strings.NewReader(eventsCSV(events[0]))), tenon.Read("r.csv", strings.NewReader(eventsCSV(events[1])))
		var got bytes.Buffer
		joined := left.Join(right, tenon.On("k"), tenon.How(tenon.Full), tenon.TimeColumn("t"), tenon.Window(form))
		if _, err := joined.Write(t.Context(), &got, tenon.WithSwitches(switches)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if want := windowedFullJoin(form, events); got.String() != want {
			t.Fatalf("seed %d, %s:\n%s\nwant\n%s", seed, form, &got, want)
		}
	}
}

// A dribble gives its text a few bytes at a time.
type dribble struct {
	text string
	r    *rand.Rand
}

func (d *dribble) Read(into []byte) (int, error) {
	if d.text == "" {
		return 0, io.EOF
	}
	n := copy(into, d.text[:min(len(d.text), 1+d.r.IntN(150))])
	d.text = d.text[n:]
	return n, nil
}

func TestStreamsGiveTheFiniteRows(t *testing.T) {
	type operation func(left, right *tenon.Table, options ...tenon.JoinOption) *tenon.Table
	type request struct {
		combine operation
		options []tenon.JoinOption
		pairs   bool
	}
	on := tenon.On("k")
	requests := []request{
		{(*tenon.Table).CoGroup, []tenon.JoinOption{on}, false},
		{(*tenon.Table).Intersect, nil, false},
		{(*tenon.Table).Subtract, nil, false},
		{(*tenon.Table).Subtract, []tenon.JoinOption{on}, true},
		{(*tenon.Table).Join, []tenon.JoinOption{on, tenon.How(tenon.Full), tenon.MatchLast()}, true},
		{(*tenon.Table).Join, []tenon.JoinOption{on, tenon.How(tenon.Full), tenon.ParseWhere("l.id <> r.id")}, true},
	}
	for kind := tenon.Inner; kind <= tenon.Anti; kind++ {
		requests = append(requests, request{(*tenon.Table).Join, []tenon.JoinOption{on, tenon.How(kind)}, true})
	}
	for seed := range uint64(len(requests) * 4 * 6) {
		r := rand.New(rand.NewPCG(seed, 2))
		q, timing, within := requests[int(seed/4)%len(requests)], tenon.Within(3*time.Second), seed%4 == 3
		if !within {
			timing = tenon.Window(windowForms[seed%4])
		} else if !q.pairs {
			continue
		}
		lateness := r.IntN(7)
		texts := [2]string{eventsCSV(someEvents(r, lateness)), eventsCSV(someEvents(r, lateness))}
		if r.IntN(3) == 0 {
			texts[1] = texts[0]
		}
		options := append([]tenon.JoinOption{tenon.TimeColumn("t"), timing}, q.options...)
		var want, got bytes.Buffer
		finite, err := q.combine(tenon.Read("l.csv", strings.NewReader(texts[0])), tenon.Read("r.csv", strings.NewReader(texts[1])), options...).
			Write(t.Context(), &want, tenon.WithSwitches(flow.Switches{HeldRows: 4 * r.IntN(3), BatchRows: r.IntN(6)}))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		left := tenon.ReadStream("l.csv", &dribble{texts[0], rand.New(rand.NewPCG(seed, 3))})
		right := tenon.ReadStream("r.csv", &dribble{texts[1], rand.New(rand.NewPCG(seed, 4))})
		streamed, err := q.combine(left, right, options...).WriteStream(t.Context(), tenon.Stream{Writer: &got, Lateness: time.Duration(lateness) * time.Second},
			tenon.WithSwitches(flow.Switches{BatchRows: r.IntN(12)}))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		lines := [2][]string{strings.Split(got.String(), "\n"), strings.Split(want.String(), "\n")}
		if within {
			slices.Sort(lines[0])
			slices.Sort(lines[1])
		}
		if !slices.Equal(lines[0], lines[1]) {
			t.Fatalf("seed %d:\n%s\nwant\n%s", seed, &got, &want)
		}
		if streamed.Rows != finite.Rows || streamed.Left != finite.Left || streamed.Right.Rows != finite.Right.Rows ||
			!streamed.Right.AtLeast && streamed.Right.Matched != finite.Right.Matched {
			t.Fatalf("seed %d:\n%v\nwant\n%v", seed, streamed, finite)
		}
	}
}
