// Package geopackage reads and writes OGC GeoPackages. It is apart from package
// tenon because it brings SQLite with it. Pass it to a call that does work:
//
//	tenon.Open("roads.gpkg", tenon.Layer("bridges")).WriteFile(ctx, "bridges.gpkg", tenon.Using(geopackage.Format))
package geopackage

import (
	"bytes"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/table"
)

// Format is the GeoPackage, for tenon.Using.
var Format = format.Format{Name: "gpkg", Extensions: []string{".gpkg"}, Claims: claims, HasGeometry: true, HasLayers: true, Open: open, Write: write}

// What a GeoPackage says and a column cannot travels in the column's metadata, so that it is written as it was.
const (
	declaredKey = "tenon:gpkg_type"
	// nameKey is the name of the column of ids or of geometry.
	nameKey = "tenon:gpkg_name"
	// layerKey is on the column of geometry.
	layerKey = "tenon:gpkg_layer"
)

func metadata(field table.Field, key string) string {
	text, _ := field.Metadata.GetValue(key)
	return text
}

// claims recognises SQLite with the application id GPKG, or GP10 or GP11 from older versions.
func claims(head []byte) bool {
	const applicationID = 68
	return len(head) > applicationID && bytes.HasPrefix(head, []byte("SQLite format 3\x00")) && bytes.HasPrefix(head[applicationID:], []byte("GP"))
}

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// query runs a small statement with text for its parameters, and returns its rows as text.
func query(db *sqlite3.Conn, sql string, parameters ...string) (rows [][]string, err error) {
	statement, _, err := db.Prepare(sql)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	for i, parameter := range parameters {
		if err := statement.BindText(i+1, parameter); err != nil {
			return nil, err
		}
	}
	for statement.Step() {
		row := make([]string, statement.ColumnCount())
		for i := range row {
			row[i] = statement.ColumnText(i)
		}
		rows = append(rows, row)
	}
	return rows, statement.Err()
}
