package value

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

func TestColumnsGetATypeOnlyWhenEveryCellKeepsItsValue(t *testing.T) {
	a := newArena(t)
	for want, columns := range map[string][]string{
		"int64":                  {"1|-2||0", "9223372036854775807|-9223372036854775808"},
		"double":                 {"1.50|.097|3", "-0|1", "1.5e3|1e-05|2E+20", "NaN|1", "0.30000000000000004", "9007199254740992|0.5", "5e-324"},
		"boolean":                {"true|FALSE|"},
		"date":                   {"2024-02-29|0001-01-01"},
		"timestamp(us, no zone)": {"2024-03-04 10:00|9999-12-31T23:59:59.999999"},
		"timestamp(ns, no zone)": {"2024-03-04 10:00:00.000000001"},
		"timestamp(us, UTC)":     {"2024-03-04T10:00:00Z|2024-03-04 10:00:00+00:00"},
		"text": {
			"", "0033", "1|8x", "+1", "+1 555", " 1", "1 ", "1.", "-", ".", "00.5", "0E0|0E8", "1e5", "2310009E13", "12E-3", "1,234", "NaN|inf", "1_000", "0x1f",
			"9223372036854775808", "100000000000000000000", "9007199254740993|0.5", "0.10000000000000001", "1.0e999", "1.0e-999",
			"true|1", "y|n", "2023-02-29", "2024/03/04", "2024-03-04 ", "2024-03-04|2024-03-04 10:00", "2024-03-04 10:00|2024-03-04 10:00Z",
			"2024-03-04T10:00:00+02:00", "2024-03-04T23:59:60", "9999-01-01 00:00:00.000000001", "2024-03-04 10:00:00.0000000001",
		},
	} {
		for _, column := range columns {
			text := textOf(a, strings.Split(column, "|")...)
			settled := FitsOf(text, FitsAll).Type()
			if _, err := Convert(a, text, textType, settled); Describe(settled) != want || err != nil {
				t.Errorf("%q: got %s, %v; want %s", column, Describe(settled), err, want)
			}
		}
	}
}

// checkTyping holds the word-at-a-time paths to the general ones, and both to math/big.
func checkTyping(t *testing.T, a *mem.Arena, cell string) {
	text := textOf(a, cell)
	fits := FitsOf(text, FitsAll)
	if want := fitsOfCell([]byte(cell)); cell != "" && fits != want {
		t.Fatalf("%q fits %b, want %b", cell, fits, want)
	}
	for bit, to := range fitTypes {
		converted, err := Convert(a, text, textType, to)
		if fits&(1<<bit) != 0 && err != nil {
			t.Fatalf("%q as %s: %v", cell, to, err)
		}
		if err != nil || Family(to) != Number || fits&onlyWords != 0 || len(cell) > 30 {
			continue
		}
		before, ok := new(big.Rat).SetString(cell)
		if after, _ := new(big.Rat).SetString(joined(Format(a, converted, to))); ok && before.Cmp(after) != 0 {
			t.Fatalf("%q became %s as %s", cell, after, to)
		}
	}
	a.Reset()
}

func randomNumeral(r *rand.Rand) string {
	var cell []byte
	for range 1 + r.IntN(21) {
		cell = append(cell, "0001234567899"[r.IntN(13)])
	}
	for range r.IntN(3) {
		cell[r.IntN(len(cell))] = "......-+e/: \xb1"[r.IntN(13)]
	}
	return []string{"", "-"}[r.IntN(2)] + string(cell)
}

func TestTypingKeepsRandomNumbers(t *testing.T) {
	r, a := rand.New(rand.NewPCG(1, 2)), newArena(t)
	for range 20000 {
		checkTyping(t, a, randomNumeral(r))
	}
}

func TestTypingTellsFullDoublesFromTheirNeighbours(t *testing.T) {
	r, a := rand.New(rand.NewPCG(1, 3)), newArena(t)
	for range 20000 {
		f := math.Ldexp(1+r.Float64(), r.IntN(64)-10)
		if r.IntN(8) == 0 {
			f = math.Float64frombits(math.Float64bits(f)>>52<<52 - uint64(r.IntN(3))) // where the spacing changes
		}
		cell := []byte(strconv.FormatFloat(f, 'f', -1, 64))
		checkTyping(t, a, string(cell))
		cell[len(cell)-1] = byte('0' + r.IntN(10))
		checkTyping(t, a, string(cell))
		checkTyping(t, a, strconv.FormatFloat(-f, 'f', r.IntN(20), 64))
	}
}

func FuzzTyping(f *testing.F) {
	for _, seed := range []string{"-12.50", "9007199254740993", "2024-03-04T10:00:00.5Z", "1.5e-7", "true"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) { checkTyping(t, newArena(t), cell) })
}

func TestConvertKeepsADictionaryAndBlamesOnlyRowsInUse(t *testing.T) {
	a := newArena(t)
	taken := vector.Taken{From: textOf(a, "7", "0033"), Selection: vector.Selection{Rows: []uint32{0, vector.NoRow, 0}, Padded: true}}
	converted, err := Convert(a, taken, textType, primitive.Int64)
	if _, kept := converted.(vector.Taken); !kept || err != nil || joined(Format(a, converted, primitive.Int64)) != "7||7" {
		t.Errorf("got %v, %v", converted, err)
	}
	taken.Rows[2] = 1
	_, err = Convert(a, taken, textType, primitive.Int64)
	if cell := new(CellError); !errors.As(err, &cell) || cell.Row != 2 || cell.Cell != "0033" {
		t.Errorf("got %v", err)
	}
}
