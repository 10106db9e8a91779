package condition

import (
	"math"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/match/ranges"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/match/sweep"
	"github.com/tenon/tenon/internal/mem"
)

// asOf is the access for an as-of pick. Its first limit is on the value that is ranked.
type asOf struct {
	limits  []limit
	forward bool
}

func planAsOf(p *planner, clauses []*clause) access {
	rank := p.goal.rank
	if rank == nil || !rank.asOf {
		return nil
	}
	first := slices.IndexFunc(limitsOf(clauses), func(l limit) bool { return l.isOn(rank.score) && !l.rounded })
	if first < 0 {
		return nil
	}
	limits := p.takeLimits(clauses, func(limit) bool { return true })
	limits[0], limits[first] = limits[first], limits[0]
	return asOf{limits, !rank.descending}
}

func (asOf) String() string { return "a search of sorted runs" }

func (x asOf) build(r rightRows) (_ finder, err error) {
	f := fit(&r, x.limits)
	if r.index.IsUnique() {
		return f.single(r), nil
	}
	lossy := !f.limits[0].keys.Exact
	finder := &asOfFinder{rangeFinder: f, index: sync.OnceValues(func() (ranges.Finder, error) {
		request := r.request()
		request.Axes = f.axes
		return ranges.AsOf(request, x.forward, lossy)
	})}
	if r.isUnfiltered && !x.forward && r.live == nil && len(f.axes) == 1 && slices.IsSorted(f.axes[0].Keys) {
		finder.inOrder = &sweep.Right{Keys: f.axes[0].Keys, Index: r.index}
		return finder, nil
	}
	_, err = finder.index()
	return finder, err
}

// An asOfFinder whose right rows are in order builds its index only once a left batch is not.
type asOfFinder struct {
	*rangeFinder
	inOrder *sweep.Right
	index   func() (ranges.Finder, error)
}

func (f *asOfFinder) open(a *mem.Arena, terms []eval.Values, groups []uint32) (sift.Probe, bool, error) {
	left, exact := f.bounds(a, terms, groups)
	if f.inOrder != nil && exact {
		if latest := f.inOrder.Latest(a, groups, left.Keys[f.axes[0].High]); latest != nil {
			// The latest may still be beyond a tolerance.
			tolerance := []ranges.Axis{{Keys: f.inOrder.Keys, Low: f.axes[0].Low, High: ranges.Unbounded}}
			return ranges.Single(tolerance, nil).Open(a, ranges.Left{Groups: latest, Keys: left.Keys}), true, nil
		}
	}
	index, err := f.index()
	if err != nil {
		return nil, false, err
	}
	return index.Open(a, left), exact, nil
}

// A nearness is a score that grows with the distance of a right value from a left one or, without that, from one end.
type nearness struct {
	left, right *eval.Node
	end         int64
	// scaled says that the score is the distance times a constant.
	scaled bool
}

// nearness returns nil for a join that does not rank by one.
func (p *planner) nearness() *nearness {
	if p.goal.rank == nil || p.goal.rank.asOf {
		return nil
	}
	score := p.goal.rank.score
	if score.Sides == eval.RightOnly {
		return &nearness{right: score, end: math.MinInt64}
	}
	inner, scale := p.unscaled(score)
	scaled := inner != score && inner.Op == eval.Abs && scale > 0
	if scaled {
		score = inner
	}
	isAbs := score.Op == eval.Abs
	if isAbs {
		score = score.Args[0]
	}
	s, ok := separate(addSummands(nil, summand{node: score}))
	if !ok {
		return nil
	}
	left, right, ok := p.operands(eval.Less, s)
	switch {
	case !ok || !score.Type.IsExact() && (!isAbs || score.Type.Kind != eval.Double):
		return nil
	case isAbs:
		return &nearness{left: left, right: right, scaled: scaled}
	case s.flipped:
		return &nearness{right: right, end: math.MaxInt64}
	}
	return &nearness{right: right, end: math.MinInt64}
}

// nearest is the access for a nearness. All its limits are on the right value.
type nearest struct {
	nearness
	limits []limit
	ties   bool
}

func planNearest(p *planner, clauses []*clause) access {
	near := p.nearness()
	if near == nil {
		return nil
	}
	x := nearest{*near, p.takeLimits(clauses, func(l limit) bool { return l.isOn(near.right) }), p.rank.Ties}
	if x.right = p.terms.Add(x.right); x.left != nil {
		x.left = p.terms.Add(x.left)
	}
	return x
}

func (nearest) String() string { return "an outward walk through sorted runs" }

type nearestFinder struct {
	*rangeFinder
	nearness
	// order is nil if the keys are those of doubles.
	order *eval.Order
	// partial says that some limit could not be put on the axis.
	partial bool
}

func (x nearest) build(r rightRows) (_ finder, err error) {
	if r.keepPresent(x.right); r.index.IsUnique() {
		return fit(&r, x.limits).single(r), nil
	}
	f, values := &nearestFinder{rangeFinder: &rangeFinder{work: 2}, nearness: x.nearness}, &r.terms[x.right.Index]
	var keys eval.Keys
	f.order, keys = eval.NewOrder(mem.NewArena(r.pool), x.right, x.right, *values)
	if x.left != nil && x.right.Type.IsExact() && slices.ContainsFunc(x.limits, func(l limit) bool { return l.rounded }) {
		keys.Exact = false // The walk can stop at such a limit only if it goes by doubles too.
	}
	target := ranges.Target{AllTies: x.ties || !keys.Exact, Rounds: x.scaled}
	if x.left != nil && (!keys.Exact || x.right.Type.Kind == eval.Double) {
		f.order, target.Float = nil, floatOfKey
		keys.Words = floatKeys(mem.Table[int64](r.pool, r.count), values)
	}
	f.axes = []ranges.Axis{{Keys: keys.Words, Low: ranges.Unbounded, High: ranges.Unbounded}}
	for _, l := range x.limits {
		l.rounded = l.rounded || f.order == nil && !keys.Exact
		if l := l.fit(&r); areEqual(l.keys.Words, keys.Words) {
			f.add(l)
		} else {
			f.partial = true
		}
	}
	request := r.request()
	request.Axes, target.Term = f.axes, f.columns
	f.Finder, err = ranges.Nearest(request, target)
	return f, err
}

func (f *nearestFinder) open(a *mem.Arena, terms []eval.Values, groups []uint32) (sift.Probe, bool, error) {
	left, exact := f.bounds(a, terms, groups)
	targets := mem.Make[int64](a, len(groups))
	if f.left == nil {
		for row := range targets {
			targets[row] = f.end
		}
	} else if values := &terms[f.left.Index]; f.order == nil {
		dropMissing(groups, values)
		floatKeys(targets, values)
	} else {
		dropMissing(groups, values)
		keys := f.order.Keys(a, *values)
		targets, left.Rounded = keys.Words, !keys.Exact
	}
	left.Keys = append(left.Keys, targets)
	return f.Open(a, left), exact && !f.partial, nil
}
