package spatial

import (
	"cmp"
	"math"
	"slices"
)

// A Searcher has the memory that one goroutine needs to search an index.
type Searcher struct {
	*Index
	// Ties says that Nearest must find every row that ties, and not just the first.
	Ties bool

	tester Tester
	query  query
	found  []neighbour
	firsts []uint32
	// noise is how much farther than another a row may seem, and still be the nearer.
	noise float64
}

// A neighbour is a row and the square of the straight distance to it.
type neighbour struct {
	gap float64
	row uint32
}

func (s *Searcher) start(group uint32, g Geometry, distance float64) (from, to int) {
	s.query.box = s.tester.bounds(s.metric, g)
	s.reachTo(s.metric.straight(max(0, distance)))
	return int(s.groups.Starts[group]), int(s.groups.Starts[group+1])
}

func (s *Searcher) reachTo(length float64) {
	length = s.metric.padded(length)
	s.query.reach = length * length
}

// Near appends, in no order, the rows of a group whose boxes are within a distance of g's.
func (s *Searcher) Near(out []uint32, group uint32, g Geometry, distance float64) []uint32 {
	from, to := s.start(group, g, distance)
	if s.metric == Plane && distance <= 0 {
		return s.overlaps(out, from, to)
	}
	s.search(&s.query, from, to, func(from, to int) {
		for i := from; i < to; i++ {
			if s.query.gap(s.items.at(i)) <= s.query.reach {
				out = append(out, s.groups.Rows[i])
			}
		}
	})
	return out
}

func (s *Searcher) overlaps(out []uint32, from, to int) []uint32 {
	s.overlapping(&s.query.box, from, to, func(from, to int) bool {
		for i := from; i < to; i++ {
			if s.query.overlaps(s.items.at(i)) {
				out = append(out, s.groups.Rows[i])
			}
		}
		return true
	})
	return out
}

// Nearest appends, in no order, the n rows of a group that are nearest to g and those that
// rounding may put among them, of those that may be within a distance. Complete says that there are no others.
func (s *Searcher) Nearest(out []uint32, group uint32, g Geometry, distance float64, n int) (_ []uint32, complete bool) {
	from, to := s.start(group, g, distance)
	fromPoint := isPoint(g.wkb())
	s.query.sums, s.noise = false, 0
	return s.nearest(out, from, to, n, func(item *box, row uint32, gap float64) float64 {
		if fromPoint && item.isPoint() {
			return gap
		}
		length := s.metric.straight(s.tester.Distance(s.metric, g, Geometry{s.column, row}))
		return length * length
	})
}

// nearest answers the query. TrueGap takes an item's gap from the query's box, and may raise it.
func (s *Searcher) nearest(out []uint32, from, to, n int, trueGap func(item *box, row uint32, gap float64) float64) (_ []uint32, complete bool) {
	room := n
	if s.found, complete = s.found[:0], true; !s.Ties {
		s.query.few = n
	}
	s.search(&s.query, from, to, func(from, to int) {
		for i := from; i < to; i++ {
			item := s.items.at(i)
			gap := s.query.gap(item)
			if gap > s.query.reach {
				continue
			}
			row := s.groups.Rows[i]
			if gap = trueGap(item, row, gap); gap > s.query.reach {
				continue
			}
			// Waiting for the list to grow by half keeps the sorting in proportion, however many tie.
			if s.found = append(s.found, neighbour{gap, row}); len(s.found) >= room {
				s.keepNearest(n)
				room, complete = len(s.found)*3/2+1, false
			}
		}
	})
	if len(s.found) > n {
		s.keepNearest(n)
	}
	for _, near := range s.found {
		out = append(out, near.row)
	}
	return out, complete || len(s.found) == to-from
}

// keepNearest draws in the reach to the nth neighbour, and drops those beyond it.
func (s *Searcher) keepNearest(n int) {
	slices.SortFunc(s.found, func(a, b neighbour) int { return cmp.Compare(a.gap, b.gap) })
	before := s.query.reach
	s.reachTo(math.Sqrt(s.found[n-1].gap) + s.noise)
	s.query.reach = min(s.query.reach, before)
	for len(s.found) > n && s.found[len(s.found)-1].gap > s.query.reach {
		s.found = s.found[:len(s.found)-1]
	}
}
