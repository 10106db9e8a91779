// Package sorter puts any number of rows in the order of a few integer keys, in a bounded share of the memory limit.
//
//  1. Rows are held until that share is full.
//  2. They are then sorted, and written to a temporary file as a run.
//  3. The runs are merged until there is one (merge.go).
//
// Rows that fit never reach a file. Rows with equal keys keep the order they came in.
package sorter

import (
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spool"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// share is the fraction of the memory limit that one sorter takes.
	share = 12
	// blockBytes is the size of the pieces that a run is read back in.
	blockBytes = 64 << 10
	// orderBytes is what sorting takes for each row: its item, half a spare one, and its number.
	orderBytes = 52
)

// A Sorter takes rows with Add and, after Finish, gives them in order with Read.
type Sorter struct {
	run   *flow.Run
	keys  int
	types []arrow.DataType
	rows  int

	load *load // the rows that are in no run
	file *spool.File
	runs []sortedRun
}

// A load is rows in memory.
type load struct {
	pool        *mem.Pool
	stores      []vector.Store
	rows, bytes int
	// These are set once it is sorted.
	vectors []vector.Vector
	order   vector.Selection
}

// A sortedRun has blocks whose Order is the number of rows before them.
type sortedRun struct {
	blocks []spool.Block
	rows   int
	last   item
}

// New returns a sorter of rows that have the given types. The first of them, at most three,
// are the keys: 64-bit integers or times, none missing. With no keys it only holds rows.
func New(run *flow.Run, keys int, types ...arrow.DataType) *Sorter {
	s := &Sorter{run: run, keys: keys, types: types, file: spool.NewFile(run.TempDir)}
	s.startLoad()
	return s
}

func (s *Sorter) startLoad() {
	s.load = &load{pool: s.run.Pool.Child()}
	for _, t := range s.types {
		s.load.stores = append(s.load.stores, vector.NewStore(s.load.pool, t))
	}
}

// Close frees the memory and deletes the file. It may be called again.
func (s *Sorter) Close() error {
	s.load.pool.Close()
	file := s.file
	s.file = spool.NewFile(s.run.TempDir)
	return file.Close()
}

// Rows counts the rows added.
func (s *Sorter) Rows() int { return s.rows }

// Add copies forced vectors. Calls must not overlap.
func (s *Sorter) Add(a *mem.Arena, vectors []vector.Vector) error {
	l, rows := s.load, vectors[0].Len()
	for i, v := range vectors {
		l.bytes += size(a, v, s.types[i])
		l.stores[i].Put(a, l.rows, v)
	}
	l.rows, s.rows = l.rows+rows, s.rows+rows
	const mostRows = 1 << 30
	if held := s.run.Switches.HeldRows; int64(l.bytes+l.rows*orderBytes) > s.run.Memory/share || l.rows > mostRows || held > 0 && l.rows > held {
		return s.writeLoad()
	}
	return nil
}

func size(a *mem.Arena, v vector.Vector, t arrow.DataType) int {
	if vector.IsText(t) {
		return vector.Lay(a, v).Size() + 8*v.Len()
	}
	if width := vector.ByteWidth(t); width > 0 {
		return width * v.Len()
	}
	return vector.Size(vector.ToArrow(a, v, t).Data())
}

func (s *Sorter) sortLoad() error {
	l := s.load
	for _, store := range l.stores {
		v, err := store.Vector(l.rows)
		if err != nil {
			return err
		}
		l.vectors = append(l.vectors, v)
	}
	scratch := l.pool.Child()
	defer scratch.Close()
	l.order = s.order(mem.NewArena(scratch), l.vectors, mem.Table[uint32](l.pool, l.rows))
	return s.run.Context.Err()
}

func (l *load) read(a *mem.Arena, from, to int) []vector.Vector {
	return vector.TakeAll(a, l.vectors, vector.Selection{Rows: l.order.Rows[from:to], Increasing: l.order.Increasing})
}

// writeLoad makes a run of the rows in memory. If they follow on from the last run, it adds them to that.
func (s *Sorter) writeLoad() error {
	l := s.load
	if err := s.sortLoad(); err != nil {
		return err
	}
	a := mem.NewArena(l.pool)
	first, last := s.items(a, l.read(a, 0, 1), 1)[0], s.items(a, l.read(a, l.rows-1, l.rows), 1)[0]
	if n := len(s.runs); n == 0 || first.precedes(&s.runs[n-1].last) {
		s.runs = append(s.runs, sortedRun{})
	}
	r, step := &s.runs[len(s.runs)-1], s.run.BatchRows(max(1, int(int64(l.rows)*blockBytes/int64(l.bytes+1))))
	for from := 0; from < l.rows; from += step {
		a.Reset()
		if err := s.write(a, s.file, r, l.read(a, from, min(from+step, l.rows))); err != nil {
			return err
		}
	}
	r.last = last
	l.pool.Close()
	s.startLoad()
	return nil
}

func (s *Sorter) write(a *mem.Arena, file *spool.File, r *sortedRun, vectors []vector.Vector) error {
	block, err := file.Write(a, vectors, s.types)
	if err != nil {
		return err
	}
	block.Order, block.Rows = int64(r.rows), vectors[0].Len()
	r.blocks, r.rows = append(r.blocks, block), r.rows+block.Rows
	return s.run.Context.Err()
}

// Finish ends the adding.
func (s *Sorter) Finish() error {
	if s.load.rows > 0 && s.runs == nil {
		return s.sortLoad()
	}
	if s.load.rows > 0 {
		if err := s.writeLoad(); err != nil {
			return err
		}
	}
	for len(s.runs) > 1 {
		if err := s.mergeRuns(); err != nil {
			return err
		}
	}
	return nil
}

// Read returns the rows from from up to to, which must be some. Workers may call it concurrently.
func (s *Sorter) Read(a *mem.Arena, from, to int) ([]vector.Vector, error) {
	if s.runs == nil {
		return s.load.read(a, from, to), nil
	}
	blocks := s.runs[0].blocks
	startingBefore := func(row int) int {
		return sort.Search(len(blocks), func(i int) bool { return blocks[i].Order >= int64(row) })
	}
	var pieces [][]vector.Vector
	for _, block := range blocks[startingBefore(from+1)-1 : startingBefore(to)] {
		vectors, err := s.file.Read(a, block, s.types)
		if err != nil {
			return nil, err
		}
		first := int(block.Order)
		pieces = append(pieces, vector.TakeAll(a, vectors, vector.Range(a, max(0, from-first), min(block.Rows, to-first))))
	}
	return s.stack(a, pieces)
}

func (s *Sorter) stack(a *mem.Arena, pieces [][]vector.Vector) (stacked []vector.Vector, err error) {
	stacked, parts := make([]vector.Vector, len(s.types)), make([]vector.Vector, len(pieces))
	for column, t := range s.types {
		for i, piece := range pieces {
			parts[i] = piece[column]
		}
		if stacked[column], err = vector.Stack(a, parts, t); err != nil {
			return nil, err
		}
	}
	return stacked, nil
}

// BatchRows returns preferred, or fewer if the rows are large.
func (s *Sorter) BatchRows(preferred int) int {
	bytes := int64(s.load.bytes) + 1
	for _, r := range s.runs {
		for _, block := range r.blocks {
			bytes += int64(block.Bytes)
		}
	}
	return max(1, min(s.run.BatchRows(preferred), int(int64(s.run.BatchBytes())/(bytes/int64(s.rows+1)+1))))
}
