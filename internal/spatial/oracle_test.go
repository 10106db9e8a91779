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

// angle returns that between two places, by Vincenty's formula.
func angle(p, q geom.XY) float64 {
	sinP, cosP := math.Sincos(p.Y * degree)
	sinQ, cosQ := math.Sincos(q.Y * degree)
	sin, cos := math.Sincos((q.X - p.X) * degree)
	return math.Atan2(math.Hypot(cosQ*sin, cosP*sinQ-sinP*cosQ*cos), sinP*sinQ+cosP*cosQ*cos)
}

// leastOf returns the least value that f takes from 0 to 1. It has to have few dips there.
func leastOf(f func(share float64) float64) float64 {
	const samples, golden = 4, 0.381966011250105
	least, at := math.Inf(1), 0.0
	for i := range samples + 1 {
		if y := f(float64(i) / samples); y < least {
			least, at = y, float64(i)/samples
		}
	}
	for low, high := max(0, at-1.0/samples), min(1, at+1.0/samples); high-low > 1e-7; {
		if at-low > high-at {
			low, high = high, low
		}
		next := at + golden*(high-at)
		if y := f(next); y < least {
			low, least, at = at, y, next
		} else {
			high = next
		}
		low, high = min(low, high), max(low, high)
	}
	return least
}

// A segment is straight in longitude and latitude.
type segment [2]geom.XY

func (s segment) at(share float64) geom.XY { return s[0].Add(s[1].Sub(s[0]).Scale(share)) }
func (s segment) extent() float64 {
	return (math.Abs(s[1].X-s[0].X)*math.Cos(max(0, min(s[0].Y, s[1].Y), -max(s[0].Y, s[1].Y))*degree) + math.Abs(s[1].Y-s[0].Y)) * degree
}

func (s segment) leastOf(f func(geom.XY) float64) float64 {
	if s[0] == s[1] {
		return f(s[0])
	}
	return leastOf(func(share float64) float64 { return f(s.at(share)) })
}

func segmentsOf(g geom.Geometry) (segments []segment) {
	for _, part := range g.Dump() {
		if part.IsPolygon() {
			segments = append(segments, segmentsOf(part.Boundary())...)
			continue
		}
		points := part.DumpCoordinates()
		for i := min(1, points.Length()-1); i < points.Length(); i++ {
			segments = append(segments, segment{points.GetXY(max(0, i-1)), points.GetXY(i)})
		}
	}
	return segments
}

// metres is for shapes whose longitudes run on past 180.
func metres(g, h geom.Geometry) float64 {
	if geom.Intersects(g, h) {
		return 0
	}
	least, own, others := math.Inf(1), segmentsOf(g), segmentsOf(h)
	// The first pass, over middles, spares the second most of its searches.
	for pass := range 2 {
		for _, a := range own {
			for _, b := range others {
				between := angle(a.at(0.5), b.at(0.5))
				if least = min(least, between); pass == 1 && between-(a.extent()+b.extent())/2 < least {
					least = min(least, a.leastOf(func(p geom.XY) float64 { return b.leastOf(func(q geom.XY) float64 { return angle(p, q) }) }))
				}
			}
		}
	}
	return least * radius
}
