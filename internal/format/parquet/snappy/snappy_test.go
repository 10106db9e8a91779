package snappy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
	reference "github.com/klauspost/compress/snappy"

	"github.com/tenon/tenon/internal/mem"
)

func cellsOf(values [][]byte) (cells []byte) {
	for _, value := range values {
		cells = append(binary.LittleEndian.AppendUint32(cells, uint32(len(value))), value...)
	}
	return cells
}

func keys(n int) (values [][]byte) {
	random := rand.New(rand.NewPCG(1, 1))
	for range n {
		values = append(values, fmt.Append(nil, "key", random.IntN(1e7)))
	}
	return values
}

// FuzzDecode compares with a library on any bytes, and on what that makes of them.
func FuzzDecode(f *testing.F) {
	text := append(cellsOf(keys(50)), bytes.Repeat([]byte("abc"), 90)...)
	f.Add(text)
	f.Add(s2.EncodeSnappy(nil, text))
	f.Add(s2.EncodeSnappy(nil, cellsOf(keys(300))))
	f.Fuzz(func(t *testing.T, data []byte) {
		checkDecode(t, data)
		checkDecode(t, s2.EncodeSnappy(nil, data))
	})
}

func checkDecode(t *testing.T, block []byte) {
	t.Helper()
	size, err := reference.DecodedLen(block)
	if err != nil || size > 1<<20 {
		return
	}
	want, wantErr := reference.DecodeStrict(nil, block)
	room := make([]byte, size+64)
	err = Decode(room[:size], block, size)
	if wantErr == nil && (err != nil || !bytes.Equal(room[:size], want)) {
		t.Fatalf("got %q, %v, want %q", room[:size], err, want)
	}
	if start := make([]byte, size); wantErr == nil && (Decode(start, block, size/3) != nil || !bytes.Equal(start[:size/3], want[:size/3])) {
		t.Fatalf("got %q, want it to start as %q", start, want)
	}
	if _, lenientErr := s2.Decode(nil, block); err == nil && lenientErr != nil {
		t.Fatalf("a block was read in spite of: %v", lenientErr)
	}
	if !bytes.Equal(room[size:], make([]byte, 64)) {
		t.Fatal("bytes were written past the end")
	}
}

// pages are like those of keys, of random and of ascending integers, and of long values with runs.
func pages() map[string][]byte {
	random := rand.New(rand.NewPCG(2, 2))
	pages := map[string][]byte{"keys": cellsOf(keys(20_000))}
	for i := range uint64(20_000) {
		pages["random"] = binary.LittleEndian.AppendUint64(pages["random"], random.Uint64N(1e7))
		pages["ascending"] = binary.LittleEndian.AppendUint64(pages["ascending"], 1e6+i)
		pages["mixed"] = fmt.Appendf(pages["mixed"], "%0*x%s", random.IntN(24), random.Uint64()>>random.IntN(64), pages["keys"][:random.IntN(70)])
	}
	return pages
}

func TestDecodeAgreesWithALibraryOnDamagedBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, page := range pages() {
		checkDecode(t, s2.EncodeSnappy(nil, page))
		for range 500 {
			block := s2.EncodeSnappy(nil, page[:random.IntN(8000)])
			block[random.IntN(len(block))] = byte(random.Uint32())
			checkDecode(t, block)
		}
	}
}

func TestDecodeNeedsOnlyTheStartOfABlock(t *testing.T) {
	for name, page := range pages() {
		for _, block := range [][]byte{Encode(make([]byte, Bound(len(page))), page), Store(make([]byte, Bound(len(page))), page)} {
			out, enough := make([]byte, len(page)), len(page)/4
			if Decode(out, block[:len(block)/8], len(page)-8) == nil {
				t.Errorf("%s: an eighth of the block gave nearly all the page", name)
			}
			if StopsEarly {
				block = block[:len(block)*3/4]
			}
			if err := Decode(out, block, enough); err != nil || !bytes.Equal(out[:enough], page[:enough]) {
				t.Errorf("%s: the start is wrong, or %v", name, err)
			}
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	for name, page := range pages() {
		block := s2.EncodeSnappy(nil, page)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			for b.Loop() {
				_ = Decode(page, block, len(page))
			}
		})
	}
}

func FuzzCells(f *testing.F) {
	f.Add(bytes.Join(keys(20_000), []byte(",")), uint8(5), uint8(6))
	f.Add(bytes.Join(keys(2000), []byte("@example.com,")), uint8(1), uint8(3))
	f.Add([]byte(",,,,,,,,,,,,,,,,a,b,a,"+string(bytes.Repeat([]byte("x"), 70_000))+",a,a,a,a,a,a,a,a,a"), uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, list []byte, start, prefix uint8) {
		page := append(make([]byte, start), cellsOf(bytes.Split(list, []byte(",")))...)
		block := encodeCells(make([]byte, Bound(len(page))), page, int(start), 4+int(prefix%12))
		var plain cellEncoder
		plain.begin(make([]byte, Bound(len(page))), page, int(start), 4+int(prefix%12))
		for plain.hasCell() {
			plain.cell()
		}
		if !bytes.Equal(block, plain.finish()) {
			t.Fatal("the block is not the one that plain Go writes")
		}
		if got, err := reference.DecodeStrict(nil, block); err != nil || !bytes.Equal(got, page) {
			t.Fatalf("got %q, %v, want %q", got, err, page)
		}
	})
}

func FuzzRuns(f *testing.F) {
	f.Add([]byte("\x00\x01\x01\x02\x02\x02\x13\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0dzzzzzzzzzzzzzzzzzzzzzzzzzyyyyyyyyy"), uint8(3), uint8(0))
	f.Add([]byte("aabbbcdd"), uint8(0), uint8(56))
	f.Add([]byte{0, 0, 0}, uint8(9), uint8(8))
	f.Fuzz(func(t *testing.T, values []byte, start, shift uint8) {
		page := make([]byte, start)
		for _, value := range values {
			page = binary.LittleEndian.AppendUint64(page, uint64(value)<<(shift%64))
		}
		block := encodeRuns(mem.NewArena(mem.NewPool()), make([]byte, Bound(len(page))), page, int(start))
		if got, err := reference.DecodeStrict(nil, block); err != nil || !bytes.Equal(got, page) {
			t.Fatalf("got %q, %v, want %q", got, err, page)
		}
	})
}

func TestCellsAreChosenForKeysAndNotForProse(t *testing.T) {
	var prose [][]byte
	for _, key := range keys(20_000) {
		prose = append(prose, append(key, " was shipped to the customer on time"...))
	}
	for want, cells := range map[bool][]byte{true: cellsOf(keys(20_000)), false: cellsOf(prose)} {
		var c Cells
		if c.Encode(make([]byte, Bound(len(cells))), cells, 0); c.isGeneral == want {
			t.Errorf("got %+v for %q", c, cells[:60])
		}
	}
}

func BenchmarkKeys(b *testing.B) {
	cells := cellsOf(keys(20_000))
	out := make([]byte, Bound(len(cells)))
	var c Cells
	for name, step := range map[string]func(){
		"Encode": func() { Encode(out, cells) },
		"Cells":  func() { c.Encode(out, cells, 0) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(cells)))
			for b.Loop() {
				step()
			}
		})
	}
}
