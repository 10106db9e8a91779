package join

import (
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
	file  *spool.File
	types []arrow.DataType // of the ordinals, then of the wanted vectors
	names [2]string
	// cuts divide the ordinals into segments. No block lies in two, so each is merged by itself.
	cuts []ordinal
	// blockBytes keeps a block of every run in memory at once.
	blockBytes int

	mu       sync.Mutex
	run      int
	segments [][]sortedRun
}

type sortedRun struct {
	number int
	blocks part
}

func (s *spill) newSorter(file *spool.File, wants []table.Want) *sorter {
	slices.Sort(s.cuts)
	s.cuts = slices.Compact(s.cuts)
	return &sorter{
		file: file, types: append([]arrow.DataType{int64Type}, table.StoredTypes(wants)...), cuts: s.cuts, segments: make([][]sortedRun, len(s.cuts)),
		names:      [2]string{s.plan.Inputs[table.Left].Name, s.plan.Inputs[table.Right].Name},
		blockBytes: int(s.run.Memory / int64(16*s.run.Threads*s.fanOut)),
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
	vectors, err := vector.ForceAll(a, vectors)
	if err != nil {
		return err
	}
	step := max(1, int(int64(len(ordinals))*int64(s.blockBytes)/int64(1+textSize(a, vectors, s.types[1:]))))
	scratch := w.Arena()
	defer w.Release(scratch)
	for at := 0; at < len(ordinals); scratch.Reset() {
		segment, _ := slices.BinarySearch(s.cuts, ordinals[at]+1)
		end := min(len(ordinals), at+step)
		if segment < len(s.cuts) {
			n, _ := slices.BinarySearch(ordinals[at:end], s.cuts[segment])
			end = at + n
		}
		piece := vector.TakeAll(scratch, vectors, vector.Range(scratch, at, end))
		block, err := s.file.Write(scratch, append([]vector.Vector{vector.Fixed(int64Type, ordinals[at:end], nil)}, piece...), s.types)
		if err != nil {
			return err
		}
		block.Order, block.Rows = int64(ordinals[at]), end-at
		s.enter(segment-1, block)
		at = end
	}
	return nil
}

// textSize estimates the size of forced vectors from their text, which is what can be large.
func textSize(a *mem.Arena, vectors []vector.Vector, types []arrow.DataType) (size int) {
	for i, v := range vectors {
		if size += 8 * v.Len(); vector.IsText(types[i]) {
			size += vector.Lay(a, v).Size()
		}
	}
	return size
}

func (s *sorter) enter(segment int, block spool.Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	runs := s.segments[segment]
	if len(runs) == 0 || runs[len(runs)-1].number != s.run {
		runs = append(runs, sortedRun{number: s.run})
	}
	runs[len(runs)-1].blocks = append(runs[len(runs)-1].blocks, block)
	s.segments[segment] = runs
}

// A cursor is the rest of one run within a segment.
type cursor struct {
	arena    *mem.Arena
	blocks   part
	vectors  []vector.Vector
	ordinals []ordinal
	at       int
}

func (s *sorter) merge(run *flow.Run, consume table.Consumer) error {
	return run.Ranges(len(s.segments), 1, func(w *flow.Worker, segment, _ int) error {
		cursors := make([]*cursor, len(s.segments[segment]))
		for i, r := range s.segments[segment] {
			r.blocks.sort()
			cursors[i] = &cursor{arena: w.Arena(), blocks: r.blocks}
			defer w.Release(cursors[i].arena)
		}
		for len(cursors) > 0 {
			if err := w.Err(); err != nil {
				return err
			}
			if err := s.mergeSome(w, cursors, consume); err != nil {
				return err
			}
			cursors = slices.DeleteFunc(cursors, (*cursor).isDone)
		}
		return nil
	})
}

func (c *cursor) isDone() bool { return c.at == len(c.ordinals) && len(c.blocks) == 0 }

func (c *cursor) refill(s *sorter) (err error) {
	if c.at < len(c.ordinals) {
		return nil
	}
	c.arena.Reset()
	if c.vectors, err = s.file.Read(c.arena, c.blocks[0], s.types); err == nil {
		c.blocks, c.ordinals, c.at = c.blocks[1:], vector.Values[ordinal](c.vectors[0].(vector.Array)), 0
	}
	return err
}

// mergeSome delivers the rows in the cursors' blocks that no unread block can come before.
func (s *sorter) mergeSome(w *flow.Worker, cursors []*cursor, consume table.Consumer) error {
	a := w.Arena()
	defer w.Release(a)
	limit, limiting := 2*(rightOrdinals-1), len(cursors)
	for i, c := range cursors {
		if err := c.refill(s); err != nil {
			return err
		}
		if len(c.blocks) > 0 && ordinal(c.blocks[0].Order) < limit {
			limit, limiting = ordinal(c.blocks[0].Order), i
		}
	}
	columns := make([][]vector.Vector, len(s.types))
	batch := table.Batch{Vectors: make([]vector.Vector, len(s.types))}
	for i, c := range cursors {
		before := limit
		if i <= limiting {
			before++
		}
		n, _ := slices.BinarySearch(c.ordinals[c.at:], before)
		for column, v := range vector.TakeAll(a, c.vectors, vector.Range(a, c.at, c.at+n)) {
			columns[column] = append(columns[column], v)
		}
		c.at, batch.Rows = c.at+n, batch.Rows+n
		batch.More = batch.More || !c.isDone()
	}
	for i, pieces := range columns {
		var err error
		if batch.Vectors[i], err = vector.Stack(a, pieces, s.types[i]); err != nil {
			return err
		}
	}
	ordinals := vector.Values[ordinal](vector.ToArrow(a, batch.Vectors[0], int64Type))
	order := sortedOrder(a, ordinals)
	batch.Vectors = vector.TakeAll(a, batch.Vectors[1:], vector.Selection{Rows: order})
	batch.Locate = func(row int) table.Place {
		o := ordinals[order[row]]
		return table.Place{Name: s.names[o.side()], Line: o.row() + 1}
	}
	return consume(w, batch)
}

// sortedOrder is a stable counting sort: a segment spans no more ordinals than a batch has rows.
func sortedOrder(a *mem.Arena, ordinals []ordinal) []uint32 {
	least := slices.Min(ordinals)
	starts, order := mem.Zeroed[uint32](a, int(slices.Max(ordinals)-least)+2), mem.Make[uint32](a, len(ordinals))
	for _, o := range ordinals {
		starts[o-least+1]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for i, o := range ordinals {
		order[starts[o-least]] = uint32(i)
		starts[o-least]++
	}
	return order
}
