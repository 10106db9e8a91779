package geopackage

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/geo"
)

// setUp makes the tables of an empty GeoPackage 1.2, whose application id spells GPKG. A failed file is thrown away, so it needs no journal.
const setUp = `
PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;
PRAGMA application_id = 0x47504B47; PRAGMA user_version = 10200;
BEGIN;
CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT NOT NULL,
	organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE, description TEXT DEFAULT '',
	last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')), min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE,
	srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));
CREATE TABLE gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name), column_name TEXT NOT NULL,
	geometry_type_name TEXT NOT NULL, srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id), z TINYINT NOT NULL, m TINYINT NOT NULL,
	PRIMARY KEY (table_name, column_name));
CREATE TABLE gpkg_extensions (table_name TEXT, column_name TEXT, extension_name TEXT NOT NULL, definition TEXT NOT NULL, scope TEXT NOT NULL,
	UNIQUE (table_name, column_name, extension_name));
INSERT INTO gpkg_spatial_ref_sys VALUES
	('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL), ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL);`

const (
	undefined = "undefined"
	anyKind   = "GEOMETRY"
	// The ids of an unknown coordinate system, and of one without a code.
	noSystem  = -1
	ownSystem = 100000
)

// addSystem lists a coordinate system, and returns its id.
func (wr *writer) addSystem(crs geo.CRS) (int32, error) {
	if !crs.IsKnown() {
		return noSystem, nil
	}
	authority, number, _ := strings.Cut(crs.Code(), ":")
	id, err := strconv.ParseInt(number, 10, 32)
	if err != nil && crs.WKT() == "" {
		return 0, fault.Request("a GeoPackage states its coordinate system by a code or as WKT, and there is neither for %s: declare one with --crs", crs)
	}
	if err != nil {
		authority, id = "NONE", ownSystem
	}
	_, err = query(wr.db, "INSERT OR REPLACE INTO gpkg_spatial_ref_sys VALUES (?1, ?2, ?3, ?2, ?4, NULL)",
		crs.String(), strconv.FormatInt(id, 10), authority, cmp.Or(crs.WKT(), undefined))
	return int32(id), err
}

// A census sums up a layer's shapes.
type census struct {
	box geo.Box
	// kinds, partKinds and dims have a bit for each that occurs.
	kinds, partKinds, dims uint32
}

func (c *census) add(shape *geo.Shape, box geo.Box) {
	c.merge(census{box: box, kinds: 1 << shape.Parts[0].Kind, dims: 1 << shape.Parts[0].Dims})
	for _, p := range shape.Parts {
		c.partKinds |= 1 << p.Kind
	}
}

func (c *census) merge(other census) {
	*c = census{c.box.Union(other.box), c.kinds | other.kinds, c.partKinds | other.partKinds, c.dims | other.dims}
}

func typeName(kind geo.Kind) string { return strings.ToUpper(kind.String()) }

func (c *census) typeName() string {
	for kind := geo.Point; c.kinds>>kind != 0; kind++ {
		if c.kinds == 1<<kind {
			return typeName(kind)
		}
	}
	return anyKind
}

// presence returns 0, 1 or 2 if a dimension is forbidden, required or optional. Readers expect the last for mixed kinds.
func (c *census) presence(dimension geo.Dims) string {
	switch with := c.dims & (1<<dimension | 1<<geo.ZM); {
	case with == 0:
		return "0"
	case with == c.dims && c.typeName() != anyKind:
		return "1"
	}
	return "2"
}

// register lists the layer once its rows are in.
func (wr *writer) register() (err error) {
	run := func(sql string, parameters ...string) {
		if err == nil {
			_, err = query(wr.db, sql, append([]string{wr.name}, parameters...)...)
		}
	}
	if wr.Geometry < 0 {
		run("INSERT INTO gpkg_contents (table_name, data_type, identifier) VALUES (?1, 'attributes', ?1)")
		return err
	}
	c, system := &wr.census, fmt.Sprint(wr.system)
	run("INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?1, 'features', ?1, ?2)", system)
	if b := c.box; b.IsFinite() {
		run("UPDATE gpkg_contents SET min_x = ?2, min_y = ?3, max_x = ?4, max_y = ?5 WHERE table_name = ?1",
			fmt.Sprint(b.MinX), fmt.Sprint(b.MinY), fmt.Sprint(b.MaxX), fmt.Sprint(b.MaxY))
	}
	run("INSERT INTO gpkg_geometry_columns VALUES (?, ?, ?, ?, ?, ?)", wr.geometryName, c.typeName(), system, c.presence(geo.Z), c.presence(geo.M))
	for kind := geo.Collection + 1; c.partKinds>>kind != 0; kind++ {
		if c.partKinds&(1<<kind) != 0 {
			run("INSERT INTO gpkg_extensions VALUES (?, ?, ?, 'http://www.geopackage.org/spec120/#extension_geometry_types', 'read-write')",
				wr.geometryName, "gpkg_geom_"+typeName(kind))
		}
	}
	// The column's declared type has to name the kind of shape, which was not known when the table was made. It changes nothing that is stored.
	if err == nil {
		err = wr.db.Exec("PRAGMA writable_schema = ON")
	}
	run("UPDATE sqlite_schema SET sql = ?2 WHERE type = 'table' AND name = ?1", wr.createTable(c.typeName()))
	return err
}
