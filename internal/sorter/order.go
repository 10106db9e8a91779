package sorter

import (
	"context"
	"sort"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// An item is a row's keys, offset so that they compare as unsigned, and then its number.
type item [4]uint64

const number = 3

func (x *item) precedes(y *item) bool {
	if x[0] != y[0] {
		return x[0] < y[0]
	}
	if x[1] != y[1] {
		return x[1] < y[1]
	}
	return x[2] < y[2]
}

func (s *Sorter) items(a *mem.Arena, vectors []vector.Vector, rows int) []item {
	items := mem.Zeroed[item](a, rows)
	for k := range s.keys {
		for row, key := range vector.Values[uint64](vector.ToArrow(a, vectors[k], s.types[k])) {
			items[row][k], items[row][number] = key^1<<63, uint64(row)
		}
	}
	return items
}

// order fills rows with the row numbers of vectors in the order of their keys.
func (s *Sorter) order(a *mem.Arena, vectors []vector.Vector, rows []uint32) vector.Selection {
	order := vector.Selection{Rows: rows, Increasing: true}
	if s.keys == 0 {
		for i := range rows {
			rows[i] = uint32(i)
		}
		return order
	}
	items := s.items(a, vectors, len(rows))
	mergeSort(s.run.Context, items, mem.Make[item](a, len(rows)/2))
	for i := range items {
		rows[i] = uint32(items[i][number])
		order.Increasing = order.Increasing && rows[i] == uint32(i)
	}
	return order
}

// mergeSort is stable, and moves only the items where two halves overlap, so
// that rows nearly in order cost little. It gives up once ctx is done.
func mergeSort(ctx context.Context, items, spare []item) {
	const few, many = 8, 1 << 16
	if len(items) <= few {
		for i := 1; i < len(items); i++ {
			for at := i; at > 0 && items[at].precedes(&items[at-1]); at-- {
				items[at], items[at-1] = items[at-1], items[at]
			}
		}
		return
	}
	stopped := func() bool { return len(items) > many && ctx.Err() != nil }
	if stopped() {
		return
	}
	right := len(items) / 2
	mergeSort(ctx, items[:right], spare)
	mergeSort(ctx, items[right:], spare)
	if !items[right].precedes(&items[right-1]) || stopped() {
		return
	}
	at := sort.Search(right, func(i int) bool { return items[right].precedes(&items[i]) })
	left := spare[:copy(spare, items[at:right])]
	for ; len(left) > 0 && right < len(items); at++ {
		if items[right].precedes(&left[0]) {
			items[at], right = items[right], right+1
		} else {
			items[at], left = left[0], left[1:]
		}
	}
	copy(items[at:], left)
}
