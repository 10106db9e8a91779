package spatial

import (
	"slices"

	"github.com/tenon/tenon/internal/geo"
)

// A figure is a shape that is ready for searches.
type figure struct {
	// flat has the edges in the shape's coordinates. For the sphere, round has the same ones with their corners on it.
	flat, round outline
	// starts has one point of each connected part.
	starts  []point
	hasArea bool
}

// An outline is a list of edges, in the order of the shape, with a tree over them. A point is an edge of no length.
type outline struct {
	corners []vec
	edges   []edge
	// degrees has the longitude and latitude of each corner, if those are on the sphere.
	degrees []vec
	tree
	bounds box
}

type edge struct {
	// end indexes corners, and the edge starts at the one before.
	end uint32
	// polygon numbers the one that the edge bounds, from 1. It is 0 for points and lines.
	polygon uint32
}

func (f *figure) trace(s *geo.Shape, m Metric) {
	f.flat.reset(s)
	f.starts, f.hasArea = f.starts[:0], false
	polygons := uint32(0)
	for _, part := range s.Parts {
		if part.Kind == geo.Polygon {
			polygons++
		}
		if !part.Kind.HasPoints() || part.Count == 0 {
			continue
		}
		polygon := uint32(0)
		if part.Kind == geo.Ring {
			polygon, f.hasArea = polygons, true
		}
		xy := s.Points(part)
		f.flat.trace(xy, polygon)
		f.starts = append(f.starts, point{xy[0], xy[1]})
	}
	if f.flat.index(); m == Sphere {
		f.round.project(&f.flat)
	}
}

// project makes o a flat outline of degrees as it lies on the sphere.
func (o *outline) project(flat *outline) {
	o.corners, o.edges, o.degrees = slices.Grow(o.corners[:0], len(flat.corners)), flat.edges, flat.corners
	for _, corner := range flat.corners {
		o.corners = append(o.corners, onSphere(corner.point()))
	}
	o.index()
}

func (o *outline) reset(s *geo.Shape) {
	points := len(s.Coords) / 2
	o.corners, o.edges = slices.Grow(o.corners[:0], points), slices.Grow(o.edges[:0], points)
}

func (o *outline) trace(xy []float64, polygon uint32) {
	o.corners = append(o.corners, vec{xy[0], xy[1], 0})
	// A lone point ends its own edge.
	for xy = xy[min(2, len(xy)-2):]; len(xy) > 0; xy = xy[2:] {
		o.edges, o.corners = append(o.edges, edge{uint32(len(o.corners)), polygon}), append(o.corners, vec{xy[0], xy[1], 0})
	}
}

func (o *outline) index() {
	size := slots(len(o.edges)) * boxSize
	o.halves = slices.Grow(o.halves[:0], size)[:size]
	o.bounds = o.fill(0, len(o.edges), o.edgeBox)
}

func (o *outline) ends(i int) (a, b vec) {
	end := o.edges[i].end
	return o.corners[end-1], o.corners[end]
}

func (o *outline) edgeBox(i int) box {
	a, b := o.ends(i)
	bounds := boxOf(a, b)
	if o.degrees != nil {
		// An arc rises above its chord by no more than a quarter of the chord's square.
		bounds.grow(a.to(b)/4 + o.stray(i))
	}
	return bounds
}

// locate places a point against the polygons of a flat outline.
func (o *outline) locate(p point) location {
	r, polygon := ray{from: p}, uint32(0)
	path := boxOf(p.vec(), vec{p.x, max(p.y, o.bounds[axes+1]), 0})
	o.overlapping(&path, 0, len(o.edges), func(from, to int) bool {
		for _, e := range o.edges[from:to] {
			if e.polygon != polygon {
				r.endPolygon()
			}
			if polygon = e.polygon; polygon != 0 {
				r.cross(o.corners[e.end-1].point(), o.corners[e.end].point())
			}
		}
		return true
	})
	r.endPolygon()
	return r.found
}

// meets reports that edges of two flat outlines have a point in common.
func (o *outline) meets(other *outline) bool {
	if len(o.edges) > len(other.edges) {
		o, other = other, o
	}
	for i := range o.edges {
		a, b := o.ends(i)
		own := boxOf(a, b)
		misses := func(from, to int) bool {
			for j := from; j < to; j++ {
				c, d := other.ends(j)
				if bounds := boxOf(c, d); own.overlaps(&bounds) && segmentsMeet(a.point(), b.point(), c.point(), d.point()) {
					return false
				}
			}
			return true
		}
		if own.overlaps(&other.bounds) && !other.overlapping(&own, 0, len(other.edges), misses) {
			return true
		}
	}
	return false
}

// holdsPartOf reports that some part of another figure starts in f's area.
func (f *figure) holdsPartOf(other *figure) bool {
	return f.hasArea && slices.ContainsFunc(other.starts, func(p point) bool { return f.flat.locate(p) != outside })
}

func (f *figure) intersects(other *figure) bool {
	return f.flat.bounds.overlaps(&other.flat.bounds) && (f.holdsPartOf(other) || other.holdsPartOf(f) || f.flat.meets(&other.flat))
}
