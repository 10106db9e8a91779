package similarity

import (
	"cmp"
	"slices"
)

func sortHits(hits []Hit) {
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Row, b.Row)) })
}

// measure keeps the pending texts that are wanted, and reports whether to go on.
func (s *Searcher) measure() bool {
	pending, before := s.pending, len(s.texts)
	s.pending = s.pending[:0]
	for _, position := range pending {
		text := s.x.textAt(position)
		if !s.spend(1, Steps(s.query.text, text)) {
			return false
		}
		if distance := s.distance(text); distance <= s.reach {
			s.texts, s.found = append(s.texts, Hit{position, distance}), s.found+int(s.x.counts[position])
		}
	}
	if len(s.texts) > before && s.found >= s.want.K {
		s.narrow()
	}
	return true
}

// narrow drops the texts that have none of the K nearest rows.
func (s *Searcher) narrow() {
	sortHits(s.texts)
	s.found = 0
	for i, text := range s.texts {
		if text.Distance > s.reach || i == s.want.K && !s.keepsTies() {
			s.texts = s.texts[:i]
			return
		}
		if s.found += int(s.x.counts[text.Row]); s.found >= s.want.K {
			s.reach = min(s.reach, text.Distance+s.want.Blur)
		}
	}
}

func (s *Searcher) keepsTies() bool { return s.want.Ties || s.want.Blur > 0 }

// rows lists the wanted rows of the texts that were found.
func (s *Searcher) rows() (hits []Hit, complete bool) {
	each := cmp.Or(s.want.Each, All)
	if !s.want.Ties {
		each = min(each, s.want.K)
	}
	s.hits = s.hits[:0]
	for _, text := range s.texts {
		for at, n := text.Row, 0; at != none && n < each; at, n = s.x.next[at], n+1 {
			s.hits = append(s.hits, Hit{s.x.rows[at], text.Distance})
		}
	}
	if sortHits(s.hits); !s.keepsTies() {
		s.hits = s.hits[:min(len(s.hits), s.want.K)]
	}
	return s.hits, s.found < s.want.K && len(s.hits) == s.found
}
