package join

import (
	"cmp"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spool"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A sorter collects runs of output, each in the order of its ordinals, and
// merges them. Of rows with one ordinal, those of an earlier run come first.
type sorter struct {
	streams []*spool.Stream  // by worker
	types   []arrow.DataType // of the ordinals, then of the wanted vectors
	names   [2]string
	// cuts divide the ordinals into segments. No block lies in two, so each is merged by itself.
	cuts []ordinal
	// blockBytes keeps a block of every run in memory at once.
	blockBytes int

	mu       sync.Mutex
	run      int32
	segments [][]runBlock
}

// A runBlock is a block of one run, of which the merge has delivered the first rows.
type runBlock struct {
	spool.Block
	run, delivered int32
}

func (s *spill) newSorter(file *spool.File, wants []table.Want) *sorter {
	slices.Sort(s.cuts)
	s.cuts = slices.Compact(s.cuts)
	streams := make([]*spool.Stream, s.run.Threads)
	for i := range streams {
		streams[i] = file.NewStream()
	}
	return &sorter{
		streams: streams, types: append([]arrow.DataType{int64Type}, table.StoredTypes(wants)...), cuts: s.cuts, segments: make([][]runBlock, len(s.cuts)),
		names:      [2]string{s.plan.Inputs[table.Left].Name, s.plan.Inputs[table.Right].Name},
		blockBytes: 2 * s.run.BatchBytes() / s.fanOut,
	}
}

func (s *sorter) startRun() { s.run++ }

// add takes rows of the current run, which stem from the given rows of one side.
func (s *sorter) add(w *flow.Worker, vectors []vector.Vector, from *rows, origins []uint32) error {
	a := w.Arena()
	defer w.Release(a)
	ordinals := mem.Make[ordinal](a, len(origins))
	for i, row := range origins {
		ordinals[i] = from.ordinals[row]
	}
	batch, err := spool.NewBatch(a, append([]vector.Vector{vector.Fixed(int64Type, ordinals, nil)}, vectors...), s.types)
	if err != nil {
		return err
	}
	step := max(1, int(int64(len(ordinals))*int64(s.blockBytes)/int64(1+batch.Bytes(a))))
	scratch := w.Arena()
	defer w.Release(scratch)
	for at := 0; at < len(ordinals); scratch.Reset() {
		segment, _ := slices.BinarySearch(s.cuts, ordinals[at]+1)
		end := min(len(ordinals), at+step)
		if segment < len(s.cuts) {
			n, _ := slices.BinarySearch(ordinals[at:end], s.cuts[segment])
			end = at + n
		}
		block, err := s.streams[w.ID].Write(scratch, batch, at, end)
		if err != nil {
			return err
		}
		block.Order, at = int64(ordinals[at]), end
		s.mu.Lock()
		s.segments[segment-1] = append(s.segments[segment-1], runBlock{Block: block, run: s.run})
		s.mu.Unlock()
	}
	return nil
}

func (s *sorter) merge(run *flow.Run, consume table.Consumer) error {
	run.Trim()
	return run.Ranges(len(s.segments), 1, func(w *flow.Worker, segment, _ int) (err error) {
		unread, open := s.segments[segment], []runBlock(nil)
		// Blocks that tie were made by one task, in order.
		slices.SortStableFunc(unread, func(a, b runBlock) int { return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.run, b.run)) })
		for len(unread) > 0 && err == nil {
			for room := 2 * run.BatchBytes(); len(unread) > 0 && room > 0; unread = unread[1:] {
				open, room = append(open, unread[0]), room-unread[0].Bytes
			}
			if err = w.Err(); err == nil {
				err = s.mergeSome(w, open, unread, consume)
			}
			open = slices.DeleteFunc(open, func(b runBlock) bool { return int(b.delivered) == b.Rows })
		}
		return err
	})
}

// mergeSome reads the open blocks, and delivers the rows that no unread block can come before.
// That leaves at most one block of each run to be read again.
func (s *sorter) mergeSome(w *flow.Worker, open, unread []runBlock, consume table.Consumer) error {
	a := w.Arena()
	defer w.Release(a)
	slices.SortStableFunc(open, func(a, b runBlock) int { return cmp.Compare(a.run, b.run) })
	blocks := make(part, len(open))
	for i, b := range open {
		blocks[i] = b.Block
	}
	vectors, err := spool.Read(a, blocks, s.types)
	if err != nil {
		return err
	}
	ordinals := vector.Values[ordinal](vectors[0].(vector.Array))
	order := sortedOrder(a, ordinals, dueRows(a, ordinals, open, unread))
	return consume(w, table.Batch{
		Rows: len(order), Vectors: vector.TakeAll(a, vectors[1:], vector.Selection{Rows: order}), More: len(unread) > 0,
		Locate: func(row int) table.Place {
			o := ordinals[order[row]]
			return table.Place{Name: s.names[o.side()], Line: o.row() + 1}
		},
	})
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
