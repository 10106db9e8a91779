package suggest

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/table"
)

const (
	// A single column that is unique and scores goodScore ends the search.
	goodScore = 0.5
	// nearlyUnique allows a key a few duplicates, as real ones have.
	nearlyUnique = 0.98
	// Up to mostCombinations of the mostParts likeliest pairs of columns are tried.
	mostParts        = 7
	mostCombinations = 32
)

// A combination is a set of parts, a bit for each.
type combination uint

func (c combination) size() int { return bits.OnesCount(uint(c)) }

// composites returns the keys of several columns that are nearly unique, and more so than any fewer of them.
func (s *search) composites(singles []*candidate) (found []*candidate, err error) {
	if slices.ContainsFunc(singles, func(c *candidate) bool { return c.score >= goodScore && c.uniqueness() == 1 }) {
		return nil, nil
	}
	parts := partsOf(singles)
	combinations := s.combinations(parts)
	if len(combinations) == 0 {
		return nil, nil
	}
	var sets [2][][]int
	candidates := make([]*candidate, len(combinations))
	for i, combination := range combinations {
		var columns [2][]int
		candidates[i], columns = combination.of(parts)
		for _, side := range table.Sides {
			sets[side] = append(sets[side], columns[side])
		}
	}
	sketches, err := s.sketchBoth(sets)
	if err != nil {
		return nil, err
	}
	for i, c := range candidates {
		c.sketches = [2]*sketch{sketches[table.Left][i], sketches[table.Right][i]}
		c.measure(s.rows)
		c.rate()
		needed := c.uniqueness() >= nearlyUnique
		for fewer := range i {
			needed = needed && (combinations[fewer]&^combinations[i] != 0 || candidates[fewer].uniqueness() < c.uniqueness())
		}
		if needed {
			found = append(found, c)
		}
	}
	return found, nil
}

// partsOf returns the pairs of columns that could be part of a key, each column in one at most, in the left table's order.
func partsOf(singles []*candidate) (parts []*candidate) {
	likeness := func(c *candidate) float64 {
		left, right := c.overlap[table.Left].values, c.overlap[table.Right].values
		if c.namesAgree {
			return 1 + (left+right)/2
		}
		return (left + right) / 2
	}
	for _, c := range slices.SortedStableFunc(slices.Values(singles), func(a, b *candidate) int { return cmp.Compare(likeness(b), likeness(a)) }) {
		left, right := c.sketches[table.Left], c.sketches[table.Right]
		taken := slices.ContainsFunc(parts, func(p *candidate) bool { return p.sketches[table.Left] == left || p.sketches[table.Right] == right })
		tellsApart := max(left.distinct, right.distinct) > 1 && c.uniqueness() < nearlyUnique && !left.isMeasure
		if !taken && tellsApart && likeness(c) > 0.6 && (c.namesAgree || c.shared() > 2) && len(parts) < mostParts {
			parts = append(parts, c)
		}
	}
	slices.SortFunc(parts, func(a, b *candidate) int {
		return a.sketches[table.Left].columns[0] - b.sketches[table.Left].columns[0]
	})
	return parts
}

// combinations returns those with enough values to be unique on some side, the smallest first.
func (s *search) combinations(parts []*candidate) (enough []combination) {
	for c := range combination(1) << len(parts) {
		values := [2]float64{1, 1}
		for i, part := range parts {
			for _, side := range table.Sides {
				if c>>i&1 != 0 {
					values[side] *= part.sketches[side].distinct
				}
			}
		}
		if c.size() > 1 && max(values[table.Left]/float64(s.rows[table.Left]), values[table.Right]/float64(s.rows[table.Right])) > 0.8 {
			enough = append(enough, c)
		}
	}
	slices.SortStableFunc(enough, func(a, b combination) int { return a.size() - b.size() })
	return enough[:min(len(enough), mostCombinations)]
}

func (c combination) of(parts []*candidate) (whole *candidate, columns [2][]int) {
	whole = &candidate{namesAgree: true}
	for i, part := range parts {
		if c>>i&1 == 0 {
			continue
		}
		whole.namesAgree, whole.isLoose = whole.namesAgree && part.namesAgree, whole.isLoose || part.isLoose
		whole.normalize |= part.normalize
		for _, side := range table.Sides {
			columns[side] = append(columns[side], part.sketches[side].columns[0])
		}
	}
	return whole, columns
}
