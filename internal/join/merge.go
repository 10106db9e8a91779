package join

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spool"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// merge delivers all the rows in order.
func (m *merger) merge(consume table.Consumer) error {
	m.Trim()
	return m.Ranges(len(m.segments), 1, func(w *flow.Worker, segment, _ int) error {
		return m.mergeBlocks(w, m.segments[segment], func(a *mem.Arena, vectors []vector.Vector, more bool) error {
			ordinals := ordinalsOf(a, vectors)
			locate := func(row int) table.Place {
				return table.Place{Name: m.names[ordinals[row].side()], Line: ordinals[row].row() + 1}
			}
			return consume(w, table.Batch{Rows: len(ordinals), Vectors: vectors[1:], More: more, Locate: locate})
		})
	})
}

// A mergedConsumer takes rows in order, their ordinals first.
type mergedConsumer func(a *mem.Arena, vectors []vector.Vector, more bool) error

// mergeBlocks merges blocks of one segment.
func (m *merger) mergeBlocks(w *flow.Worker, unread []runBlock, consume mergedConsumer) (err error) {
	// Blocks that tie were made by one task, in order.
	slices.SortStableFunc(unread, func(a, b runBlock) int { return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.run, b.run)) })
	var open []runBlock
	for len(unread) > 0 && err == nil {
		room, rows := 2*m.BatchBytes(), 4*m.BatchRows(spillRows)
		for ; len(unread) > 0 && room > 0 && rows >= 0; unread = unread[1:] {
			open, room, rows = append(open, unread[0]), room-unread[0].Bytes, rows-unread[0].Rows
		}
		if err = w.Err(); err == nil {
			err = m.mergeSome(w, open, unread, consume)
		}
		open = slices.DeleteFunc(open, func(b runBlock) bool { return int(b.delivered) == b.Rows })
	}
	return err
}

// mergeSome reads the open blocks, and delivers the rows that no unread block can come before.
// That leaves at most one block of each run to be read again.
func (m *merger) mergeSome(w *flow.Worker, open, unread []runBlock, consume mergedConsumer) error {
	a := w.Arena()
	defer w.Release(a)
	slices.SortStableFunc(open, func(a, b runBlock) int { return cmp.Compare(a.run, b.run) })
	blocks := make(part, len(open))
	for i, b := range open {
		blocks[i] = b.Block
	}
	vectors, err := spool.Read(a, blocks, m.types)
	if err != nil {
		return err
	}
	ordinals := ordinalsOf(a, vectors)
	order := sortedOrder(a, ordinals, dueRows(a, ordinals, open, unread))
	return consume(a, vector.TakeAll(a, vectors, vector.Selection{Rows: order}), len(unread) > 0)
}

// dueRows lists the rows of the open blocks that are to be delivered now, and notes that they are.
func dueRows(a *mem.Arena, ordinals []ordinal, open, unread []runBlock) []uint32 {
	due, first := mem.Make[uint32](a, len(ordinals))[:0], 0
	for i, b := range open {
		end := b.Rows
		if len(unread) > 0 {
			limit := ordinal(unread[0].Order)
			if b.run <= unread[0].run {
				limit++
			}
			end, _ = slices.BinarySearch(ordinals[first:first+b.Rows], limit)
		}
		for row := int(b.delivered); row < end; row++ {
			due = append(due, uint32(first+row))
		}
		open[i].delivered, first = int32(end), first+b.Rows
	}
	return due
}

// sortedOrder is a stable counting sort of some rows: a segment spans no more ordinals than a batch has rows.
func sortedOrder(a *mem.Arena, ordinals []ordinal, rows []uint32) []uint32 {
	least := slices.Min(ordinals)
	starts, order := mem.Zeroed[uint32](a, int(slices.Max(ordinals)-least)+2), mem.Make[uint32](a, len(rows))
	for _, row := range rows {
		starts[ordinals[row]-least+1]++
	}
	var sum uint32
	for i, count := range starts {
		sum += count
		starts[i] = sum
	}
	for _, row := range rows {
		next := &starts[ordinals[row]-least]
		order[*next] = row
		*next++
	}
	return order
}
