// Package hashindex finds the rows that have a given key.
//
// Rows with equal keys form a group. A table maps a key to one row of its
// group: directly, if the keys are numbers that lie close together, and
// otherwise by hashing. Tables hold no pointers, are built by all workers at
// once, and are probed a block at a time so that cache misses overlap.
package hashindex

import (
	"errors"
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
	// fewKeys make a table that stays in the L2 cache.
	fewKeys = 1 << 15
)

// A table maps keys to one of the rows that have them.
type table interface {
	// insert adds a block of the indexed rows. For each it returns the row that the table has for its key, or NoRow if that is itself.
	insert(s *scratch, first, n int) []uint32
	// find fills rows with a row for each of the keys from first on, or NoRow.
	find(s *scratch, keys key.Keys, first int, rows []uint32)
}

type scratch struct {
	hashes, words, passed []uint64
	slots, rows, wrong    []uint32
}

func newScratch(a *mem.Arena) *scratch {
	return &scratch{mem.Make[uint64](a, blockRows), mem.Make[uint64](a, blockRows), mem.Make[uint64](a, blockRows), mem.Make[uint32](a, blockRows), mem.Make[uint32](a, blockRows), nil}
}

// An Index groups rows by key.
type Index struct {
	keys  key.Keys
	table table // nil without key columns or rows
	// findsGroups says that the table holds groups in place of rows.
	findsGroups bool
	// isScattered says that the table places keys by a real hash.
	isScattered bool

	// All three are nil if no key repeats; a row's number is then its group's.
	groupOf []uint32
	starts  []uint32
	members []uint32
}

// Build indexes flat keys. The index lasts as long as they and pool do.
func Build(run *flow.Run, pool *mem.Pool, keys key.Keys) (*Index, error) {
	x := &Index{keys: keys}
	switch {
	case keys.Rows == 0, keys.Rows == 1 && len(keys.Columns) == 0:
		return x, nil
	case len(keys.Columns) == 0:
		return x, x.groupAll(run, pool)
	}
	room := keys.Rows
	if t := newDirect(run, pool, keys); t != nil {
		x.table = t
		if repeats, err := t.enter(run); err != nil || !repeats {
			return x, err
		}
	} else {
		// Many rows may have few keys, and finding out that they do not costs little.
		if few := fewKeys + run.Threads*blockRows; room > 8*few {
			room = few
		}
		x.table = newHashed(run, pool, keys, room)
	}
	// Only the pages of rows that repeat a key are ever touched.
	earlier := mem.Reserve[uint32](pool, keys.Rows)
	distinct, repeats, err := x.fill(run, earlier, room)
	if errors.Is(err, errCrowded) {
		x.table, earlier = newHashed(run, pool, keys, keys.Rows), mem.Reserve[uint32](pool, keys.Rows)
		distinct, repeats, err = x.fill(run, earlier, keys.Rows)
	}
	if err == nil && repeats {
		err = x.group(run, pool, earlier, distinct)
	}
	if err != nil {
		return nil, err
	}
	switch t := x.table.(type) {
	case *direct:
		x.findsGroups, err = true, t.holdGroups(run, x.groupOf)
	case *hashed:
		if x.isScattered = !t.collide; x.isScattered {
			x.makeCompact(pool)
		}
	}
	return x, err
}

var errCrowded = errors.New("the table has too many keys")

// fill inserts every row, unless that brings more keys than there is room for.
func (x *Index) fill(run *flow.Run, earlier []uint32, room int) (distinct int, repeats bool, err error) {
	var keys atomic.Int64
	var repeated atomic.Bool
	err = run.Ranges(x.keys.Rows, run.BatchRows(taskRows), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		s := newScratch(a)
		for ; from < to; from += blockRows {
			n := min(blockRows, to-from)
			found := x.table.insert(s, from, n)
			firsts := kernel.Absent(s.slots, found)
			if firsts < n {
				for i, row := range found {
					earlier[from+i] = row + 1
				}
				repeated.Store(true)
			}
			if keys.Add(int64(firsts-unindexed(x.keys, from, n))) > int64(room) {
				return errCrowded
			}
		}
		return nil
	})
	return int(keys.Load()), repeated.Load(), err
}

// unindexed counts the rows of a block whose keys match nothing.
func unindexed(keys key.Keys, first, n int) int {
	if keys.State == nil {
		return 0
	}
	return n - key.Keys{State: keys.State[first : first+n]}.Count(equality.Present)
}

// exclude sets to NoRow the entries of the keys that match nothing.
func exclude(found []uint32, states []equality.State) {
	for row, state := range states {
		found[row] |= uint32(-int32(state) >> 31)
	}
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
		if !x.IsUnique() && !x.findsGroups {
			kernel.Gather32(groups, x.groupOf, groups, NoGroup)
		}
	}
	exclude(groups, keys.State)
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
