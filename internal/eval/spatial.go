package eval

import (
	"sync/atomic"

	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spatial"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// The names of the spatial calls in a tree, where st_contains is an st_within and st_dwithin a comparison.
const (
	IntersectsName = "st_intersects"
	WithinName     = "st_within"
	DistanceName   = "st_distance"

	pointName          = "st_point"
	withinDistanceName = "st_dwithin"
)

// Geometries returns the rows of a loaded term whose type has a Metric.
func (v *Values) Geometries() *spatial.Column { return v.geometries }

// Growth returns how many times their size it may take on top to work on some prepared terms of one side.
func (t *Terms) Growth(a *mem.Arena, side table.Side, stored []vector.Vector) (most int64) {
	for i, n := range t.trees[side] {
		if n.Type.Metric != 0 {
			most = max(most, spatial.Growth(n.Type.Metric, vector.ToText(a, stored[i])))
		}
	}
	return most
}

func (b *builder) point(name string, args []*Node) *Node {
	crs := geo.WGS84()
	if len(args) == 3 {
		if system := args[2]; system.Op != Constant || system.Type.Kind != Text || !system.Value.Has(0) || len(system.Value.text.At(0)) == 0 {
			return b.fail("%s takes a coordinate system last, such as 'EPSG:3857'", name)
		}
		crs = geo.ParseCRS(string(args[2].Value.text.At(0)))
	}
	for i, n := range args[:2] {
		if n.Type.isUntyped() {
			n = b.read(n, doubleType)
		}
		args[i] = b.double(b.reconcile(b.number(name, n), doubleType))
	}
	return b.call(name, Type{Kind: Binary, origin: typed, crs: &crs}, makePoints, never, args[:2]...)
}

func makePoints(f *frame, _ *Node, args []Values) (Values, error) {
	x, y := &args[0], &args[1]
	data := mem.Make[byte](f.a, f.rows*spatial.PointSize)
	text := evenCells(f.a, data, spatial.PointSize)
	for row := range f.rows {
		if spatial.PutPoint(data[row*spatial.PointSize:], x.floats[row], y.floats[row]); !x.Has(row) || !y.Has(row) {
			text.Spans[row] = kernel.Missing
		}
	}
	return textValues(f.a, text), nil
}

func (b *builder) intersects(name string, args []*Node) *Node {
	x, y := b.geometries(name, args[0], args[1])
	return b.relation(IntersectsName, booleanType, x, y, func(t *spatial.Tester, g, h spatial.Geometry, out *Values, row int) bool {
		out.ints[row] = int64(kernel.Bit(t.Intersects(g, h)))
		return true
	})
}

// within builds st_within if inner is 0, and st_contains if it is 1.
func within(inner int) func(*builder, string, []*Node) *Node {
	return func(b *builder, name string, args []*Node) *Node {
		args[0], args[1] = b.geometries(name, args[0], args[1])
		undecided := &b.undecided
		return b.relation(WithinName, booleanType, args[inner], args[1-inner], func(t *spatial.Tester, g, h spatial.Geometry, out *Values, row int) bool {
			isWithin, err := t.Within(g, h)
			if out.ints[row] = int64(kernel.Bit(isWithin)); err != nil {
				undecided.Store(true)
			}
			return err == nil
		})
	}
}

func (b *builder) distance(name string, args []*Node) *Node {
	x, y := b.geometries(name, args[0], args[1])
	return b.relation(DistanceName, doubleType, x, y, func(t *spatial.Tester, g, h spatial.Geometry, out *Values, row int) bool {
		out.floats[row] = t.Distance(x.Type.Metric, g, h)
		return true
	})
}

func (b *builder) withinDistance(name string, args []*Node) *Node {
	return b.apply(LessOrEqual, b.distance(name, args), b.number(name, args[2]))
}

// relation builds a call on two geometries. Relate fills in one row of the result, or reports that it has none.
func (b *builder) relation(name string, t Type, x, y *Node, relate func(t *spatial.Tester, g, h spatial.Geometry, out *Values, row int) bool) *Node {
	// A constant has one column for good, so that it is prepared once.
	constants := [2]*spatial.Column{spatial.NewColumn(x.Value.text), spatial.NewColumn(y.Value.text)}
	return b.call(name, t, func(f *frame, n *Node, args []Values) (Values, error) {
		out := intValues(mem.Zeroed[int64](f.a, f.rows), 0, ownUnion(f.a, args...))
		if t.Kind == Double {
			out = floatValues(mem.Cast[float64](out.ints), out.states)
		}
		var tester spatial.Tester
		first, firstRows := f.geometries(n.Args[0], &args[0], constants[0])
		second, secondRows := f.geometries(n.Args[1], &args[1], constants[1])
		first.Fetch(firstRows[:f.rows])
		second.Fetch(secondRows[:f.rows])
		for row := range f.rows {
			g, h := spatial.Geometry{Column: first, Row: firstRows[row]}, spatial.Geometry{Column: second, Row: secondRows[row]}
			if out.Has(row) && !relate(&tester, g, h, &out, row) {
				out.mark(f.a, row, missing)
			}
		}
		return out, nil
	}, never, x, y)
}

// geometries returns the longest-lived column that has an operand's values, and the row of each in it.
func (f *frame) geometries(n *Node, v *Values, constant *spatial.Column) (*spatial.Column, []uint32) {
	switch n.Op {
	case Term:
		return f.terms[n.Side][n.Index].geometries, f.picked[n.Side]
	case Constant:
		return constant, mem.Zeroed[uint32](f.a, f.rows)
	}
	return spatial.NewColumn(v.text), vector.Range(f.a, 0, f.rows).Rows
}

// spatialNotes is what a Compiler has to say about geometries.
type spatialNotes struct {
	cautions []string
	flaws    []*flaws
	// undecided says that some pair was too broken for st_within.
	undecided atomic.Bool
}

func (s *spatialNotes) warnings() []string {
	warnings := append([]string(nil), s.cautions...)
	for _, record := range s.flaws {
		if record.operand.Sides != Neither {
			warnings = append(warnings, record.warnings()...)
		}
	}
	if s.undecided.Load() {
		warnings = append(warnings, "some pairs whose outlines touch did not match, since one of the two is invalid, "+
			"such as a ring that crosses itself, and st_within cannot be decided: repair them, for example with ogr2ogr -makevalid")
	}
	return warnings
}
