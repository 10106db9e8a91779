package spatial

import (
	"bytes"
	"math"
	"slices"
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
	case small.intersects(large), m == Sphere && (small.holdsTurned(large) || large.holdsTurned(small)):
		return 0
	case m == Sphere:
		return metresOfChord(math.Sqrt(small.round.closest(&large.round)))
	}
	return math.Sqrt(small.flat.closest(&large.flat))
}

// closest returns the square of the straight distance between the edges of two outlines.
func (o *outline) closest(other *outline) float64 {
	q := query{reach: math.Inf(1)}
	first := o.edgeToward(&other.bounds)
	for n := range o.edges {
		i := (first + n) % len(o.edges)
		if q.box = o.edgeBox(i); q.gap(&other.bounds) >= q.reach {
			continue
		}
		other.search(&q, 0, len(other.edges), func(from, to int) {
			for j := from; j < to; j++ {
				bounds := other.edgeBox(j)
				// No result is below the gap, however it rounds, or an index of boxes could miss it.
				if gap := q.gap(&bounds); gap < q.reach {
					q.reach = max(gap, o.between(i, other, j, q.reach))
				}
			}
		})
	}
	return q.reach
}

// edgeToward returns the edge that ends nearest to the middle of a box. A search that starts there can skip most of the others.
func (o *outline) edgeToward(b *box) (nearest int) {
	middle, least := vec{b[0] + b[3], b[1] + b[4], b[2] + b[5]}.over(2), math.Inf(1)
	for i, e := range o.edges {
		if gap := o.corners[e.end].to(middle); gap < least {
			nearest, least = i, gap
		}
	}
	return nearest
}

// between returns the square of the straight distance between two edges, or best if that is less. Flat ones must not cross.
func (o *outline) between(i int, other *outline, j int, best float64) float64 {
	if o.degrees != nil {
		c, d := o.course(i), other.course(j)
		return approach(&c, &d, c.toArc(&d.arc), best)
	}
	a, b := o.ends(i)
	c, d := other.ends(j)
	if a == b {
		return min(best, toSegment(a, c, d))
	}
	return min(best, toSegment(a, c, d), toSegment(b, c, d), toSegment(c, a, b), toSegment(d, a, b))
}

// holdsTurned reports that some part of another figure starts in f's area once its longitudes are moved by whole turns.
func (f *figure) holdsTurned(other *figure) bool {
	return f.hasArea && slices.ContainsFunc(other.starts, func(p point) bool {
		for _, turn := range [...]float64{-720, -360, 360, 720} {
			if x := p.x + turn; f.flat.bounds[0] <= x && x <= f.flat.bounds[axes] && f.flat.locate(point{x, p.y}) != outside {
				return true
			}
		}
		return false
	})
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
	if isPoint(wkb) {
		return boxAt(m.vec(pointOf(wkb)))
	}
	extent := t.decode(wkb).Bounds()
	b := box{extent.MinX, extent.MinY, 0, extent.MaxX, extent.MaxY, 0}
	if m == Sphere {
		b = boxOfDegrees(&b)
		b.grow(maxStray)
	}
	return b
}
