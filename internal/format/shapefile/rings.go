package shapefile

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/geo"
)

// twiceArea is negative for a clockwise ring, which in a Shapefile is an outer one.
func twiceArea(points []float64, stride int) (sum float64) {
	for i := stride; i+stride < len(points); i += stride {
		sum += (points[i]-points[0])*(points[i+stride+1]-points[1]) - (points[i+stride]-points[0])*(points[i+1]-points[1])
	}
	return sum
}

type ring struct {
	geo.Part
	points []float64
	area   float64
	box    geo.Box
	// outer is the index of the ring that this one is a hole in, or its own.
	index, outer int
}

// A ringSorter makes polygons of rings, which a Shapefile lists in any order.
type ringSorter struct {
	rings  []ring
	outers []*ring
}

// sort replaces the parts of s, which are all rings, by a polygon or several.
func (r *ringSorter) sort(s *geo.Shape, dims geo.Dims) {
	r.rings, r.outers = r.rings[:0], r.outers[:0]
	for i, p := range s.Parts {
		alone := geo.Shape{Parts: s.Parts[i : i+1], Coords: s.Coords}
		r.rings = append(r.rings, ring{p, s.Points(p), twiceArea(s.Points(p), dims.Stride()), alone.Bounds(), i, i})
	}
	polygons := r.findOuters(dims.Stride())
	slices.SortStableFunc(r.rings, func(a, b ring) int {
		return cmp.Or(a.outer-b.outer, cmp.Compare(min(1, abs(a.index-a.outer)), min(1, abs(b.index-b.outer))))
	})
	if s.Parts = s.Parts[:0]; polygons != 1 {
		s.Parts = append(s.Parts, geo.Part{Kind: geo.MultiPolygon, Dims: dims, Count: polygons})
	}
	current := 0
	for _, ring := range r.rings {
		if ring.index == ring.outer {
			current = s.Begin(geo.Polygon, dims)
		}
		s.Parts[current].Count++
		s.Parts = append(s.Parts, ring.Part)
	}
}

func abs(n int) int { return max(n, -n) }

// findOuters gives each hole to the smallest outer ring round it, and counts the polygons. A hole in none is one.
func (r *ringSorter) findOuters(stride int) int {
	for i := range r.rings {
		if r.rings[i].area <= 0 {
			r.outers = append(r.outers, &r.rings[i])
		}
	}
	slices.SortFunc(r.outers, func(a, b *ring) int { return cmp.Compare(b.area, a.area) })
	polygons := len(r.rings)
	for i := range r.rings {
		hole := &r.rings[i]
		if hole.area <= 0 {
			continue
		}
		for _, outer := range r.outers {
			if outer.box.Union(hole.box) == outer.box && (len(r.outers) == 1 || outer.surrounds(hole, stride)) {
				hole.outer, polygons = outer.index, polygons-1
				break
			}
		}
	}
	return polygons
}

// surrounds tests the middle of a side of the hole, since a hole may touch its outer ring at a point.
func (r *ring) surrounds(hole *ring, stride int) (inside bool) {
	if len(hole.points) < 2*stride {
		return false
	}
	x, y := (hole.points[0]+hole.points[stride])/2, (hole.points[1]+hole.points[stride+1])/2
	for p := r.points; len(p) > stride; p = p[stride:] {
		if (p[1] > y) != (p[stride+1] > y) && x < p[0]+(p[stride]-p[0])*(y-p[1])/(p[stride+1]-p[1]) {
			inside = !inside
		}
	}
	return inside
}
