package inflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

// sample has rows of numbers, short and long repeats, rare bytes with long codes, and noise.
func sample(rng *rand.Rand, size int) (data []byte) {
	for len(data) < size {
		switch n := 1 + rng.IntN(1+size/8); rng.IntN(4) {
		case 0:
			for range n / 20 {
				data = fmt.Appendf(data, "%d,item%d,%.2f\n", rng.IntN(1e7), rng.IntN(1000), 1000*rng.Float64())
			}
		case 1:
			data = append(data, bytes.Repeat([]byte("abcdefghijklmnopqrst")[:1+rng.IntN(20)], n/10)...)
		case 2:
			for range n {
				data = append(data, byte(rng.ExpFloat64()*3))
			}
		default:
			for range n {
				data = append(data, byte(rng.Uint32()))
			}
		}
	}
	return data
}

func gzipped(data []byte, level int) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, level)
	w.Name, w.Comment, w.Extra = "name", "comment", []byte("extra")
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

func TestMembersOfEveryLevel(t *testing.T) {
	eachDecoder(func() {
		rng := rand.New(rand.NewPCG(1, 2))
		for range 25 {
			var want, packed []byte
			for range 1 + rng.IntN(3) {
				data := sample(rng, rng.IntN(2<<rng.IntN(20)))
				want, packed = append(want, data...), append(packed, gzipped(data, rng.IntN(9)-2)...)
			}
			var source io.Reader = bytes.NewReader(append(packed, make([]byte, rng.IntN(2)*100)...))
			if rng.IntN(3) == 0 {
				source = iotest.OneByteReader(source)
			}
			if got, err := io.ReadAll(NewGzipReader(source)); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("got %d bytes and %v, want %d bytes", len(got), err, len(want))
			}
		}
	})
}

func TestDamageIsAnError(t *testing.T) {
	data := sample(rand.New(rand.NewPCG(3, 4)), 600)
	eachDecoder(func() {
		for _, level := range []int{flate.NoCompression, flate.DefaultCompression} {
			packed := gzipped(data, level)
			for at := 1; at < len(packed); at++ {
				if got, err := io.ReadAll(NewGzipReader(bytes.NewReader(packed[:at]))); !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(data, got) {
					t.Fatalf("cut at %d of %d: %v", at, len(packed), err)
				}
				changed := bytes.Clone(packed)
				changed[at] ^= 0x10
				if got, err := io.ReadAll(NewGzipReader(bytes.NewReader(changed))); err == nil && !bytes.Equal(got, data) {
					t.Fatalf("a change at %d went unnoticed", at)
				}
			}
			if _, err := io.ReadAll(NewGzipReader(bytes.NewReader(append(packed, "more"...)))); !errors.Is(err, errTrailing) {
				t.Errorf("trailing text: %v", err)
			}
		}
	})
}

func FuzzInflate(f *testing.F) {
	for level := -2; level < 4; level++ {
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, level)
		_, _ = w.Write(sample(rand.New(rand.NewPCG(uint64(level), 0)), 400))
		_ = w.Close()
		f.Add(packed.Bytes())
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		want, wantErr := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
		eachDecoder(func() {
			got, err := io.ReadAll(NewReader(bytes.NewReader(packed)))
			if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
				t.Fatalf("got %d bytes and %v, want %d and %v", len(got), err, len(want), wantErr)
			}
		})
	})
}

func BenchmarkRows(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for row := range 200_000 {
		data = fmt.Appendf(data, "%d,%d,item%d,%.2f\n", rng.IntN(4e6), row, rng.IntN(1000), 1000*rng.Float64())
	}
	packed := gzipped(data, flate.DefaultCompression)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := io.Copy(io.Discard, NewGzipReader(bytes.NewReader(packed))); err != nil {
			b.Fatal(err)
		}
	}
}
