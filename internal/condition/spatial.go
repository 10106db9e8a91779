package condition

import (
	"math"
	"slices"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spatial"
	"github.com/tenon/tenon/internal/table"
)

// nearby is the access for geometries. It answers no clause, since it goes by their boxes.
type nearby struct {
	*proximity
	// limits are on the same geometries.
	limits      []*proximity
	ranks, ties bool
	// work is the effort of a left row.
	work int
}

func planNearby(p *planner, clauses []*clause) access {
	x := nearby{work: spatialEffort(p.compiler.Tables)}
	for _, c := range clauses {
		if limit := proximityOf(c.node); limit != nil {
			x.limits = append(x.limits, limit)
		}
	}
	if rank := p.goal.rank; rank != nil && !rank.asOf {
		x.proximity = distanceOf(rank.score)
	}
	// Any other limit leaves few candidates, and a walk outward might pass every row to find them.
	other := slices.IndexFunc(x.limits, func(limit *proximity) bool { return x.proximity == nil || !limit.narrows(x.proximity) })
	switch meeting := slices.IndexFunc(x.limits, func(limit *proximity) bool { return !limit.isOfDistance() }); {
	case other >= 0:
		x.proximity = x.limits[max(other, meeting)]
		x.limits = []*proximity{x.proximity}
	case x.proximity == nil:
		return nil
	default:
		x.ranks, x.ties = true, p.rank.Ties
		x.store(&p.terms)
	}
	for _, limit := range x.limits {
		limit.store(&p.terms)
	}
	return x
}

// walkEffort is that of a walk down a tree and a few exact tests.
const walkEffort = 64

// spatialEffort is that of a walk, or
// more where the left table is the smaller, whose shapes may each cover many right rows.
func spatialEffort(tables [2]table.Description) int {
	const mostWalks = 64
	if left := tables[table.Left].Bytes; left > 0 {
		return walkEffort * int(min(max(1, tables[table.Right].Bytes/left), mostWalks))
	}
	return walkEffort
}

func (x nearby) String() string {
	if x.ranks {
		return "an outward walk through a spatial index"
	}
	return "a spatial index"
}

type nearbyFinder struct {
	nearby
	index *spatial.Index
	rows  int
	pick  match.Pick
}

func (x nearby) build(r rightRows) (finder, error) {
	right := x.geometries[table.Right]
	r.keepPresent(right)
	for _, part := range x.sums[table.Right] {
		r.keepPresent(part.node)
	}
	if r.index.IsUnique() {
		return newLoop(r)
	}
	request := spatial.Request{Metric: x.metric, Column: r.terms[right.Index].Geometries(), Groups: r.request().Groups}
	if x.sums[table.Right] != nil {
		request.Radius = func(row int) float64 { return x.radius(table.Right, r.terms, row) }
	}
	// Few shapes meet any one, but a great many may be within a distance of it.
	if x.isOfDistance() {
		request.Pick = r.pick
	}
	index, err := spatial.NewIndex(r.run, r.pool, request)
	return &nearbyFinder{x, index, r.count, request.Pick}, err
}

func (f *nearbyFinder) open(a *mem.Arena, terms []eval.Values, groups []uint32) (sift.Probe, bool, error) {
	left := &terms[f.geometries[table.Left].Index]
	dropMissing(groups, left)
	for _, limit := range f.limits {
		for _, part := range limit.sums[table.Left] {
			dropMissing(groups, &terms[part.node.Index])
		}
	}
	return &nearbyProbe{f, spatial.Searcher{Index: f.index, Ties: f.ties}, sift.Sorter{Arena: a, Rows: f.rows}, terms, left.Geometries(), groups}, true, nil
}

func (f *nearbyFinder) effort() int { return f.work }

type nearbyProbe struct {
	*nearbyFinder
	searcher spatial.Searcher
	sorter   sift.Sorter
	terms    []eval.Values
	left     *spatial.Column
	groups   []uint32
}

func (p *nearbyProbe) Append(out []uint32, row, n int) (_ []uint32, complete bool) {
	group, first := p.groups[row], len(out)
	if group == hashindex.NoGroup {
		return out, true
	}
	g, distance := spatial.Geometry{Column: p.left, Row: uint32(row)}, math.Inf(1)
	for _, limit := range p.limits {
		distance = min(distance, limit.radius(table.Left, p.terms, row))
	}
	switch {
	case p.ranks:
		out, complete = p.searcher.Nearest(out, group, g, distance, n)
	case p.pick != match.All:
		out, complete = p.searcher.First(out, group, g, distance, n)
	default:
		out, complete = p.searcher.Near(out, group, g, distance), true
	}
	p.sorter.Sort(out[first:])
	return out, complete
}
