package value

import (
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal256"
)

var numeral = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,9})?$`)

func checkNumber(t *testing.T, cell string) {
	n, verdict := ParseNumber([]byte(cell))
	cell = strings.Trim(cell, " \t\r\n")
	if (verdict == OK) != numeral.MatchString(cell) {
		t.Fatalf("%q: verdict %d", cell, verdict)
	}
	if verdict != OK || max(n.Exponent, -n.Exponent) > 400 || n.Digits == 0 {
		return
	}
	want, _ := new(big.Rat).SetString(cell)
	got, _ := new(big.Rat).SetString(string(n.AppendDigits(nil)) + "e" + strconv.Itoa(n.Exponent))
	if got.Cmp(new(big.Rat).Abs(want)) != 0 || n.Negative != (want.Sign() < 0) {
		t.Fatalf("%q: got %+v", cell, n)
	}
	nearest, _ := want.Float64()
	if f, verdict := ParseDouble([]byte(cell)); verdict == OK && f != nearest {
		t.Fatalf("%q: got %v", cell, f)
	}
	want.Mul(want, big.NewRat(100, 1))
	if cents, ok := n.Int64(2); ok != (want.IsInt() && want.Num().IsInt64()) || ok && cents != want.Num().Int64() {
		t.Fatalf("%q: got %d, %t", cell, cents, ok)
	}
	fits := want.IsInt() && len(new(big.Int).Abs(want.Num()).String()) <= 76
	cents, ok := n.wide(2)
	ok = ok && cents.below(&decimalLimits()[76])
	if words := cents.twosComplement(); ok != fits || ok && decimal256.New(words[3], words[2], words[1], words[0]).BigInt().Cmp(want.Num()) != 0 {
		t.Fatalf("%q: got %v, %t", cell, cents, ok)
	}
}

func TestNumbersAgreeWithMathBig(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		checkNumber(t, randomNumeral(r))
	}
}

func FuzzCells(f *testing.F) {
	for _, seed := range []string{"-012.50e3", "2024-03-04T10:00:00.5+02:00", "1h30m", "2 days 25:10:00.5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		checkNumber(t, cell)
		if got, verdict := ParseTimestamp([]byte(cell)); verdict == OK {
			if want, err := time.Parse(time.RFC3339Nano, cell); err == nil && got != (Moment{want.Unix(), int32(want.Nanosecond()), true}) {
				t.Fatalf("%q: got %v, want %v", cell, got, want)
			}
		}
		if got, verdict := ParseDuration([]byte(cell)); verdict == OK {
			// The standard library rounds fractions through a float.
			if want, err := time.ParseDuration(cell); err == nil && (got-want).Abs() > time.Duration(strings.Count(cell, ".")) {
				t.Fatalf("%q: got %v, want %v", cell, got, want)
			}
		}
	})
}

func TestTimestampsAgreeWithTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 20000 {
		want := time.Unix(r.Int64N(315e9)-62e9, r.Int64N(1e9)).In(time.FixedZone("", (r.IntN(1440)-720)*60))
		got, verdict := ParseTimestamp([]byte(want.Format(time.RFC3339Nano)))
		spelled := string(appendMoment(make([]byte, 0, longestScalar), got))
		if back, err := time.Parse(time.RFC3339Nano, spelled); verdict != OK || err != nil || !back.Equal(want) || got.Seconds != want.Unix() {
			t.Fatalf("%v: got %s", want, spelled)
		}
		// A space in front sends a cell the general way.
		cell := []byte(" " + spelled)[:1+[]int{dateLength, dateTimeLength, len(spelled)}[r.IntN(3)]]
		cell[1+r.IntN(len(cell)-1)] = "0123456789-:.,/ TZ\xb0"[r.IntN(19)]
		quick, quickVerdict := ParseTimestamp(cell[1:])
		if general, verdict := ParseTimestamp(cell); quick != general || quickVerdict != verdict {
			t.Fatalf("%q: got %v, want %v", cell, quick, general)
		}
	}
}

func TestDurations(t *testing.T) {
	for cell, want := range map[string]time.Duration{
		"25:10:00": 25*time.Hour + 10*time.Minute, "9:30": 570 * time.Minute, "-0:00:01.5": -1500 * time.Millisecond,
		"5m": 5 * time.Minute, " 5 Minutes ": 5 * time.Minute, "1h30m": 90 * time.Minute, "1.5 hours": 90 * time.Minute,
		"2 days, 03:00:00": 51 * time.Hour, "0s": 0, "7µs": 7 * time.Microsecond, "-9223372036854775808ns": math.MinInt64,
	} {
		if got, verdict := ParseDuration([]byte(cell)); got != want || verdict != OK {
			t.Errorf("%q: got %v, verdict %d", cell, got, verdict)
		}
	}
}

func verdictOf[T any](parse func([]byte) (T, Verdict)) func([]byte) Verdict {
	return func(cell []byte) Verdict {
		_, verdict := parse(cell)
		return verdict
	}
}

func TestVerdictsComeWithoutAllocating(t *testing.T) {
	for _, test := range []struct {
		parse func([]byte) Verdict
		cells map[Verdict]string
	}{
		{verdictOf(ParseNumber), map[Verdict]string{OK: "+1|1.|1e5", Unfit: "|.|1e|8x|1,|NaN", Ambiguous: "1,234|-1.234,5"}},
		{verdictOf(ParseDouble), map[Verdict]string{OK: "nan|-Infinity|0.30000000000000004", Unfit: "0x1p3|1_0", Ambiguous: "1,5", Inexact: "1e-999"}},
		{verdictOf(ParseBoolean), map[Verdict]string{OK: "True|N|1", Unfit: "|2|truth"}},
		{verdictOf(ParseDate), map[Verdict]string{OK: "2024/3/4", Unfit: "20240304|2023-02-29|2024-03/04|13/13/2024", Ambiguous: "03/04/2024|25.3.24"}},
		{verdictOf(ParseTimestamp), map[Verdict]string{
			OK: "2024-03-04|2024-03-04 9:30 UTC|2024-03-04T10:00:00-0330", Unfit: "2024-03-04T24:00|2024-03-04 9:30 PM", Ambiguous: "03/04/2024 10:00",
		}},
		{verdictOf(ParseDuration), map[Verdict]string{OK: "1w", Unfit: "|5|m|1:60|5 m x", Ambiguous: "1 month|-1 day 02:00:00", Inexact: "0.5ns|20000w"}},
	} {
		for want, cells := range test.cells {
			for cell := range strings.SplitSeq(cells, "|") {
				var got Verdict
				raw := []byte(cell)
				if allocations := testing.AllocsPerRun(2, func() { got = test.parse(raw) }); got != want || allocations > 0 {
					t.Errorf("%q: verdict %d after %v allocations, want %d", cell, got, allocations, want)
				}
			}
		}
	}
}
