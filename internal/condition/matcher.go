package condition

import (
	"sync/atomic"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/runs"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/match/union"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

const (
	// smallGroup is a size up to which testing a group's rows costs less than indexing them.
	smallGroup = 4
	// cellBytes is the size that a cell is taken to have, to guess a table's rows.
	cellBytes = 8
	// spreadEffort is the work that a small left side is taken to make in all, at most, so that it is cut into enough batches.
	spreadEffort = 1 << 22
)

type matcher struct {
	*bound
	right   rightRows
	pick    match.Pick
	finders []finder
	// loops says that the only finder proposes whole groups, so the whole condition is still to be tested.
	loops bool
	// scores has an as-of's key for each right row, if there is a use for them.
	scores func() eval.Keys
	// extents are those of the right terms, if the score is an integer.
	extents []eval.Extent
	// seen counts left rows, and wasted their candidates that came to nothing.
	seen, wasted atomic.Int64
}

func (b *bound) Index(run *flow.Run, pool *mem.Pool, right match.Right, pick match.Pick) (match.Matcher, error) {
	r := rightRows{run: run, pool: pool, count: right.Rows, index: right.Index, sample: b.sample}
	if r.terms = b.terms.Load(mem.NewArena(pool), table.Right, right.Terms); b.rank == nil {
		r.pick = pick
	}
	r.keepTrue(b.tests[table.Right])
	m := &matcher{bound: b, right: r, pick: pick, loops: len(b.branches) == 0 || b.hasSmallGroups(r)}
	m.prepareScores()
	if m.loops {
		f, err := newLoop(r)
		m.finders = []finder{f}
		return m, err
	}
	b.indexed.Store(true)
	r.isUnfiltered = b.rest == nil && len(b.branches) == 1
	m.finders = make([]finder, len(b.branches))
	// A build has stretches that only one worker can do, so several run at once.
	return m, run.Ranges(len(b.branches), 1, func(_ *flow.Worker, i, _ int) (err error) {
		m.finders[i], err = b.branches[i].build(r)
		return err
	})
}

func (p *plan) hasSmallGroups(r rightRows) bool {
	if algorithm := r.run.Switches.Algorithm; algorithm == forceIndex || algorithm == forceTiles {
		return r.count == 0
	}
	starts, members := r.index.Members()
	return r.index.IsUnique() || runs.Groups{Starts: starts, Rows: members}.TypicalSize() <= p.loopsUpTo
}

// leftRows guesses how many there are, or returns 0.
func (m *matcher) leftRows() int64 {
	left := m.tables[table.Left]
	return max(0, left.Bytes) / int64(cellBytes*max(1, len(left.Schema.Fields)))
}

func (m *matcher) Effort() (effort int) {
	for _, f := range m.finders {
		effort += f.effort()
	}
	// Few left rows against many right ones may well have many matches each, so they are spread over the workers.
	if rows := m.leftRows(); rows > 0 && !m.right.index.IsUnique() && m.rank == nil {
		return max(effort, int(int64(min(m.right.count, spreadEffort))/rows))
	}
	return effort
}

func (m *matcher) Match(w *flow.Worker, left match.Left, emit func(match.Pairs) error) error {
	a := w.Arena()
	defer w.Release(a)
	m.noticeLoop(len(left.Groups))
	rows := eval.Rows{m.terms.Load(a, table.Left, left.Terms), m.right.terms}
	sieve := sift.Sieve{Rows: len(left.Groups), Limit: left.Limit, Effort: m.Effort(), Pick: m.pick, Ranking: m.ranking(rows)}
	probes, residual := make([]sift.Probe, len(m.finders)), m.rest
	for i, f := range m.finders {
		groups := mem.Copy(a, left.Groups)
		dropUntrue(groups, rows[table.Left], m.tests[table.Left])
		probe, exact, err := f.open(a, rows[table.Left], groups)
		if err != nil {
			return err
		}
		if probes[i] = probe; !exact || m.loops {
			residual = m.whole
		}
	}
	if sieve.Probe = probes[0]; len(probes) > 1 {
		sieve.Probe = union.Of(a, probes, m.right.count, m.right.pick)
	}
	if residual != nil {
		sieve.Filter = func(a *mem.Arena, pairs sift.Pairs) (int, error) {
			kept, err := eval.Filter(a, residual, rows, eval.Pairs{pairs.Left, pairs.Right})
			m.noticeWaste(len(pairs.Left) - kept.Len())
			return kept.Len(), err
		}
	}
	return sieve.Match(w, a, emit)
}
