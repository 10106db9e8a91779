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
}

// Equal returns the matcher of a join on keys alone.
func Equal(index *hashindex.Index, pick Pick) Matcher { return equal{index, pick} }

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
	starts, members := m.index.Members()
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
		return Expand(a, members, from, to, left.Limit, emit)
	}
	kernel.Gather32(from, members, from, kernel.NoRow)
	return emit(Pairs{Right: from})
}

// Expand pairs each left row i with the right rows members[from[i]:to[i]].
func Expand(a *mem.Arena, members, from, to []uint32, limit int, emit func(Pairs) error) error {
	// Short runs are written four at a time, past their end, to spare a mispredicted branch.
	const stride = 4
	lefts, rights := mem.Make[uint32](a, limit+stride), mem.Make[uint32](a, limit+stride)
	n := 0
	flush := func(more bool) error {
		kernel.Gather32(rights, members, rights[:n], kernel.NoRow)
		pairs := Pairs{Left: lefts[:n], Right: rights[:n], More: more}
		n = 0
		return emit(pairs)
	}
	for row, at := range from {
		for end := to[row]; ; {
			count := min(int(end-at), limit-n)
			for i := 0; ; i += stride {
				left, next := uint32(row), at+uint32(i)
				*(*[stride]uint32)(lefts[n+i:]) = [stride]uint32{left, left, left, left}
				*(*[stride]uint32)(rights[n+i:]) = [stride]uint32{next, next + 1, next + 2, next + 3}
				if i+stride >= count {
					break
				}
			}
			if n, at = n+count, at+uint32(count); at == end {
				break
			}
			if err := flush(true); err != nil {
				return err
			}
		}
	}
	return flush(false)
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
