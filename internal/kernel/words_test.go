package kernel

import (
	"regexp"
	"strconv"
	"testing"
)

func FuzzKeyWords(f *testing.F) {
	wholeNumber := regexp.MustCompile(`^(0|[1-9][0-9]{0,15})$`)
	f.Add([]byte("12345678901234567890/09:0000000019999999999999999999990 1p2"))
	fuzzLevels(f, func(t *testing.T, data []byte) {
		var spans []Span
		for at := range min(len(data), 100) {
			for n := range min(len(data)-at+1, 19) {
				spans = append(spans, NewSpan(at, n))
			}
			if data[at] == ',' {
				spans = append(spans, Missing)
			}
		}
		words := make([]uint64, len(spans))
		seen, wantSeen := KeyWords(words, data, spans), uint64(0)
		for i, span := range spans {
			cell, want := span.In(data), SpanForm|uint64(span)
			switch {
			case span == Missing:
				want, wantSeen = MissingWord, wantSeen|MissingBit
			case wholeNumber.Match(cell):
				want, _ = strconv.ParseUint(string(cell), 10, 64)
			case len(cell) <= MaxShort:
				want = ShortForm | uint64(len(cell))<<56
				for at, b := range cell {
					want |= uint64(b) << (8 * at)
				}
			}
			if wantSeen |= want & SpanForm; words[i] != want {
				t.Fatalf("level %d: %q is %#x, want %#x", level, cell, words[i], want)
			}
		}
		if seen != wantSeen {
			t.Errorf("level %d: saw %#x, want %#x", level, seen, wantSeen)
		}
	})
}
