package join

import (
	"errors"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// Reading the left keys twice pays only if the right side is this many times larger.
	reduceRatio = 3
	// Below this size the right side costs nothing to hold.
	reduceFromBytes = 1 << 20
	// A right side of unknown size is taken to be this large.
	assumedBytes = 64 << 20
	// Of a typed right side this many times larger, little but the keys is touched, so its batches may be long.
	sparseRatio, sparseRows = 100, 64 << 10
)

func (e *execution) shouldReduce() bool {
	left, right := e.plan.Inputs[table.Left].Bytes, e.plan.Inputs[table.Right].Bytes
	switch {
	case len(e.plan.Keys) == 0 && e.condition == nil, e.needsUnmatched(table.Right), e.Detailed:
		return false
	case e.run.Switches.Build != flow.BuildSmaller:
		return e.run.Switches.Build == flow.BuildLeft
	case right == table.UnknownSize:
		right = assumedBytes
	}
	return len(e.plan.Keys) > 0 && left != table.UnknownSize && right >= max(reduceFromBytes, reduceRatio*left)
}

// reducedRight returns the right rows that are worth holding. If the left side
// is the smaller, its keys are indexed and the right is filtered through them.
// The join itself still runs left to right, which keeps its order for free.
func (e *execution) reducedRight() (feed, error) {
	right := e.sides[table.Right]
	if !e.shouldReduce() {
		return right.heldFeed(), nil
	}
	pool := e.pool.Child()
	leftSide := e.sides[table.Left].keysOnly()
	left, err := leftSide.hold(pool, leftSide.feed(table.Scan{Again: true}))
	if errors.Is(err, errTooLarge) {
		pool.Close()
		return right.heldFeed(), nil
	}
	if err != nil {
		return nil, err
	}
	index, err := hashindex.Build(e.run, pool, left.keys)
	if err != nil {
		return nil, err
	}
	index.ExpectMisses(pool)
	e.account.did("Index the keys of the smaller left side, and keep only the right rows that have one of them.")
	scan := table.Scan{Prune: right.prune(left.keys)}
	if inputs := e.plan.Inputs; inputs[table.Right].Bytes/sparseRatio > inputs[table.Left].Bytes && inputs[table.Right].Schema.Fields[0].Typing != table.Inferred {
		scan.BatchRows = e.run.BatchRows(sparseRows)
	}
	all := e.account.counting(right.feed(scan))
	return func(consume rowConsumer) error {
		defer pool.Close()
		return all(func(w *flow.Worker, a *mem.Arena, r *rows) error {
			groups := index.Lookup(a, r.keys)
			e.account.strays[table.Right][w.ID].offer(a, r, groups)
			kept := mem.Make[uint32](a, r.Rows)
			kept = kept[:kernel.Found(kept, groups, groups)]
			return consume(w, a, r.take(a, vector.Selection{Rows: kept, Increasing: true}))
		})
	}, nil
}
