package spatial

import "math"

const (
	// earthRadius is the mean of the three semi-axes of WGS 84, in metres.
	earthRadius = 6_371_008.8
	degree      = math.Pi / 180
	// sphereNoise is the error of a length on the unit sphere: some nanometres on Earth.
	sphereNoise = 0x1p-50
)

// wrapped returns the same longitude from -180 to 180.
func wrapped(lon float64) float64 {
	if math.Abs(lon) <= 180 {
		return lon
	}
	return math.Remainder(lon, 360)
}

// cosLatitude is exactly zero at the poles, where all longitudes are one.
func cosLatitude(lat float64) float64 { return math.Sin(max(0, 90-math.Abs(lat)) * degree) }

func onSphere(p point) vec {
	sin, cos := math.Sincos(wrapped(p.x) * degree)
	radius := cosLatitude(p.y)
	return vec{radius * cos, radius * sin, math.Sin(p.y * degree)}
}

// haversine works on differences of degrees, so places equally far to the east and the west tie exactly.
func haversine(p, q point) float64 {
	north, east := math.Sin((p.y-q.y)*degree/2), math.Sin(wrapped(p.x-q.x)*degree/2)
	return metresOfChord(2 * math.Sqrt(north*north+cosLatitude(p.y)*cosLatitude(q.y)*(east*east)))
}

func metresOfChord(chord float64) float64 {
	if chord < sphereNoise {
		return 0
	}
	return 2 * earthRadius * math.Asin(min(1, chord/2))
}

// An arc is the shorter way along a great circle between two points.
type arc struct {
	a, b vec
	// pole is the unit normal of its plane, or zero if it has no length.
	pole vec
}

func newArc(a, b vec) arc {
	normal := a.cross(b.minus(a)) // the difference keeps the digits of a short arc
	if size := math.Sqrt(normal.dot(normal)); size > sphereNoise {
		return arc{a, b, normal.over(size)}
	}
	return arc{a: a, b: b}
}

// toPoint returns the square of the chord from p to the nearest point of the arc.
func (c *arc) toPoint(p vec) float64 {
	if c.pole.cross(c.a).dot(p.minus(c.a)) <= 0 || c.b.cross(c.pole).dot(p.minus(c.b)) <= 0 {
		return min(p.to(c.a), p.to(c.b))
	}
	sin, across := c.pole.dot(p.minus(c.a)), c.pole.cross(p)
	return 2 * sin * sin / (1 + math.Sqrt(across.dot(across)))
}

// toArc returns the square of the chord between two arcs.
func (c *arc) toArc(d *arc) float64 {
	switch {
	case c.a == c.b:
		return d.toPoint(c.a)
	case d.a == d.b:
		return c.toPoint(d.a)
	case c.crosses(d):
		return 0
	}
	return min(d.toPoint(c.a), d.toPoint(c.b), c.toPoint(d.a), c.toPoint(d.b))
}

// crosses reports that each arc has its ends clearly on both sides of the other, on the same side of the globe.
func (c *arc) crosses(d *arc) bool {
	s, t, u, v := -c.pole.dot(d.a), c.pole.dot(d.b), d.pole.dot(c.a), -d.pole.dot(c.b)
	return min(s, t, u, v) > sphereNoise || max(s, t, u, v) < -sphereNoise
}

// boxOfDegrees returns a box round the part of the sphere that a box of longitudes and latitudes covers.
func boxOfDegrees(b *box) box {
	west, south, east, north := b[0], b[1], b[axes], b[axes+1]
	bounds := boxAt(onSphere(point{west, south}))
	// Each axis is extreme at a side of the box, on the equator, or at a quarter of the way round.
	for _, lat := range [...]float64{south, north, min(max(0, south), north)} {
		for _, lon := range [...]float64{west, east, -360, -270, -180, -90, 0, 90, 180, 270, 360} {
			if west <= lon && lon <= east {
				corner := boxAt(onSphere(point{lon, lat}))
				bounds.include(&corner)
			}
		}
	}
	return bounds
}
