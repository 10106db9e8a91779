package kv_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/tenon/tenon/kv"
)

type row[K comparable] struct {
	key   K
	value int
}

func all[K comparable](rows []row[K]) iter.Seq2[K, int] {
	return func(yield func(K, int) bool) {
		for _, r := range rows {
			if !yield(r.key, r.value) {
				return
			}
		}
	}
}

// BenchmarkJoin times Join by turns with the map join that one would write by hand,
// which reads slices directly. Nine in ten of the million left rows match.
func BenchmarkJoin(b *testing.B) {
	for _, shape := range []struct{ keys, copies int }{{10_000, 1}, {1_000_000, 1}, {100_000, 10}} {
		name := fmt.Sprintf("%dx%d", shape.keys, shape.copies)
		b.Run("int/"+name, func(b *testing.B) {
			compare(b, shape.keys, shape.copies, func(i int) int { return i * 7919 })
		})
		b.Run("string/"+name, func(b *testing.B) {
			compare(b, shape.keys, shape.copies, func(i int) string { return fmt.Sprint("customer-", i) })
		})
	}
}

func compare[K comparable](b *testing.B, keys, copies int, key func(int) K) {
	random := rand.New(rand.NewPCG(1, 1))
	var left, right []row[K]
	for i := range 1_000_000 {
		left = append(left, row[K]{key(random.IntN(keys + keys/9)), i})
	}
	for _, i := range random.Perm(keys * copies) {
		right = append(right, row[K]{key(i % keys), i})
	}
	var byHand, byJoin []time.Duration
	for b.Loop() {
		var want, got int
		byHand = append(byHand, timed(func() { want = sumByHand(left, right) }))
		byJoin = append(byJoin, timed(func() { got = sumByJoin(left, right) }))
		if got != want {
			b.Fatalf("the sum is %d, want %d", got, want)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMillis(byHand), "map-ms")
	b.ReportMetric(medianMillis(byJoin), "kv-ms")
}

func timed(work func()) time.Duration {
	runtime.GC()
	start := time.Now()
	work()
	return time.Since(start)
}

func medianMillis(times []time.Duration) float64 {
	slices.Sort(times)
	return 1000 * times[len(times)/2].Seconds()
}

func sumByHand[K comparable](left, right []row[K]) (sum int) {
	index := map[K][]int{}
	for _, r := range right {
		index[r.key] = append(index[r.key], r.value)
	}
	for _, l := range left {
		for _, value := range index[l.key] {
			sum += l.value ^ value
		}
	}
	return sum
}

func sumByJoin[K comparable](left, right []row[K]) (sum int) {
	for _, p := range kv.Join(all(left), all(right)) {
		sum += p.Left ^ p.Right
	}
	return sum
}
