package column

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/format/parquet/loops"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// sampledFrom is the number of values from which a sample is tried before all of them.
const sampledFrom = 4096

// index returns v with a dictionary, unless that would have more than limit entries.
// No other value is in the dictionary: one that a join filtered out must not reach the file.
func index(a *mem.Arena, v Values, limit int) (Values, bool) {
	if v.Dictionary == nil {
		// Hashing every value is slow, so it takes a clear gain.
		if limit = min(limit, v.Len()/2); !seemsWithin(a, v, limit-limit/5) {
			return v, false
		}
		return distinct(a, v, limit, false)
	}
	if v.Dictionary.Len() > limit && !seemsWithin(a, v, limit) {
		return v, false
	}
	used := usedEntries(a, v)
	entries, ok := mergeEntries(a, v.Dictionary.Take(a, used), limit)
	if !ok || entries.Dictionary.Len() == v.Dictionary.Len() {
		return v, ok
	}
	places := mem.Make[uint32](a, v.Dictionary.Len())
	for i, entry := range used {
		places[entry] = entries.Indexes[i]
	}
	return Values{Dictionary: entries.Dictionary, Indexes: gather32(a, places, v.Indexes, 0)}, true
}

// mergeEntries indexes the entries of a dictionary. A few equal numbers may stay
// apart. Equal texts may not: Arrow merges them, and then misreads the indexes.
func mergeEntries(a *mem.Arena, entries Values, limit int) (Values, bool) {
	switch n := entries.Len(); {
	case seemsWithin(a, entries, min(limit, n/2)):
		return distinct(a, entries, limit, false)
	case n > limit:
		return entries, false
	case entries.Text.Len() > 0:
		return distinct(a, entries, limit, true)
	}
	return entries.indexed(a), true
}

// usedEntries lists the entries of the dictionary that some index picks.
func usedEntries(a *mem.Arena, v Values) []uint32 {
	marks := mem.Zeroed[uint8](a, v.Dictionary.Len())
	// A small dictionary is all marked long before the indexes run out.
	for indexes := range slices.Chunk(v.Indexes, 4*len(marks)+256) {
		for _, i := range indexes {
			marks[i] = 1
		}
		if bytes.IndexByte(marks, 0) < 0 {
			break
		}
	}
	return Marked(a, marks)
}

// Marked lists the positions of the ones among marks, which are 0 or 1.
func Marked(a *mem.Arena, marks []uint8) []uint32 {
	rows, n := mem.Make[uint32](a, len(marks)), 0
	for i, mark := range marks {
		rows[n] = uint32(i)
		n += int(mark)
	}
	return rows[:n]
}

// Categories returns v with a dictionary that has no repeats, and keeps its order and unused values.
func (v Values) Categories(a *mem.Arena) Values {
	v = v.indexed(a)
	entries, ok := distinct(a, *v.Dictionary, v.Dictionary.Len(), false)
	if !ok {
		return v
	}
	return entries.Take(a, v.Indexes)
}

// seemsWithin estimates whether at most limit of the values are distinct. Drawing s
// times from d equally common values gives d(1 - e^(-s/d)) of them, so 8√n
// draws from n have 32 repeats if all differ, and 64 if half do.
func seemsWithin(a *mem.Arena, v Values, limit int) bool {
	n := v.Len()
	if n < sampledFrom {
		return true
	}
	// The seed is fixed so that the same rows always give the same file.
	random := rand.NewPCG(1, 2)
	draws := mem.Make[uint32](a, int(8*math.Sqrt(float64(n))))
	for i := range draws {
		draws[i] = uint32(random.Uint64() >> 32 * uint64(n) >> 32)
	}
	expected := -float64(limit) * math.Expm1(-float64(len(draws))/float64(limit))
	_, ok := distinct(a, v.Take(a, draws).Plain(a), int(expected)+1, true)
	return ok
}

// distinct indexes plain values in order of first appearance.
// It gives up beyond limit, and when two long strings share a hash.
func distinct(a *mem.Arena, v Values, limit int, mostlyNew bool) (Values, bool) {
	var indexes, firsts []uint32
	var hashed bool
	switch {
	case len(v.Narrow) > 0:
		indexes, firsts = number(a, v.Narrow, limit, mostlyNew)
	case len(v.Wide) > 0:
		indexes, firsts = number(a, v.Wide, limit, mostlyNew)
	default:
		var keys []uint64
		keys, hashed = textKeys(a, v.Text)
		indexes, firsts = number(a, keys, limit, mostlyNew)
	}
	if len(firsts) > limit {
		return v, false
	}
	dictionary := v.Take(a, firsts)
	if hashed {
		for row, i := range indexes {
			if first := dictionary.Text.Spans[i]; first != v.Text.Spans[row] && !bytes.Equal(first.In(v.Text.Data), v.Text.At(row)) {
				return v, false
			}
		}
	}
	return Values{Dictionary: &dictionary, Indexes: indexes}, true
}

// textKeys returns a word for each cell: its bytes and length if they fit, or else a hash.
func textKeys(a *mem.Arena, text vector.Text) (keys []uint64, hashed bool) {
	keys = mem.Make[uint64](a, text.Len())[:text.Len()]
	loops.FirstWords(keys, text.Data, text.Spans)
	for i, span := range text.Spans {
		if length := span.Len(); length < 8 {
			keys[i] |= uint64(length)
		} else {
			keys[i], hashed = xxh3.Hash(span.In(text.Data))|8, true
		}
	}
	return keys, hashed
}
