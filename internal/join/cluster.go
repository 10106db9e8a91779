package join

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// Fewer rows than this stay in the cache in any order.
	clusterFromRows = 1 << 15
	// Copying the right rows pays if each will be paired at least about this often.
	clusterFromUses = 4
)

// shouldCluster reports that the right rows will be fetched so often, a group
// at a time, that they had better lie group by group.
func (p *prober) shouldCluster() bool {
	if !p.tally.byGroup || p.guard.seesPairs() || p.spill != nil || len(p.right.payload()) == 0 {
		return false
	}
	if p.run.Switches.Cluster {
		return true
	}
	left, right := p.plan.Inputs[table.Left].Bytes, p.plan.Inputs[table.Right].Bytes
	perGroup := float64(p.right.Rows) / float64(p.index.Groups())
	return p.right.Rows >= clusterFromRows && perGroup >= 1.5 && right > 0 &&
		float64(left)/float64(right)*perGroup >= clusterFromUses && p.hasRoom(p.right.Rows, p.pool.Used()-p.usedBefore)
}

// cluster returns a copy of the right rows in the order of the index's members.
func (p *prober) cluster(pool *mem.Pool) (*rows, error) {
	_, members := p.index.Members()
	return p.right.hold(pool, func(consume rowConsumer) error {
		return p.run.Ranges(len(members), p.right.batchRows(pairRows), func(w *flow.Worker, from, to int) error {
			a := w.Arena()
			defer w.Release(a)
			return consume(w, a, p.right.take(a, vector.Selection{Rows: members[from:to]}))
		})
	})
}
