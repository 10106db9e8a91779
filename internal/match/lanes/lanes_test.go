package lanes

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func FuzzLanes(f *testing.F) {
	for seed := range uint64(50) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		size, spread := 1+random.IntN(100), 1+random.Int64N(40)
		s := &Scan{Reach: make([]int64, size/Leaf+1)}
		for at, row := range random.Perm(size) {
			s.Values, s.Rows = append(s.Values, int64(at-50)+random.Int64N(spread)), append(s.Rows, uint32(row))
			s.Reach[at/Leaf] = slices.Max(s.Values)
		}
		for range 200 {
			to := random.IntN(size + 1)
			s.From, s.To = append(s.From, uint32(random.IntN(to+1))), append(s.To, uint32(to))
			s.Floors = append(s.Floors, int64(to-60)+random.Int64N(spread+10))
		}
		checkList(t, s, Width+random.IntN(100))
		checkRank(t, s)
	})
}

func checkList(t *testing.T, s *Scan, room int) {
	for row := 0; row < len(s.From); {
		lefts, rights := make([]uint32, room), make([]uint32, room)
		wantPairs, wantNext := s.listGo(lefts, rights, row, len(s.From))
		for _, list := range []func(_, _ []uint32, _, _ int) (int, int){s.listGo, s.List} {
			clear(lefts)
			clear(rights)
			pairs, next := list(lefts, rights, row, len(s.From))
			wantLefts, wantRights := everyPair(s, row, wantNext)
			if pairs != wantPairs || next != wantNext || !slices.Equal(lefts[:pairs], wantLefts) || !slices.Equal(rights[:pairs], wantRights) {
				t.Fatalf("from row %d got %v and %v up to %d, want %v and %v up to %d", row, lefts[:pairs], rights[:pairs], next, wantLefts, wantRights, wantNext)
			}
		}
		row = wantNext + 1
	}
}

func everyPair(s *Scan, row, end int) (lefts, rights []uint32) {
	for ; row < end; row++ {
		first := len(rights)
		for at := s.From[row]; at < s.To[row]; at++ {
			if s.Values[at] >= s.Floors[row] {
				lefts, rights = append(lefts, uint32(row)), append(rights, s.Rows[at])
			}
		}
		slices.Sort(rights[first:])
	}
	return lefts, rights
}

func checkRank(t *testing.T, s *Scan) {
	sorted, low, want := slices.Sorted(slices.Values(s.Values)), slices.Clone(s.From), slices.Clone(s.From)
	for i, to := range s.To {
		low[i] = max(low[i], to-min(to, Width))
		for want[i] = low[i]; want[i] < to && sorted[want[i]] <= s.Floors[i]; {
			want[i]++
		}
	}
	for _, rank := range []func(_, _ []uint32, _, _ []int64){rankGo, Rank} {
		got := slices.Clone(low)
		if rank(got, s.To, sorted, s.Floors); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
