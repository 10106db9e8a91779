package convert

import (
	"math/bits"

	"github.com/tenon/tenon/internal/format/parquet/loops"
	"github.com/tenon/tenon/internal/format/parquet/schema"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// A vector up to shortSource times as long as the rows taken from it serves as their dictionary.
	shortSource = 2
	// Rows that are spread over more than widestSpread times their number are not searched for repeats.
	widestSpread = 16
)

// Repeats finds out from row numbers alone which cells a join has repeated, so
// that they need not be hashed. Columns from one side share the answer.
type Repeats struct {
	// Arena must last as long as the batch.
	Arena *mem.Arena

	rows []uint32
	// distinct is nil if rows has few repeats, and otherwise each of rows is distinct[places[i]].
	distinct, places []uint32
}

// Shorten returns v taken from a vector that has each of its rows once, if v takes many of a long
// vector's rows again and again. The selection must last as long as the batch.
func (r *Repeats) Shorten(a *mem.Arena, node *schema.Node, v vector.Taken) vector.Taken {
	if v.Increasing || v.From.Len() <= shortSource*v.Len() || !node.IsLeaf() || node.Type.Categorical {
		return v
	}
	if len(r.rows) != v.Len() || &r.rows[0] != &v.Rows[0] {
		r.find(v.Rows)
	}
	if r.distinct == nil {
		return v
	}
	cells := unwrap(a, vector.Taken{From: v.From, Selection: vector.Selection{Rows: r.distinct}})
	if vector.IsText(node.Shape) {
		cells = vector.ToText(a, cells)
	} else {
		cells = vector.Array{Array: vector.ToArrow(a, cells, node.Shape)}
	}
	return vector.Taken{From: cells, Selection: vector.Selection{Rows: r.places, Padded: v.Padded}}
}

func (r *Repeats) find(rows []uint32) {
	r.rows, r.distinct = rows, nil
	// NoRow is the greatest row without a sign and the least with one.
	least, _ := loops.Extremes(rows, 0)
	_, greatest := loops.Extremes(rows, 1<<31)
	if least == vector.NoRow || int64(greatest-least) > widestSpread*int64(len(rows)) {
		return
	}
	// The last word takes NoRow.
	words := mem.Zeroed[uint64](r.Arena, kernel.Words(int(greatest-least)+1)+1)
	last := uint32(len(words) - 1)
	for _, row := range rows {
		words[min((row-least)/64, last)] |= 1 << ((row - least) % 64)
	}
	before, count := mem.Make[uint32](r.Arena, len(words)), 0
	for i, word := range words[:last] {
		before[i] = uint32(count)
		count += bits.OnesCount64(word)
	}
	if count > len(rows)-len(rows)/3 {
		return
	}
	words[last], before[last] = 0, vector.NoRow
	r.distinct, r.places = setBits(r.Arena, words, least, count), mem.Make[uint32](r.Arena, len(rows))
	places := r.places[:len(rows)]
	for i, row := range rows {
		at := min((row-least)/64, last)
		places[i] = before[at] + uint32(bits.OnesCount64(words[at]&(1<<((row-least)%64)-1)))
	}
}

func setBits(a *mem.Arena, words []uint64, first uint32, count int) []uint32 {
	rows := mem.Make[uint32](a, count)[:0]
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			rows = append(rows, first+uint32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return rows
}
