package spatial

import "math"

type point struct{ x, y float64 }

// orientation has the sign of the turn from a through b to c: positive to the left, and zero only if they are exactly in line.
func orientation(a, b, c point) float64 {
	// roundoff bounds the relative error of the determinant, from Shewchuk's "Adaptive Precision Floating-Point Arithmetic".
	const roundoff = (3 + 16*0x1p-53) * 0x1p-53
	left, right := float64((a.x-c.x)*(b.y-c.y)), float64((a.y-c.y)*(b.x-c.x))
	if turn := left - right; math.Abs(turn) > roundoff*(math.Abs(left)+math.Abs(right)) {
		return turn
	}
	return exactOrientation(a, b, c)
}

// exactOrientation adds up the determinant's six products as doubles whose bits do not overlap, the largest last.
func exactOrientation(a, b, c point) float64 {
	var parts [12]float64
	n := 0
	add := func(x float64) {
		for i, part := range parts[:n] {
			sum := x + part
			taken := sum - x
			x, parts[i] = sum, (x-(sum-taken))+(part-taken)
		}
		parts[n] = x
		n++
	}
	for _, f := range [...][2]float64{{a.x, b.y}, {-a.x, c.y}, {-a.y, b.x}, {a.y, c.x}, {b.x, c.y}, {-b.y, c.x}} {
		product := float64(f[0] * f[1])
		add(math.FMA(f[0], f[1], -product))
		add(product)
	}
	for n > 1 && parts[n-1] == 0 {
		n--
	}
	return parts[n-1]
}

// segmentsMeet takes segments whose boxes overlap. Either may be a single point.
func segmentsMeet(a, b, c, d point) bool {
	sameSide := func(s, t float64) bool { return s > 0 && t > 0 || s < 0 && t < 0 }
	return !sameSide(orientation(a, b, c), orientation(a, b, d)) && !sameSide(orientation(c, d, a), orientation(c, d, b))
}

// A location is where a point lies against an area.
type location uint8

const (
	outside location = iota
	onBoundary
	inside
)

// A ray runs from a point towards greater y, and counts the edges of one polygon after another.
type ray struct {
	from           point
	isOdd, touches bool
	found          location
}

func (r *ray) cross(a, b point) {
	if a.x > b.x {
		a, b = b, a
	}
	p := r.from
	if p.x < a.x || p.x > b.x || p.y > a.y && p.y > b.y {
		return
	}
	if p.y >= a.y || p.y >= b.y {
		turn := orientation(a, b, p)
		if r.touches = r.touches || turn == 0; turn >= 0 {
			return
		}
	}
	// An edge holds its lesser end alone, so a ray through a corner counts once.
	r.isOdd = r.isOdd != (p.x < b.x)
}

func (r *ray) endPolygon() {
	if r.touches {
		r.found = max(r.found, onBoundary)
	} else if r.isOdd {
		r.found = inside
	}
	r.isOdd, r.touches = false, false
}

// toSegment returns the square of the distance from p to a segment.
func toSegment(p, a, b vec) float64 {
	along := b.minus(a)
	switch fromA, fromB := p.minus(a), p.minus(b); {
	case fromA.dot(along) <= 0:
		return fromA.dot(fromA)
	case fromB.dot(along) >= 0:
		return fromB.dot(fromB)
	default:
		height := along.cross(fromA).z / math.Sqrt(along.dot(along))
		return height * height
	}
}
