// Package suggest ranks the likely keys of two tables.
//
//  1. Every column of both is sketched in bounded memory (scan.go, sketch.go).
//  2. Pairs of columns that share sampled values are measured and rated (candidate.go).
//  3. If none is a good, unique key, the best are sketched again in combination (composite.go).
package suggest

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

const (
	mostKeys = 5
	// A key is listed if it scores leastScore, and leastShareOfBest of the best score.
	leastScore       = 0.08
	leastShareOfBest = 0.3
	// Each column's first probes values find its partners, and the measuredPairs most promising pairs are measured in full.
	probes        = 64
	measuredPairs = 400
)

type search struct {
	run     *flow.Run
	sources [2]table.Source
	tables  [2]table.Description
	options equality.Options
	rows    [2]int64
}

// Keys returns the likely keys of two tables, best first.
func Keys(run *flow.Run, sources [2]table.Source, options equality.Options) ([]Key, error) {
	s := &search{run: run, sources: sources, options: options}
	var sets [2][][]int
	for _, side := range table.Sides {
		s.tables[side] = sources[side].Describe()
		for column, field := range s.tables[side].Schema.Fields {
			if family := value.Family(field.Type); family != value.Nested && family != value.Null && field.Role != table.Geometry {
				sets[side] = append(sets[side], []int{column})
			}
		}
	}
	sketches, err := s.sketchBoth(sets)
	if err != nil {
		return nil, err
	}
	singles := s.measure(s.shortlist(sketches))
	composites, err := s.composites(singles)
	if err != nil {
		return nil, err
	}
	var keys []Key
	for _, c := range best(rank(append(singles, composites...))) {
		keys = append(keys, s.describe(c))
	}
	return keys, nil
}

// best returns the ranked candidates that are worth listing. Among those few,
// chance is no longer the question, so one that outdoes the first leads.
func best(ranked []*candidate) (listed []*candidate) {
	for _, c := range ranked[:min(len(ranked), mostKeys)] {
		switch {
		case c.score < max(leastScore, leastShareOfBest*ranked[0].score):
			return listed
		case len(listed) > 0 && c.outdoes(listed[0]):
			listed = slices.Insert(listed, 0, c)
		default:
			listed = append(listed, c)
		}
	}
	return listed
}

func (s *search) field(side table.Side, column int) table.Field {
	return s.tables[side].Schema.Fields[column]
}

func rank(candidates []*candidate) []*candidate {
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })
	return candidates
}

// shortlist finds the pairs of columns worth measuring through an index of values, since wide tables have too many pairs to try.
func (s *search) shortlist(sketches [2][]*sketch) (pairs []*candidate) {
	var names [2][]name
	for _, side := range table.Sides {
		for _, k := range sketches[side] {
			names[side] = append(names[side], nameOf(s.tables[side].Name, s.field(side, k.columns[0]).Name))
		}
	}
	for _, side := range table.Sides {
		eachOverlap(sketches[side], sketches[side.Other()], func(own, other int, share float64) {
			var at [2]int
			at[side], at[side.Other()] = own, other
			c := candidate{sketches: [2]*sketch{sketches[table.Left][at[table.Left]], sketches[table.Right][at[table.Right]]}}
			left, right := names[table.Left][at[table.Left]], names[table.Right][at[table.Right]]
			c.namesAgree, c.score = left.isLike(right), share*(0.1+c.uniqueness())*(1.1-c.sketches[c.lookup()].density)
			if c.sketches[table.Left].isCounter && left.numbersRows() || c.sketches[table.Right].isCounter && right.numbersRows() {
				return
			}
			if c.namesAgree {
				c.score++
			}
			if len(pairs) < measuredPairs || c.score > pairs[measuredPairs-1].score {
				if pairs = append(pairs, new(c)); len(pairs) == measuredPairs || len(pairs) == 2*measuredPairs {
					pairs = rank(pairs)[:measuredPairs]
				}
			}
		})
	}
	seen := map[[2]*sketch]bool{}
	return slices.DeleteFunc(pairs, func(c *candidate) bool {
		repeated := seen[c.sketches]
		seen[c.sketches] = true
		return repeated
	})
}

// eachOverlap visits each pair of sketches in which the other has some share of the first values of the own.
func eachOverlap(owns, others []*sketch, visit func(own, other int, share float64)) {
	probed := func(k *sketch) []entry { return k.entries[:min(len(k.entries), probes)] }
	holders := map[uint64][]int32{}
	for own, k := range owns {
		for _, e := range probed(k) {
			holders[e.loose] = append(holders[e.loose], int32(own))
		}
	}
	hits := make([]int, len(owns))
	for other, k := range others {
		clear(hits)
		for _, e := range k.entries {
			for _, own := range holders[e.loose] {
				hits[own]++
			}
		}
		for own, n := range hits {
			if n > 0 {
				visit(own, other, min(1, float64(n)/float64(len(probed(owns[own])))))
			}
		}
	}
}

// measure rates the pairs that a join could compare, and returns them best first.
func (s *search) measure(pairs []*candidate) (measured []*candidate) {
	a := mem.NewArena(s.run.Pool)
	for _, c := range pairs {
		var operands [2]equality.Operand
		for _, side := range table.Sides {
			operands[side].Field = s.field(side, c.sketches[side].columns[0])
			c.isLoose = c.isLoose || value.Family(operands[side].Field.Type) != value.Text
		}
		if _, err := equality.NewRule(operands[table.Left], operands[table.Right], s.options); err != nil {
			continue
		}
		if !c.isLoose {
			c.normalize = c.neededNormalization(a)
			c.isLoose = c.normalize != 0
		}
		c.measure(s.rows)
		c.rate()
		measured = append(measured, c)
	}
	return rank(measured)
}
