package hashindex

import (
	"math/rand/v2"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/mem"
)

// mostCompactSlots keeps a compact table within half of the L2 cache.
const mostCompactSlots = 1 << 16

// A compact table finds the groups of a hashed one that is complete, if they are few and each key is one word.
type compact struct {
	table
	groups *kernel.Cuckoo
}

func (x *Index) makeCompact(pool *mem.Pool) {
	words, ok := x.keys.Words()
	slots := kernel.CuckooSlots(x.Groups())
	if !ok || slots > mostCompactSlots {
		return
	}
	groups := kernel.NewCuckoo(mem.Table[uint64](pool, slots), rand.Uint64())
	for group := range uint32(x.Groups()) {
		if row := x.First(group); x.isIndexed(int(row)) && !groups.Add(words[row], group) {
			return
		}
	}
	x.table, x.findsGroups = &compact{x.table, groups}, true
}

// No indexed key is a span, so a word that is one equals none of them.
func (t *compact) find(_ *scratch, keys key.Keys, first int, groups []uint32) {
	t.groups.Find(groups, keys.Columns[0].Words[first:first+len(groups)])
}
