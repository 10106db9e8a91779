package evaltest

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/syntax"
)

// A Value is nil if it is missing.
type Value interface{ isValue() }

// The types of Value.
type (
	// Bool is true or false.
	Bool bool
	// Double is a float.
	Double float64
	// Text is typed text.
	Text string
	// Untyped is text that is read as what it meets.
	Untyped string
	// Exact is an integer, a decimal or, in seconds, a time.
	Exact struct {
		*big.Rat
		// firm says that it comes from a decimal column, so it never stands for the nearest double.
		firm bool
	}
)

func (Bool) isValue()    {}
func (Double) isValue()  {}
func (Text) isValue()    {}
func (Untyped) isValue() {}
func (Exact) isValue()   {}

// A Row lacks the names of its missing values.
type Row map[string]Value

func textOf(v Value) (string, bool) {
	switch v := v.(type) {
	case Text:
		return string(v), true
	case Untyped:
		return string(v), true
	}
	return "", false
}

// quantity reads untyped text as a number or a time, and says false if it is neither.
func quantity(v Value) (Value, bool) {
	if cell, ok := v.(Untyped); ok {
		return readExact(string(cell))
	}
	return v, true
}

func float(v Value) float64 {
	if n, ok := v.(Exact); ok {
		f, _ := n.Float64()
		return f
	}
	return float64(v.(Double))
}

func integer(v Value) int { return int(v.(Exact).Num().Int64()) }

func exactInt(n int) Exact { return Exact{Rat: big.NewRat(int64(n), 1)} }

// Compare orders two values that are present. NaN is above every other number.
func Compare(x, y Value) int {
	_, xIsText := x.(Text)
	if _, yIsText := y.(Text); xIsText || yIsText {
		s, _ := textOf(x)
		t, _ := textOf(y)
		return strings.Compare(s, t)
	}
	x, _ = quantity(x)
	y, _ = quantity(y)
	m, xIsExact := x.(Exact)
	n, yIsExact := y.(Exact)
	switch b, isBool := x.(Bool); {
	case isBool && x == y:
		return 0
	case isBool:
		return map[Bool]int{false: -1, true: 1}[b]
	case xIsExact && yIsExact:
		return m.Cmp(n.Rat)
	case yIsExact:
		return -Compare(y, x)
	}
	f, g := float(x), float(y)
	if xIsExact && f == g && (m.firm || math.Abs(f) >= 1<<53) {
		return m.Cmp(new(big.Rat).SetFloat64(g))
	}
	return -cmp.Compare(-f, -g) // cmp puts NaN first
}

func equal(x, y Value) bool {
	s, xIsText := textOf(x)
	if t, yIsText := textOf(y); xIsText && yIsText {
		return s == t
	}
	_, xReads := quantity(x)
	_, yReads := quantity(y)
	return xReads && yReads && Compare(x, y) == 0
}

// calculate returns the result of an arithmetic operator.
func calculate(op syntax.Op, x, y Value) Value {
	if x == nil || y == nil {
		return nil
	}
	x, _ = quantity(x)
	y, _ = quantity(y)
	if (op == syntax.Divide || op == syntax.Modulo) && float(y) == 0 {
		return nil
	}
	m, xIsExact := x.(Exact)
	n, yIsExact := y.(Exact)
	if f, g := float(x), float(y); !xIsExact || !yIsExact || op == syntax.Divide {
		return Double([...]float64{f + g, f - g, f * g, f / g, math.Mod(f, g)}[op-syntax.Add])
	}
	z := new(big.Rat)
	switch op {
	case syntax.Add:
		z.Add(m.Rat, n.Rat)
	case syntax.Subtract:
		z.Sub(m.Rat, n.Rat)
	case syntax.Multiply:
		z.Mul(m.Rat, n.Rat)
	default:
		z.Quo(m.Rat, n.Rat)
		z.SetInt(new(big.Int).Quo(z.Num(), z.Denom()))
		z.Sub(m.Rat, z.Mul(z, n.Rat))
	}
	return Exact{z, m.firm || n.firm}
}

// abs returns the size of a number.
func abs(v Value) Value {
	if v != nil && Compare(v, exactInt(0)) < 0 {
		return calculate(syntax.Multiply, v, exactInt(-1))
	}
	v, _ = quantity(v)
	return v
}

func round(v Value, places int) Value {
	unit, _ := new(big.Rat).SetString("1e" + big.NewInt(int64(-places)).String())
	v, _ = quantity(v)
	if x, ok := v.(Double); ok {
		written, isFinite := new(big.Rat).SetString(strconv.FormatFloat(float64(x), 'g', -1, 64))
		if !isFinite {
			return x
		}
		rounded, _ := round(Exact{Rat: written}, places).(Exact).Float64()
		return Double(rounded)
	}
	units, _ := new(big.Rat).SetString(new(big.Rat).Quo(v.(Exact).Rat, unit).FloatString(0))
	return Exact{Rat: units.Mul(units, unit)}
}
