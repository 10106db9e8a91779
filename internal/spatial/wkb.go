package spatial

import (
	"encoding/binary"
	"math"

	"github.com/tenon/tenon/internal/geo"
)

const (
	headerSize = 5
	countSize  = 4
	xySize     = 16
	// PointSize is the length of a point's plain WKB.
	PointSize = headerSize + xySize
)

// PutPoint writes a point's WKB at the start of dst.
func PutPoint(dst []byte, x, y float64) {
	*(*[headerSize]byte)(dst) = [headerSize]byte{1, byte(geo.Point)}
	binary.LittleEndian.PutUint64(dst[headerSize:], math.Float64bits(x))
	binary.LittleEndian.PutUint64(dst[headerSize+8:], math.Float64bits(y))
}

func word(b []byte) int          { return int(binary.LittleEndian.Uint32(b)) }
func ordinate(b []byte) float64  { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }
func pointAt(b []byte) point     { return point{ordinate(b), ordinate(b[8:])} }
func pointOf(wkb []byte) point   { return pointAt(wkb[headerSize:]) }
func kindOf(wkb []byte) geo.Kind { return geo.Kind(wkb[1]) }
func isPoint(wkb []byte) bool    { return kindOf(wkb) == geo.Point }
func isArea(wkb []byte) bool     { return kindOf(wkb) == geo.Polygon || kindOf(wkb) == geo.MultiPolygon }

// locateInWKB places a point against a polygon or a multipolygon.
func locateInWKB(p point, wkb []byte) location {
	polygons := 1
	if kindOf(wkb) == geo.MultiPolygon {
		polygons, wkb = word(wkb[headerSize:]), wkb[headerSize+countSize:]
	}
	r := ray{from: p}
	for range polygons {
		rings := word(wkb[headerSize:])
		wkb = wkb[headerSize+countSize:]
		for range rings {
			end := countSize + xySize*word(wkb)
			r.crossRing(wkb[countSize:end])
			wkb = wkb[end:]
		}
		r.endPolygon()
	}
	return r.found
}

// crossRing reads only the x of the edges that lie to one side of the ray, as most do.
func (r *ray) crossRing(ring []byte) {
	x := r.from.x
	before := ordinate(ring) - x
	for ; len(ring) >= 2*xySize; ring = ring[xySize:] {
		after := ordinate(ring[xySize:]) - x
		if before*after <= 0 {
			r.cross(pointAt(ring), pointAt(ring[xySize:]))
		}
		before = after
	}
}
