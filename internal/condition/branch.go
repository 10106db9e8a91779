package condition

import (
	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/key"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/match/ranges"
	"github.com/tenon/tenon/internal/match/runs"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

// A branch is one way in which a pair can match. Its trees are over terms.
type branch struct {
	keys  []*eval.Node
	tests [2]*eval.Node
	// access is nil for a loop over each group.
	access access
	rivals []access
}

func (b *branch) isLoop() bool { return b.access == nil && b.keys == nil && b.tests == [2]*eval.Node{} }

// An access is a kind of index, planned for one branch.
type access interface {
	build(r rightRows) (finder, error)
	// String names the index for people.
	String() string
}

// accesses lists the planners of each kind of index, the preferred first. One
// returns nil if it does not suit, and otherwise marks the clauses that it answers.
func accesses() []func(*planner, []*clause) access {
	return []func(*planner, []*clause) access{planNearby, planAsOf, planAround, planBoxes, planNearest, planSimilar, planRanges}
}

// A finder is an index that has been built.
type finder interface {
	// open may change groups. Unless it says exact, the clauses that the access answers must be checked after all.
	open(a *mem.Arena, left []eval.Values, groups []uint32) (_ sift.Probe, exact bool, _ error)
	// effort estimates the work per left row, where a hash lookup is 1.
	effort() int
}

func (p *planner) newBranch(clauses []*clause) *branch {
	b := &branch{}
	var tests [2][]*eval.Node
	var others []*clause
	for _, c := range clauses {
		if side := c.node.Sides.Side(); c.node.Sides != eval.Both {
			tests[side], c.answered = append(tests[side], c.node), true
		} else if key := p.equality(c.node); key != nil {
			b.keys, c.answered = append(b.keys, p.terms.Split(key)), true
		} else {
			others = append(others, c)
		}
	}
	b.tests = p.storeTests(tests)
	for _, plan := range accesses() {
		if b.access = plan(p, others); b.access != nil {
			break
		}
	}
	b.rivals = p.planRivals(b.access, others)
	return b
}

// rightRows are the right rows as one branch sees them.
type rightRows struct {
	run   *flow.Run
	pool  *mem.Pool
	count int
	terms []eval.Values
	index *hashindex.Index
	// live is nil if every row can match.
	live []bool
	// pick is the preference that an index should have, if there is no ranking.
	pick match.Pick
	// isUnfiltered says that a candidate which is found exactly is a match.
	isUnfiltered bool
	// isRival asks for an index that gives up on a left row with many candidates.
	isRival bool
	sample  leftSample
}

type leftSample struct {
	rows  int
	terms []eval.Values
}

// keep leaves live only the rows that pass.
func (r *rightRows) keep(passes func(row int) bool) {
	live := mem.Table[bool](r.pool, r.count)
	for row := range live {
		live[row] = passes(row) && (r.live == nil || r.live[row])
	}
	r.live = live
}

func (r *rightRows) keepTrue(test *eval.Node) {
	if test != nil {
		r.keep(r.terms[test.Index].IsTrue)
	}
}

func (r *rightRows) keepPresent(term *eval.Node) {
	if values := &r.terms[term.Index]; !values.HasAll() {
		r.keep(values.Has)
	}
}

// request asks for an index of the live rows. The hash index must not be unique.
func (r *rightRows) request() ranges.Request {
	starts, members := r.index.Members()
	return ranges.Request{Run: r.run, Pool: r.pool, Rows: r.count, Groups: runs.Groups{Starts: starts, Rows: members}.Keep(r.pool, r.live)}
}

func dropUntrue(groups []uint32, terms []eval.Values, test *eval.Node) {
	if test == nil {
		return
	}
	values := &terms[test.Index]
	for row := range groups {
		if !values.IsTrue(row) {
			groups[row] = hashindex.NoGroup
		}
	}
}

// A branchFinder narrows each left row's group by a branch's tests and keys before the access sees it.
type branchFinder struct {
	*branch
	finder
	// index has the branch's keys, and the join's group if there are several.
	index    *hashindex.Index
	hasGroup bool
}

func (b *branch) build(r rightRows) (_ finder, err error) {
	f := &branchFinder{branch: b, hasGroup: r.index.Groups() > 1}
	if r.keepTrue(b.tests[table.Right]); len(b.keys) > 0 {
		if f.index, err = hashindex.Build(r.run, r.pool, f.rightKeys(r)); err != nil {
			return nil, err
		}
		r.index, r.live = f.index, nil
	}
	if b.access == nil {
		f.finder, err = newLoop(r)
	} else if f.finder, err = b.access.build(r); err == nil {
		f.finder, err = withRivals(f.finder, b.rivals, r)
	}
	return f, err
}

func (f *branchFinder) rightKeys(r rightRows) key.Keys {
	_, members := r.index.Members()
	var groups []uint32
	if f.hasGroup || r.live != nil || len(members) < r.count {
		groups = mem.Table[uint32](r.pool, r.count)
		for row := range groups {
			if groups[row] = r.index.GroupOf(uint32(row)); r.live != nil && !r.live[row] {
				groups[row] = hashindex.NoGroup
			}
		}
	}
	return f.keysOf(mem.NewArena(r.pool), table.Right, r.terms, groups)
}

// keysOf takes nil for groups if all rows are in the only one.
func (f *branchFinder) keysOf(a *mem.Arena, side table.Side, terms []eval.Values, groups []uint32) key.Keys {
	keys := key.NewBuilder(a, terms[f.keys[0].Args[side].Index].Len(), false)
	for _, n := range f.keys {
		keys.Add(eval.EqualKeys(a, n, terms[n.Args[side].Index]), eval.KeysAreText(n))
	}
	if f.hasGroup {
		words := mem.Make[uint64](a, len(groups))
		for row, group := range groups {
			words[row] = uint64(group)
		}
		keys.Add(equality.Keys{Words: words}, false)
	}
	state := keys.State
	keys.State = nil
	for row, group := range groups {
		if group == hashindex.NoGroup {
			if keys.State == nil {
				keys.State = mem.Zeroed[equality.State](a, len(groups))
				copy(keys.State, state)
			}
			keys.State[row] = equality.Unequal
		}
	}
	if keys.State == nil {
		keys.State = state
	}
	return keys.Keys
}

func (f *branchFinder) open(a *mem.Arena, left []eval.Values, groups []uint32) (sift.Probe, bool, error) {
	if dropUntrue(groups, left, f.tests[table.Left]); f.index != nil {
		groups = f.index.Lookup(a, f.keysOf(a, table.Left, left, groups))
	}
	return f.finder.open(a, left, groups)
}

// A loop proposes every live row of a group.
type loop struct {
	ranges.Finder
	size int
}

func newLoop(r rightRows) (loop, error) {
	if r.index.IsUnique() {
		return loop{ranges.Single(nil, r.live), 1}, nil
	}
	request := r.request()
	f, err := ranges.Within(request, false, r.pick)
	return loop{f, request.Groups.TypicalSize()}, err
}

func (l loop) open(a *mem.Arena, _ []eval.Values, groups []uint32) (sift.Probe, bool, error) {
	return l.Open(a, ranges.Left{Groups: groups}), true, nil
}

func (l loop) effort() int { return l.size }
