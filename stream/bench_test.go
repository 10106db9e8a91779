package stream_test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/tenon/tenon/stream"
)

// clicks is n events, 10,000 to a second of their own time and up to 100 ms out of order.
func clicks(seed uint64, n, keys int) stream.Input[int, int] {
	return stream.Input[int, int]{Read: func(_ context.Context, send func(stream.Event[int, int]) bool) error {
		random := rand.New(rand.NewPCG(seed, 0))
		for i := range n {
			at := time.Duration(i)*100*time.Microsecond + time.Duration(random.Int64N(int64(100*time.Millisecond)))
			if !send(stream.Event[int, int]{Time: noon.Add(at), Key: random.IntN(keys), Value: i}) {
				break
			}
		}
		return nil
	}}
}

var noon = time.Date(2024, 6, 1, 12, 0, 0, 0, time.UTC)

// BenchmarkFullOuterJoin counts an event as an operation. Run it with -cpu 1 for the
// rate per core, and with -benchtime 50000000x to see that the live heap stays flat.
func BenchmarkFullOuterJoin(b *testing.B) {
	for _, c := range []struct {
		name    string
		windows stream.Windows
	}{
		{"fixed", stream.Fixed(time.Second)},
		{"sliding", stream.Sliding(time.Second, 200*time.Millisecond)},
		{"sessions", stream.Sessions(500 * time.Millisecond)},
	} {
		b.Run(c.name, func(b *testing.B) {
			const keys = 10_000
			n := (b.N + 1) / 2
			options := stream.Options{Windows: c.windows, Lateness: 100 * time.Millisecond}
			early, late := n/10, n*9/10
			for result, err := range stream.FullOuterJoin(b.Context(), clicks(1, n, keys), clicks(2, n, keys), options) {
				if err != nil {
					b.Fatal(err)
				}
				if i := result.Value.Left.Value; i > early {
					b.ReportMetric(liveMB(), "MB-at-10%")
					early = n
				} else if i > late {
					b.ReportMetric(liveMB(), "MB-at-90%")
					late = n
				}
			}
			b.ReportMetric(float64(2*n)/b.Elapsed().Seconds(), "events/s")
		})
	}
}

func liveMB() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}
