package geopackage

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

func (wr *writer) prepareInsert() (err error) {
	var names []string
	for _, c := range wr.columns {
		names = append(names, identifier(c.name))
	}
	if wr.idsAreKeys {
		names[len(names)-1] = identifier(wr.keyName)
	}
	if err := wr.insert.Close(); err != nil {
		return err
	}
	// FAIL, since without a journal a statement cannot be undone.
	wr.insert, _, err = wr.db.Prepare("INSERT OR FAIL INTO " + identifier(wr.name) + " (" + strings.Join(names, ", ") + ") VALUES (?" + strings.Repeat(", ?", len(names)-1) + ")")
	return err
}

// consume readies a batch in parallel, and inserts it in turn.
func (wr *writer) consume(w *flow.Worker, batch table.Batch) error {
	if batch.Rows == 0 {
		return nil
	}
	a := w.Arena()
	defer w.Release(a)
	vectors, err := vector.ForceAll(a, batch.Vectors)
	if err != nil {
		return err
	}
	shapes, ready := census{box: geo.NoBox()}, make([]cells, len(vectors))
	for i, c := range wr.columns {
		if c.Index == wr.Geometry {
			if vectors[i], err = wr.blobs(a, vectors[i], batch.Locate, &shapes); err != nil {
				return err
			}
		}
		ready[i], err = cellsOf(a, vectors[i], c.As.Type, c.stored)
		if bad, ok := errors.AsType[*value.CellError](err); ok {
			why := fmt.Errorf("%w, so a GeoPackage cannot hold it unless --type %s=text makes it text", err, c.As.Name)
			ready[i] = cells{unfit: features.InRow(batch.Locate(bad.Row), why), missing: slices.Repeat([]bool{true}, batch.Rows)}
		} else if err != nil {
			return err
		}
		if ready[i].hasNaN() {
			wr.Warn(fmt.Sprintf("a GeoPackage has no NaN, so those in %q were written as missing", c.As.Name))
		}
	}
	return w.InTurn(batch.More, func() error {
		wr.census.merge(shapes)
		for i, c := range wr.columns {
			if why := ready[i].unfit; why != nil {
				if err := wr.unfit.Add(c.Index, why); err != nil {
					return err
				}
			}
		}
		for row := range batch.Rows {
			if err := wr.insertRow(ready, row); err != nil {
				return err
			}
		}
		return nil
	})
}

func (wr *writer) blobs(a *mem.Arena, v vector.Vector, locate func(int) table.Place, shapes *census) (vector.Vector, error) {
	var blob []byte
	out := vector.NewTextBuilder(a, v.Len())
	err := features.EachShape(a, v, wr.columns[0].As, locate, func(shape *geo.Shape, _ []byte) error {
		if shape == nil {
			out.EndMissing()
			return nil
		}
		box := shape.Bounds()
		shapes.add(shape, box)
		blob = shape.AppendWKB(appendHeader(blob[:0], shape, box, wr.system))
		out.Add(blob)
		return nil
	})
	return out.Text, err
}

func (wr *writer) insertRow(ready []cells, row int) error {
	if ids := &ready[len(ready)-1]; !wr.idsAreKeys || !ids.isMissing(row) && ids.integers[row] >= 0 {
		for i := range ready {
			if err := ready[i].bind(wr.insert, i+1, row); err != nil {
				return err
			}
		}
		if err := wr.insert.Exec(); err == nil || !errors.Is(err, sqlite3.CONSTRAINT_PRIMARYKEY) {
			return err
		}
	}
	if err := wr.demoteIDs(); err != nil {
		return err
	}
	return wr.insertRow(ready, row)
}

// demoteIDs moves the ids to a column of their own, and lets SQLite number the further rows.
func (wr *writer) demoteIDs() error {
	id := wr.columns[len(wr.columns)-1]
	wr.idsAreKeys = false
	wr.Warn(fmt.Sprintf("feature ids repeat, or some are missing or negative, so they were written as the column %q", id.name))
	layer, name := identifier(wr.name), identifier(id.name)
	if err := wr.db.Exec("ALTER TABLE " + layer + " ADD COLUMN " + name + " " + id.declared + "; UPDATE " + layer + " SET " + name + " = " + identifier(wr.keyName)); err != nil {
		return err
	}
	return wr.prepareInsert()
}
