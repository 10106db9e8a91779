package join

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// cachedCounts is how many counts stay in the L2 cache.
const cachedCounts = 1 << 16

// A hitCounter counts how often each group of an index is looked up. A count sticks at its largest value.
type hitCounter struct {
	pool    *mem.Pool
	groups  int
	workers [][]uint32 // group g is entry g+1, so that NoGroup wraps round to a spare one
}

func newHitCounter(run *flow.Run, pool *mem.Pool, groups int) *hitCounter {
	return &hitCounter{pool, groups, make([][]uint32, run.Threads)}
}

func (c *hitCounter) of(worker int) []uint32 {
	if c.workers[worker] == nil {
		c.workers[worker] = mem.Table[uint32](c.pool, c.groups+1)
	}
	return c.workers[worker]
}

func (c *hitCounter) add(w *flow.Worker, groups []uint32) {
	hits := c.of(w.ID)
	for i, group := range groups {
		if i%kernel.PrefetchBatch == 0 && len(hits) > cachedCounts {
			kernel.PrefetchAhead(mem.Bytes(hits[1:]), 4, groups[i:])
		}
		count := &hits[group+1]
		*count = max(*count, *count+1)
	}
}

// sum returns the counts by group, once every worker has finished.
func (c *hitCounter) sum() []uint32 {
	total := c.of(0)
	for _, hits := range c.workers[1:] {
		for i, count := range hits {
			total[i] += min(count, ^total[i])
		}
	}
	return total[1:]
}
