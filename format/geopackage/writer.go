package geopackage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
)

// A writer fills a temporary database, which is then copied out.
type writer struct {
	features.Layer
	format.WriteOptions
	name, keyName, geometryName string
	// columns are the geometry if there is one, the attributes, and last the ids if they are integers.
	columns []column
	system  int32

	// Only the worker that has the turn uses these.
	db *sqlite3.Conn
	// inserts are for one row, and for a group.
	inserts [2]insert
	// idsAreKeys holds until an id is missing or repeats. From then on they are an attribute.
	idsAreKeys bool
	census     census
	unfit      features.Unfit
}

type column struct {
	table.Column
	name, declared string
	stored         arrow.DataType
}

func write(run *flow.Run, out io.Writer, source table.Source, options format.WriteOptions) error {
	wr := &writer{Layer: features.LayerOf(source, options), WriteOptions: options, census: census{box: geo.NoBox()}}
	if err := wr.plan(run); err != nil {
		return err
	}
	if err := wr.checkReplacement(run, out); err != nil {
		return err
	}
	file, err := os.CreateTemp(run.TempDir, "tenon-*")
	if err != nil {
		return fmt.Errorf("cannot make a temporary file (choose a folder with --temp-dir): %w", err)
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if wr.db, err = sqlite3.OpenFlags(file.Name(), sqlite3.OPEN_READWRITE); err != nil {
		return err
	}
	_ = os.Remove(file.Name()) // without a name the file goes with the process, however that ends
	if err := cmp.Or(wr.fill(run), wr.closeInserts(), wr.db.Close()); err != nil {
		return err
	}
	_, err = io.CopyBuffer(out, struct{ io.Reader }{file}, make([]byte, 1<<20))
	return err
}

// checkReplacement refuses to lose another layer, or to pull a file from under a program that is editing it.
func (wr *writer) checkReplacement(run *flow.Run, out io.Writer) error {
	if wr.Files == nil {
		return nil
	}
	logs := []string{wr.Path + "-wal", wr.Path + "-shm", wr.Path + "-journal"}
	for _, log := range logs {
		wr.Files.Remove(log)
	}
	if _, isGuarded := out.(catalog.Replacement); !isGuarded {
		return nil
	}
	file, err := input.Open(run.Context, wr.Path, run.TempDir)
	if err != nil {
		return err
	}
	defer file.Close()
	if head, err := file.Peek(100); err != nil || !strings.HasPrefix(string(head), "SQLite") {
		return err
	}
	if log, err := os.Stat(logs[0]); err == nil && log.Size() > 0 {
		return fault.Request("%s has changes in %s, so another program may have it open: close that, or pass --overwrite", wr.Path, logs[0])
	}
	db, err := openDatabase(run.Context, file)
	if err != nil {
		return input.Describe(wr.Path, err)
	}
	defer db.Close()
	layers, err := db.tables()
	if err != nil {
		return fault.Request("%s: %w; --overwrite replaces it", wr.Path, err)
	}
	if others := slices.DeleteFunc(layers, func(name string) bool { return name == wr.name }); len(others) > 0 {
		return fault.Request("%s holds other layers, %s, which would be lost: write to another file, or pass --overwrite", wr.Path, columns.List(others))
	}
	return nil
}

func (wr *writer) plan(run *flow.Run) error {
	described := wr.Describe().Schema
	settled, err := table.Settle(run, wr.Layer)
	if err != nil {
		return err
	}
	wr.unfit = features.Unfit{Fields: settled.Fields, Remedy: "leave it out, or write Parquet"}
	var geometry, id []column
	for i, field := range settled.Fields {
		if keptType(described.Fields[i]) != "" {
			field = described.Fields[i]
		}
		c := column{Column: table.Column{Index: i, As: field}, name: field.Name, declared: declaredType(field)}
		switch c.stored = fieldOf("", c.declared).Type; {
		case i == wr.Geometry:
			geometry, wr.name, wr.geometryName = []column{c}, metadata(field, layerKey), metadata(field, nameKey)
		case i == wr.ID && arrow.IsInteger(c.stored.ID()):
			id, wr.keyName, wr.idsAreKeys = []column{c}, metadata(field, nameKey), true
		case len(wr.columns) == maxColumns:
			if err := wr.unfit.Add(i, fmt.Errorf("a GeoPackage's layer has at most %d columns", maxColumns)); err != nil {
				return fault.Request("%w", err)
			}
		default:
			wr.columns = append(wr.columns, c)
		}
	}
	attributes := len(wr.columns)
	wr.columns = append(wr.columns, id...)
	wr.chooseNames(attributes)
	if wr.columns = append(geometry, wr.columns...); wr.Geometry >= 0 {
		wr.columns[0].name = wr.geometryName
	}
	return nil
}

// chooseNames lets the attributes keep theirs where SQLite, which ignores case, can tell them apart.
func (wr *writer) chooseNames(attributes int) {
	var wanted []string
	for _, c := range wr.columns[:attributes] {
		wanted = append(wanted, c.name)
	}
	names := features.Names(append(wanted, cmp.Or(wr.keyName, "fid"), cmp.Or(wr.geometryName, "geom"), geo.IDName), math.MaxInt)
	if renames := features.Renames(wanted, names[:attributes]); renames != "" {
		wr.Warn("a GeoPackage's names differ in more than case, so wrote " + renames)
	}
	wr.keyName, wr.geometryName = names[attributes], names[attributes+1]
	for i, name := range slices.Delete(names, attributes, attributes+2)[:len(wr.columns)] {
		if wr.columns[i].name = name; wr.columns[i].Index == wr.ID && !wr.idsAreKeys {
			wr.keyName = standInPrefix + name
		}
	}
	wr.name = cmp.Or(wr.name, strings.TrimSuffix(filepath.Base(wr.Path), filepath.Ext(filepath.Base(wr.Path))), "features")
	if folded := strings.ToLower(wr.name); strings.HasPrefix(folded, "gpkg_") || strings.HasPrefix(folded, "sqlite_") {
		wr.name = "layer_" + wr.name
	}
}

func (wr *writer) createTable(geometryType string) string {
	definitions := []string{identifier(wr.keyName) + " INTEGER PRIMARY KEY NOT NULL"}
	for i, c := range wr.columns {
		if c.Index == wr.Geometry {
			c.declared = geometryType
		}
		if !wr.unfit.Has(c.Index) && (!wr.idsAreKeys || i < len(wr.columns)-1) {
			definitions = append(definitions, identifier(c.name)+" "+c.declared)
		}
	}
	return "CREATE TABLE " + identifier(wr.name) + " (" + strings.Join(definitions, ", ") + ")"
}

func (wr *writer) fill(run *flow.Run) (err error) {
	if err := wr.db.Exec(setUp + wr.createTable(anyKind)); err != nil {
		return err
	}
	_, requiredErr := wr.addSystem(geo.WGS84())
	wr.system, err = wr.addSystem(wr.Space.CRS)
	if err := errors.Join(requiredErr, err, wr.prepareInsert()); err != nil {
		return err
	}
	var scan table.Scan
	for _, c := range wr.columns {
		scan.Wants = append(scan.Wants, table.Values(c.Index, c.As))
	}
	if err := wr.Scan(run, scan, wr.consume); err != nil {
		return err
	}
	if err := wr.dropUnfit(); err != nil {
		return err
	}
	if err := wr.register(); err != nil {
		return err
	}
	return wr.db.Exec("COMMIT")
}

func (wr *writer) dropUnfit() error {
	wr.unfit.Warn(wr.Warn)
	for _, c := range wr.columns {
		if wr.unfit.Has(c.Index) {
			if err := wr.db.Exec("ALTER TABLE " + identifier(wr.name) + " DROP COLUMN " + identifier(c.name)); err != nil {
				return err
			}
		}
	}
	return nil
}
