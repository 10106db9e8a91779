package join

import (
	"math/rand/v2"
	"slices"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/hint"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// The sizes of the samples that hints come from. They keep the report under 5% of a join's time.
const (
	sampledStrays = 2048
	// One right key is sampled for every rowsPerKey rows of input, within these bounds.
	leastKeys, mostKeys, rowsPerKey = 6000, 32768, 128
)

// A straySample keeps every stride-th key offered, and doubles the stride whenever it is full.
type straySample struct {
	active       bool
	limit        int
	stride, skip int
	keys         hint.Sample
	hasText      bool // some key is not a plain whole number
}

func (s *straySample) offer(a *mem.Arena, r *rows, groups []uint32) {
	if !s.active {
		return
	}
	strays := mem.Make[uint32](a, len(groups))
	s.add(a, r, strays[:kernel.Absent(strays, groups)])
}

func (s *straySample) add(a *mem.Arena, r *rows, strays []uint32) {
	if !s.active {
		return
	}
	for s.keys.Len()+(len(strays)-s.skip)/s.stride > s.limit {
		s.keys.Halve()
		s.stride *= 2
	}
	picked := mem.Make[uint32](a, len(strays))[:0]
	for ; s.skip < len(strays); s.skip += s.stride {
		if row := strays[s.skip]; r.keys.State == nil || r.keys.State[row] == equality.Present {
			picked = append(picked, row)
		}
	}
	s.skip -= len(strays)
	s.hasText = s.hasText || !r.keys.AreNumbers(picked)
	if s.keys.Weight = float64(s.stride); len(picked) > 0 {
		s.keys.Add(r.keyTexts(a, picked, value.Format))
	}
}

// sampleRight samples the matched and the unmatched right keys apart: near
// misses are mostly among the second, which may be few.
func (f *findings) sampleRight(a *mem.Arena, t *tally) {
	groups := t.index.Groups()
	budget := min(max(int(f.e.account.sides[table.Left].rows.Load()+int64(groups))/rowsPerKey, leastKeys), mostKeys)
	if f.e.spill != nil {
		budget /= f.e.spill.fanOut
	}
	strayText := slices.ContainsFunc(f.strays[table.Left], func(s straySample) bool { return s.hasText })
	var certain []uint32
	if groups > budget && strayText {
		certain = f.cleanPartners(a, t)
	}
	add := func(picked []uint32, weight int) {
		// Two plain whole numbers are never a near miss.
		if len(picked) > 0 && (strayText || !t.right.keys.AreNumbers(picked)) {
			sample := hint.Sample{Weight: float64(weight)}
			sample.Add(t.right.keyTexts(a, picked, value.Format))
			f.rightKeys = append(f.rightKeys, sample)
		}
	}
	add(certain, 1)
	// One group at random from each stride: even steps would fall in or out of step with the left sample's.
	random := rand.New(rand.NewPCG(1, 1))
	unmatched := min(t.right.Rows-int(t.matched.count()), groups)
	for i, population := range []int{groups, unmatched} {
		var picked []uint32
		stride := max(1, (population+budget-1)/budget)
		for from := 0; from < groups && population > 0; from += stride {
			row := t.index.First(uint32(min(from+random.IntN(stride), groups-1)))
			if t.matched.has(row) == (i == 0) && t.index.GroupOf(row) != hashindex.NoGroup {
				picked = append(picked, row)
			}
		}
		add(picked, stride)
	}
}

// cleanPartners finds the right rows whose keys are those of sampled left
// strays once cleaned. A sample of many right keys would miss them.
func (f *findings) cleanPartners(a *mem.Arena, t *tally) (rows []uint32) {
	if slices.Contains(f.isText, false) || len(t.right.keys.Columns) != len(f.isText) {
		return nil
	}
	for _, strays := range f.strays[table.Left] {
		for _, cleaning := range []equality.Normalization{equality.Trim, equality.Trim | equality.Case, equality.Trim | equality.Zeros} {
			keys := key.NewBuilder(a, strays.keys.Len(), false)
			for _, column := range strays.keys.Columns() {
				keys.Add(equality.Keys{Text: cleaning.Apply(a, column)}, true)
			}
			for _, group := range t.index.Lookup(a, keys.Keys) {
				if group != hashindex.NoGroup {
					rows = append(rows, t.index.First(group))
				}
			}
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}
