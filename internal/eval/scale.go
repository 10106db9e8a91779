package eval

import (
	"math"
	"math/bits"

	"github.com/tenon/tenon/internal/eval/digits"
	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/value"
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
	factor := int64(value.Pow10[scale-v.scale])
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

// mixed is numbers on their way in, each with a scale of its own. A row whose
// scale is digits.Unread has 0 in ints, and any value that it has in long.
type mixed struct {
	ints   []int64
	scales []uint8
	// seen has a bit for each scale, modulo 32.
	seen uint32
	long []exact.Number
}

func newMixed(a *mem.Arena, rows int) mixed {
	return mixed{ints: mem.Make[int64](a, rows), scales: mem.Make[uint8](a, rows)}
}

// set gives a value to a row whose scale is digits.Unread.
func (m *mixed) set(a *mem.Arena, row int, n exact.Number) {
	if m.long == nil {
		scale := n.Scale()
		if scaled, ok := n.Floor(scale); ok && scale <= maxScale {
			m.ints[row], m.scales[row], m.seen = scaled, uint8(scale), m.seen|1<<scale
			return
		}
		m.long = mem.Zeroed[exact.Number](a, len(m.ints))
	}
	m.long[row] = n
}

func (m *mixed) values(a *mem.Arena, states []state) Values {
	if m.long == nil {
		seen := m.seen &^ (1 << (digits.Unread % 32))
		scale := max(bits.Len32(seen)-1, 0)
		if seen&(seen-1) == 0 {
			return intValues(m.ints, scale, states)
		}
		if ints, ok := m.level(a, scale); ok {
			return intValues(ints, scale, states)
		}
		m.long = mem.Zeroed[exact.Number](a, len(m.ints))
	}
	for row, scale := range m.scales {
		if scale != digits.Unread {
			m.long[row] = exact.Scaled(m.ints[row], int(scale))
		}
	}
	return numberValues(m.long, states)
}

// level returns the ints at one scale, if they all fit it.
func (m *mixed) level(a *mem.Arena, scale int) ([]int64, bool) {
	var factors, limits [32]int64
	for own := range scale + 1 {
		factors[own] = int64(value.Pow10[scale-own])
		limits[own] = math.MaxInt64 / factors[own]
	}
	ints, scales := mem.Make[int64](a, len(m.ints))[:len(m.ints)], m.scales[:len(m.ints)]
	for row, n := range m.ints {
		own := scales[row] % 32
		if uint64(n+limits[own]) > uint64(2*limits[own]) {
			return nil, false
		}
		ints[row] = n * factors[own]
	}
	return ints, true
}
