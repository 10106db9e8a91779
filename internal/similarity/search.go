package similarity

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/pace"
)

// All as a Want's K asks for every text within the Limit.
const All = math.MaxInt

// A Want says which rows to find.
type Want struct {
	// K is how many, at least 1. Of rows at one distance the lowest are kept or, with Ties, all.
	K    int
	Ties bool
	// Limit is the greatest distance, which may be infinite.
	Limit float64
	// Blur, if set, also keeps the texts that are at most so much farther than the last.
	Blur float64
	// Each, if set, is how many of a text's rows are wanted: the lowest.
	Each int
	// Budget, if set, gives up a search that would measure or find more than so many.
	Budget int
}

// A Hit is a row that was found.
type Hit struct {
	Row      uint32
	Distance float64
}

// A Searcher holds the working memory of one goroutine's searches. The zero Searcher is ready.
//
// It gives each text a level, a lower bound of its distance that costs a few
// bit counts, and measures texts level by level until no nearer one can be left.
type Searcher struct {
	// Pacer can make searches give up.
	Pacer pace.Pacer

	x         *Index
	want      Want
	query     Query
	signature signature
	head      uint32

	// texts has positions for rows. They have found rows in all.
	texts, hits []Hit
	found       int
	// budget is what is left of the Want's.
	budget int
	// reach is the greatest distance that can still be wanted.
	reach   float64
	pending []uint32
	levels  []uint8
	floors  []int // the lowest level that each band's length allows
	lists   [][]uint32
	near    []uint64
}

const (
	lastLevel = math.MaxUint8
	// jaroLevels is how many levels divide the distances from 0 to 1.
	jaroLevels = 64
	// fewestForLevels is how many texts are simply all measured.
	fewestForLevels = 8
	// glances at signatures cost as much as one measure.
	glances = 16
)

// Nearest returns the wanted rows, nearest first and then by row, and whether the Limit admits no others.
// They are valid until the next search. One that gives up finds nothing, and is not complete.
func (s *Searcher) Nearest(x *Index, query []byte, want Want) (hits []Hit, complete bool) {
	s.x, s.want, s.budget = x, want, cmp.Or(want.Budget, math.MaxInt)
	s.query.Set(query)
	s.signature, s.head = signatureOf(s.query.runes), headOf(s.query.runes)
	if s.search(); !s.spend(s.found, 0) {
		return nil, false
	}
	return s.rows()
}

func (s *Searcher) search() {
	// Most queries that have a near text have one within an edit, which is far cheaper to find.
	for _, edits := range [...]int{1, nearEdits} {
		if s.x.segments != nil && (s.want.K != All || s.want.Limit < float64(edits+1)) && s.lookUp(edits) {
			return
		}
	}
	s.scan()
}

// spend counts some measures and their steps, and reports whether to go on.
func (s *Searcher) spend(measures, steps int) bool {
	s.budget -= measures
	return s.Pacer.Spend(steps) && s.budget >= 0
}

func (s *Searcher) restart(reach float64) {
	s.texts, s.pending, s.reach, s.found = s.texts[:0], s.pending[:0], reach, 0
}

// lookUp finds the wanted texts that are within so many edits, and reports whether the search is over.
func (s *Searcher) lookUp(edits int) bool {
	x, length, listed := s.x, len(s.query.runes), 0
	s.lists, s.near = s.lists[:0], s.near[:0]
	for _, b := range x.bands[x.bandFrom(length-edits):x.bandFrom(length+edits+1)] {
		s.lists = x.segments.lists(s.lists, s.query.runes, b.length, edits)
	}
	for _, list := range s.lists {
		listed += len(list)
	}
	if listed > len(x.firsts)/2 { // the texts share their pieces, so a scan is less work
		return false
	}
	if !s.spend(listed/glances, listed) {
		return true
	}
	for _, list := range s.lists {
		for _, entry := range list {
			other := int(x.lengths[entry])
			if level := max(length, other) - s.shared(x.signatures[entry], other); level <= edits {
				s.near = append(s.near, uint64(level)<<32|uint64(x.firsts[entry]))
			}
		}
	}
	slices.Sort(s.near)
	s.near = slices.Compact(s.near)
	s.restart(min(s.want.Limit, float64(edits)))
	for i, packed := range s.near {
		if float64(packed>>32) > s.reach {
			break
		}
		s.pending = append(s.pending, uint32(packed))
		if i+1 == len(s.near) || s.near[i+1]>>32 != packed>>32 {
			s.measure()
		}
	}
	return s.found >= s.want.K || s.want.Limit < float64(edits+1)
}

// shared returns the most code points that the query and a text can have in common.
func (s *Searcher) shared(other signature, length int) int {
	return min(len(s.query.runes)-other.lacks(s.signature), length-s.signature.lacks(other))
}

// A ruler turns what a text of one length shares with the query into its level: (whole - each×shared) × weight, in fixed point.
type ruler struct {
	whole, each int64
	// weights is indexed by the length of the common prefix.
	weights [bonusPlaces + 1]int64
}

const pointBits = 24

func (s *Searcher) rulerFor(length int) ruler {
	const one = 1 << pointBits
	own := len(s.query.runes)
	if s.x.metric == Levenshtein {
		return ruler{int64(max(own, length)) * one, one, [...]int64{one, one, one, one, one}}
	}
	if own == 0 || length == 0 {
		return ruler{}
	}
	// With no transpositions, 1 - jaro is 2/3 - matches × (1/own + 1/length) / 3. The constants round the bound down.
	r := ruler{whole: 2*one/3 - 1, each: int64(one/(3*own) + one/(3*length) + 2)}
	for prefix := range r.weights {
		r.weights[prefix] = int64(jaroLevels*one*(10-prefix)/10 - 1)
	}
	return r
}

func (r *ruler) level(shared, prefix int) uint8 {
	return uint8(min(max(r.whole-r.each*int64(shared), 0), lastLevel<<pointBits) * r.weights[prefix] >> (2 * pointBits))
}

func (s *Searcher) scan() {
	x, step := s.x, 1.0
	if x.metric == JaroWinkler {
		step = 1.0 / jaroLevels
	}
	s.restart(s.want.Limit)
	if len(x.firsts) <= fewestForLevels {
		s.pending = append(s.pending, x.firsts...)
		s.measure()
		return
	}
	if !s.spend(len(x.firsts)/glances, len(x.firsts)) {
		return
	}
	s.levels, s.floors = slices.Grow(s.levels[:0], len(x.firsts))[:len(x.firsts)], s.floors[:0]
	for _, b := range x.bands {
		r := s.rulerFor(b.length)
		s.floors = append(s.floors, int(r.level(min(b.length, len(s.query.runes)), bonusPlaces)))
	}
	for level, left := 0, len(x.firsts); left > 0 && float64(level)*step <= s.reach; level++ {
		for i, b := range x.bands {
			if s.floors[i] == level {
				s.setLevels(b)
			}
			if s.floors[i] <= level {
				left -= s.collect(b, uint8(level))
			}
		}
		if !s.measure() {
			return
		}
	}
}

func (s *Searcher) setLevels(b band) {
	r, signatures := s.rulerFor(b.length), s.x.signatures[b.start:b.end]
	levels, heads := s.levels[b.start:b.end], s.x.heads[b.start:b.end]
	for i, other := range signatures {
		levels[i] = r.level(s.shared(other, b.length), bits.TrailingZeros32(heads[i]^s.head)/8)
	}
}

// collect makes the texts of one band and level pending, and counts them.
func (s *Searcher) collect(b band, level uint8) (count int) {
	for at := b.start; ; at, count = at+1, count+1 {
		found := bytes.IndexByte(s.levels[at:b.end], level)
		if found < 0 {
			return count
		}
		at += found
		s.pending = append(s.pending, s.x.firsts[at])
	}
}

func (s *Searcher) distance(text []byte) float64 {
	if s.x.metric == Levenshtein {
		return float64(s.query.Levenshtein(text))
	}
	return 1 - s.query.JaroWinkler(text)
}
