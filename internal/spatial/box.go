package spatial

import (
	"math"

	"github.com/tenon/tenon/internal/kernel"
)

// A vec is a point of the plane, with z zero, or of the unit sphere.
type vec struct{ x, y, z float64 }

func (p point) vec() vec         { return vec{p.x, p.y, 0} }
func (v vec) point() point       { return point{v.x, v.y} }
func (v vec) minus(w vec) vec    { return vec{v.x - w.x, v.y - w.y, v.z - w.z} }
func (v vec) dot(w vec) float64  { return float64(v.x*w.x) + float64(v.y*w.y) + float64(v.z*w.z) }
func (v vec) cross(w vec) vec    { return vec{v.y*w.z - v.z*w.y, v.z*w.x - v.x*w.z, v.x*w.y - v.y*w.x} }
func (v vec) to(w vec) float64   { return v.minus(w).dot(v.minus(w)) }
func (v vec) over(x float64) vec { return vec{v.x / x, v.y / x, v.z / x} }

const (
	axes    = 3
	boxSize = 2 * axes
)

// A box has the least value on each axis, and then the greatest.
type box [boxSize]float64

// boxes are numbers, so that a pool can hold them.
type boxes []float64

func (b boxes) at(i int) *box { return (*box)(b[i*boxSize:]) }

func boxAt(v vec) box { return box{v.x, v.y, v.z, v.x, v.y, v.z} }

func boxOf(v, w vec) box {
	return box{min(v.x, w.x), min(v.y, w.y), min(v.z, w.z), max(v.x, w.x), max(v.y, w.y), max(v.z, w.z)}
}

func (b *box) include(other *box) {
	for axis := range axes {
		b[axis], b[axes+axis] = min(b[axis], other[axis]), max(b[axes+axis], other[axes+axis])
	}
}

func (b *box) grow(by float64) {
	for axis := range axes {
		b[axis], b[axes+axis] = b[axis]-by, b[axes+axis]+by
	}
}

func (b *box) isPoint() bool { return b[0] == b[3] && b[1] == b[4] && b[2] == b[5] }

func (b *box) covers(other *box) bool {
	both := *b
	both.include(other)
	return both == *b
}

// overlaps is for boxes of the plane.
func (b *box) overlaps(c *box) bool {
	return uint8(kernel.Bit(b[0] <= c[3]))&uint8(kernel.Bit(c[0] <= b[3]))&uint8(kernel.Bit(b[1] <= c[4]))&uint8(kernel.Bit(c[1] <= b[4])) != 0
}

// gap returns the square of the distance between two boxes.
func (b *box) gap(c *box) float64 {
	x, y, z := apart(b[0]-c[3], c[0]-b[3]), apart(b[1]-c[4], c[1]-b[4]), apart(b[2]-c[5], c[2]-b[5])
	return (float64(x*x) + float64(y*y) + float64(z*z)) / 4
}

// apart returns twice whichever of two numbers is positive, or zero, with no branch to mispredict.
func apart(s, t float64) float64 { return (s + math.Abs(s)) + (t + math.Abs(t)) }
