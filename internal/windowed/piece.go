package windowed

import (
	"slices"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/plan"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
	"github.com/tenon/tenon/internal/window"
)

// A piece is some rows of a side, in order of window.
type piece struct {
	// bounds has each window's start and end, and windowOf each row's window.
	bounds   [2][]int64
	windowOf []uint32
	// take returns a kept vector.
	take   func(slot int) (vector.Vector, error)
	locate func(row int) table.Place
	// serials is only for streams.
	serials func() []int64
}

func newPiece(a *mem.Arena, rows, windows int) piece {
	return piece{bounds: [2][]int64{mem.Make[int64](a, windows)[:0], mem.Make[int64](a, windows)[:0]}, windowOf: mem.Make[uint32](a, rows)[:0]}
}

func (p *piece) addRows(w window.Span, rows int) {
	starts, ends := &p.bounds[windowStart], &p.bounds[windowEnd]
	if last := len(*ends) - 1; last < 0 || (*starts)[last] != w.Start || (*ends)[last] != w.End {
		*starts, *ends = append(*starts, w.Start), append(*ends, w.End)
	}
	for range rows {
		p.windowOf = append(p.windowOf, uint32(len(*ends)-1))
	}
}

// An assembly makes the batch that the join wants of a piece.
type assembly struct {
	*side
	piece
	a *mem.Arena
	// keyed, if set, selects the rows that have their key, and NoRow for the others.
	keyed *vector.Selection
}

func (b *assembly) batch(recipes [][]part) (batch table.Batch, err error) {
	batch = table.Batch{Rows: len(b.windowOf), Vectors: make([]vector.Vector, len(recipes)), Locate: b.locate}
	if b.join.groupsMissing {
		if err := b.findKeyless(); err != nil {
			return batch, err
		}
	}
	for i, parts := range recipes {
		vectors := make([]vector.Vector, len(parts))
		for n, p := range parts {
			if p.slot == isMade {
				vectors[n], err = b.make(p.want)
			} else {
				vectors[n], err = b.take(p.slot)
			}
			if err != nil {
				return batch, err
			}
		}
		if batch.Vectors[i] = vectors[0]; len(parts) > 1 {
			batch.Vectors[i] = vector.Joined{Parts: vectors, Separator: parts[0].want.Speller.Separator()}
		} else if b.keyed != nil && b.isKey(parts[0].want) && (i < len(b.keys()) || !b.join.Tapped) {
			batch.Vectors[i] = vector.Take(b.a, vectors[0], *b.keyed)
		}
	}
	return batch, nil
}

func (b *assembly) isKey(want table.Want) bool {
	return want.Speller == nil && slices.ContainsFunc(b.keys(), func(k plan.Key) bool { return k.Columns[b.which] == want.Columns[0].Index })
}

// findKeyless finds the rows that lack some part of their key. They are given none at all, so that they group.
func (b *assembly) findKeyless() error {
	keyed, count := vector.Selection{Rows: vector.Range(b.a, 0, len(b.windowOf)).Rows, Padded: true}, int64(0)
	for _, k := range b.keys() {
		v, err := b.take(b.keySlot(k))
		if err != nil {
			return err
		}
		keys := k.Reader(b.which).Read(b.a, v)
		for row, picked := range keyed.Rows {
			if picked != vector.NoRow && keys.StateOf(row) == equality.Missing {
				keyed.Rows[row], b.keyed, count = vector.NoRow, &keyed, count+1
			}
		}
	}
	b.keyless.Add(count)
	return nil
}

// make fulfils a want for a made column.
func (b *assembly) make(want table.Want) (vector.Vector, error) {
	switch m := made(want.Columns[0].Index - b.width()); m {
	case serial:
		return integers(b.serials()), nil
	case keyless:
		return integers(b.keylessMarks()), nil
	default:
		return b.bound(m, want)
	}
}

// bound converts and spells each window's bound once.
func (b *assembly) bound(m made, want table.Want) (vector.Vector, error) {
	fields, rows := want.Fields(), vector.Selection{Rows: b.windowOf}
	if want.Speller != nil && want.Speller.Verbatim() {
		fields[0].Type = boundType
	}
	v, err := value.Convert(b.a, vector.Fixed(boundType, b.bounds[m], nil), boundType, fields[0].Type)
	if err != nil {
		return nil, err
	}
	if want.Speller == nil {
		return vector.Array{Array: vector.ToArrow(b.a, vector.Take(b.a, v, rows), fields[0].Type)}, nil
	}
	if v, err = want.Speller.Spell(b.a, fields, []vector.Vector{v}); err != nil {
		return nil, err
	}
	return vector.Take(b.a, vector.ToText(b.a, v), rows), nil
}

func (b *assembly) keylessMarks() []int64 {
	marks := mem.Zeroed[int64](b.a, len(b.windowOf))
	if b.keyed != nil {
		for row, picked := range b.keyed.Rows {
			if picked == vector.NoRow {
				marks[row] = 1 + int64(b.which)
			}
		}
	}
	return marks
}
