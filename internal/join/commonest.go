package join

import (
	"slices"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

// splitOff parts the rows of a key that is common on the larger side from the rest. Missing keys make a group on each side.
func (s *spill) splitOff(pair [2]part, larger table.Side, unmatchable bool) (group, rest [2]part, err error) {
	pool := s.pool.Child()
	defer pool.Close()
	place := placing(placeMissing)
	if !unmatchable {
		middle := len(pair[larger]) / 2
		if place, err = s.placeCommonest(pool, larger, pair[larger][middle:middle+1]); err != nil {
			return group, rest, err
		}
	}
	for _, side := range table.Sides {
		if rest[side] = pair[side]; side == larger || !unmatchable {
			halves, err := s.partitionerBy(s.sides[side], 3, place.deal).addAll(pair[side])
			if err != nil {
				return group, rest, err
			}
			rest[side], group[side] = halves[0].part, halves[1].part
		}
	}
	return group, rest, nil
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
