package shapefile

import (
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

const batchBytes = 512 << 10

func (r *reader) bytesPerRecord() int64 { return r.recordBytes + r.shp.Size()/max(1, r.records) }
func (r *reader) batchRecords() int64   { return max(1, batchBytes/r.bytesPerRecord()) }

// A batch is some records.
type batch struct {
	*reader
	arena *mem.Arena
	first int64
	table []byte
	// live lists those that are not deleted, counted from first.
	live []int64
}

func (r *reader) Read(run *flow.Run, _ format.Request, consume func(*flow.Worker, format.Rows) error) error {
	return run.Ranges(int(r.records), run.BatchRows(int(r.batchRecords())), func(w *flow.Worker, from, to int) (err error) {
		b, count := &batch{reader: r, arena: w.Arena(), first: int64(from)}, int64(to-from)
		defer w.Release(b.arena)
		if b.table, err = b.load(r.dbf, r.start+b.first*r.recordBytes, count*r.recordBytes); err != nil {
			return err
		}
		b.live = mem.Make[int64](b.arena, to-from)[:0]
		for i := range count {
			if b.table[i*r.recordBytes] != deletedRecord {
				b.live = append(b.live, i)
			}
		}
		run.Advance(count * r.bytesPerRecord())
		return consume(w, format.Rows{Count: len(b.live), Column: b.column, Locate: b.locate})
	})
}

func (b *batch) load(file *io.SectionReader, offset, size int64) ([]byte, error) {
	if offset+size > file.Size() {
		return nil, fmt.Errorf("%s is cut short, or its .shx is that of another file", b.name)
	}
	return input.Load(b.arena, b.name, file, offset, size)
}

func (b *batch) locate(row int) table.Place {
	return table.Place{Name: b.name, Line: b.first + b.live[row] + 1}
}

func (b *batch) column(index int) (vector.Vector, error) {
	if index == len(b.fields) {
		return b.geometry()
	}
	f, decoder, cells := b.fields[index], b.newDecoder(), vector.NewTextBuilder(b.arena, len(b.live))
	for row, record := range b.live {
		cell, err := toUTF8(f.cell(b.table[record*b.recordBytes:]), decoder)
		if err != nil {
			return nil, fmt.Errorf("%s, column %q: %w", b.locate(row), b.columns[index].Name, err)
		}
		if len(cell) == 0 {
			cells.EndMissing()
			continue
		}
		cells.Data = f.appendPlain(cells.Room(len(cell)+len("false")), cell)
		cells.End()
	}
	t := b.columns[index].Type
	values, verdicts := value.Cast{From: arrow.BinaryTypes.String, To: t}.Apply(b.arena, cells.Text)
	if row := slices.IndexFunc(verdicts, func(v value.Verdict) bool { return v != value.OK }); row >= 0 {
		return nil, fmt.Errorf("%s: %w", b.locate(row), f.unfit(cells.At(row), t))
	}
	return values, nil
}

func (b *batch) geometry() (vector.Vector, error) {
	entries, err := b.load(b.shx, headerBytes+b.first*entryBytes, int64(len(b.table))/b.recordBytes*entryBytes)
	if err != nil {
		return nil, err
	}
	var d decoder
	var window, wkb []byte // the window is the .shp from start on
	var start int64
	cells := vector.NewTextBuilder(b.arena, len(b.live))
	for row, record := range b.live {
		entry := entries[record*entryBytes:]
		offset, size := 2*int64(big.Uint32(entry))+entryBytes, 2*int64(big.Uint32(entry[4:]))
		if offset < start || offset+size > start+int64(len(window)) {
			// Editors move a changed shape to the end of the file, so the next may be anywhere.
			const ahead = 8 << 10
			if window, err = b.load(b.shp, offset, max(size, min(ahead, b.shp.Size()-offset))); err != nil {
				return nil, err
			}
			start = offset
		}
		if err := d.decode(window[offset-start:][:size]); err != nil {
			return nil, fmt.Errorf("%s: %w", b.locate(row), err)
		}
		if len(d.Parts) == 0 {
			cells.EndMissing()
			continue
		}
		wkb = d.AppendWKB(wkb[:0])
		cells.Add(wkb)
	}
	return cells.Text, nil
}
