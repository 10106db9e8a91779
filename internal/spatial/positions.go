package spatial

import (
	"math"
	"slices"
)

// A Position is a point that is given by plain numbers, each within a few roundings of its true value.
type Position [axes]float64

// rim is where greater coordinates, and NaN, are put. Nothing is known of distances that come near it.
const rim = 1e100

func (p Position) box() (b box) {
	for axis, x := range p {
		if !(math.Abs(x) < rim) {
			x = rim
		}
		b[axis], b[axes+axis] = x, x
	}
	return b
}

// Around is Nearest in an index of positions, by the straight distance or the sum of those along the axes.
func (s *Searcher) Around(out []uint32, group uint32, p Position, distance float64, sums bool, n int) (_ []uint32, complete bool) {
	from, to := int(s.groups.Starts[group]), int(s.groups.Starts[group+1])
	size := math.Abs(p[0]) + math.Abs(p[1]) + math.Abs(p[2])
	if size < rim/4 {
		s.query.box, s.query.sums, s.noise = p.box(), sums, size*0x1p-46+1/rim
		s.reachTo(distance + s.noise)
		found, complete := s.nearest(out, from, to, n, func(_ *box, _ uint32, gap float64) float64 { return gap })
		if !slices.ContainsFunc(s.found, func(near neighbour) bool { return near.gap > rim*rim/16 }) {
			return found, complete
		}
	}
	return append(out, s.groups.Rows[from:to]...), true
}
