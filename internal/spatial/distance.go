package spatial

import (
	"bytes"
	"math"
)

// Distance returns the least distance between two geometries. Their order does not change a bit of it.
func (t *Tester) Distance(m Metric, a, b Geometry) float64 {
	x, y := a.wkb(), b.wkb()
	switch {
	case isPoint(x) && isPoint(y) && m == Sphere:
		return haversine(pointOf(x), pointOf(y))
	case isPoint(x) && isPoint(y):
		return math.Sqrt(pointOf(x).vec().to(pointOf(y).vec()))
	}
	small, large := t.figure(0, a, m), t.figure(1, b, m)
	if len(x) > len(y) || len(x) == len(y) && bytes.Compare(x, y) > 0 {
		small, large = large, small
	}
	switch {
	case small.intersects(large):
		return 0
	case m == Sphere:
		return metresOfChord(math.Sqrt(small.round.closest(&large.round)))
	}
	return math.Sqrt(small.flat.closest(&large.flat))
}

// closest returns the square of the straight distance between the edges of two outlines.
func (o *outline) closest(other *outline) float64 {
	q := query{reach: math.Inf(1)}
	for i := range o.edges {
		if q.box = o.edgeBox(i); q.gap(&other.bounds) >= q.reach {
			continue
		}
		a, b := o.ends(i)
		other.search(&q, 0, len(other.edges), func(from, to int) {
			for j := from; j < to; j++ {
				bounds := other.edgeBox(j)
				// No result is below the gap, however it rounds, or an index of boxes could miss it.
				if gap := q.gap(&bounds); gap < q.reach {
					c, d := other.ends(j)
					q.reach = min(q.reach, max(gap, o.between(a, b, c, d)))
				}
			}
		})
	}
	return q.reach
}

// between returns the square of the straight distance between two edges, which do not cross if they are flat.
func (o *outline) between(a, b, c, d vec) float64 {
	toEdge := toSegment
	if o.isRound {
		toEdge = toArc
	}
	switch {
	case a == b:
		return toEdge(a, c, d)
	case o.isRound && arcsCross(a, b, c, d):
		return 0
	}
	return min(toEdge(a, c, d), toEdge(b, c, d), toEdge(c, a, b), toEdge(d, a, b))
}

// straight converts a distance to the length of a straight line between vecs.
func (m Metric) straight(distance float64) float64 {
	if m == Sphere {
		return 2 * math.Sin(min(distance/earthRadius, math.Pi)/2)
	}
	return min(distance, 4*maxCoordinate)
}

// padded lengthens a straight line by more than rounding can have shortened it.
func (m Metric) padded(length float64) float64 {
	if length *= 1 + 0x1p-40; m == Sphere {
		return length + 16*sphereNoise
	}
	return length
}

func (m Metric) vec(p point) vec {
	if m == Sphere {
		return onSphere(p)
	}
	return p.vec()
}

// bounds returns a box round all that a distance to g may be measured from.
func (t *Tester) bounds(m Metric, g Geometry) box {
	wkb := g.wkb()
	switch {
	case isPoint(wkb):
		return boxAt(m.vec(pointOf(wkb)))
	case m == Plane:
		b := t.decode(wkb).Bounds()
		return box{b.MinX, b.MinY, 0, b.MaxX, b.MaxY, 0}
	}
	f := t.figure(0, g, m)
	b := boxOfDegrees(&f.flat.bounds)
	b.include(&f.round.bounds)
	return b
}
