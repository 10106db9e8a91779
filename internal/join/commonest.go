package join

import (
	"slices"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

// joinLarge joins parts whose right rows do not fit in memory, and mostly have one key.
func (s *spill) joinLarge(pair [2]part, depth int) error {
	if len(s.codecs[table.Right].shape) == 0 {
		return s.joinOneKey(pair[table.Left], pair[table.Right])
	}
	split, err := s.splitOff(pair, table.Right, false)
	if err != nil {
		return err
	}
	defer free(split.written)
	if err := s.unlessBreach(s.joinOneKey(split.group[table.Left], split.group[table.Right])); err != nil {
		return err
	}
	return s.joinPair(split.rest, depth < maxDepth, false, depth)
}

// joinOneKey joins rows that all have the same key, however many they are.
func (s *spill) joinOneKey(left, right part) error {
	err := s.codecs[table.Right].feed(right[:1])(func(_ *flow.Worker, a *mem.Arena, r *rows) error {
		s.account.studyOversized(a, r, int64(left.rows()), int64(right.rows()))
		return nil
	})
	if err != nil {
		return err
	}
	return s.withMarks(left, right, func() error {
		if ruler := s.newRuler(); ruler != nil && len(left) > 0 {
			return s.passZones(ruler, left, right, 0)
		}
		return s.passStretches(left, right)
	})
}

// A split is the rows of one key, and the rest.
type split struct {
	group, rest [2]part
	written     []partition
}

// splitOff splits off a key that is common on the larger side. Missing keys make a group on each side.
func (s *spill) splitOff(pair [2]part, larger table.Side, unmatchable bool) (halves split, err error) {
	pool := s.pool.Child()
	defer pool.Close()
	place := placing(placeMissing)
	if !unmatchable {
		middle := len(pair[larger]) / 2
		if place, err = s.placeCommonest(pool, larger, pair[larger][middle:middle+1]); err != nil {
			return halves, err
		}
	}
	for _, side := range table.Sides {
		if halves.rest[side] = pair[side]; side == larger || !unmatchable {
			parts, err := s.partitionerBy(s.sides[side], 3, place.deal).addAll(pair[side])
			if err != nil {
				return halves, err
			}
			halves.rest[side], halves.group[side], halves.written = parts[0].part, parts[1].part, append(halves.written, parts...)
		}
	}
	return halves, nil
}

func placeMissing(a *mem.Arena, keys key.Keys) []uint64 {
	places := mem.Zeroed[uint64](a, keys.Rows)
	for row, state := range keys.State {
		if state == equality.Missing {
			places[row] = 1
		}
	}
	return places
}

// placeCommonest returns a placing that gives 1 to the commonest key of a sample.
func (s *spill) placeCommonest(pool *mem.Pool, side table.Side, sample part) (placing, error) {
	held, err := s.sides[side].hold(pool, s.codecs[side].feed(sample))
	if err != nil {
		return nil, err
	}
	g, err := s.newGrouped(pool, held)
	if err != nil {
		return nil, err
	}
	commonest := slices.MaxFunc(g.groupOf, func(a, b uint32) int { return g.index.Size(a) - g.index.Size(b) })
	return func(a *mem.Arena, keys key.Keys) []uint64 {
		places := mem.Zeroed[uint64](a, keys.Rows)
		for row, found := range g.lookUp(a, keys) {
			if found == commonest {
				places[row] = 1
			}
		}
		return places
	}, nil
}
