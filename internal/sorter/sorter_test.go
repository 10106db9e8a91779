package sorter_test

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/sorter"
	"github.com/tenon/tenon/internal/vector"
)

type row struct {
	keys [2]int64
	text string
}

var integer = arrow.PrimitiveTypes.Int64

func sorted(run *flow.Run, keys int, rows []row, step int) (got []row, err error) {
	s, a := sorter.New(run, keys, integer, integer, arrow.BinaryTypes.String), mem.NewArena(run.Pool)
	defer func() { err = errors.Join(err, s.Close()) }()
	for batch := range slices.Chunk(rows, step) {
		first, second, text := mem.Make[int64](a, len(batch)), mem.Make[int64](a, len(batch)), vector.NewTextBuilder(a, len(batch))
		for i, r := range batch {
			first[i], second[i] = r.keys[0], r.keys[1]
			text.Add([]byte(r.text))
		}
		if err := s.Add(a, []vector.Vector{vector.Fixed(integer, first, nil), vector.Fixed(integer, second, nil), text.Text}); err != nil {
			return nil, err
		}
	}
	if err := s.Finish(); err != nil {
		return nil, err
	}
	for from := 0; from < s.Rows(); from += step + 1 {
		v, err := s.Read(a, from, min(from+step+1, s.Rows()))
		if err != nil {
			return nil, err
		}
		second, text := vector.Values[int64](vector.ToArrow(a, v[1], integer)), vector.ToText(a, v[2])
		for i, first := range vector.Values[int64](vector.ToArrow(a, v[0], integer)) {
			got = append(got, row{[2]int64{first, second[i]}, string(text.At(i))})
		}
	}
	return got, nil
}

func TestAgreesWithAStableSort(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		rows, keys, spread, drift := make([]row, r.IntN(300)), r.IntN(3), 1+r.Int64N(20), r.IntN(2)
		for i := range rows {
			rows[i] = row{[2]int64{int64(i*drift/8) - r.Int64N(spread), r.Int64N(3)}, strconv.Itoa(i)}
		}
		want := slices.Clone(rows)
		slices.SortStableFunc(want, func(a, b row) int { return slices.CompareFunc(a.keys[:keys], b.keys[:keys], cmp.Compare) })
		settings := flow.Settings{TempDir: t.TempDir(), Switches: flow.Switches{HeldRows: r.IntN(4) * 9, BatchRows: r.IntN(8)}}
		err := flow.Do(t.Context(), settings, func(run *flow.Run) error {
			got, err := sorted(run, keys, rows, 1+r.IntN(12))
			if !slices.Equal(got, want) {
				t.Errorf("seed %d: got %v, want %v", seed, got, want)
			}
			return err
		})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := flow.Do(ctx, flow.Settings{}, func(run *flow.Run) error {
		_, err := sorted(run, 2, make([]row, 10), 5)
		return err
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}
