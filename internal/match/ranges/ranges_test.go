package ranges

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/runs"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

const leftRows = 24

// A puzzle is random right rows, and left rows whose first term is a target.
type puzzle struct {
	Request
	left Left
}

func randomKeys(rng *rand.Rand, n int, spread int64) []int64 {
	keys, wild := make([]int64, n), rng.IntN(4) == 0
	for i := range keys {
		if keys[i] = rng.Int64N(spread) - spread/2; wild && rng.IntN(20) == 0 {
			keys[i] = []int64{math.MinInt64, math.MaxInt64, rng.Int64()}[rng.IntN(3)]
		}
	}
	if rng.IntN(4) == 0 {
		slices.Sort(keys)
	}
	return keys
}

func newPuzzle(run *flow.Run, rng *rand.Rand, axes int) puzzle {
	p := puzzle{Request: Request{Run: run, Pool: run.Pool, Rows: rng.IntN([]int{5, 80, 80, 900, 900, 5000}[rng.IntN(6)])}}
	if rng.IntN(70) == 0 {
		p.Rows = 80_000 // enough for a sort by several workers
	}
	groups, spread := 1+rng.IntN(3)*rng.IntN(9), int64(2)<<rng.IntN(24)
	members := make([][]uint32, groups)
	for row := range p.Rows {
		group := rng.IntN(groups)
		members[group] = append(members[group], uint32(row))
	}
	p.Groups = runs.Groups{Starts: []uint32{0}}
	for _, rows := range members {
		p.Groups.Rows = append(p.Groups.Rows, rows...)
		p.Groups.Starts = append(p.Groups.Starts, uint32(len(p.Groups.Rows)))
	}
	for range leftRows {
		p.left.Groups = append(p.left.Groups, uint32(rng.IntN(groups+1))-1)
	}
	term := func() int {
		p.left.Keys = append(p.left.Keys, randomKeys(rng, leftRows, spread))
		return len(p.left.Keys) - 1
	}
	term()
	for range axes {
		axis, ends := Axis{randomKeys(rng, p.Rows, spread), Unbounded, Unbounded}, 1+rng.IntN(3)
		if ends&1 != 0 {
			axis.Low = term()
		}
		if ends&2 != 0 {
			axis.High = term()
		}
		p.Axes = append(p.Axes, axis)
	}
	return p
}

func (p puzzle) candidates(row int) (rights []uint32) {
	group := p.left.Groups[row]
	if group == hashindex.NoGroup {
		return nil
	}
	for _, right := range p.Groups.Rows[p.Groups.Starts[group]:p.Groups.Starts[group+1]] {
		if !slices.ContainsFunc(p.Axes, func(x Axis) bool {
			return x.Low != Unbounded && x.Keys[right] < p.left.Keys[x.Low][row] ||
				x.High != Unbounded && x.Keys[right] > p.left.Keys[x.High][row]
		}) {
			rights = append(rights, right)
		}
	}
	return rights
}

// A preference orders two candidates of a left row.
type preference func(row int, a, b uint32) int

// checkFinder holds finders to the contract of sift.Probe.
func checkFinder(t *testing.T, axes func(*rand.Rand) int, build func(*rand.Rand, puzzle) (Finder, preference, error)) {
	for seed := range uint64(100) {
		err := flow.Do(t.Context(), flow.Settings{}, func(run *flow.Run) error {
			rng := rand.New(rand.NewPCG(seed, 0))
			p := newPuzzle(run, rng, axes(rng))
			finder, prefers, err := build(rng, p)
			if err != nil {
				return err
			}
			probe := finder.Open(mem.NewArena(run.Pool), p.left)
			for row := range leftRows {
				all, n := p.candidates(row), []int{1, 1, 3, 40, sift.Every}[rng.IntN(5)]
				best := slices.SortedFunc(slices.Values(all), func(a, b uint32) int { return prefers(row, a, b) })
				got, complete := probe.Append([]uint32{7}, row, n)
				got = got[1:]
				if !isSubset(got, all) || !isSubset(slices.Sorted(slices.Values(best[:min(n, len(best))])), got) || complete && len(got) < len(all) ||
					!complete && n == sift.Every {
					t.Errorf("seed %d, row %d: asked for %d of %d candidates, got %d, complete %v", seed, row, n, len(all), len(got), complete)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// isSubset also demands that part is in the order of whole.
func isSubset(part, whole []uint32) bool {
	for _, row := range whole {
		if len(part) > 0 && part[0] == row {
			part = part[1:]
		}
	}
	return len(part) == 0
}

func TestWithin(t *testing.T) {
	checkFinder(t, func(rng *rand.Rand) int { return rng.IntN(4) }, func(rng *rand.Rand, p puzzle) (Finder, preference, error) {
		axes, tiled := Arrange(p.Request, p.left.Keys)
		pick := match.Pick(rng.IntN(3))
		p.Axes = axes
		finder, err := Within(p.Request, tiled || len(p.Axes) > 1 && rng.IntN(3) == 0, pick)
		return finder, func(_ int, a, b uint32) int {
			if pick == match.Last {
				return cmp.Compare(b, a)
			}
			return cmp.Compare(a, b)
		}, err
	})
}

func TestAsOf(t *testing.T) {
	checkFinder(t, func(rng *rand.Rand) int { return 1 + rng.IntN(2) }, func(rng *rand.Rand, p puzzle) (Finder, preference, error) {
		forward, keys := rng.IntN(2) == 0, p.Axes[0].Keys
		finder, err := AsOf(p.Request, forward, rng.IntN(2) == 0)
		return finder, func(_ int, a, b uint32) int {
			if !forward {
				a, b = b, a
			}
			return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(a, b))
		}, err
	})
}

func TestNearest(t *testing.T) {
	checkFinder(t, func(*rand.Rand) int { return 1 }, func(rng *rand.Rand, p puzzle) (Finder, preference, error) {
		target, keys, targets := Target{AllTies: rng.IntN(2) == 0}, p.Axes[0].Keys, p.left.Keys[0]
		if rng.IntN(2) == 0 {
			target.Float = func(key int64) float64 { return float64(key) }
		}
		finder, err := Nearest(p.Request, target)
		return finder, func(row int, a, b uint32) int {
			return cmp.Or(cmp.Compare(target.distance(keys[a], targets[row]), target.distance(keys[b], targets[row])), cmp.Compare(a, b))
		}, err
	})
}

func TestArrangeFindsTheSelectiveAxes(t *testing.T) {
	const rows = 100_000
	rng := rand.New(rand.NewPCG(1, 0))
	r := Request{Rows: rows, Groups: runs.Groups{Starts: []uint32{0, rows}}}
	for row := range uint32(rows) {
		r.Groups.Rows = append(r.Groups.Rows, row)
	}
	var sample [][]int64
	for _, width := range []int64{900, 50, 800, 20} {
		axis := Axis{make([]int64, rows), len(sample), len(sample) + 1}
		for row := range axis.Keys {
			axis.Keys[row] = rng.Int64N(1000)
		}
		sample = append(sample, []int64{100}, []int64{100 + width})
		r.Axes = append(r.Axes, axis)
	}
	axes, tiled := Arrange(r, sample)
	if got := []int{axes[0].Low / 2, axes[1].Low / 2}; !tiled || !slices.Equal(got, []int{3, 1}) {
		t.Errorf("axes %v come first, tiled %v; want the narrow bands 3 and 1, tiled", got, tiled)
	}
}
