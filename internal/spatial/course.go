package spatial

import "math"

// maxStray is how far the arcs that a distance is measured between may be from their edges, both together: 10 cm on Earth.
const maxStray = 0.1 / earthRadius

// A course is an edge, or part of one, that is straight in longitude and latitude.
// The arc of a great circle between its ends stands for it once it is short enough.
type course struct {
	from, to point
	arc
	// stray is no less than the angle from any of its points to the arc, or from the arc to it.
	stray float64
}

func (o *outline) course(i int) course {
	end := o.edges[i].end
	return newCourse(o.degrees[end-1].point(), o.degrees[end].point(), o.corners[end-1], o.corners[end])
}

func (o *outline) stray(i int) float64 {
	end := o.edges[i].end
	return strayOf(o.degrees[end-1].point(), o.degrees[end].point(), o.corners[end-1], o.corners[end])
}

func newCourse(from, to point, a, b vec) course {
	return course{from, to, newArc(a, b), strayOf(from, to, a, b)}
}

func strayOf(from, to point, a, b vec) float64 {
	east, north := math.Abs(to.x-from.x)*degree, math.Abs(to.y-from.y)*degree
	if east+north > 1 {
		// No point is further from an end than half the length.
		return (east + north) / 2
	}
	sin, cos := max(math.Abs(a.z), math.Abs(b.z)), 1.0
	if a.z*b.z > 0 {
		cos = math.Sqrt(max(a.x*a.x+a.y*a.y, b.x*b.x+b.y*b.y))
	}
	// The course accelerates by sin·cos·east² towards the pole and 2·sin·east·north along the parallel.
	// On a plane it would stray by an eighth of that, and within a radian on the sphere by under a seventh.
	return sin * east * (cos*east + 2*north) / 7
}

func (c *course) halves() (first, second course) {
	middle := point{(c.from.x + c.to.x) / 2, (c.from.y + c.to.y) / 2}
	v := onSphere(middle)
	return newCourse(c.from, middle, c.a, v), newCourse(middle, c.to, v, c.b)
}

// toLatitudesOf returns the chord across the latitudes that lie between two courses.
func (c *course) toLatitudesOf(d *course) float64 {
	gap := max(0, min(c.from.y, c.to.y)-max(d.from.y, d.to.y), min(d.from.y, d.to.y)-max(c.from.y, c.to.y))
	return 2 * math.Sin(gap*degree/2)
}

// approach returns the square of the chord between two courses, given that between their arcs, or best if that is less.
// It halves them only where they may come closest, so a long edge takes no memory and, mostly, few steps.
func approach(c, d *course, arcs, best float64) float64 {
	stray := c.stray + d.stray
	if stray <= maxStray {
		return min(arcs, best)
	}
	if least := max(0, math.Sqrt(arcs)-stray); least*least >= best {
		return best
	}
	// Two parallels are as close everywhere, and would be halved all along.
	if least := c.toLatitudesOf(d) + maxStray; least*least >= best {
		return best
	}
	if c.stray < d.stray {
		c, d = d, c
	}
	near, far := c.halves()
	toNear, toFar := near.toArc(&d.arc), far.toArc(&d.arc)
	if toFar < toNear {
		near, far, toNear, toFar = far, near, toFar, toNear
	}
	return approach(&far, d, toFar, approach(&near, d, toNear, best))
}
