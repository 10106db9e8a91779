package windowed

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A gathering makes one batch of rows from any blocks: it takes each block's
// share, stacks the shares, and then takes the rows in their order.
type gathering struct {
	*side
	a         *mem.Arena
	stretches []windowedStretch
	// starts has each stretch's first row in the batch, and then the number of rows.
	starts []int
	shares []share
	order  vector.Selection
	taken  []vector.Vector // by slot
	// keyed, if set, selects the rows that have their key, and NoRow for the others.
	keyed *vector.Selection
}

type share struct {
	block       *held
	first, size int
	picked      vector.Selection
}

func (s *side) gather(a *mem.Arena, stretches []windowedStretch) *gathering {
	g := &gathering{side: s, a: a, stretches: stretches, starts: mem.Zeroed[int](a, len(stretches)+1), taken: make([]vector.Vector, len(s.kept))}
	index, shareOf, at := map[*held]int{}, mem.Make[int](a, len(stretches)), 0
	for i, st := range stretches {
		if i == 0 || st.block != stretches[i-1].block {
			var known bool
			if at, known = index[st.block]; !known {
				at, index[st.block], g.shares = len(g.shares), len(g.shares), append(g.shares, share{block: st.block})
			}
		}
		n := int(st.to - st.from)
		shareOf[i], g.starts[i+1], g.shares[at].size = at, g.starts[i]+n, g.shares[at].size+n
	}
	rows, first := mem.Make[uint32](a, g.rows()), 0
	for i := range g.shares {
		sh := &g.shares[i]
		sh.first, sh.picked, first = first, vector.Selection{Rows: rows[first:first], Increasing: true}, first+sh.size
	}
	g.order = vector.Selection{Rows: mem.Make[uint32](a, g.rows())[:0], Increasing: true}
	for i, st := range stretches {
		sh := &g.shares[shareOf[i]]
		place := sh.first + sh.picked.Len()
		add(&g.order, place, place+int(st.to-st.from))
		add(&sh.picked, int(st.from), int(st.to))
	}
	return g
}

func add(s *vector.Selection, from, to int) {
	s.Increasing = s.Increasing && (len(s.Rows) == 0 || s.Rows[len(s.Rows)-1] < uint32(from))
	for row := from; row < to; row++ {
		s.Rows = append(s.Rows, uint32(row))
	}
}

func (g *gathering) rows() int { return g.starts[len(g.stretches)] }

func (g *gathering) locate(row int) table.Place {
	i, _ := slices.BinarySearch(g.starts, row+1)
	return g.stretches[i-1].block.Place(int(g.stretches[i-1].from) + row - g.starts[i-1])
}

func (g *gathering) batch(recipes [][]part) (batch table.Batch, err error) {
	batch = table.Batch{Rows: g.rows(), Vectors: make([]vector.Vector, len(recipes)), Locate: g.locate}
	if g.join.groupsMissing {
		if err := g.findKeyless(); err != nil {
			return batch, err
		}
	}
	for i, parts := range recipes {
		vectors := make([]vector.Vector, len(parts))
		for n, p := range parts {
			if p.slot == isMade {
				vectors[n], err = g.make(p.want)
			} else {
				vectors[n], err = g.take(p.slot)
			}
			if err != nil {
				return batch, err
			}
		}
		if batch.Vectors[i] = vectors[0]; len(parts) > 1 {
			batch.Vectors[i] = vector.Joined{Parts: vectors, Separator: parts[0].want.Speller.Separator()}
		} else if g.keyed != nil && g.isKey(parts[0].want) && (i < len(g.keys()) || !g.join.Tapped) {
			batch.Vectors[i] = vector.Take(g.a, vectors[0], *g.keyed)
		}
	}
	return batch, nil
}

func (g *gathering) take(slot int) (vector.Vector, error) {
	if g.taken[slot] == nil {
		parts := make([]vector.Vector, len(g.shares))
		for i, sh := range g.shares {
			parts[i] = vector.Take(g.a, sh.block.Vectors[slot], sh.picked)
		}
		stacked, err := vector.Stack(g.a, parts, table.StoredTypes(g.kept[slot : slot+1])[0])
		if err != nil {
			return nil, err
		}
		g.taken[slot] = vector.Take(g.a, stacked, g.order)
	}
	return g.taken[slot], nil
}

func (g *gathering) isKey(want table.Want) bool {
	return want.Speller == nil && slices.ContainsFunc(g.keys(), func(k plan.Key) bool { return k.Columns[g.which] == want.Columns[0].Index })
}

// findKeyless finds the rows that lack some part of their key. They are given none at all, so that they group.
func (g *gathering) findKeyless() error {
	keyed := vector.Selection{Rows: vector.Range(g.a, 0, g.rows()).Rows, Padded: true}
	for _, k := range g.keys() {
		v, err := g.take(g.keySlot(k))
		if err != nil {
			return err
		}
		keys := k.Reader(g.which).Read(g.a, v)
		for row := range keyed.Rows {
			if keys.StateOf(row) == equality.Missing {
				keyed.Rows[row], g.keyed = vector.NoRow, &keyed
			}
		}
	}
	return nil
}

// make fulfils a want for a made column.
func (g *gathering) make(want table.Want) (v vector.Vector, err error) {
	m, fields := made(want.Columns[0].Index-g.width()), want.Fields()
	if m > windowEnd {
		return vector.Fixed(m.field().Type, g.numbers(m), nil), nil
	}
	// Each window's bound is spelled once.
	bounds, windowOf := mem.Make[int64](g.a, len(g.stretches))[:0], mem.Make[uint32](g.a, g.rows())
	for i, st := range g.stretches {
		if span := g.round.windows[st.window]; i == 0 || st.window != g.stretches[i-1].window {
			bounds = append(bounds, [...]int64{span.Start, span.End}[m])
		}
		for row := g.starts[i]; row < g.starts[i+1]; row++ {
			windowOf[row] = uint32(len(bounds) - 1)
		}
	}
	if want.Speller != nil && want.Speller.Verbatim() {
		fields[0].Type = boundType
	}
	if v, err = value.Convert(g.a, vector.Fixed(boundType, bounds, nil), boundType, fields[0].Type); err != nil {
		return nil, err
	}
	if want.Speller == nil {
		return plain(g.a, vector.Take(g.a, v, vector.Selection{Rows: windowOf}), fields[0].Type), nil
	}
	if v, err = want.Speller.Spell(g.a, fields, []vector.Vector{v}); err != nil {
		return nil, err
	}
	return vector.Take(g.a, vector.ToText(g.a, v), vector.Selection{Rows: windowOf}), nil
}

func plain(a *mem.Arena, v vector.Vector, t arrow.DataType) vector.Vector {
	return vector.Array{Array: vector.ToArrow(a, v, t)}
}

func (g *gathering) numbers(m made) []int64 {
	numbers := mem.Zeroed[int64](g.a, g.rows())
	if m == serial {
		for i, st := range g.stretches {
			for row := st.from; row < st.to; row++ {
				numbers[g.starts[i]+int(row-st.from)] = st.block.order<<32 | int64(row)
			}
		}
	} else if g.keyed != nil {
		for row, picked := range g.keyed.Rows {
			if picked == vector.NoRow {
				numbers[row] = 1 + int64(g.which)
			}
		}
	}
	return numbers
}
