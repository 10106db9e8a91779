// Package geo says how a table holds geometry, and reads and writes WKB and WKT.
//
// A geometry column has the role table.Geometry and a binary type, and each
// cell is WKB. Its coordinate system is in the field's metadata, as GeoArrow
// has it. X is longitude or easting, whatever order the system itself defines.
package geo

import "math"

// A Kind is a type of geometry, numbered as in WKB.
type Kind uint8

// The kinds. Those above Collection are curves and surfaces, which are carried but not looked into.
const (
	Ring Kind = iota // one boundary of a polygon, and never a geometry by itself
	Point
	LineString
	Polygon
	MultiPoint
	MultiLineString
	MultiPolygon
	Collection
)

// kinds describes each Kind. A member is the kind of part that WKT writes without its name.
var kinds = [...]struct {
	name      string
	hasPoints bool
	member    Kind
	// isMixed allows parts of other kinds than member.
	isMixed bool
}{
	Ring:            {hasPoints: true},
	Point:           {name: "Point", hasPoints: true},
	LineString:      {name: "LineString", hasPoints: true},
	Polygon:         {name: "Polygon", member: Ring},
	MultiPoint:      {name: "MultiPoint", member: Point},
	MultiLineString: {name: "MultiLineString", member: LineString},
	MultiPolygon:    {name: "MultiPolygon", member: Polygon},
	Collection:      {name: "GeometryCollection", member: noKind, isMixed: true},
	8:               {name: "CircularString", hasPoints: true},
	9:               {name: "CompoundCurve", member: LineString, isMixed: true},
	10:              {name: "CurvePolygon", member: LineString, isMixed: true},
	11:              {name: "MultiCurve", member: LineString, isMixed: true},
	12:              {name: "MultiSurface", member: Polygon, isMixed: true},
	15:              {name: "PolyhedralSurface", member: Polygon},
	16:              {name: "TIN", member: 17},
	17:              {name: "Triangle", member: Ring},
}

const noKind Kind = 255

func (k Kind) String() string { return kinds[k].name }

// HasPoints reports that a part of this kind holds points, and not other parts.
func (k Kind) HasPoints() bool { return kinds[k].hasPoints }

// Member returns the kind of the parts of a polygon or of a multiple geometry.
func (k Kind) Member() Kind { return kinds[k].member }

// Dims says what a point has beside X and Y.
type Dims uint8

// The dimensions, numbered as the thousands of a type in WKB.
const (
	XY Dims = iota
	Z
	M
	ZM
)

// Stride returns how many numbers a point has.
func (d Dims) Stride() int { return 2 + int(d&1+d>>1) }

func (d Dims) String() string { return [...]string{"", "Z", "M", "ZM"}[d] }

// A Part is a geometry, a member of one, or a ring.
type Part struct {
	Kind Kind
	Dims Dims
	// Count is the number of its points if its kind has points, and otherwise of its members.
	Count int
	// Start is where its first point is in the shape's Coords.
	Start int
}

// A Shape is one decoded geometry. Decoding into it again reuses its memory.
type Shape struct {
	// Parts starts with the whole geometry. Each part is followed by its members, and those by theirs.
	Parts  []Part
	Coords []float64
}

// maxDepth bounds collections within collections.
const maxDepth = 100

// Reset empties s.
func (s *Shape) Reset() { s.Parts, s.Coords = s.Parts[:0], s.Coords[:0] }

// Begin adds a part with nothing in it, and returns its index.
func (s *Shape) Begin(kind Kind, dims Dims) int {
	s.Parts = append(s.Parts, Part{Kind: kind, Dims: dims, Start: len(s.Coords)})
	return len(s.Parts) - 1
}

// Points returns the numbers of a part that has points: Dims.Stride for each.
func (s *Shape) Points(p Part) []float64 { return s.Coords[p.Start : p.Start+p.Count*p.Dims.Stride()] }

// IsEmpty reports that s has no point.
func (s *Shape) IsEmpty() bool { return len(s.Coords) == 0 }

// A Box bounds points in X and Y.
type Box struct{ MinX, MinY, MaxX, MaxY float64 }

// NoBox bounds no point.
func NoBox() Box { return Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)} }

// IsFinite reports that b holds a point, and that every edge is a number.
func (b Box) IsFinite() bool {
	return b.MaxX-b.MinX+b.MaxY-b.MinY >= 0 && b.MaxX-b.MinX+b.MaxY-b.MinY <= math.MaxFloat64
}

// Union returns the box round both.
func (b Box) Union(other Box) Box {
	return Box{min(b.MinX, other.MinX), min(b.MinY, other.MinY), max(b.MaxX, other.MaxX), max(b.MaxY, other.MaxY)}
}

// Bounds returns the box round the points of s. It passes over NaN.
func (s *Shape) Bounds() Box {
	b := NoBox()
	for _, p := range s.Parts {
		if !p.Kind.HasPoints() {
			continue
		}
		for points, stride := s.Points(p), p.Dims.Stride(); len(points) > 0; points = points[stride:] {
			if x, y := points[0], points[1]; !math.IsNaN(x) && !math.IsNaN(y) {
				b = b.Union(Box{x, y, x, y})
			}
		}
	}
	return b
}
