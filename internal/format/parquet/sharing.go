package parquet

import (
	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/mem"
)

const (
	// The shared pages of a split group may take one part in keptShare of the memory limit.
	keptShare = 8
	// A leaf whose pages take more is shared all the same: each worker would need that much to decode one.
	largestUnshared = 8 << 20
)

// chooseShared marks the leaves whose pages there is no room to keep, as in a
// table of hundreds of columns. Each piece then decodes those for itself.
func (p *piece) chooseShared() {
	room := p.run.Memory / keptShare
	if p.decodedBytes(p.split.group) <= room {
		return
	}
	for _, leaf := range p.leaves {
		c, _, err := p.pagesOf(leaf)
		if err != nil {
			continue // it is reported if the leaf is read
		}
		if c.kept <= room {
			room -= c.kept
		} else {
			c.unshared = c.kept <= largestUnshared
		}
	}
}

// keptBytes estimates the memory of the dictionary and of two pages.
func (c *splitChunk) keptBytes() (bytes int64) {
	decoded := func(page *splitPage) int64 {
		return max(int64(page.Bytes)+4*int64(page.Entries()), mem.FirstArenaBlock)
	}
	for _, page := range c.pages {
		bytes = max(bytes, 2*decoded(page))
	}
	if c.dictionary != nil {
		bytes += decoded(c.dictionary)
	}
	return bytes
}

// readUnshared copies the piece's rows out of pages that are decoded in scratch memory.
func (p *piece) readUnshared(part collector, c *splitChunk, pages []*splitPage) error {
	var dictionary *column.Values
	for _, page := range pages {
		if page.IsIndexed() && dictionary == nil {
			decoded, err := c.Decode(p.chunkArena, p.pageArena, &c.dictionary.Page, nil)
			if err != nil {
				return err
			}
			dictionary = &decoded.Values
		}
		end := p.to()
		if wanted := part.among(p.firstIn(page), p.countIn(page)); len(wanted) > 0 {
			end = p.from + int64(wanted[len(wanted)-1]) + 1
		}
		entries, err := c.DecodeFirst(p.pageArena, &page.Page, dictionary, int(end-page.first))
		if err != nil {
			return err
		}
		part.Append(p.pageArena, part.filter(p.rowsOf(c, page, entries), p.firstIn(page)))
		p.pageArena.Reset()
	}
	return nil
}
