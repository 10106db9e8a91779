package eval

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// FloatKey returns a word that orders as f does, with -0.0 equal to 0.0 and NaN equal to itself and above all else.
func FloatKey(f float64) int64 {
	word := int64(math.Float64bits(f))
	size, sign := word&math.MaxInt64, word>>63
	if size > 0x7ff<<52 {
		return math.MaxInt64
	}
	return size ^ sign - sign
}

func floatKeys(a *mem.Arena, floats []float64) []int64 {
	keys := mem.Make[int64](a, len(floats))
	for row, f := range floats {
		keys[row] = FloatKey(f)
	}
	return keys
}

// A rounding says how an exact number meets a float. One that was written as
// text stands for the nearest float, so that 0.1 is the double written 0.1, as
// long as it is below this bound, under which no whole number is rounded.
type rounding float64

const (
	noRounding     rounding = 0
	singleRounding rounding = 1 << 24
	doubleRounding rounding = 1 << 53
)

func roundingOf(x, y Type) rounding {
	if x.Kind == Double {
		x, y = y, x
	}
	switch {
	case x.Kind == Decimal && x.origin == typed:
		return noRounding
	case y.IsSingle():
		return singleRounding
	}
	return doubleRounding
}

// nearest returns the float nearest to an exact number, and how the number compares with it.
func (r rounding) nearest(v *Values, row int) (float64, int) {
	f := r.round(v.Float(row))
	return f, r.compareNear(v, row, f)
}

func (r rounding) round(f float64) float64 {
	if r == singleRounding && math.Abs(f) < float64(r) {
		return float64(float32(f))
	}
	return f
}

func (r rounding) compareNear(v *Values, row int, nearest float64) int {
	if math.Abs(nearest) < float64(r) {
		return 0
	}
	return v.number(row).CompareFloat(nearest)
}

// Compare returns -1, 0 or 1 as row i of x is less than, equal to or greater
// than row j of y. Both have a value, and both are of one type.
func Compare(x *Values, i int, y *Values, j int) int { return noRounding.compare(x, i, y, j) }

func (r rounding) compare(x *Values, i int, y *Values, j int) int {
	switch {
	case x.form == narrow && y.form == narrow && x.scale == y.scale:
		return cmp.Compare(x.ints[i], y.ints[j])
	case x.form == spans:
		return bytes.Compare(x.text.At(i), y.text.At(j))
	case x.form == floating && y.form == floating:
		return cmp.Compare(FloatKey(x.floats[i]), FloatKey(y.floats[j]))
	case x.form == floating:
		return -r.compare(y, j, x, i)
	case y.form == floating:
		nearest := r.round(x.Float(i))
		if order := cmp.Compare(FloatKey(nearest), FloatKey(y.floats[j])); order != 0 {
			return order
		}
		return r.compareNear(x, i, nearest)
	}
	return x.number(i).Compare(y.number(j))
}

// comparableInts returns words that compare row by row as the operands of n do.
func comparableInts(a *mem.Arena, n *Node, x, y Values, states []state) (xs, ys []int64) {
	if scale := max(x.scale, y.scale); x.form == narrow && y.form == narrow && x.rescale(a, scale) && y.rescale(a, scale) {
		return x.ints, y.ints
	}
	if x.form == floating && y.form == floating {
		return floatKeys(a, x.floats), floatKeys(a, y.floats)
	}
	xs, ys = mem.Zeroed[int64](a, x.rows), mem.Zeroed[int64](a, x.rows)
	if x.form == spans && (n.Op == Equal || n.Op == NotEqual || n.Op == Same) {
		for row := range xs {
			xs[row] = int64(kernel.Bit(!bytes.Equal(x.text.At(row), y.text.At(row))))
		}
		return xs, ys
	}
	r := roundingOf(n.Args[0].Type, n.Args[1].Type)
	for row := range xs {
		if states == nil || states[row] == present {
			xs[row] = int64(r.compare(&x, row, &y, row))
		}
	}
	return xs, ys
}

func compare(f *frame, n *Node, args []Values) (Values, error) {
	out := intValues(mem.Make[int64](f.a, f.rows), 0, union(f.a, args...))
	xs, ys := comparableInts(f.a, n, args[0], args[1], out.states)
	if n.Op == Greater || n.Op == LessOrEqual {
		xs, ys = ys, xs
	}
	inverted := int64(kernel.Bit(n.Op == NotEqual || n.Op == LessOrEqual || n.Op == GreaterOrEqual))
	verdicts, ys := out.ints[:len(xs)], ys[:len(xs)]
	if Less <= n.Op && n.Op <= GreaterOrEqual {
		for row, x := range xs {
			verdicts[row] = int64(kernel.Bit(x < ys[row])) ^ inverted
		}
		return out, nil
	}
	for row, x := range xs {
		verdicts[row] = int64(kernel.Bit(x == ys[row])) ^ inverted
	}
	switch {
	case n.Op == Same:
		for row, s := range out.states {
			if s != present {
				verdicts[row] = int64(kernel.Bit(args[0].state(row) == missing && args[1].state(row) == missing))
			}
		}
		out.states = nil
	case n.Args[0].Type.lenient, n.Args[1].Type.lenient:
		out.settleUnequal(f.a, inverted)
	}
	return out, nil
}

// settleUnequal gives a verdict to the rows of a test whose operand was unequal.
func (v *Values) settleUnequal(a *mem.Arena, verdict int64) {
	v.states = ownUnion(a, *v)
	for row, s := range v.states {
		if s == unequal {
			v.ints[row], v.states[row] = verdict, present
		}
	}
}

// oneOf returns the routine that looks its operand up among constants of the given type, none of them missing.
func oneOf(a *mem.Arena, t Type, constants []Values) routine {
	slices.SortFunc(constants, func(x, y Values) int { return Compare(&x, 0, &y, 0) })
	all := Concat(a, constants...)
	sorted := all.lasting()
	return func(f *frame, n *Node, args []Values) (Values, error) {
		v, r := &args[0], roundingOf(n.Args[0].Type, t)
		out := intValues(mem.Zeroed[int64](f.a, f.rows), 0, v.states)
		for row := range out.ints {
			if v.Has(row) {
				_, found := sort.Find(sorted.rows, func(i int) int { return r.compare(v, row, &sorted, i) })
				out.ints[row] = int64(kernel.Bit(found))
			}
		}
		out.settleUnequal(f.a, 0)
		return out, nil
	}
}

// extreme returns the routine of least, for -1, and greatest, for 1.
func extreme(sign int) routine {
	return func(f *frame, _ *Node, args []Values) (Values, error) {
		all, best := Concat(f.a, args...), mem.Make[uint32](f.a, f.rows)
		for row := range best {
			at := row
			for other := row + f.rows; other < all.rows; other += f.rows {
				if all.Has(other) && (!all.Has(at) || Compare(&all, other, &all, at) == sign) {
					at = other
				}
			}
			best[row] = uint32(at)
		}
		return all.Take(f.a, best), nil
	}
}
