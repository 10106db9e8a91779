package spatial

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/vector"
)

func geometryOf(wkb []byte) Geometry {
	return Geometry{Column: NewColumn(vector.Text{Data: wkb, Spans: []kernel.Span{kernel.NewSpan(0, len(wkb))}})}
}

func parse(t *testing.T, wkt string) Geometry {
	t.Helper()
	wkb, err := (&Checker{Metric: Plane, IsText: true}).Plain([]byte(wkt))
	if err != nil {
		t.Fatal(wkt, err)
	}
	return geometryOf(wkb)
}

func TestOrientationIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	less := func(x, y float64) *big.Rat {
		return new(big.Rat).Sub(new(big.Rat).SetFloat64(x), new(big.Rat).SetFloat64(y))
	}
	for range 5000 {
		a, b, share := point{random.NormFloat64() * 1e6, random.Float64()}, point{random.Float64(), random.NormFloat64() * 1e3}, float64(random.IntN(9))/4
		c := point{a.x + (b.x-a.x)*share, a.y + (b.y-a.y)*share}
		want := new(big.Rat).Mul(less(a.x, c.x), less(b.y, c.y)).Cmp(new(big.Rat).Mul(less(a.y, c.y), less(b.x, c.x)))
		if got := cmp.Compare(orientation(a, b, c), 0); got != want {
			t.Fatalf("%v %v %v: got %d, want %d", a, b, c, got, want)
		}
	}
}

func TestWithinAtTheEdge(t *testing.T) {
	const square, bowTie = "POLYGON((0 0,1 0,1 1,0 1,0 0))", "POLYGON((0 0,4 4,4 0,0 4,0 0))"
	var tester Tester
	for _, c := range []struct {
		inner, outer string
		want         bool
	}{
		{"POINT(0.9999999999999999 0.9999999999999999)", square, true},
		{"POINT(1e-20 1e-20)", square, true},
		{"POINT(1 1)", square, false},
		{"LINESTRING(0 0,1 0)", square, false},
		{square, square, true},
		{"POINT(1 2)", bowTie, true},
		{"POINT(2 1)", bowTie, false},
		{"POLYGON((1 1,8 1,8 8,1 8,1 1))", "POLYGON((0 0,9 0,9 9,0 9,0 0),(4 4,5 4,5 5,4 4))", false},
	} {
		if got, err := tester.Within(parse(t, c.inner), parse(t, c.outer)); got != c.want || err != nil {
			t.Errorf("%s in %s: got %t, %v", c.inner, c.outer, got, err)
		}
	}
	if _, err := tester.Within(parse(t, "LINESTRING(0 2,1 2)"), parse(t, bowTie)); err == nil {
		t.Error("a line that touches a bow tie was decided")
	}
}

func TestSeamsOfTheSphere(t *testing.T) {
	const (
		arctic  = "POLYGON((-180 80,180 80,180 90,-180 90,-180 80))"
		tropics = "POLYGON((-180 -20,180 -20,180 20,-180 20,-180 -20))"
		wide    = "POLYGON((170 -5,-170 -5,-170 5,170 5,170 -5))"
		north   = "POLYGON((-80 40,80 40,80 50,-80 50,-80 40))"
		pacific = "POLYGON((170 -5,190 -5,190 5,170 5,170 -5))"
	)
	var tester Tester
	for _, c := range []struct {
		a, b    string
		degrees float64
	}{
		{"POINT(179.5 0)", "POINT(-179.5 0)", 1}, {"POINT(180 7)", "POINT(-180 7)", 0}, {"POINT(359 0)", "POINT(1 0)", 2},
		{"POINT(0 90)", "POINT(77 90)", 0}, {"POINT(0 89)", "POINT(180 89)", 2}, {"POINT(0 0)", "POINT(180 0)", 180},
		{"POINT(180 1)", "LINESTRING(179 0,181 0)", 1}, {"POINT(180 0)", "LINESTRING(179 0,-179 0)", 1},
		{"POINT(90 89)", "LINESTRING(0 80,180 80)", 9}, {"POINT(1 0)", "LINESTRING(0 -90,0 90)", 1},
		{"LINESTRING(0 80,180 80)", "LINESTRING(90 85,-90 85)", 5}, {"LINESTRING(30 1,30 2)", "LINESTRING(30 3,30 4)", 1},
		{"LINESTRING(170 40,190 50)", "LINESTRING(-175 40,-175 60)", 0},
		{"POINT(33 89)", arctic, 0}, {"POINT(0 90)", arctic, 0}, {"POINT(90 70)", arctic, 10}, {"POINT(0 -89)", arctic, 169},
		{"POINT(0 0)", wide, 0}, {"POINT(180 0)", wide, 10}, {"POINT(0 8)", wide, 3},
		{"POINT(0 41)", north, 0}, {"POINT(3 39.999)", north, 0.001}, {"POINT(7 78)", north, 28}, {north, arctic, 30},
		{"POINT(10 0)", tropics, 0}, {"POINT(10 30)", tropics, 10},
		{"POINT(180 0)", pacific, 0}, {"POINT(-175 0)", pacific, 0}, {"POINT(160 0)", pacific, 10},
	} {
		a, b := parse(t, c.a), parse(t, c.b)
		got := tester.Distance(Sphere, a, b)
		if want := c.degrees * degree * earthRadius; !(math.Abs(got-want) <= min(want, 0.1)) {
			t.Errorf("from %s to %s: got %v, want %v", c.a, c.b, got, want)
		}
		requireBounded(t, Sphere, a, b)
	}
}

// requireBounded checks what an index relies on: boxes are no further apart than their shapes, in either order.
func requireBounded(t *testing.T, m Metric, a, b Geometry) {
	var tester Tester
	distance, first, second := tester.Distance(m, a, b), tester.bounds(m, a), tester.bounds(m, b)
	if gap := math.Sqrt(first.gap(&second)); !(gap <= m.padded(m.straight(distance))) || distance != tester.Distance(m, b, a) {
		t.Errorf("%x and %x are %v apart, and their boxes %v", a.wkb(), b.wkb(), distance, gap)
	}
}

func FuzzPair(f *testing.F) {
	var shape geo.Shape
	wkb := func(wkt string) []byte {
		if err := shape.DecodeText([]byte(wkt)); err != nil {
			f.Fatal(err)
		}
		return shape.AppendWKB(nil)
	}
	f.Add(wkb("POINT Z(1 2 3)"), wkb("MULTIPOLYGON(((0 0,4 0,0 4,0 0)),EMPTY)"))
	f.Add(wkb("LINESTRING(179 0,-179 80)"), wkb("GEOMETRYCOLLECTION(POINT EMPTY,POLYGON((0 80,120 80,-120 80,0 80)))"))
	f.Fuzz(func(t *testing.T, x, y []byte) {
		for _, m := range []Metric{Plane, Sphere} {
			first, err := (&Checker{Metric: m}).Plain(x)
			second, other := (&Checker{Metric: m}).Plain(y)
			if err != nil || other != nil {
				return
			}
			var tester Tester
			a, b := geometryOf(first), geometryOf(second)
			requireBounded(t, m, a, b)
			if within, _ := tester.Within(a, b); within && !tester.Intersects(b, a) {
				t.Error("one is within the other, but they do not intersect")
			}
		}
	})
}

func TestArcStraysNoFurtherThanStated(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		from, share := point{720*random.Float64() - 360, 180*random.Float64() - 90}, math.Pow(random.Float64(), 4)
		to := point{from.x + share*(720*random.Float64()-360-from.x), from.y + share*(180*random.Float64()-90-from.y)}
		c := newCourse(from, to, onSphere(from), onSphere(to))
		for step := 1.0; step < 8; step++ {
			p := onSphere(point{from.x + (to.x-from.x)*step/8, from.y + (to.y-from.y)*step/8})
			if off := math.Sqrt(c.toPoint(p)); off > c.stray+16*sphereNoise {
				t.Fatalf("the edge from %v to %v is %v from its arc, and not within %v", from, to, off, c.stray)
			}
		}
	}
}
