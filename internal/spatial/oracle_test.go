package spatial_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/peterstace/simplefeatures/geom"
)

// A drawer makes random valid shapes on a small grid, so that many touch, share edges or tie.
type drawer struct {
	*rand.Rand
	size int
}

func (d drawer) shape(kinds int) geom.Geometry {
	for {
		x, y := d.IntN(d.size), d.IntN(d.size)
		if g, err := geom.UnmarshalWKT(d.wkt(d.IntN(kinds), x, y)); err == nil {
			return g
		}
	}
}

func (d drawer) wkt(kind, x, y int) string {
	switch kind {
	case 0:
		return "POINT" + d.path(1, x, y)
	case 1:
		return "POLYGON(" + d.star(3+d.IntN(6), 4, x, y) + ")"
	case 2:
		return "LINESTRING" + d.path(2+d.IntN(3), x, y)
	case 3:
		return "MULTIPOINT" + d.path(2, x, y)
	case 4:
		return "POLYGON(" + d.star(8, 8, x, y) + "," + d.star(4, 2, x, y) + ")"
	case 5:
		return "MULTIPOLYGON((" + d.star(5, 3, x, y) + "),(" + d.star(5, 3, x+5, y) + "))"
	case 6:
		return "MULTILINESTRING(" + d.path(2, x, y) + "," + d.path(3, x, y) + ")"
	case 7:
		return "GEOMETRYCOLLECTION(" + d.wkt(0, x, y) + "," + d.wkt(1, x+6, y) + "," + d.wkt(2, x, y+8) + ")"
	}
	// This has corners enough to be kept prepared.
	g, _ := geom.UnmarshalWKT("POLYGON("+d.star(12, 8, x, y)+")", geom.NoValidate{})
	return withCorners(g.MustAsPolygon().ExteriorRing().Coordinates())
}

func withCorners(ring geom.Sequence) string {
	const steps = 16
	var corners []string
	for i := range steps*(ring.Length()-1) + 1 {
		a, b := ring.GetXY(i/steps), ring.GetXY((i+steps-1)/steps)
		p := a.Add(b.Sub(a).Scale(float64(i%steps) / steps))
		corners = append(corners, fmt.Sprint(p.X, p.Y))
	}
	return "POLYGON((" + strings.Join(corners, ",") + "))"
}

func (d drawer) path(points, x, y int) string {
	var corners []string
	for range points {
		corners = append(corners, fmt.Sprint(x+d.IntN(4), y+d.IntN(4)))
	}
	return "(" + strings.Join(corners, ",") + ")"
}

func (d drawer) star(points int, radius float64, x, y int) string {
	var corners []string
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(points))
		reach := radius * (1 + d.Float64()) / 2
		corners = append(corners, fmt.Sprint(x+int(math.Round(reach*cos)), y+int(math.Round(reach*sin))))
	}
	return "(" + strings.Join(append(corners, corners[0]), ",") + ")"
}

const (
	radius = 6_371_008.8
	degree = math.Pi / 180
)

// course returns the angle between two places, by Vincenty's formula, and the bearing of the second.
func course(p, q geom.XY) (angle, bearing float64) {
	sinP, cosP := math.Sincos(p.Y * degree)
	sinQ, cosQ := math.Sincos(q.Y * degree)
	sin, cos := math.Sincos((q.X - p.X) * degree)
	east, north := cosQ*sin, cosP*sinQ-sinP*cosQ*cos
	return math.Atan2(math.Hypot(east, north), sinP*sinQ+cosP*cosQ*cos), math.Atan2(east, north)
}

// offTrack returns the angle from p to an arc, and p's side of it.
func offTrack(p geom.XY, arc [2]geom.XY) (angle, side float64) {
	length, heading := course(arc[0], arc[1])
	fromStart, bearing := course(arc[0], p)
	fromEnd, _ := course(arc[1], p)
	side = math.Asin(math.Sin(fromStart) * math.Sin(bearing-heading))
	if along := math.Atan2(math.Sin(fromStart)*math.Cos(bearing-heading), math.Cos(fromStart)); 0 < along && along < length {
		return math.Abs(side), side
	}
	return min(fromStart, fromEnd), side
}

func arcsOf(g geom.Geometry) (arcs [][2]geom.XY) {
	for _, part := range g.Dump() {
		if part.IsPolygon() {
			arcs = append(arcs, arcsOf(part.Boundary())...)
			continue
		}
		points := part.DumpCoordinates()
		for i := min(1, points.Length()-1); i < points.Length(); i++ {
			arcs = append(arcs, [2]geom.XY{points.GetXY(max(0, i-1)), points.GetXY(i)})
		}
	}
	return arcs
}

// metres is for shapes within one hemisphere, whose longitudes run on past 180.
func metres(g, h geom.Geometry) float64 {
	if geom.Intersects(g, h) {
		return 0
	}
	least, others := math.Inf(1), arcsOf(h)
	for _, a := range arcsOf(g) {
		for _, b := range others {
			d0, s0 := offTrack(a[0], b)
			d1, s1 := offTrack(a[1], b)
			d2, s2 := offTrack(b[0], a)
			d3, s3 := offTrack(b[1], a)
			if least = min(least, d0, d1, d2, d3); a[0] != a[1] && b[0] != b[1] && s0*s1 < -1e-20 && s2*s3 < -1e-20 {
				return 0
			}
		}
	}
	return least * radius
}
