package spatial

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/runs"
	"github.com/tenon/tenon/internal/mem"
)

// taskItems is about how many items one task of a build deals with.
const taskItems = 1 << 12

// An Index is a packed tree of boxes for each group of a column's rows. It is safe for concurrent use.
type Index struct {
	metric Metric
	column *Column
	// groups has its own Rows, in the order of items.
	groups runs.Groups
	items  boxes
	tree
	// ranks has the least of each half, if there is a pick, and flip makes ranks of rows.
	ranks []uint32
	flip  uint32
}

// A Request asks for an Index.
type Request struct {
	Metric Metric
	Column *Column
	// Position, if set, stands in for Column. Only Around can be used with it.
	Position func(row uint32) Position
	// Groups has no row that is missing.
	Groups runs.Groups
	// Radius, if set, gives each row a distance of its own at which it is found, on top of a search's. Nearest cannot be used with it.
	Radius func(row int) float64
	// Pick is the preference that First has.
	Pick match.Pick
}

type stretch struct{ from, to int }

// NewIndex builds an index in the pool's memory.
func NewIndex(run *flow.Run, pool *mem.Pool, r Request) (*Index, error) {
	n, starts := len(r.Groups.Rows), r.Groups.Starts
	x := &Index{metric: r.Metric, column: r.Column, groups: runs.Groups{Starts: starts, Rows: mem.Table[uint32](pool, n)}}
	x.items, x.halves = mem.Table[float64](pool, n*boxSize), mem.Table[float64](pool, slots(n)*boxSize)
	copy(x.groups.Rows, r.Groups.Rows)
	if r.Pick != match.All {
		x.ranks, x.flip = mem.Table[uint32](pool, slots(n)), math.MaxUint32*kernel.Bit(r.Pick == match.Last)
	}
	if r.Column != nil {
		r.Column.isIndexed.Store(true)
	}
	if err := run.Ranges(n, taskItems, func(w *flow.Worker, from, to int) error { return x.measure(w, from, to, r) }); err != nil {
		return nil, err
	}
	var trees []stretch
	for group, end := range starts[1:] {
		if _, isLeaf := cut(int(starts[group]), int(end)); !isLeaf {
			trees = append(trees, stretch{int(starts[group]), int(end)})
		}
	}
	if err := x.arrangeAll(run, trees); err != nil {
		return nil, err
	}
	return x, eachStretch(run, trees, x.finish)
}

func (x *Index) finish(s stretch) {
	x.fill(s.from, s.to, func(i int) box { return *x.items.at(i) })
	if x.sortPiles(s.from, s.to); x.ranks != nil {
		x.fillRanks(s.from, s.to)
	}
}

// sortPiles puts the rows of each pile in order, so that its first are those that win a tie.
func (x *Index) sortPiles(from, to int) {
	switch middle, _ := cut(from, to); {
	case x.isPile(from, to):
		slices.Sort(x.groups.Rows[from:to])
	case to-from > pileItems:
		x.sortPiles(from, middle)
		x.sortPiles(middle, to)
	}
}

func (x *Index) measure(w *flow.Worker, from, to int, r Request) error {
	var t Tester
	for i := from; i < to; i++ {
		row, item := x.groups.Rows[i], x.items.at(i)
		if r.Position != nil {
			*item = r.Position(row).box()
		} else if *item = t.bounds(x.metric, Geometry{x.column, row}); r.Radius != nil {
			item.grow(x.metric.padded(x.metric.straight(max(0, r.Radius(int(row))))))
		}
	}
	return w.Err()
}

func eachStretch(run *flow.Run, all []stretch, visit func(stretch)) error {
	return run.Ranges(len(all), 1+len(all)/(16*run.Threads), func(_ *flow.Worker, from, to int) error {
		for _, s := range all[from:to] {
			visit(s)
		}
		return nil
	})
}

// arrangeAll halves long stretches a level at a time, so that every worker has a share.
func (x *Index) arrangeAll(run *flow.Run, level []stretch) error {
	for len(level) > 0 {
		if err := eachStretch(run, level, x.arrange); err != nil {
			return err
		}
		var next []stretch
		for _, s := range level {
			if middle, _ := cut(s.from, s.to); s.to-s.from > taskItems {
				next = append(next, stretch{s.from, middle}, stretch{middle, s.to})
			}
		}
		level = next
	}
	return nil
}

// arrange parts a stretch at its median, and a short one all the way down.
func (x *Index) arrange(s stretch) {
	middle, isLeaf := cut(s.from, s.to)
	if isLeaf {
		return
	}
	if x.part(s.from, middle, s.to-1, x.widestAxis(s)); s.to-s.from <= taskItems {
		x.arrange(stretch{s.from, middle})
		x.arrange(stretch{middle, s.to})
	}
}

// centre returns twice that of an item.
func (x *Index) centre(i, axis int) float64 {
	return x.items[i*boxSize+axis] + x.items[i*boxSize+axes+axis]
}

// widestAxis judges by a sample of the centres.
func (x *Index) widestAxis(s stretch) (widest int) {
	const samples = 16
	width := 0.0
	for axis := range axes {
		low := x.centre(s.from, axis)
		high := low
		for i := s.to - 1; i > s.from; i -= 1 + (s.to-s.from)/samples {
			low, high = min(low, x.centre(i, axis)), max(high, x.centre(i, axis))
		}
		if high-low > width {
			widest, width = axis, high-low
		}
	}
	return widest
}

// part moves the items from first to last until none before middle has a greater centre than any after.
// Pivots are random, so no order of the input is slow; no result depends on them.
func (x *Index) part(first, middle, last, axis int) {
	rows := x.groups.Rows
	for first < last && first <= middle && middle <= last {
		pivot, i, j := x.pivot(first, middle, last, axis), first, last
		for i <= j {
			for x.centre(i, axis) < pivot {
				i++
			}
			for x.centre(j, axis) > pivot {
				j--
			}
			if i <= j {
				a, b := x.items.at(i), x.items.at(j)
				*a, *b, rows[i], rows[j] = *b, *a, rows[j], rows[i]
				i, j = i+1, j-1
			}
		}
		if j < middle {
			first = i
		}
		if middle < i {
			last = j
		}
	}
}

// pivot guesses, from a sample, the centre that belongs at middle.
func (x *Index) pivot(first, middle, last, axis int) float64 {
	var room [31]float64
	n := last - first + 1
	sample := room[:min(len(room), n/32|1)]
	for i := range sample {
		sample[i] = x.centre(first+rand.IntN(n), axis)
	}
	slices.Sort(sample)
	return sample[(middle-first)*len(sample)/n]
}
