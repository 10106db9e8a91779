package shapefile

import (
	"bytes"
	"cmp"
	"io"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/table"
)

// shapes has each WKT with what a Shapefile makes of it, where that differs.
var shapes = map[string]string{
	"POINT (1 2)": "", "POINT EMPTY": "", "POINT M (1 2 3)": "", "POINT Z (1 2 3)": "", "MULTIPOINT ZM ((1 2 3 4), (5 6 7 NaN))": "",
	"MULTILINESTRING M ((1 2 3, 4 5 6), (7 8 9, 1 2 3))": "", "MULTILINESTRING ((1 2, 3 4))": "LINESTRING (1 2, 3 4)",
	"POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 8 4, 8 1, 5 1))": "POLYGON ((0 0, 9 9, 9 0, 0 0), (5 1, 8 1, 8 4, 5 1))",
	// An island with a pond, in a lake.
	"MULTIPOLYGON (((3 3, 3 7, 7 7, 7 3, 3 3), (4 4, 5 4, 5 5, 4 4)), ((0 0, 0 9, 9 9, 9 0, 0 0), (1 1, 8 1, 8 8, 1 8, 1 1)))": "",
}

func recordOf(t testing.TB, wkt string) []byte {
	var shape geo.Shape
	var o outline
	if err := cmp.Or(shape.DecodeText([]byte(wkt)), o.trace(&shape)); err != nil {
		t.Fatal(err)
	}
	c := o.census()
	record := c.appendRecord(nil, &o)
	if want := c.shpBytes() - headerBytes - entryBytes; int64(len(record)) != want {
		t.Errorf("%s takes %d bytes, but the header counts %d", wkt, len(record), want)
	}
	return record
}

func TestShapesSurvive(t *testing.T) {
	for wkt, want := range shapes {
		var d decoder
		if err := d.decode(recordOf(t, wkt)); err != nil || string(d.AppendWKT(nil)) != cmp.Or(want, wkt) {
			t.Errorf("%s became %s, %v", wkt, d.AppendWKT(nil), err)
		}
	}
}

func FuzzShape(f *testing.F) {
	for wkt := range shapes {
		f.Add(recordOf(f, wkt))
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		var d decoder
		if d.decode(record) == nil && len(d.Parts) > 0 {
			if err := d.DecodeWKB(d.AppendWKB(nil)); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestLongNumbersAreNotRounded(t *testing.T) {
	double, integer := dbfField{kind: 'N', width: 24, decimals: 15}, dbfField{kind: 'N', width: 20}
	for cell, want := range map[string]bool{"889953.000000000000000": true, "83.645129999999995": true, "0.30000000000000004": true, "1234567.123456789012345": false} {
		if double.fits([]byte(cell)) != want {
			t.Errorf("%s fits a double: %v", cell, !want)
		}
	}
	if !integer.fits([]byte("-9223372036854775808")) || integer.fits([]byte("9223372036854775808")) {
		t.Error("the limits of an integer are wrong")
	}
}

func TestCodePages(t *testing.T) {
	for name, want := range map[string]string{"ISO-8859-1": "é", "88591": "é", "ANSI 1251\r\n": "й", "CP1252": "é", "437": "Θ", "8859_5": "щ"} {
		e, err := encodingNamed(name)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := toUTF8([]byte{0xe9}, e.NewDecoder()); string(got) != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}

func FuzzTable(f *testing.F) {
	number := newAttribute(table.Field{Field: arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64}})
	f.Add(number.appendPadded(append(dbfHeaderOf([]attribute{number}, 1), ' '), []byte("12")))
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := readDBFHeader(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		if err != nil || h.records == 0 {
			return
		}
		for _, field := range h.fields {
			if cell := field.cell(data[h.start+(h.records-1)*h.recordBytes:]); !field.fits(cell) && len(cell) <= doubleWidth {
				t.Errorf("the short cell %q does not fit", cell)
			}
		}
	})
}
