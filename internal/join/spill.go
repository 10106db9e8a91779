package join

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/spool"
	"github.com/tenon/tenon/internal/table"
)

const (
	// spillRows is the batch size while spilling: each batch is cut into a block for every part.
	spillRows = 1 << 17
	// cachedBytes is the size of a batch that is read back.
	cachedBytes = 1 << 20
	// maxDepth is how often a part is partitioned again before its keys are taken to be inseparable.
	maxDepth = 4
	// keptShare is the percentage of the memory limit, beyond the least, that spilled blocks may stay in.
	keptShare = 20
)

// A spill carries out a join whose held side does not fit in memory.
//
//  1. Both sides' prepared rows are numbered and partitioned by key (partition.go).
//  2. Each pair of parts is joined in memory (passes.go). One that is still too
//     large is partitioned again or, if that cannot separate its keys, by the values that
//     a condition compares (zones.go), or else joined stretch by stretch (stretches.go). Its space then goes to the output.
//  3. Every pass leaves a run of output in order, and the runs are merged (runs.go, merge.go).
type spill struct {
	*execution
	file   *spool.File
	codecs [2]*codec
	seed   uint64
	fanOut int
	// cuts are ordinals at which the output is cut into the tasks of the merge.
	cuts []ordinal
	seen [2]int
	// matched has the rows that have matched in some stretch.
	matched [2]sharedSet
	// interim has the rows that go on from one stretch to the next.
	interim *spool.Stream
	// conflicted has the left rows that were counted as meeting conflicting right rows.
	conflicted sharedSet
	output     *merger
	// breach is set once a guard has failed.
	breach     *breach
	hasNoticed bool
}

// startSpilling is called when the rows of one side stop fitting.
func (e *execution) startSpilling(overflowed *side) {
	s := &spill{execution: e, file: spool.NewSharedFile(e.run.TempDir, e.run.Threads), seed: rand.Uint64(), fanOut: 16}
	if bytes := e.plan.Inputs[overflowed.which].Bytes; bytes != table.UnknownSize {
		// Held and indexed, rows take about twice their size in a file, and a part may use half the memory.
		s.fanOut = int(max(6*bytes/(e.run.Memory-flow.ProgramBytes)+1, 3))
	}
	s.fanOut = min(s.fanOut, s.mostParts())
	if e.run.Switches.HeldRows == 0 {
		s.file.Keep(e.pool, max(0, e.run.Memory-flow.MinMemory)/100*keptShare)
	}
	s.interim = s.file.NewStream()
	for _, side := range table.Sides {
		s.codecs[side] = &codec{side: e.sides[side]}
	}
	e.spill = s
	e.account.did(fmt.Sprintf("The %s side does not fit in %d MB: partition both sides by key into temporary files, "+
		"join each pair of parts, and merge the results back into order.", overflowed.which, e.run.Memory/1e6))
}

// mostParts limits the blocks that a batch is cut into, each of which takes memory to keep track of.
func (s *spill) mostParts() int {
	if s.run.Switches.HeldRows > 0 {
		return 4
	}
	return int(min(s.run.Memory/2e6, 128))
}

// finish reads the sides that have not been, and carries out the join.
func (s *spill) finish(read [2]*intake) (err error) {
	var parts [2][]partition
	// What is held goes first, to make room.
	for _, wasRead := range []bool{true, false} {
		for _, side := range table.Sides {
			if parts[side] != nil || (read[side] != nil) != wasRead {
				continue
			}
			if !wasRead {
				if read[side], err = s.takeIn(side, s.sides[side].heldFeed()); err != nil {
					return err
				}
			}
			if parts[side], err = read[side].release(); err != nil {
				return err
			}
			if err := s.guard.readable(side); err != nil {
				return err
			}
			s.seen[side] = read[side].seen
		}
	}
	if s.plan.Conflicts != plan.IgnoreConflicts {
		s.conflicted = newSharedSet(s.pool, s.seen[table.Left])
	}
	s.startSorters()
	if err := s.joinEach(parts, 0); err != nil {
		return err
	}
	if s.breach != nil {
		return s.breach
	}
	if s.isFramed() {
		return s.output.merge(s.scan.Framing.Consume)
	}
	return s.output.merge(s.consume)
}

func (s *spill) joinEach(parts [2][]partition, depth int) error {
	total := 0
	for i, left := range parts[table.Left] {
		total += s.held([2]part{left.part, parts[table.Right][i].part}).rows()
	}
	for i, left := range parts[table.Left] {
		right := parts[table.Right][i]
		pair, unmatchable := [2]part{left.part, right.part}, i == len(parts[table.Left])-1
		if len(left.part)+len(right.part) == 0 {
			continue
		}
		// A part that kept nearly all the rows has one key that nearly all of them share.
		separable := depth < maxDepth && !unmatchable && 10*s.held(pair).rows() < 9*total
		if err := s.unlessBreach(s.joinPair(pair, separable, unmatchable, depth)); err != nil {
			return err
		}
		left.stream.Free()
		right.stream.Free()
		s.interim.Free()
		parts[table.Left][i].part, parts[table.Right][i].part = nil, nil
	}
	return nil
}

// unlessBreach keeps a failed guard for later, since another part may have earlier rows to name.
func (s *spill) unlessBreach(err error) error {
	if found, ok := errors.AsType[*breach](err); ok {
		s.breach, err = found.with(s.breach), nil
	}
	return err
}

// held returns the blocks of a pair of parts that joining them holds in memory.
func (s *spill) held(pair [2]part) part {
	switch {
	case s.plan.Operation == plan.CoGroup:
		return slices.Concat(pair[:]...)
	case s.plan.GroupsRows():
		return pair[table.Left]
	}
	return pair[table.Right]
}

func (s *spill) joinPair(pair [2]part, separable, unmatchable bool, depth int) error {
	held := s.held(pair)
	s.run.Trim()
	fits := s.fits(held.rows(), held.heldBytes())
	switch {
	case !fits && separable:
		return s.partitionAgain(pair, min(int(8*held.heldBytes()/s.run.Memory+3), s.mostParts()), depth+1)
	case s.plan.Operation == plan.CoGroup && !fits:
		return s.cogroupLarge(pair, unmatchable, depth)
	case s.plan.ComparesWholeRows && !fits && !unmatchable:
		return s.compareRepeats(pair[table.Left], pair[table.Right])
	case s.plan.GroupsRows():
		return s.groupPair(pair)
	case unmatchable:
		return s.withMarks(pair[table.Left], pair[table.Right], func() error { return nil })
	case !fits:
		return s.joinLarge(pair, depth)
	}
	return s.joinWhole(pair[table.Left], pair[table.Right])
}

func (s *spill) partitionAgain(pair [2]part, fanOut, depth int) (err error) {
	var parts [2][]partition
	for _, side := range table.Sides {
		if parts[side], err = s.newPartitioner(s.sides[side], fanOut, depth).addAll(pair[side]); err != nil {
			return err
		}
	}
	return s.joinEach(parts, depth)
}

func (s *spill) groupPair(pair [2]part) error {
	pool := s.pool.Child()
	defer pool.Close()
	if err := s.startRuns(); err != nil {
		return err
	}
	left, err := s.sides[table.Left].hold(pool, s.codecs[table.Left].feed(pair[table.Left]))
	if err != nil {
		return err
	}
	rights := s.codecs[table.Right].feed(pair[table.Right])
	if s.plan.Operation != plan.CoGroup {
		return s.compareSets(pool, left, rights)
	}
	right, err := s.sides[table.Right].hold(pool, rights)
	if err != nil {
		return err
	}
	return s.cogroup(pool, [2]*rows{left, right})
}

func (s *spill) startSorters() {
	s.output = s.newMerger(s.file, s.scan.Wants)
	for _, t := range append(s.taps[table.Left], s.taps[table.Right]...) {
		t.merger = s.newMerger(t.file, t.wants)
	}
}

// startRuns is called before each pass, whose rows come in order.
func (s *spill) startRuns() error {
	err := s.output.startRun()
	for _, t := range slices.Concat(s.taps[:]...) {
		err = cmp.Or(err, t.merger.startRun())
	}
	return err
}
