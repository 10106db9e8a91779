package shapefile

import (
	"cmp"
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
	fields []table.Field
	blank  []attribute
	types  []arrow.DataType // of a block: the attributes and the geometry
	spool  *spool.File

	// Only the worker that has the turn changes these.
	attributes    []attribute
	unfit         features.Unfit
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
	wr := &writer{Layer: features.LayerOf(source, options), WriteOptions: options, spool: spool.NewFile(run.TempDir), shp: out}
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
	wr.nameAttributes()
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
	wr.fields, wr.unfit = schema.Fields, features.Unfit{Fields: schema.Fields, Remedy: "leave it out, or write a GeoPackage"}
	for i, field := range schema.Fields {
		if i == wr.Geometry {
			continue
		}
		if why := holds(field, len(wants)); why == nil {
			at := newAttribute(field)
			at.column, at.slot = i, len(wants)
			wants, wr.blank = append(wants, table.Values(i, field)), append(wr.blank, at)
		} else if err := wr.unfit.Add(i, why); err != nil {
			return nil, fault.Request("%w", err)
		}
	}
	wr.attributes, wr.types = slices.Clone(wr.blank), slices.Repeat([]arrow.DataType{arrow.BinaryTypes.Binary}, len(wants)+1)
	if wr.Geometry >= 0 {
		wants = append(wants, table.Values(wr.Geometry, schema.Fields[wr.Geometry]))
	}
	return wants, nil
}

// nameAttributes drops those that are skipped, and gives the rest names that fit. That of the ids gives way to any other.
func (wr *writer) nameAttributes() {
	wr.unfit.Warn(wr.Warn)
	wr.attributes = slices.DeleteFunc(wr.attributes, func(at attribute) bool { return wr.unfit.Has(at.column) })
	var order []*attribute
	var wanted []string
	for _, isID := range []bool{false, true} {
		for i, at := range wr.attributes {
			if at.isID == isID {
				order, wanted = append(order, &wr.attributes[i]), append(wanted, at.name)
			}
		}
	}
	names := features.Names(wanted, maxNameBytes)
	if renames := features.Renames(wanted, names); renames != "" {
		wr.Warn("a Shapefile's names have at most 10 bytes and differ in more than case, so wrote " + renames)
	}
	for i, name := range names {
		order[i].name = name
	}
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
	for i, at := range attributes {
		vectors[i] = attributes[i].spell(a, vectors[i], wr.fields[at.column].Type, batch.Locate)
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
		for i, at := range attributes {
			if why := cmp.Or(at.unfit, wr.attributes[i].widen(at)); why != nil {
				if err := wr.unfit.Add(at.column, why); err != nil {
					return err
				}
			}
		}
		wr.blocks = append(wr.blocks, block)
		return wr.census.merge(shapes)
	})
}

// spell returns a column's cells without padding, or none if one is unfit.
func (at *attribute) spell(a *mem.Arena, v vector.Vector, t arrow.DataType, locate func(int) table.Place) vector.Vector {
	var cell []byte
	var err error
	values, cells := value.Format(a, v, t), vector.NewTextBuilder(a, v.Len())
	for row := range values.Len() {
		if cell = cell[:0]; !values.IsMissing(row) {
			if cell, err = at.appendCell(cell, values.At(row)); err != nil {
				at.unfit = features.InRow(locate(row), err)
				return vector.Repeat(a, nil, v.Len())
			}
		}
		cells.Add(cell)
	}
	return cells.Text
}

func (wr *writer) survey(a *mem.Arena, geometry *vector.Vector, locate func(int) table.Place) (c census, err error) {
	var o outline
	*geometry = features.Cells(a, *geometry)
	err = features.EachShape(a, *geometry, wr.fields[wr.Geometry], locate, func(shape *geo.Shape, _ []byte) error {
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
	for _, at := range wr.attributes {
		if at.losesSpaces {
			wr.Warn(fmt.Sprintf("a Shapefile pads text with spaces, so empty text and spaces at the end of %q will not be read back", wr.fields[at.column].Name))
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
	err = features.EachShape(a, vectors[len(wr.blank)], geo.Field(geo.Space{}), noPlace, func(shape *geo.Shape, _ []byte) error {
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
			dbf = wr.attributes[i].appendPadded(dbf, columns[wr.attributes[i].slot].At(row))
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
