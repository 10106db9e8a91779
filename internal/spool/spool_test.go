package spool

import (
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

func newTestFile(t *testing.T, dir string) (*File, *mem.Arena) {
	t.Helper()
	pool, f := mem.NewPool(), NewSharedFile(dir, 2)
	t.Cleanup(func() {
		if pool.Close(); f.Close() != nil {
			t.Error("the file did not close")
		}
	})
	f.Keep(pool, pageBytes)
	return f, mem.NewArena(pool)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// randomColumns has numbers and lengths of every packed width.
func randomColumns(a *mem.Arena, random *rand.Rand, rows int) ([]vector.Vector, []arrow.DataType) {
	base, shift, longest := random.Int64()-random.Int64(), random.IntN(64), []int{3, 300, 70_000}[random.IntN(3)]
	wide, narrow, text := make([]int64, rows), make([]int32, rows), vector.NewTextBuilder(a, rows)
	truths := array.NewBooleanBuilder(a)
	for row := range rows {
		wide[row] = base + int64(random.Uint64()>>shift)
		narrow[row] = int32(wide[row])
		truths.AppendValues([]bool{random.IntN(2) == 0}, []bool{random.IntN(50) > 0})
		if random.IntN(5) == 0 {
			text.EndMissing()
		} else {
			text.Add([]byte(strings.Repeat(string(rune('a'+row%26)), random.IntN(longest)>>random.IntN(16))))
		}
	}
	validity := vector.Bitmap(a, rows, func(int) bool { return random.IntN(4) > 0 })
	types := []arrow.DataType{
		arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int16,
		arrow.BinaryTypes.String, arrow.BinaryTypes.String, arrow.FixedWidthTypes.Boolean, arrow.ListOf(arrow.PrimitiveTypes.Int64),
	}
	return []vector.Vector{
		vector.Fixed(types[0], wide, nil), vector.Fixed(types[1], narrow, validity), vector.Fixed(types[2], mem.Cast[int16](wide)[:rows], validity),
		text.Text, vector.Concatenated(text.Text, text.Text), vector.Array{Array: truths.NewArray()},
		vector.Nest(types[6], rows, validity, mem.Cast[int32](vector.Range(a, 0, rows+1).Rows), vector.Fixed(types[0], wide, nil).Data()),
	}, types
}

func TestBlocksComeBackAsOne(t *testing.T) {
	f, a := newTestFile(t, t.TempDir())
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		vectors, types := randomColumns(a, random, 1+random.IntN(600))
		batch, streams := must(NewBatch(a, vectors, types)), []*Stream{f.NewStream(), f.NewStream()}
		var blocks []Block
		for from := 0; from < batch.Rows; from += blocks[len(blocks)-1].Rows {
			stream := streams[random.IntN(2)]
			blocks = append(blocks, must(stream.Write(a, batch, from, from+1+random.IntN(batch.Rows-from))))
			if random.IntN(3) == 0 && stream.Flush() != nil {
				t.Fatal("the stream did not flush")
			}
		}
		for i, v := range must(Read(a, blocks, types)) {
			if !array.Equal(vector.ToArrow(a, v, types[i]), vector.ToArrow(a, vectors[i], types[i])) {
				t.Fatalf("seed %d: column %d changed", seed, i)
			}
		}
		streams[0].Free()
		streams[1].Free()
		a.Reset()
	}
	if size := f.count * pageBytes; size > 16<<20 {
		t.Errorf("the file has grown to %d bytes, though its space was given back", size)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	dir := t.TempDir()
	f, a := newTestFile(t, dir)
	types := []arrow.DataType{arrow.BinaryTypes.String}
	block := must(f.Write(a, []vector.Vector{vector.Repeat(a, []byte("cell"), pageBytes)}, types))
	if names, _ := os.ReadDir(dir); len(names) > 0 && runtime.GOOS != "windows" {
		t.Errorf("a kill would leave %v", names)
	}
	must(f.lanes[0].file.WriteAt([]byte{0xff}, 99))
	if _, err := f.Read(a, block, types); err == nil || !strings.Contains(err.Error(), "changed on disk") {
		t.Errorf("a damaged block gives the error %v", err)
	}
}
