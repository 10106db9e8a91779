package condition

import (
	"math"
	"slices"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/spatial"
	"github.com/tenon/tenon/internal/table"
)

// A proximity says that a left and a right geometry are close: that
// their distance times scale, plus a sum of each side's values, is at most zero.
type proximity struct {
	geometries [2]*eval.Node
	metric     spatial.Metric
	scale      float64
	sums       [2][]summand
}

// between returns nil unless a call takes one geometry from each side.
func between(call *eval.Node, metric spatial.Metric, scale float64) *proximity {
	left, right := call.Args[0], call.Args[1]
	if left.Sides == eval.RightOnly {
		left, right = right, left
	}
	if left.Sides != eval.LeftOnly || right.Sides != eval.RightOnly {
		return nil
	}
	return &proximity{geometries: [2]*eval.Node{left, right}, metric: metric, scale: scale}
}

// distanceOf returns nil unless n is the distance between the sides, perhaps in another unit.
func distanceOf(n *eval.Node) *proximity {
	if n, scale := unscaled(n); n.Op == eval.Call && n.Name == eval.DistanceName && scale > 0 {
		return between(n, n.Args[0].Type.Metric, scale)
	}
	return nil
}

// proximityOf returns nil unless a normal condition implies one.
func proximityOf(n *eval.Node) *proximity {
	if n.Op == eval.Call && (n.Name == eval.IntersectsName || n.Name == eval.WithinName) {
		return between(n, spatial.Plane, 1)
	}
	if n.Op != eval.Less && n.Op != eval.LessOrEqual && n.Op != eval.Equal {
		return nil
	}
	sum := difference(n)
	at := slices.IndexFunc(sum, needsBoth)
	if at < 0 || sum[at].negative && n.Op != eval.Equal {
		return nil
	}
	p := distanceOf(sum[at].node)
	for i, part := range sum {
		if p == nil || i == at {
			continue
		}
		if needsBoth(part) || !part.node.Type.IsNumber() {
			return nil
		}
		side := part.node.Sides.Side()
		part.negative = part.negative != sum[at].negative
		p.sums[side] = append(p.sums[side], part)
	}
	return p
}

// isOfDistance tells a proximity with a limit from one of geometries that must meet.
func (p *proximity) isOfDistance() bool { return len(p.sums[table.Left])+len(p.sums[table.Right]) > 0 }

// narrows reports that p does no more than put a limit, which left rows decide, on the distance that is ranked.
func (p *proximity) narrows(ranked *proximity) bool {
	return p.isOfDistance() && p.sums[table.Right] == nil &&
		p.geometries[table.Left].Equals(ranked.geometries[table.Left]) && p.geometries[table.Right].Equals(ranked.geometries[table.Right])
}

func (p *proximity) store(terms *eval.Terms) {
	for _, side := range table.Sides {
		p.geometries[side] = terms.Add(p.geometries[side])
		for i := range p.sums[side] {
			p.sums[side][i].node = terms.Add(p.sums[side][i].node)
		}
	}
}

// radius returns one row's share of a distance that no match exceeds.
func (p *proximity) radius(side table.Side, terms []eval.Values, row int) float64 {
	radius, size := 0.0, 0.0
	for _, part := range p.sums[side] {
		x := terms[part.node.Index].Float(row)
		if !part.negative {
			x = -x
		}
		radius, size = radius+x, size+math.Abs(x)
	}
	if !(size < math.MaxFloat64) {
		return math.Inf(1)
	}
	return (radius + size*0x1p-40) / p.scale
}
