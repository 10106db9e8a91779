package kernel

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/mem"
)

func FuzzFilter(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		var narrow, rows, wantNarrow []uint32
		var wide, wantWide []uint64
		for i, b := range data {
			narrow, wide = append(narrow, uint32(i*7)), append(wide, uint64(i)<<33|1)
			if (b != 'a') == (i%512 < 400) {
				rows, wantNarrow, wantWide = append(rows, uint32(i)), append(wantNarrow, narrow[i]), append(wantWide, wide[i])
			}
		}
		gotNarrow, gotWide := make([]uint32, len(rows)), make([]uint64, len(rows))
		Filter32(gotNarrow, narrow, rows)
		Filter64(gotWide, wide, rows)
		pairs, gotPairs := make([][2]uint64, len(wide)), make([][2]uint64, len(rows))
		for i, word := range wide {
			pairs[i] = [2]uint64{word, ^word}
		}
		if Filter128(gotPairs, pairs, rows); !slices.EqualFunc(gotPairs, wantWide, func(pair [2]uint64, word uint64) bool { return pair == [2]uint64{word, ^word} }) {
			t.Errorf("level %d: rows %v gave %v", level, rows, gotPairs)
		}
		picked := make([]uint64, len(rows)+9)
		Pick64(picked, wide, append(slices.Clone(rows), slices.Repeat([]uint32{uint32(len(wide))}, 9)...), 5)
		if !slices.Equal(picked, append(slices.Clone(wantWide), slices.Repeat([]uint64{5}, 9)...)) {
			t.Errorf("level %d: rows %v picked %v", level, rows, picked)
		}
		if !slices.Equal(gotNarrow, wantNarrow) || !slices.Equal(gotWide, wantWide) {
			t.Errorf("level %d: rows %v gave %v and %v", level, rows, gotNarrow, gotWide)
		}
	})
}

func FuzzGatherBits(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		offset, rows := len(data)%11, make([]uint32, len(data))
		for i, b := range data {
			switch rows[i] = NoRow; {
			case i%128 < 64 && (b != 'a' || i%128 < 48):
				rows[i] = uint32((i + int(b)%12) % (8*len(data) - offset))
			case b != 'a':
				rows[i] = uint32(i * int(b) % (8*len(data) - offset))
			}
		}
		for _, bitmap := range [][]byte{nil, slices.Clip(data)} {
			got := make([]byte, (len(rows)+7)/8)
			GatherBits(got, bitmap, offset, rows)
			for i, row := range rows {
				bit := int(row) + offset
				if want := row != NoRow && (bitmap == nil || bitmap[bit/8]>>(bit%8)&1 == 1); want != (got[i/8]>>(i%8)&1 == 1) {
					t.Fatalf("level %d: bit %d is not %v", level, i, want)
				}
			}
		}
	})
}

func FuzzPack(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		checkPack[int32](t, data, ",")
		checkPack[int32](t, bytes.ReplaceAll(data, []byte("b"), []byte("a,")), "a")
		checkPack[int64](t, data, "ab")
		checkPack[int32](t, bytes.Repeat(data, 4), "\n")
		checkPack[int64](t, bytes.Repeat(data, 4), ",")
	})
}

// checkPack cuts data into cells, and packs them in reverse with every third one missing.
func checkPack[Offset int32 | int64](t *testing.T, data []byte, separator string) {
	cells, offsets := bytes.SplitAfter(data, []byte(separator)), []Offset{0}
	for _, cell := range cells {
		offsets = append(offsets, offsets[len(offsets)-1]+Offset(len(cell)))
	}
	spans := make([]Span, len(cells))
	Between(spans, offsets)
	slices.Reverse(spans)
	slices.Reverse(cells)
	var want []byte
	wantOffsets, wantPresent := []Offset{0}, make([]byte, (len(spans)+7)/8)
	for row, cell := range cells {
		if row%3 == 1 {
			spans[row] = Missing
		} else {
			want, wantPresent[row/8] = append(want, cell...), wantPresent[row/8]|1<<(row%8)
		}
		wantOffsets = append(wantOffsets, Offset(len(want)))
	}
	for _, way := range ways {
		present := bytes.Repeat([]byte{0xff}, len(wantPresent))
		starts, spout := way.buffer(len(mem.Bytes(wantOffsets)))
		packing := Weigh[Offset](spout, present, spans)
		out, spout := way.buffer(packing.Size)
		packing.Pack(spout, slices.Grow(slices.Clip(data), way.spare))
		if !bytes.Equal(out, want) || !bytes.Equal(starts, mem.Bytes(wantOffsets)) || !bytes.Equal(present, wantPresent) {
			t.Errorf("level %d, %+v: packed %q at %v, want %q at %v", level, way, out, mem.Cast[Offset](starts), want, wantOffsets)
		}
		for _, keeps := range []func(row, length int) bool{
			func(_, length int) bool { return length != 3 },
			func(_, length int) bool { return length == 3 },
			func(row, _ int) bool { return row%2000 != 7 },
		} {
			checkRuns(t, way, data, offsets, keeps)
		}
	}
	checkHeads(t, data, spans)
}

// A way is one of the kinds of buffer that a spout fills.
type way struct {
	spare   int
	streams bool
}

var ways = []way{{}, {spare: overrun}, {spare: runBlock}, {streams: true}, {overrun, true}}

func (w way) buffer(size int) ([]byte, Spout) {
	out := new(mem.Heap).Take(size + w.spare)[: size : size+w.spare]
	if w.streams {
		return out, Streaming(out, make([]byte, StageSize))
	}
	return out, Into(out)
}

func checkHeads(t *testing.T, data []byte, spans []Span) {
	want, rows, longest := make([][2]uint64, len(spans)), []uint32{NoRow}, 0
	for row, span := range spans {
		want[row][0], rows, longest = uint64(span.Len()), append(rows, uint32(row)), max(longest, span.Len())
		for i, b := range span.In(data)[:min(span.Len(), 12)] {
			want[row][(i+4)/8] |= uint64(b) << ((i + 4) % 8 * 8)
		}
	}
	got, gathered := make([][2]uint64, len(spans)), slices.Repeat([][2]uint64{{1, 1}}, len(rows))
	if Heads(got, data, spans) != longest || !slices.Equal(got, want) {
		t.Errorf("level %d: heads are %x, want %x", level, got, want)
	}
	if Gather128(gathered, want, rows); !slices.Equal(gathered, append([][2]uint64{{}}, want...)) {
		t.Errorf("level %d: gathered %x from %x", level, gathered, want)
	}
}

func checkRuns[Offset int32 | int64](t *testing.T, way way, data []byte, offsets []Offset, keeps func(row, length int) bool) {
	var rows []uint32
	var want []byte
	wantOffsets := []Offset{0}
	for row := range len(offsets) - 1 {
		if cell := data[offsets[row]:offsets[row+1]]; keeps(row, len(cell)) {
			rows, want = append(rows, uint32(row)), append(want, cell...)
			wantOffsets = append(wantOffsets, Offset(len(want)))
		}
	}
	starts, spout := way.buffer(len(mem.Bytes(wantOffsets)))
	runs := FindRuns(spout, make([]Offset, RunsScratch(len(rows))), offsets, rows)
	out, spout := way.buffer(runs.Size())
	if runs.Pack(spout, data); !bytes.Equal(out, want) || !bytes.Equal(starts, mem.Bytes(wantOffsets)) {
		t.Errorf("level %d, %+v: packed runs as %q at %v, want %q at %v", level, way, out, mem.Cast[Offset](starts), want, wantOffsets)
	}
}
