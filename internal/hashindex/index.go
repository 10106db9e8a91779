// Package hashindex finds the rows that have a given key.
//
// Rows with equal keys form a group. A table maps a key to one row of its
// group: directly, if the keys are numbers that lie close together, and
// otherwise by hashing. Tables hold no pointers, are built by all workers at
// once, and are probed a block at a time so that cache misses overlap.
package hashindex

import (
	"sync/atomic"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
)

// NoGroup is the group of a key that no row has.
const NoGroup = kernel.NoRow

const (
	// blockRows keeps a block's scratch arrays in the L1 cache.
	blockRows = 1024
	taskRows  = 64 * blockRows
)

// A table maps keys to one of the rows that have them.
type table interface {
	// insert adds a block of the indexed rows, and tells repeat of each whose key some other row brought first.
	insert(s *scratch, first, n int, repeat func(row, earlier uint32))
	// find fills rows with a row for each of the keys from first on, or NoRow.
	find(s *scratch, keys key.Keys, first int, rows []uint32)
}

type scratch struct {
	hashes, words      []uint64
	slots, rows, wrong []uint32
}

func newScratch(a *mem.Arena) *scratch {
	return &scratch{mem.Make[uint64](a, blockRows), mem.Make[uint64](a, blockRows), mem.Make[uint32](a, blockRows), mem.Make[uint32](a, blockRows), nil}
}

// An Index groups rows by key.
type Index struct {
	keys  key.Keys
	table table // nil without key columns or rows

	// All three are nil if no key repeats; a row's number is then its group's.
	groupOf []uint32
	starts  []uint32
	members []uint32
}

// Build indexes flat keys. The index lasts as long as they and pool do.
func Build(run *flow.Run, pool *mem.Pool, keys key.Keys) (*Index, error) {
	x := &Index{keys: keys}
	if keys.Rows == 0 {
		return x, nil
	}
	// Only the pages of rows that repeat a key are ever touched.
	earlier := mem.Reserve[uint32](pool, keys.Rows)
	if len(keys.Columns) == 0 {
		for row := 1; row < keys.Rows; row++ {
			earlier[row] = 1
		}
		x.group(pool, earlier)
		return x, nil
	}
	if x.table = newDirect(run, pool, keys); x.table == nil {
		x.table = newHashed(run, pool, keys)
	}
	var repeats atomic.Bool
	err := run.Ranges(keys.Rows, run.BatchRows(taskRows), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		s, repeated := newScratch(a), false
		repeat := func(row, first uint32) { earlier[row], repeated = first+1, true }
		for ; from < to; from += blockRows {
			x.table.insert(s, from, min(blockRows, to-from), repeat)
		}
		if repeated {
			repeats.Store(true)
		}
		return nil
	})
	if err == nil && repeats.Load() {
		x.group(pool, earlier)
	}
	return x, err
}

// group sorts the rows into groups, numbered in the order of their first rows.
// For each row that the table does not hold, earlier has one more than the row that it does.
func (x *Index) group(pool *mem.Pool, earlier []uint32) {
	groupOf, groups, members := mem.Table[uint32](pool, len(earlier)), uint32(0), 0
	for row := range earlier {
		if !x.isIndexed(row) {
			continue
		}
		held := uint32(row)
		if earlier[row] != 0 {
			held = earlier[row] - 1
		}
		// Until the second loop, groups count from 1.
		if groupOf[held] == 0 {
			groups++
			groupOf[held] = groups
		}
		groupOf[row] = groupOf[held]
		members++
	}
	starts := mem.Table[uint32](pool, int(groups)+2)
	for row, group := range groupOf {
		starts[group+1]++
		groupOf[row] = group - 1
	}
	starts[1] = 0
	for group := 2; group < len(starts); group++ {
		starts[group] += starts[group-1]
	}
	x.groupOf, x.starts, x.members = groupOf, starts[:groups+1], earlier[:members]
	for row, group := range groupOf {
		if group != NoGroup {
			x.members[starts[group+1]] = uint32(row)
			starts[group+1]++
		}
	}
	pool.Count(4 * members)
}

func (x *Index) isIndexed(row int) bool {
	return x.keys.State == nil || x.keys.State[row] == equality.Present
}

// Lookup returns the group of each key, or NoGroup.
func (x *Index) Lookup(a *mem.Arena, keys key.Keys) []uint32 {
	groups := mem.Make[uint32](a, keys.Rows)
	switch {
	case x.keys.Rows == 0:
		kernel.Gather32(groups, nil, groups, NoGroup)
	case x.table == nil:
		clear(groups)
	case keys.Via != nil:
		entries := key.Keys{Rows: len(keys.Columns[0].Words), Columns: keys.Columns}
		kernel.Gather32(groups, x.Lookup(a, entries), keys.Via, NoGroup)
	default:
		s := newScratch(a)
		for first := 0; first < len(groups); first += blockRows {
			x.table.find(s, keys, first, groups[first:min(first+blockRows, len(groups))])
		}
		if !x.IsUnique() {
			kernel.Gather32(groups, x.groupOf, groups, NoGroup)
		}
	}
	for row, state := range keys.State {
		groups[row] |= uint32(-int32(state) >> 31)
	}
	return groups
}

// Method says in words what kind of table the index has.
func (x *Index) Method() string {
	if _, ok := x.table.(*direct); ok {
		return "in an array with a place for every key"
	}
	return "in a hash table"
}

// IsUnique reports that no key repeats. Each row is then the group of its own number.
func (x *Index) IsUnique() bool { return x.groupOf == nil }

// Groups returns a number above every group's.
func (x *Index) Groups() int {
	if x.IsUnique() {
		return x.keys.Rows
	}
	return len(x.starts) - 1
}

// GroupOf returns the group of an indexed row, or NoGroup if its key matches nothing.
func (x *Index) GroupOf(row uint32) uint32 {
	switch {
	case !x.IsUnique():
		return x.groupOf[row]
	case x.isIndexed(int(row)):
		return row
	}
	return NoGroup
}

// Members lists the rows of an index that is not unique, group by group and
// in order within each. Group g has members[starts[g]:starts[g+1]].
func (x *Index) Members() (starts, members []uint32) { return x.starts, x.members }

// GroupsOf returns the group of every row of an index that is not unique.
func (x *Index) GroupsOf() []uint32 { return x.groupOf }

// Size returns the number of rows in a group that Lookup found.
func (x *Index) Size(group uint32) int {
	if x.IsUnique() {
		return 1
	}
	return int(x.starts[group+1] - x.starts[group])
}

// First returns the first row of a group.
func (x *Index) First(group uint32) uint32 {
	if x.IsUnique() {
		return group
	}
	return x.members[x.starts[group]]
}
