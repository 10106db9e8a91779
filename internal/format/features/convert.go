package features

import (
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// An encoding appends a shape as WKT or WKB.
type encoding func(s *geo.Shape, dst []byte) []byte

// recoded is a source with some columns of geometry in another encoding.
type recoded struct {
	table.Source
	stored    []table.Field
	described table.Description
	encodings map[int]encoding
}

func newRecoded(source table.Source) *recoded {
	r := &recoded{Source: source, described: source.Describe(), encodings: map[int]encoding{}}
	r.stored, r.described.Schema.Fields = r.described.Schema.Fields, slices.Clone(r.described.Schema.Fields)
	return r
}

func (r *recoded) orPlain() table.Source {
	if len(r.encodings) == 0 {
		return r.Source
	}
	return r
}

// WithWKT returns source with its geometry as text, for a format that has no geometry.
func WithWKT(source table.Source) table.Source { return withWKT(source, -1) }

func withWKT(source table.Source, except int) table.Source {
	r := newRecoded(source)
	for i, field := range r.stored {
		if field.Role == table.Geometry && i != except {
			r.described.Schema.Fields[i], r.encodings[i] = table.TextField(field.Name, table.Typed), (*geo.Shape).AppendWKT
		}
	}
	return r.orPlain()
}

// WithWKB returns source with a column of WKT or unchecked WKB as its geometry, unless it has geometry already.
func WithWKB(source table.Source) table.Source {
	r := newRecoded(source)
	if i := geo.Primary(r.stored); i >= 0 && r.stored[i].Role != table.Geometry {
		field := geo.Field(geo.SpaceOf(r.stored[i]))
		field.Name = r.stored[i].Name
		r.described.Schema.Fields[i], r.encodings[i] = field, (*geo.Shape).AppendWKB
	}
	return r.orPlain()
}

func (r *recoded) Describe() table.Description { return r.described }

// Scan asks for each recoded column by itself, and for the runs of columns between them as they were wanted.
func (r *recoded) Scan(run *flow.Run, scan table.Scan, consume table.Consumer) error {
	wants, pieces := scan.Wants, make([][]table.Want, len(scan.Wants))
	scan.Wants = nil
	for i, want := range wants {
		pieces[i] = r.split(want)
		for _, piece := range pieces[i] {
			if column := piece.Columns[0].Index; r.encodings[column] != nil {
				piece = table.Values(column, r.stored[column])
			}
			scan.Wants = append(scan.Wants, piece)
		}
	}
	return r.Source.Scan(run, scan, func(w *flow.Worker, batch table.Batch) (err error) {
		a := w.Arena()
		defer w.Release(a)
		rest := slices.Clone(batch.Vectors)
		batch.Vectors = make([]vector.Vector, len(wants))
		for i, want := range wants {
			parts := rest[:len(pieces[i])]
			for n, piece := range pieces[i] {
				if parts[n], err = r.fulfil(a, piece, parts[n], batch.Locate); err != nil {
					return err
				}
			}
			if batch.Vectors[i], rest = parts[0], rest[len(parts):]; len(parts) > 1 {
				batch.Vectors[i] = vector.Joined{Parts: parts, Separator: want.Speller.Separator()}
			}
		}
		return consume(w, batch)
	})
}

func (r *recoded) split(want table.Want) (pieces []table.Want) {
	for i, column := range want.Columns {
		if i == 0 || r.encodings[column.Index] != nil || r.encodings[want.Columns[i-1].Index] != nil {
			pieces = append(pieces, table.Want{Speller: want.Speller})
		}
		last := &pieces[len(pieces)-1]
		last.Columns = append(last.Columns, column)
	}
	return pieces
}

func (r *recoded) fulfil(a *mem.Arena, piece table.Want, v vector.Vector, locate func(int) table.Place) (_ vector.Vector, err error) {
	column := piece.Columns[0].Index
	encode := r.encodings[column]
	if encode == nil {
		return v, nil
	}
	var cell []byte
	b := vector.NewTextBuilder(a, v.Len())
	err = EachShape(a, v, r.stored[column], locate, func(shape *geo.Shape, _ []byte) error {
		if shape == nil {
			b.EndMissing()
		} else {
			cell = encode(shape, cell[:0])
			b.Add(cell)
		}
		return nil
	})
	if err != nil || piece.Speller == nil {
		return b.Text, err
	}
	return piece.Speller.Spell(a, piece.Fields(), []vector.Vector{b.Text})
}

// EachShape calls visit with each cell of a column of geometry and its shape, which is nil if the cell is missing.
func EachShape(a *mem.Arena, v vector.Vector, field table.Field, locate func(row int) table.Place, visit func(shape *geo.Shape, cell []byte) error) error {
	v, err := vector.Force(a, v)
	if err != nil {
		return err
	}
	var shape geo.Shape
	cells := Cells(a, v)
	for row := range cells.Len() {
		if cell := cells.At(row); len(cell) == 0 {
			err = visit(nil, nil)
		} else if err = shape.Decode(cell, field.Type); err == nil {
			err = visit(&shape, cell)
		}
		if err != nil {
			return fmt.Errorf("%s: cannot write the geometry in %q: %w", locate(row), field.Name, err)
		}
	}
	return nil
}
