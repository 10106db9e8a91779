package geopackage

import (
	"cmp"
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

// groupCells is about how many values one statement inserts, since starting one costs as much as a row.
const groupCells = 256

// An insert is a statement for so many rows.
type insert struct {
	*sqlite3.Stmt
	rows int
}

func (wr *writer) prepareInsert() (err error) {
	var names []string
	for _, c := range wr.columns {
		names = append(names, identifier(c.name))
	}
	if wr.idsAreKeys {
		names[len(names)-1] = identifier(wr.keyName)
	}
	if err := wr.closeInserts(); err != nil {
		return err
	}
	row := "(?" + strings.Repeat(", ?", len(names)-1) + ")"
	for i, rows := range [...]int{1, max(1, groupCells/len(names))} {
		// FAIL, since without a journal a statement cannot be undone.
		sql := "INSERT OR FAIL INTO " + identifier(wr.name) + " (" + strings.Join(names, ", ") + ") VALUES " + row + strings.Repeat(", "+row, rows-1)
		if wr.inserts[i].Stmt, _, err = wr.db.Prepare(sql); err != nil {
			return err
		}
		wr.inserts[i].rows = rows
	}
	return nil
}

func (wr *writer) closeInserts() error { return cmp.Or(wr.inserts[0].Close(), wr.inserts[1].Close()) }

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
		return wr.insertRows(ready, batch.Rows)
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

func (wr *writer) insertRows(ready []cells, rows int) error {
	for row := 0; row < rows; {
		end := rows
		if wr.idsAreKeys {
			end = ready[len(ready)-1].keysEnd(row)
		}
		var err error
		if row, err = wr.insertUpTo(ready, row, end); err != nil && !errors.Is(err, sqlite3.CONSTRAINT_PRIMARYKEY) {
			return err
		}
		if row < rows {
			if err := wr.demoteIDs(); err != nil {
				return err
			}
		}
	}
	return nil
}

// insertUpTo returns the first row that it did not insert.
func (wr *writer) insertUpTo(ready []cells, row, end int) (int, error) {
	for _, statement := range slices.Backward(wr.inserts[:]) {
		for ; row+statement.rows <= end; row += statement.rows {
			for n := range statement.rows {
				for i := range ready {
					if err := ready[i].bind(statement.Stmt, n*len(ready)+i+1, row+n); err != nil {
						return row, err
					}
				}
			}
			if err := statement.Exec(); err != nil {
				return row + int(wr.db.Changes()), err
			}
		}
	}
	return row, nil
}

// keysEnd returns the first row, from the given one on, whose id cannot be a key by itself.
func (c *cells) keysEnd(row int) int {
	for row < len(c.missing) && !c.missing[row] && c.integers[row] >= 0 {
		row++
	}
	return row
}

// demoteIDs moves the ids to a column of their own, and lets SQLite number the further rows.
func (wr *writer) demoteIDs() error {
	id := wr.columns[len(wr.columns)-1]
	wr.idsAreKeys = false
	wr.Warn(fmt.Sprintf("feature ids repeat, or some are missing or negative, so they were written as the column %q", id.name))
	alter, name, key := "ALTER TABLE "+identifier(wr.name), identifier(id.name), identifier(wr.keyName)
	wr.keyName = standInPrefix + id.name
	if err := wr.db.Exec(alter + " ADD COLUMN " + name + " " + id.declared + "; UPDATE " + identifier(wr.name) + " SET " + name + " = " + key + "; " +
		alter + " RENAME COLUMN " + key + " TO " + identifier(wr.keyName)); err != nil {
		return err
	}
	return wr.prepareInsert()
}
