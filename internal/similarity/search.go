package similarity

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// All as a Want's K asks for every text within the Limit.
const All = math.MaxInt

// A Want says which texts to find.
type Want struct {
	// K is how many, at least 1. Of texts at one distance the lowest rows are kept or, with Ties, all.
	K    int
	Ties bool
	// Limit is the greatest distance, which may be infinite.
	Limit float64
	// Keep, if set, is given some rows in any order, and returns those that may be found. It may write over them.
	Keep func(rows []uint32) ([]uint32, error)
}

// A Hit is a text that was found.
type Hit struct {
	Row      uint32
	Distance float64
}

// A Searcher holds the working memory of one goroutine's searches. The zero Searcher is ready.
//
// It gives each text a level, a lower bound of its distance that costs a few
// bit counts, and measures texts level by level until no nearer one can be left.
type Searcher struct {
	x         *Index
	want      Want
	query     Query
	signature signature
	head      uint32

	hits []Hit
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
)

// Nearest returns the wanted texts, nearest first and then by row. They are valid until the next search. The only error is Keep's.
func (s *Searcher) Nearest(x *Index, query []byte, want Want) ([]Hit, error) {
	s.x, s.want = x, want
	s.query.Set(query)
	s.signature, s.head = signatureOf(s.query.runes), headOf(s.query.runes)
	// Most queries that have a near text have one within an edit, which is far cheaper to find.
	for _, edits := range [...]int{1, nearEdits} {
		if x.segments == nil || want.K == All && float64(edits+1) <= want.Limit {
			continue
		}
		if complete, err := s.lookUp(edits); complete || err != nil {
			return s.hits, err
		}
	}
	err := s.scan()
	return s.hits, err
}

func (s *Searcher) restart(reach float64) {
	s.hits, s.pending, s.reach = s.hits[:0], s.pending[:0], reach
}

// lookUp finds the wanted texts that are within so many edits, and reports whether no others are wanted.
func (s *Searcher) lookUp(edits int) (complete bool, err error) {
	x, length, listed := s.x, len(s.query.runes), 0
	s.lists, s.near = s.lists[:0], s.near[:0]
	for _, b := range x.bands[x.bandFrom(length-edits):x.bandFrom(length+edits+1)] {
		s.lists = x.segments.lists(s.lists, s.query.runes, b.length, edits)
	}
	for _, list := range s.lists {
		listed += len(list)
	}
	if listed > len(x.rows)/2 { // the texts share their pieces, so a scan is less work
		return false, nil
	}
	for _, list := range s.lists {
		for _, entry := range list {
			other := int(x.lengths[entry])
			if level := max(length, other) - s.shared(x.signatures[entry], other); level <= edits {
				s.near = append(s.near, uint64(level)<<32|uint64(x.rows[entry]))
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
			if err := s.measure(); err != nil {
				return false, err
			}
		}
	}
	return len(s.hits) >= s.want.K || s.want.Limit < float64(edits+1), nil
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

func (s *Searcher) scan() error {
	x, step := s.x, 1.0
	if x.metric == JaroWinkler {
		step = 1.0 / jaroLevels
	}
	s.restart(s.want.Limit)
	if len(x.rows) <= fewestForLevels {
		s.pending = append(s.pending, x.rows...)
		return s.measure()
	}
	s.levels, s.floors = slices.Grow(s.levels[:0], len(x.rows))[:len(x.rows)], s.floors[:0]
	for _, b := range x.bands {
		r := s.rulerFor(b.length)
		s.floors = append(s.floors, int(r.level(min(b.length, len(s.query.runes)), bonusPlaces)))
	}
	for level, left := 0, len(x.rows); left > 0 && float64(level)*step <= s.reach; level++ {
		for i, b := range x.bands {
			if s.floors[i] == level {
				s.setLevels(b)
			}
			if s.floors[i] <= level {
				left -= s.collect(b, uint8(level))
			}
		}
		if err := s.measure(); err != nil {
			return err
		}
	}
	return nil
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
		s.pending = append(s.pending, s.x.rows[at])
	}
}

// measure moves the pending texts that are wanted to the hits.
func (s *Searcher) measure() (err error) {
	rows, before := s.pending, len(s.hits)
	s.pending = s.pending[:0]
	if s.want.Keep != nil && len(rows) > 0 {
		if rows, err = s.want.Keep(rows); err != nil {
			return err
		}
	}
	for _, row := range rows {
		if distance := s.distance(s.x.text.At(int(row))); distance <= s.reach {
			s.hits = append(s.hits, Hit{row, distance})
		}
	}
	if len(s.hits) == before {
		return nil
	}
	slices.SortFunc(s.hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Row, b.Row)) })
	if kept := s.want.K; len(s.hits) >= kept {
		s.reach = s.hits[kept-1].Distance
		for s.want.Ties && kept < len(s.hits) && s.hits[kept].Distance == s.reach {
			kept++
		}
		s.hits = s.hits[:kept]
	}
	return nil
}

func (s *Searcher) distance(text []byte) float64 {
	if s.x.metric == Levenshtein {
		return float64(s.query.Levenshtein(text))
	}
	return 1 - s.query.JaroWinkler(text)
}
