package similarity

import (
	"cmp"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A Metric is a distance between texts.
type Metric uint8

const (
	// Levenshtein is the edit distance.
	Levenshtein Metric = iota
	// JaroWinkler is 1 less the similarity.
	JaroWinkler
)

// A signature has a bit for each code point of a text, and further bits for its
// repeats. Whatever two texts have in common sets the same bits in both, so
// each bit that only one has is a code point without a partner.
type signature [2]uint64

func signatureOf(runes []rune) (s signature) {
	var seen [32]uint8
	for _, r := range runes {
		// Letters get a class each, in either case, and a class has four bits.
		class := (uint32(r) + uint32(r)>>7) % 32
		bit := class*4 + uint32(min(seen[class], 3))
		seen[class] = min(seen[class]+1, 4)
		s[bit/64] |= 1 << (bit % 64)
	}
	return s
}

// lacks counts the bits of other that s does not have.
func (s signature) lacks(other signature) int {
	return bits.OnesCount64(other[0]&^s[0]) + bits.OnesCount64(other[1]&^s[1])
}

// headOf packs a byte of each code point that counts towards Winkler's bonus, the first lowest.
func headOf(runes []rune) (head uint32) {
	for i, r := range runes[:min(len(runes), bonusPlaces)] {
		head |= uint32(byte(r)) << (8 * i)
	}
	return head
}

// A band is the entries from start up to end, whose texts have one length.
type band struct{ length, start, end int }

// An Index holds distinct texts in order of length, with what it takes to rule most of
// them out unread. It is safe for concurrent use.
type Index struct {
	metric Metric
	text   vector.Text
	bands  []band

	repeats
	// firsts has, for each entry, the position in repeats of its first row.
	firsts     []uint32
	lengths    []uint32
	signatures []signature
	heads      []uint32
	segments   *segments
}

// NewIndex indexes the given rows of text, which are in order, less those that are missing. It keeps both, and memory of a.
func NewIndex(a *mem.Arena, metric Metric, text vector.Text, rows []uint32) *Index {
	var runes []rune
	order := mem.Make[uint64](a, len(rows))[:0]
	same, firsts := findRepeats(a, text, rows)
	for _, first := range firsts {
		order = append(order, uint64(utf8.RuneCount(text.At(int(rows[first]))))<<32|uint64(first))
	}
	slices.Sort(order)
	x := &Index{metric: metric, text: text, repeats: same, signatures: mem.Make[signature](a, len(order))}
	x.firsts, x.lengths, x.heads = mem.Make[uint32](a, len(order)), mem.Make[uint32](a, len(order)), mem.Make[uint32](a, len(order))
	if metric == Levenshtein && len(order) >= fewestForSegments {
		x.segments = newSegments(a, len(order))
	}
	for entry, packed := range order {
		x.firsts[entry], x.lengths[entry] = uint32(packed), uint32(packed>>32)
		runes = decode(runes[:0], x.textAt(x.firsts[entry]))
		x.signatures[entry], x.heads[entry] = signatureOf(runes), headOf(runes)
		if entry == 0 || x.lengths[entry-1] != x.lengths[entry] {
			x.bands = append(x.bands, band{length: len(runes), start: entry})
		}
		x.bands[len(x.bands)-1].end = entry + 1
		if x.segments != nil {
			x.segments.add(entry, runes)
		}
	}
	if x.segments != nil {
		x.segments.finish(a)
	}
	return x
}

func (x *Index) textAt(position uint32) []byte { return x.text.At(int(x.rows[position])) }

// bandFrom returns the first band whose texts have at least the given length.
func (x *Index) bandFrom(length int) int {
	at, _ := slices.BinarySearchFunc(x.bands, length, func(b band, length int) int { return cmp.Compare(b.length, length) })
	return at
}
