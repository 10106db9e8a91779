package tenon_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/flow"
)

// csvOf returns a table with the given header, and n lines from line.
func csvOf(name, header string, n int, line func(i int) string) *tenon.Table {
	var b strings.Builder
	b.WriteString(header + "\n")
	for i := range n {
		b.WriteString(line(i) + "\n")
	}
	return tenon.Read(name, strings.NewReader(b.String()))
}

func explained(t *testing.T, table *tenon.Table, options ...tenon.RunOption) *tenon.Report {
	t.Helper()
	e, err := table.Explain(t.Context(), options...)
	if err != nil {
		t.Fatal(err)
	}
	return e.Report
}

func TestHintsPromiseWhatTheirFlagGives(t *testing.T) {
	damages := []func(string) string{
		func(k string) string { return k + " " },
		strings.ToUpper,
		func(k string) string { return "00" + k },
		func(k string) string { return strings.ReplaceAll(k, "é", "e\u0301") },
	}
	steps := map[string]tenon.Normalization{"trim": tenon.TrimSpaces, "case": tenon.FoldCase, "zeros": tenon.LeadingZeros, "unicode": tenon.UnicodeForms}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		key := func(int) string {
			k := fmt.Sprintf("%dé", 1+random.IntN(30))
			for _, damage := range damages {
				if random.IntN(5) == 0 {
					k = damage(k)
				}
			}
			return fmt.Sprintf("%s,%c", k, 'a'+random.IntN(2))
		}
		left, right := csvOf("left.csv", "k,j", 60, key), csvOf("right.csv", "k,j", 40, key)
		plain := explained(t, left.Join(right, tenon.On("k", "j")))
		if len(plain.Hints) == 0 {
			t.Fatalf("seed %d: no hints in\n%s", seed, plain)
		}
		for _, hint := range plain.Hints {
			var n tenon.Normalization
			for name := range strings.SplitSeq(strings.TrimPrefix(hint.Flag, "--normalize "), ",") {
				n |= steps[name]
			}
			gained := explained(t, left.Join(right, tenon.On("k", "j"), tenon.Normalize(n))).Left.Matched - plain.Left.Matched
			if gained != hint.Rows || hint.Estimated {
				t.Errorf("seed %d: %s matched %d more rows", seed, hint.Message, gained)
			}
		}
	}
}

func TestSampledHintsAreClose(t *testing.T) {
	const rows = 200_000
	for _, order := range []string{"shuffled", "sorted"} {
		for _, percent := range []int{5, 30, 100} {
			random := rand.New(rand.NewPCG(uint64(percent), 2))
			ids, damaged := random.Perm(rows), 0
			left := csvOf("left.csv", "k", rows, func(i int) string {
				if order == "shuffled" {
					i = ids[i]
				}
				if random.IntN(100) >= percent {
					return fmt.Sprint("id", i)
				}
				if random.IntN(2) == 0 {
					return fmt.Sprint("other", i)
				}
				damaged++
				return fmt.Sprint("ID", i)
			})
			right := csvOf("right.csv", "k", rows, func(i int) string { return fmt.Sprint("id", i) })
			hints := explained(t, left.Join(right, tenon.On("k")), tenon.Threads(1)).Hints
			if len(hints) != 1 || !strings.HasPrefix(hints[0].Message, "about ") || math.Abs(float64(hints[0].Rows)/float64(damaged)-1) > 0.25 {
				t.Errorf("%s, %d%% unmatched: %d rows differ in case, but the hints are %+v", order, percent, damaged, hints)
			}
		}
	}
}

func TestTiedKeysAreReportedInRightOrder(t *testing.T) {
	eachSeed(t, 20, func(t *testing.T, random *rand.Rand) {
		keys := random.Perm(100)
		left := csvOf("l.csv", "k", 200, func(i int) string { return fmt.Sprint(i / 2) })
		right := csvOf("r.csv", "k,v", 200, func(i int) string { return fmt.Sprint(keys[i%100], ",", i) })
		switches := flow.Switches{HeldRows: oneOf(random, 0, 40, 150), Build: oneOf(random, flow.BuildLeft, flow.BuildRight), Cluster: random.IntN(2) == 0}
		_, report := written(t, left.Join(right, tenon.On("k")), tenon.WithSwitches(switches), tenon.TempDir(t.TempDir()))
		if want := fmt.Sprintf(`the key "%d" is`, keys[0]); len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], want) {
			t.Errorf("%+v: got %q, want %s", switches, report.Warnings, want)
		}
	})
}
