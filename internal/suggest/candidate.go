package suggest

import (
	"slices"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A candidate is a possible key: a sketch of each side.
type candidate struct {
	sketches [2]*sketch
	// namesAgree says that the columns are called alike.
	namesAgree bool
	// isLoose says that values compare by their loose hash: normalized, or read as a type.
	isLoose   bool
	normalize equality.Normalization
	overlap   [2]overlap
	score     float64
}

// An overlap is the share of one side's rows, and of its distinct values, that the other side has.
type overlap struct{ rows, values float64 }

func (c *candidate) measure(rows [2]int64) {
	for _, side := range table.Sides {
		own, other := c.sketches[side], c.sketches[side.Other()]
		// A sketch knows every value of a complete one, so then nothing is estimated.
		entries, allRows, allValues := own.entries, float64(own.present), own.distinct
		if !other.isComplete() {
			entries, allRows, allValues = own.sample(), 0, float64(len(own.sample()))
			for _, e := range entries {
				allRows += float64(e.rows)
			}
		}
		var found overlap
		for _, e := range entries {
			if slices.ContainsFunc(other.spellings(e.loose), func(o entry) bool { return c.isLoose || o.exact == e.exact }) {
				found.rows, found.values = found.rows+float64(e.rows), found.values+1
			}
		}
		c.overlap[side] = overlap{found.rows / max(1, allRows) * float64(own.present) / float64(rows[side]), min(1, found.values/max(1, allValues))}
	}
}

// neededNormalization returns what it takes to match the sampled values that match only loosely, if those are more than a stray few.
func (c *candidate) neededNormalization(a *mem.Arena) (needed equality.Normalization) {
	const strayShare, studied = 0.02, 200
	exact, loose := 0, 0
	for _, side := range table.Sides {
		for _, e := range c.sketches[side].sample() {
			others := c.sketches[side.Other()].spellings(e.loose)
			if slices.ContainsFunc(others, func(o entry) bool { return o.exact == e.exact }) {
				exact++
			} else if len(others) > 0 {
				if loose++; loose <= studied {
					needed |= leastNormalization(a, e.text, others[0].text)
				}
			}
		}
	}
	if float64(loose) <= strayShare*float64(exact) {
		return 0
	}
	return needed
}

func leastNormalization(a *mem.Arena, one, other string) equality.Normalization {
	defer a.Reset()
	pair := vector.NewTextBuilder(a, 2)
	pair.Add([]byte(one))
	pair.Add([]byte(other))
	needed := everyNormalization
	for _, step := range []equality.Normalization{equality.Unicode, equality.Zeros, equality.Case, equality.Trim} {
		if without := (needed &^ step).Apply(a, pair.Text); slices.Equal(without.At(0), without.At(1)) {
			needed &^= step
		}
	}
	return needed
}

// lookup returns the side that is more nearly unique, which the other would refer to.
func (c *candidate) lookup() table.Side {
	left, right := c.sketches[table.Left], c.sketches[table.Right]
	if left.uniqueness > right.uniqueness || left.uniqueness == right.uniqueness && left.density > right.density {
		return table.Left
	}
	return table.Right
}

func (c *candidate) uniqueness() float64 { return c.sketches[c.lookup()].uniqueness }

// shared estimates how many distinct values both sides have.
func (c *candidate) shared() float64 {
	return max(c.overlap[table.Left].values*c.sketches[table.Left].distinct, c.overlap[table.Right].values*c.sketches[table.Right].distinct)
}

// outdoes reports that c is as unique as other and matches clearly more on both
// sides, as codes do where names are spelled differently. Whole numbers do that too easily.
func (c *candidate) outdoes(other *candidate) bool {
	const clearly = 0.05
	for _, side := range table.Sides {
		if c.sketches[side].density > 0 || c.overlap[side].rows < other.overlap[side].rows+clearly {
			return false
		}
	}
	return c.uniqueness() >= other.uniqueness()
}

// rate scores the candidate from 0 to 1: how much matches, times how well it tells rows apart, times how unlikely that is to be chance.
func (c *candidate) rate() {
	left, right := c.overlap[table.Left].rows, c.overlap[table.Right].rows
	c.score = (0.75*max(left, right) + 0.25*min(left, right)) * c.selectivity() * c.credibility()
}

// selectivity leaves some hope to a column of many values that repeats on both sides under one name, and none to a flag.
func (c *candidate) selectivity() float64 {
	const fewValues = 12
	u := c.uniqueness()
	if c.shared() <= fewValues || !c.namesAgree {
		return u * u * u * u
	}
	return 0.25 + 0.75*u*u
}

func (c *candidate) credibility() float64 {
	lookup, other := c.sketches[c.lookup()], c.sketches[c.lookup().Other()]
	credit := 1.0
	if lookup.isMeasure {
		credit /= 3
	}
	switch {
	case lookup.isCounter && other.isCounter && c.namesAgree:
		return 0.25 // any two tables that number their rows overlap like this
	case lookup.isCounter && other.isCounter:
		return 0
	case c.namesAgree:
		return credit
	}
	// Any small number is among dense ids. A reference to them is all among them, and uses many.
	contained := c.overlap[c.lookup().Other()].values
	beyondChance := 1 - lookup.density + lookup.density*contained*contained*c.overlap[c.lookup()].values
	if other.density > 0 || !other.isUnique() {
		beyondChance *= contained * contained
	}
	shared := max(0, c.shared()-1)
	return credit * 0.9 * beyondChance * shared / (shared + 1)
}
