package condition

import (
	"math"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spatial"
	"github.com/tenon/tenon/internal/table"
)

// around is the access for a ranking by the sum of two or three distances, or of their squares.
type around struct {
	axes          []axis
	squares, ties bool
	// reach is the distance in the index beyond which no pair is within the tolerance.
	reach float64
}

// An axis is a left and a right term, whose difference counts for weight times its size.
type axis struct {
	ends   [2]*eval.Node
	weight float64
}

func planAround(p *planner, _ []*clause) access {
	if p.goal.rank == nil || p.goal.rank.asOf {
		return nil
	}
	sum, scale := unscaled(p.goal.rank.score)
	parts, x := addSummands(nil, summand{node: sum}), around{ties: p.rank.Ties, reach: math.Inf(1)}
	if scale < 0 || len(parts) < 2 || len(parts) > len(spatial.Position{}) {
		return nil
	}
	for i, part := range parts {
		each, isSquare, ok := p.axisOf(part.node)
		if !ok || part.negative || i > 0 && isSquare != x.squares {
			return nil
		}
		x.axes, x.squares = append(x.axes, each), isSquare
	}
	if limit := p.rank.tolerance; limit != nil {
		if x.reach = max(0, limit.Value.Float(0)/scale); x.squares {
			x.reach = math.Sqrt(x.reach)
		}
	}
	for i, each := range x.axes {
		x.axes[i].ends = [2]*eval.Node{p.terms.Add(each.ends[table.Left]), p.terms.Add(each.ends[table.Right])}
	}
	return x
}

func (p *planner) axisOf(n *eval.Node) (_ axis, isSquare, ok bool) {
	n, weight := p.unscaled(n)
	switch n.Op {
	case eval.Abs:
		n = n.Args[0]
	case eval.Multiply:
		one, oneWeight := unscaled(n.Args[0])
		other, otherWeight := unscaled(n.Args[1])
		if n, weight, isSquare = one, math.Sqrt(weight*oneWeight*otherWeight), true; !one.Equals(other) {
			return axis{}, false, false
		}
	default:
		return axis{}, false, false
	}
	s, ok := separate(addSummands(nil, summand{node: n}))
	if !ok || !(weight > 0) {
		return axis{}, false, false
	}
	left, right, ok := p.operands(eval.Less, s)
	return axis{[2]*eval.Node{left, right}, weight}, isSquare, ok
}

func (around) String() string { return "an outward walk through a tree of points" }

func (x around) position(side table.Side, terms []eval.Values, row int) (at spatial.Position) {
	for i, each := range x.axes {
		at[i] = terms[each.ends[side].Index].Float(row) * each.weight
	}
	return at
}

type aroundFinder struct {
	around
	index *spatial.Index
	rows  int
}

func (x around) build(r rightRows) (finder, error) {
	for _, each := range x.axes {
		right := each.ends[table.Right]
		r.keepPresent(right)
		// Rows at one position may then differ in score, so none can be passed over.
		x.ties = x.ties || !r.terms[right.Index].FitDoubles() || right.Type.Kind == eval.Double && each.weight != 1
	}
	if r.index.IsUnique() {
		return newLoop(r)
	}
	position := func(row uint32) spatial.Position { return x.position(table.Right, r.terms, int(row)) }
	index, err := spatial.NewIndex(r.run, r.pool, spatial.Request{Metric: spatial.Plane, Groups: r.request().Groups, Position: position})
	return &aroundFinder{x, index, r.count}, err
}

func (f *aroundFinder) open(a *mem.Arena, terms []eval.Values, groups []uint32) (sift.Probe, bool, error) {
	for _, each := range f.axes {
		dropMissing(groups, &terms[each.ends[table.Left].Index])
	}
	return &aroundProbe{f, spatial.Searcher{Index: f.index, Ties: f.ties}, sift.Sorter{Arena: a, Rows: f.rows}, terms, groups}, true, nil
}

func (*aroundFinder) effort() int { return walkEffort }

type aroundProbe struct {
	*aroundFinder
	searcher spatial.Searcher
	sorter   sift.Sorter
	terms    []eval.Values
	groups   []uint32
}

func (p *aroundProbe) Append(out []uint32, row, n int) (_ []uint32, complete bool) {
	if p.groups[row] == hashindex.NoGroup {
		return out, true
	}
	first := len(out)
	out, complete = p.searcher.Around(out, p.groups[row], p.position(table.Left, p.terms, row), p.reach, !p.squares, n)
	p.sorter.Sort(out[first:])
	return out, complete
}
