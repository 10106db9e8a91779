package catalog

import (
	"bytes"
	"fmt"

	"github.com/tenon/tenon/internal/fault"
)

// The containers that people often take for tables, named by their usual extensions.
const (
	zipArchive       = ".zip"
	compoundDocument = ".xls"
	sqliteDatabase   = ".gpkg"
)

// containerOf recognises files that would otherwise be read as text and fail with a message about encodings.
func containerOf(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return zipArchive
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")):
		return compoundDocument
	case bytes.HasPrefix(head, []byte("SQLite format 3\x00")):
		return sqliteDatabase
	}
	return ""
}

// remedyFor says what to do about an extension that no format of the catalog has, if it is a well-known one.
func remedyFor(extension string) string {
	switch extension {
	case ".xlsx":
		return `this program has no xlsx format: import "github.com/tenon/tenon/format/xlsx" and pass tenon.Using(xlsx.Format)`
	case ".gpkg":
		return `this program has no GeoPackage format: import "github.com/tenon/tenon/format/geopackage" and pass tenon.Using(geopackage.Format)`
	case ".xls", ".xlsb", ".xlsm", ".ods", ".numbers":
		return extension + " workbooks are not supported: use .xlsx or CSV"
	case zipArchive:
		return "zip archives are not supported: unzip the table, or compress it with gzip or zstd"
	}
	return foreignRemedy(extension)
}

// foreignRemedy is remedyFor the extensions that, unlike .xls, nobody gives to plain CSV.
func foreignRemedy(extension string) string {
	switch extension {
	case ".dbf":
		return "a .dbf file is used only as part of a Shapefile: name the .shp, or convert the table to CSV"
	case ".geojsons":
		return `GeoJSON text sequences are not supported: use .geojsonl, which is the same without record separators (tr -d '\036' removes them)`
	case ".bz2", ".xz", ".lz4", ".7z", ".rar":
		return extension + " archives are not supported: unpack the table, or compress it with gzip or zstd"
	case ".avro", ".orc", ".fgb", ".sav", ".dta", ".sas7bdat", ".rds":
		return extension + " files are not supported: use Parquet or CSV"
	}
	return ""
}

// refusal explains why a container cannot be read.
func refusal(path, extension, container string) error {
	if extension == ".xlsm" {
		extension = ".xlsx" // that format reads it, but cannot write it
	}
	if remedy := remedyFor(extension); remedy != "" {
		return fault.Request("%s: %s", path, remedy)
	}
	if container == sqliteDatabase {
		return fmt.Errorf("%s is an SQLite database, not text: if it is a GeoPackage, pass --from gpkg", path)
	}
	if container == zipArchive {
		return fmt.Errorf("%s is a zip archive, not text: unzip it or, if it is a workbook, pass --from xlsx", path)
	}
	return fault.Request("%s: %s", path, remedyFor(container))
}
