package geo

import (
	"bytes"
	"encoding/hex"
	"testing"
)

var examples = []string{
	"POINT (1 2)", "POINT EMPTY", "POINT Z (1 2 3)", "POINT M (0.1 -0 1e+21)", "LINESTRING ZM (1 2 3 4, 5 6 7 NaN)",
	"POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 8 4, 8 1, 5 1))", "POLYGON Z EMPTY", "MULTIPOINT ((1 2), EMPTY)",
	"MULTILINESTRING ((1 2, 3 4), EMPTY)", "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), EMPTY)",
	"GEOMETRYCOLLECTION Z (POINT Z (1 2 3), GEOMETRYCOLLECTION Z EMPTY)", "TIN (((0 0, 1 0, 1 1, 0 0)))",
	"MULTISURFACE (CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (0 0, 1 1, 2 0), (2 0, 0 0))), ((0 0, 1 0, 1 1, 0 0)))",
}

func TestWKTSurvivesWKB(t *testing.T) {
	var s Shape
	for _, wkt := range examples {
		if err := s.DecodeText([]byte(wkt)); err != nil {
			t.Fatalf("%s: %v", wkt, err)
		}
		if err := s.DecodeWKB(s.AppendWKB(nil)); err != nil || string(s.AppendWKT(nil)) != wkt {
			t.Errorf("%s became %s, %v", wkt, s.AppendWKT(nil), err)
		}
	}
}

func TestOtherSpellings(t *testing.T) {
	for text, want := range map[string]string{
		" point(1 2 3) ": "POINT Z (1 2 3)", "SRID=4326;POINTM(1 2 3)": "POINT M (1 2 3)", "MULTIPOINT(1 2,3 4)": "MULTIPOINT ((1 2), (3 4))",
		"00000000013FF00000000000004000000000000000":                         "POINT (1 2)",
		"01010000A0E6100000000000000000F03F00000000000000400000000000000840": "POINT Z (1 2 3)",
		"POINT (1)": "", "POINT (1 2, 3 4)": "", "POLYGON ((1 2)": "", "POINT (1 2) x": "", "0101": "", "Paris": "",
	} {
		var s Shape
		got := ""
		if s.DecodeText([]byte(text)) == nil {
			got = string(s.AppendWKT(nil))
		}
		if got != want {
			t.Errorf("%q read as %q, want %q", text, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	var s Shape
	for _, wkt := range examples {
		f.Add([]byte(wkt))
		if s.DecodeText([]byte(wkt)) == nil {
			f.Add(s.AppendWKB(nil))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var s Shape
		if s.DecodeWKB(data) != nil && s.DecodeText(data) != nil {
			return
		}
		s.Bounds()
		if wkb := s.AppendWKB(nil); s.DecodeWKB(wkb) != nil {
			t.Fatalf("cannot read back %s", hex.EncodeToString(wkb))
		}
		wkt := s.AppendWKT(nil)
		if err := s.DecodeText(wkt); err != nil || !bytes.Equal(s.AppendWKT(nil), wkt) {
			t.Fatalf("%s became %s, %v", wkt, s.AppendWKT(nil), err)
		}
	})
}

const wgs84ESRI = `GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["Degree",0.017453292519943295]]`

func TestSpellingsOfOneSystemAreEqual(t *testing.T) {
	systems := []struct {
		isLonLat  bool
		spellings []string
	}{
		{true, []string{"EPSG:4326", "OGC:CRS84", "urn:ogc:def:crs:OGC:1.3:CRS84", "http://www.opengis.net/def/crs/EPSG/0/4326", "4326", "EPSG:4979", wgs84ESRI, WGS84().PROJJSON().Definition()}},
		{true, []string{"epsg:4269", ParseCRS("EPSG:4269").ESRI()}},
		{false, []string{"urn:ogc:def:crs:EPSG::27700", "srid:27700", ParseCRS("EPSG:27700").ESRI(), ParseCRS(ParseCRS("EPSG:27700").ESRI()).PROJJSON().Definition()}},
		{false, []string{"EPSG:32632", `PROJCRS["UTM 32",BASEGEOGCRS["WGS 84",ID["EPSG",4326]],ID["EPSG",32632]]`}},
		{false, []string{"EPSG:32633"}},
		{true, []string{`{"type":"GeographicCRS","name":"Mars"}`}},
		{false, []string{""}},
	}
	for i, system := range systems {
		for _, spelling := range system.spellings {
			c := SpaceOf(Field(Space{CRS: ParseCRS(spelling)})).CRS
			if c.IsLonLat() != system.isLonLat {
				t.Errorf("%s: IsLonLat is %v", c, c.IsLonLat())
			}
			for j, other := range systems {
				for _, otherSpelling := range other.spellings {
					if got := c.Equal(ParseCRS(otherSpelling)); got != (i == j) {
						t.Errorf("%.60s equals %.60s: %v", spelling, otherSpelling, got)
					}
				}
			}
		}
	}
	if got, want := ParseCRS(wgs84ESRI).String(), `EPSG:4326 ("GCS_WGS_1984")`; got != want {
		t.Errorf("named %s, want %s", got, want)
	}
}

func FuzzParseCRS(f *testing.F) {
	f.Add(wgs84ESRI)
	f.Add("urn:ogc:def:crs:EPSG::4326")
	f.Add("urn:ogc:def:crs:\vQ")
	f.Add(" \uFEFFx")
	f.Add(`{"type":"BoundCRS","source_crs":{"id":{"authority":"EPSG","code":4326}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if c := ParseCRS(text); !c.Equal(ParseCRS(c.Definition())) || ParseCRS(c.Definition()).IsLonLat() != c.IsLonLat() || c.String() == "" {
			t.Errorf("%q is not itself", text)
		}
	})
}
