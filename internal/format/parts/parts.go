// Package parts reads a folder or glob of files as one table.
//
// Each file is opened once to learn its columns and again for every scan, so
// that no more are open at a time than there are threads.
package parts

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/table"
)

// An Input is an opened table.
type Input interface {
	format.Reader
	io.Closer
}

// An Opener opens one file with at most that many threads. It is called concurrently.
type Opener func(path string, threads int) (Input, error)

// absent stands for a column that a part lacks.
const absent = -1

type part struct {
	File
	schema table.Schema // as the file has it
	bytes  int64
	// sources says where each column of the table comes from: one of the schema's, a key behind those, or absent.
	sources []int
	notes   format.Notes
}

type reader struct {
	described table.Description
	open      Opener
	parts     []*part
	warnings  []string
}

// Open returns the table that files make up, which messages call name.
func Open(run *flow.Run, name string, files []File, open Opener) (Input, error) {
	r := &reader{described: table.Description{Name: name}, open: open, parts: make([]*part, len(files))}
	err := run.Ranges(len(files), 1, func(_ *flow.Worker, i, _ int) error {
		in, err := open(files[i].Path, max(1, run.Threads/len(files)))
		if errors.Is(err, input.ErrEmpty) {
			return nil // a writer's task that had no rows
		} else if err != nil {
			return err
		}
		described := in.Describe()
		r.parts[i] = &part{File: files[i], schema: described.Schema, bytes: described.Bytes, notes: in.Notes()}
		return in.Close()
	})
	if err != nil {
		return nil, err
	}
	if r.parts = slices.DeleteFunc(r.parts, func(p *part) bool { return p == nil }); len(r.parts) == 0 {
		return nil, fmt.Errorf("every file of %s %w: a table needs at least a header", name, input.ErrEmpty)
	}
	if err := r.checkSystems(); err != nil {
		return nil, err
	}
	return r, r.unite()
}

// checkSystems refuses to put geometry in different coordinate systems into one column.
func (r *reader) checkSystems() error {
	type stated struct {
		field table.Field
		path  string
	}
	first := map[string]stated{}
	for _, p := range r.parts {
		for _, field := range p.schema.Fields {
			if field.Role != table.Geometry {
				continue
			}
			known, seen := first[fold(field.Name)]
			if !seen || !geo.SpaceOf(known.field).CRS.IsKnown() {
				first[fold(field.Name)] = stated{field, p.Path}
			} else if err := geo.CheckSameSystem(known.field, known.path, field, p.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

// unite makes the schema: the columns of the files, and then those of the folders.
func (r *reader) unite() error {
	u := union{byFolded: map[string][]int{}}
	for _, p := range r.parts {
		if _, err := u.pair(p.Path, p.schema.Fields); err != nil {
			return err
		}
	}
	columns := make([][]int, len(r.parts))
	for i, p := range r.parts {
		var err error
		if columns[i], err = u.pair(p.Path, p.withKeys()); err != nil {
			return err
		}
	}
	schema := &r.described.Schema
	*schema = table.Schema{Fields: u.fields, Metadata: r.parts[0].schema.Metadata, Nameless: true}
	for i, p := range r.parts {
		p.sources = slices.Repeat([]int{absent}, len(u.fields))
		for source, column := range columns[i] {
			p.sources[column] = source
		}
		r.described.Bytes += p.bytes
		schema.Nameless = schema.Nameless && p.schema.Nameless && len(p.keys) == 0
	}
	r.noteAbsent()
	return nil
}

// withKeys returns the part's fields and then its keys. It drops a key that the file, or a folder further in, names too.
func (p *part) withKeys() []table.Field {
	fields, keys := slices.Clone(p.schema.Fields), p.keys
	p.keys = nil
	for i, k := range keys {
		inFile := slices.ContainsFunc(p.schema.Fields, func(f table.Field) bool { return fold(f.Name) == fold(k.name) })
		if !inFile && !slices.ContainsFunc(keys[i+1:], func(inner key) bool { return inner.name == k.name }) {
			fields, p.keys = append(fields, table.TextField(k.name, table.Inferred)), append(p.keys, k)
		}
	}
	return fields
}

func (r *reader) noteAbsent() {
	for column := range r.described.Schema.Fields {
		field := &r.described.Schema.Fields[column]
		if i := slices.IndexFunc(r.parts, func(p *part) bool { return p.sources[column] == absent }); i >= 0 {
			field.Nullable = true
			r.warnings = append(r.warnings, fmt.Sprintf("%s: column %q is missing from the rows of files that lack it, such as %s", r.described.Name, field.Name, r.parts[i].Path))
		}
	}
}

func (r *reader) Describe() table.Description { return r.described }

func (r *reader) Notes() format.Notes {
	const mostWarnings = 5
	notes := format.Notes{Warnings: slices.Clone(r.warnings)}
	for _, p := range r.parts {
		notes.Warnings, notes.EmptyRows = append(notes.Warnings, p.notes.Warnings...), notes.EmptyRows+p.notes.EmptyRows
	}
	if more := len(notes.Warnings) - mostWarnings; more > 1 {
		notes.Warnings = append(notes.Warnings[:mostWarnings], fmt.Sprintf("%s has %d more warnings", r.described.Name, more))
	}
	return notes
}

// Close has nothing to do, since no file stays open.
func (*reader) Close() error { return nil }
