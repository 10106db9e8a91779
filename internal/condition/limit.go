package condition

import (
	"math"
	"slices"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

// A limit says that a right sum is at most a left one (high), or at least.
type limit struct {
	// Each has one positive summand, unless the limit is rounded.
	left, right  []summand
	high, strict bool
	// rounded sums are added up in doubles, with room for any rounding, so their pairs must be checked again.
	rounded bool
	// open says that a missing value sets no limit. Otherwise it matches nothing.
	open bool
}

// isOn reports whether the limit is on one right value, n.
func (l limit) isOn(n *eval.Node) bool {
	return len(l.right) == 1 && !l.open && l.right[0].node.Equals(n)
}

// stored returns the limit with terms for its summands.
func (l limit) stored(terms *eval.Terms) limit {
	l.left, l.right = slices.Clone(l.left), slices.Clone(l.right)
	for _, sum := range [2][]summand{l.left, l.right} {
		for i := range sum {
			sum[i].node = terms.Add(sum[i].node)
		}
	}
	return l
}

// loosest returns the key with which a row of one side meets the limit whatever the other side has.
func (l limit) loosest(side table.Side) int64 {
	if l.high == (side == table.Left) {
		return math.MaxInt64
	}
	return math.MinInt64
}

// A fitted limit has keys for the right rows.
type fitted struct {
	limit
	order *eval.Order
	keys  eval.Keys
	// column says which of a batch's keys the limit narrows.
	column int
}

func (l limit) fit(r *rightRows) fitted {
	f, a := fitted{limit: l}, mem.NewArena(r.pool)
	if l.rounded {
		f.keys.Words = l.roundedKeys(a, table.Right, l.right, r.terms)
		return f
	}
	values := &r.terms[l.right[0].node.Index]
	if f.order, f.keys = eval.NewOrder(a, l.left[0].node, l.right[0].node, *values); l.open && !values.HasAll() {
		f.keys = eval.Keys{Words: l.opened(a, table.Right, f.keys.Words, values)}
	}
	return f
}

func (l limit) opened(a *mem.Arena, side table.Side, keys []int64, values *eval.Values) []int64 {
	keys = mem.Copy(a, keys)
	for row := range keys {
		if !values.Has(row) {
			keys[row] = l.loosest(side)
		}
	}
	return keys
}

// leftKeys returns the inclusive bound that each left row sets, and whether
// that says just what the limit does. A row that can match nothing loses its group.
func (f fitted) leftKeys(a *mem.Arena, terms []eval.Values, groups []uint32) (keys []int64, exact bool) {
	if !f.open {
		for _, part := range f.left {
			dropMissing(groups, &terms[part.node.Index])
		}
	}
	if f.rounded {
		return f.roundedKeys(a, table.Left, f.left, terms), false
	}
	values := &terms[f.left[0].node.Index]
	found := f.order.Keys(a, *values)
	switch exact = found.Exact && f.keys.Exact; {
	case f.open && !values.HasAll():
		return f.opened(a, table.Left, found.Words, values), false
	case !exact || !f.strict:
		return found.Words, exact
	}
	keys, step, impossible := mem.Make[int64](a, len(groups)), int64(1), ^f.loosest(table.Left)
	if f.high {
		step = -1
	}
	for row, key := range found.Words {
		if keys[row] = key + step; key == impossible {
			groups[row] = hashindex.NoGroup
		}
	}
	return keys, true
}

func dropMissing(groups []uint32, values *eval.Values) {
	if values.HasAll() {
		return
	}
	for row := range groups {
		if !values.Has(row) {
			groups[row] = hashindex.NoGroup
		}
	}
}

// roundedKeys adds up one side's sum, and moves it the loose way by more than any order of adding can round off.
func (l limit) roundedKeys(a *mem.Arena, side table.Side, sum []summand, terms []eval.Values) []int64 {
	keys, loosest := mem.Make[int64](a, terms[sum[0].node.Index].Len()), l.loosest(side)
	if side == table.Right && len(sum) == 1 {
		// A lone right value keeps its key, so both ends of a band are on one axis. The left's room covers both sides.
		values := &terms[sum[0].node.Index]
		for row := range keys {
			x := sum[0].float(terms, row)
			if keys[row] = eval.FloatKey(x); sum[0].greater && math.IsNaN(x) || l.open && !values.Has(row) {
				keys[row] = loosest
			}
		}
		return keys
	}
	room := math.Copysign(float64(len(l.left)+len(l.right))*0x1p-48, float64(loosest))
	for row := range keys {
		total, size := 0.0, 0.0
		for _, part := range sum {
			x := part.float(terms, row)
			if l.open && !terms[part.node.Index].Has(row) {
				x = math.NaN()
			}
			total, size = total+x, size+math.Abs(x)
		}
		if keys[row] = loosest; size < math.MaxFloat64/2 {
			keys[row] = eval.FloatKey(total + (size+0x1p-750)*room)
		}
	}
	return keys
}

// floatOfKey undoes eval.FloatKey.
func floatOfKey(key int64) float64 {
	return math.Copysign(math.Float64frombits(uint64(max(key, -key))), float64(key))
}

func floatKeys(keys []int64, values *eval.Values) []int64 {
	for row := range keys {
		keys[row] = eval.FloatKey(values.Float(row))
	}
	return keys
}
