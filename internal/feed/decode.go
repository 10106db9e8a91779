package feed

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A decoder makes blocks of one partition's chunks.
type decoder struct {
	*Source
	run     *flow.Run // of one thread
	arena   *mem.Arena
	name    string
	request table.Scan
	emit    func(*Block) error
}

func (s *Source) newDecoder(run *flow.Run, name string, request table.Scan, emit func(*Block) error) *decoder {
	return &decoder{s, run, mem.NewArena(run.Pool), name, request, emit}
}

// decode emits the records of text, which starts at a line of c.
func (d *decoder) decode(c Chunk, text []byte, line int) error {
	if len(bytes.TrimSpace(text)) == 0 && d.Layout.isJSON() {
		return nil
	}
	d.arena.Reset()
	b, err := d.read(text)
	if err := d.run.Context.Err(); err != nil {
		return err
	}
	if err != nil {
		if half := d.Layout.half(text); half > 0 {
			if err := d.decode(c, text[:half], line); err != nil {
				return err
			}
			return d.decode(c, text[half:], line+d.Layout.countLines(text[:half]))
		}
		b = &Block{Rows: 1, Unreadable: d.withoutPlace(err), Record: bytes.Clone(bytes.TrimRight(text, "\r\n"))}
	}
	if b.Rows == 0 {
		return nil
	}
	inText := *b
	numberOf := func(row int) int64 { return c.number(line + int(inText.Place(row).Line)) }
	b.Start, b.isOffset, b.lines = c.Start, c.Offsets != nil, nil
	b.locate(table.Place{Name: d.name, Line: numberOf(0), IsLine: !b.isOffset}, numberOf)
	return d.emit(b)
}

// withoutPlace drops the reader's line number, which counts from the top of the chunk.
func (d *decoder) withoutPlace(err error) error {
	place := regexp.MustCompile("^" + regexp.QuoteMeta(d.log.Name()) + `(, (line|row) \d+)?[:,]? `)
	return errors.New(place.ReplaceAllString(err.Error(), ""))
}

// read returns the rows of text, with lines that count from 0.
func (d *decoder) read(text []byte) (*Block, error) {
	lines := d.Layout.countLines(text)
	source, columns, err := d.table(text)
	if err != nil {
		return nil, err
	}
	recipes := make([][]piece, len(d.request.Wants))
	var scans [2][]table.Want
	for i, want := range d.request.Wants {
		recipes[i] = d.route(want, source.Describe().Schema, columns, &scans)
	}
	var read [2]*Block
	for i, wants := range scans {
		if i == ordinary || len(wants) > 0 {
			if read[i], err = d.scan(source, wants, lines); err != nil || read[i].Rows == 0 {
				return read[i], err
			}
		}
	}
	d.note(source.Notes())
	b := *read[ordinary]
	b.Vectors = nil
	for i, t := range table.StoredTypes(d.request.Wants) {
		if err := d.assemble(&b, recipes[i], read, t); err != nil {
			return nil, err
		}
	}
	return &b, nil
}

const absent = -1

// table opens text, and says where it has each of the stream's columns.
func (d *decoder) table(text []byte) (_ table.Source, columns []int, _ error) {
	l, options := d.Layout, format.ReadOptions{}
	if !l.isJSON() {
		options = format.ReadOptions{Delimiter: l.Delimiter, NoQuotes: d.NoQuotes, Skip: new(0), NoHeader: l.Header == nil}
		if text = slices.Concat(l.Header, text); options.NoHeader {
			options.Names = d.described.Schema.Names()
		}
	}
	reader, err := d.open(d.run.Context, text, options)
	if err != nil {
		return nil, nil, err
	}
	names := reader.Describe().Schema.Names()
	columns = slices.Repeat([]int{absent}, len(l.Columns))
	for index, name := range names {
		at := index
		if at >= len(l.Columns) || l.Columns[at].Name != name {
			at = slices.IndexFunc(l.Columns, func(c Column) bool { return c.Name == name })
		}
		if at >= 0 {
			columns[at] = index
		} else if !l.isJSON() || d.Names == nil {
			return nil, nil, fmt.Errorf("the stream's first records had no column %.60q: list the columns with --names", name)
		}
	}
	source, err := d.Declare(reader)
	return source, columns, err
}

// A chunk is scanned once for ordinary wants and, if need be, once more for values as they were written.
const ordinary, asWritten = 0, 1

// A piece of a want is a vector of one of the scans, or columns that the chunk lacks.
type piece struct {
	scan, slot int
	want       table.Want
}

// route translates a want for a chunk. JSON that only passes through to text keeps the chunk's own types.
func (d *decoder) route(want table.Want, own table.Schema, columns []int, scans *[2][]table.Want) (pieces []piece) {
	for _, column := range want.Columns {
		column.Index = columns[column.Index]
		if n := len(pieces); n == 0 || (column.Index == absent) != (pieces[n-1].want.Columns[0].Index == absent) {
			pieces = append(pieces, piece{want: table.Want{Speller: want.Speller}})
		}
		p := &pieces[len(pieces)-1]
		if column.Index != absent && d.Layout.isJSON() {
			if t := own.Fields[column.Index].Type; want.Speller != nil {
				column.As.Type = t
			} else if column.As.Typing != table.Typed && value.Family(t) == value.Number {
				p.scan, p.want.Speller = asWritten, unspelled{}
			}
		}
		p.want.Columns = append(p.want.Columns, column)
	}
	for i, p := range pieces {
		if pieces[i].slot = absent; p.want.Columns[0].Index != absent {
			pieces[i].slot, scans[p.scan] = len(scans[p.scan]), append(scans[p.scan], p.want)
		}
	}
	return pieces
}

// unspelled gives one column's cells as their file has them.
type unspelled struct{}

func (unspelled) Separator() byte { return 0 }
func (unspelled) Verbatim() bool  { return true }
func (unspelled) Spell(_ *mem.Arena, _ []table.Field, columns []vector.Vector) (vector.Vector, error) {
	return columns[0], nil
}

var errLayout = errors.New("a stream of JSON has one whole object to a line")

// scan reads all of a chunk into one block.
func (d *decoder) scan(source table.Source, wants []table.Want, lines int) (*Block, error) {
	var batches []*Block
	rows, top := 0, int64(1+d.Layout.countLines(d.Layout.Header))
	err := source.Scan(d.run, table.Scan{Wants: wants, KeepEmptyRows: d.request.KeepEmptyRows}, func(_ *flow.Worker, batch table.Batch) error {
		if batch.Rows == 0 {
			return nil
		}
		if batch.Rows == lines { // spares the reader a search for each row's line
			batch.Locate = func(row int) table.Place { return table.Place{Line: top + int64(row)} }
		}
		b, err := keep(d.arena, batch, wants)
		batches, rows = append(batches, b), rows+batch.Rows
		return err
	})
	if _, ok := errors.AsType[*value.CellError](err); ok && d.Layout.isJSON() && !strings.Contains(err.Error(), "--type") {
		err = fmt.Errorf("%w, the type that the stream's first records gave it: name another with --type", err)
	}
	if err != nil || rows == 0 {
		return &Block{}, err
	}
	b, places := batches[0], mem.Make[int64](d.arena, rows)[:0]
	for _, batch := range batches {
		for row := range batch.Rows {
			if places = append(places, batch.Place(row).Line-top); len(places) > 1 && places[len(places)-1] == places[len(places)-2] {
				return nil, errLayout
			}
		}
	}
	if len(batches) > 1 {
		if b, err = d.stack(batches, wants); err != nil {
			return nil, err
		}
	}
	b.Rows, b.lines = rows, nil
	b.locate(table.Place{Line: places[0]}, func(row int) int64 { return places[row] })
	return b, nil
}

func (d *decoder) stack(batches []*Block, wants []table.Want) (*Block, error) {
	b, parts := new(Block), make([]vector.Vector, len(batches))
	for i, t := range table.StoredTypes(wants) {
		for n, batch := range batches {
			parts[n] = batch.Vectors[i]
		}
		v, err := vector.Stack(d.arena, parts, t)
		if err == nil {
			err = b.add(d.arena, v, t)
		}
		if err != nil {
			return nil, err
		}
	}
	return b, nil
}

// assemble adds the vector of one want to b.
func (d *decoder) assemble(b *Block, pieces []piece, read [2]*Block, t arrow.DataType) error {
	first := pieces[0]
	if len(pieces) == 1 && first.slot != absent {
		b.Vectors = append(b.Vectors, read[first.scan].Vectors[first.slot])
		return nil
	}
	if first.want.Speller == nil {
		return b.add(d.arena, vector.Nulls(b.Rows), t)
	}
	row := vector.Joined{Separator: first.want.Speller.Separator()}
	for _, p := range pieces {
		if p.slot != absent {
			row.Parts = append(row.Parts, read[p.scan].Vectors[p.slot])
			continue
		}
		blank, err := p.want.Blank(d.arena)
		if err != nil {
			return err
		}
		row.Parts = append(row.Parts, vector.Repeat(d.arena, blank, b.Rows))
	}
	return b.add(d.arena, row, t)
}
