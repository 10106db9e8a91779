package column

import (
	"bytes"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/format/parquet/loops"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// sampledFrom is the number of values from which a sample is tried before all of them.
const sampledFrom = 4096

// index returns v with a dictionary of its distinct values, in order of first
// appearance, unless there are more than limit. No other value is in the
// dictionary: one that a join filtered out must not reach the file.
func index(a *mem.Arena, v Values, limit int) (Values, bool) {
	if v.Dictionary == nil {
		if !looksRepetitive(a, v) {
			return v, false
		}
		return distinct(a, v, limit)
	}
	used := usedEntries(a, v)
	entries := v.Dictionary.Take(a, used)
	if len(used) > limit && !looksRepetitive(a, entries) {
		return v, false
	}
	entries, ok := distinct(a, entries, limit)
	if !ok {
		return v, false
	}
	if entries.Dictionary.Len() == v.Dictionary.Len() {
		return v, true
	}
	places := mem.Make[uint32](a, v.Dictionary.Len())
	for i, entry := range used {
		places[entry] = entries.Indexes[i]
	}
	return Values{Dictionary: entries.Dictionary, Indexes: gather32(a, places, v.Indexes, 0)}, true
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
	v = v.Indexed(a)
	entries, ok := distinct(a, *v.Dictionary, v.Dictionary.Len())
	if !ok {
		return v
	}
	return entries.Take(a, v.Indexes)
}

// looksRepetitive estimates whether at most two fifths of the values are
// distinct. Drawing s times from d equally common values gives about s²/2d
// repeats, so 8√n draws from n give 32 if all differ and 80 at two fifths.
func looksRepetitive(a *mem.Arena, v Values) bool {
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
	_, ok := distinct(a, v.Take(a, draws), len(draws)-72)
	return ok
}

// distinct indexes plain values. It gives up beyond limit, and when two long strings share a hash.
func distinct(a *mem.Arena, v Values, limit int) (Values, bool) {
	var indexes, firsts []uint32
	var hashed bool
	switch {
	case len(v.Narrow) > 0:
		indexes, firsts = number(a, v.Narrow, limit)
	case len(v.Wide) > 0:
		indexes, firsts = number(a, v.Wide, limit)
	default:
		var keys []uint64
		keys, hashed = textKeys(a, v.Text)
		indexes, firsts = number(a, keys, limit)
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

// number gives equal keys the same index, and returns the row where each index
// first occurs. It stops once there are more than limit.
func number[T uint32 | uint64](a *mem.Arena, keys []T, limit int) (indexes, firsts []uint32) {
	most := min(limit+1, len(keys))
	indexes, firsts = mem.Make[uint32](a, len(keys)), mem.Make[uint32](a, most)[:0]
	seen := mem.Make[T](a, most)[:0]
	seed := rand.Uint64()
	var slots []uint32 // an index plus one
	for row := 0; row < len(keys) && len(seen) <= limit; {
		// The table stays nearly empty, since a second probe is a mispredicted branch.
		const sparseness, growth = 8, 16
		room := min(max(growth*len(seen), 1024), most)
		slots = mem.Zeroed[uint32](a, 1<<bits.Len(uint(sparseness*room-1)))
		mask := uint64(len(slots) - 1)
		for i, key := range seen {
			slot := mix(uint64(key), seed) & mask
			for slots[slot] != 0 {
				slot = (slot + 1) & mask
			}
			slots[slot] = uint32(i + 1)
		}
		for ; row < len(keys) && len(seen) < room; row++ {
			key := keys[row]
			slot := mix(uint64(key), seed) & mask
			for slots[slot] != 0 && seen[slots[slot]-1] != key {
				slot = (slot + 1) & mask
			}
			if slots[slot] == 0 {
				seen, firsts = append(seen, key), append(firsts, uint32(row))
				slots[slot] = uint32(len(seen))
			}
			indexes[row] = slots[slot] - 1
		}
	}
	return indexes, firsts
}

func mix(key, seed uint64) uint64 {
	high, low := bits.Mul64(key^seed, 0x9e3779b97f4a7c15)
	return high ^ low
}
