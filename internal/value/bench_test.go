package value

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

func BenchmarkCells(b *testing.B) {
	const rows = 8192
	r := rand.New(rand.NewPCG(1, 1))
	for _, kind := range []struct {
		name string
		cell func() string
	}{
		{"integer", func() string { return strconv.Itoa(r.IntN(11e6)) }},
		{"long", func() string { return strconv.Itoa(r.Int()) }},
		{"short double", func() string { return fmt.Sprint(float64(r.IntN(1e8)) / 1e6) }},
		{"full double", func() string { return fmt.Sprint(r.Float64() * 100) }},
		{"date", func() string { return time.Unix(r.Int64N(2e9), 0).UTC().Format(time.DateOnly) }},
		{"timestamp", func() string { return time.Unix(r.Int64N(2e9), 0).UTC().Format(time.DateTime) }},
		{"text", func() string { return "id" + strconv.Itoa(r.IntN(11e6)) }},
	} {
		cells := make([]string, rows)
		for row := range cells {
			cells[row] = kind.cell()
		}
		kept, a := newArena(b), newArena(b)
		text := textOf(kept, cells...)
		t := FitsOf(text, FitsAll).Type()
		typed, _ := Convert(kept, text, textType, t)
		run := func(step string, work func()) {
			b.Run(kind.name+"/"+step, func(b *testing.B) {
				for b.Loop() {
					a.Reset()
					work()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/cell")
			})
		}
		run("fits", func() { FitsOf(text, FitsAll) })
		run("convert", func() { _, _ = Convert(a, text, textType, t) })
		run("format", func() { Format(a, typed, t) })
		run("json", func() { FormatJSON(a, typed, t) })
	}
}
