package csv

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/segmentio/asm/utf8"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// chunkBytes keeps a chunk, its cell bounds and its output within a 1 MB L2 cache.
	chunkBytes    = 256 << 10
	maxChunkBytes = 8 << 20
	// headroom in front of a chunk takes the previous chunk's unfinished row.
	headroom = 8 << 10
)

type reader struct {
	file *input.File
	layout

	mu  sync.Mutex
	odd oddities
}

func (r *reader) Describe() table.Description {
	schema := table.Schema{Nameless: r.nameless}
	for _, name := range r.names {
		schema.Fields = append(schema.Fields, table.TextField(name, table.Inferred))
	}
	return table.Description{Name: r.name, Schema: schema, Bytes: r.file.Size()}
}

func (r *reader) Notes() format.Notes {
	notes := format.Notes{EmptyRows: r.odd.emptyRows}
	if r.titleLines > 0 {
		notes.Warnings = append(notes.Warnings, format.TitleWarning(r.name, r.titleLines, r.title))
	}
	if r.odd.shortRows > 0 {
		notes.Warnings = append(notes.Warnings, format.ShortRowsWarning(r.place(r.odd.firstShortLine).String(), r.odd.shortRows))
	}
	return notes
}

// A carry is what one chunk hands the next.
type carry struct {
	row   []byte // the unfinished row
	line  int64  // where that row starts
	state quoteState
	ended bool
}

// A pass is one reading of the file.
type pass struct {
	*reader
	random     *io.SectionReader // read in parallel, if there is one
	stream     io.Reader         // otherwise read in order
	ended      atomic.Bool
	chunkBytes int
	target     byte
	spells     bool
	consume    func(*flow.Worker, format.Rows) error
}

func (r *reader) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) error {
	r.odd, r.keepEmptyRows = oddities{}, request.KeepEmptyRows
	p := &pass{reader: r, chunkBytes: chunkBytes, target: r.delimiter, consume: consume}
	if s, ok := request.Speller.(speller); ok {
		p.target, p.spells = s.delimiter, true
	}
	if request.BatchRows > 0 {
		p.chunkBytes = min(r.bytesFor(request.BatchRows), run.BatchBytes())
	}
	if run.Switches.ChunkBytes > 0 {
		p.chunkBytes = run.Switches.ChunkBytes
	}
	if err := p.open(); err != nil {
		return err
	}
	offset, previous := r.start, make(chan carry, 1)
	previous <- carry{line: r.firstLine}
	return run.Each(func() (flow.Task, error) {
		if p.ended.Load() || p.random != nil && offset > p.random.Size() {
			return nil, nil
		}
		at, from, to := offset, previous, make(chan carry, 1)
		offset, previous = offset+int64(p.chunkBytes), to
		return func(w *flow.Worker) error { return p.readChunk(w, at, from, to) }, nil
	})
}

// bytesFor returns the size of chunks for a consumer that would like so many rows. If those are
// far too large for the cache, it is quicker for the consumer to put small batches together.
func (r *reader) bytesFor(rows int) int {
	const leastRows = 512
	if rows*r.rowBytes <= maxChunkBytes {
		return rows * r.rowBytes
	}
	// Each column of a batch has a cost of its own.
	return min(max(2*chunkBytes, min(r.rowBytes, 16*r.width)*leastRows), maxChunkBytes)
}

func (p *pass) open() (err error) {
	if !p.file.IsPipe() {
		p.random, err = p.file.Random()
		return err
	}
	if p.stream, err = p.file.Stream(); err == nil {
		_, err = io.CopyN(io.Discard, p.stream, p.start)
	}
	return err
}

// A chunk is the bytes that one task read.
type chunk struct {
	buffer []byte // the headroom, then the text
	marked
	last bool
}

func (p *pass) fill(a *mem.Arena, offset int64) (c chunk, err error) {
	size, from := p.chunkBytes, p.stream
	if p.random != nil {
		size = int(min(int64(size), p.random.Size()-offset))
		from = io.NewSectionReader(p.random, offset, int64(size))
	}
	c.buffer = mem.Make[byte](a, headroom+size)
	n, err := input.Fill(from, c.buffer[headroom:])
	if err != nil {
		return c, input.Describe(p.name, err)
	}
	c.buffer, c.last = c.buffer[:headroom+n], n < p.chunkBytes
	c.marked = mark(a, c.buffer[headroom:], p.delimiter)
	return c, nil
}

func (p *pass) readChunk(w *flow.Worker, offset int64, from <-chan carry, to chan<- carry) (err error) {
	defer close(to)
	a := w.Arena()
	defer w.Release(a)
	var c chunk
	if p.random != nil {
		if c, err = p.fill(a, offset); err != nil {
			return err
		}
	}
	before, ok := flow.Receive(from)
	if !ok || before.ended {
		return nil
	}
	if p.random == nil {
		if c, err = p.fill(a, offset); err != nil {
			return err
		}
	}
	w.Run.Advance(int64(len(c.text)))
	after, end, err := p.handOver(before, c)
	if err != nil {
		return err
	}
	to <- after
	if text := c.wholeRows(a, before.row, end); len(text) > 0 {
		return p.deliver(w, a, text, before.line)
	}
	return nil
}

// handOver returns the carry for the next chunk, and how much of c ends whole rows.
func (p *pass) handOver(before carry, c chunk) (after carry, end int, err error) {
	if c.last {
		p.ended.Store(true)
		return carry{ended: true}, len(c.text), nil
	}
	end, after.state = p.cut(c.marked, before.state)
	if end == 0 {
		after.row, after.line = before.row, before.line
		after.row = append(after.row, c.text...)
		if len(after.row) > maxRowBytes {
			return after, 0, p.errorAt(before.line, errRowTooLong)
		}
		return after, 0, nil
	}
	after.row = bytes.Clone(c.text[end:])
	after.line = before.line + lineEnds(before.row) + c.lineEnds() - lineEnds(after.row)
	if bytes.HasSuffix(before.row, []byte("\r")) && c.text[0] == '\n' {
		after.line--
	}
	return after, end, nil
}

var errRowTooLong = errors.New("the row is over the limit of 100 MB: look for a quote that is never closed, or pass --no-quotes")

// wholeRows returns begun followed by the first end bytes of c, ending in a line feed.
func (c chunk) wholeRows(a *mem.Arena, begun []byte, end int) (text []byte) {
	switch {
	case end == 0 && !c.last:
		return nil
	case len(begun) > headroom:
		text = append(append(mem.Make[byte](a, len(begun)+end+1)[:0], begun...), c.text[:end]...)
	default:
		text = c.buffer[headroom-len(begun) : headroom+end]
		copy(text, begun)
	}
	if c.last && len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(text, '\n')
	}
	return text
}

func (p *pass) deliver(w *flow.Worker, a *mem.Arena, text []byte, line int64) error {
	m := mark(a, text, p.delimiter)
	if m.census.NonASCII && !utf8.Valid(text) {
		return p.encodingError(text, line)
	}
	b, ok := p.quickBlock(a, m, p.target)
	if b.firstLine = line; !ok {
		tidied, odd, err := p.tidy(a, text, line, p.target)
		if err != nil {
			return err
		}
		b = tidied
		p.mu.Lock()
		p.odd.add(odd)
		p.mu.Unlock()
	}
	rows := format.Rows{
		Count:  b.rows,
		Column: func(index int) (vector.Vector, error) { return b.column(a, index), nil },
		Locate: func(row int) table.Place { return p.place(b.line(a, row)) },
	}
	if p.spells && b.delimiter == p.target {
		rows.Spelled = func(first, last int) vector.Vector { return b.spelled(a, first, last) }
	} else if p.spells {
		rows.Spelled = func(first, last int) vector.Vector { return b.respelled(a, speller{p.target}, first, last) }
	}
	return p.consume(w, rows)
}
