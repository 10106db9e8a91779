package sorter

import (
	"errors"
	"slices"
	"sort"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spool"
	"github.com/tenon/tenon/internal/vector"
)

// fanIn is how many runs are merged at once. Each has a block in memory, with its items.
func (s *Sorter) fanIn() int {
	if s.run.Switches.HeldRows > 0 {
		return 3
	}
	return int(min(max(s.run.Memory/share/(4*blockBytes), 2), 64))
}

// mergeRuns makes the runs fewer, in a new file.
func (s *Sorter) mergeRuns() (err error) {
	file := spool.NewFile(s.run.TempDir)
	defer func() { err = errors.Join(err, file.Close()) }()
	var merged []sortedRun
	for runs := range slices.Chunk(s.runs, s.fanIn()) {
		r, err := s.merge(runs, file)
		if err != nil {
			return err
		}
		merged = append(merged, r)
	}
	s.runs, s.file, file = merged, file, s.file
	return nil
}

// A cursor is the rest of a run: items of the block that is in memory, and further blocks.
type cursor struct {
	arena   *mem.Arena
	vectors []vector.Vector
	items   []item
	blocks  []spool.Block
}

func (s *Sorter) merge(runs []sortedRun, file *spool.File) (merged sortedRun, err error) {
	pool := s.run.Pool.Child()
	defer pool.Close()
	var cursors []*cursor
	for _, r := range runs {
		cursors = append(cursors, &cursor{arena: mem.NewArena(pool), blocks: r.blocks})
	}
	for a := mem.NewArena(pool); len(cursors) > 0; a.Reset() {
		vectors, err := s.next(a, cursors)
		if err != nil {
			return merged, err
		}
		if err := s.write(a, file, &merged, vectors); err != nil {
			return merged, err
		}
		cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return len(c.items)+len(c.blocks) == 0 })
	}
	return merged, nil
}

// next takes the rows up to the end of the block that ends first: no unread row can come before them.
func (s *Sorter) next(a *mem.Arena, cursors []*cursor) (_ []vector.Vector, err error) {
	var limit item
	limiting := 0
	for i, c := range cursors {
		if len(c.items) == 0 {
			c.arena.Reset()
			if c.vectors, err = s.file.Read(c.arena, c.blocks[0], s.types); err != nil {
				return nil, err
			}
			c.items, c.blocks = s.items(c.arena, c.vectors, c.blocks[0].Rows), c.blocks[1:]
		}
		if last := c.items[len(c.items)-1]; i == 0 || last.precedes(&limit) {
			limit, limiting = last, i
		}
	}
	var pieces [][]vector.Vector
	for i, c := range cursors {
		// Of rows with the limit's keys, a later run's wait for any more that the limiting run has.
		n := sort.Search(len(c.items), func(row int) bool {
			return limit.precedes(&c.items[row]) || i > limiting && !c.items[row].precedes(&limit)
		})
		if n > 0 {
			from := int(c.items[0][number])
			pieces, c.items = append(pieces, vector.TakeAll(a, c.vectors, vector.Range(a, from, from+n))), c.items[n:]
		}
	}
	vectors, err := s.stack(a, pieces)
	if err != nil {
		return nil, err
	}
	return vector.TakeAll(a, vectors, s.order(a, vectors, mem.Make[uint32](a, vectors[0].Len()))), nil
}
