package parquet

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/parquet/column"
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

	rowNumbers []uint32
	worker     *flow.Worker
	arena      *mem.Arena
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
	p.arena = a
	rowNumbers := []vector.Vector{vector.Fixed(arrow.PrimitiveTypes.Uint32, p.rowNumbers, nil)}
	return consume(w, format.Rows{
		Count: p.rows,
		Column: func(index int) (vector.Vector, error) {
			// As a function of the row numbers, the column learns of any filter before it is decoded.
			stored := &storedColumn{piece: p, node: p.schema.Columns[index]}
			deferred := vector.Defer(a, rowNumbers, stored.compute)
			deferred.Origin = stored
			return deferred, nil
		},
		Locate: func(row int) table.Place { return table.Place{Name: p.name, Line: p.firstRow + int64(row) + 1} },
	})
}

// readLeaf returns the wanted rows of a leaf, or all if wanted is nil.
func (p *piece) readLeaf(a *mem.Arena, leaf int, wanted []uint32) (column.Column, error) {
	defer p.chunkArena.Reset()
	defer p.pageArena.Reset()
	if p.split != nil {
		return p.readPart(a, leaf, wanted)
	}
	var bytes int64
	for group := p.firstGroup; group < p.endGroup; group++ {
		bytes += p.chunk(group, leaf).Meta.Bytes
	}
	whole := p.newCollector(a, leaf, wanted, bytes)
	first := 0
	for group := p.firstGroup; group < p.endGroup; group++ {
		chunk := p.chunk(group, leaf)
		if rows := int(p.footer.Groups[group].Rows); !whole.needs(first, rows) {
			first += rows
			continue
		}
		pages, dictionary, err := p.openChunk(a, &chunk)
		if err != nil {
			return column.Column{}, err
		}
		if len(pages) == 1 && p.endGroup-p.firstGroup == 1 && wanted == nil {
			return chunk.Decode(a, p.pageArena, &pages[0], dictionary)
		}
		for i := range pages {
			if whole.needs(first, pages[i].Entries()) {
				if err := whole.addPage(&chunk, &pages[i], dictionary, first); err != nil {
					return column.Column{}, err
				}
			}
			first += pages[i].Entries()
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

// A collector joins the pages of a leaf. With wanted, which is for leaves outside lists, it keeps just those rows.
type collector struct {
	*column.Builder
	typ     column.Type
	wanted  []uint32
	scratch *mem.Arena
}

func (p *piece) newCollector(a *mem.Arena, leaf int, wanted []uint32, bytes int64) collector {
	t, rows := p.schema.Leaves[leaf].Type, p.rows
	if wanted != nil {
		rows, bytes = len(wanted), 0
	}
	return collector{t.NewBuilder(a, rows, int(min(bytes, int64(p.pieceBytes())))), t, wanted, p.pageArena}
}

// among returns the wanted rows among n from the piece's row first.
func (c collector) among(first, n int) []uint32 {
	from, _ := slices.BinarySearch(c.wanted, uint32(first))
	to, _ := slices.BinarySearch(c.wanted, uint32(first+n))
	return c.wanted[from:to]
}

func (c collector) needs(first, n int) bool { return c.wanted == nil || len(c.among(first, n)) > 0 }

func (c collector) addPage(chunk *column.Chunk, page *column.Page, dictionary *column.Values, first int) error {
	defer c.scratch.Reset()
	decoded, err := chunk.Decode(c.scratch, c.scratch, page, dictionary)
	if err == nil {
		c.add(decoded, first)
	}
	return err
}

func (c collector) add(entries column.Column, first int) {
	c.AppendSharing(c.scratch, c.filter(entries, first))
}

// filter returns the wanted ones of some entries that begin at the piece's row first.
func (c collector) filter(entries column.Column, first int) column.Column {
	if c.wanted == nil {
		return entries
	}
	rows := mem.Copy(c.scratch, c.among(first, entries.Entries))
	for i := range rows {
		rows[i] -= uint32(first)
	}
	return c.typ.Filter(c.scratch, entries, rows)
}
