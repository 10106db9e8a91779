package shapefile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spool"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// staleExtensions are the indexes and descriptions that other programs keep beside a Shapefile.
var staleExtensions = []string{".qix", ".sbn", ".sbx", ".fbn", ".fbx", ".ain", ".aih", ".ixs", ".mxs", ".idm", ".ind", ".qpj"}

// A writer sets the rows aside, since the headers need the type of all shapes and the width of every field.
type writer struct {
	features.Layer
	format.WriteOptions
	// fields are the attributes and then, if there is one, the geometry.
	fields []table.Field
	blank  []attribute
	types  []arrow.DataType // of a block: the attributes and the geometry
	spool  *spool.File

	// Only the worker that has the turn changes these.
	attributes    []attribute
	census        census
	blocks        []spool.Block
	shp, shx, dbf io.Writer
	shpBytes      int64
	written       uint32
}

func write(run *flow.Run, out io.Writer, source table.Source, options format.WriteOptions) (err error) {
	if options.Files == nil {
		return fault.Request("a Shapefile is several files, so it needs a name: write it with -o FILE.shp")
	}
	wr := &writer{Layer: features.LayerOf(source, options.Warn), WriteOptions: options, spool: spool.NewFile(run.TempDir), shp: out}
	defer func() { err = errors.Join(err, wr.spool.Close()) }()
	if err := wr.createSiblings(); err != nil {
		return err
	}
	wants, err := wr.plan(run)
	if err != nil {
		return err
	}
	if err := wr.Scan(run, table.Scan{Wants: wants}, wr.setAside); err != nil {
		return err
	}
	if err := wr.writeHeaders(); err != nil {
		return err
	}
	if err := run.Ranges(len(wr.blocks), 1, wr.writeBlock); err != nil {
		return err
	}
	const endOfFile = "\x1a"
	_, err = io.WriteString(wr.dbf, endOfFile)
	return err
}

func (wr *writer) createSiblings() (err error) {
	crs := wr.Space.CRS
	if crs.IsKnown() && crs.ESRI() == "" {
		return fault.Request("a Shapefile states its coordinate system as WKT, and there is none for %s: declare the system by its code or WKT with --crs", crs)
	}
	create := func(extension, text string) (file io.Writer) {
		if err == nil {
			file, err = wr.Files.Create(sibling(wr.Path, extension))
		}
		if err == nil {
			_, err = io.WriteString(file, text)
		}
		return file
	}
	wr.shx, wr.dbf = create(".shx", ""), create(".dbf", "")
	if create(".cpg", "UTF-8"); crs.IsKnown() {
		create(".prj", crs.ESRI())
	} else {
		wr.Files.Remove(sibling(wr.Path, ".prj"))
	}
	for _, extension := range staleExtensions {
		wr.Files.Remove(sibling(wr.Path, extension))
	}
	return err
}

func (wr *writer) plan(run *flow.Run) (wants []table.Want, _ error) {
	schema, err := table.Settle(run, wr.Layer)
	if err != nil {
		return nil, err
	}
	for i, field := range schema.Fields {
		if i == wr.Geometry {
			continue
		}
		if err := holds(field, table.Schema{Fields: schema.Fields[:len(wants)+1]}); err != nil {
			return nil, fault.Request("cannot write the column %q: %w; leave it out, or write a GeoPackage", field.Name, err)
		}
		wants, wr.fields, wr.blank = append(wants, table.Values(i, field)), append(wr.fields, field), append(wr.blank, newAttribute(field))
	}
	wanted := table.Schema{Fields: wr.fields}.Names()
	names := features.Names(wanted, maxNameBytes)
	if renames := features.Renames(wanted, names); renames != "" {
		wr.Warn("a Shapefile's names have at most 10 bytes and differ in more than case, so wrote " + renames)
	}
	for i, name := range names {
		wr.blank[i].name = name
	}
	wr.attributes, wr.types = slices.Clone(wr.blank), slices.Repeat([]arrow.DataType{arrow.BinaryTypes.Binary}, len(names)+1)
	if wr.Geometry >= 0 {
		wants, wr.fields = append(wants, table.Values(wr.Geometry, schema.Fields[wr.Geometry])), append(wr.fields, schema.Fields[wr.Geometry])
	}
	return wants, nil
}

func (wr *writer) setAside(w *flow.Worker, batch table.Batch) error {
	if batch.Rows == 0 {
		return nil
	}
	a := w.Arena()
	defer w.Release(a)
	vectors, err := vector.ForceAll(a, batch.Vectors)
	if err != nil {
		return err
	}
	attributes := slices.Clone(wr.blank)
	for i := range attributes {
		if vectors[i], err = spell(a, &attributes[i], wr.fields[i], vectors[i], batch.Locate); err != nil {
			return err
		}
	}
	shapes := census{nulls: int64(batch.Rows)}
	if wr.Geometry < 0 {
		vectors = append(vectors, vector.Repeat(a, nil, batch.Rows))
	} else if shapes, err = wr.survey(a, &vectors[len(attributes)], batch.Locate); err != nil {
		return err
	}
	block, err := wr.spool.Write(a, vectors, wr.types)
	if err != nil {
		return err
	}
	return w.InTurn(batch.More, func() error {
		for i := range attributes {
			if err := wr.attributes[i].widen(attributes[i]); err != nil {
				return unwritable(batch.Locate(0), wr.fields[i], err)
			}
		}
		wr.blocks = append(wr.blocks, block)
		return wr.census.merge(shapes)
	})
}

func unwritable(place table.Place, field table.Field, err error) error {
	return fmt.Errorf("%s: cannot write the column %q: %w; leave it out, or write a GeoPackage", place, field.Name, err)
}

func spell(a *mem.Arena, at *attribute, field table.Field, v vector.Vector, locate func(int) table.Place) (_ vector.Vector, err error) {
	var cell []byte
	values, cells := value.Format(a, v, field.Type), vector.NewTextBuilder(a, v.Len())
	for row := range values.Len() {
		if cell = cell[:0]; !values.IsMissing(row) {
			if cell, err = at.appendCell(cell, values.At(row)); err != nil {
				return nil, unwritable(locate(row), field, err)
			}
		}
		cells.Add(cell)
	}
	return cells.Text, nil
}

func (wr *writer) survey(a *mem.Arena, geometry *vector.Vector, locate func(int) table.Place) (c census, err error) {
	var o outline
	*geometry = features.Cells(a, *geometry)
	err = features.EachShape(a, *geometry, wr.fields[len(wr.blank)], locate, func(shape *geo.Shape, _ []byte) error {
		if err := o.trace(shape); err != nil {
			return err
		}
		return c.merge(o.census())
	})
	return c, err
}

func (wr *writer) writeHeaders() error {
	c, records := &wr.census, wr.census.nulls+wr.census.shapes
	if c.shpBytes()/2 > math.MaxInt32 {
		return errors.New("the shapes are over a Shapefile's limit of 4 GB: write a GeoPackage or Parquet")
	}
	if c.hasFlat && c.dims&geo.Z != 0 {
		wr.Warn("a Shapefile's shapes all have a Z or none has, so those without one got a Z of 0")
	}
	for i, at := range wr.attributes {
		if at.losesSpaces {
			wr.Warn(fmt.Sprintf("a Shapefile pads text with spaces, so empty text and spaces at the end of %q will not be read back", wr.fields[i].Name))
		}
	}
	wr.shpBytes = headerBytes
	return wr.put(c.header(c.shpBytes()), c.header(headerBytes+records*entryBytes), dbfHeaderOf(wr.attributes, records))
}

func (wr *writer) put(shp, shx, dbf []byte) error {
	_, shpErr := wr.shp.Write(shp)
	_, shxErr := wr.shx.Write(shx)
	_, dbfErr := wr.dbf.Write(dbf)
	return errors.Join(shpErr, shxErr, dbfErr)
}

func (wr *writer) writeBlock(w *flow.Worker, block, _ int) error {
	a := w.Arena()
	defer w.Release(a)
	vectors, err := wr.spool.Read(a, wr.blocks[block], wr.types)
	if err != nil {
		return err
	}
	columns := make([]vector.Text, len(vectors))
	for i, v := range vectors {
		columns[i] = vector.ToText(a, v)
	}
	var shp, dbf []byte
	var o outline
	noPlace := func(int) table.Place { return table.Place{} } // every shape was checked before it was set aside
	err = features.EachShape(a, vectors[len(wr.attributes)], geo.Field(geo.Space{}), noPlace, func(shape *geo.Shape, _ []byte) error {
		err, start := o.trace(shape), len(shp)
		shp = wr.census.appendRecord(append(shp, make([]byte, entryBytes)...), &o)
		big.PutUint32(shp[start+4:], uint32(len(shp)-start-entryBytes)/2)
		return err
	})
	if err != nil {
		return err
	}
	for row := range columns[0].Len() {
		dbf = append(dbf, ' ')
		for i := range wr.attributes {
			dbf = wr.attributes[i].appendPadded(dbf, columns[i].At(row))
		}
	}
	return w.InTurn(false, func() error { return wr.put(shp, wr.number(shp), dbf) })
}

// number gives some records their numbers, and returns their entries in the .shx.
func (wr *writer) number(records []byte) (entries []byte) {
	for len(records) > 0 {
		wr.written++
		big.PutUint32(records, wr.written)
		entries = append(big.AppendUint32(entries, uint32(wr.shpBytes/2)), records[4:entryBytes]...)
		size := entryBytes + 2*int64(big.Uint32(records[4:]))
		records, wr.shpBytes = records[size:], wr.shpBytes+size
	}
	return entries
}
