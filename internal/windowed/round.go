package windowed

import (
	"slices"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
	"github.com/tenon/tenon/internal/window"
)

// A stretch is neighbouring rows of a block.
type stretch struct {
	block    *held
	from, to int32
}

func (s stretch) rows() int { return int(s.to - s.from) }

func extend(stretches []stretch, more stretch) []stretch {
	if n := len(stretches) - 1; n >= 0 && stretches[n].block == more.block && stretches[n].to == more.from {
		stretches[n].to = more.to
		return stretches
	}
	return append(stretches, more)
}

// A windowedStretch is a stretch in one window.
type windowedStretch struct {
	stretch
	window window.Span
}

// A round is the rows of one side that one run of a stream's join takes, window after window.
type round struct {
	*side
	stretches []windowedStretch
}

func (r *round) add(w window.Span, stretches []stretch) (rows int) {
	for _, s := range stretches {
		r.stretches, rows = append(r.stretches, windowedStretch{s, w}), rows+s.rows()
	}
	return rows
}

// cut stops a batch at the end of a block that gave it enough rows, since such a batch needs no copying.
func (r *round) cut(run *flow.Run, preferred int) func() gatherer {
	rest, taken := r.stretches, 0 // rows of the first
	limit := run.BatchRows(max(batchRows, preferred))
	enough := max(limit/8, preferred)
	return func() gatherer {
		if len(rest) == 0 {
			return nil
		}
		n, rows := 1, rest[0].rows()-taken
		for oneBlock := true; rows < limit && n < len(rest); n, rows = n+1, rows+rest[n].rows() {
			if oneBlock && rest[n].block != rest[0].block {
				if oneBlock = false; rows >= enough {
					break
				}
			}
		}
		g := &gathering{side: r.side, stretches: rest[:n], skipped: taken, rows: min(rows, limit)}
		if rest, taken = rest[n:], 0; rows > limit {
			rest, taken = r.stretches[len(r.stretches)-len(rest)-1:], g.stretches[n-1].rows()-(rows-limit)
		}
		return g.gather
	}
}

// A gathering makes one piece of rows from any blocks: it takes each block's
// share, stacks the shares, and then takes the rows in their order.
type gathering struct {
	*side
	// The rows are those of the stretches, after the skipped ones.
	stretches     []windowedStretch
	skipped, rows int

	a      *mem.Arena
	shares []share
	order  vector.Selection
	taken  []vector.Vector // by slot
}

type share struct {
	block          *held
	first, size    int
	picked, stored vector.Selection
}

// each yields the stretches, less the rows that are not this gathering's.
func (g *gathering) each(yield func(int, stretch) bool) {
	left := int32(g.rows)
	for i := range g.stretches {
		s := g.stretches[i].stretch
		if i == 0 {
			s.from += int32(g.skipped)
		}
		s.to = min(s.to, s.from+left)
		if left -= s.to - s.from; !yield(i, s) {
			return
		}
	}
}

func (g *gathering) gather(a *mem.Arena) (piece, error) {
	g.a, g.taken = a, make([]vector.Vector, len(g.kept))
	p := newPiece(a, g.rows, len(g.stretches))
	p.take, p.locate, p.serials = g.take, g.locate, g.serials
	shareOf, finder := mem.Make[int](a, len(g.stretches)), shareFinder{known: map[*held]int{}}
	for i, s := range g.each {
		if shareOf[i] = finder.find(s.block); shareOf[i] == len(g.shares) {
			g.shares = append(g.shares, share{block: s.block})
		}
		g.shares[shareOf[i]].size += s.rows()
		p.addRows(g.stretches[i].window, s.rows())
	}
	rows, first := mem.Make[uint32](a, g.rows), 0
	for i := range g.shares {
		sh := &g.shares[i]
		sh.first, sh.picked, first = first, vector.Selection{Rows: rows[first:first], Increasing: true}, first+sh.size
	}
	g.order = vector.Selection{Rows: mem.Make[uint32](a, g.rows)[:0], Increasing: true}
	for i, s := range g.each {
		sh := &g.shares[shareOf[i]]
		place := sh.first + sh.picked.Len()
		pick(&g.order, place, place+s.rows())
		pick(&sh.picked, int(s.from), int(s.to))
	}
	for i, sh := range g.shares {
		g.shares[i].stored = sh.block.stored(a, sh.picked)
	}
	return p, nil
}

// A shareFinder numbers blocks as they are first seen. Sessions hop between a few, which it keeps in front of its map.
type shareFinder struct {
	known  map[*held]int
	recent [64]struct {
		block  *held
		number int
	}
}

func (f *shareFinder) find(h *held) int {
	recent := &f.recent[h.order%int64(len(f.recent))]
	if recent.block != h {
		number, found := f.known[h]
		if !found {
			number, f.known[h] = len(f.known), len(f.known)
		}
		recent.block, recent.number = h, number
	}
	return recent.number
}

func pick(s *vector.Selection, from, to int) {
	s.Increasing = s.Increasing && (len(s.Rows) == 0 || s.Rows[len(s.Rows)-1] < uint32(from))
	for row := from; row < to; row++ {
		s.Rows = append(s.Rows, uint32(row))
	}
}

func (g *gathering) take(slot int) (vector.Vector, error) {
	if g.taken[slot] == nil {
		parts := make([]vector.Vector, len(g.shares))
		for i, sh := range g.shares {
			parts[i] = vector.Take(g.a, sh.block.Vectors[slot], sh.stored)
		}
		stacked, err := vector.Stack(g.a, parts, table.StoredTypes(g.kept[slot : slot+1])[0])
		if err != nil {
			return nil, err
		}
		g.taken[slot] = vector.Take(g.a, stacked, g.order)
	}
	return g.taken[slot], nil
}

// origin returns a row's block, and its number there.
func (g *gathering) origin(row int) (*held, int) {
	place := int(g.order.Rows[row])
	i, _ := slices.BinarySearchFunc(g.shares, place+1, func(sh share, first int) int { return sh.first - first })
	return g.shares[i-1].block, int(g.shares[i-1].picked.Rows[place-g.shares[i-1].first])
}

func (g *gathering) locate(row int) table.Place {
	block, at := g.origin(row)
	return block.Place(at)
}

func (g *gathering) serials() []int64 {
	serials := mem.Make[int64](g.a, g.rows)[:0]
	for _, s := range g.each {
		for row := s.from; row < s.to; row++ {
			serials = append(serials, s.block.order<<32|int64(row))
		}
	}
	return serials
}
