package json

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

const (
	maxTaskBytes = 32 << 20
	// maxBatchCells keeps batches small where short objects have many names among them.
	maxBatchCells = 4 << 20
)

type reader struct {
	name    string
	bytes   *io.SectionReader
	columns *Columns
	chunks  []chunk
}

func open(ctx context.Context, file *input.File, _ format.ReadOptions) (format.Reader, error) {
	return openInSteps(ctx, file, chunkBytes)
}

func openInSteps(ctx context.Context, file *input.File, step int) (_ format.Reader, err error) {
	r := &reader{name: file.Name, columns: NewColumns()}
	if r.bytes, err = file.Random(); err != nil {
		return nil, err
	}
	err = flow.Do(ctx, flow.Settings{Threads: file.Threads}, func(run *flow.Run) error { return r.survey(run, step) })
	switch {
	case err != nil:
		return nil, err
	case len(r.chunks) == 0:
		return nil, fmt.Errorf("%s %w: it takes at least one object to name the columns", r.name, input.ErrEmpty)
	case len(r.columns.profiles) == 0:
		return nil, fmt.Errorf("%s has no columns: all its objects are empty", r.name)
	}
	return r, nil
}

func (r *reader) Describe() table.Description {
	return table.Description{Name: r.name, Schema: table.Schema{Fields: r.columns.Fields()}, Bytes: r.bytes.Size()}
}

// Notes points out a document such as {"data": [...]}, whose rows are probably further in.
func (r *reader) Notes() (notes format.Notes) {
	isNested := func(p profile) bool { return p.kinds == nested }
	if len(r.chunks) == 1 && r.chunks[0].rows == 1 && r.chunks[0].start == 0 && slices.ContainsFunc(r.columns.profiles, isNested) {
		notes.Warnings = []string{r.name + " is a single object, so it is one row: if the rows are inside it, save them as an array or one to a line"}
	}
	return notes
}

func (r *reader) place(line int64) table.Place {
	return table.Place{Name: r.name, Line: line, IsLine: true}
}

// A pass is one reading of the file.
type pass struct {
	*reader
	format.Request
	cells   []*Cells // by worker
	consume func(*flow.Worker, format.Rows) error
}

func (r *reader) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) error {
	p := &pass{r, request, make([]*Cells, run.Threads), consume}
	rest := r.chunks
	return run.Each(func() (flow.Task, error) {
		if len(rest) == 0 {
			return nil, nil
		}
		c := rest[0]
		for rest = rest[1:]; len(rest) > 0 && c.rows+rest[0].rows <= request.BatchRows && rest[0].end-c.start <= maxTaskBytes; rest = rest[1:] {
			c.end, c.rows = rest[0].end, c.rows+rest[0].rows
		}
		return func(w *flow.Worker) error { return p.readChunk(w, c) }, nil
	})
}

func (p *pass) readChunk(w *flow.Worker, c chunk) error {
	a := w.Arena()
	defer w.Release(a)
	text, _, err := p.load(a, c.start, c.end)
	if err != nil {
		return err
	}
	w.Run.Advance(int64(len(text)))
	if p.cells[w.ID] == nil {
		p.cells[w.ID] = p.columns.Cells(p.Columns, p.Speller)
	}
	most := w.Run.BatchRows(max(1, maxBatchCells/max(1, len(p.Columns))))
	for at := 0; c.rows > 0 && err == nil; {
		rows := min(c.rows, most)
		c.rows -= rows
		at, err = p.deliver(w, text, at, rows, c)
	}
	return err
}

// deliver reads the next rows from text[at] on, and returns where they end. What remains of the chunk is c.
func (p *pass) deliver(w *flow.Worker, text []byte, at, count int, c chunk) (_ int, err error) {
	a := w.Arena()
	defer w.Release(a)
	cells, starts := p.cells[w.ID], mem.Make[int32](a, count)
	cells.Begin(a, text, count)
	for row := range starts {
		for at < len(text) && text[at] != '{' {
			at++
		}
		starts[row] = int32(at)
		if at, err = cells.Set(row, at); err != nil {
			return at, input.Describe(p.name, errChanged)
		}
	}
	var lines []int64
	rows := format.Rows{
		Count:  count,
		More:   c.rows > 0,
		Column: func(index int) (vector.Vector, error) { return cells.Column(index), nil },
		Locate: func(row int) table.Place {
			if lines == nil {
				lines = linesOf(a, text, starts, c.line)
			}
			return p.place(lines[row])
		},
	}
	if p.Speller != nil && p.Speller.Verbatim() {
		rows.Spelled = cells.Spelled
	}
	return at, p.consume(w, rows)
}

func linesOf(a *mem.Arena, text []byte, starts []int32, line int64) []int64 {
	lines := mem.Make[int64](a, len(starts))
	var counted int32
	for row, start := range starts {
		line += lineEnds(text[counted:start])
		lines[row], counted = line, start
	}
	return lines
}
