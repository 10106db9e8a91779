package join

import (
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

// An ordinal is a row's place in the order of the result: its number, and for a right row a high bit.
type ordinal int64

const rightOrdinals ordinal = 1 << 62

func ordinalOf(side table.Side, row int) ordinal { return ordinal(side)*rightOrdinals + ordinal(row) }
func (o ordinal) row() int64                     { return int64(o &^ rightOrdinals) }
func (o ordinal) side() table.Side               { return table.Side(o / rightOrdinals) }

// numbered gives the rows what a spilled row needs to be put back in order, and named in a message.
func (r *rows) numbered(a *mem.Arena, first int) *rows {
	r.ordinals = mem.Make[ordinal](a, r.Rows)
	for row := range r.ordinals {
		r.ordinals[row] = ordinalOf(r.which, first+row)
	}
	if r.guard.namesRows(r.which) {
		r.places = mem.Make[packedPlace](a, r.Rows)
		r.guard.places.packAll(r.places, r.Locate)
	}
	return r
}

// order places a row among all of its side if it was spilled, and otherwise among those of its batch.
func (r *rows) order(row uint32) ordinal {
	if r.ordinals == nil {
		return ordinal(row)
	}
	return r.ordinals[row]
}
