package suggest

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// An entry is one spelling of a value, and the number of rows that have it.
type entry struct {
	// exact is the hash of the text, and loose its hash after every normalization.
	exact, loose uint64
	rows         int64
	text         string
}

// A sketch stands for a column, or for several taken together. Its sample is
// the values with the smallest loose hashes: a fair draw, whatever the order of
// the rows. It also keeps every value that the other table's samples hold, so a
// short list is found in a long one that sampling alone would miss.
type sketch struct {
	columns []int
	size    int
	wanted  *filter
	// limit is the greatest loose hash of the sample.
	limit atomic.Uint64

	mu      sync.Mutex
	entries []entry // in order of loose hash, once finished
	index   map[uint64]int
	trimAt  int
	// present counts the rows that have a value.
	present int64
	profile
}

func newSketch(columns []int, size int, wanted *filter) *sketch {
	s := &sketch{columns: columns, size: size, wanted: wanted, index: map[uint64]int{}, trimAt: 2 * size}
	s.limit.Store(math.MaxUint64)
	return s
}

func (s *sketch) keeps(loose, limit uint64) bool { return loose <= limit || s.wanted.has(loose) }

func (s *sketch) isComplete() bool { return s.limit.Load() == math.MaxUint64 }

// add takes a batch. It overwrites picked, which has room for every row.
func (s *sketch) add(h hashes, picked []uint32) {
	limit, present := s.limit.Load(), 0
	picked = picked[:0]
	for row, loose := range h.loose {
		if loose == noValue {
			continue
		}
		if present++; s.keeps(loose, limit) {
			picked = append(picked, uint32(row))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.present += int64(present)
	for _, row := range picked {
		if at, ok := s.index[h.exact[row]]; ok {
			s.entries[at].rows++
		} else if s.keeps(h.loose[row], s.limit.Load()) {
			s.insert(entry{h.exact[row], h.loose[row], 1, h.text(int(row))})
		}
	}
}

func (s *sketch) insert(e entry) {
	s.index[e.exact], s.entries = len(s.entries), append(s.entries, e)
	if len(s.entries) < s.trimAt {
		return
	}
	s.trim()
	s.trimAt = 2 * max(s.size, len(s.entries))
	clear(s.index)
	for at, e := range s.entries {
		s.index[e.exact] = at
	}
}

func (s *sketch) trim() {
	slices.SortFunc(s.entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.loose, b.loose), cmp.Compare(a.exact, b.exact)) })
	if len(s.entries) <= s.size {
		return
	}
	limit := s.entries[s.size-1].loose
	s.limit.Store(limit)
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return !s.keeps(e.loose, limit) })
}

func (s *sketch) finish() {
	s.trim()
	s.index, s.profile = nil, profileOf(s)
}

func (s *sketch) sample() []entry { return s.entries[:min(len(s.entries), s.size)] }

// spellings returns the entries that have a loose hash.
func (s *sketch) spellings(loose uint64) []entry {
	from, _ := slices.BinarySearchFunc(s.entries, loose, func(e entry, loose uint64) int { return cmp.Compare(e.loose, loose) })
	to := from
	for to < len(s.entries) && s.entries[to].loose == loose {
		to++
	}
	return s.entries[from:to]
}

// A filter is a set of hashes that also claims a few it was not given.
type filter [1 << 17]uint64

func filterOf(sketches []*sketch) *filter {
	f := new(filter)
	for _, s := range sketches {
		for _, e := range s.sample() {
			word, bits := f.place(e.loose)
			*word |= bits
		}
	}
	return f
}

// place uses the low bits of the hash, since the high ones of a sample are all zero.
func (f *filter) place(hash uint64) (word *uint64, bits uint64) {
	return &f[hash>>24%uint64(len(f))], 1<<(hash%64) | 1<<(hash>>6%64) | 1<<(hash>>12%64) | 1<<(hash>>18%64)
}

func (f *filter) has(hash uint64) bool {
	if f == nil {
		return false
	}
	word, bits := f.place(hash)
	return *word&bits == bits
}
