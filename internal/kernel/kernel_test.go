package kernel

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

// fuzzLevels seeds f with random text and runs check at every level.
func fuzzLevels(f *testing.F, check func(t *testing.T, data []byte)) {
	const alphabet = "ab,\"\n\r\x00\xff"
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 60 {
		data := make([]byte, size*size)
		for i := range data {
			data[i] = alphabet[random.IntN(len(alphabet))]
		}
		f.Add(data)
	}
	f.Add(bytes.Repeat([]byte{','}, 300))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, l := range Levels() {
			restore := Use(l)
			check(t, data)
			restore()
		}
	})
}

func FuzzMarks(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, text []byte) {
		bitmap := func() []uint64 { return make([]uint64, Words(len(text))) }
		marks := Marks{bitmap(), bitmap(), bitmap(), bitmap()}
		census := Classify(text, ',', marks)
		for members, bitmap := range map[string][]uint64{`"`: marks.Quote, ",\n": marks.Break, "\n": marks.LF, "\r": marks.CR} {
			var at []uint32
			var others []byte
			for i, b := range text {
				if slices.Contains([]byte(members), b) {
					at = append(at, uint32(i))
				} else {
					others = append(others, b)
				}
			}
			found := make([]uint32, len(at)+16)
			if found = found[:Positions(found, bitmap)]; !slices.Equal(found, at) {
				t.Errorf("level %d: positions of %q are %v, want %v", level, members, found, at)
			}
			checkCells(t, at, 1+len(members))
			kept := make([]byte, len(text))
			if kept = kept[:Squeeze(kept, text, bitmap)]; !bytes.Equal(kept, others) {
				t.Errorf("level %d: without %q got %q, want %q", level, members, kept, others)
			}
		}
		count := func(b byte) int { return bytes.Count(text, []byte{b}) }
		nonASCII := slices.ContainsFunc(text, func(b byte) bool { return b >= 0x80 })
		if want := (Census{count('"') > 0, count('\r') > 0, nonASCII, count(',') + count('\n'), count('\n')}); census != want {
			t.Errorf("level %d: census %+v, want %+v", level, census, want)
		}
	})
}

func FuzzStitch(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		roomy := slices.Grow(slices.Clone(data), overrun+1)
		strands := []Strand{{Data: roomy, After: ';', Gap: 1}, {Data: roomy}}
		var want []byte
		for i, b := range data {
			cell := data[i:min(i+int(b), len(data))]
			strands[0].Spans = append(strands[0].Spans, NewSpan(i, len(cell)))
			strands[1].Spans = append(strands[1].Spans, SpanOrMissing(0, i%3))
			want = append(append(append(want, cell...), ';'), data[:i%3]...)
		}
		stitching := Measure(strands, len(data))
		for _, spare := range []int{0, overrun} {
			got := make([]byte, stitching.Size(), stitching.Size()+spare)
			if stitching.Stitch(got); !bytes.Equal(got, want) {
				t.Errorf("level %d: got %q, want %q", level, got, want)
			}
		}
	})
}

func FuzzGather(f *testing.F) {
	narrow, wide := make([]uint32, 1<<17), make([]uint64, 1<<17)
	for i := range narrow {
		narrow[i], wide[i] = uint32(i)*3, uint64(i)<<33
	}
	fuzzLevels(f, func(t *testing.T, data []byte) {
		var rows, at, found, absent []uint32
		for i := 0; i+2 <= len(data); i += 2 {
			row := NoRow
			if data[i] != 'a' {
				row = uint32(binary.LittleEndian.Uint16(data[i:]))
				at, found = append(at, uint32(len(rows))), append(found, row)
			} else {
				absent = append(absent, uint32(len(rows)))
			}
			rows = append(rows, row)
		}
		for _, size := range []int{0, 3000, len(narrow)} {
			got32, want32 := make([]uint32, len(rows)), make([]uint32, len(rows))
			got64, want64 := make([]uint64, len(rows)), make([]uint64, len(rows))
			Gather32(got32, narrow[:size], rows, 1)
			Gather(want32, narrow[:size], rows, 1)
			Gather64(got64, wide[:size], rows, 1)
			Gather(want64, wide[:size], rows, 1)
			if !slices.Equal(got32, want32) || !slices.Equal(got64, want64) {
				t.Errorf("level %d: gathering %v from %d values differs", level, rows, size)
			}
		}
		words, direct := make([]uint64, len(rows)), make([]uint32, len(rows))
		for i, row := range rows {
			words[i] = uint64(row)
		}
		Direct(direct, narrow[:9000], words, 300)
		for i, word := range words {
			if want := narrow[min(word-300, 8999)] - 1; direct[i] != want {
				t.Errorf("level %d: entry of %d is %d, want %d", level, word, direct[i], want)
			}
		}
		gotAt := make([]uint32, len(rows))
		if n := Absent(gotAt, rows); !slices.Equal(gotAt[:n], absent) {
			t.Errorf("level %d: absent at %v, want %v", level, gotAt[:n], absent)
		}
		if n := Found(gotAt, rows, rows); !slices.Equal(gotAt[:n], at) || !slices.Equal(rows[:n], found) {
			t.Errorf("level %d: found %v at %v, want %v at %v", level, rows[:n], gotAt[:n], found, at)
		}
	})
}

func checkCells(t *testing.T, at []uint32, stride int) {
	t.Helper()
	if rows := len(at) / stride; rows > 0 {
		got, want := make([]Span, rows), make([]Span, rows)
		Cells(got, at, at[1:], stride)
		if cellsGo(want, at, at[1:], stride); !slices.Equal(got, want) {
			t.Errorf("level %d: between %v got %v, want %v", level, at, got, want)
		}
	}
}

func FuzzSpread(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		const first, limit = 7, 300
		from, to := make([]uint32, len(data)), make([]uint32, len(data))
		var wantOwners, wantValues []uint32
		wantDone := 0
		for i, b := range data {
			from[i], to[i] = uint32(b), uint32(b)+uint32(b%20)
			if wantDone == i && len(wantValues)+int(b%20) <= limit {
				for value := from[i]; value < to[i]; value++ {
					wantOwners, wantValues = append(wantOwners, first+uint32(i)), append(wantValues, value)
				}
				wantDone++
			}
		}
		owners, values := make([]uint32, limit+SpreadSlack), make([]uint32, limit+SpreadSlack)
		done, n := Spread(owners, values, from, to, first, limit)
		if done != wantDone || !slices.Equal(owners[:n], wantOwners) || !slices.Equal(values[:n], wantValues) {
			t.Fatalf("level %d: %d rows gave %v and %v, want %d, %v and %v", level, done, owners[:n], values[:n], wantDone, wantOwners, wantValues)
		}
	})
}

func FuzzEnter(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		var got, want [256]uint32
		var at []uint32
		words := make([]uint64, len(data))
		for i, b := range data {
			if words[i] = 1<<40 + uint64(b); i%3 > 0 {
				at, want[b] = append(at, uint32(i)), uint32(7+i)
			}
		}
		if Enter(got[:], at, words, 1<<40, 7); got != want {
			t.Errorf("level %d: entered %v as %v", level, words, got)
		}
	})
}
