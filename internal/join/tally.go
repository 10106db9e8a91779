package join

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/hint"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/vector"
)

// A tally records which held right rows were matched, and how often each key was looked up.
type tally struct {
	*prober
	pool *mem.Pool
	// byGroup says that every row of a group that is looked up matches, so pairs need no marking.
	byGroup bool
	marks   []*rowSet   // by worker
	counter *hitCounter // nil unless the counts are needed

	// Set by close.
	matched *rowSet
	hits    []uint32 // by group
}

func (c *account) newTally(pool *mem.Pool, p *prober, everyCandidateMatches bool) *tally {
	t := &tally{prober: p, pool: pool, marks: make([]*rowSet, c.run.Threads), byGroup: !p.index.IsUnique() && everyCandidateMatches}
	if t.byGroup || c.Detailed {
		t.counter = newHitCounter(c.run, pool, p.index.Groups())
	}
	return t
}

func (t *tally) hit(w *flow.Worker, groups []uint32) {
	if t.counter != nil {
		t.counter.add(w, groups)
	}
}

func (t *tally) mark(w *flow.Worker, pairs match.Pairs) {
	if t.byGroup {
		return
	}
	if t.marks[w.ID] == nil {
		t.marks[w.ID] = newRowSet(t.pool, t.right.Rows)
	}
	t.marks[w.ID].addSoon(t.pool, pairs.Right)
}

// close adds up the workers' tallies and enters them in the account.
func (t *tally) close() {
	t.matched = newRowSet(t.pool, t.right.Rows)
	for _, marks := range t.marks {
		if marks != nil {
			t.matched.merge(marks)
		}
	}
	if t.counter != nil {
		t.hits = t.counter.sum()
	}
	if t.byGroup {
		t.markGroups()
	}
	t.account.rightMatched.Add(t.matched.count())
	t.account.studyHeld(t)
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

// A duplicate is a repeated key with its first right row: where that is held, and where it comes in its input.
type duplicate struct {
	report.Duplicate
	row   uint32
	order ordinal
}

// worse breaks a tie by the input's order, since groups and partitions come in none that is fixed.
func worse(a, b duplicate) int {
	return cmp.Or(cmp.Compare(b.Pairs(), a.Pairs()), cmp.Compare(a.order, b.order))
}

func (t *tally) duplicate(group uint32) duplicate {
	row := t.index.First(group)
	return duplicate{report.Duplicate{Left: int64(t.hits[group]), Right: int64(t.index.Size(group))}, row, t.right.order(row)}
}

// duplicates returns the repeated keys that make the most pairs, at most n of them.
func (t *tally) duplicates(a *mem.Arena, n int, keep func(left, right int64) bool) (top []duplicate) {
	least := int64(2)
	for group, hits := range t.hits {
		left, right := int64(hits), int64(t.index.Size(uint32(group)))
		if left*right < least || !keep(left, right) {
			continue
		}
		c := t.duplicate(uint32(group))
		if at, _ := slices.BinarySearchFunc(top, c, worse); at < n {
			top = slices.Insert(top[:min(len(top), n-1)], at, c)
		}
		if len(top) == n {
			least = top[n-1].Pairs()
		}
	}
	rows := make([]uint32, len(top))
	for i, c := range top {
		rows[i] = c.row
	}
	for i, label := range t.right.labels(a, rows) {
		top[i].Key = label
	}
	return top
}

// repeatedMarkers returns the usual markers of a missing value that, as the only key, repeat on both sides.
func (t *tally) repeatedMarkers(a *mem.Arena) (found []duplicate) {
	if len(t.right.keys.Columns) != 1 || !t.right.isSpelledByKeys(0) {
		return nil
	}
	for _, marker := range hint.Markers {
		keys := key.NewBuilder(a, 1, false)
		keys.Add(equality.Keys{Text: vector.Repeat(a, []byte(marker), 1)}, true)
		if group := t.index.Lookup(a, keys.Keys)[0]; group != hashindex.NoGroup && t.hits[group] > 1 && t.index.Size(group) > 1 {
			d := t.duplicate(group)
			d.Key = []string{marker}
			found = append(found, d)
		}
	}
	return found
}
