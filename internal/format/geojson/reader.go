package geojson

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/json"
	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// maxBatchCells keeps batches small where short features have many names among them.
const maxBatchCells = 4 << 20

type reader struct {
	name         string
	bytes        *io.SectionReader
	isCollection bool
	// members is the collection without its features.
	members []byte
	all     stretch
	chunks  []chunk
	fields  []table.Field
	// firstProperty is 1 if there are ids. The geometry is the last column.
	firstProperty int
}

func open(ctx context.Context, file *input.File, _ format.ReadOptions) (format.Reader, error) {
	return openInSteps(ctx, file, chunkBytes)
}

func openInSteps(ctx context.Context, file *input.File, step int64) (_ format.Reader, err error) {
	r := &reader{name: file.Name}
	if r.bytes, err = file.Random(); err != nil {
		return nil, err
	}
	if err := flow.Do(ctx, flow.Settings{Threads: file.Threads}, func(run *flow.Run) error { return r.survey(run, step) }); err != nil {
		return nil, err
	}
	var id *table.Field
	if ids := r.all.ids.Fields(); len(ids) > 0 {
		id, r.firstProperty = &ids[0], 1
	}
	var crs []byte
	var others [][]byte
	eachMember(r.members, func(name, member, value []byte) {
		if string(name) == "crs" {
			crs = value
		}
		if string(name) != "type" && string(name) != "features" {
			others = append(others, member)
		}
	})
	r.fields = geo.Features(id, r.all.properties.Fields(), geo.Space{CRS: crsOf(crs)})
	if geometry := &r.fields[len(r.fields)-1]; len(others) > 0 {
		geometry.Metadata = value.WithMetadata(geometry.Metadata, membersKey, "{"+string(bytes.Join(others, []byte(",")))+"}")
	}
	return r, nil
}

func (r *reader) Describe() table.Description {
	return table.Description{Name: r.name, Schema: table.Schema{Fields: r.fields}, Bytes: r.bytes.Size()}
}

func (*reader) Notes() format.Notes { return format.Notes{} }

func (r *reader) place(line int64) table.Place {
	return table.Place{Name: r.name, Line: line, IsLine: true}
}

// load reads the bytes between two offsets, or up to the end of the file.
func (r *reader) load(a *mem.Arena, from, to int64) ([]byte, error) {
	return input.Load(a, r.name, r.bytes, from, min(to, r.bytes.Size())-from)
}

// A batch is one worker's features.
type batch struct {
	*reader
	speller         table.Speller
	properties, ids *json.Cells

	arena             *mem.Arena
	text              []byte
	line              int64
	whole, geometries []kernel.Span
}

func (r *reader) newBatch(request format.Request) *batch {
	var properties, ids []int
	for _, column := range request.Columns {
		if column < r.firstProperty {
			ids = []int{0}
		} else if column < len(r.fields)-1 {
			properties = append(properties, column-r.firstProperty)
		}
	}
	forCells := request.Speller
	if forCells == (geometrySpeller{}) || forCells == (idSpeller{}) {
		forCells = json.Speller{}
	}
	return &batch{reader: r, speller: request.Speller, properties: r.all.properties.Cells(properties, forCells), ids: r.all.ids.Cells(ids, forCells)}
}

func (r *reader) Read(run *flow.Run, request format.Request, consume func(*flow.Worker, format.Rows) error) error {
	batches, rest := make([]*batch, run.Threads), r.chunks
	most := run.BatchRows(max(1, maxBatchCells/max(1, len(request.Columns))))
	return run.Each(func() (flow.Task, error) {
		if len(rest) == 0 {
			return nil, nil
		}
		c := rest[0]
		rest = rest[1:]
		return func(w *flow.Worker) error {
			if batches[w.ID] == nil {
				batches[w.ID] = r.newBatch(request)
			}
			return batches[w.ID].readChunk(w, c, most, consume)
		}, nil
	})
}

func (b *batch) readChunk(w *flow.Worker, c chunk, most int, consume func(*flow.Worker, format.Rows) error) (err error) {
	a := w.Arena()
	defer w.Release(a)
	if b.text, err = b.load(a, c.start, c.end); err != nil {
		return err
	}
	w.Run.Advance(int64(len(b.text)))
	b.line, b.arena = c.line, w.Arena()
	defer w.Release(b.arena)
	for at := 0; c.rows > 0 && err == nil; b.arena.Reset() {
		rows := format.Rows{Count: min(c.rows, most), More: c.rows > most, Column: b.column, Locate: b.locate}
		if c.rows -= rows.Count; b.speller != nil && b.speller.Verbatim() {
			rows.Spelled = b.spelled
		}
		if at, err = b.fill(at, rows.Count); err != nil {
			return fmt.Errorf("%s changed while it was being read", b.name)
		}
		err = consume(w, rows)
	}
	return err
}

// fill reads the next features from b.text[at] on, and returns where they end.
func (b *batch) fill(at, rows int) (_ int, err error) {
	b.whole, b.geometries = mem.Make[kernel.Span](b.arena, rows), mem.Make[kernel.Span](b.arena, rows)
	b.properties.Begin(b.arena, b.text, rows)
	ids, row := vector.NewTextBuilder(b.arena, rows), 0
	setProperties := func(_ []byte, at int) (int, error) { return b.properties.Set(row, at) }
	for ; row < rows; row++ {
		var f feature
		start := at + max(0, bytes.IndexByte(b.text[at:], '{'))
		if at, err = f.scan(b.text, start, setProperties, skipChecked); err != nil {
			return at, err
		}
		if b.whole[row], b.geometries[row] = kernel.NewSpan(start, at-start), f.geometry; f.id == nil {
			ids.EndMissing()
		} else {
			ids.Data = appendID(ids.Room(len(f.id)+len(`{"id":}`)), f.id)
			ids.End()
		}
	}
	b.ids.Begin(b.arena, ids.Data, rows)
	for row, span := range ids.Spans {
		if span != kernel.Missing {
			_, idErr := b.ids.Set(row, span.Offset())
			err = cmp.Or(err, idErr)
		}
	}
	return at, err
}

func (b *batch) locate(row int) table.Place { return b.placeOf(b.whole[row]) }

func (b *batch) placeOf(span kernel.Span) table.Place {
	return b.place(b.line + json.LineEnds(b.text[:span.Offset()]))
}

func (b *batch) column(index int) (vector.Vector, error) {
	switch {
	case index < b.firstProperty:
		return b.ids.Column(0), nil
	case index < len(b.fields)-1:
		return b.properties.Column(index - b.firstProperty), nil
	}
	return vector.Defer(b.arena, []vector.Vector{vector.Text{Data: b.text, Spans: b.geometries}}, b.toWKB), nil
}

func (b *batch) toWKB(a *mem.Arena, inputs []vector.Vector) (vector.Vector, error) {
	var shape geo.Shape
	var wkb []byte
	objects := vector.ToText(a, inputs[0])
	out := vector.NewTextBuilder(a, objects.Len())
	for row, span := range objects.Spans {
		if span == kernel.Missing {
			out.EndMissing()
			continue
		}
		if err := decode(&shape, objects.At(row)); err != nil {
			return nil, fmt.Errorf("%s: %w", b.placeOf(span), err)
		}
		wkb = shape.AppendWKB(wkb[:0])
		out.Add(wkb)
	}
	return out.Text, nil
}

// spelled serves GeoJSON's speller of geometry, and a speller of plain text for the other columns.
func (b *batch) spelled(first, last int) vector.Vector {
	if b.speller == (geometrySpeller{}) {
		return vector.Defer(b.arena, []vector.Vector{vector.Text{Data: b.text, Spans: b.geometries}, vector.Text{Data: b.text, Spans: b.whole}}, b.asWritten)
	}
	var parts []vector.Vector
	if first < b.firstProperty {
		parts, first = append(parts, b.ids.Spelled(0, 0)), first+1
	}
	if end := min(last, len(b.fields)-2); first <= end {
		parts = append(parts, b.properties.Spelled(first-b.firstProperty, end-b.firstProperty))
	}
	if last == len(b.fields)-1 {
		wkb, _ := b.column(last) // it is deferred, and so is any fault
		parts = append(parts, vector.Defer(b.arena, []vector.Vector{wkb}, func(a *mem.Arena, wkb []vector.Vector) (vector.Vector, error) {
			return b.speller.Spell(a, b.fields[last:], wkb)
		}))
	}
	return vector.Joined{Parts: parts, Separator: b.speller.Separator()}
}

// asWritten returns each feature's geometry, and behind it the members that GeoJSON leaves to other programs.
func (b *batch) asWritten(a *mem.Arena, inputs []vector.Vector) (vector.Vector, error) {
	geometries, wholes := vector.ToText(a, inputs[0]), vector.ToText(a, inputs[1])
	out := newGeometries(a, geometries.Len())
	for row := range geometries.Len() {
		if out.Data = append(out.Room(len(wholes.At(row))+len(null)), geometries.At(row)...); geometries.IsMissing(row) {
			out.Data = append(out.Data, null...)
		}
		if b.all.hasForeign {
			eachMember(wholes.At(row), func(name, member, _ []byte) {
				if n := string(name); n != "type" && n != "id" && n != "properties" && n != "geometry" {
					out.Data = append(append(out.Data, ','), member...)
				}
			})
		}
		out.End()
	}
	return out.finish(), nil
}
