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

// maxBatchCells keeps batches small where short objects have many names among them.
const maxBatchCells = 4 << 20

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
		t := &task{pass: p, chunk: rest[0]}
		rest = rest[1:]
		return t.run, nil
	})
}

// A task reads one chunk, however many rows the consumer would like: its columns
// are decoded one after another, which is quick only while the text is in the cache.
type task struct {
	*pass
	chunk // whose rows are those still to be read
	text  []byte
	at    int
}

func (t *task) run(w *flow.Worker) (err error) {
	a := w.Arena()
	defer w.Release(a)
	if t.text, _, err = t.load(a, t.start, t.end); err != nil {
		return err
	}
	w.Run.Advance(int64(len(t.text)))
	if t.text = append(t.text, null...); t.cells[w.ID] == nil {
		t.cells[w.ID] = t.columns.Cells(t.Columns, t.Speller)
	}
	most := w.Run.BatchRows(max(1, maxBatchCells/max(1, len(t.Columns))))
	for t.rows > 0 && err == nil {
		err = t.deliver(w, min(t.rows, most))
	}
	return err
}

func (t *task) deliver(w *flow.Worker, count int) error {
	a := w.Arena()
	defer w.Release(a)
	cells, from := t.cells[w.ID], t.at
	cells.Begin(a, t.text, count)
	if err := t.fill(cells, count); err != nil {
		return input.Describe(t.name, errChanged)
	}
	t.rows -= count
	var lines []int64
	rows := format.Rows{
		Count:  count,
		More:   t.rows > 0,
		Column: func(index int) (vector.Vector, error) { return cells.Column(index), nil },
		Locate: func(row int) table.Place {
			if lines == nil {
				lines = t.lines(a, from, count)
			}
			return t.place(lines[row])
		},
	}
	if t.Speller != nil && t.Speller.Verbatim() {
		rows.Spelled = cells.Spelled
	} else if t.Speller == (Speller{}) {
		rows.Written = cells.written
	}
	return t.consume(w, rows)
}

func (t *task) fill(cells *Cells, count int) (err error) {
	row := 0
	if t.at == 0 && t.gridRows > 0 && t.gridRows <= count {
		t.at, err = cells.setGrid(t.gridRows, int(t.end-t.start))
		row = t.gridRows
	}
	for ; row < count && err == nil; row++ {
		t.at, err = cells.Set(row, nextObject(t.text, t.at))
	}
	return err
}

// lines returns the line of each of count rows from a position on.
func (t *task) lines(a *mem.Arena, at, count int) []int64 {
	lines, line, counted := mem.Make[int64](a, count), t.line, 0
	for row := range lines {
		at = nextObject(t.text, at)
		line += LineEnds(t.text[counted:at])
		lines[row], counted = line, at
		at, _ = SkipValue(t.text, at)
	}
	return lines
}
