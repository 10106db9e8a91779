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
	"github.com/tenon/tenon/internal/table"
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
	x.thresholds = slices.Clone(x.thresholds)
	for i := range x.thresholds {
		t := &x.thresholds[i]
		t.right = -math.MaxFloat64
		for _, row := range groups.Rows {
			t.right = max(t.right, t.share(table.Right, r.terms, int(row)))
		}
	}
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
			left.Limits[row] = max(-1, min(left.Limits[row], t.reach(terms, row)))
		}
	}
	return f.index.Open(left), true, nil
}

// effort is that of a search that must look at every text's signature.
func (f similarFinder) effort() int { return 32 + f.size/16 }
