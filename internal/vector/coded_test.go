package vector_test

import (
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
	"github.com/tenon/tenon/internal/vector/vectortest"
)

func TestStoreKeepsCodesUntilABatchHasNoDictionary(t *testing.T) {
	const batches, rows, entries = 5, 100, 12
	random, pool := rand.New(rand.NewPCG(7, 7)), mem.NewPool()
	defer pool.Close()
	a := mem.NewArena(pool)
	for _, dataType := range []arrow.DataType{arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int64, &arrow.Decimal128Type{Precision: 30}} {
		for plainBatch := range batches + 1 {
			store, want := vector.NewStore(pool, dataType), make([]arrow.Array, batches)
			for _, batch := range random.Perm(batches) {
				picked := vector.Selection{Rows: []uint32{vector.NoRow}, Padded: true}
				for picked.Len() < rows {
					picked.Rows = append(picked.Rows, random.Uint32N(entries))
				}
				v := vector.Take(a, vector.Array{Array: vectortest.Random(random, dataType, entries)}, picked)
				if want[batch] = vector.ToArrow(a, v, dataType); batch == plainBatch {
					v = vector.Array{Array: want[batch]}
				}
				store.Put(a, batch*rows, v)
			}
			held, err := store.Vector(batches * rows)
			if _, isCoded := held.(vector.Taken); err != nil || isCoded != (plainBatch == batches) {
				t.Fatalf("%s with batch %d plain: got a %T, %v", dataType, plainBatch, held, err)
			}
			for batch := range batches {
				got := vector.ToArrow(a, vector.Take(a, held, vector.Range(a, batch*rows, (batch+1)*rows)), dataType)
				if !array.Equal(got, want[batch]) {
					t.Fatalf("got %v, want %v", got, want[batch])
				}
			}
		}
	}
}
