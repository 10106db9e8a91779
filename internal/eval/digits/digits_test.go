package digits

import (
	"math/rand/v2"
	"testing"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/value"
)

// check reports whether Read took the cell.
func check(t *testing.T, cell []byte) bool {
	const around = "1.23456789012345678901234567890-2"
	ints, scales := make([]int64, 1), make([]uint8, 1)
	data, span := []byte(around+string(cell)+around), kernel.NewSpan(len(around), len(cell))
	seen := Read(data, []kernel.Span{span}, ints, scales)
	if n, scale := readOne(data, span); n != ints[0] || scale != scales[0] || seen&(1<<(scale%32)) == 0 {
		t.Fatalf("%q is read as %d at scale %d, and plainly as %d at scale %d", cell, ints[0], scales[0], n, scale)
	}
	if scales[0] == Unread {
		return false
	}
	written, verdict := value.ParseNumber(cell)
	if want, ok := written.Int64(int(scales[0])); verdict != value.OK || !ok || want != ints[0] {
		t.Fatalf("%q is read as %d at scale %d", cell, ints[0], scales[0])
	}
	return true
}

func TestShortNumbers(t *testing.T) {
	for _, cell := range []string{"0", "-7", "12345678", "123456789", "1.5", "-.5", "5.", "9223372036854775807", "-0.12345678901234567"} {
		if !check(t, []byte(cell)) {
			t.Errorf("%s is not read the short way", cell)
		}
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 200_000 {
		cell := make([]byte, r.IntN(23))
		for i := range cell {
			if cell[i] = '0' + byte(r.IntN(10)); r.IntN(8) == 0 {
				cell[i] = "...--e ,/:\xff"[r.IntN(11)]
			}
		}
		check(t, cell)
	}
}

func FuzzShortNumbers(f *testing.F) {
	f.Add([]byte("-1234567.890123"))
	f.Fuzz(func(t *testing.T, cell []byte) { check(t, cell) })
}
