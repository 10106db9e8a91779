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
