package kv_test

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenon/tenon/kv"
)

func lines[K, V any](results iter.Seq2[K, V]) iter.Seq[string] {
	return func(yield func(string) bool) {
		results(func(key K, value V) bool { return yield(fmt.Sprint(key, " ", value)) })
	}
}

func keysOf[K comparable](rows []row[K]) iter.Seq[K] {
	return func(yield func(K) bool) {
		all(rows)(func(key K, _ int) bool { return yield(key) })
	}
}

func setLines[K any](values iter.Seq[K]) iter.Seq[string] {
	return func(yield func(string) bool) {
		values(func(value K) bool { return yield(fmt.Sprint(value)) })
	}
}

func operations[K comparable](left, right []row[K]) map[string]iter.Seq[string] {
	l, r := all(left), all(right)
	return map[string]iter.Seq[string]{
		"Join":           lines(kv.Join(l, r)),
		"LeftOuterJoin":  lines(kv.LeftOuterJoin(l, r)),
		"RightOuterJoin": lines(kv.RightOuterJoin(l, r)),
		"FullOuterJoin":  lines(kv.FullOuterJoin(l, r)),
		"CoGroup":        lines(kv.CoGroup(l, r)),
		"SubtractByKey":  lines(kv.SubtractByKey(l, r)),
		"Intersection":   setLines(kv.Intersection(keysOf(left), keysOf(right))),
		"Subtract":       setLines(kv.Subtract(keysOf(left), keysOf(right))),
	}
}

func valuesOf[K comparable](rows []row[K], key K) (values []int) {
	for _, r := range rows {
		if r.key == key {
			values = append(values, r.value)
		}
	}
	return values
}

// nestedLoops is the oracle.
func nestedLoops[K comparable](left, right []row[K]) map[string][]string {
	want := map[string][]string{}
	add := func(name, format string, args ...any) { want[name] = append(want[name], fmt.Sprintf(format, args...)) }
	for i, l := range left {
		matches := valuesOf(right, l.key)
		for _, r := range matches {
			add("Join", "%v {%d %d}", l.key, l.value, r)
			add("LeftOuterJoin", "%v {%d {%d true}}", l.key, l.value, r)
			add("RightOuterJoin", "%v {{%d true} %d}", l.key, l.value, r)
			add("FullOuterJoin", "%v {{%d true} {%d true}}", l.key, l.value, r)
		}
		if matches == nil {
			add("LeftOuterJoin", "%v {%d {0 false}}", l.key, l.value)
			add("FullOuterJoin", "%v {{%d true} {0 false}}", l.key, l.value)
			add("SubtractByKey", "%v %d", l.key, l.value)
		}
		if valuesOf(left[:i], l.key) != nil {
			continue
		}
		add("CoGroup", "%v {%v %v}", l.key, append([]int{l.value}, valuesOf(left[i+1:], l.key)...), matches)
		if matches == nil {
			add("Subtract", "%v", l.key)
		} else {
			add("Intersection", "%v", l.key)
		}
	}
	for i, r := range right {
		if valuesOf(left, r.key) != nil {
			continue
		}
		add("RightOuterJoin", "%v {{0 false} %d}", r.key, r.value)
		add("FullOuterJoin", "%v {{0 false} {%d true}}", r.key, r.value)
		if valuesOf(right[:i], r.key) == nil {
			add("CoGroup", "%v {[] %v}", r.key, append([]int{r.value}, valuesOf(right[i+1:], r.key)...))
		}
	}
	return want
}

func agreesWithNestedLoops[K comparable](t *testing.T, key func(int) K) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		keys := 1 + random.IntN(1<<random.IntN(11))
		draw := func() (rows []row[K]) {
			for i := range random.IntN(1 << random.IntN(8)) {
				rows = append(rows, row[K]{key(random.IntN(keys)), i})
			}
			return rows
		}
		left, right := draw(), draw()
		want := nestedLoops(left, right)
		for name, results := range operations(left, right) {
			if got := slices.Collect(results); !slices.Equal(got, want[name]) {
				t.Fatalf("seed %d: %s gives\n%q, want\n%q", seed, name, got, want[name])
			}
			// A second range starts afresh, and Go panics if it goes on after the break.
			var got []string
			stop := random.IntN(len(want[name]) + 1)
			for line := range results {
				if len(got) == stop {
					break
				}
				got = append(got, line)
			}
			if !slices.Equal(got, want[name][:stop]) {
				t.Fatalf("seed %d: %s gives %q the second time", seed, name, got)
			}
		}
	}
}

func TestAgreesWithNestedLoops(t *testing.T) {
	type composite struct {
		name   string
		number int
	}
	t.Run("int", func(t *testing.T) { agreesWithNestedLoops(t, func(i int) int { return i << 20 }) })
	t.Run("int64", func(t *testing.T) { agreesWithNestedLoops(t, func(i int) int64 { return -int64(i) }) })
	t.Run("uint64", func(t *testing.T) { agreesWithNestedLoops(t, func(i int) uint64 { return uint64(i) << 50 }) })
	t.Run("string", func(t *testing.T) {
		agreesWithNestedLoops(t, func(i int) string { return fmt.Sprintf("%*d", i%20, i/20) })
	})
	t.Run("struct", func(t *testing.T) {
		agreesWithNestedLoops(t, func(i int) composite { return composite{fmt.Sprint(i % 7), i / 7} })
	})
	t.Run("interface", func(t *testing.T) {
		agreesWithNestedLoops(t, func(i int) any { return []any{i / 4, int64(i / 4), fmt.Sprint(i / 4), nil}[i%4] })
	})
	t.Run("float", func(t *testing.T) {
		agreesWithNestedLoops(t, func(i int) float64 { return []float64{0, math.Copysign(0, -1), math.NaN(), float64(i)}[min(i, 3)] })
	})
}

func TestCoGroupSlicesAreIndependent(t *testing.T) {
	for _, rows := range [][]row[string]{{{"a", 1}, {"b", 2}}, {{"a", 1}, {"b", 2}, {"a", 3}}} {
		for key, group := range kv.CoGroup(all(rows), all(rows)) {
			if want := valuesOf(rows, key); !slices.Equal(group.Left, want) {
				t.Errorf("%s has %v, want %v", key, group.Left, want)
			}
			_ = append(group.Left, -1)
		}
	}
}
