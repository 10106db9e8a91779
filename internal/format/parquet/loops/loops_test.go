package loops

import (
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

func checkExtremes[T uint32 | uint64](t *testing.T, data []byte, flip T) {
	values := make([]T, len(data)/mem.SizeOf[T]())
	copy(mem.Bytes(values), data)
	least, greatest := Extremes(values, flip)
	if wantLeast, wantGreatest := extremesGo(values, flip, ^T(0), 0); least != wantLeast || greatest != wantGreatest {
		t.Errorf("got %x to %x, want %x to %x", least, greatest, wantLeast, wantGreatest)
	}
}

func checkSteps[T uint32 | uint64](t *testing.T, data []byte, least T) {
	values := make([]T, len(data)/mem.SizeOf[T]()+1)
	copy(mem.Bytes(values), data)
	got, want := make([]T, len(values)-1), make([]T, len(values)-1)
	Steps(got, values, least)
	if stepsGo(want, values, least); !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func FuzzLoopsAgreeWithGo(f *testing.F) {
	f.Add([]byte{}, uint64(0))
	f.Add(slices.Repeat([]byte("\x00\x03Parquet\xff\x80\x01 pages\x09\x08"), 11), uint64(1<<63|1<<31))
	f.Fuzz(func(t *testing.T, data []byte, flip uint64) {
		checkExtremes(t, data, flip)
		checkExtremes(t, data, uint32(flip))
		checkSteps(t, data, flip)
		checkSteps(t, data, uint32(flip))
		var spans []kernel.Span
		var want []uint64
		var wantCells []byte
		for at, b := range data {
			spans = append(spans, kernel.NewSpan(at, min(int(b%90), len(data)-at)))
			want = append(want, kernel.FirstWord(spans[at].In(data)))
			wantCells = appendCell(wantCells, spans[at].In(data))
		}
		if got := AppendCells(make([]byte, 0, len(wantCells)), slices.Clip(data), spans); !slices.Equal(got, wantCells) {
			t.Errorf("got %q, want %q", got, wantCells)
		}
		got := make([]uint64, len(spans))
		if FirstWords(got, slices.Clip(data), spans); !slices.Equal(got, want) {
			t.Errorf("got %x, want %x", got, want)
		}
	})
}
