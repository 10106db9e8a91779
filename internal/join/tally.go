package join

import (
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/report"
)

// A tally records which held right rows were matched, and how often each key was looked up.
type tally struct {
	*prober
	pool *mem.Pool
	// byGroup says that every row of a group that is looked up matches, so pairs need no marking.
	byGroup    bool
	countsHits bool
	workers    []workerTally

	// Set by close.
	matched *rowSet
	hits    []uint32 // by group
}

type workerTally struct {
	matched *rowSet
	hits    []uint32
}

func (c *account) newTally(pool *mem.Pool, p *prober, everyCandidateMatches bool) *tally {
	repeats := !p.index.IsUnique()
	return &tally{
		prober: p, pool: pool, workers: make([]workerTally, c.run.Threads),
		byGroup: repeats && everyCandidateMatches, countsHits: repeats && everyCandidateMatches || c.Detailed,
	}
}

func (t *tally) hit(w *flow.Worker, groups []uint32) {
	if !t.countsHits {
		return
	}
	mine := &t.workers[w.ID]
	if mine.hits == nil {
		mine.hits = mem.Table[uint32](t.pool, t.index.Groups()+1)
	}
	hits := mine.hits
	for _, group := range groups {
		// NoGroup wraps round to the spare first entry. A count sticks at its largest value.
		count := &hits[group+1]
		*count = max(*count, *count+1)
	}
}

func (t *tally) mark(w *flow.Worker, pairs match.Pairs) {
	if t.byGroup {
		return
	}
	mine := &t.workers[w.ID]
	if mine.matched == nil {
		mine.matched = newRowSet(t.pool, t.right.Rows)
	}
	mine.matched.add(pairs.Right)
}

// close adds up the workers' tallies and enters them in the account.
func (t *tally) close() {
	t.matched = newRowSet(t.pool, t.right.Rows)
	for _, worker := range t.workers {
		if worker.matched != nil {
			t.matched.merge(worker.matched)
		}
		if t.hits == nil && worker.hits != nil {
			t.hits = worker.hits[1:]
			continue
		}
		for i := 1; i < len(worker.hits); i++ {
			t.hits[i-1] = max(t.hits[i-1], t.hits[i-1]+worker.hits[i])
		}
	}
	if t.byGroup {
		t.markGroups()
	}
	t.account.rightMatched += t.matched.count()
	t.account.study(t)
}

func (t *tally) markGroups() {
	starts, members := t.index.Members()
	for group, hits := range t.hits {
		if hits > 0 {
			rows := members[starts[group]:starts[group+1]]
			t.matched.add(rows)
			t.account.groupPairs += int64(hits) * int64(len(rows))
		}
	}
}

// duplicates returns the repeated keys that make the most pairs, at most n of them.
func (t *tally) duplicates(a *mem.Arena, n int, keep func(left, right int64) bool) []report.Duplicate {
	var worst []report.Duplicate
	var rows []uint32
	for group, hits := range t.hits {
		d := report.Duplicate{Left: int64(hits), Right: int64(t.index.Size(uint32(group)))}
		if d.Pairs() < 2 || len(worst) == n && d.Pairs() <= worst[n-1].Pairs() || !keep(d.Left, d.Right) {
			continue
		}
		at := len(worst)
		for at > 0 && worst[at-1].Pairs() < d.Pairs() {
			at--
		}
		worst, rows = insertAtMost(worst, at, d, n), insertAtMost(rows, at, t.index.First(uint32(group)), n)
	}
	for i, label := range t.right.labels(a, rows) {
		worst[i].Key = label
	}
	return worst
}

func insertAtMost[T report.Duplicate | uint32](list []T, at int, item T, n int) []T {
	if len(list) < n {
		list = append(list, item)
	}
	copy(list[at+1:], list[at:])
	list[at] = item
	return list
}
