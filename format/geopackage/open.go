package geopackage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/ioutil"
	"github.com/ncruces/go-sqlite3/vfs/readervfs"

	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A database is a GeoPackage that is open for reading.
type database struct {
	*sqlite3.Conn
	alias string
}

// openDatabase makes no file beside the GeoPackage, unless another program has it open with changes in a log.
func openDatabase(ctx context.Context, file *input.File) (*database, error) {
	random, err := file.Random()
	if err != nil {
		return nil, err
	}
	db := &database{alias: rand.Text()}
	readervfs.Create(db.alias, ioutil.NewSizeReaderAt(random))
	if log, statErr := os.Stat(file.Path + "-wal"); file.Path != "" && statErr == nil && log.Size() > 0 {
		db.Conn, err = sqlite3.OpenFlags(file.Path, sqlite3.OPEN_READONLY)
	} else {
		db.Conn, err = sqlite3.OpenFlags("file:"+db.alias+"?vfs=reader", sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	}
	if err != nil {
		readervfs.Delete(db.alias)
		return nil, err
	}
	db.SetInterrupt(ctx)
	return db, nil
}

// Close ends the reading.
func (db *database) Close() error {
	defer readervfs.Delete(db.alias)
	return db.Conn.Close()
}

// layers lists the layers whose type is like pattern.
func (db *database) layers(pattern string) (names []string, _ error) {
	rows, err := query(db.Conn, "SELECT table_name FROM gpkg_contents WHERE data_type LIKE ?", pattern)
	if err != nil {
		return nil, fmt.Errorf("it is damaged, or is not a GeoPackage: %w", err)
	}
	return slices.Concat(rows...), nil
}

// tables lists the layers, and any other table or view that is not the format's own bookkeeping.
func (db *database) tables() ([]string, error) {
	names, err := db.layers("%")
	if err != nil {
		return nil, err
	}
	rows, err := query(db.Conn, `SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')
		AND name NOT GLOB 'gpkg_*' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'rtree_*'
		AND lower(name) NOT IN (SELECT lower(table_name) FROM gpkg_contents)`)
	return append(names, slices.Concat(rows...)...), err
}

func (db *database) chooseLayer(wanted string) (string, error) {
	names, err := db.layers("features")
	if err != nil {
		return "", err
	}
	if wanted != "" || len(names) == 0 {
		tables, err := db.layers("attributes")
		if names = append(names, tables...); err != nil {
			return "", err
		}
	}
	switch at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }); {
	case at >= 0:
		return names[at], nil
	case len(names) == 0:
		return "", errors.New("it has no layer of features or attributes")
	case wanted != "":
		return "", fault.Request("it has no layer %q: its layers are %s", wanted, columns.List(names))
	case len(names) > 1:
		return "", fault.Request("it has the layers %s: choose one with --layer", columns.List(names))
	}
	return names[0], nil
}

type reader struct {
	key string // the integer primary key, if there is one
	*database
	described table.Description
	layer     string
	// stored has the name in the file of each column.
	stored []string
}

func open(ctx context.Context, file *input.File, options format.ReadOptions) (format.Reader, error) {
	db, err := openDatabase(ctx, file)
	if err != nil {
		return nil, input.Describe(file.Name, err)
	}
	r := &reader{database: db, described: table.Description{Name: file.Name, Bytes: file.Size()}}
	if r.layer, err = db.chooseLayer(options.Layer); err == nil {
		err = r.describe()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", file.Name, err), db.Close())
	}
	return r, nil
}

func (r *reader) describe() error {
	geometry, crs, err := r.geometryColumn()
	if err != nil {
		return err
	}
	rows, err := query(r.Conn, "SELECT name, upper(type), pk, max(pk) OVER () FROM pragma_table_xinfo(?) ORDER BY cid", r.layer)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return fmt.Errorf("the layer %q is listed, but its table is gone", r.layer)
	}
	var id *table.Field
	var attributes []table.Field
	idName := r.findKey(rows)
	for _, row := range rows {
		switch field := fieldOf(row[0], row[1]); {
		case field.Name == idName && r.key != "":
			if idName == r.key {
				field.Metadata = arrow.NewMetadata([]string{nameKey}, []string{field.Name})
			}
			id, r.stored = &field, slices.Insert(r.stored, 0, field.Name)
		case (r.key == "" || field.Name != r.key) && !strings.EqualFold(field.Name, geometry):
			attributes, r.stored = append(attributes, field), append(r.stored, field.Name)
		}
	}
	fields := geo.Features(id, attributes, geo.Space{CRS: crs})
	if last := &fields[len(fields)-1]; geometry == "" {
		fields = fields[:len(fields)-1]
		for i := len(fields) - len(attributes); i < len(fields); i++ {
			fields[i].Name = r.stored[i]
		}
	} else {
		last.Metadata = value.WithMetadata(value.WithMetadata(last.Metadata, nameKey, geometry), layerKey, r.layer)
		r.stored = append(r.stored, geometry)
	}
	r.described.Schema.Fields = fields
	return nil
}

// standInPrefix starts the name of a key that only numbers the rows, and is followed by that of the column with their ids.
const standInPrefix = "fid_for_"

// findKey notes the layer's integer key, given its columns, and returns the name of the column that has the feature ids.
func (r *reader) findKey(columns [][]string) (idName string) {
	for _, column := range columns {
		if column[1] == "INTEGER" && column[2] == "1" && column[3] == "1" {
			r.key = column[0]
		}
	}
	for _, column := range columns {
		if r.key == standInPrefix+column[0] {
			return column[0]
		}
	}
	return r.key
}

// geometryColumn returns no name for a layer of attributes.
func (r *reader) geometryColumn() (name string, _ geo.CRS, _ error) {
	if layers, err := r.layers("features"); err != nil || !slices.Contains(layers, r.layer) {
		return "", geo.CRS{}, err
	}
	rows, err := query(r.Conn, `SELECT column_name, srs_id, organization, organization_coordsys_id, definition
		FROM gpkg_geometry_columns LEFT JOIN gpkg_spatial_ref_sys USING (srs_id) WHERE table_name = ? COLLATE NOCASE`, r.layer)
	if err != nil || len(rows) == 0 {
		return "", geo.CRS{}, err
	}
	name, system, definition := rows[0][0], rows[0][1], rows[0][4]
	if coded := geo.ParseCRS(rows[0][2] + ":" + rows[0][3]); coded.IsDefined() {
		return name, coded, nil
	}
	// Only an extension has this column, for a system that the older WKT cannot express.
	if newer, err := query(r.Conn, "SELECT definition_12_063 FROM gpkg_spatial_ref_sys WHERE srs_id = ?", system); err == nil && len(newer) > 0 && definition == undefined {
		definition = newer[0][0]
	}
	// GDAL writes an unknown system as a local one of this name.
	if definition == undefined || strings.Contains(definition, `["Undefined SRS"`) {
		definition = ""
	}
	return name, geo.ParseCRS(definition), nil
}

// fieldOf returns a column by its declared type. Dates and times are text in the file, and stay that until a format needs a type.
func fieldOf(name, declared string) table.Field {
	field := table.TextField(name, table.Typed)
	field.Metadata = arrow.NewMetadata([]string{declaredKey}, []string{declared})
	switch base, _, _ := strings.Cut(declared, "("); strings.TrimSpace(base) {
	case "BOOLEAN":
		field.Type = arrow.FixedWidthTypes.Boolean
	case "TINYINT", "SMALLINT":
		field.Type = arrow.PrimitiveTypes.Int16
	case "MEDIUMINT":
		field.Type = arrow.PrimitiveTypes.Int32
	case "INT", "INTEGER", "BIGINT":
		field.Type = arrow.PrimitiveTypes.Int64
	case "FLOAT", "DOUBLE", "REAL":
		field.Type = arrow.PrimitiveTypes.Float64
	case "BLOB":
		field.Type = arrow.BinaryTypes.Binary
	case "TEXT", "VARCHAR":
	default:
		field.Typing = table.Inferred
	}
	return field
}

func (r *reader) Describe() table.Description { return r.described }

func (*reader) Notes() format.Notes { return format.Notes{} }
