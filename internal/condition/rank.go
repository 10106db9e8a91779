package condition

import (
	"sync"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// prepareScores puts off making an as-of's keys, since its index often needs no scores.
func (m *matcher) prepareScores() {
	if m.rank == nil {
		return
	}
	if !m.rank.asOf {
		if m.rank.score.Type.Kind == eval.Integer {
			m.extents = extentsOf(m.right.terms)
		}
		return
	}
	m.scores = sync.OnceValue(func() eval.Keys {
		_, keys := eval.NewOrder(mem.NewArena(m.right.pool), m.rank.score, m.rank.score, m.right.terms[m.rank.score.Index])
		return keys
	})
}

// ranking returns nil for a join that does not rank.
func (m *matcher) ranking(rows eval.Rows) *sift.Ranking {
	if m.rank == nil {
		return nil
	}
	score := m.rank.score
	if m.extents != nil && !(extentOf(score, [2][]eval.Extent{extentsOf(rows[table.Left]), m.extents}).Size < safeInteger) {
		score = m.rank.wideScore
	}
	r := &sift.Ranking{Rule: m.rank.Rule, ScoresAll: m.rank.asOf}
	r.Score = func(a *mem.Arena, pairs sift.Pairs, scores []int64) (int, error) {
		m.noticeWaste(len(pairs.Left) - min(len(pairs.Left), m.rank.K*int(1+pairs.Left[len(pairs.Left)-1]-pairs.Left[0])))
		kept, areExact, err := m.score(a, score, rows, pairs, scores)
		if !areExact && r.Exact == nil {
			r.Exact = func(a *mem.Arena, pairs sift.Pairs) (func(i, j uint32) int, error) {
				return m.rank.comparer(a, score, rows, eval.Pairs{pairs.Left, pairs.Right})
			}
		}
		return kept, err
	}
	if m.Distance != nil {
		r.Distance = func(a *mem.Arena, pairs sift.Pairs) (vector.Vector, error) { return m.distances(a, rows, pairs) }
	}
	return r
}

func (m *matcher) distances(a *mem.Arena, rows eval.Rows, pairs sift.Pairs) (vector.Vector, error) {
	if len(pairs.Left) == 0 {
		return vector.Nulls(0), nil
	}
	values, err := eval.Score(a, m.rank.distance, rows, eval.Pairs{pairs.Left, pairs.Right})
	if err != nil {
		return nil, err
	}
	return eval.Export(a, m.rank.distance, values, m.DistanceType())
}

// score reports whether equal scores stand for equal values.
func (m *matcher) score(a *mem.Arena, score *eval.Node, rows eval.Rows, pairs sift.Pairs, scores []int64) (kept int, areExact bool, err error) {
	if m.rank.asOf {
		keys := m.scores().Words
		for i, right := range pairs.Right {
			if scores[i] = keys[right]; m.rank.descending {
				scores[i] = ^keys[right]
			}
		}
		return len(scores), m.scores().Exact, nil
	}
	values, err := eval.Score(a, score, rows, eval.Pairs{pairs.Left, pairs.Right})
	if err != nil {
		return 0, false, err
	}
	// The scale of other exact numbers may differ from call to call, so only their doubles can be compared.
	if areExact = score.Type.Kind == eval.Integer; areExact {
		_, keys := eval.NewOrder(a, score, score, values)
		copy(scores, keys.Words)
	} else {
		floatKeys(scores, &values)
		areExact = values.FitDoubles()
	}
	if values.HasAll() {
		return len(scores), areExact, nil
	}
	for i, score := range scores {
		if values.Has(i) {
			pairs.Left[kept], pairs.Right[kept], scores[kept] = pairs.Left[i], pairs.Right[i], score
			kept++
		}
	}
	return kept, areExact, nil
}

// comparer returns a function that compares pairs, which all have a score, by their positions: the better is less.
func (r *rank) comparer(a *mem.Arena, score *eval.Node, rows eval.Rows, pairs eval.Pairs) (func(i, j uint32) int, error) {
	values, err := eval.Score(a, score, rows, pairs)
	return func(i, j uint32) int {
		if r.descending {
			i, j = j, i
		}
		return eval.Compare(&values, int(i), &values, int(j))
	}, err
}
