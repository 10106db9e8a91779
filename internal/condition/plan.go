package condition

import (
	"slices"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/table"
)

// The values of flow.Switches.Algorithm.
const (
	// forceLoop tests every pair within the join's own keys.
	forceLoop = "loop"
	// forceHash takes out equalities, and tests every pair within those.
	forceHash = "hash"
	// forceIndex uses the indexes even where groups are too small to need them.
	forceIndex = "index"
	// forceTiles is forceIndex, with tiles wherever there are two axes.
	forceTiles = "tiles"
)

// maxBranches bounds the indexes that one condition builds.
const maxBranches = 32

// A plan says how a goal's pairs are found. Its trees are over terms.
type plan struct {
	terms eval.Terms
	// keys are equalities of a left and a right tree. They are over columns, since they need not be stored.
	keys []*eval.Node
	// tests has, for each side, nil or a term that must be true.
	tests    [2]*eval.Node
	branches []*branch
	// whole is what a pair must meet besides, and rest what is left of that once the branches have answered exactly. Either may be nil.
	whole, rest *eval.Node
	rank        *rank
	// loopsUpTo is the size of a group up to which testing its rows costs less than the branches.
	loopsUpTo int
}

// A clause is a condition that one branch is to answer.
type clause struct {
	node   *eval.Node
	limits []limit
	// limitsSuffice says that the limits say all that node does.
	limitsSuffice bool
	// of numbers the condition of the plan that it is, or is part of.
	of       int
	answered bool
}

type planner struct {
	rewriter
	*plan
	goal      goal
	algorithm string
}

func newPlan(compiler *eval.Compiler, g goal, algorithm string) (*plan, error) {
	p := &planner{rewriter{compiler: compiler}, &plan{loopsUpTo: smallGroup}, g, algorithm}
	paired := p.takeKeysAndTests()
	p.whole = p.split(paired)
	if g.rank != nil {
		stored := *g.rank
		stored.wideScore = p.terms.Split(eval.WidenPairs(stored.score))
		if stored.score = p.terms.Split(stored.score); stored.distance != nil {
			stored.distance = p.terms.Split(stored.distance)
		}
		p.rank = &stored
	}
	if algorithm == forceLoop || algorithm == forceHash {
		return p.plan, p.err
	}
	unanswered := make([]bool, len(paired))
	for _, clauses := range p.alternatives(paired) {
		p.branches = append(p.branches, p.newBranch(clauses))
		for _, c := range clauses {
			unanswered[c.of] = unanswered[c.of] || !c.answered
		}
	}
	var rest []*eval.Node
	for i, n := range paired {
		if unanswered[i] {
			rest = append(rest, n)
		}
	}
	if p.rest = p.split(rest); len(p.branches) == 1 && p.branches[0].isLoop() {
		p.branches = nil
	}
	return p.plan, p.err
}

func (p *planner) split(conditions []*eval.Node) *eval.Node {
	if len(conditions) == 0 {
		return nil
	}
	return p.terms.Split(p.all(conditions))
}

// takeKeysAndTests returns the other conditions, which are about pairs.
func (p *planner) takeKeysAndTests() (paired []*eval.Node) {
	if len(p.goal.conditions) == 0 {
		return nil
	}
	if p.algorithm == forceLoop {
		if all := p.all(p.goal.conditions); all.Sides == eval.Both {
			return []*eval.Node{all}
		}
	}
	var tests [2][]*eval.Node
	for _, n := range conjuncts(p.normal(p.all(p.goal.conditions), false)) {
		if n.Sides != eval.Both {
			tests[n.Sides.Side()] = append(tests[n.Sides.Side()], n)
		} else if key := p.equality(n); key != nil {
			p.keys = append(p.keys, key)
		} else {
			paired = append(paired, n)
		}
	}
	p.tests = p.storeTests(tests)
	return paired
}

func (p *planner) storeTests(tests [2][]*eval.Node) (stored [2]*eval.Node) {
	for _, side := range table.Sides {
		if all := p.all(tests[side]); all != nil {
			stored[side] = p.terms.Add(all)
		}
	}
	return stored
}

// alternatives multiplies out each "or" whose every branch narrows the search, as far as maxBranches allows.
func (p *planner) alternatives(conditions []*eval.Node) [][]*clause {
	product := [][]clause{nil}
	for i, n := range conditions {
		product = multiply(product, p.expand(n, i, maxBranches/len(product)))
	}
	if len(product) == 1 && p.goal.rank == nil && !slices.ContainsFunc(product[0], p.narrows) {
		product = p.splitUnequal(product[0])
	}
	branches := make([][]*clause, len(product))
	for i, clauses := range product {
		for j := range clauses {
			branches[i] = append(branches[i], &clauses[j])
		}
	}
	return branches
}

// splitUnequal takes a left value that differs from a right one as less or greater. That pays
// only in a large group, where most rows may have the left row's value.
func (p *planner) splitUnequal(clauses []clause) [][]clause {
	const largeGroup = 64
	isOrdered := func(n *eval.Node) bool {
		return (n.Type.Kind == eval.Text || n.Type.IsExact() || n.Type.IsNumber()) && !n.Type.IsLenient()
	}
	for i, c := range clauses {
		if n := c.node; n.Op == eval.NotEqual && n.Args[0].Sides == eval.LeftOnly && n.Args[1].Sides == eval.RightOnly && isOrdered(n.Args[0]) && isOrdered(n.Args[1]) {
			branches := [][]clause{clauses, slices.Clone(clauses)}
			for side, branch := range branches {
				branch[i].limits = []limit{{left: []summand{{node: n.Args[0]}}, right: []summand{{node: n.Args[1]}}, high: side == 0, strict: true}}
			}
			p.loopsUpTo = largeGroup
			return branches
		}
	}
	return [][]clause{clauses}
}

func multiply(these, those [][]clause) (product [][]clause) {
	for _, this := range these {
		for _, that := range those {
			product = append(product, slices.Concat(this, that))
		}
	}
	return product
}

// expand returns at most room lists of clauses, such that n is true when all of any one list are.
func (p *planner) expand(n *eval.Node, of, room int) (branches [][]clause) {
	switch {
	case n.Sides != eval.Both:
	case n.Op == eval.And:
		branches = [][]clause{nil}
		for _, arg := range n.Args {
			branches = multiply(branches, p.expand(arg, of, room/len(branches)))
		}
		return branches
	case n.Op == eval.Or:
		if branches = p.expandOr(n, of, room); branches != nil {
			return branches
		}
	}
	c := clause{node: n, of: of}
	if n.Sides == eval.Both {
		c.limits, c.limitsSuffice = p.limits(n)
	}
	if !p.narrows(c) {
		if weaker := p.implied(n); weaker != nil {
			// No index answers c, so it is still tested.
			return multiply(p.expand(weaker, of, room), [][]clause{{c}})
		}
	}
	return [][]clause{{c}}
}

func (p *planner) expandOr(n *eval.Node, of, room int) (branches [][]clause) {
	var oneSided [2][]*eval.Node
	var args []*eval.Node
	for _, arg := range n.Args {
		if arg.Sides == eval.Both {
			args = append(args, arg)
		} else {
			oneSided[arg.Sides.Side()] = append(oneSided[arg.Sides.Side()], arg)
		}
	}
	for _, tests := range oneSided {
		if tests != nil {
			args = append(args, p.apply(eval.Or, tests...))
		}
	}
	if len(args) > room {
		return nil
	}
	for i, arg := range args {
		branches = append(branches, p.expand(arg, of, room-len(branches)-(len(args)-1-i))...)
	}
	if slices.ContainsFunc(branches, func(clauses []clause) bool { return !slices.ContainsFunc(clauses, p.narrows) }) {
		return nil
	}
	return branches
}

// narrows reports whether a clause spares a branch from testing every pair.
func (p *planner) narrows(c clause) bool {
	return c.node.Sides != eval.Both || len(c.limits) > 0 || p.equality(c.node) != nil || p.thresholdOf(c.node) != nil || proximityOf(c.node) != nil
}
