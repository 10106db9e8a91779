package suggest

import (
	"math"
	"strconv"
	"strings"
)

// A profile is what a sample says of a column by itself.
type profile struct {
	distinct float64
	// uniqueness is distinct values per row that has one.
	uniqueness float64
	// density is, for whole numbers, the share of those in their range that occur.
	// It is how often an unrelated number in that range would match.
	density float64
	// isCounter marks a column that numbers its rows, and isMeasure one of fractions.
	isCounter, isMeasure bool
}

func profileOf(s *sketch) (p profile) {
	sample := s.sample()
	if len(sample) == 0 {
		return p
	}
	var rows, wholes, fractions int64
	least, most := math.Inf(1), math.Inf(-1)
	for _, e := range sample {
		rows += e.rows
		if n, err := strconv.ParseFloat(strings.TrimSpace(e.text), 64); err == nil && n == math.Trunc(n) {
			wholes, least, most = wholes+1, min(least, n), max(most, n)
		} else if err == nil {
			fractions++
		}
	}
	sampled := float64(len(sample))
	p.uniqueness = sampled / float64(rows)
	p.distinct = p.uniqueness * float64(s.present)
	// A sample misses a few values that fill many rows, but the spacing of its hashes does not.
	if spaced := sampled * math.MaxUint64 / float64(s.limit.Load()); !s.isComplete() && math.Abs(spaced/p.distinct-1) > 4/math.Sqrt(sampled) {
		p.distinct, p.uniqueness = spaced, min(1, spaced/float64(s.present))
	}
	p.isMeasure = float64(fractions) > sampled/2
	if span := most - least + 1; float64(wholes) > 0.8*sampled {
		p.density = min(1, p.distinct/span)
		p.isCounter = p.isUnique() && p.density > 0.9 && least <= 1+10*span/sampled*float64(min(1, s.present-rows))
	}
	return p
}

func (p profile) isUnique() bool { return p.uniqueness == 1 }
