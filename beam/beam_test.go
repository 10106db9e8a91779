package tenonbeam_test

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/mtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/teststream"

	tenonbeam "github.com/tenon/tenon/beam"
	"github.com/tenon/tenon/kv"
	"github.com/tenon/tenon/stream"
)

func init() {
	for _, fn := range []any{stampFn, leftFn, rightFn, describeFn, describeKeyFn, describeCoGroupFn, visitFn, tagsFn, describeVisitFn, secretFn, countSidesFn} {
		beam.RegisterFunction(fn)
	}
	beam.RegisterType(reflect.TypeFor[visit]())
	beam.RegisterCoder(reflect.TypeFor[secret](),
		func(s secret) []byte { return []byte(s.text) },
		func(b []byte) secret { return secret{string(b)} })
}

// An event is packed in the decimal digits of an int64, which a test stream can carry.
func pack(second, side, key, value int) int64 { return int64(second*1000 + side*100 + key*10 + value) }

func unpack(e int64) (side int64, event stream.Event[string, int]) {
	return e / 100 % 10, stream.Event[string, int]{Time: time.Unix(e/1000, 0), Key: fmt.Sprint("k", e/10%10), Value: int(e % 10)}
}

func stampFn(e int64) (beam.EventTime, int64) {
	_, event := unpack(e)
	return mtime.FromTime(event.Time), e
}

func leftFn(e int64, emit func(string, int)) {
	if side, event := unpack(e); side == 0 {
		emit(event.Key, event.Value)
	}
}

func rightFn(e int64, emit func(string, int)) {
	if side, event := unpack(e); side == 1 {
		emit(event.Key, event.Value)
	}
}

func describeFn(w beam.Window, key string, value beam.V) string {
	span, _ := w.(window.IntervalWindow)
	return fmt.Sprintln(span.Start.Milliseconds(), span.End.Milliseconds(), key, value)
}

func describeKeyFn(w beam.Window, key string) string { return describeFn(w, key, struct{}{}) }

func describeCoGroupFn(w beam.Window, key string, group tenonbeam.Pair[[]int, []int]) string {
	return describeFn(w, key, sorted(group.Left, group.Right))
}

func sorted(left, right []int) kv.Pair[[]int, []int] {
	return kv.Pair[[]int, []int]{Left: slices.Sorted(slices.Values(left)), Right: slices.Sorted(slices.Values(right))}
}

type input = stream.Input[string, int]

// expected gives the lines that describeFn should, by package stream.
func expected[V any](t *testing.T, events []int64, windows stream.Windows, op func(context.Context, input, input, stream.Options) iter.Seq2[stream.Result[string, V], error]) (lines []any) {
	var sides [2][]stream.Event[string, int]
	for _, e := range events {
		side, event := unpack(e)
		sides[side] = append(sides[side], event)
	}
	for r, err := range op(t.Context(), stream.FromSeq(slices.Values(sides[0])), stream.FromSeq(slices.Values(sides[1])), stream.Options{Windows: windows}) {
		check(t, err)
		var value any = r.Value
		if group, ok := value.(kv.Pair[[]int, []int]); ok {
			value = sorted(group.Left, group.Right)
		}
		if r.End.IsZero() {
			r.Start, r.End = time.Unix(0, 0), time.Unix(0, 0)
		}
		lines = append(lines, fmt.Sprintln(r.Start.UnixMilli(), r.End.UnixMilli(), r.Key, value))
	}
	if len(lines) == 0 {
		t.Fatal("the events give no results to compare")
	}
	return lines
}

// Times are even and the sessions' gap is odd: Prism merges sessions that only touch, and stream does not.
func someEvents() (events []int64) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		events = append(events, pack(100+i/2*2, random.IntN(2), random.IntN(8), random.IntN(3)))
	}
	return append(events, pack(160, 0, 9, 0), pack(160, 0, 9, 0), pack(160, 1, 8, 0))
}

type source func(beam.Scope, []int64, *window.Fn) beam.PCollection

func agreeWithStream(t *testing.T, source source, fn *window.Fn, windows stream.Windows) {
	p, s := beam.NewPipelineWithRoot()
	events := someEvents()
	all := beam.WindowInto(s, fn, source(s, events, fn))
	left, right := beam.ParDo(s, leftFn, all), beam.ParDo(s, rightFn, all)
	leftKeys, rightKeys := beam.DropValue(s, left), beam.DropValue(s, right)
	expect := func(results beam.PCollection, describe any, want []any) {
		passert.Equals(s, beam.WindowInto(s, window.NewGlobalWindows(), beam.ParDo(s, describe, results)), want...)
	}
	expect(beam.Must(tenonbeam.Join(s, left, right)), describeFn, expected(t, events, windows, stream.Join))
	expect(beam.Must(tenonbeam.LeftOuterJoin(s, left, right)), describeFn, expected(t, events, windows, stream.LeftOuterJoin))
	expect(beam.Must(tenonbeam.RightOuterJoin(s, left, right)), describeFn, expected(t, events, windows, stream.RightOuterJoin))
	expect(beam.Must(tenonbeam.FullOuterJoin(s, left, right)), describeFn, expected(t, events, windows, stream.FullOuterJoin))
	expect(beam.Must(tenonbeam.CoGroup(s, left, right)), describeCoGroupFn, expected(t, events, windows, stream.CoGroup))
	expect(beam.Must(tenonbeam.SubtractByKey(s, left, right)), describeFn, expected(t, events, windows, stream.SubtractByKey))
	expect(beam.Must(tenonbeam.Intersection(s, leftKeys, rightKeys)), describeKeyFn, expected(t, events, windows, stream.Intersection))
	expect(beam.Must(tenonbeam.Subtract(s, leftKeys, rightKeys)), describeKeyFn, expected(t, events, windows, stream.Subtract))
	_, err := prism.Execute(t.Context(), p)
	check(t, err)
}

func forEachWindow(t *testing.T, source source) {
	const s = time.Second
	t.Run("fixed", func(t *testing.T) { agreeWithStream(t, source, window.NewFixedWindows(20*s), stream.Fixed(20*s)) })
	t.Run("sliding", func(t *testing.T) {
		agreeWithStream(t, source, window.NewSlidingWindows(10*s, 20*s), stream.Sliding(20*s, 10*s))
	})
	t.Run("sessions", func(t *testing.T) { agreeWithStream(t, source, window.NewSessions(7*s), stream.Sessions(7*s)) })
	t.Run("global", func(t *testing.T) { agreeWithStream(t, source, window.NewGlobalWindows(), stream.Global()) })
}

func TestBounded(t *testing.T) {
	forEachWindow(t, func(s beam.Scope, events []int64, _ *window.Fn) beam.PCollection {
		return beam.ParDo(s, stampFn, beam.CreateList(s, events))
	})
}

func TestUnbounded(t *testing.T) {
	forEachWindow(t, func(s beam.Scope, events []int64, fn *window.Fn) beam.PCollection {
		advances := fn.Kind != window.Sessions // see TestPrismSplitsSessionsWithoutTenon
		config := teststream.NewConfig()
		for i, e := range events {
			at, _ := stampFn(e)
			if check(t, config.AddElements(at.Milliseconds(), e)); advances && i%10 == 9 {
				check(t, config.AdvanceWatermark(at.Milliseconds()))
			}
		}
		check(t, config.AdvanceWatermarkToInfinity())
		return teststream.Create(s, config)
	})
}

func countSidesFn(w beam.Window, key string, left, right func(*int) bool) string {
	var counts [2]int
	for side, next := range []func(*int) bool{left, right} {
		for next(new(int)) {
			counts[side]++
		}
	}
	return describeFn(w, key, counts)
}

// Events at 100 s and 105 s are one session with a gap of 7 s, which ends at 112 s. This is
// Beam's own CoGroupByKey. If the test fails, Prism is mended, and the docs can drop their warning.
func TestPrismSplitsSessionsWithoutTenon(t *testing.T) {
	for watermark, want := range map[int64][]any{
		106_000: {"100000 112000 k0 [1 1]\n"},
		108_000: {"100000 107000 k0 [1 0]\n", "105000 112000 k0 [0 1]\n"},
	} {
		config := teststream.NewConfig()
		check(t, config.AddElements(100_000, pack(100, 0, 0, 0)))
		check(t, config.AddElements(105_000, pack(105, 1, 0, 0)))
		check(t, config.AdvanceWatermark(watermark))
		check(t, config.AddElements(200_000, pack(200, 2, 0, 0))) // on neither side
		check(t, config.AdvanceWatermarkToInfinity())
		p, s := beam.NewPipelineWithRoot()
		all := beam.WindowInto(s, window.NewSessions(7*time.Second), teststream.Create(s, config))
		groups := beam.ParDo(s, countSidesFn, beam.CoGroupByKey(s, beam.ParDo(s, leftFn, all), beam.ParDo(s, rightFn, all)))
		passert.Equals(s, beam.WindowInto(s, window.NewGlobalWindows(), groups), want...)
		_, err := prism.Execute(t.Context(), p)
		check(t, err)
	}
}

type visit struct {
	Page string
	At   time.Time
}

func visitFn(id int) (int, visit) {
	return id, visit{fmt.Sprint("/", id), time.Unix(int64(id), 0).UTC()}
}
func tagsFn(id int) (int, []string) { return id, []string{"tag", fmt.Sprint(id)} }

func describeVisitFn(id int, p tenonbeam.Pair[tenonbeam.Optional[visit], tenonbeam.Optional[[]string]]) string {
	return fmt.Sprintln(id, p.Left.Present, p.Left.Value.Page, p.Left.Value.At.Year(), p.Right)
}

func TestPairsReachAWorkerWithoutRegistration(t *testing.T) {
	useSeparateWorker(t)
	p, s := beam.NewPipelineWithRoot()
	visits, tags := beam.ParDo(s, visitFn, beam.Create(s, 1, 2)), beam.ParDo(s, tagsFn, beam.Create(s, 2, 3))
	// Reshuffle has the pairs encoded and decoded.
	pairs := beam.Reshuffle(s, beam.Must(tenonbeam.FullOuterJoin(s, visits, tags)))
	passert.Equals(s, beam.ParDo(s, describeVisitFn, pairs),
		"1 true /1 1970 {[] false}\n", "2 true /2 1970 {[tag 2] true}\n", "3 false  1 {[tag 3] true}\n")
	_, err := prism.Execute(t.Context(), p)
	check(t, err)
}

type secret struct{ text string }

func secretFn(id int) (int, secret) { return id, secret{"hidden"} }

func TestErrors(t *testing.T) {
	_, s := beam.NewPipelineWithRoot()
	ids := beam.Create(s, 1)
	tags := beam.ParDo(s, tagsFn, ids)
	for want, c := range map[string]struct {
		transform   func(s beam.Scope, left, right beam.PCollection) (beam.PCollection, error)
		left, right beam.PCollection
	}{
		"valid PCollections":       {tenonbeam.Join, tags, beam.PCollection{}},
		"give its elements keys":   {tenonbeam.CoGroup, tags, ids},
		"must be KV":               {tenonbeam.SubtractByKey, ids, tags},
		"drop its keys or values":  {tenonbeam.Intersection, tags, tags},
		"key coder":                {tenonbeam.Subtract, ids, beam.Create(s, "1")},
		"windowing strategies":     {tenonbeam.Join, tags, beam.WindowInto(s, window.NewFixedWindows(time.Minute), tags)},
		"secret has a coder of it": {tenonbeam.Join, tags, beam.ParDo(s, secretFn, ids)},
	} {
		if _, err := c.transform(s, c.left, c.right); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
