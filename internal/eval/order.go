package eval

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/value"
)

// Keys are words that stand for values in an index. The key of a row that has no value means nothing.
type Keys struct {
	// Words may share memory with the values, and are not to be changed.
	Words []int64
	// Exact keys compare with other Exact keys just as their values do. Otherwise x < y
	// only implies key(x) <= key(y), and x = y that they are equal, so pairs need a recheck.
	Exact bool
}

// An Order gives keys to the two operands of a comparison. It is fitted to all
// the rows of the indexed one, and is then safe for concurrent use.
type Order struct {
	// form is that of the keys: ints of a scale, the first digits of wide numbers, doubles, or ranks in sorted.
	form     form
	scale    int
	rounding rounding
	sorted   Values
	// heads has the first bytes of each of sorted, which settle most comparisons without a visit to the text.
	heads []uint64
}

// NewOrder returns an order for the operands probing and indexed, and the keys of the latter's values.
func NewOrder(a *mem.Arena, probing, indexed *Node, values Values) (*Order, Keys) {
	o := &Order{form: values.form, scale: values.scale, rounding: roundingOf(probing.Type, indexed.Type)}
	switch {
	case values.form == spans:
		return o, o.rank(a, values)
	case probing.Type.Kind == Double:
		o.form = floating
	}
	return o, o.Keys(a, values)
}

// Keys returns the keys of values of either operand.
func (o *Order) Keys(a *mem.Arena, v Values) Keys {
	switch {
	case v.form == floating:
		return Keys{floatKeys(a, v.floats), true}
	case o.form == narrow && v.form == narrow && v.scale <= o.scale && v.rescale(a, o.scale):
		return Keys{v.ints, true}
	}
	keys := Keys{mem.Zeroed[int64](a, v.rows), true}
	for row := range keys.Words {
		if v.Has(row) {
			word, isExact := o.key(&v, row)
			keys.Words[row], keys.Exact = word, keys.Exact && isExact
		}
	}
	return keys
}

func (o *Order) key(v *Values, row int) (word int64, isExact bool) {
	switch {
	case o.form == spans:
		cell := v.text.At(row)
		head := kernel.FirstWord(cell)
		rank, found := sort.Find(o.sorted.rows, func(i int) int {
			if head != o.heads[i] {
				return cmp.Compare(head, o.heads[i])
			}
			return bytes.Compare(cell, o.sorted.text.At(i))
		})
		return 2*int64(rank) + int64(kernel.Bit(found)), true
	case o.form == floating:
		nearest, off := o.rounding.nearest(v, row)
		return FloatKey(nearest), off == 0
	case o.form == wide:
		return v.number(row).Key(), false
	case v.form == narrow && v.scale > o.scale:
		divisor := int64(value.Pow10[v.scale-o.scale])
		rest := v.ints[row] % divisor
		return v.ints[row]/divisor - int64(kernel.Bit(rest < 0)), rest == 0
	}
	return v.number(row).Floor(o.scale)
}

// rank gives the distinct texts the odd keys in order, which leaves the even ones for what lies between them.
func (o *Order) rank(a *mem.Arena, v Values) Keys {
	entries := mem.Make[[2]uint64](a, v.rows)[:0] // the first bytes, and the row
	for row := range v.rows {
		if v.Has(row) {
			entries = append(entries, [2]uint64{kernel.FirstWord(v.text.At(row)), uint64(row)})
		}
	}
	order := func(x, y [2]uint64) int {
		if x[0] != y[0] {
			return cmp.Compare(x[0], y[0])
		}
		return bytes.Compare(v.text.At(int(x[1])), v.text.At(int(y[1])))
	}
	slices.SortFunc(entries, order)
	keys, distinct := Keys{filled[int64](a, v.rows, math.MinInt64), true}, mem.Make[uint32](a, len(entries))[:0]
	o.heads = mem.Make[uint64](a, len(entries))[:0]
	for i, entry := range entries {
		if i == 0 || order(entries[i-1], entry) != 0 {
			distinct, o.heads = append(distinct, uint32(entry[1])), append(o.heads, entry[0])
		}
		keys.Words[entry[1]] = 2*int64(len(distinct)) - 1
	}
	o.sorted = v.Take(a, distinct)
	return keys
}
