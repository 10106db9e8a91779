// Package geojson reads and writes a GeoJSON FeatureCollection.
//
// As with JSON, a file is read twice and in parallel: a survey checks it and
// finds its columns (survey.go), and each scan finds the wanted ones (reader.go).
// Geometry is parsed only for a consumer that wants WKB, and goes to GeoJSON as the text it was.
package geojson

import (
	"bytes"
	stdjson "encoding/json"
	"errors"

	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/geo"
)

// Format is GeoJSON.
var Format = format.Format{Name: "geojson", Extensions: []string{".geojson"}, Claims: claims, IsText: true, HasGeometry: true, Open: open, Write: write}

// Lines is GeoJSON with one feature on each line, and no collection round them.
var Lines = format.Format{Name: "geojsonl", Extensions: []string{".geojsonl"}, IsText: true, HasGeometry: true, Open: open, Write: writeLines}

// membersKey holds, in the geometry's metadata, an object of what the collection had beside its type and features.
const membersKey = "tenon:geojson"

// errFound ends a walk over an object's members.
var errFound = errors.New("found the member")

// claims recognises a collection that is named .json.
func claims(head []byte) bool {
	head = bytes.TrimPrefix(head, []byte("\uFEFF"))
	_, err := json.Members(head, json.SkipSpace(head, 0), func(name []byte, at int) (int, error) {
		if string(name) == "type" && bytes.HasPrefix(head[at:], []byte(`"FeatureCollection"`)) ||
			string(name) == "features" && bytes.Contains(head[at:], []byte(`"coordinates"`)) && bytes.Contains(head[at:], []byte(`"properties"`)) {
			return at, errFound
		}
		return json.SkipValue(head, at)
	})
	return errors.Is(err, errFound)
}

// crsOf reads the member that GeoJSON had for a coordinate system before RFC 7946, and that many programs still write.
func crsOf(member []byte) geo.CRS {
	var crs struct {
		Type       string
		Properties struct {
			Name, Href string
			Code       stdjson.Number
		}
	}
	if member == nil {
		return geo.WGS84()
	}
	if stdjson.Unmarshal(member, &crs) != nil {
		return geo.CRSFromJSON(member)
	}
	return geo.ParseCRS(crs.Properties.Name + crs.Properties.Href + string(crs.Properties.Code))
}

// eachMember is json.Members for an object that has been checked, with the text of each member and of its value.
func eachMember(object []byte, visit func(name, member, value []byte)) {
	start := 0
	_, _ = json.Members(object, 0, func(name []byte, at int) (int, error) {
		end, err := json.SkipValue(object, at)
		visit(name, object[start+bytes.IndexByte(object[start:], '"'):end], object[at:end])
		start = end
		return end, err
	})
}
