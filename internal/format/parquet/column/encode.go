package column

import (
	"errors"
	"hash/crc32"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/format/parquet/loops"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/format/parquet/snappy"
	"github.com/tenon/tenon/internal/mem"
)

// Codec compresses every page that Encode writes.
const Codec = format.Snappy

// pageBytes keeps a page and its compressed form in the second-level cache.
const pageBytes = 256 << 10

// A chunkEncoder appends the pages of one chunk to out.
type chunkEncoder struct {
	Type
	scratch  *mem.Arena // reset after each page
	encoding format.Encoding
	out      *Buffer
	chunk    meta.Chunk
	cells    snappy.Cells
	runs     snappy.Runs
	untried  int // pages to store without trying to compress them
}

// Encode appends c to out as one chunk. The offsets it returns count from the start of out.
func (t Type) Encode(a, scratch *mem.Arena, out *Buffer, c Column) (meta.Chunk, error) {
	e, start := chunkEncoder{Type: t, scratch: scratch, out: out}, len(out.Data)
	e.chunk = meta.Chunk{Physical: t.Physical, Codec: Codec, Entries: int64(c.Entries)}
	e.chunk.Statistics.Nulls = thrift.New(int64(c.Entries - c.Values.Len()))
	c.Values = e.choose(a, c.Values)
	e.chunk.Encodings = []format.Encoding{format.RLE, e.encoding}
	if dictionary := c.Values.Dictionary; dictionary != nil {
		e.chunk.Encodings = append(e.chunk.Encodings, format.Plain)
		e.chunk.DictionaryOffset = int64(start)
		header := meta.PageHeader{Type: format.DictionaryPage, Dictionary: meta.DictionaryPage{Entries: int32(dictionary.Len())}}
		if err := e.appendPage(header, t.appendPlain(mem.Make[byte](scratch, dictionary.size())[:0], *dictionary), 0); err != nil {
			return e.chunk, err
		}
	}
	e.chunk.DataOffset = int64(len(out.Data))
	err := e.appendDataPages(c)
	e.chunk.Compressed = int64(len(out.Data) - start)
	return e.chunk, err
}

func (e *chunkEncoder) noteBounds(a *mem.Arena, v Values) {
	stats := &e.chunk.Statistics
	if stats.Min, stats.Max = e.bounds(a, v); stats.Min != nil {
		stats.MinExact, stats.MaxExact = thrift.New(true), thrift.New(true)
	}
}

func (e *chunkEncoder) appendDataPages(c Column) error {
	size := 4 * c.Entries
	if c.Values.Dictionary == nil {
		size = max(size, c.Values.size())
	}
	step := c.Entries/(size/pageBytes+1) + 1
	for c.Entries > 0 {
		end := min(step, c.Entries)
		for c.Reps != nil && end < c.Entries && c.Reps[end] != 0 {
			end++
		}
		if err := e.appendDataPage(e.Slice(c, 0, end)); err != nil {
			return err
		}
		c = e.rest(c, end)
	}
	return nil
}

// rest is Slice to the end, without counting the values there.
func (t Type) rest(c Column, from int) Column {
	first := t.Slice(c, 0, from).Values.Len()
	return Column{c.Entries - from, cut(c.Defs, from, c.Entries), cut(c.Reps, from, c.Entries), c.Values.slice(first, c.Values.Len())}
}

func (e *chunkEncoder) appendDataPage(c Column) error {
	v := c.Values
	bound := 2*hybridBound(c.Entries, 8) + hybridBound(len(v.Indexes), 32) + deltaBound(len(v.Narrow)+len(v.Wide), 8)
	page := mem.Make[byte](e.scratch, bound+4*v.Text.Len()+textSize(v.Text))[:0]
	page = appendLevels(e.scratch, page, c.Reps, c.Entries, e.MaxRep)
	page = appendLevels(e.scratch, page, c.Defs, c.Entries, e.MaxDef)
	valuesStart := len(page)
	switch {
	case e.encoding == format.RLEDictionary:
		width := max(1, bits.Len(uint(v.Dictionary.Len()-1)))
		page = appendHybrid(append(page, byte(width)), v.Indexes, width)
	case e.encoding == format.Plain:
		page = e.appendPlain(page, v)
	case e.Physical == format.Int32:
		page = appendDelta(page, v.Narrow)
	default:
		page = appendDelta(page, v.Wide)
	}
	header := meta.DataPage{Entries: int32(c.Entries), Encoding: e.encoding, DefEncoding: format.RLE, RepEncoding: format.RLE}
	return e.appendPage(meta.PageHeader{Type: format.DataPage, Data: header}, page, valuesStart)
}

// appendPlain adds values to out, which has room for them and mem.Slack.
func (t Type) appendPlain(out []byte, v Values) []byte {
	switch {
	case t.Physical == format.Boolean:
		return appendPacked(out, v.Narrow, 1)
	case t.Physical == format.ByteArray:
		return loops.AppendCells(out, v.Text.Data, v.Text.Spans)
	case t.Length > 0:
		for row := range v.Text.Len() {
			out = append(out, v.Text.At(row)...)
		}
		return out
	}
	return append(append(out, mem.Bytes(v.Narrow)...), mem.Bytes(v.Wide)...)
}

// compress returns a page as a Snappy block. Its values begin at start.
func (e *chunkEncoder) compress(page []byte, start int, isPlain bool) []byte {
	out := mem.Make[byte](e.scratch, snappy.Bound(len(page)))
	if e.Physical == format.ByteArray && isPlain {
		return e.cells.Encode(out, page, start)
	}
	// Trying costs far more than copying, so a page that did not shrink speaks for the next few.
	if e.untried > 0 {
		e.untried--
		return snappy.Store(out, page)
	}
	var block []byte
	switch {
	case !isPlain && shrinksLittle(out, page[start:]):
		block = snappy.Store(out, page)
	case isPlain && e.width() == 8 && e.encoding == format.Plain:
		block = e.runs.Encode(e.scratch, out, page, start)
	default:
		block = snappy.Encode(out, page)
	}
	if len(page) >= pageBytes/8 && len(block) > len(page)-len(page)/64 && e.chunk.DataOffset > 0 {
		e.untried = 3
	}
	return block
}

// shrinksLittle reports that a sample of packed values has matches, but only
// short ones. Those are the slowest to find, and slow down every reader too.
func shrinksLittle(out, packed []byte) bool {
	const sampleBytes = 4 << 10
	if len(packed) < 4*sampleBytes {
		return false
	}
	saved := sampleBytes - len(snappy.Encode(out, packed[len(packed)/2:][:sampleBytes]))
	return 0 < saved && saved < sampleBytes/4
}

func (e *chunkEncoder) appendPage(header meta.PageHeader, page []byte, valuesStart int) error {
	defer e.scratch.Reset()
	if len(page) > mostPageBytes {
		return errors.New("the values of one page are over the limit of 1 GB")
	}
	compressed := e.compress(page, valuesStart, header.Type == format.DictionaryPage || e.encoding == format.Plain)
	header.Bytes, header.Compressed = int32(len(page)), int32(len(compressed))
	header.Checksum = thrift.New(int32(crc32.ChecksumIEEE(compressed)))
	encoded, err := meta.Encode(&header)
	e.out.Append(encoded)
	e.out.Append(compressed)
	e.chunk.Bytes += int64(len(encoded) + len(page))
	return err
}
