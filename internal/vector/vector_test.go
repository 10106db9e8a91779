package vector_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
	"github.com/tenon/tenon/internal/vector/vectortest"
)

func newPool(t *testing.T) *mem.Pool {
	pool := mem.NewPool()
	t.Cleanup(pool.Close)
	return pool
}

// pick draws a selection, and returns it with the cells that it picks.
func pick(random *rand.Rand, cells []string) (s vector.Selection, picked []string) {
	s.Increasing = random.IntN(2) == 0
	share := random.Float64()
	for row := range cells {
		switch {
		case random.Float64() > share:
			continue
		case s.Increasing:
		case random.IntN(8) == 0:
			s.Rows, s.Padded, picked = append(s.Rows, vector.NoRow), true, append(picked, vectortest.Missing)
			continue
		default:
			row = random.IntN(len(cells))
		}
		s.Rows, picked = append(s.Rows, uint32(row)), append(picked, cells[row])
	}
	return s, picked
}

func check(t *testing.T, what string, got arrow.Array, dataType arrow.DataType, want []string) {
	t.Helper()
	if !arrow.TypeEqual(got.DataType(), dataType) {
		t.Fatalf("%s has type %s", what, got.DataType())
	}
	if err := array.ValidateFull(got); err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	if cells := vectortest.Cells(got); !slices.Equal(cells, want) {
		t.Fatalf("%s is\n%q, want\n%q", what, cells, want)
	}
}

func TestEveryTypeIsStoredTakenAndKept(t *testing.T) {
	for _, level := range kernel.Levels() {
		restore := kernel.Use(level)
		for _, dataType := range vectortest.Types() {
			t.Run(fmt.Sprint(level, dataType), func(t *testing.T) {
				random := rand.New(rand.NewPCG(uint64(level), 2))
				for range 3 {
					storeTakeAndKeep(t, random, dataType)
				}
			})
		}
		restore()
	}
}

func storeTakeAndKeep(t *testing.T, random *rand.Rand, dataType arrow.DataType) {
	pool := newPool(t)
	a, store, keeper := mem.NewArena(pool), vector.NewStore(pool, dataType), vector.NewKeeper()
	keep := func(what string, v vector.Vector, want []string) {
		check(t, what, vector.ToArrow(a, v, dataType), dataType, want)
		kept, err := keeper.Keep(a, v, dataType)
		if err != nil {
			t.Fatal(err)
		}
		a.Reset()
		clear(mem.Make[byte](a, 1<<14))
		check(t, what+", kept,", kept, dataType, want)
	}
	all := []string{vectortest.Missing, vectortest.Missing}
	store.Put(a, 0, vector.Nulls(len(all)))
	keep("a column of nulls", vector.Nulls(len(all)), all)
	for range random.IntN(4) {
		batch := vectortest.Random(random, dataType, random.IntN(150))
		v, cells := vector.Array{Array: batch}, vectortest.Cells(batch)
		if random.IntN(2) == 0 {
			v.Lasting = batch
		}
		keep("a batch", v, cells)
		s, picked := pick(random, cells)
		keep("a selection", vector.Take(a, v, s), picked)
		store.Put(a, len(all), v)
		store.Put(a, len(all)+len(cells), vector.Take(a, v, s))
		all = slices.Concat(all, cells, picked)
	}
	held, err := store.Vector(len(all))
	if err != nil {
		t.Fatal(err)
	}
	keep("the store", held, all)
	s, picked := pick(random, all)
	keep("a selection of the store", vector.Take(mem.NewArena(pool), held, s), picked)
}

// A keeper that has made many megabytes writes past the cache.
func TestLargeResultsAreKept(t *testing.T) {
	a, keeper, random := mem.NewArena(newPool(t)), vector.NewKeeper(), rand.New(rand.NewPCG(3, 4))
	if _, err := keeper.Keep(a, vector.Nulls(2<<20), arrow.PrimitiveTypes.Int64); err != nil {
		t.Fatal(err)
	}
	for _, dataType := range vectortest.Types() {
		batch := vectortest.Random(random, dataType, 3000)
		for _, isFilter := range []bool{true, false} {
			s, want := vector.Selection{Increasing: isFilter}, []string(nil)
			for row, cell := range vectortest.Cells(batch) {
				if random.IntN(10) > 0 {
					s.Rows, want = append(s.Rows, uint32(row)), append(want, cell)
				}
			}
			kept, err := keeper.Keep(a, vector.Take(a, vector.Array{Array: batch}, s), dataType)
			if err != nil {
				t.Fatal(err)
			}
			check(t, dataType.String(), kept, dataType, want)
		}
	}
}

func TestDictionariesThatOutgrowTheirIndexesAreHeld(t *testing.T) {
	pool := newPool(t)
	dataType := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	a, store := mem.NewArena(pool), vector.NewStore(pool, dataType)
	var all []string
	for range 3 {
		cells := vector.NewTextBuilder(a, 100)
		for range 100 {
			cells.Add(fmt.Append(nil, len(all)))
			all = append(all, fmt.Sprintf(`"%d"`, len(all)))
		}
		store.Put(a, len(all)-100, cells.Text)
	}
	held, err := store.Vector(len(all))
	if err != nil {
		t.Fatal(err)
	}
	check(t, "a part", vector.ToArrow(a, vector.Take(a, held, vector.Range(a, 150, 250)), dataType), dataType, all[150:250])
	if _, err := vector.NewKeeper().Keep(a, held, dataType); err == nil || !strings.Contains(err.Error(), "int8") {
		t.Errorf("keeping 300 values under int8 indexes gave %v", err)
	}
}
