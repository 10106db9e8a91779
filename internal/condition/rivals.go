package condition

import (
	"slices"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/race"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
)

// planRivals returns the indexes that may leave far fewer candidates than the
// chosen one. Only the rows can tell, so they race for each left row.
func (p *planner) planRivals(chosen access, clauses []*clause) (rivals []access) {
	limits := limitsOf(clauses)
	hasText := slices.ContainsFunc(clauses, func(c *clause) bool { return p.thresholdOf(c.node) != nil })
	var byRange, byText bool
	switch x := chosen.(type) {
	case asOf:
		byText = hasText
	case nearest:
		byRange, byText = len(x.limits) < len(limits), hasText
	case around:
		byRange, byText = len(limits) > 0, hasText
	case ranged:
		byRange, byText = hasText, hasText
	case similar:
		byRange, byText = len(limits) > 0, len(limits) > 0 && !x.ranks
	}
	if byRange {
		rivals = append(rivals, planRanges(p, clauses))
	}
	if byText {
		rivals = append(rivals, p.similarTo(nil, clauses))
	}
	for _, c := range clauses {
		c.answered = c.answered && rivals == nil
	}
	return rivals
}

// A racingFinder has the chosen index first, and then its rivals.
type racingFinder []finder

func withRivals(chosen finder, rivals []access, r rightRows) (finder, error) {
	if len(rivals) == 0 || r.index.IsUnique() {
		return chosen, nil
	}
	r.pick, r.isRival = match.All, true
	finders := racingFinder{chosen}
	for _, rival := range rivals {
		f, err := rival.build(r)
		if err != nil {
			return nil, err
		}
		finders = append(finders, f)
	}
	return finders, nil
}

func (f racingFinder) open(a *mem.Arena, left []eval.Values, groups []uint32) (_ sift.Probe, exact bool, err error) {
	probes := make([]sift.Probe, len(f))
	for i, each := range f {
		if probes[i], _, err = each.open(a, left, mem.Copy(a, groups)); err != nil {
			return nil, false, err
		}
	}
	return race.Of(probes[0], probes[1:]), true, nil
}

func (f racingFinder) effort() int { return f[0].effort() + race.FirstRound }
