package parts

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A file of up to smallBytes is one task. All threads share a larger one,
// whose output a single worker could not hold while it waits for its turn.
const smallBytes = 2 << 20

// A pass is one reading of the table.
type pass struct {
	*reader
	format.Request
	consume func(*flow.Worker, format.Rows) error
}

func (r *reader) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) (err error) {
	p := &pass{r, request, consume}
	for rest := r.parts; len(rest) > 0 && err == nil; {
		small := slices.IndexFunc(rest, func(p *part) bool { return p.Size > smallBytes })
		if small < 0 {
			small = len(rest)
		}
		if small < 2 {
			err, rest = p.readPart(run, rest[0], consume), rest[1:]
		} else {
			err, rest = p.readSmall(run, rest[:small]), rest[small:]
		}
	}
	return err
}

// readSmall gives each worker whole files, which it reads in a run of one thread.
func (p *pass) readSmall(run *flow.Run, parts []*part) error {
	alone := make([]*flow.Run, run.Threads)
	return run.Ranges(len(parts), 1, func(w *flow.Worker, i, _ int) error {
		if alone[w.ID] == nil {
			alone[w.ID] = &flow.Run{Settings: run.Settings, Context: run.Context, Pool: run.Pool}
			alone[w.ID].Threads = 1
		}
		err := p.readPart(alone[w.ID], parts[i], func(_ *flow.Worker, rows format.Rows) error {
			rows.More = true
			return p.consume(w, rows)
		})
		if err != nil {
			return err
		}
		// Only now is it known that the task has no more.
		none := func(int) (vector.Vector, error) { return vector.Nulls(0), nil }
		return p.consume(w, format.Rows{Column: none, Locate: func(int) table.Place { return table.Place{Name: parts[i].Path} }})
	})
}

func (p *pass) readPart(run *flow.Run, from *part, consume func(*flow.Worker, format.Rows) error) (err error) {
	in, err := p.open(from.Path, run.Threads)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := in.Close(); closeErr != nil {
			err = errors.Join(err, closeErr)
		}
	}()
	same := func(a, b table.Field) bool { return a.Name == b.Name && arrow.TypeEqual(a.Type, b.Type) }
	if !slices.EqualFunc(in.Describe().Schema.Fields, from.schema.Fields, same) {
		return fmt.Errorf("%s changed while it was being read", from.Path)
	}
	err = in.Read(run, p.requestFor(from), func(w *flow.Worker, rows format.Rows) error {
		a := w.Arena()
		defer w.Release(a)
		b := &batch{p, from, rows, a}
		if rows.Column, rows.Written = b.column, nil; rows.Spelled != nil {
			rows.Spelled = b.spelled
		}
		return consume(w, rows)
	})
	from.notes = in.Notes()
	return err
}

// stored returns where the file has a column of the table, if it does.
func (p *part) stored(column int) (int, bool) {
	source := p.sources[column]
	return source, source != absent && source < len(p.schema.Fields)
}

func (p *pass) requestFor(from *part) format.Request {
	request := format.Request{Speller: p.Speller, BatchRows: p.BatchRows}
	for _, column := range p.Columns {
		if source, ok := from.stored(column); ok {
			request.Columns = append(request.Columns, source)
		}
	}
	slices.Sort(request.Columns)
	if p.Prune != nil {
		source, ok := from.stored(p.Prune.Column)
		if ok && arrow.TypeEqual(from.schema.Fields[source].Type, p.described.Schema.Fields[p.Prune.Column].Type) {
			prune := *p.Prune
			prune.Column, request.Prune = source, &prune
		}
	}
	return request
}

// A batch shows some rows of a file as rows of the table.
type batch struct {
	*pass
	from  *part
	rows  format.Rows
	arena *mem.Arena
}

func (b *batch) column(column int) (vector.Vector, error) {
	source, ok := b.from.stored(column)
	if !ok {
		return b.constant(source), nil
	}
	v, err := b.rows.Column(source)
	field, to := b.from.schema.Fields[source], b.described.Schema.Fields[column].Type
	if err != nil || arrow.TypeEqual(field.Type, to) {
		return v, err
	}
	return vector.Defer(b.arena, []vector.Vector{v}, func(a *mem.Arena, inputs []vector.Vector) (vector.Vector, error) {
		converted, err := value.Convert(a, inputs[0], field.Type, to)
		if err != nil {
			return nil, fmt.Errorf("%s, column %q: %w, which other files of %s need", b.from.Path, field.Name, err, b.described.Name)
		}
		return converted, nil
	}), nil
}

// constant returns a column that the file lacks: a folder's value, or missing.
func (b *batch) constant(source int) vector.Vector {
	if source != absent {
		if text := b.from.keys[source-len(b.from.schema.Fields)].value; text != "" {
			cell := vector.Repeat(b.arena, []byte(text), 1)
			cell.Blank = kernel.Missing
			return vector.Taken{From: cell, Selection: vector.Selection{Rows: mem.Zeroed[uint32](b.arena, b.rows.Count)}}
		}
	}
	return vector.Nulls(b.rows.Count)
}

// spelled still copies each run of columns that are neighbours in the file too.
func (b *batch) spelled(first, last int) vector.Vector {
	var runs []vector.Vector
	for column := first; column <= last; column++ {
		start, ok := b.from.stored(column)
		if !ok {
			fields := []table.Field{table.TextField(b.described.Schema.Fields[column].Name, table.Inferred)}
			runs = append(runs, vector.Defer(b.arena, []vector.Vector{b.constant(start)}, func(a *mem.Arena, cells []vector.Vector) (vector.Vector, error) {
				return b.Speller.Spell(a, fields, cells)
			}))
			continue
		}
		end := start
		for column < last && b.from.sources[column+1] == end+1 && end+1 < len(b.from.schema.Fields) {
			column, end = column+1, end+1
		}
		runs = append(runs, b.rows.Spelled(start, end))
	}
	return vector.Joined{Parts: runs, Separator: b.Speller.Separator()}
}
