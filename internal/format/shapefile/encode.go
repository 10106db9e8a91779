package shapefile

import (
	"fmt"
	"math"
	"slices"

	"github.com/tenon/tenon/internal/geo"
)

// An extent bounds X, Y, Z and M.
type extent [4]struct {
	low, high float64
	isSet     bool
}

const (
	zAxis = 2
	mAxis = 3
)

func (e *extent) add(axis int, x float64) {
	if r := &e[axis]; r.isSet && !math.IsNaN(x) {
		r.low, r.high = min(r.low, x), max(r.high, x)
	} else if !math.IsNaN(x) {
		r.low, r.high, r.isSet = x, x, true
	}
}

func (e *extent) merge(other *extent) {
	for axis, r := range other {
		if r.isSet {
			e.add(axis, r.low)
			e.add(axis, r.high)
		}
	}
}

func appendFloats(dst []byte, values ...float64) []byte {
	for _, x := range values {
		dst = little.AppendUint64(dst, math.Float64bits(x))
	}
	return dst
}

func (e *extent) appendBox(dst []byte) []byte {
	return appendFloats(dst, e[0].low, e[1].low, e[0].high, e[1].high)
}

// An outline is a shape as a Shapefile has it: points, in parts.
type outline struct {
	plain  shapeType
	dims   geo.Dims
	starts []uint32
	points [][4]float64
	extent extent
}

var plainTypes = [...]shapeType{
	geo.Point: point, geo.MultiPoint: multiPoint, geo.LineString: polyLine, geo.MultiLineString: polyLine, geo.Polygon: polygon, geo.MultiPolygon: polygon,
}

// trace makes o the outline of s, with outer rings clockwise and holes the other way. A missing shape is null.
func (o *outline) trace(s *geo.Shape) error {
	*o = outline{starts: o.starts[:0], points: o.points[:0]}
	if s == nil || s.Parts[0].Kind >= geo.Collection && s.IsEmpty() {
		return nil
	}
	if s.Parts[0].Kind >= geo.Collection {
		return fmt.Errorf("a Shapefile cannot hold a %s; GeoPackage and Parquet can", s.Parts[0].Kind)
	}
	o.plain, o.dims = plainTypes[s.Parts[0].Kind], s.Parts[0].Dims
	for i, p := range s.Parts {
		if !p.Kind.HasPoints() || p.Count == 0 {
			continue
		}
		first := len(o.points)
		o.starts = append(o.starts, uint32(first))
		for numbers := range slices.Chunk(s.Points(p), p.Dims.Stride()) {
			o.add(numbers)
		}
		if p.Kind == geo.Ring && (twiceArea(s.Points(p), p.Dims.Stride()) > 0) == (s.Parts[i-1].Kind == geo.Polygon) {
			slices.Reverse(o.points[first:])
		}
	}
	return nil
}

func (o *outline) add(numbers []float64) {
	p := [4]float64{numbers[0], numbers[1], 0, math.NaN()}
	if o.dims&geo.Z != 0 {
		p[zAxis] = numbers[2]
	}
	if o.dims&geo.M != 0 {
		p[mAxis] = numbers[len(numbers)-1]
	}
	for axis, x := range p {
		o.extent.add(axis, x)
	}
	o.points = append(o.points, p)
}

// A census sums up the shapes of a file, which all get one type.
type census struct {
	plain  shapeType
	dims   geo.Dims
	extent extent
	// hasFlat says that some shape has no Z.
	hasFlat                      bool
	nulls, shapes, parts, points int64
}

func (o *outline) census() census {
	if o.plain == nullShape {
		return census{nulls: 1}
	}
	return census{o.plain, o.dims, o.extent, o.dims&geo.Z == 0 && len(o.points) > 0, 0, 1, int64(len(o.starts)), int64(len(o.points))}
}

func (c *census) merge(other census) error {
	if c.plain != nullShape && other.plain != nullShape && c.plain != other.plain && (c.plain.hasParts() || other.plain.hasParts()) {
		names := map[shapeType]string{point: "points", multiPoint: "points", polyLine: "lines", polygon: "polygons"}
		return fmt.Errorf("a Shapefile cannot hold both %s and %s; GeoPackage, GeoJSON and Parquet can", names[c.plain], names[other.plain])
	}
	c.plain, c.dims, c.hasFlat = max(c.plain, other.plain), c.dims|other.dims, c.hasFlat || other.hasFlat
	c.nulls, c.shapes, c.parts, c.points = c.nulls+other.nulls, c.shapes+other.shapes, c.parts+other.parts, c.points+other.points
	c.extent.merge(&other.extent)
	return nil
}

func (c *census) shapeType() shapeType {
	return c.plain + [...]shapeType{geo.Z: withZ, geo.M: withM, geo.ZM: withZ}[c.dims]
}

// shpBytes returns the size of the .shp.
func (c *census) shpBytes() int64 {
	size, stride := headerBytes+(c.nulls+c.shapes)*(entryBytes+4), int64(c.dims.Stride())
	if c.plain == point {
		return size + c.shapes*8*stride
	}
	if c.plain.hasParts() {
		size += 4 * (c.shapes + c.parts)
	}
	return size + c.shapes*(boxBytes+4+rangeBytes*(stride-2)) + c.points*8*stride
}

func (c *census) header(fileBytes int64) []byte {
	header := big.AppendUint32(append([]byte(fileCode), make([]byte, 20)...), uint32(fileBytes/2))
	header = c.extent.appendBox(little.AppendUint32(little.AppendUint32(header, version), uint32(c.shapeType())))
	return appendFloats(header, c.extent[zAxis].low, c.extent[zAxis].high, c.extent[mAxis].low, c.extent[mAxis].high)
}

// appendRecord appends o in the type of the file.
func (c *census) appendRecord(dst []byte, o *outline) []byte {
	if o.plain == nullShape {
		return little.AppendUint32(dst, uint32(nullShape))
	}
	dst = little.AppendUint32(dst, uint32(c.shapeType()))
	if c.plain != point {
		dst = c.appendCounts(o.extent.appendBox(dst), o)
	} else if len(o.points) == 0 {
		o.points = append(o.points, [4]float64{math.NaN(), math.NaN(), math.NaN(), math.NaN()})
	}
	for _, p := range o.points {
		dst = appendFloats(dst, p[0], p[1])
	}
	for axis := zAxis; axis <= mAxis; axis++ {
		if c.dims&[...]geo.Dims{zAxis: geo.Z, mAxis: geo.M}[axis] == 0 {
			continue
		}
		if c.plain != point {
			dst = appendFloats(dst, o.extent[axis].low, o.extent[axis].high)
		}
		for _, p := range o.points {
			if axis == mAxis && math.IsNaN(p[axis]) {
				p[axis] = -math.MaxFloat64
			}
			dst = appendFloats(dst, p[axis])
		}
	}
	return dst
}

func (c *census) appendCounts(dst []byte, o *outline) []byte {
	if !c.plain.hasParts() {
		return little.AppendUint32(dst, uint32(len(o.points)))
	}
	dst = little.AppendUint32(little.AppendUint32(dst, uint32(len(o.starts))), uint32(len(o.points)))
	for _, start := range o.starts {
		dst = little.AppendUint32(dst, start)
	}
	return dst
}
