package similarity

import "math/bits"

// Winkler's bonus goes to texts whose Jaro similarity is above the threshold, for each of their first few code points that agree.
const (
	bonusThreshold = 0.7
	bonusPerPlace  = 0.1
	bonusPlaces    = 4
)

// JaroWinkler returns a similarity from 0 to 1, which is that of equal texts alone.
func (q *Query) JaroWinkler(text []byte) float64 {
	q.other = decode(q.other[:0], text)
	return q.jaroWinkler(q.other)
}

func (q *Query) jaroWinkler(other []rune) float64 {
	if len(q.runes) == 0 && len(other) == 0 {
		return 1
	}
	prefix := 0
	for prefix < min(bonusPlaces, len(q.runes), len(other)) && q.runes[prefix] == other[prefix] {
		prefix++
	}
	reach := max(max(len(q.runes), len(other))/2-1, 0)
	var matches, swapped int
	if q.words == 1 && len(other) <= 64 {
		matches, swapped = q.shortMatches(other, reach)
	} else {
		matches, swapped = q.longMatches(other, reach)
	}
	return winkler(jaro(matches, swapped/2, len(q.runes), len(other)), prefix)
}

func jaro(matches, transpositions, length, otherLength int) float64 {
	if matches == 0 {
		return 0
	}
	m := float64(matches)
	return (m/float64(length) + m/float64(otherLength) + (m-float64(transpositions))/m) / 3
}

func winkler(jaro float64, prefix int) float64 {
	if jaro <= bonusThreshold {
		return jaro
	}
	return jaro + float64(float64(prefix)*bonusPerPlace*(1-jaro)) // the conversion forbids a fused multiply-add
}

// shortMatches pairs each code point of other with the first free equal one of q
// within reach. It returns how many pair, and how many of those are out of order.
func (q *Query) shortMatches(other []rune, reach int) (matches, swapped int) {
	var mine, theirs uint64
	window := uint64(1)<<(reach+1) - 1
	for at, r := range other {
		free := q.places[q.row(r)] & window &^ mine
		mine |= free & -free
		theirs |= (free | -free) >> 63 << (at & 63)
		window = window<<1 | uint64(at-reach)>>63
	}
	matches = bits.OnesCount64(mine)
	for ; mine != 0; mine, theirs = mine&(mine-1), theirs&(theirs-1) {
		if q.runes[bits.TrailingZeros64(mine)] != other[bits.TrailingZeros64(theirs)] {
			swapped++
		}
	}
	return matches, swapped
}

func (q *Query) longMatches(other []rune, reach int) (matches, swapped int) {
	q.scratch = appendZeros(q.scratch[:0], q.words)
	for at, r := range other {
		from, to := max(at-reach, 0), min(at+reach, len(q.runes)-1)
		for word := from / 64; from <= to && word <= to/64; word++ {
			window := ^uint64(0) << max(from-64*word, 0) & (^uint64(0) >> max(64*word+63-to, 0))
			if free := q.places[q.row(r)*q.words+word] & window &^ q.scratch[word]; free != 0 {
				q.scratch[word] |= free & -free
				q.scratch = append(q.scratch, uint64(r))
				break
			}
		}
	}
	theirs := q.scratch[q.words:]
	for word, mine := range q.scratch[:q.words] {
		for ; mine != 0; mine, matches = mine&(mine-1), matches+1 {
			if uint64(q.runes[64*word+bits.TrailingZeros64(mine)]) != theirs[matches] {
				swapped++
			}
		}
	}
	return matches, swapped
}
