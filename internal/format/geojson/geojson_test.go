package geojson

import (
	stdjson "encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/input"
)

// rewritten reads text in chunks of step bytes and writes it again.
func rewritten(t *testing.T, text string, step int) (string, error) {
	file := input.FromReader(t.Context(), "in.geojson", strings.NewReader(text), "")
	file.Threads = 3
	r, err := openInSteps(t.Context(), file, int64(step))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = flow.Do(t.Context(), flow.Settings{Threads: 3, Switches: flow.Switches{BatchRows: 3}}, func(run *flow.Run) error {
		return write(run, &out, format.NewSource(r, format.Declared{}), format.WriteOptions{})
	})
	return out.String(), err
}

var sampleGeometries = []string{
	`{"type":"Point","coordinates":[1.5,-2]}`,
	`{"type":"MultiPoint","coordinates":[[1,2,3,4],[5,6,7]]}`,
	`{"type":"MultiPolygon","coordinates":[[[[0,0],[1,0],[1,1],[0,0]]],[]]}`,
	`{"type":"GeometryCollection","geometries":[{"type":"Point","coordinates":[]},{"type":"LineString","coordinates":[[1,2,3],[4,5,6]]}]}`,
}

func decoded(t *testing.T, text string) (v any) {
	d := stdjson.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	if err := d.Decode(&v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

func TestAnyChunkingKeepsTheDocument(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 60 {
		features := make([]string, random.IntN(30))
		for i := range features {
			features[i] = fmt.Sprintf(`{"type":"Feature",%s"geometry":%s,"properties":{"a":%s}%s}`, pick(``, `"id":1.0,`, `"id":"é",`),
				pick(append(sampleGeometries, `null`, `{"note":"}","type":"Point","coordinates":[1,2]}`)...),
				pick(`1.50`, `null`, `"},{\"type\":\"Feature\"}"`, `[{"type":"Feature"},{"type":"Feature"}]`, `"`+strings.Repeat("é", overhang)+`"`), pick(``, `,"title":null`))
		}
		text := `{"features":[` + strings.Join(features, pick(",", " ,\r\n")) + `],"type":"FeatureCollection","bbox":[1,2,3,4]}`
		got, err := rewritten(t, text, 1+len(text)/(1+random.IntN(40)))
		if err != nil || !reflect.DeepEqual(decoded(t, got), decoded(t, text)) {
			t.Fatalf("%.2000s\nbecame %.2000s, %v", text, got, err)
		}
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	const opening = `{"type":"FeatureCollection","features":[` + "\n" + `{"type":"Feature"},` + "\n"
	for rest, want := range map[string]string{
		`{"type":"Feature"}`: "cut short", `{"type":"Feature"}]`: "cut short", `{"type":"Point"}]}`: "expected a Feature", `]}`: "expected an object",
		`{"type":"Feature"}]} {}`: "more text follows", "{\"properties\":{\"a\":\"\xff\"}}]}": "UTF-8", `{"id":1,"id":2}]}`: "two members",
	} {
		for _, step := range []int{7, 1000} {
			if _, err := rewritten(t, opening+rest, step); err == nil || !strings.Contains(err.Error(), "line 3: ") || !strings.Contains(err.Error(), want) {
				t.Errorf("%q in steps of %d: %v, want %q", rest, step, err, want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, geometry := range sampleGeometries {
		f.Add(`{"features":[{"id":1,"properties":{"a":1},"geometry":`+geometry+`},{"type":"Feature","b":2}],"crs":null}`, uint8(20))
	}
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		whole, wholeErr := rewritten(t, text, chunkBytes)
		if got, err := rewritten(t, text, 1+int(step)); got != whole || (err == nil) != (wholeErr == nil) ||
			utf8.ValidString(text) && fmt.Sprint(err) != fmt.Sprint(wholeErr) { // a bad byte may be met before or after another fault
			t.Fatalf("in chunks: %s, %v\nwhole: %s, %v", got, err, whole, wholeErr)
		}
	})
}

func TestGeometrySurvivesWKB(t *testing.T) {
	for _, text := range sampleGeometries {
		var e encoder
		if err := decode(&e.Shape, []byte(text)); err != nil || e.DecodeWKB(e.AppendWKB(nil)) != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if e.object(); string(e.out) != text {
			t.Errorf("%s became %s, %v", text, e.out, e.err)
		}
	}
}

func FuzzGeometry(f *testing.F) {
	for _, text := range sampleGeometries {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var shape geo.Shape
		if stdjson.Valid(text) && decode(&shape, text) == nil {
			if err := shape.DecodeWKB(shape.AppendWKB(nil)); err != nil {
				t.Fatal(err)
			}
		}
	})
}
