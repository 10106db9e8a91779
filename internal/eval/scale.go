package eval

import (
	"math"

	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/mem"
)

// unify gives exact numbers one form and scale, in place.
func unify(a *mem.Arena, parts []Values) {
	scale, fits := 0, true
	for _, part := range parts {
		if part.form > wide {
			return
		}
		scale, fits = max(scale, part.scale), fits && part.form == narrow
	}
	for i := 0; fits && i < len(parts); i++ {
		fits = parts[i].rescale(a, scale)
	}
	for i := 0; !fits && i < len(parts); i++ {
		parts[i].widen(a)
	}
}

// rescale raises the scale of narrow values, if they all fit.
func (v *Values) rescale(a *mem.Arena, scale int) bool {
	if scale == v.scale {
		return true
	}
	factor := int64(exact.Pow10[scale-v.scale])
	limit, ints := math.MaxInt64/factor, mem.Make[int64](a, v.rows)
	for row, n := range v.ints {
		if uint64(n+limit) > uint64(2*limit) && v.Has(row) {
			return false
		}
		ints[row] = n * factor
	}
	v.ints, v.scale = ints, scale
	return true
}

func (v *Values) widen(a *mem.Arena) {
	if v.form == narrow {
		numbers := mem.Make[exact.Number](a, v.rows)
		for row := range numbers {
			numbers[row] = v.number(row)
		}
		*v = numberValues(numbers, v.states)
	}
}

// at returns exact numbers as int64s of the given scale, or the first row that is not one. Otherwise the row is -1.
func (v *Values) at(a *mem.Arena, scale int) (_ []int64, misfit int) {
	if out := *v; v.form == narrow && v.scale <= scale && out.rescale(a, scale) {
		return out.ints, -1
	}
	ints := mem.Make[int64](a, v.rows)
	for row := range ints {
		var equal bool
		if ints[row], equal = v.number(row).Floor(scale); !equal && v.Has(row) {
			return nil, row
		}
	}
	return ints, -1
}

// narrowed returns wide values in the narrow form, if they fit it.
func (v *Values) narrowed(a *mem.Arena) Values {
	for scale := 0; scale <= maxScale; {
		ints, misfit := v.at(a, scale)
		if misfit < 0 {
			return intValues(ints, scale, v.states)
		}
		needed := v.numbers[misfit].Scale()
		if needed <= scale {
			break
		}
		scale = needed
	}
	return *v
}
