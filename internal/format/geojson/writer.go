package geojson

import (
	stdjson "encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

const null = "null"

func write(run *flow.Run, out io.Writer, source table.Source, options format.WriteOptions) error {
	lines, err := newFeatureLines(run, features.LayerOf(source, options), "},")
	if err != nil {
		return err
	}
	elements := &json.Elements{Out: out, Opening: opening([]byte(lines.members), lines.Space.CRS)}
	if err := (format.Lines{}).Write(run, elements, lines); err != nil {
		return err
	}
	return elements.Finish("]}\n")
}

func writeLines(run *flow.Run, out io.Writer, source table.Source, options format.WriteOptions) error {
	layer := features.LayerOf(source, options)
	if crs := layer.Space.CRS; crs.IsKnown() && !crs.IsWGS84() {
		return fault.Request("GeoJSON lines are always in WGS 84, and the geometry is in %s: write a .geojson file, which can say so", crs)
	}
	lines, err := newFeatureLines(run, layer, "}")
	if err != nil {
		return err
	}
	return format.Lines{}.Write(run, out, lines)
}

func newFeatureLines(run *flow.Run, layer features.Layer, closing string) (*featureLines, error) {
	schema, err := table.Settle(run, layer)
	if err != nil {
		return nil, err
	}
	lines := &featureLines{Layer: layer, closing: closing}
	lines.wants[geometryWant].Speller, lines.wants[idWant].Speller, lines.wants[propertiesWant].Speller = geometrySpeller{}, idSpeller{}, json.Speller{}
	for i, name := range table.UniqueNames(schema.Names()) {
		field, want := schema.Fields[i], propertiesWant
		if field.Name, field.Type = name, json.KeepingMixtures(field.Field); i == layer.ID {
			want = idWant
		} else if i == layer.Geometry {
			want = geometryWant
			lines.members, _ = field.Metadata.GetValue(membersKey)
		}
		lines.wants[want].Columns = append(lines.wants[want].Columns, table.Column{Index: i, As: field})
	}
	return lines, nil
}

// opening returns the collection up to its first feature. The members keep their crs if that is still true.
func opening(members []byte, crs geo.CRS) string {
	text := `{"type":"FeatureCollection",`
	isStated := !crs.IsKnown() || crs.IsWGS84()
	eachMember(members, func(name, member, value []byte) {
		if string(name) == "crs" {
			if !crsOf(value).Equal(crs) {
				return
			}
			isStated = true
		}
		text += string(member) + ","
	})
	if !isStated {
		name := crs.Definition()
		if authority, number, found := strings.Cut(crs.Code(), ":"); found {
			name = "urn:ogc:def:crs:" + authority + "::" + number
		}
		quoted, _ := stdjson.Marshal(name) // any string has a form in JSON
		text += `"crs":{"type":"name","properties":{"name":` + string(quoted) + `}},`
	}
	return text + `"features":[`
}

// The geometry is wanted first, since a reader copies its text only for the first speller.
const (
	geometryWant = iota
	idWant
	propertiesWant
)

// featureLines is a layer whose every scan yields one vector: each feature as a line.
type featureLines struct {
	features.Layer
	wants [3]table.Want
	// closing ends a line, and members are those of the collection that the geometry came from.
	closing, members string
}

func (l *featureLines) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	scan.Wants = nil
	for _, want := range l.wants {
		if len(want.Columns) > 0 {
			scan.Wants = append(scan.Wants, want)
		}
	}
	return l.Layer.Scan(run, scan, func(w *flow.Worker, batch table.Batch) error {
		a := w.Arena()
		defer w.Release(a)
		fixed := func(text string) vector.Vector { return vector.Repeat(a, []byte(text), batch.Rows) }
		parts := [...]vector.Vector{geometryWant: fixed(null), idWant: fixed(""), propertiesWant: fixed("")}
		for i, want := range l.wants {
			if len(want.Columns) > 0 {
				parts[i], batch.Vectors = batch.Vectors[0], batch.Vectors[1:]
			}
		}
		batch.Vectors = []vector.Vector{vector.Concatenated(fixed(`{"type":"Feature",`), parts[idWant],
			fixed(`"properties":{`), parts[propertiesWant], fixed(`},"geometry":`), parts[geometryWant], fixed(l.closing))}
		return consume(w, batch)
	})
}

// idSpeller writes a feature's id as a member with a comma behind it, or nothing if it has none.
type idSpeller struct{}

func (idSpeller) Separator() byte { return 0 }
func (idSpeller) Verbatim() bool  { return false }

func (idSpeller) Spell(a *mem.Arena, fields []table.Field, columns []vector.Vector) (vector.Vector, error) {
	ids := json.Values(a, fields[0], columns[0])
	out := vector.NewTextBuilder(a, ids.Len())
	for row := range ids.Len() {
		if id := ids.At(row); string(id) != null {
			out.Data = append(append(append(out.Room(len(id)+len(`"id":,`)), `"id":`...), id...), ',')
		}
		out.End()
	}
	return out.Text, nil
}

// geometrySpeller writes a column of WKB as geometry objects.
type geometrySpeller struct{}

func (geometrySpeller) Separator() byte { return 0 }
func (geometrySpeller) Verbatim() bool  { return true }

func (geometrySpeller) Spell(a *mem.Arena, _ []table.Field, columns []vector.Vector) (vector.Vector, error) {
	var e encoder
	cells := features.Cells(a, columns[0])
	out := newGeometries(a, cells.Len())
	for row := range cells.Len() {
		if len(cells.At(row)) == 0 {
			out.Add([]byte(null))
			continue
		}
		if err := e.DecodeWKB(cells.At(row)); err != nil {
			return nil, fmt.Errorf("cannot write a geometry: %w", err)
		}
		e.out, e.next = e.out[:0], 0
		if e.object(); e.err != nil {
			return nil, fmt.Errorf("cannot write the geometry %.60q: %w; GeoPackage and Parquet can", e.AppendWKT(nil), e.err)
		}
		out.Add(e.out)
	}
	return out.finish(), nil
}

// geometries builds spelled geometry, whose blank is null.
type geometries struct{ vector.TextBuilder }

func newGeometries(a *mem.Arena, rows int) geometries {
	return geometries{vector.NewTextBuilder(a, rows+1)}
}

func (g *geometries) finish() vector.Text {
	g.Add([]byte(null))
	last := len(g.Spans) - 1
	return vector.Text{Data: g.Data, Spans: g.Spans[:last], Blank: g.Spans[last]}
}
