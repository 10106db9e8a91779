package similarity

import "math/bits"

// Levenshtein returns how many code points must be added, dropped or replaced to turn q into text.
func (q *Query) Levenshtein(text []byte) int {
	q.other = decode(q.other[:0], text)
	return q.levenshtein(q.other)
}

// levenshtein is Myers's bit-vector algorithm. Neighbouring cells in a column of
// the usual table differ by at most 1, so a column is two sets of bits: where it
// rises and where it falls. A few word operations give the next column.
func (q *Query) levenshtein(other []rune) int {
	if q.words != 1 {
		return q.longLevenshtein(other)
	}
	rises, falls := ^uint64(0), uint64(0)
	for _, r := range other {
		rises, falls, _, _ = advance(q.places[q.row(r)], rises, falls, 1, 0)
	}
	return len(other) + height(rises, falls, len(q.runes))
}

// advance moves 64 cells one column on. up and down say, in and out, whether the cell above and the last cell grew or shrank.
func advance(equal, rises, falls, up, down uint64) (_, _, _, _ uint64) {
	vertical := equal | falls
	equal |= down
	horizontal := (equal&rises + rises) ^ rises | equal
	grew, shrank := falls|^(horizontal|rises), rises&horizontal
	up, down = grew<<1|up, shrank<<1|down
	return down | ^(vertical | up), up & vertical, grew >> 63, shrank >> 63
}

// height returns by how much a column rises over its first cells, of which there are 1 to 64.
func height(rises, falls uint64, cells int) int {
	return bits.OnesCount64(rises<<(64-cells)) - bits.OnesCount64(falls<<(64-cells))
}

func (q *Query) longLevenshtein(other []rune) int {
	q.scratch = appendZeros(q.scratch[:0], 2*q.words)
	rises, falls := q.scratch[:q.words], q.scratch[q.words:]
	for word := range rises {
		rises[word] = ^uint64(0)
	}
	for _, r := range other {
		up, down := uint64(1), uint64(0)
		for word, equal := range q.places[q.row(r)*q.words:][:q.words] {
			rises[word], falls[word], up, down = advance(equal, rises[word], falls[word], up, down)
		}
	}
	distance := len(other)
	for word := range rises {
		distance += height(rises[word], falls[word], min(64, len(q.runes)-64*word))
	}
	return distance
}
