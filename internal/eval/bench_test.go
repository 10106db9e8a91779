package eval_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

const benchRows = 4096

func eachColumn(b *testing.B, run func(b *testing.B, j *join)) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		name, prefix string
		cell         func() string
	}{
		{"typed", "int=", func() string { return strconv.Itoa(r.IntN(1e8)) }},
		{"doubles", "double=", func() string { return fmt.Sprint(r.Float64()) }},
		{"integers", "", func() string { return strconv.Itoa(r.IntN(2e8)) }},
		{"epochs", "", func() string { return strconv.Itoa(17e11 + r.IntN(1e9)) }},
		{"prices", "", func() string { return fmt.Sprint(float64(r.IntN(1e5)) / 100) }},
		{"17digits", "", func() string { return fmt.Sprint(r.Float64() * 1000) }},
		{"times", "", func() string { return fmt.Sprintf("2024-03-%02d 10:%02d:00", 1+r.IntN(28), r.IntN(60)) }},
	} {
		cells := make([]string, benchRows)
		for i := range cells {
			cells[i] = c.cell()
		}
		column := c.prefix + strings.Join(cells, "|")
		b.Run(c.name, func(b *testing.B) {
			run(b, newJoin(b, oneColumn("l", "x", column), oneColumn("r", "y", column)))
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/benchRows, "ns/row")
		})
	}
}

// BenchmarkKeys goes from a column to its order keys.
func BenchmarkKeys(b *testing.B) {
	eachColumn(b, func(b *testing.B, j *join) {
		n := must(j.bind(j.Condition, "x < y"))
		j.Split(n)
		order, _ := eval.NewOrder(j.a, n.Args[0], n.Args[1], must(j.load(benchRows))[table.Right][0])
		batch, a := j.tables[table.Left].Batch(j.a, j.Columns(table.Left), 0, benchRows), mem.NewArena(j.pool)
		for b.Loop() {
			order.Keys(a, j.Load(a, table.Left, must(j.Prepare(a, table.Left, batch)))[0])
			a.Reset()
		}
	})
}

func BenchmarkFilter(b *testing.B) {
	for name, text := range map[string]string{"less": "x < y", "band": "abs(x - y) < x - x"} {
		b.Run(name, func(b *testing.B) {
			eachColumn(b, func(b *testing.B, j *join) {
				n := j.Split(must(j.bind(j.Condition, text)))
				rows, a := must(j.load(benchRows)), mem.NewArena(j.pool)
				var pairs eval.Pairs
				for left, right := range rand.New(rand.NewPCG(2, 2)).Perm(benchRows) {
					pairs[0], pairs[1] = append(pairs[0], uint32(left)), append(pairs[1], uint32(right))
				}
				for b.Loop() {
					must(eval.Filter(a, n, rows, eval.Pairs{mem.Copy(a, pairs[0]), mem.Copy(a, pairs[1])}))
					a.Reset()
				}
			})
		})
	}
}
