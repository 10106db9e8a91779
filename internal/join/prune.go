package join

import (
	"math"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// prune returns what lets the side's source skip the parts whose keys all lie
// outside the range of the other side's, or nil. The report stays exact only
// for a single key, whose missing values the source can count.
func (s *side) prune(other key.Keys) *table.Prune {
	if len(s.plan.Keys) != 1 || s.condition != nil || s.plan.NullsEqual || s.needsUnmatched(s.which) || s.Detailed {
		return nil
	}
	k := s.plan.Keys[0]
	if !isOrderedAsWords(k.Fields[s.which].Type) || k.Rule.IsText || other.Rows == 0 {
		return nil
	}
	span := sync.OnceValues(func() (least, greatest int64) {
		first, size, ok := other.Range(math.MaxUint64)
		if !ok {
			return math.MinInt64, math.MaxInt64
		}
		return int64(first), int64(first + size - 1)
	})
	return &table.Prune{
		Column: k.Columns[s.which],
		Useless: func(bounds arrow.Array) bool {
			keys := k.Reader(s.which).Read(mem.NewArena(s.pool), vector.Array{Array: bounds})
			if keys.State != nil && (keys.State[0] != equality.Present || keys.State[1] != equality.Present) {
				return false
			}
			low, high := int64(keys.Words[0]), int64(keys.Words[1])
			least, greatest := span()
			return low <= high && (high < least || low > greatest)
		},
		Skipped: func(rows, missing int64) { s.account.skipped(s.which, rows, missing) },
	}
}

// isOrderedAsWords reports that keys of type t keep their order as signed words, or else wrap round.
func isOrderedAsWords(t arrow.DataType) bool {
	return arrow.IsInteger(t.ID()) || t.ID() == arrow.DATE32 || t.ID() == arrow.TIMESTAMP
}
