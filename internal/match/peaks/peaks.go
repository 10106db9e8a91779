// Package peaks finds, among a stretch of positions, those whose values reach
// given floors, in time that grows with how many do.
//
// Over each column of values stands a tree whose nodes hold the greatest value
// below them, so a search enters only the nodes that hold something for it.
// Over rows sorted by one key, with one column, that answers any two
// inequalities: a point in a range, an overlap, or two that are unrelated.
package peaks

import (
	"math"
	"math/bits"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match/lanes"
	"github.com/tenon/tenon/internal/mem"
)

// A node's values fill one cache line.
const (
	fanBits = 3
	fan     = 1 << fanBits
)

// levels has a column's values, and then again and again the greatest of each fan of them.
type levels [][]int64

// newLevels takes values with mem.Slack behind them.
func newLevels(pool *mem.Pool, values []int64) levels {
	var l levels
	for {
		nodes := (len(values) + fan - 1) / fan
		for len(values) < nodes*fan {
			values = append(values, math.MinInt64)
		}
		if l = append(l, values); nodes <= 1 {
			return l
		}
		above := mem.Table[int64](pool, nodes)
		for node := range above {
			v := (*[fan]int64)(values[node*fan:])
			above[node] = max(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7])
		}
		values = above
	}
}

// A Tree indexes columns of values by position.
type Tree struct {
	size    int
	columns []levels
	// reach has, for each leaf, the first column's greatest value from the
	// start of a group to the leaf's end. It ends most searches in their first leaf.
	reach []int64
	// merits is what Best maximises.
	merits levels
}

// New indexes columns, which come from mem.Table. No search crosses one of starts, whose last is their length.
func New(pool *mem.Pool, starts []uint32, columns [][]int64) *Tree {
	t := &Tree{size: int(starts[len(starts)-1])}
	for _, values := range columns {
		t.columns = append(t.columns, newLevels(pool, values))
	}
	if len(columns) == 0 {
		return t
	}
	t.reach = mem.Table[int64](pool, t.size/fan+1)
	for group, end := range starts[1:] {
		greatest := int64(math.MinInt64)
		for at := starts[group]; at < end; at++ {
			greatest = max(greatest, columns[0][at])
			t.reach[at/fan] = greatest
		}
	}
	return t
}

// Scan returns what lanes needs of a tree of one column.
func (t *Tree) Scan() lanes.Scan { return lanes.Scan{Values: t.columns[0][0], Reach: t.reach} }

// Prefetch starts loading the leaves of some positions.
func (t *Tree) Prefetch(positions []uint32) {
	for _, column := range t.columns {
		kernel.PrefetchRows(mem.Bytes(column[0]), 8, positions)
	}
}

// reaching returns a bit for each of a node's entries that reaches every floor.
func (t *Tree) reaching(level, node int, floors []int64) uint {
	set := uint(1<<fan - 1)
	for i, f := range floors {
		v := (*[fan]int64)(t.columns[i][level][node*fan:])
		set &= uint(kernel.Bit(v[0] >= f)) | uint(kernel.Bit(v[1] >= f))<<1 | uint(kernel.Bit(v[2] >= f))<<2 | uint(kernel.Bit(v[3] >= f))<<3 |
			uint(kernel.Bit(v[4] >= f))<<4 | uint(kernel.Bit(v[5] >= f))<<5 | uint(kernel.Bit(v[6] >= f))<<6 | uint(kernel.Bit(v[7] >= f))<<7
	}
	return set
}

// fromOn returns a bit for each of a node's entries that has a position of from or above.
func fromOn(level, node, from int) uint {
	return ^uint(0) << (max(0, from>>(fanBits*level&63)-node*fan) & 63)
}

// Append appends the positions from from up to to whose values reach floors,
// the last first. It stops once out has reached the length limit, perhaps a little beyond.
func (t *Tree) Append(out []uint32, from, to int, floors []int64, limit int) []uint32 {
	for level, last := 0, to-1; from < to; level++ {
		node := last / fan
		set := t.reaching(level, node, floors) & fromOn(level, node, from) & (2<<(last&(fan-1)) - 1)
		out = t.descend(out, level, node, set, from, floors, limit)
		to, last = node<<(fanBits*(level+1)&63), node-1
		if to <= from || len(out) >= limit || t.reach[to/fan-1] < floors[0] {
			break
		}
	}
	return out
}

func (t *Tree) descend(out []uint32, level, node int, set uint, from int, floors []int64, limit int) []uint32 {
	for set != 0 {
		highest := bits.Len(set) - 1
		set &^= 1 << (highest & 63)
		child := node*fan + highest
		if level == 0 {
			out = append(out, uint32(child))
		} else if len(out) < limit {
			out = t.descend(out, level-1, child, t.reaching(level-1, child, floors)&fromOn(level-1, child, from), from, floors, limit)
		}
	}
	return out
}
