package match

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

type equal struct {
	index *hashindex.Index
	pick  Pick
	// members is nil if pairs name places among the index's members instead.
	members []uint32
}

// Equal returns the matcher of a join on keys alone.
func Equal(index *hashindex.Index, pick Pick) Matcher {
	_, members := index.Members()
	return equal{index, pick, members}
}

// EqualInGroupOrder is Equal with every pair, for right rows that have been put in the order of the index's members.
func EqualInGroupOrder(index *hashindex.Index) Matcher { return equal{index: index, pick: All} }

func (m equal) Effort() int {
	if _, members := m.index.Members(); m.pick == All && len(members) > 0 {
		return len(members) / m.index.Groups()
	}
	return 1
}

func (m equal) Match(w *flow.Worker, left Left, emit func(Pairs) error) error {
	if m.index.IsUnique() {
		return emit(Pairs{Right: left.Groups})
	}
	a := w.Arena()
	defer w.Release(a)
	starts, _ := m.index.Members()
	from, to := mem.Make[uint32](a, len(left.Groups)), mem.Make[uint32](a, len(left.Groups))
	switch m.pick {
	case First:
		kernel.Gather32(from, starts, left.Groups, kernel.NoRow)
	case Last:
		kernel.Gather32(from, starts[1:], left.Groups, 0)
		for row := range from {
			from[row]--
		}
	case All:
		kernel.Gather32(from, starts, left.Groups, 0)
		kernel.Gather32(to, starts[1:], left.Groups, 0)
		return expand(a, m.members, from, to, left.Limit, emit)
	}
	kernel.Gather32(from, m.members, from, kernel.NoRow)
	return emit(Pairs{Right: from})
}

// expand pairs each left row i with the right rows members[from[i]:to[i]], or without members with those from from[i] up to to[i].
// It may change from.
func expand(a *mem.Arena, members, from, to []uint32, limit int, emit func(Pairs) error) error {
	limit = evenShare(from, to, limit)
	lefts, rights := mem.Make[uint32](a, limit+kernel.SpreadSlack), mem.Make[uint32](a, limit+kernel.SpreadSlack)
	for row := 0; ; {
		done, n := kernel.Spread(lefts, rights, from[row:], to[row:], uint32(row), limit)
		if row += done; n == 0 && row < len(from) {
			// This row alone has too many pairs.
			_, n = kernel.Spread(lefts, rights, from[row:row+1], []uint32{from[row] + uint32(limit)}, uint32(row), limit)
			from[row] += uint32(limit)
		}
		if members != nil {
			kernel.Gather32(rights, members, rights[:n], kernel.NoRow)
		}
		more := row < len(from)
		if err := emit(Pairs{Left: lefts[:n], Right: rights[:n], More: more}); err != nil || !more {
			return err
		}
	}
}

// evenShare returns a number of pairs near limit that leaves no small batch at the end.
func evenShare(from, to []uint32, limit int) int {
	var pairs int64
	for row, at := range from {
		pairs += int64(to[row] - at)
	}
	batches := max(1, (pairs+int64(limit/2))/int64(limit))
	// A batch ends with a whole row, so it may fall a little short.
	return int(pairs/batches) + limit/64 + 1
}

// Reduce returns an emit function for all the pairs of a batch of that many
// rows, which passes on to emit only each left row's first or last.
func Reduce(a *mem.Arena, rows int, pick Pick, emit func(Pairs) error) func(Pairs) error {
	picked := mem.Make[uint32](a, rows)
	for row := range picked {
		picked[row] = kernel.NoRow
	}
	return func(pairs Pairs) error {
		if pairs.Left == nil {
			return emit(pairs)
		}
		for i, row := range pairs.Left {
			if pick == Last || picked[row] == kernel.NoRow {
				picked[row] = pairs.Right[i]
			}
		}
		if pairs.More {
			return nil
		}
		return emit(Pairs{Right: picked})
	}
}
