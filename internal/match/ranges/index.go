// Package ranges finds the right rows whose keys lie within bounds that each left row sets.
//
// Each group is sorted by the first axis, whose bounds become a stretch of
// positions (package runs). All other bounds become floors in a tree over those
// positions (package peaks). With at most one other bound, as in a band, an
// overlap or two unrelated inequalities, the work is a search plus the output.
// With more, the group may be cut into tiles by two axes (choose.go).
package ranges

import (
	"math"
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match/peaks"
	"github.com/tenon/tenon/internal/match/runs"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

// Left is a batch of left rows.
type Left struct {
	// Groups has each row's group, or hashindex.NoGroup.
	Groups []uint32
	// Keys are the columns that axes and targets refer to.
	Keys [][]int64
	// Rounded says that the keys of a Target may have been rounded down.
	Rounded bool
}

// A Finder is an index. Workers open it concurrently.
type Finder interface {
	Open(a *mem.Arena, left Left) sift.Probe
}

// Unbounded stands for a bound that an Axis lacks.
const Unbounded = -1

// An Axis is a key of the right rows, with its bounds.
type Axis struct {
	// Keys is by row.
	Keys []int64
	// Low and High say which of Left.Keys hold the least and the greatest key that matches.
	Low, High int
}

// A Request says what to index.
type Request struct {
	Run  *flow.Run
	Pool *mem.Pool
	// Rows counts the right rows, and Groups has those of them that can match.
	Rows   int
	Groups runs.Groups
	Axes   []Axis
	// GivesUp lets Within propose nothing for a row that has more candidates than are asked for.
	GivesUp bool
}

// A bound is one end of an axis, turned so that matching keys, once flipped, are at least the flipped term.
type bound struct {
	keys []int64
	term int
	flip int64
}

func boundsOf(axes []Axis) (bounds []bound) {
	for _, axis := range axes {
		if axis.Low != Unbounded {
			bounds = append(bounds, bound{axis.Keys, axis.Low, 0})
		}
		if axis.High != Unbounded {
			bounds = append(bounds, bound{axis.Keys, axis.High, -1})
		}
	}
	return bounds
}

func complemented(a *mem.Arena, keys []int64) []int64 {
	return runs.Complement(mem.Make[int64](a, len(keys)), keys)
}

// An index is what every finder of this package searches.
type index struct {
	rows   int
	groups runs.Groups
	// sorted is nil if the groups are not in order of first.
	sorted   *runs.Runs
	first    Axis
	mirrored bool
	// rest are the bounds that are floors in tree.
	rest []bound
	tree *peaks.Tree
}

// sorted indexes the groups in order of the first axis, or in its reverse.
func (r Request) sorted(mirrored bool) (x *index, err error) {
	x = &index{rows: r.Rows, first: r.Axes[0], mirrored: mirrored, rest: boundsOf(r.Axes[1:])}
	if x.sorted, err = runs.Sort(r.Run, r.Pool, r.Groups, x.first.Keys); err != nil {
		return nil, err
	}
	if x.groups = x.sorted.Groups; mirrored {
		x.first.Low, x.first.High = x.first.High, x.first.Low
		if err := x.sorted.Mirror(r.Run); err != nil {
			return nil, err
		}
	}
	if err := x.sorted.Index(r.Run, r.Pool); err != nil {
		return nil, err
	}
	return x, x.plant(r)
}

// tiled cuts each group into slabs by the first axis, and sorts each slab by the second.
func (r Request) tiled() (*index, error) {
	scratch := r.Pool.Child()
	defer scratch.Close()
	byFirst, err := runs.Sort(r.Run, scratch, r.Groups, r.Axes[0].Keys)
	if err != nil {
		return nil, err
	}
	var slabs []uint32
	for group, end := range r.Groups.Starts[1:] {
		start := r.Groups.Starts[group]
		for step := 8 * uint32(math.Sqrt(float64(end-start))); start < end; start += step {
			slabs = append(slabs, start)
		}
	}
	slabs = append(slabs, uint32(len(byFirst.Rows)))
	tiles, err := runs.Sort(r.Run, r.Pool, runs.Groups{Starts: slabs, Rows: byFirst.Rows}, r.Axes[1].Keys)
	if err != nil {
		return nil, err
	}
	x := &index{rows: r.Rows, groups: runs.Groups{Starts: r.Groups.Starts, Rows: tiles.Rows}, rest: boundsOf(r.Axes)}
	return x, x.plant(r)
}

func (x *index) plant(r Request) error {
	columns := make([][]int64, len(x.rest))
	for i, b := range x.rest {
		values, err := x.groups.Gather(r.Run, r.Pool, b.keys)
		if err != nil {
			return err
		}
		if columns[i] = values; b.flip != 0 {
			runs.Complement(values, values)
		}
	}
	x.tree = peaks.New(r.Pool, x.groups.Starts, columns)
	return nil
}

// isInRightOrder reports that sorting moved no row.
func (x *index) isInRightOrder() bool {
	for group, end := range x.groups.Starts[1:] {
		if !slices.IsSorted(x.groups.Rows[x.groups.Starts[group]:end]) {
			return false
		}
	}
	return true
}

// A search is an index opened for a batch: each row has the positions from from up to to.
type search struct {
	*index
	arena    *mem.Arena
	from, to []uint32
	// last is the position before to, where the search of a row begins.
	last   []uint32
	terms  [][]int64
	floors []int64
	sorter sift.Sorter
}

func (x *index) open(a *mem.Arena, left Left) search {
	s := search{index: x, arena: a, floors: make([]int64, len(x.rest)), sorter: sift.Sorter{Arena: a, Rows: x.rows}}
	s.from, s.to = x.groups.Spans(a, left.Groups)
	if x.sorted != nil {
		s.narrow(left.Keys)
	}
	s.last = mem.Make[uint32](a, len(s.to))
	for row, to := range s.to {
		if s.from[row] >= to {
			s.from[row], s.to[row], to = 0, 0, 0
		}
		s.last[row] = to - 1
	}
	for _, b := range x.rest {
		s.terms = append(s.terms, left.Keys[b.term])
	}
	return s
}

func (s *search) narrow(terms [][]int64) {
	starts, ends := s.from, s.to
	keysOf := func(term int) []int64 {
		if s.mirrored {
			return complemented(s.arena, terms[term])
		}
		return terms[term]
	}
	if s.first.High != Unbounded {
		s.to = s.sorted.Search(s.arena, starts, ends, keysOf(s.first.High))
	}
	if s.first.Low == Unbounded {
		return
	}
	lows, below := keysOf(s.first.Low), mem.Make[int64](s.arena, len(starts))
	for row, low := range lows {
		below[row] = low - 1
	}
	s.from = s.sorted.Search(s.arena, starts, ends, below)
	for row, low := range lows {
		if low == math.MinInt64 {
			s.from[row] = starts[row]
		}
	}
}

// begin returns a row's positions and sets its floors.
func (s *search) begin(row int) (from, to int) {
	if row%kernel.PrefetchBatch == 0 {
		kernel.PrefetchRows(mem.Bytes(s.groups.Rows), 4, s.last[row:])
		s.tree.Prefetch(s.last[row:])
	}
	for i, terms := range s.terms {
		s.floors[i] = terms[row] ^ s.rest[i].flip
	}
	return int(s.from[row]), int(s.to[row])
}

// toRows replaces the positions in out from base on with their rows, in right order.
func (s *search) toRows(out []uint32, base int) []uint32 {
	found, rows := out[base:], s.groups.Rows
	for i, at := range found {
		found[i] = rows[at]
	}
	if len(found) > 1 {
		s.sorter.Sort(found)
	}
	return out
}
