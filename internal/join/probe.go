package join

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

const (
	// pairRows is the least number of pairs worth emitting at a time.
	pairRows = 8192
	// taskEffort is about how much work, in hash lookups, one batch of left rows should make.
	taskEffort = 1 << 16
)

// A prober joins left batches with right rows held in memory.
type prober struct {
	*execution
	right *rows
	// paired is the rows that the matcher's pairs name: right, or its copy in group order.
	paired  *rows
	index   *hashindex.Index
	matcher match.Matcher
	tally   *tally
	// differing has, for each group, one more than a row that differs from its first, or 0. It may be nil.
	differing []uint32
	// pick is what the matcher's pairs are still to be reduced by.
	pick match.Pick
	// marksCandidates says that a right row counts as matched even if that reduction drops it.
	marksCandidates bool
	// isWhole says that all the right rows of a key are here, and that each left row comes once.
	isWhole bool
	// countsOnly says that nobody looks at the pairs, so a row's are counted from its group's size.
	countsOnly bool
}

func (e *execution) newProber(pool *mem.Pool, right *rows) (_ *prober, err error) {
	p := &prober{execution: e, right: right, paired: right, isWhole: true}
	if p.index, err = hashindex.Build(e.run, pool, right.keys); err != nil {
		return nil, err
	}
	pick := e.plan.Pick
	everyCandidateMatches := e.everyCandidateMatches()
	p.countsOnly = everyCandidateMatches && len(e.scan.Wants) == 0 && !e.plan.Kind.Filters() && !e.guard.seesPairs()
	if pick == match.All && (e.plan.Kind.Filters() || p.countsOnly) {
		pick = match.First
	}
	p.marksCandidates = e.plan.Pick == match.All
	if e.guard.seesPairs() || e.condition != nil && p.marksCandidates && e.needsUnmatched(table.Right) {
		pick, p.pick = match.All, pick
	}
	e.account.stoppedEarly = e.condition != nil && pick != e.plan.Pick && e.plan.Pick == match.All
	if len(e.plan.Keys) > 0 {
		e.account.did("Index the right rows by key, " + p.index.Method() + ", and look up each left row.")
	} else if e.condition == nil {
		e.account.did("Pair every left row with every right row.")
	}
	p.tally = e.account.newTally(pool, p, everyCandidateMatches)
	if err := p.findConflicts(pool); err != nil {
		return nil, err
	}
	e.guard.watch(pool, right.Rows)
	if pick == match.All && p.shouldCluster() {
		p.matcher = match.EqualInGroupOrder(p.index)
		p.paired, err = p.cluster(pool)
		return p, err
	}
	if e.condition == nil {
		p.matcher = match.Equal(p.index, pick)
		return p, nil
	}
	p.matcher, err = e.condition.Index(e.run, pool, match.Right{Rows: right.Rows, Index: p.index, Terms: right.terms}, pick)
	return p, err
}

func (e *execution) everyCandidateMatches() bool {
	return e.condition == nil && e.plan.Pick == match.All
}

func (p *prober) leftScan() table.Scan {
	scan := table.Scan{BatchRows: p.scan.BatchRows, Prune: p.sides[table.Left].prune(p.right.keys)}
	if effort := p.matcher.Effort(); effort > 16 {
		scan.BatchRows = max(taskEffort/effort, p.scan.BatchRows/effort, 16)
	}
	return scan
}

// join joins one batch of left rows and hands on the result.
func (p *prober) join(w *flow.Worker, a *mem.Arena, left *rows) error {
	p.account.count(w, a, left)
	out := p.newOutput(w, left, p.paired)
	return p.pair(w, a, &out, out.emit)
}

// pair finds the pairs of the left rows of out, accounts for them, and emits them.
func (p *prober) pair(w *flow.Worker, a *mem.Arena, out *output, emit func(match.Pairs) error) error {
	left := out.left
	groups := p.lookUp(w, a, left)
	if err := p.checkConflicts(w, a, left, groups); err != nil {
		return err
	}
	if p.countsOnly {
		out.extraRows = p.extraPairs(groups)
	}
	marking := func(emit func(match.Pairs) error) func(match.Pairs) error {
		return func(pairs match.Pairs) error {
			p.tally.mark(w, pairs)
			return emit(pairs)
		}
	}
	emit = marking(emit)
	if p.pick != match.All {
		if emit = match.Reduce(a, left.Rows, p.pick, emit); p.marksCandidates {
			emit = marking(emit)
		}
	}
	return p.match(w, left, groups, p.guard.checking(a, left, p.right, emit))
}

func (p *prober) lookUp(w *flow.Worker, a *mem.Arena, left *rows) []uint32 {
	groups := p.index.Lookup(a, left.keys)
	p.tally.hit(w, groups)
	if p.isWhole {
		p.account.strays[table.Left][w.ID].offer(a, left, groups)
	}
	return groups
}

func (p *prober) match(w *flow.Worker, left *rows, groups []uint32, emit func(match.Pairs) error) error {
	limit := p.run.BatchRows(max(pairRows, p.scan.BatchRows, left.Rows))
	return p.matcher.Match(w, match.Left{Groups: groups, Terms: left.terms, Limit: limit}, emit)
}

// extraPairs counts the pairs beyond each left row's first.
func (p *prober) extraPairs(groups []uint32) (extra int) {
	for _, group := range groups {
		if group != hashindex.NoGroup {
			extra += p.index.Size(group) - 1
		}
	}
	return extra
}

// finishRight deals with the right rows that nothing matched.
func (p *prober) finishRight() error {
	if !p.needsUnmatched(table.Right) {
		return nil
	}
	return p.run.Ranges(p.right.Rows, p.right.batchRows(max(4*pairRows, p.scan.BatchRows)), func(w *flow.Worker, from, to int) error {
		a := w.Arena()
		defer w.Release(a)
		return p.emitRightOnly(w, a, p.right, p.tally.matched.lacking(a, from, to))
	})
}
