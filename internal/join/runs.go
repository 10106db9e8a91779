package join

import (
	"slices"
	"sort"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spool"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A merger collects runs of output, each in the order of its ordinals, and
// merges them. Of rows with one ordinal, those of an earlier run come first.
type merger struct {
	*flow.Run
	file  *spool.File
	types []arrow.DataType // of the ordinals, then of the wanted vectors
	names [2]string
	// cuts divide the ordinals into segments. No block lies in two, so each is merged by itself.
	cuts []ordinal
	// blockBytes keeps a block of every run in memory at once.
	blockBytes int
	// mostRuns is how many runs of one level are merged into one of the next.
	mostRuns int
	levels   []level // the latest runs are in the first

	mu       sync.Mutex
	run      int32
	hasRows  bool // the current run
	segments [][]runBlock
}

// A level is some consecutive runs that have been merged equally often.
type level struct {
	first   int32
	runs    int
	streams []*spool.Stream // by worker
}

// A runBlock is a block of one run, of which the merge has delivered the first rows.
type runBlock struct {
	spool.Block
	run, delivered int32
}

func (s *spill) newMerger(file *spool.File, wants []table.Want) *merger {
	slices.Sort(s.cuts)
	s.cuts = slices.Compact(s.cuts)
	merger := &merger{
		Run: s.run, file: file, types: append([]arrow.DataType{int64Type}, table.StoredTypes(wants)...), cuts: s.cuts, segments: make([][]runBlock, len(s.cuts)),
		names:      [2]string{s.plan.Inputs[table.Left].Name, s.plan.Inputs[table.Right].Name},
		blockBytes: 2 * s.run.BatchBytes() / max(s.fanOut, s.mostParts()/4), mostRuns: s.mostParts() + 3,
	}
	merger.levels = []level{merger.newLevel(0)}
	return merger
}

func (m *merger) newLevel(first int32) level {
	l := level{first: first, streams: make([]*spool.Stream, m.Threads)}
	for i := range l.streams {
		l.streams[i] = m.file.NewStream()
	}
	return l
}

// startRun ends the current run. Many runs would mean a great many small blocks, so it may merge some.
func (m *merger) startRun() error {
	if !m.hasRows {
		return nil
	}
	m.levels[0].runs++
	for i := 0; m.levels[i].runs == m.mostRuns; i++ {
		if err := m.promote(i); err != nil {
			return err
		}
	}
	m.run, m.hasRows = m.run+1, false
	return nil
}

// promote makes one run of the runs of a level, which are the latest.
func (m *merger) promote(i int) error {
	if i+1 == len(m.levels) {
		m.levels = append(m.levels, m.newLevel(0))
	}
	full, next := m.levels[i], &m.levels[i+1]
	err := m.Ranges(len(m.segments), 1, func(w *flow.Worker, segment, _ int) error {
		blocks := m.segments[segment]
		at := sort.Search(len(blocks), func(i int) bool { return blocks[i].run >= full.first })
		m.segments[segment] = slices.Clone(blocks[:at])
		return m.mergeBlocks(w, blocks[at:], func(a *mem.Arena, vectors []vector.Vector, _ bool) error {
			return m.write(w, a, next.streams[w.ID], vectors)
		})
	})
	for _, stream := range full.streams {
		stream.Free()
	}
	m.levels[i] = m.newLevel(m.run + 1)
	next.runs++
	return err
}

// add takes rows of the current run, which stem from the given rows of one side.
func (m *merger) add(w *flow.Worker, vectors []vector.Vector, from *rows, origins []uint32) error {
	a := w.Arena()
	defer w.Release(a)
	ordinals := mem.Make[ordinal](a, len(origins))
	for i, row := range origins {
		ordinals[i] = from.ordinals[row]
	}
	return m.write(w, a, m.levels[0].streams[w.ID], append([]vector.Vector{vector.Fixed(int64Type, ordinals, nil)}, vectors...))
}

func ordinalsOf(a *mem.Arena, vectors []vector.Vector) []ordinal {
	return vector.Values[ordinal](vector.ToArrow(a, vectors[0], int64Type))
}

// write cuts rows into blocks of the current run.
func (m *merger) write(w *flow.Worker, a *mem.Arena, stream *spool.Stream, vectors []vector.Vector) error {
	ordinals := ordinalsOf(a, vectors)
	batch, err := spool.NewBatch(a, vectors, m.types)
	if err != nil {
		return err
	}
	step := max(1, int(int64(len(ordinals))*int64(m.blockBytes)/int64(1+batch.Bytes(a))))
	scratch := w.Arena()
	defer w.Release(scratch)
	for at := 0; at < len(ordinals); scratch.Reset() {
		segment, _ := slices.BinarySearch(m.cuts, ordinals[at]+1)
		end := min(len(ordinals), at+step)
		if segment < len(m.cuts) {
			n, _ := slices.BinarySearch(ordinals[at:end], m.cuts[segment])
			end = at + n
		}
		block, err := stream.Write(scratch, batch, at, end)
		if err != nil {
			return err
		}
		block.Order, at = int64(ordinals[at]), end
		m.mu.Lock()
		m.segments[segment-1], m.hasRows = append(m.segments[segment-1], runBlock{Block: block, run: m.run}), true
		m.mu.Unlock()
	}
	return nil
}
