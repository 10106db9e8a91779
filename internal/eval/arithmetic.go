package eval

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

var tooManyDigits = fmt.Sprintf("has more than %d digits, or is over %d places from the point", exact.MaxDigits, exact.MaxExponent)

// calculate computes Add, Subtract, Multiply and Modulo on exact numbers: in
// int64s and, if any row overflows them, again in the wide form.
func calculate(f *frame, n *Node, args []Values) (Values, error) {
	if n.Op != Multiply {
		unify(f.a, args)
	}
	x, y := &args[0], &args[1]
	out := Values{rows: f.rows, scale: x.scale, states: union(f.a, args...)}
	switch n.Op {
	case Multiply:
		out.scale += y.scale
	case Modulo:
		out.states = ownUnion(f.a, out)
		for row := range f.rows {
			if y.number(row).Sign() == 0 {
				out.mark(f.a, row, missing)
			}
		}
	}
	if x.form == narrow && y.form == narrow && out.scale <= maxScale {
		if out.ints = mem.Make[int64](f.a, f.rows); calculateInts(n.Op, out.ints, x.ints, y.ints) {
			return out, nil
		}
	}
	operation := [...]func(x, y exact.Number) (exact.Number, bool){
		Add: exact.Number.Add, Subtract: exact.Number.Subtract, Multiply: exact.Number.Multiply, Modulo: exact.Number.Modulo,
	}[n.Op]
	return f.eachNumber(n, out.states, func(row int) (exact.Number, bool) { return operation(x.number(row), y.number(row)) })
}

// calculateInts reports whether no row overflowed.
func calculateInts(op Op, out, xs, ys []int64) bool {
	var overflow int64 // in its sign
	out, ys = out[:len(xs)], ys[:len(xs)]
	switch op {
	case Add:
		for row, x := range xs {
			sum := x + ys[row]
			out[row], overflow = sum, overflow|(x^sum)&(ys[row]^sum)
		}
	case Subtract:
		for row, x := range xs {
			difference := x - ys[row]
			out[row], overflow = difference, overflow|(x^ys[row])&(x^difference)
		}
	case Multiply:
		for row, x := range xs {
			y := ys[row]
			high, low := bits.Mul64(uint64(x), uint64(y))
			out[row], overflow = int64(low), overflow|-int64(kernel.Bit(int64(high)-x>>63&y-y>>63&x != int64(low)>>63))
		}
	default:
		for row, x := range xs {
			out[row] = x % (ys[row] | int64(kernel.Bit(ys[row] == 0)))
		}
	}
	return overflow >= 0
}

// eachNumber computes the rows of n that are present, in the wide form.
func (f *frame) eachNumber(n *Node, states []state, compute func(row int) (exact.Number, bool)) (Values, error) {
	out := numberValues(mem.Zeroed[exact.Number](f.a, f.rows), states)
	for row := range out.numbers {
		if out.Has(row) {
			var ok bool
			if out.numbers[row], ok = compute(row); !ok {
				return Values{}, f.fail(n, row, "overflow: the result %s; cast an operand as double to have it rounded", tooManyDigits)
			}
		}
	}
	if n.Type.Kind != Integer {
		return out, nil
	}
	ints, misfit := out.at(f.a, 0)
	if misfit >= 0 {
		return Values{}, f.fail(n, misfit, "overflow: %s is beyond the range of integers; cast an operand as number", out.numbers[misfit])
	}
	return intValues(ints, 0, states), nil
}

// changeSign computes Negate and Abs.
func changeSign(f *frame, n *Node, args []Values) (Values, error) {
	v, always := &args[0], -int64(kernel.Bit(n.Op == Negate))
	switch v.form {
	case floating:
		floats := mem.Make[float64](f.a, f.rows)
		for row, x := range v.floats {
			if floats[row] = -x; n.Op == Abs {
				floats[row] = math.Abs(x)
			}
		}
		return floatValues(floats, v.states), nil
	case narrow:
		ints, overflow := mem.Make[int64](f.a, f.rows), int64(0)
		for row, x := range v.ints {
			flip := x>>63 | always
			ints[row] = x ^ flip - flip
			overflow |= x & ints[row]
		}
		if overflow >= 0 {
			return intValues(ints, v.scale, v.states), nil
		}
	}
	return f.eachNumber(n, v.states, func(row int) (exact.Number, bool) {
		if n.Op == Abs {
			return v.number(row).Abs(), true
		}
		return v.number(row).Negate(), true
	})
}

func calculateFloats(f *frame, n *Node, args []Values) (Values, error) {
	xs, ys := args[0].floats, args[1].floats
	out := floatValues(mem.Make[float64](f.a, f.rows), ownUnion(f.a, args...))
	for row, x := range xs {
		var result float64
		switch y := ys[row]; {
		case n.Op == Add:
			result = x + y
		case n.Op == Subtract:
			result = x - y
		case n.Op == Multiply:
			result = x * y
		case y == 0:
			out.mark(f.a, row, missing)
		case n.Op == Divide:
			result = x / y
		default:
			result = math.Mod(x, y)
		}
		out.floats[row] = result
		if math.Abs(result) > math.MaxFloat64 && !math.IsInf(x, 0) && !math.IsInf(ys[row], 0) && out.Has(row) {
			return Values{}, f.fail(n, row, beyondDoubles)
		}
	}
	return out, nil
}

const beyondDoubles = "overflow: the result is beyond the range of doubles"

func toFloats(f *frame, n *Node, args []Values) (Values, error) {
	v, floats := &args[0], mem.Make[float64](f.a, f.rows)
	for row := range floats {
		if floats[row] = v.Float(row); math.IsInf(floats[row], 0) && v.Has(row) {
			return Values{}, f.fail(n, row, beyondDoubles)
		}
	}
	return floatValues(floats, v.states), nil
}

// fromFloats takes a double for the decimal that it is written as.
func fromFloats(f *frame, n *Node, args []Values) (Values, error) {
	out := numberValues(mem.Make[exact.Number](f.a, f.rows), args[0].states)
	for row, x := range args[0].floats {
		var ok bool
		if out.numbers[row], ok = exact.Shortest(x); !ok && out.Has(row) {
			return Values{}, f.fail(n, row, "%v is not an exact number", x)
		}
	}
	return out.narrowed(f.a), nil
}

// round takes a number and a count of places. A double is rounded as it is written, so 2.675 becomes 2.68.
func round(f *frame, n *Node, args []Values) (Values, error) {
	v, states := &args[0], union(f.a, args...)
	places := func(row int) int { return int(min(max(args[1].ints[row], -2*exact.MaxExponent), 2*exact.MaxExponent)) }
	if v.form != floating {
		out, err := f.eachNumber(n, states, func(row int) (exact.Number, bool) { return v.number(row).Round(places(row)) })
		if err != nil || out.form == narrow {
			return out, err
		}
		return out.narrowed(f.a), nil
	}
	out := floatValues(mem.Copy(f.a, v.floats), states)
	for row, x := range v.floats {
		if places(row) == 0 {
			out.floats[row] = math.Round(x)
		} else if written, ok := exact.Shortest(x); ok && out.Has(row) {
			rounded, _ := written.Round(places(row))
			if out.floats[row] = rounded.Float(); math.IsInf(out.floats[row], 0) {
				return Values{}, f.fail(n, row, beyondDoubles)
			}
		}
	}
	return out, nil
}

// toIntegers takes exact numbers, and refuses those that are not whole.
func toIntegers(f *frame, n *Node, args []Values) (Values, error) {
	ints, misfit := args[0].at(f.a, 0)
	if misfit >= 0 {
		return Values{}, f.fail(n, misfit, "%s is not a whole number in the range of integers, as it must be here", args[0].number(misfit))
	}
	return intValues(ints, 0, args[0].states), nil
}
