package spatial_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/peterstace/simplefeatures/geom"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/geo"
)

// A row has a shape unless it is empty, and a key and a number that follow from its position.
func keyOf(row int) int       { return row % 3 }
func reachOf(row int) float64 { return float64(row%5) - 0.75 }

func tableOf(side, crs string, shapes []geom.Geometry) *tenon.Table {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: side, Type: arrow.PrimitiveTypes.Int64}, {Name: "key", Type: arrow.PrimitiveTypes.Int64},
		{Name: "reach", Type: arrow.PrimitiveTypes.Float64}, geo.Field(geo.Space{CRS: geo.ParseCRS(crs)}).Field,
	}, nil)
	b := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	for row, shape := range shapes {
		b.Field(0).(*array.Int64Builder).Append(int64(row))
		b.Field(1).(*array.Int64Builder).Append(int64(keyOf(row)))
		b.Field(2).(*array.Float64Builder).Append(reachOf(row))
		switch cells := b.Field(3).(*array.BinaryBuilder); {
		case shape.IsEmpty():
			cells.AppendNull()
		case row%7 == 0:
			cells.Append(shape.ForceCoordinatesType(geom.DimXYZ).AsBinary())
		default:
			cells.Append(shape.AsBinary())
		}
	}
	return tenon.FromRecords(schema, b.NewRecordBatch())
}

// A trial is two tables of shapes. A pair that has no distance has NaN.
type trial struct {
	*testing.T
	shapes    [2][]geom.Geometry
	tables    [2]*tenon.Table
	distances [][]float64
	// unit is the length of a step on the grid.
	unit float64
}

type pair struct {
	l, r     int
	distance float64
}

// join returns the pairs of a left join that matched.
func (x *trial) join(options ...tenon.JoinOption) (pairs []pair) {
	x.Helper()
	batches, _, err := x.tables[0].Join(x.tables[1], append(options, tenon.How(tenon.Left))...).Records(x.Context())
	if err != nil {
		x.Fatal(err)
	}
	for _, batch := range batches {
		l, r := batch.Column(0).(*array.Int64), batch.Column(4).(*array.Int64)
		for row := range l.Len() {
			p := pair{l: int(l.Value(row)), r: int(r.Value(row))}
			if distances, ok := batch.Column(int(batch.NumCols()) - 1).(*array.Float64); ok {
				p.distance = distances.Value(row)
			}
			if r.IsValid(row) {
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}

const (
	distance = "st_distance(l.geometry, r.geometry)"
	turned   = "st_distance(r.geometry, l.geometry)"
)

// measure checks every distance against the oracle. Later checks use the join's own, whose ties are exact.
func (x *trial) measure(oracle func(l, r int) float64, slack float64) {
	x.distances = make([][]float64, len(x.shapes[0]))
	for l := range x.distances {
		x.distances[l] = slices.Repeat([]float64{math.NaN()}, len(x.shapes[1]))
	}
	for _, p := range x.join(tenon.ParseNearest(distance+" + 0 * l.l"), tenon.KeepNearest(1000), tenon.DistanceColumn("d")) {
		x.distances[p.l][p.r] = p.distance
	}
	for l, row := range x.distances {
		for r, got := range row {
			g, h := x.shapes[0][l], x.shapes[1][r]
			if isAbsent := g.IsEmpty() || h.IsEmpty(); isAbsent != math.IsNaN(got) || !isAbsent && math.Abs(got-oracle(l, r)) > slack {
				x.Fatalf("from %s to %s is %v, want %v", g.AsText(), h.AsText(), got, oracle(l, r))
			}
		}
	}
}

// check compares a join, with a key and without, with what pick makes of each left row's pairs that hold.
func (x *trial) check(label string, holds func(l, r int) bool, pick func([]pair) []pair, options ...tenon.JoinOption) {
	for _, keyed := range []bool{false, true} {
		var want []pair
		for l, row := range x.distances {
			var own []pair
			for r, d := range row {
				if !math.IsNaN(d) && (!keyed || keyOf(l) == keyOf(r)) && holds(l, r) {
					own = append(own, pair{l, r, d})
				}
			}
			want = append(want, pick(own)...)
		}
		if keyed {
			options = append(options, tenon.On("key"))
		}
		if got := x.join(options...); !slices.EqualFunc(got, want, func(p, q pair) bool { return p.l == q.l && p.r == q.r }) {
			x.Fatalf("%s, keyed %t:\n got %v\nwant %v", label, keyed, got, want)
		}
	}
}

func (x *trial) checkCondition(text string, holds func(l, r int) bool) {
	where := tenon.ParseWhere(text)
	x.check(text, holds, func(all []pair) []pair { return all }, where)
	x.check(text+", first", holds, func(all []pair) []pair { return all[:min(1, len(all))] }, where, tenon.MatchFirst())
	x.check(text+", last", holds, func(all []pair) []pair { return all[max(0, len(all)-1):] }, where, tenon.MatchLast())
	x.check(text+", nearest", holds, nearest(2, false), where, tenon.ParseNearest(distance), tenon.KeepNearest(2))
}

func nearest(k int, ties bool) func([]pair) []pair {
	return func(all []pair) []pair {
		slices.SortStableFunc(all, func(p, q pair) int { return cmp.Compare(p.distance, q.distance) })
		n := min(k, len(all))
		for ties && n < len(all) && all[n].distance == all[n-1].distance {
			n++
		}
		return all[:n]
	}
}

func (x *trial) checkDistances() {
	d, u := x.distances, x.unit
	for text, holds := range map[string]func(l, r int) bool{
		"st_dwithin(l.geometry, r.geometry, 3 * U)":              func(l, r int) bool { return d[l][r] <= 3*u },
		"2 * U > " + turned:                                      func(l, r int) bool { return d[l][r] < 2*u },
		distance + " = 0":                                        func(l, r int) bool { return d[l][r] == 0 },
		"not " + distance + " / U > l.reach":                     func(l, r int) bool { return d[l][r]/u <= reachOf(l) },
		distance + " - r.reach * U < l.reach * U":                func(l, r int) bool { return d[l][r]-reachOf(r)*u < reachOf(l)*u },
		distance + " > 9 * U":                                    func(l, r int) bool { return d[l][r] > 9*u },
		distance + " < U or " + turned + " between 4*U and 5*U ": func(l, r int) bool { return d[l][r] < u || 4*u <= d[l][r] && d[l][r] <= 5*u },
	} {
		x.checkCondition(strings.ReplaceAll(text, "U", fmt.Sprint(u)), holds)
	}
	for _, k := range []int{1, 3} {
		label, near, keep := fmt.Sprint("nearest ", k), tenon.ParseNearest(turned), tenon.KeepNearest(k)
		x.check(label, func(_, _ int) bool { return true }, nearest(k, false), near, keep)
		x.check(label+" with ties", func(_, _ int) bool { return true }, nearest(k, true), near, keep, tenon.KeepTies())
		x.check(label+" with a tolerance", func(l, r int) bool { return d[l][r] <= 2*u }, nearest(k, true), near, keep, tenon.KeepTies(), tenon.Tolerance(2*u))
		x.check(label+" with a filter", func(l, r int) bool { return (l+r)%9 == 0 }, nearest(k, false), near, keep, tenon.ParseWhere("(l.l + r.r) % 9 = 0"))
	}
}

func newTrial(t *testing.T, seed uint64, rows int) (*trial, drawer) {
	x, d := &trial{T: t, unit: 1}, drawer{rand.New(rand.NewPCG(seed, 1)), 14}
	for side := range x.shapes {
		for range 1 + rows/(1+d.IntN(2)) {
			// Either side, or both, may have points alone.
			x.shapes[side] = append(x.shapes[side], d.shape([]int{9, 1}[seed>>side&1]))
		}
		x.shapes[side][d.IntN(len(x.shapes[side]))] = geom.Geometry{}
	}
	return x, d
}

// memoized spares the oracle's slow overlays.
func (x *trial) memoized(holds func(g, h geom.Geometry) (bool, error)) func(l, r int) bool {
	known := map[[2]int]bool{}
	return func(l, r int) bool {
		verdict, ok := known[[2]int{l, r}]
		if !ok && x.distances[l][r] == 0 {
			var err error
			if verdict, err = holds(x.shapes[0][l], x.shapes[1][r]); err != nil {
				x.Fatal(err)
			}
			known[[2]int{l, r}] = verdict
		}
		return verdict
	}
}

func TestPlaneAgreesWithNestedLoop(t *testing.T) {
	for seed := range uint64(4) {
		x, _ := newTrial(t, seed, 48)
		x.tables = [2]*tenon.Table{tableOf("l", "EPSG:3857", x.shapes[0]), tableOf("r", "EPSG:3857", x.shapes[1])}
		x.measure(func(l, r int) float64 {
			d, _ := geom.Distance(x.shapes[0][l], x.shapes[1][r])
			return d
		}, 1e-12)
		x.checkDistances()
		x.checkCondition("st_intersects(l.geometry, r.geometry)", func(l, r int) bool { return geom.Intersects(x.shapes[0][l], x.shapes[1][r]) })
		within, contains := x.memoized(geom.Within), x.memoized(geom.Contains)
		x.checkCondition("st_within(l.geometry, r.geometry)", within)
		x.checkCondition("st_contains(l.geometry, r.geometry) = true", contains)
		x.checkCondition("not st_within(r.geometry, l.geometry)", func(l, r int) bool { return !contains(l, r) })
	}
}

func TestSphereAgreesWithNestedLoop(t *testing.T) {
	for _, seed := range []uint64{0, 4, 5, 7, 8, 10} {
		x, d := newTrial(t, seed, 20)
		x.unit = 50_000
		// The shapes lie round Greenwich, on the antimeridian with longitudes of either sign, or close to a pole.
		place := [...]struct{ west, south, width, height float64 }{{-3, 48, 0.5, 0.5}, {176, -5, 0.5, 0.5}, {150, 82, 4, 0.25}}[seed/4]
		var stored [2][]geom.Geometry
		for side, shapes := range x.shapes {
			for row, shape := range shapes {
				dx, dy := d.Float64(), d.Float64()
				shapes[row] = shape.TransformXY(func(p geom.XY) geom.XY {
					return geom.XY{X: place.west + (p.X+dx)*place.width, Y: place.south + (p.Y+dy)*place.height}
				})
				turn := geom.XY{X: -360 * float64(d.IntN(2)*int(seed/4%2))}
				stored[side] = append(stored[side], shapes[row].TransformXY(turn.Add))
			}
		}
		x.tables = [2]*tenon.Table{tableOf("l", "EPSG:4326", stored[0]), tableOf("r", "OGC:CRS84", stored[1])}
		x.measure(func(l, r int) float64 { return metres(x.shapes[0][l], x.shapes[1][r]) }, 0.1)
		x.checkDistances()
	}
}

// This has rows enough for an index to be built in parts, and piles of them at single points.
func TestLargeIndex(t *testing.T) {
	x, d := &trial{T: t, unit: 1}, drawer{rand.New(rand.NewPCG(1, 2)), 150}
	for side, rows := range []int{12, 15_000} {
		for row := range rows {
			d.size = []int{150, 1}[row%2]
			x.shapes[side] = append(x.shapes[side], d.shape(1))
		}
		x.tables[side] = tableOf("lr"[side:side+1], "", x.shapes[side])
	}
	for l, g := range x.shapes[0] {
		x.distances = append(x.distances, nil)
		for _, h := range x.shapes[1] {
			p, _ := g.MustAsPoint().XY()
			q, _ := h.MustAsPoint().XY()
			x.distances[l] = append(x.distances[l], math.Sqrt(p.Sub(q).Dot(p.Sub(q))))
		}
	}
	x.checkCondition(distance+" <= 5", func(l, r int) bool { return x.distances[l][r] <= 5 })
	x.check("nearest with a filter", func(_, r int) bool { return r%50 == 1 }, nearest(3, false),
		tenon.ParseNearest(distance), tenon.KeepNearest(3), tenon.ParseWhere("(r.r + 0 * l.l) % 50 = 1"))
	x.checkCondition(distance+" <= 30 and (r.r + l.l) % 40 = 0", func(l, r int) bool { return x.distances[l][r] <= 30 && (l+r)%40 == 0 })
	x.check("nearest with ties", func(_, _ int) bool { return true }, nearest(5, true), tenon.ParseNearest(distance), tenon.KeepNearest(5), tenon.KeepTies())
}

func TestPreparedShapesCountAgainstMemory(t *testing.T) {
	ring := make([]float64, 0, 8002)
	for i := range cap(ring) / 2 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i%4000) / 4000)
		ring = append(ring, cos, sin)
	}
	circle := geom.NewPolygon([]geom.LineString{geom.NewLineString(geom.NewSequence(ring, geom.DimXY))}).AsGeometry()
	// The circles take a fifth of the limit, and more than all of it once they are prepared.
	left, right := tableOf("l", "EPSG:4326", []geom.Geometry{geom.XY{}.AsPoint().AsGeometry()}), tableOf("r", "EPSG:4326", slices.Repeat([]geom.Geometry{circle}, 200))
	_, report, err := left.Join(right, tenon.ParseWhere(distance+" < 1"), tenon.SelectRight(tenon.ColumnNameIsIn("r"))).Records(t.Context(), tenon.Memory(64_000_000))
	if err != nil || report.Rows != 200 || !strings.Contains(fmt.Sprint(report.Method), "not fit") {
		t.Errorf("got %+v, %v", report, err)
	}
}
