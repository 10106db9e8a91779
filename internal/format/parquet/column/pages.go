package column

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/format/parquet/snappy"
	"github.com/tenon/tenon/internal/mem"
)

// headerGuess is enough for a page header unless it has long statistics.
const headerGuess = 256

// A Chunk is the stored pages of one leaf in one row group.
type Chunk struct {
	Type Type
	Meta *meta.Chunk
	File io.ReaderAt
	// Loaded, if set, is all the chunk's bytes.
	Loaded []byte
}

// A Page is a page's header and where in its chunk the rest of it starts.
type Page struct {
	meta.PageHeader
	Offset int
	// unneeded is how many bytes at the end of a first-version page need not be decompressed.
	unneeded int
}

// Entries returns the number of entries, or of a dictionary's values.
func (p *Page) Entries() int {
	switch p.Type {
	case format.DictionaryPage:
		return int(p.Dictionary.Entries)
	case format.DataPageV2:
		return int(p.DataV2.Entries)
	}
	return int(p.Data.Entries)
}

func (p *Page) encoding() format.Encoding {
	switch p.Type {
	case format.DictionaryPage:
		return format.Plain
	case format.DataPageV2:
		return p.DataV2.Encoding
	}
	return p.Data.Encoding
}

// IsIndexed reports that a data page needs the chunk's dictionary.
func (p *Page) IsIndexed() bool {
	return p.encoding() == format.RLEDictionary || p.encoding() == format.PlainDictionary //nolint:staticcheck // DuckDB still writes it
}

// Load reads the whole chunk into a.
func (c *Chunk) Load(a *mem.Arena) (err error) {
	c.Loaded, err = c.read(a, 0, int(c.Meta.Compressed))
	return err
}

func (c *Chunk) read(a *mem.Arena, offset, n int) ([]byte, error) {
	if c.Loaded != nil || n == 0 {
		return c.Loaded[min(offset, len(c.Loaded)):][:n], nil
	}
	data := mem.Make[byte](a, n)
	_, err := c.File.ReadAt(data, c.Meta.Start()+int64(offset))
	return data, err
}

// Pages lists the data pages that have entries, and returns the dictionary page if there is one.
func (c *Chunk) Pages(scratch *mem.Arena) (pages []Page, dictionary *Page, err error) {
	offset, left := 0, c.Meta.Entries
	for left > 0 {
		page, err := c.header(scratch, offset)
		if err != nil {
			return nil, nil, err
		}
		offset = page.Offset + int(page.Compressed)
		switch isData := page.Type == format.DataPage || page.Type == format.DataPageV2; {
		case page.Type == format.DictionaryPage:
			dictionary = &page
		case isData && page.IsIndexed() && dictionary == nil:
			return nil, nil, meta.Corrupt("a dictionary page is missing")
		case isData && page.Entries() > 0:
			pages = append(pages, page)
			left -= int64(page.Entries())
		}
	}
	if left < 0 {
		return nil, nil, meta.Corrupt("the pages hold more values than the footer states")
	}
	return pages, dictionary, nil
}

func (c *Chunk) header(scratch *mem.Arena, offset int) (Page, error) {
	left := int(c.Meta.Compressed) - offset
	for n := min(headerGuess, left); ; n = min(16*n, left) {
		data, err := c.read(scratch, offset, n)
		if err != nil {
			return Page{}, err
		}
		var page Page
		used, err := meta.Decode(data, &page.PageHeader)
		if n < left && (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)) {
			continue
		}
		if err != nil {
			return Page{}, meta.Corrupt("a page header: %w", err)
		}
		page.Offset = offset + used
		if page.Compressed < 0 || int(page.Compressed) > left-used || page.Bytes < 0 || page.Entries() < 0 || !c.canHold(&page) {
			return Page{}, meta.Corrupt("a page header states an impossible size")
		}
		return page, page.checkLimits()
	}
}

// A page is decoded whole, and a few bytes can stand for any number of values.
const mostPageBytes, mostPageEntries = 1 << 30, 1 << 27

func (p *Page) checkLimits() error {
	const remedy = "save the file with smaller pages or row groups"
	switch {
	case p.Bytes > mostPageBytes:
		return fmt.Errorf("a page of %d MB once decompressed is over the limit of %d MB: %s", p.Bytes>>20, mostPageBytes>>20, remedy)
	case p.Entries() > mostPageEntries:
		return fmt.Errorf("a page of %d values is over the limit of %d: %s", p.Entries(), mostPageEntries, remedy)
	}
	return nil
}

// canHold reports whether the size that a page claims to unpack to is borne
// out, either by the footer or by being what compression ordinarily achieves.
func (c *Chunk) canHold(page *Page) bool {
	return int64(page.Bytes) <= max(c.Meta.Bytes, 32*int64(page.Compressed))
}

// body returns a page as it is stored, checked against its checksum if it has one.
func (c *Chunk) body(scratch *mem.Arena, page *Page) ([]byte, error) {
	size := int64(page.Compressed)
	if page.unneeded > 0 && !page.Checksum.Valid && c.Meta.Codec == format.Snappy && snappy.StopsEarly {
		// The start of a page is guessed to compress nearly as well as the rest.
		size = min(size, size-size*int64(page.unneeded)/int64(page.Bytes)+size/32)
	}
	data, err := c.read(scratch, page.Offset, int(size))
	if err == nil && page.Checksum.Valid && crc32.ChecksumIEEE(data) != uint32(page.Checksum.V) {
		err = meta.Corrupt("a page does not match its checksum")
	}
	return data, err
}

// Verify checks what can be checked without decompressing: the page headers and checksums.
// It returns the bytes before the first data page.
func (c *Chunk) Verify(scratch *mem.Arena) (dictionaryBytes int, err error) {
	pages, dictionary, err := c.Pages(scratch)
	if dictionary != nil {
		pages = append(pages, *dictionary)
		dictionaryBytes = dictionary.Offset + int(dictionary.Compressed)
	}
	for i := 0; i < len(pages) && err == nil; i++ {
		_, err = c.body(scratch, &pages[i])
	}
	return dictionaryBytes, err
}
