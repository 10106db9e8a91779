package column

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/format/parquet/loops"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// Decode returns the entries of a page, in a. A dictionary page decodes to the
// Values that the pages that are indexed need as their dictionary.
func (c *Chunk) Decode(a, scratch *mem.Arena, page *Page, dictionary *Values) (Column, error) {
	column, data, err := c.open(a, scratch, page)
	if err != nil {
		return Column{}, err
	}
	present := column.Entries
	if column.Defs != nil {
		if present = count(column.Defs, c.Type.MaxDef); present == column.Entries {
			column.Defs = nil
		}
	}
	if page.IsIndexed() {
		column.Values, err = decodeIndexes(a, data, present, dictionary)
	} else if present > 0 {
		column.Values, err = c.Type.decodeValues(a, page.encoding(), data, present)
	}
	return column, err
}

// DecodeFirst is Decode for at least the entries of the page's first rows. It
// guesses how far into the page they reach, and decodes it all if that falls short.
func (c *Chunk) DecodeFirst(a *mem.Arena, page *Page, dictionary *Values, rows int) (Column, error) {
	inOrder := page.encoding() == format.Plain || page.IsIndexed()
	if rows < page.Entries() && inOrder && page.Type == format.DataPage && page.Data.DefEncoding == format.RLE && c.Type.MaxRep == 0 {
		start, bytes := *page, int64(page.Bytes)
		start.Data.Entries = int32(rows)
		start.unneeded = int(max(0, bytes-bytes*int64(rows)/int64(page.Entries())-bytes/32-64)) &^ 7
		if column, err := c.Decode(a, a, &start, dictionary); err == nil {
			return column, nil
		}
	}
	return c.Decode(a, a, page, dictionary)
}

// Levels is Decode without the values.
func (c *Chunk) Levels(a *mem.Arena, page *Page) (Column, error) {
	column, _, err := c.open(a, a, page)
	return column, err
}

// open returns the levels of a page and the bytes of its values.
func (c *Chunk) open(a, scratch *mem.Arena, page *Page) (column Column, data []byte, err error) {
	if data, err = c.body(scratch, page); err != nil {
		return column, nil, err
	}
	column.Entries = page.Entries()
	if page.Type == format.DataPageV2 {
		data, err = c.openV2(a, page, data, &column)
	} else if data, err = decompress(a, c.Meta.Codec, data, int(page.Bytes), page.unneeded); err == nil && page.Type == format.DataPage {
		data, err = c.Type.takeLevels(a, page.Data, data, &column)
	}
	return column, data, err
}

// takeLevels decodes the levels at the start of a first-version page and returns the rest.
func (t Type) takeLevels(a *mem.Arena, header meta.DataPage, data []byte, c *Column) (rest []byte, err error) {
	r := cursor{data: data}
	take := func(encoding format.Encoding, highest uint8, nilIfHighest bool) ([]uint8, error) {
		if highest == 0 {
			return nil, nil
		}
		if encoding == format.BitPacked {
			if packed := r.take((c.Entries*bits.Len8(highest) + 7) / 8); !r.failed {
				return decodeLegacyLevels(a, packed, c.Entries, highest)
			}
			return nil, errShortPage
		}
		runs := r.sized()
		if nilIfHighest && isRepeat(runs, c.Entries, highest) {
			return nil, nil
		}
		return decodeLevels(a, runs, c.Entries, highest)
	}
	if c.Reps, err = take(header.RepEncoding, t.MaxRep, false); err == nil {
		c.Defs, err = take(header.DefEncoding, t.MaxDef, true)
	}
	return r.data, err
}

// sized returns the bytes that follow their four-byte length, or nil.
func (c *cursor) sized() []byte {
	if size := c.take(4); size != nil {
		return c.take(int(binary.LittleEndian.Uint32(size) &^ (1 << 31)))
	}
	return nil
}

// openV2 decodes the levels of a second-version page and returns its values decompressed.
func (c *Chunk) openV2(a *mem.Arena, page *Page, data []byte, column *Column) (values []byte, err error) {
	header, t := page.DataV2, c.Type
	levels := int64(header.RepBytes) + int64(header.DefBytes)
	if header.RepBytes < 0 || header.DefBytes < 0 || levels > int64(min(page.Bytes, page.Compressed)) {
		return nil, errShortPage
	}
	if t.MaxRep > 0 {
		column.Reps, err = decodeLevels(a, data[:header.RepBytes], column.Entries, t.MaxRep)
	}
	if defs := data[header.RepBytes:levels]; err == nil && t.MaxDef > 0 && !isRepeat(defs, column.Entries, t.MaxDef) {
		column.Defs, err = decodeLevels(a, defs, column.Entries, t.MaxDef)
	}
	if err != nil {
		return nil, err
	}
	codec := c.Meta.Codec
	if header.IsCompressed.Valid && !header.IsCompressed.V {
		codec = format.Uncompressed
	}
	return decompress(a, codec, data[levels:], int(page.Bytes)-int(levels), 0)
}

func decodeIndexes(a *mem.Arena, data []byte, n int, dictionary *Values) (Values, error) {
	v := Values{Dictionary: dictionary, Indexes: mem.Make[uint32](a, n)}
	if n == 0 {
		return v, nil
	}
	if len(data) == 0 {
		return v, errShortPage
	}
	if err := decodeHybrid(v.Indexes, data[1:], int(data[0])); err != nil {
		return v, err
	}
	if _, greatest := loops.Extremes(v.Indexes, 0); uint64(greatest) >= uint64(dictionary.Len()) {
		return v, meta.Corrupt("an index is beyond the dictionary")
	}
	return v, nil
}

// width returns the size of a stored value, or 0 if that varies or is less than a byte.
func (t Type) width() int {
	switch t.Physical {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	}
	return t.Length
}

func (t Type) decodeValues(a *mem.Arena, encoding format.Encoding, data []byte, n int) (v Values, err error) {
	isBytes := t.Physical == format.ByteArray || t.Physical == format.FixedLenByteArray
	switch {
	case encoding == format.Plain && t.Physical == format.ByteArray:
		v.Text, err = decodePlainText(a, data, n)
	case t.Physical == format.Boolean && (encoding == format.Plain || encoding == format.RLE):
		v.Narrow, err = decodeBooleans(a, encoding, data, n)
	case encoding == format.Plain || encoding == format.ByteStreamSplit && t.width() > 0:
		return t.decodeFixed(a, encoding, data, n)
	case encoding == format.DeltaBinaryPacked && t.Physical == format.Int32:
		v.Narrow, _, err = decodeDelta[uint32](a, data, n)
	case encoding == format.DeltaBinaryPacked && t.Physical == format.Int64:
		v.Wide, _, err = decodeDelta[uint64](a, data, n)
	case encoding == format.DeltaLengthByteArray && isBytes:
		v.Text, err = decodeDeltaLengths(a, data, n)
	case encoding == format.DeltaByteArray && isBytes:
		v.Text, err = decodeDeltaPrefixes(a, data, n)
	default:
		err = fmt.Errorf("encoding %d (%s) is not supported for %s", encoding, encoding, t.Physical)
	}
	if err == nil && t.Length > 0 && !allOfLength(v.Text, t.Length) {
		err = meta.Corrupt("a value has not the column's fixed length")
	}
	return v, err
}

func allOfLength(text vector.Text, length int) bool {
	for _, span := range text.Spans {
		if span.Len() != length {
			return false
		}
	}
	return true
}

func decodeBooleans(a *mem.Arena, encoding format.Encoding, data []byte, n int) ([]uint32, error) {
	if encoding == format.RLE {
		values := mem.Make[uint32](a, n)
		return values, decodeHybrid(values, (&cursor{data: data}).sized(), 1)
	}
	if (n+7)/8 > len(data) {
		return nil, errShortPage
	}
	values := mem.Make[uint32](a, n)
	unpack(values, data, 1)
	return values, nil
}

func (t Type) decodeFixed(a *mem.Arena, encoding format.Encoding, data []byte, n int) (v Values, err error) {
	width := t.width()
	if n > len(data)/width {
		return v, errShortPage
	}
	if encoding == format.Plain && len(data)%width == 0 {
		return t.Fixed(a, data[:n*width]), nil
	}
	aligned := mem.Make[byte](a, n*width)
	if encoding == format.Plain {
		copy(aligned, data)
	} else {
		for stream := range width {
			for i, b := range data[stream*n:][:n] {
				aligned[i*width+stream] = b
			}
		}
	}
	return t.Fixed(a, aligned), nil
}

// Fixed views the bytes of fixed-width values, one after another, as Values.
func (t Type) Fixed(a *mem.Arena, data []byte) (v Values) {
	switch {
	case t.Length > 0:
		v.Text = vector.Text{Data: data, Spans: mem.Make[kernel.Span](a, len(data)/t.Length)}
		for i := range v.Text.Spans {
			v.Text.Spans[i] = kernel.NewSpan(i*t.Length, t.Length)
		}
	case t.width() == 4:
		v.Narrow = mem.Cast[uint32](data)
	default:
		v.Wide = mem.Cast[uint64](data)
	}
	return v
}

func decodePlainText(a *mem.Arena, data []byte, n int) (vector.Text, error) {
	if n > len(data)/4 {
		return vector.Text{}, errShortPage
	}
	spans, at := mem.Make[kernel.Span](a, n), 0
	for i := range spans {
		if at+4 > len(data) {
			return vector.Text{}, errShortPage
		}
		length := binary.LittleEndian.Uint32(data[at : at+4 : at+4])
		if at += 4; length > kernel.MaxSpan || int(length) > len(data)-at {
			return vector.Text{}, checkCell(length, len(data)-at)
		}
		spans[i] = kernel.NewSpan(at, int(length))
		at += int(length)
	}
	return vector.Text{Data: data, Spans: spans}, nil
}

func checkCell(length uint32, room int) error {
	switch {
	case int64(length) > int64(room):
		return errShortPage
	case length > kernel.MaxSpan:
		return fmt.Errorf("a value of %d MB is over the limit of %d MB", length>>20, (kernel.MaxSpan+1)>>20)
	}
	return nil
}
