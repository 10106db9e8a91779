package hashindex

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
)

// These sizes reach what joins of small tables do not: several tasks, and a first table that is too small.
func TestLargeIndexesAgreeWithAMap(t *testing.T) {
	const rows = 400_000
	for _, c := range []struct{ distinct, spread uint64 }{{500, 1 << 40}, {100_000, 1 << 40}, {100_000, 1}, {1 << 60, 1}} {
		random := rand.New(rand.NewPCG(c.distinct, c.spread))
		keys := key.Keys{Rows: rows, Columns: []key.Column{{Words: make([]uint64, rows)}}, State: make([]equality.State, rows)}
		want := map[uint64][]uint32{}
		for row := range uint32(rows) {
			word := random.Uint64N(c.distinct) * c.spread
			if keys.Columns[0].Words[row] = word; row%7 == 0 {
				keys.State[row] = equality.Missing
			} else {
				want[word] = append(want[word], row)
			}
		}
		err := flow.Do(t.Context(), flow.Settings{Threads: 3}, func(run *flow.Run) error {
			index, err := Build(run, run.Pool, keys)
			if err != nil {
				return err
			}
			starts, members := index.Members()
			for row, group := range index.Lookup(mem.NewArena(run.Pool), keys) {
				equals := want[keys.Columns[0].Words[row]]
				switch {
				case group != index.GroupOf(uint32(row)), (group == NoGroup) != (row%7 == 0):
					t.Fatalf("%+v: row %d is in group %d", c, row, group)
				case group == NoGroup || equals[0] != uint32(row):
				case index.First(group) != equals[0], !index.IsUnique() && !slices.Equal(members[starts[group]:starts[group+1]], equals):
					t.Fatalf("%+v: the group of row %d is not %v", c, row, equals)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
