package feed

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A Block is some rows of one partition. It is on Go's heap, so it lasts for as long as a window needs it.
type Block struct {
	Rows int
	// Vectors has one entry for each want.
	Vectors []vector.Vector
	Bytes   int
	// Start is a position at or before the first row.
	Start Position
	// Unreadable, if set, makes the block one Record that could not be read.
	Unreadable error
	Record     []byte

	// place is the first row's. Unless lines is set, the others follow it.
	place table.Place
	lines []int64
	// ordinal, if set, is the first row's Number, since a table's rows may share a line or lie in several files.
	ordinal  int64
	isOffset bool
}

// Number orders a row in its partition, from 1, alike in every run.
func (b *Block) Number(row int) int64 {
	if b.ordinal > 0 {
		return b.ordinal + int64(row)
	}
	return b.Place(row).Line
}

// Place says where a row came from.
func (b *Block) Place(row int) table.Place {
	place := b.place
	if place.Line += int64(row); b.lines != nil {
		place.Line = b.lines[row]
	}
	return place
}

// Where is Place for a message: it knows of offsets.
func (b *Block) Where(row int) string {
	if b.isOffset {
		return fmt.Sprintf("%s, offset %d", b.place.Name, b.Number(row)-1)
	}
	return b.Place(row).String()
}

// locate notes where the rows came from.
func (b *Block) locate(first table.Place, line func(row int) int64) {
	if b.place = first; line(b.Rows-1)-first.Line == int64(b.Rows-1) {
		return
	}
	b.lines, b.Bytes = make([]int64, b.Rows), b.Bytes+8*b.Rows
	for row := range b.lines {
		b.lines[row] = line(row)
	}
}

// PlacesOf returns a block that has only the places of a batch's rows, which must be some.
func PlacesOf(batch table.Batch) *Block {
	b := &Block{Rows: batch.Rows}
	b.locate(batch.Locate(0), func(row int) int64 { return batch.Locate(row).Line })
	return b
}

// keep copies a batch that has rows.
func keep(a *mem.Arena, batch table.Batch, wants []table.Want) (*Block, error) {
	b := PlacesOf(batch)
	return b, b.addAll(a, batch.Vectors, wants)
}

func (b *Block) addAll(a *mem.Arena, vectors []vector.Vector, wants []table.Want) error {
	for i, t := range table.StoredTypes(wants) {
		if err := b.add(a, vectors[i], t); err != nil {
			return err
		}
	}
	return nil
}

func (b *Block) add(a *mem.Arena, v vector.Vector, t arrow.DataType) error {
	v, err := vector.Force(a, v)
	if err != nil {
		return err
	}
	if vector.IsText(t) {
		packed := vector.ToText(a, vector.Concatenated(v))
		b.Vectors = append(b.Vectors, vector.Text{Data: withSlack(packed.Data), Spans: withSlack(packed.Spans)})
		b.Bytes += len(packed.Data) + packed.Len()*mem.SizeOf[kernel.Span]()
		return nil
	}
	data, err := vector.Concatenate(a, vector.ToArrow(a, v, t).Data())
	if err != nil {
		return err
	}
	b.Vectors, b.Bytes = append(b.Vectors, vector.Array{Array: array.MakeFromData(data)}), b.Bytes+vector.Size(data)
	return nil
}

// Thin keeps only the selected rows of the vectors, which answer wants. Places still go by the rows' old numbers.
func (b *Block) Thin(a *mem.Arena, rows vector.Selection, wants []table.Want) error {
	vectors := vector.TakeAll(a, b.Vectors, rows)
	b.Vectors, b.Bytes = nil, 8*len(b.lines)
	return b.addAll(a, vectors, wants)
}

// withSlack copies values of an arena, and the spare capacity that kernels need behind them.
func withSlack[T mem.Plain](values []T) []T {
	return slices.Clone(values[:len(values)+mem.Slack/mem.SizeOf[T]()])[:len(values)]
}

// Deliver hands the rows from first on to consume, as one batch.
func (b *Block) Deliver(run *flow.Run, first int, consume table.Consumer) error {
	return run.Ranges(1, 1, func(w *flow.Worker, _, _ int) error {
		a := w.Arena()
		defer w.Release(a)
		vectors := vector.TakeAll(a, b.Vectors, vector.Range(a, first, b.Rows))
		return consume(w, table.Batch{Rows: b.Rows - first, Vectors: vectors, Locate: func(row int) table.Place { return b.Place(first + row) }})
	})
}
