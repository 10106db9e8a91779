package runs

import (
	"math/bits"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/match/lanes"
	"github.com/tenon/tenon/internal/mem"
)

const (
	// longRun is the least length of a run with a directory.
	longRun = 32
	// slotKeys is how many keys a slot of a directory has on average, and window how many are compared at once.
	slotKeys = 4
	window   = lanes.Width
	// searchBlock keeps the cache lines of a block of searches in the L1 cache.
	searchBlock = 2 * kernel.PrefetchBatch
)

// A scale maps keys to the slots of one run, in order.
type scale struct {
	least int64
	// factor is the slots for each step of a key, in 64 binary places.
	factor uint64
}

// newScale leaves the ends out, so that a few far-off keys do not crowd all others into one slot.
func newScale(keys []int64) scale {
	margin := len(keys) / 64
	least, span := keys[margin], uint64(keys[len(keys)-1-margin]-keys[margin])
	slots := uint64(len(keys)/slotKeys - 1)
	factor, _ := bits.Div64(slots, 0, max(span, slots+1))
	return scale{least, factor}
}

// slot takes any key. A run's last slot only marks its end.
func (s scale) slot(key int64, keys uint32) uint32 {
	slot, _ := bits.Mul64(uint64(max(key, s.least)-s.least), s.factor)
	return uint32(min(slot, uint64(keys/slotKeys-2)))
}

// Index builds the directories, which Search needs.
func (r *Runs) Index(run *flow.Run, pool *mem.Pool) error {
	r.scales, r.slots = make([]scale, len(r.Keys)/longRun+1), mem.Table[uint32](pool, len(r.Keys)/slotKeys+1)
	return eachSpan(run, r.Starts, func(_ *mem.Arena, from, to int) {
		if to-from < longRun {
			return
		}
		keys, slots := r.Keys[from:to], r.slots[from/slotKeys:][:(to-from)/slotKeys]
		s := newScale(keys)
		r.scales[from/longRun] = s
		for i, key := range keys {
			slots[s.slot(key, uint32(len(keys)))+1] = uint32(from + i + 1)
		}
		at := uint32(from)
		for i, end := range slots {
			at = max(at, end)
			slots[i] = at
		}
	})
}

// Search returns, for each run from[i] up to to[i], the position of the first key above keys[i], or to[i].
func (r *Runs) Search(a *mem.Arena, from, to []uint32, keys []int64) []uint32 {
	found := mem.Make[uint32](a, len(keys))
	var high [searchBlock]uint32
	for at := 0; at < len(keys); at += searchBlock {
		end := min(at+searchBlock, len(keys))
		b := block{keys[at:end], found[at:end], high[:end-at]}
		r.lookUp(b, from[at:end], to[at:end])
		r.bisect(b)
		r.finish(b)
	}
	return found
}

// A block is searches whose answers lie from low to high, both included.
type block struct {
	keys      []int64
	low, high []uint32
}

func (r *Runs) lookUp(b block, from, to []uint32) {
	var slots [searchBlock]uint32
	for i, key := range b.keys {
		if n := to[i] - from[i]; n >= longRun {
			slots[i] = from[i]/slotKeys + r.scales[from[i]/longRun].slot(key, n)
		}
	}
	kernel.PrefetchRows(mem.Bytes(r.slots), 4, slots[:len(b.keys)])
	for i := range b.keys {
		if b.low[i], b.high[i] = from[i], to[i]; to[i]-from[i] >= longRun {
			b.low[i], b.high[i] = r.slots[slots[i]], r.slots[slots[i]+1]
		}
	}
}

// bisect narrows every search to a window.
func (r *Runs) bisect(b block) {
	var open, middles [searchBlock]uint32
	n := uint32(0)
	for i, low := range b.low {
		open[n], middles[n] = uint32(i), (low+b.high[i])/2
		n += kernel.Bit(b.high[i]-low > window)
	}
	var met [searchBlock]int64
	for n > 0 {
		still := open[:n]
		kernel.Gather64(mem.Cast[uint64](met[:]), mem.Cast[uint64](r.Keys), middles[:n], 0)
		n = 0
		for j, i := range still {
			middle, above := middles[j], -kernel.Bit(met[j] > b.keys[i])
			low, high := b.low[i]&above|(middle+1)&^above, middle&above|b.high[i]&^above
			b.low[i], b.high[i], open[n], middles[n] = low, high, i, (low+high)/2
			n += kernel.Bit(high-low > window)
		}
	}
}

func (r *Runs) finish(b block) {
	kernel.PrefetchRows(mem.Bytes(r.Keys), 8, b.low)
	kernel.PrefetchRows(mem.Bytes(r.Keys), 8, b.high)
	lanes.Rank(b.low, b.high, r.Keys, b.keys)
}
