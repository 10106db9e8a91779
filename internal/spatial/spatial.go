// Package spatial tests and measures pairs of geometries, and indexes them.
//
// A Checker turns a cell into plain WKB: little-endian, in two dimensions, well
// formed and not empty. Everything else here takes only that. Points and small
// polygons are read in place (wkb.go). Other shapes become figures, whose edges
// have a tree of boxes (figure.go), and a Column keeps those of its large shapes.
//
// Edges are straight lines in the coordinates. Predicates rest on an exact
// orientation test, and distances follow a Metric.
package spatial

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/vector"
)

// A Metric is a way to measure.
type Metric uint8

// The metrics.
const (
	// Plane measures straight lines, in the units of the coordinates.
	Plane Metric = iota + 1
	// Sphere takes degrees of longitude and latitude, and measures great circles in metres.
	Sphere
)

// largeWKB is the size, about 128 points, from which a shape's figure is worth keeping.
const largeWKB = 2048

// spareWKB is how much of an indexed column's smaller shapes have their figures kept too. Those take up to ten times as much.
const spareWKB = 1 << 20

// Growth returns how many times their own size the figures that are kept of some cells may take, or 0 if none has to be kept.
func Growth(m Metric, cells vector.Text) int64 {
	if !slices.ContainsFunc(cells.Spans, func(cell kernel.Span) bool { return cell.Len() >= largeWKB }) {
		return 0
	}
	// A point's 16 bytes become a corner, an edge and half a box. The sphere has corners and boxes of its own.
	return [...]int64{Plane: 4, Sphere: 7}[m]
}

// A Column holds plain WKB. It is safe for concurrent use.
type Column struct {
	cells vector.Text
	// spent counts the WKB of the small shapes whose figures are kept.
	spent     atomic.Int64
	isIndexed atomic.Bool
	// figures has, for each metric, those that are kept.
	figures [Sphere + 1]struct {
		once sync.Once
		rows []atomic.Pointer[figure]
	}
}

// NewColumn keeps cells.
func NewColumn(cells vector.Text) *Column { return &Column{cells: cells} }

// Fetch brings rows into the cache. In a loop of their own, the misses overlap.
func (c *Column) Fetch(rows []uint32) {
	var sum byte
	for _, row := range rows {
		if cell := c.cells.At(int(row)); len(cell) > 0 {
			sum += cell[0] + cell[len(cell)-1]
		}
	}
	runtime.KeepAlive(sum)
}

// A Geometry is a row of a Column that is not missing.
type Geometry struct {
	Column *Column
	Row    uint32
}

func (g Geometry) wkb() []byte { return g.Column.cells.At(int(g.Row)) }

// A Tester has the memory that one goroutine needs to work on geometries. The zero value is ready.
type Tester struct {
	shape geo.Shape
	// recent has the last small figure of each operand, since pairs come in runs.
	recent [2]struct {
		of     Geometry
		metric Metric
		figure figure
	}
}

// figure returns that of an operand, 0 or 1. It lasts until the next call for that operand.
func (t *Tester) figure(operand int, g Geometry, m Metric) *figure {
	recent, wkb := &t.recent[operand], g.wkb()
	if recent.of == g && recent.metric == m {
		return &recent.figure
	}
	if len(wkb) >= largeWKB || !isPoint(wkb) && g.Column.isIndexed.Load() {
		if f := t.keptFigure(g, m); f != nil {
			return f
		}
	}
	recent.of, recent.metric = g, m
	recent.figure.trace(t.decode(wkb), m)
	return &recent.figure
}

// keptFigure returns nil for a small shape that there is no room for.
func (t *Tester) keptFigure(g Geometry, m Metric) *figure {
	kept, wkb := &g.Column.figures[m], g.wkb()
	kept.once.Do(func() { kept.rows = make([]atomic.Pointer[figure], g.Column.cells.Len()) })
	f := kept.rows[g.Row].Load()
	if f == nil && (len(wkb) >= largeWKB || g.Column.takeSpare(len(wkb))) {
		f = &figure{}
		f.trace(t.decode(wkb), m)
		kept.rows[g.Row].Store(f)
	}
	return f
}

func (c *Column) takeSpare(bytes int) bool {
	return c.spent.Load() < spareWKB && c.spent.Add(int64(bytes)) <= spareWKB
}

func (t *Tester) decode(wkb []byte) *geo.Shape {
	_ = t.shape.DecodeWKB(wkb) // a Checker wrote it
	return &t.shape
}
