package geojson

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/mem"
)

// A decoder reads a geometry object that is known to be JSON.
type decoder struct {
	*geo.Shape
	text []byte
	dims geo.Dims
}

var (
	errMoreDims = errors.New("a position has more numbers than those before it")
	errNesting  = errors.New("the geometry's coordinates are not nested as its type needs")
	errPosition = errors.New("a position of the geometry is not two to four numbers")
)

// maxNesting bounds collections within collections.
const maxNesting = 32

// decode gives the whole geometry the dimensions of its longest position. What a shorter one lacks is NaN.
func decode(shape *geo.Shape, object []byte) error {
	for d := (decoder{Shape: shape, text: object}); ; {
		shape.Reset()
		if _, err := d.object(0, 0); !errors.Is(err, errMoreDims) {
			return err
		}
	}
}

func (d *decoder) object(start, depth int) (int, error) {
	kind, coordinates, members := geo.Ring, -1, -1
	end, err := json.Members(d.text, start, func(name []byte, at int) (int, error) {
		end, err := json.SkipValue(d.text, at)
		switch value := mem.Borrow(d.text[at:end]); string(name) {
		case "type":
			for kind = geo.Collection; kind > geo.Ring && !strings.EqualFold(strings.Trim(value, `"`), kind.String()); {
				kind--
			}
		case "coordinates":
			coordinates = at
		case "geometries":
			members = at
		}
		return end, err
	})
	switch {
	case err != nil:
	case kind == geo.Ring:
		err = errors.New("the geometry's type is none of GeoJSON's seven, such as Point or Polygon")
	case depth > maxNesting:
		err = fmt.Errorf("the geometry's collections are nested over the limit of %d deep", maxNesting)
	case kind == geo.Collection:
		_, err = d.list(kind, members, depth)
	default:
		_, err = d.list(kind, coordinates, depth)
	}
	return end, err
}

// list reads the array that holds a part's numbers, points or members.
func (d *decoder) list(kind geo.Kind, at, depth int) (_ int, err error) {
	if at < 0 || d.text[at] != '[' {
		return at, errNesting
	}
	part := d.Begin(kind, d.dims)
	if first := json.SkipSpace(d.text, at+1); d.text[first] == ']' {
		return first + 1, nil
	}
	if kind == geo.Point {
		d.Parts[part].Count = 1
		return d.position(at)
	}
	for ; d.text[at] != ']'; at = json.SkipSpace(d.text, at) {
		d.Parts[part].Count++
		switch at = json.SkipSpace(d.text, at+1); {
		case kind.HasPoints():
			at, err = d.position(at)
		case kind == geo.Collection:
			at, err = d.object(at, depth+1)
		default:
			at, err = d.list(kind.Member(), at, depth)
		}
		if err != nil {
			return at, err
		}
	}
	return at + 1, nil
}

func (d *decoder) position(at int) (int, error) {
	if d.text[at] != '[' {
		return at, errNesting
	}
	n := 0
	for ; d.text[at] != ']'; n++ {
		if at = json.SkipSpace(d.text, at+1); d.text[at] == '[' {
			return at, errNesting
		}
		end, _ := json.SkipValue(d.text, at)
		x, err := strconv.ParseFloat(mem.Borrow(d.text[at:end]), 64)
		if err != nil {
			return at, errPosition
		}
		d.Coords, at = append(d.Coords, x), json.SkipSpace(d.text, end)
	}
	if n < 2 || n > 4 {
		return at, errPosition
	}
	if n > d.dims.Stride() {
		d.dims = [...]geo.Dims{3: geo.Z, 4: geo.ZM}[n]
		return at, errMoreDims
	}
	for ; n < d.dims.Stride(); n++ {
		d.Coords = append(d.Coords, math.NaN())
	}
	return at + 1, nil
}

// An encoder writes a shape as a geometry object.
type encoder struct {
	geo.Shape
	out  []byte
	next int // part
	err  error
}

func (e *encoder) object() {
	p := e.Parts[e.next]
	if p.Kind > geo.Collection {
		e.err = fmt.Errorf("GeoJSON has no %s", p.Kind)
		return
	}
	e.out = append(append(e.out, `{"type":"`...), p.Kind.String()...)
	if p.Kind == geo.Collection {
		e.out = append(e.out, `","geometries":`...)
	} else {
		e.out = append(e.out, `","coordinates":`...)
	}
	e.list()
	e.out = append(e.out, '}')
}

func (e *encoder) list() {
	p := e.Parts[e.next]
	if e.next++; p.Kind == geo.Point && p.Count == 1 {
		e.position(p, 0)
		return
	}
	e.out = append(e.out, '[')
	for i := 0; i < p.Count && e.err == nil; i++ {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		switch {
		case p.Kind.HasPoints():
			e.position(p, i)
		case p.Kind == geo.Collection:
			e.object()
		default:
			e.list()
		}
	}
	e.out = append(e.out, ']')
}

func (e *encoder) position(p geo.Part, i int) {
	numbers := e.Points(p)[i*p.Dims.Stride():][:p.Dims.Stride()]
	for len(numbers) > 2 && math.IsNaN(numbers[len(numbers)-1]) {
		numbers = numbers[:len(numbers)-1]
	}
	if p.Dims == geo.M && len(numbers) > 2 {
		e.err = errors.New("GeoJSON cannot hold an M without a Z")
	}
	before := byte('[')
	for _, x := range numbers {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			e.err = fmt.Errorf("GeoJSON cannot hold the coordinate %v", x)
		}
		e.out, before = geo.AppendNumber(append(e.out, before), x), ','
	}
	e.out = append(e.out, ']')
}
