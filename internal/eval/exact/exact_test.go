package exact

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/value"
)

func rat(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

// random returns a number, in one of its forms, and its value.
func random(r *rand.Rand) (Number, *big.Rat) {
	if r.IntN(3) == 0 {
		n, scale := []int64{0, 1, 5e17, math.MaxInt64, math.MinInt64, r.Int64() - 1<<62, r.Int64N(2000) - 1000}[r.IntN(7)], r.IntN(19)
		return Scaled(n, scale), rat(fmt.Sprint(n, "e", -scale))
	}
	digits := []byte([]string{"", "-"}[r.IntN(2)])
	alphabet := []string{"0123456789", "09", "05"}[r.IntN(3)]
	for range 1 + r.IntN([]int{3, 20, 40, MaxDigits}[r.IntN(4)]) {
		digits = append(digits, alphabet[r.IntN(len(alphabet))])
	}
	reach := []int{3, 25, 25, 900}[r.IntN(4)]
	text := fmt.Sprint(string(digits), "e", r.IntN(2*reach)-reach)
	d, _ := value.ParseNumber([]byte(text))
	n, _ := FromDecimal(d)
	return n, rat(text)
}

func withinLimits(r *big.Rat) bool {
	places, _ := r.FloatPrec()
	d, _ := value.ParseNumber([]byte(r.FloatString(places)))
	return d.Digits <= MaxDigits && max(d.Exponent, -d.Exponent) <= MaxExponent
}

func floor(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }

func TestArithmeticAgreesWithBig(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 4000 {
		m, x := random(r)
		n, y := random(r)
		check := func(name string, want *big.Rat) func(Number, bool) {
			return func(got Number, ok bool) {
				if ok != withinLimits(want) || ok && rat(got.String()).Cmp(want) != 0 {
					t.Fatalf("%s %s %s: got %s, %v; want %s", m, name, n, got, ok, want)
				}
			}
		}
		check("+", new(big.Rat).Add(x, y))(m.Add(n))
		check("-", new(big.Rat).Sub(x, y))(m.Subtract(n))
		check("*", new(big.Rat).Mul(x, y))(m.Multiply(n))
		check("abs", new(big.Rat).Abs(x))(m.Abs(), true)
		if y.Sign() != 0 {
			times := new(big.Rat).Quo(x, y)
			times.SetInt(new(big.Int).Quo(times.Num(), times.Denom()))
			check("%", times.Sub(x, times.Mul(times, y)))(m.Modulo(n))
		}
		places := r.IntN(30)
		check("round", rat(x.FloatString(places)))(m.Round(places))

		if order := x.Cmp(y); m.Compare(n) != order || cmp.Compare(m.Key(), n.Key()) == -order && order != 0 ||
			(m.Normal() == n.Normal()) != (order == 0) || m.Key() != m.Normal().Key() {
			t.Fatalf("%s and %s are out of order", m, n)
		}
	}
}

func TestConversionsAgreeWithBig(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 10000 {
		n, x := random(r)
		scale := r.IntN(19)
		scaled := new(big.Rat).Mul(x, rat("1"+strings.Repeat("0", scale)))
		want := floor(scaled)
		if !want.IsInt64() {
			want = big.NewInt(map[int]int64{-1: math.MinInt64, 1: math.MaxInt64}[want.Sign()])
		}
		if got, equal := n.Floor(scale); got != want.Int64() || equal != (scaled.Cmp(new(big.Rat).SetInt(want)) == 0) {
			t.Fatalf("the floor of %s at scale %d is not %d, %v", n, scale, got, equal)
		}
		f, _ := x.Float64()
		if n.Float() != f {
			t.Fatalf("%s is the double %v, not %v", n, f, n.Float())
		}
		if near := math.Nextafter(f, []float64{f, 0, 2 * f}[r.IntN(3)]); !math.IsInf(near, 0) && n.CompareFloat(near) != x.Cmp(new(big.Rat).SetFloat64(near)) {
			t.Fatalf("%s and %v are out of order", n, near)
		}
	}
}
