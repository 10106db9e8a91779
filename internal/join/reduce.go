package join

import (
	"errors"
	"fmt"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// Reading one side's keys twice pays only if the other is this many times larger.
	reduceRatio = 3
	// Below this size a side costs nothing to hold.
	reduceFromBytes = 1 << 20
	// A side of unknown size is taken to be this large.
	assumedBytes = 64 << 20
	// Of a typed side this many times larger, little but the keys is touched, so its batches may be long.
	sparseRatio, sparseRows = 100, 64 << 10
)

// shouldReduce reports that a side which is to be held had better be filtered through the other's keys first.
func (e *execution) shouldReduce(which table.Side) bool {
	held, other := e.plan.Inputs[which].Bytes, e.plan.Inputs[which.Other()].Bytes
	switch {
	case len(e.plan.Keys) == 0 && e.condition == nil, e.needsUnmatched(which), e.Detailed:
		return false
	case e.run.Switches.Build != flow.BuildSmaller:
		return e.run.Switches.Build == flow.BuildLeft
	case held == table.UnknownSize:
		held = assumedBytes
	}
	return len(e.plan.Keys) > 0 && other != table.UnknownSize && held >= max(reduceFromBytes, reduceRatio*other)
}

// reduced returns the rows of a side that are worth holding. If the other side
// is much the smaller, its keys are indexed and this one is filtered through them.
// The join itself then runs as it would have, which keeps its order for free.
func (e *execution) reduced(which table.Side) (feed, error) {
	held := e.sides[which]
	if !e.shouldReduce(which) {
		return held.heldFeed(), nil
	}
	pool := e.pool.Child()
	other := e.sides[which.Other()].keysOnly()
	few, err := other.hold(pool, other.feed(table.Scan{Again: true}))
	if errors.Is(err, errTooLarge) {
		pool.Close()
		return held.heldFeed(), nil
	}
	if err != nil {
		return nil, err
	}
	index, err := hashindex.Build(e.run, pool, few.keys)
	if err != nil {
		return nil, err
	}
	index.ExpectMisses(pool)
	e.account.did(fmt.Sprintf("Index the keys of the smaller %s side, and keep only the %s rows that have one of them.", other.which, which))
	scan := table.Scan{Prune: held.prune(few.keys)}
	if in := e.plan.Inputs[which]; in.Bytes/sparseRatio > e.plan.Inputs[other.which].Bytes && in.Schema.Fields[0].Typing != table.Inferred {
		scan.BatchRows = e.run.BatchRows(sparseRows)
	}
	all := e.account.counting(held.feed(scan))
	return func(consume rowConsumer) error {
		defer pool.Close()
		return all(func(w *flow.Worker, a *mem.Arena, r *rows) error {
			groups := index.Lookup(a, r.keys)
			e.account.strays[which][w.ID].offer(a, r, groups)
			kept := mem.Make[uint32](a, r.Rows)
			kept = kept[:kernel.Found(kept, groups, groups)]
			return consume(w, a, r.take(a, vector.Selection{Rows: kept, Increasing: true}))
		})
	}, nil
}
