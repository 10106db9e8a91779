package geopackage

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/geo"
)

// edited writes a layer called sites, and changes it with sql. The connection stays open, as an editor's would.
func edited(t *testing.T, sql string) (string, *sqlite3.Conn) {
	path := filepath.Join(t.TempDir(), "sites.gpkg")
	sites := tenon.Read("in.csv", strings.NewReader("fid,n,geometry\nx,1,POINT ZM (1 2 3 4)\ny,2,\n"), tenon.CRS("EPSG:3857"))
	if _, err := sites.WriteFile(t.Context(), path, tenon.Using(Format)); err != nil {
		t.Fatal(err)
	}
	db, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	if err := db.Exec("PRAGMA foreign_keys = OFF;" + sql); err != nil {
		t.Fatal(err)
	}
	return path, db
}

func asCSV(t *testing.T, path string, options ...tenon.ReadOption) string {
	var out strings.Builder
	if _, err := tenon.Open(path, options...).Write(t.Context(), &out, tenon.Using(Format)); err != nil {
		return err.Error()
	}
	return out.String()
}

func TestEditedFiles(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT 1": "id,fid,n,geometry\n1,x,1,POINT ZM (1 2 3 4)\n2,y,2,\n",
		"PRAGMA journal_mode = WAL; UPDATE sites SET n = 7":                              "2,y,7,\n",
		"UPDATE sites SET n = 1.5 WHERE n = 2":                                           `row 2, column "n": "1.5" is not of the column's type, INTEGER`,
		"UPDATE sites SET geom = x'0102'":                                                "not a GeoPackage geometry",
		"INSERT INTO gpkg_contents (table_name, data_type) VALUES ('roads', 'features')": "choose one with --layer",
		"DROP TABLE gpkg_contents":                                                       "is not a GeoPackage",
	} {
		if path, _ := edited(t, sql); !strings.Contains(asCSV(t, path), want) {
			t.Errorf("after %s: got %q, want %q", sql, asCSV(t, path), want)
		}
	}
}

func TestDeclaredTypesAndTimesAreKept(t *testing.T) {
	path, db := edited(t, `ALTER TABLE sites ADD COLUMN "a""t" DATETIME; ALTER TABLE sites ADD COLUMN code TEXT(5); ALTER TABLE sites ADD COLUMN raw BLOB;
		UPDATE sites SET "a""t" = '2024-01-02T03:04:05.000+02:00', code = '', raw = x''`)
	const everything = `SELECT (SELECT group_concat(name || type) FROM pragma_table_info('sites')), "a""t", quote(code), quote(raw), hex(geom) FROM sites`
	copied := filepath.Join(t.TempDir(), "copy.gpkg")
	if _, err := tenon.Open(path).WriteFile(t.Context(), copied, tenon.Using(Format)); err != nil {
		t.Fatal(err)
	}
	other, err := sqlite3.Open(copied)
	if err != nil {
		t.Fatal(err)
	}
	want, wantErr := query(db, everything)
	got, err := query(other, everything)
	if err := errors.Join(wantErr, err, other.Close()); err != nil || !slices.Equal(slices.Concat(got...), slices.Concat(want...)) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestOtherLayersAreNotLost(t *testing.T) {
	for _, sql := range []string{"INSERT INTO gpkg_contents (table_name, data_type) VALUES ('aerial', 'tiles')", "CREATE TABLE aerial (unlisted)"} {
		path, _ := edited(t, sql)
		if _, err := tenon.Open(path).WriteFile(t.Context(), path, tenon.Using(Format)); err == nil || !strings.Contains(err.Error(), `"aerial"`) {
			t.Errorf("replacing the file after %s: %v", sql, err)
		}
	}
}

func TestIDThatIsNoKeyAmongMany(t *testing.T) {
	const rows = 400
	for at, odd := range map[int]string{0: "-1", 1: "0", 100: "7", 170: "3", 200: "null", rows - 1: "5"} {
		var features, want strings.Builder
		for row := range rows {
			id := strconv.Itoa(row)
			if row == at {
				id = odd
			}
			fmt.Fprintf(&features, `{"type":"Feature","id":%s,"properties":{"n":%d},"geometry":null}`+"\n", id, row)
			fmt.Fprintf(&want, "%s,%d,\n", strings.TrimSuffix(id, "null"), row)
		}
		path := filepath.Join(t.TempDir(), "out.gpkg")
		if _, err := tenon.Read("in.geojson", strings.NewReader(features.String())).WriteFile(t.Context(), path, tenon.Using(Format)); err != nil {
			t.Fatal(err)
		}
		if got := asCSV(t, path); got != "id,n,geometry\n"+want.String() {
			t.Errorf("with the id %s in row %d: got\n%.300s", odd, at, got)
		}
	}
}

func FuzzBlob(f *testing.F) {
	var shape geo.Shape
	if err := shape.DecodeText([]byte("LINESTRING (1 2, 3 4)")); err != nil {
		f.Fatal(err)
	}
	f.Add(shape.AppendWKB(appendHeader(nil, &shape, shape.Bounds(), 4326)))
	f.Fuzz(func(t *testing.T, blob []byte) {
		wkb, err := wkbOf(blob)
		if err != nil || shape.DecodeWKB(wkb) != nil {
			return
		}
		if again, err := wkbOf(append(appendHeader(nil, &shape, shape.Bounds(), 0), wkb...)); err != nil || !bytes.Equal(again, wkb) {
			t.Errorf("%x became %x, %v", wkb, again, err)
		}
	})
}
