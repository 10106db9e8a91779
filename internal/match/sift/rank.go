package sift

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A Rule keeps the K of a left row's candidates that have the least scores, the least first.
type Rule struct {
	K int
	// Ties also keeps all that are tied with the last of those.
	Ties bool
	// PrefersLast breaks ties in the reverse of right order.
	PrefersLast bool
}

// A Ranking scores pairs for a Rule.
type Ranking struct {
	Rule
	// Score moves the pairs that have a score to the front, counts them, and fills scores for them.
	Score func(a *mem.Arena, pairs Pairs, scores []int64) (kept int, err error)
	// ScoresAll says that every pair that passes the filter has a score.
	ScoresAll bool
	// Exact is set, by Score at the latest, if different values may have one score. It compares the values of pairs by their positions.
	Exact func(a *mem.Arena, pairs Pairs) (compare func(i, j uint32) int, err error)
	// Distance, if set, makes the distance column.
	Distance func(a *mem.Arena, pairs Pairs) (vector.Vector, error)
}

// cut sorts positions and keeps the best.
func (r Rule) cut(positions []uint32, ties bool, compare func(a, b uint32) int) []uint32 {
	slices.SortFunc(positions, func(a, b uint32) int {
		if order := compare(a, b); order != 0 {
			return order
		}
		if r.PrefersLast {
			return cmp.Compare(b, a)
		}
		return cmp.Compare(a, b)
	})
	n := min(r.K, len(positions))
	for ties && n < len(positions) && compare(positions[n], positions[n-1]) == 0 {
		n++
	}
	return positions[:n]
}

// A shortlist applies a rule to int64 scores.
type shortlist struct {
	Rule
	positions []uint32
}

// byScore returns the positions of the best scores, best first, and of all ties if the rule or the caller wants them.
func (s *shortlist) byScore(scores []int64, ties bool) []uint32 {
	if ties = ties || s.Ties; s.K == 1 && !ties {
		best := 0
		for at, score := range scores {
			if score < scores[best] || s.PrefersLast && score == scores[best] {
				best = at
			}
		}
		s.positions = append(s.positions[:0], uint32(best))
		return s.positions
	}
	compare := func(a, b uint32) int { return cmp.Compare(scores[a], scores[b]) }
	// The list is cut whenever it has doubled, which raises the bar for the rest.
	kept, bar, room := s.positions[:0], int64(math.MaxInt64), 2*s.K+16
	for at, score := range scores {
		if score > bar {
			continue
		}
		if kept = append(kept, uint32(at)); len(kept) == room {
			kept = s.cut(kept, ties, compare)
			bar, room = scores[kept[len(kept)-1]], 2*len(kept)+16
		}
	}
	s.positions = s.cut(kept, ties, compare)
	return s.positions
}
