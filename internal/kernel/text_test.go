package kernel

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var shortNumeral = regexp.MustCompile(`^-?((0|[1-9]\d{0,14})|(0|[1-9]\d{0,6})\.\d{1,8})$`)

func FuzzNumerals(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 50 {
		data := make([]byte, 4000)
		for i := range data {
			data[i] = "000112345678999..-,,/:"[random.IntN(20+i%64/60*2)]
		}
		f.Add(data)
	}
	f.Add([]byte("-999999999999999,-12345678,-123456789,-1234567.1,-0,-0.0,0.0,-,.,.5,5.,-.5,1234567.12345678,-123456.12345678,12345678.1,999999999999999,1000000000000000,00,-01,1.2.3" + strings.Repeat(",", 40)))
	fuzzLevels(f, func(t *testing.T, data []byte) {
		cells, at := strings.Split(string(data), ","), 0
		spans := make([]Span, len(cells))
		for i, cell := range cells {
			spans[i], at = SpanOrMissing(at, len(cell)), at+len(cell)+1
		}
		coefficients, scales := make([]int64, len(cells)), make([]uint8, len(cells))
		Numerals(coefficients, scales, slices.Clip(bytes.ReplaceAll(data, []byte(","), []byte{"7.-"[len(data)%3]})), spans)
		for i, cell := range cells {
			whole, part, hasPoint := strings.Cut(cell, ".")
			want, _ := strconv.ParseInt(whole+part, 10, 64)
			isRead := shortNumeral.MatchString(cell) && (want != 0 || cell[0] != '-') && spans[i].Offset()+numeralWindow <= len(data) && (!hasPoint || len(whole) < 8)
			if isRead != (scales[i] != NoNumeral) || isRead && (coefficients[i] != want || int(scales[i]) != len(part)) {
				t.Fatalf("level %d: %q is %d with the scale %d", level, cell, coefficients[i], scales[i])
			}
		}
	})
}

// quotedRows makes a well-formed file of data, and the same with only the quotes that it needs.
func quotedRows(data []byte) (text, needed []byte) {
	for i, cell := range bytes.Split(data, []byte("a\x00")) {
		if i%3 > 0 {
			cell = bytes.Repeat([]byte("x"), len(cell)*(i%7))
		}
		if i%5 == 0 {
			cell = slices.Concat(bytes.Repeat([]byte("y"), len(data)%700), cell[:min(len(cell), i%4)], bytes.Repeat([]byte("z"), i*37%900))
		}
		quoted := slices.Concat([]byte(`"`), bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`)), []byte(`"`))
		switch {
		case bytes.ContainsAny(cell, "\",\r\n"):
			text, needed = append(text, quoted...), append(needed, quoted...)
		case i%2 == 0:
			text, needed = append(text, quoted...), append(needed, cell...)
		default:
			text, needed = append(text, cell...), append(needed, cell...)
		}
		end := []string{",", "\n", "\r\n"}[len(cell)%3]
		text, needed = append(text, end...), append(needed, strings.TrimPrefix(end, "\r")...)
	}
	return text, needed
}

// weed returns text without its needless bytes, or false if it is not well formed.
func weed(text []byte) ([]byte, bool) {
	words := Words(len(text))
	bitmap := func() []uint64 { return make([]uint64, words) }
	m, inside, drop := Marks{bitmap(), bitmap(), bitmap(), bitmap()}, bitmap(), bitmap()
	Classify(text, ',', m)
	if behind := (Behind{Opening: 1 << 63}); m.Follow(inside, &behind) < words || behind.Inside>>63 != 0 {
		return nil, false
	}
	found, ok := m.Needless(drop, inside, make([]uint64, 2*words))
	if !found {
		return text, ok
	}
	out := make([]byte, len(text))
	return out[:Squeeze(out, text, drop)], ok
}

var wellFormed = regexp.MustCompile(`^(("([^"]|"")*"|[^",\r\n]*)(,|\r?\n))*$`)

func FuzzNeedless(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		text, want := quotedRows(data)
		if got, ok := weed(text); !ok || !bytes.Equal(got, want) {
			t.Fatalf("level %d: %q became %q (%v)", level, text, got, ok)
		}
		for i, damage := range []string{`"`, `""`, "\r", "x"} {
			at := (len(data)*(31+i) + i) % len(text)
			damaged := slices.Concat(text[:at], []byte(damage), text[at:])
			if _, ok := weed(damaged); ok != wellFormed.Match(damaged) {
				t.Fatalf("level %d: with %q at %d, well formed is %v", level, damage, at, ok)
			}
		}
	})
}
