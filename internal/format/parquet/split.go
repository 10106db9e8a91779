package parquet

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/mem"
)

// A splitGroup is a row group that is read as several pieces at once. A page
// that more than one of them needs is decoded once, and kept until the last has finished.
type splitGroup struct {
	group              int
	rows, step, issued int64
	chunks             []splitChunk // by leaf
	spare              *mem.Lender
	chosen             sync.Once // which leaves are unshared

	mu       sync.Mutex
	finished map[int64]bool // the first rows of finished pieces beyond done
	done     int64          // no piece needs an earlier row
	kept     []*splitPage
}

// A splitChunk is the list of a chunk's pages, made when first needed.
type splitChunk struct {
	column.Chunk
	once       sync.Once
	err        error
	pages      []*splitPage
	dictionary *splitPage
	kept       int64 // the memory that sharing its pages takes
	unshared   bool
}

type splitPage struct {
	column.Page
	// The rows from first up to end start in the page. In a list, it may also
	// hold the rest of the row before, and then low is one less than first.
	low, first, end int64

	mu      sync.Mutex
	arena   *mem.Arena // set once decoding has been tried
	decoded column.Column
	err     error
}

func newSplitGroup(s *scan, group int, step int64) *splitGroup {
	g := &splitGroup{group: group, rows: s.footer.Groups[group].Rows, step: step, spare: s.spare, finished: map[int64]bool{}}
	g.chunks = make([]splitChunk, len(s.schema.Leaves))
	for _, leaf := range s.leaves {
		g.chunks[leaf].Chunk = s.chunk(group, leaf)
	}
	return g
}

// finish notes that the piece at a row has ended, and frees the pages that are behind all others.
func (g *splitGroup) finish(from int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.finished[from] = true; g.finished[g.done]; g.done += g.step {
		delete(g.finished, g.done)
	}
	g.kept = slices.DeleteFunc(g.kept, func(page *splitPage) bool {
		if page.end > g.done {
			return false
		}
		g.spare.Release(page.arena)
		return true
	})
}

// pagesOf returns the pages of a leaf that the piece has rows in.
func (p *piece) pagesOf(leaf int) (*splitChunk, []*splitPage, error) {
	c := &p.split.chunks[leaf]
	c.once.Do(func() {
		c.err = errInterrupted
		c.err = p.listPages(c)
	})
	first, _ := slices.BinarySearchFunc(c.pages, p.from+1, func(page *splitPage, row int64) int { return cmp.Compare(page.end, row) })
	end, _ := slices.BinarySearchFunc(c.pages, p.to(), func(page *splitPage, row int64) int { return cmp.Compare(page.low, row) })
	return c, c.pages[first:max(first, end)], c.err
}

// errInterrupted is what other pieces find if the one that was at work on something shared panics.
var errInterrupted = meta.Corrupt("a page cannot be decoded")

func (p *piece) to() int64 { return p.from + int64(p.rows) }

func (p *piece) listPages(c *splitChunk) error {
	pages, dictionary, err := c.Pages(p.chunkArena)
	if err != nil {
		return err
	}
	if dictionary != nil {
		c.dictionary = &splitPage{Page: *dictionary}
	}
	var row int64
	for _, page := range pages {
		listed := &splitPage{Page: page, low: row, first: row, end: row + int64(page.Entries())}
		if c.Type.MaxRep > 0 {
			// Only the levels say how many rows a page of lists has.
			levels, err := c.Levels(p.pageArena, &page)
			if err = cmp.Or(err, p.worker.Err()); err != nil {
				return err
			}
			listed.low, listed.end = row-int64(min(levels.Reps[0], 1)), row+int64(levels.Rows())
			p.pageArena.Reset()
		}
		if page.IsIndexed() {
			c.dictionary.end = listed.end
		}
		c.pages, row = append(c.pages, listed), listed.end
	}
	if row != p.split.rows || c.pages[0].low < 0 {
		return meta.Corrupt("the pages hold %d rows where the footer states %d", row, p.split.rows)
	}
	c.kept = c.keptBytes()
	return nil
}

func (p *piece) owns(page *splitPage) bool { return p.from <= page.low && page.end <= p.to() }

// firstIn returns the piece's first row that starts in a page, and countIn how many do.
func (p *piece) firstIn(page *splitPage) int { return int(max(page.first-p.from, 0)) }
func (p *piece) countIn(page *splitPage) int {
	return int(min(page.end, p.to())-p.from) - p.firstIn(page)
}

// rowsOf returns those of a page's entries that belong to the piece.
func (p *piece) rowsOf(c *splitChunk, page *splitPage, entries column.Column) column.Column {
	return c.Type.Slice(entries, entries.RowStart(int(p.from-page.first)), entries.RowStart(int(p.to()-page.first)))
}

// readPart is readLeaf for part of a group.
func (p *piece) readPart(a *mem.Arena, leaf int, wanted []uint32) (column.Column, error) {
	c, pages, err := p.pagesOf(leaf)
	if err != nil {
		return column.Column{}, err
	}
	var bytes int64
	for _, page := range pages {
		bytes += int64(page.Bytes) * int64(p.countIn(page)) / max(page.end-page.first, 1)
	}
	part := p.newCollector(a, leaf, wanted, bytes+bytes/16)
	if wanted != nil {
		pages = slices.DeleteFunc(slices.Clone(pages), func(page *splitPage) bool { return !part.needs(p.firstIn(page), p.countIn(page)) })
	}
	// A few rows are picked faster from memory that is in the cache than from pages kept for other pieces.
	if p.split.chosen.Do(p.chooseShared); c.unshared || wanted != nil && c.kept <= largestUnshared {
		err := p.readUnshared(part, c, pages)
		return part.Column, err
	}
	for _, page := range pages {
		first := p.firstIn(page)
		if p.owns(page) {
			dictionary, err := p.dictionaryFor(c, page)
			if err == nil {
				err = part.addPage(&c.Chunk, &page.Page, dictionary, first)
			}
			if err != nil {
				return column.Column{}, err
			}
			continue
		}
		p.decodeOrHelp(c, page)
		if page.err != nil {
			return column.Column{}, page.err
		}
		rows := p.rowsOf(c, page, page.decoded)
		if len(pages) == 1 && wanted == nil {
			return rows, nil
		}
		part.add(rows, first)
	}
	return part.Column, nil
}

func (p *piece) dictionaryFor(c *splitChunk, page *splitPage) (*column.Values, error) {
	if !page.IsIndexed() {
		return nil, nil
	}
	c.dictionary.mu.Lock()
	p.decodeAndUnlock(c, c.dictionary)
	return &c.dictionary.decoded.Values, c.dictionary.err
}

// decodeOrHelp sees a shared page decoded. While another worker is at that, this
// one decodes those of other columns: some writers make one page of a whole chunk.
func (p *piece) decodeOrHelp(c *splitChunk, page *splitPage) {
	for _, leaf := range p.leaves {
		if page.mu.TryLock() {
			p.decodeAndUnlock(c, page)
			return
		}
		other, pages, err := p.pagesOf(leaf)
		if err == nil && !other.unshared && len(pages) == 1 && !p.owns(pages[0]) && pages[0].mu.TryLock() {
			p.decodeAndUnlock(other, pages[0])
		}
	}
	page.mu.Lock()
	p.decodeAndUnlock(c, page)
}

func (p *piece) decodeAndUnlock(c *splitChunk, page *splitPage) {
	defer page.mu.Unlock()
	if page.arena != nil {
		return
	}
	g := p.split
	page.arena, page.err = g.spare.Borrow(), errInterrupted
	g.mu.Lock()
	g.kept = append(g.kept, page)
	g.mu.Unlock()
	dictionary, err := p.dictionaryFor(c, page)
	if err == nil {
		page.decoded, err = c.Decode(page.arena, p.pageArena, &page.Page, dictionary)
	}
	page.err = err
	p.pageArena.Reset()
}
