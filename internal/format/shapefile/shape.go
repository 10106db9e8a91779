package shapefile

import (
	"errors"
	"fmt"
	"math"

	"github.com/tenon/tenon/internal/geo"
)

// A shapeType is one of the plain types, or one plus withZ or withM. A type with Z may also have M.
type shapeType uint32

const (
	nullShape  shapeType = 0
	point      shapeType = 1
	polyLine   shapeType = 3
	polygon    shapeType = 5
	multiPoint shapeType = 8

	withZ shapeType = 10
	withM shapeType = 20
)

func (t shapeType) plain() shapeType { return t % 10 }
func (t shapeType) hasZ() bool       { return t/10 == withZ/10 }
func (t shapeType) hasParts() bool   { return t.plain() == polyLine || t.plain() == polygon }

// A measure below noMeasure is an absent one.
const noMeasure = -1e38

const (
	boxBytes   = 32
	rangeBytes = 16
)

var errShortShape = errors.New("the shape is cut short, so the file is damaged")

func floatAt(data []byte, i int) float64 { return math.Float64frombits(little.Uint64(data[8*i:])) }

// A record is the sections of one shape.
type record struct {
	shapeType
	points         int
	starts         []byte // of the parts
	xy, z, measure []byte
}

func parseRecord(data []byte) (r record, err error) {
	take := func(n int64) (section []byte) {
		if n > int64(len(data)) {
			err = errShortShape
			return make([]byte, 4)
		}
		section, data = data[:n], data[n:]
		return section
	}
	r.shapeType = shapeType(little.Uint32(take(4)))
	if r.shapeType == nullShape {
		return r, err
	}
	if r.shapeType > withM+multiPoint || r.plain() != point && r.plain() != multiPoint && !r.hasParts() {
		return r, fmt.Errorf("shapes of type %d, such as MultiPatch, are not supported", r.shapeType)
	}
	parts, points, bounds := int64(0), int64(1), int64(0)
	if r.plain() != point {
		if take(boxBytes); r.hasParts() {
			parts = int64(little.Uint32(take(4)))
		}
		points, bounds = int64(little.Uint32(take(4))), rangeBytes
	}
	if r.points, r.starts, r.xy = int(points), take(4*parts), take(16*points); r.hasZ() {
		take(bounds)
		r.z = take(8 * points)
	}
	if r.shapeType > withM || r.hasZ() && int64(len(data)) >= bounds+8*points {
		take(bounds)
		r.measure = take(8 * points)
	}
	return r, err
}

func (r *record) dims() (dims geo.Dims) {
	if r.hasZ() {
		dims = geo.Z
	}
	for i := range len(r.measure) / 8 {
		if !r.hasZ() || floatAt(r.measure, i) >= noMeasure {
			return dims | geo.M
		}
	}
	return dims
}

// A decoder turns records into shapes.
type decoder struct {
	geo.Shape
	rings ringSorter
}

// decode leaves the shape without parts if it is null.
func (d *decoder) decode(data []byte) error {
	d.Reset()
	r, err := parseRecord(data)
	if err != nil || r.shapeType == nullShape {
		return err
	}
	dims, parts := r.dims(), len(r.starts)/4
	switch {
	case r.plain() == point && math.IsNaN(floatAt(r.xy, 0)):
		d.Begin(geo.Point, dims)
		return nil
	case r.plain() == point:
		d.add(&r, geo.Point, dims, 0, 1)
		return nil
	case r.plain() == multiPoint:
		d.begin(geo.MultiPoint, dims, r.points)
		for i := range r.points {
			d.add(&r, geo.Point, dims, i, i+1)
		}
		return nil
	}
	kind := geo.LineString
	if r.plain() == polygon {
		kind = geo.Ring
	} else if parts != 1 {
		d.begin(geo.MultiLineString, dims, parts)
	}
	for i := range parts {
		from, to := int64(little.Uint32(r.starts[4*i:])), int64(r.points)
		if i+1 < parts {
			to = int64(little.Uint32(r.starts[4*i+4:]))
		}
		if from > to || to > int64(r.points) {
			return errors.New("the shape's parts are out of order, so the file is damaged")
		}
		d.add(&r, kind, dims, int(from), int(to))
	}
	if kind == geo.Ring {
		d.rings.sort(&d.Shape, dims)
	}
	return nil
}

func (d *decoder) begin(kind geo.Kind, dims geo.Dims, count int) {
	part := d.Begin(kind, dims)
	d.Parts[part].Count = count
}

func (d *decoder) add(r *record, kind geo.Kind, dims geo.Dims, from, to int) {
	d.begin(kind, dims, to-from)
	for i := from; i < to; i++ {
		if d.Coords = append(d.Coords, floatAt(r.xy, 2*i), floatAt(r.xy, 2*i+1)); dims&geo.Z != 0 {
			d.Coords = append(d.Coords, floatAt(r.z, i))
		}
		if dims&geo.M != 0 {
			m := floatAt(r.measure, i)
			if m < noMeasure {
				m = math.NaN()
			}
			d.Coords = append(d.Coords, m)
		}
	}
}
