package parquet

import (
	"fmt"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/convert"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A piece is one batch: some whole row groups, or some rows of a large one.
type piece struct {
	*scan
	firstRow             int64
	rows                 int
	bytes                int64
	firstGroup, endGroup int
	// split is set for part of a group, which then begins at its row from.
	split *splitGroup
	from  int64

	worker *flow.Worker
	// Scratch memory that lasts for one chunk, and for one page.
	chunkArena, pageArena *mem.Arena
}

func (p *piece) deliver(w *flow.Worker, consume func(*flow.Worker, format.Rows) error) error {
	a := w.Arena()
	defer w.Release(a)
	p.worker, p.chunkArena, p.pageArena = w, w.Arena(), w.Arena()
	defer w.Release(p.chunkArena)
	defer w.Release(p.pageArena)
	if p.split != nil {
		defer p.split.finish(p.from)
	}
	defer p.run.Advance(p.bytes)
	return consume(w, format.Rows{
		Count: p.rows,
		Column: func(index int) (vector.Vector, error) {
			return vector.Stored(a, p.rows, &storedColumn{p, p.schema.Columns[index]}), nil
		},
		Locate: func(row int) table.Place { return table.Place{Name: p.name, Line: p.firstRow + int64(row) + 1} },
	})
}

// A storedColumn is one column of a piece, not yet read.
type storedColumn struct {
	*piece
	node *schema.Node
}

func (c *storedColumn) Decode(a *mem.Arena) (v vector.Vector, err error) {
	if err := c.worker.Err(); err != nil {
		return nil, err
	}
	err = flow.Guard(func() error {
		leaves := make([]column.Column, c.node.End-c.node.First)
		for i := range leaves {
			if leaves[i], err = c.readLeaf(a, c.node.First+i); err != nil {
				return err
			}
			if leaves[i].Rows() != c.rows {
				return meta.Corrupt("the pages hold %d rows where the footer states %d", leaves[i].Rows(), c.rows)
			}
		}
		v, err = convert.Assemble(a, c.node, leaves)
		return err
	})
	return v, c.describe(err)
}

func (c *storedColumn) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s, column %q, rows %d to %d: %w", c.name, c.node.Field.Name, c.firstRow+1, c.firstRow+int64(c.rows), err)
}

func (p *piece) readLeaf(a *mem.Arena, leaf int) (column.Column, error) {
	defer p.chunkArena.Reset()
	defer p.pageArena.Reset()
	if p.split != nil {
		return p.readPart(a, leaf)
	}
	var bytes int64
	for group := p.firstGroup; group < p.endGroup; group++ {
		bytes += p.chunk(group, leaf).Meta.Bytes
	}
	whole := p.schema.Leaves[leaf].Type.NewBuilder(a, p.rows, int(min(bytes, pieceBytes)))
	for group := p.firstGroup; group < p.endGroup; group++ {
		chunk := p.chunk(group, leaf)
		pages, dictionary, err := p.openChunk(a, &chunk)
		if err != nil {
			return column.Column{}, err
		}
		if len(pages) == 1 && p.endGroup-p.firstGroup == 1 {
			return chunk.Decode(a, p.pageArena, &pages[0], dictionary)
		}
		for i := range pages {
			if err := p.appendPage(whole, &chunk, &pages[i], dictionary); err != nil {
				return column.Column{}, err
			}
		}
		p.chunkArena.Reset()
	}
	return whole.Column, nil
}

// openChunk loads a chunk and decodes its dictionary, if it has one, in a.
func (p *piece) openChunk(a *mem.Arena, chunk *column.Chunk) ([]column.Page, *column.Values, error) {
	if err := chunk.Load(p.chunkArena); err != nil {
		return nil, nil, err
	}
	pages, dictionaryPage, err := chunk.Pages(p.pageArena)
	if dictionaryPage == nil {
		return pages, nil, err
	}
	dictionary, err := chunk.Decode(a, p.pageArena, dictionaryPage, nil)
	return pages, &dictionary.Values, err
}

func (p *piece) appendPage(to *column.Builder, chunk *column.Chunk, page *column.Page, dictionary *column.Values) error {
	defer p.pageArena.Reset()
	decoded, err := chunk.Decode(p.pageArena, p.pageArena, page, dictionary)
	if err == nil {
		to.AppendSharing(p.pageArena, decoded)
	}
	return err
}
