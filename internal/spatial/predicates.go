package spatial

import (
	"fmt"

	"github.com/peterstace/simplefeatures/geom"

	"github.com/tenon/tenon/internal/geo"
)

// Intersects reports that two geometries have a point in common.
func (t *Tester) Intersects(a, b Geometry) bool {
	switch x, y := a.wkb(), b.wkb(); {
	case isPoint(x) && isPoint(y):
		return pointOf(x) == pointOf(y)
	case isPoint(x) && isArea(y):
		return t.locate(pointOf(x), b, y) != outside
	case isArea(x) && isPoint(y):
		return t.locate(pointOf(y), a, x) != outside
	}
	return t.figure(0, a, Plane).intersects(t.figure(1, b, Plane))
}

func (t *Tester) locate(p point, area Geometry, wkb []byte) location {
	if len(wkb) < largeWKB {
		return locateInWKB(p, wkb)
	}
	return t.figure(1, area, Plane).flat.locate(p)
}

// Within reports that no point of a is outside b, and that their interiors meet.
// It fails if that cannot be told because their outlines touch and one of them crosses itself.
func (t *Tester) Within(a, b Geometry) (bool, error) {
	x, y := a.wkb(), b.wkb()
	switch {
	case isPoint(x) && isPoint(y):
		return pointOf(x) == pointOf(y), nil
	case isPoint(x) && isArea(y):
		return t.locate(pointOf(x), b, y) == inside, nil
	}
	inner, outer := t.figure(0, a, Plane), t.figure(1, b, Plane)
	if !outer.flat.bounds.covers(&inner.flat.bounds) || !inner.intersects(outer) {
		return false, nil
	}
	if isArea(y) {
		switch least, most := outer.locateCorners(inner); {
		case least == outside:
			return false, nil
		case kindOf(x) == geo.MultiPoint:
			return most == inside, nil
		case least == inside && !inner.flat.meets(&outer.flat):
			return !inner.holdsPartOf(outer), nil
		}
	}
	return withinByOverlay(x, y)
}

// locateCorners returns the outermost location of another figure's corners and, unless that is outside, the innermost.
func (f *figure) locateCorners(other *figure) (least, most location) {
	least = inside
	for i := 0; i < len(other.flat.corners) && least != outside; i++ {
		found := f.flat.locate(other.flat.corners[i].point())
		least, most = min(least, found), max(most, found)
	}
	return least, most
}

// withinByOverlay is the last resort, since an overlay is slow and merges points that are very close.
func withinByOverlay(a, b []byte) (within bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("their overlay failed: %v", cause)
		}
	}()
	inner, err := geom.UnmarshalWKB(a)
	if err != nil {
		return false, err
	}
	outer, err := geom.UnmarshalWKB(b)
	if err != nil {
		return false, err
	}
	return geom.Within(inner, outer)
}
