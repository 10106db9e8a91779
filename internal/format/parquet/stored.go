package parquet

import (
	"fmt"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/convert"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// sparse is how few of a piece's rows, one in so many, are picked from their pages instead of from the whole column.
const sparse = 32

// A storedColumn is one column of a piece, read when its cells are needed.
type storedColumn struct {
	*piece
	node *schema.Node
	// wasRead says that the column has been read for one use. If it is asked for again, the whole is read and kept.
	wasRead bool
	whole   vector.Vector
}

// compute returns the rows that its one input numbers: all of them, or a filter.
func (c *storedColumn) compute(a *mem.Arena, inputs []vector.Vector) (vector.Vector, error) {
	filter, isFiltered := inputs[0].(vector.Taken)
	if isFiltered && filter.Len() == 0 {
		return vector.Nulls(0), nil
	}
	isFirst := c.whole == nil && !c.wasRead
	if c.wasRead = true; isFirst && isFiltered && filter.Len()*sparse <= c.rows && c.node.IsLeaf() {
		return c.read(a, filter.Rows, filter.Len())
	}
	var whole vector.Vector
	var err error
	if isFirst {
		whole, err = c.read(a, nil, c.rows)
	} else {
		whole, err = c.readWhole()
	}
	if err != nil || !isFiltered {
		return whole, err
	}
	return vector.Take(a, whole, filter.Selection), nil
}

// readWhole returns every row, and keeps them for later calls.
func (c *storedColumn) readWhole() (_ vector.Vector, err error) {
	if c.whole == nil {
		c.whole, err = c.read(c.arena, nil, c.rows)
	}
	return c.whole, err
}

func (c *storedColumn) read(a *mem.Arena, wanted []uint32, rows int) (v vector.Vector, err error) {
	if err := c.worker.Err(); err != nil {
		return nil, err
	}
	err = flow.Guard(func() error {
		leaves := make([]column.Column, c.node.End-c.node.First)
		for i := range leaves {
			if leaves[i], err = c.readLeaf(a, c.node.First+i, wanted); err != nil {
				return err
			}
			if leaves[i].Rows() != rows {
				return meta.Corrupt("the pages hold %d rows where the footer states %d", leaves[i].Rows(), rows)
			}
		}
		v, err = convert.Assemble(a, c.node, leaves)
		return err
	})
	if err != nil {
		return nil, c.describe(err)
	}
	return v, nil
}

func (c *storedColumn) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s, column %q, rows %d to %d: %w", c.name, c.node.Field.Name, c.firstRow+1, c.firstRow+int64(c.rows), err)
}
