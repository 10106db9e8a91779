// Package sweep answers an as-of join with no index, where both sides come in order of time.
//
// It merges a batch of left rows with the stretch of right rows that lies among
// them, and remembers the latest row of each group.
package sweep

import (
	"slices"
	"sort"

	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

const (
	// maxRatio is how many right rows, or groups, for each left row are cheaper to sweep than to index.
	maxRatio = 16
	// runUp is how many rows for each group are swept ahead of a batch, so that few groups must be searched for.
	runUp = 4
	// unseen stands for the latest row of a group that the sweep has not met.
	unseen = kernel.NoRow - 1
)

// Right is the right rows.
type Right struct {
	// Keys ascend.
	Keys []int64
	// Index must not be unique.
	Index *hashindex.Index
}

// Latest returns, for each left row, the last row of its group whose key is at
// most the row's, or NoRow. It returns nil if the batch does not suit a sweep.
func (r Right) Latest(a *mem.Arena, groups []uint32, keys []int64) []uint32 {
	if len(keys) == 0 || !slices.IsSorted(keys) {
		return nil
	}
	from, to := max(0, r.above(keys[0])-runUp*r.Index.Groups()), r.above(keys[len(keys)-1])
	if max(to-from, r.Index.Groups()) > maxRatio*len(keys) {
		return nil
	}
	// Entry 0 is NoGroup's, and the last takes the writes that are not meant.
	latest := mem.Make[uint32](a, r.Index.Groups()+2)
	for i := range latest {
		latest[i] = unseen
	}
	found := r.merge(a, latest, groups, keys, from, to)
	for row, right := range found {
		if groups[row] == hashindex.NoGroup {
			found[row] = kernel.NoRow
		} else if right == unseen {
			found[row] = r.lastBefore(groups[row], from)
		}
	}
	return found
}

func (r Right) above(key int64) int {
	return sort.Search(len(r.Keys), func(row int) bool { return r.Keys[row] > key })
}

// merge has no branch on which side comes next, since that is as good as random.
func (r Right) merge(a *mem.Arena, latest, groups []uint32, keys []int64, from, to int) []uint32 {
	entries, rightKeys := mem.Make[uint32](a, to-from), r.Keys[from:to]
	for i := range entries {
		entries[i] = r.Index.GroupOf(uint32(from+i)) + 1
	}
	found, left, spare := mem.Make[uint32](a, len(keys)), 0, uint32(len(latest)-1)
	for right := 0; right < len(rightKeys); {
		var takes uint32
		if rightKeys[right] <= keys[left] {
			takes = 1
		}
		found[left] = latest[groups[left]+1]
		latest[entries[right]&-takes|spare&^-takes] = uint32(from + right)
		right, left = right+int(takes), left+1-int(takes)
	}
	for ; left < len(keys); left++ {
		found[left] = latest[groups[left]+1]
	}
	return found
}

func (r Right) lastBefore(group uint32, row int) uint32 {
	starts, members := r.Index.Members()
	rows := members[starts[group]:starts[group+1]]
	if at, _ := slices.BinarySearch(rows, uint32(row)); at > 0 {
		return rows[at-1]
	}
	return kernel.NoRow
}
