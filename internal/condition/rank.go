package condition

import (
	"slices"
	"strconv"
	"sync"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// prepareScores puts off making an as-of's keys, since its index often needs no scores.
func (m *matcher) prepareScores() {
	if m.rank == nil || !m.rank.asOf {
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
	r := &sift.Ranking{Rule: m.rank.Rule, ScoresAll: m.rank.asOf}
	r.Score = func(a *mem.Arena, pairs sift.Pairs, scores []int64) (int, error) {
		return m.score(a, rows, pairs, scores)
	}
	if kind := m.rank.score.Type.Kind; kind != eval.Integer && kind != eval.Double {
		r.Exact = func(a *mem.Arena, pairs sift.Pairs) (func(i, j uint32) int, error) {
			return m.rank.comparer(a, rows, eval.Pairs{pairs.Left, pairs.Right})
		}
	}
	if m.Compiled.Distance != nil {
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
	t, _ := m.Distance()
	v, err := eval.Export(a, m.rank.distance, values, t)
	if err != nil || m.rank.distance.Type.Kind != eval.Decimal {
		return v, err
	}
	return withinDoubles(a, vector.ToText(a, v), &values), nil
}

// withinDoubles rounds the decimals that have more digits than a double, which is how a typed format stores them.
func withinDoubles(a *mem.Arena, spelled vector.Text, values *eval.Values) vector.Text {
	const safeLength, room = 15, 400
	if !slices.ContainsFunc(spelled.Spans, func(s kernel.Span) bool { return s.Len() > safeLength }) {
		return spelled
	}
	b := vector.NewTextBuilder(a, spelled.Len())
	for row := range spelled.Len() {
		b.Data = strconv.AppendFloat(b.Room(room), values.Float(row), 'f', -1, 64)
		b.End()
	}
	return b.Text
}

func (m *matcher) score(a *mem.Arena, rows eval.Rows, pairs sift.Pairs, scores []int64) (kept int, err error) {
	if m.rank.asOf {
		keys := m.scores().Words
		for i, right := range pairs.Right {
			if scores[i] = keys[right]; m.rank.descending {
				scores[i] = ^keys[right]
			}
		}
		return len(scores), nil
	}
	values, err := eval.Score(a, m.rank.score, rows, eval.Pairs{pairs.Left, pairs.Right})
	if err != nil {
		return 0, err
	}
	// The scale of other exact numbers may differ from call to call, so only their doubles can be compared.
	if m.rank.score.Type.Kind == eval.Integer {
		_, keys := eval.NewOrder(a, m.rank.score, m.rank.score, values)
		copy(scores, keys.Words)
	} else {
		floatKeys(scores, &values)
	}
	if values.HasAll() {
		return len(scores), nil
	}
	for i, score := range scores {
		if values.Has(i) {
			pairs.Left[kept], pairs.Right[kept], scores[kept] = pairs.Left[i], pairs.Right[i], score
			kept++
		}
	}
	return kept, nil
}

// comparer returns a function that compares pairs, which all have a score, by their positions: the better is less.
func (r *rank) comparer(a *mem.Arena, rows eval.Rows, pairs eval.Pairs) (func(i, j uint32) int, error) {
	values, err := eval.Score(a, r.score, rows, pairs)
	return func(i, j uint32) int {
		if r.descending {
			i, j = j, i
		}
		return eval.Compare(&values, int(i), &values, int(j))
	}, err
}
