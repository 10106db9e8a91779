package condition

import (
	"math"
	"slices"
	"sort"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/runs"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A ruler has a scale for each limit on numbers or times and, in front of those, two for a
// ranking by distance. Its heights are keys of doubles, so that no batch needs to know another.
type ruler struct {
	*bound
	limits []limit
	// near is nil, or has the left and the right term whose distance is ranked.
	near []*eval.Node
}

func (b *bound) Ruler() match.Ruler {
	if len(b.branches) != 1 {
		return nil
	}
	r := ruler{bound: b}
	switch x := b.branches[0].access.(type) {
	case ranged:
		r.limits = x.limits
	case around:
		if rivals := b.branches[0].rivals; len(rivals) > 0 {
			x, _ := rivals[0].(ranged)
			r.limits = x.limits
		}
	case asOf:
		// The first limit is the as-of's own, and not its tolerance, if it bars the side that is not looked at.
		if r.limits = x.limits; x.limits[0].high != x.forward {
			r.near = []*eval.Node{x.limits[0].left[0].node, x.limits[0].right[0].node}
		}
	case nearest:
		if r.limits = x.limits; x.left != nil && !x.scaled {
			r.near = []*eval.Node{x.left, x.right}
		}
	}
	r.limits = slices.DeleteFunc(slices.Clone(r.limits), func(l limit) bool {
		return slices.ContainsFunc(slices.Concat(l.left, l.right), func(s summand) bool { return defiesDoubles(s.node) })
	})
	if r.near != nil && (!b.rank.isAlone || slices.ContainsFunc(r.near, defiesDoubles)) {
		r.near = nil
	}
	if len(r.limits)+len(r.near) == 0 {
		return nil
	}
	return r
}

// defiesDoubles reports that values of n may compare otherwise than their nearest doubles do, even where those differ.
func defiesDoubles(n *eval.Node) bool {
	return !n.Type.IsExact() && !n.Type.IsNumber() || n.Type.IsSingle()
}

func (r ruler) Measure(a *mem.Arena, side table.Side, vectors []vector.Vector, known []int64) (m match.Heights) {
	terms := r.terms.Load(a, side, vectors)
	live := mem.Zeroed[uint32](a, terms[0].Len())
	dropUntrue(live, terms, r.tests[side])
	if r.near != nil {
		values := &terms[r.near[side].Index]
		dropMissing(live, values)
		up, down := floatKeys(mem.Make[int64](a, len(live)), values), mem.Make[int64](a, len(live))
		if side == table.Left {
			r.reach(up, down, known)
		} else {
			runs.Complement(down, up)
		}
		m.Scales = append(m.Scales, up, down)
	}
	for _, l := range r.limits {
		sum := [2][]summand{l.left, l.right}[side]
		for _, part := range sum {
			if !l.open {
				dropMissing(live, &terms[part.node.Index])
			}
		}
		m.Scales = append(m.Scales, l.heights(a, side, sum, terms))
	}
	m.Live = mem.Make[uint32](a, len(live))
	m.Live = m.Live[:kernel.Found(m.Live, live, live)]
	return m
}

func (l limit) heights(a *mem.Arena, side table.Side, sum []summand, terms []eval.Values) (heights []int64) {
	if values := &terms[sum[0].node.Index]; l.rounded {
		heights = l.roundedKeys(a, side, sum, terms)
	} else if heights = floatKeys(mem.Make[int64](a, values.Len()), values); l.open {
		heights = l.opened(a, side, heights, values)
	}
	if !l.high {
		return runs.Complement(heights, heights)
	}
	return heights
}

// reach moves the heights of left rows out to the Kth known right value on either side, since that beats all beyond it.
// It takes their keys in up, and fills both scales.
func (r ruler) reach(up, down, known []int64) {
	for row, key := range up {
		below, _ := slices.BinarySearch(known, key)
		above := below + sort.Search(len(known)-below, func(i int) bool { return known[below+i] > key })
		if up[row], down[row] = math.MaxInt64, math.MaxInt64; r.rank.K <= len(known)-above {
			up[row] = beyond(floatOfKey(known[above+r.rank.K-1]), floatOfKey(key))
		}
		if r.rank.K <= below {
			down[row] = beyond(-floatOfKey(known[below-r.rank.K]), floatOfKey(key))
		}
	}
}

// beyond returns the key of a value so far above x that rounding cannot make their distances from target tie.
func beyond(x, target float64) int64 {
	if size := math.Abs(x) + math.Abs(target); size < math.MaxFloat64/2 {
		return eval.FloatKey(x + size*0x1p-48)
	}
	return math.MaxInt64
}
