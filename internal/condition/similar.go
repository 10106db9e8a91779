package condition

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/fuzzy"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/similarity"
)

// A likeness is a call that compares a left text with a right one.
type likeness struct {
	metric      similarity.Metric
	left, right *eval.Node
}

// likenessOf returns nil unless a summand is a likeness whose sign makes it grow as the texts differ.
func likenessOf(s summand) *likeness {
	n, l := s.node, &likeness{}
	switch {
	case n.Op == eval.Call && n.Name == "levenshtein" && !s.negative:
		l.metric = similarity.Levenshtein
	case n.Op == eval.Call && n.Name == "jaro_winkler" && s.negative:
		l.metric = similarity.JaroWinkler
	default:
		return nil
	}
	if l.left, l.right = n.Args[0], n.Args[1]; l.left.Sides == eval.RightOnly {
		l.left, l.right = l.right, l.left
	}
	if l.left.Sides != eval.LeftOnly || l.right.Sides != eval.RightOnly {
		return nil
	}
	return l
}

func (l *likeness) equals(other *likeness) bool {
	return l.metric == other.metric && l.left.Equals(other.left) && l.right.Equals(other.right)
}

// A threshold says that a likeness plus a sum of left values is at most zero.
type threshold struct {
	*likeness
	others []summand
	strict bool
}

// thresholdOf returns nil unless a normal condition implies one.
func (r *rewriter) thresholdOf(n *eval.Node) *threshold {
	if n.Op != eval.Less && n.Op != eval.LessOrEqual && n.Op != eval.Equal {
		return nil
	}
	sum := r.divided(difference(n))
	at := slices.IndexFunc(sum, needsBoth)
	if at < 0 {
		return nil
	}
	if n.Op == eval.Equal && likenessOf(sum[at]) == nil {
		for i := range sum {
			sum[i].negative = !sum[i].negative
		}
	}
	t := &threshold{likeness: likenessOf(sum[at]), strict: n.Op == eval.Less}
	t.others = slices.Delete(sum, at, at+1)
	if t.likeness == nil || slices.ContainsFunc(t.others, func(s summand) bool { return s.node.Sides&eval.RightOnly != 0 || !s.node.Type.IsNumber() }) {
		return nil
	}
	return t
}

// reach returns a distance that no match of a left row exceeds.
func (t threshold) reach(terms []eval.Values, row int) float64 {
	reach, size := 0.0, 1.0
	if t.metric == similarity.JaroWinkler {
		reach = 1
	}
	for _, part := range t.others {
		x := -part.float(terms, row)
		reach, size = reach+x, size+math.Abs(x)
	}
	switch {
	case !(size < math.MaxFloat64):
		return math.Inf(1)
	case t.strict && t.metric == similarity.Levenshtein && len(t.others) == 1 && !isScaled(t.others[0]) && t.others[0].node.Type.Kind == eval.Integer:
		return reach - 1
	}
	return reach + size*0x1p-40
}

// rankedLikeness returns nil unless the join ranks by a likeness, perhaps in another unit or from another zero.
func (p *planner) rankedLikeness() *likeness {
	if p.goal.rank == nil || p.goal.rank.asOf {
		return nil
	}
	// A larger constant could round off more of a similarity than the search allows for.
	const largest = 100
	sum := slices.DeleteFunc(p.divided(addSummands(nil, summand{node: p.goal.rank.score})), func(s summand) bool {
		return s.node.Op == eval.Constant && math.Abs(s.node.Value.Float(0))*cmp.Or(s.factor, 1) <= largest
	})
	if len(sum) != 1 {
		return nil
	}
	return likenessOf(sum[0])
}

// similar is the access for a likeness. It answers no clause, since its distances are doubles.
type similar struct {
	likeness
	thresholds  []threshold
	ranks, ties bool
}

func planSimilar(p *planner, clauses []*clause) access {
	if x := p.similarTo(p.rankedLikeness(), clauses); x.left != nil {
		return x
	}
	return nil
}

// similarTo ranks by chosen, which may be nil. The result has no texts if there is nothing to index.
func (p *planner) similarTo(chosen *likeness, clauses []*clause) similar {
	x := similar{ranks: chosen != nil, ties: chosen != nil && p.rank.Ties}
	for _, c := range clauses {
		t := p.thresholdOf(c.node)
		if t == nil || chosen != nil && !chosen.equals(t.likeness) {
			continue
		}
		for i := range t.others {
			t.others[i].node = p.terms.Add(t.others[i].node)
		}
		chosen, x.thresholds = t.likeness, append(x.thresholds, *t)
	}
	if chosen == nil {
		return x
	}
	x.likeness = likeness{chosen.metric, p.terms.Add(chosen.left), p.terms.Add(chosen.right)}
	return x
}

func (similar) String() string { return "an index of the texts' lengths, letters and pieces" }

type similarFinder struct {
	similar
	index   *fuzzy.Finder
	size    int
	pick    match.Pick
	givesUp bool
}

func (x similar) build(r rightRows) (finder, error) {
	if r.keepPresent(x.right); r.index.IsUnique() {
		return newLoop(r)
	}
	groups := r.request().Groups
	index, err := fuzzy.New(r.run, r.pool, groups, x.metric, r.terms[x.right.Index].Text())
	return similarFinder{x, index, groups.TypicalSize(), r.pick, r.isRival}, err
}

func (f similarFinder) open(a *mem.Arena, terms []eval.Values, groups []uint32) (sift.Probe, bool, error) {
	text := &terms[f.left.Index]
	left := fuzzy.Left{Groups: groups, Text: text.Text(), Limits: mem.Make[float64](a, len(groups)), Ranks: f.ranks, Ties: f.ties}
	if left.First, left.GivesUp = f.pick == match.First, f.givesUp; f.metric == similarity.JaroWinkler {
		left.Blur = 0x1p-40 // Two similarities can round to one score.
	}
	dropMissing(groups, text)
	for row := range groups {
		left.Limits[row] = math.Inf(1)
		for _, t := range f.thresholds {
			left.Limits[row] = min(left.Limits[row], t.reach(terms, row))
		}
	}
	return f.index.Open(left), true, nil
}

// effort is that of a search that must look at every text's signature.
func (f similarFinder) effort() int { return 32 + f.size/16 }
