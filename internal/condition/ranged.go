package condition

import (
	"slices"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/match/ranges"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

// ranged is the access for inequalities.
type ranged struct{ limits []limit }

func limitsOf(clauses []*clause) (limits []limit) {
	for _, c := range clauses {
		limits = append(limits, c.limits...)
	}
	return limits
}

// takeLimits stores the limits that are wanted, and marks the clauses that those answer.
func (p *planner) takeLimits(clauses []*clause, wanted func(limit) bool) (limits []limit) {
	for _, c := range clauses {
		c.answered = c.limitsSuffice
		for _, l := range c.limits {
			if wanted(l) {
				limits = append(limits, l.stored(&p.terms))
			} else {
				c.answered = false
			}
		}
	}
	return limits
}

func planRanges(p *planner, clauses []*clause) access {
	if len(limitsOf(clauses)) == 0 {
		return nil
	}
	return ranged{p.takeLimits(clauses, func(limit) bool { return true })}
}

// planBoxes takes limits that close in from both ends, which leave few enough
// rows to rank them all. Limits on the value that is ranked do not count.
func planBoxes(p *planner, clauses []*clause) access {
	limits := limitsOf(clauses)
	if near := p.nearness(); near != nil {
		limits = slices.DeleteFunc(limits, func(l limit) bool { return l.isOn(near.right) })
	}
	if !slices.ContainsFunc(limits, func(l limit) bool { return l.high }) || !slices.ContainsFunc(limits, func(l limit) bool { return !l.high }) {
		return nil
	}
	return planRanges(p, clauses)
}

func (x ranged) String() string {
	var values []*eval.Node
	for _, l := range x.limits {
		if n := l.right[0].node; len(l.right) > 1 || !slices.ContainsFunc(values, n.Equals) {
			values = append(values, n)
		}
	}
	if len(values) == 1 {
		return "a search of sorted runs"
	}
	return "an interval tree over sorted runs"
}

// hasChoice reports that a sample of the left rows could improve the index.
func (x ranged) hasChoice() bool { return len(x.limits) > 2 }

func (x ranged) build(r rightRows) (_ finder, err error) {
	f := fit(&r, x.limits)
	if r.index.IsUnique() {
		return f.single(r), nil
	}
	request := r.request()
	request.Axes, request.GivesUp = f.axes, r.isRival
	var sample [][]int64
	if r.sample.rows > 0 {
		a := mem.NewArena(r.pool)
		left, _ := f.bounds(a, r.sample.terms, mem.Make[uint32](a, r.sample.rows))
		sample = left.Keys
	}
	var tiled bool
	if request.Axes, tiled = ranges.Arrange(request, sample); r.run.Switches.Algorithm == forceTiles {
		tiled = len(f.axes) > 1
	}
	if f.columns < 2 {
		f.work = request.Groups.TypicalSize()
	}
	f.Finder, err = ranges.Within(request, tiled, r.pick)
	return f, err
}

// A rangeFinder turns a batch's terms into the bounds of a ranges.Finder.
type rangeFinder struct {
	ranges.Finder
	limits []fitted
	axes   []ranges.Axis
	// columns counts the bounds of all axes.
	columns int
	work    int
}

// fit puts limits whose right keys are the same on one axis, and leaves live only the rows that have keys.
func fit(r *rightRows, limits []limit) *rangeFinder {
	f := &rangeFinder{work: 1}
	for _, l := range limits {
		for _, part := range l.right {
			if !l.open {
				r.keepPresent(part.node)
			}
		}
		f.add(l.fit(r))
	}
	return f
}

func (f *rangeFinder) add(l fitted) {
	at := slices.IndexFunc(f.axes, func(axis ranges.Axis) bool { return areEqual(axis.Keys, l.keys.Words) })
	if at < 0 {
		at, f.axes = len(f.axes), append(f.axes, ranges.Axis{Keys: l.keys.Words, Low: ranges.Unbounded, High: ranges.Unbounded})
	}
	column := &f.axes[at].Low
	if l.high {
		column = &f.axes[at].High
	}
	if *column == ranges.Unbounded {
		*column = f.columns
		f.columns++
	}
	l.column = *column
	f.limits = append(f.limits, l)
}

func areEqual(a, b []int64) bool { return len(a) > 0 && &a[0] == &b[0] || slices.Equal(a, b) }

// single serves a unique hash index, which leaves nothing to search.
func (f *rangeFinder) single(r rightRows) finder {
	f.Finder = ranges.Single(f.axes, r.live)
	return f
}

func (f *rangeFinder) bounds(a *mem.Arena, terms []eval.Values, groups []uint32) (left ranges.Left, exact bool) {
	left, exact = ranges.Left{Groups: groups, Keys: make([][]int64, f.columns)}, true
	for _, l := range f.limits {
		keys, isExact := l.leftKeys(a, terms, groups)
		if earlier := left.Keys[l.column]; earlier != nil {
			keys = mem.Copy(a, keys)
			for row, key := range earlier {
				if key < keys[row] == l.high {
					keys[row] = key
				}
			}
		}
		left.Keys[l.column], exact = keys, exact && isExact
	}
	return left, exact
}

func (f *rangeFinder) open(a *mem.Arena, terms []eval.Values, groups []uint32) (sift.Probe, bool, error) {
	left, exact := f.bounds(a, terms, groups)
	return f.Open(a, left), exact, nil
}

func (f *rangeFinder) effort() int { return f.work }
