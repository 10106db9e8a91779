package spatial

import (
	"errors"
	"fmt"
	"math"

	"github.com/tenon/tenon/internal/geo"
)

const (
	// maxCoordinate keeps the squares of distances finite.
	maxCoordinate = 1e150
	// degreeSlack admits the rounding that leaves a pole or the antimeridian slightly off in many files.
	degreeSlack = 1e-6
)

var (
	// ErrEmpty says that a geometry has no point.
	ErrEmpty = errors.New("it is empty")

	errNotFinite = errors.New("a coordinate is not a finite number below 1e150")
	errOffSphere = errors.New("its coordinates are not a longitude and a latitude, in that order")
	errShortLine = errors.New("a line has only one point")
	errShortRing = errors.New("a ring has fewer than four points")
	errOpenRing  = errors.New("a ring does not end where it starts")
)

// A Checker makes plain WKB of the geometries that are valid under its metric.
type Checker struct {
	Metric Metric
	// IsText says that cells are what geo.Shape.DecodeText takes, and not WKB.
	IsText bool

	shape geo.Shape
	plain []byte
}

// IsPlainPoint reports that a cell is a valid point that needs no change.
func (c *Checker) IsPlainPoint(cell []byte) bool {
	return !c.IsText && len(cell) == PointSize && cell[0] == 1 && word(cell[1:]) == int(geo.Point) && c.checkPoint(pointOf(cell)) == nil
}

// Plain returns a cell as plain WKB, which lasts until the next call, or else says what is wrong with it.
func (c *Checker) Plain(cell []byte) (_ []byte, err error) {
	if c.IsPlainPoint(cell) {
		return cell, nil
	}
	s := &c.shape
	if c.IsText {
		err = s.DecodeText(cell)
	} else {
		err = s.DecodeWKB(cell)
	}
	if err != nil {
		return nil, err
	}
	if s.IsEmpty() {
		return nil, ErrEmpty
	}
	flatten(s)
	for _, part := range s.Parts {
		if err := c.checkPart(part); err != nil {
			return nil, err
		}
	}
	c.plain = s.AppendWKB(c.plain[:0])
	return c.plain, nil
}

// flatten drops heights and measures.
func flatten(s *geo.Shape) {
	end := 0
	for i, part := range s.Parts {
		s.Parts[i].Dims, s.Parts[i].Start = geo.XY, end
		if !part.Kind.HasPoints() {
			continue
		}
		for points := s.Points(part); len(points) > 0; points = points[part.Dims.Stride():] {
			s.Coords[end], s.Coords[end+1] = points[0], points[1]
			end += 2
		}
	}
	s.Coords = s.Coords[:end]
}

func (c *Checker) checkPart(part geo.Part) error {
	if part.Kind > geo.Collection {
		return fmt.Errorf("a %s has to be turned into lines or polygons first", part.Kind)
	}
	if !part.Kind.HasPoints() {
		return nil
	}
	xy := c.shape.Points(part)
	for i := 0; i < len(xy); i += 2 {
		if err := c.checkPoint(point{xy[i], xy[i+1]}); err != nil {
			return err
		}
	}
	switch {
	case part.Kind == geo.LineString && part.Count == 1:
		return errShortLine
	case part.Kind == geo.Ring && part.Count < 4:
		return errShortRing
	case part.Kind == geo.Ring && [2]float64(xy) != [2]float64(xy[len(xy)-2:]):
		return errOpenRing
	}
	return nil
}

func (c *Checker) checkPoint(p point) error {
	switch x, y := math.Abs(p.x), math.Abs(p.y); {
	case !(x < maxCoordinate && y < maxCoordinate):
		return errNotFinite
	case c.Metric == Sphere && (x > 360+degreeSlack || y > 90+degreeSlack):
		return errOffSphere
	}
	return nil
}
