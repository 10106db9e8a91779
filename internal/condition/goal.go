package condition

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/match/sift"
	"github.com/tenon/tenon/internal/value"
)

// A goal is a request as typed trees.
type goal struct {
	// conditions include those that a ranking implies.
	conditions []*eval.Node
	rank       *rank
}

// A rank is an as-of or a nearest pick.
type rank struct {
	sift.Rule
	asOf bool
	// score is what is least for the best pair. For as-of it is the right operand, and looking back the greatest is best.
	score      *eval.Node
	descending bool
	// wideScore is score with no integers to overflow.
	wideScore *eval.Node
	// distance is nil for an as-of that has no use for it.
	distance *eval.Node
	// tolerance is nil, or the greatest distance as a constant of its type.
	tolerance *eval.Node
	// isAlone says that no other condition is about a pair, but for equal keys and the tolerance.
	isAlone bool
}

func (r Request) check() error {
	picks := len(r.AsOf) + len(r.Nearest)
	switch {
	case picks > 1:
		return fault.Request("--asof and --nearest each pick among a row's candidates: give one of them, once, and put other conditions in --where")
	case len(r.Nearest) == 0 && (r.K > 0 || r.Ties):
		return fault.Request("--k and --ties need --nearest")
	case picks == 0 && r.Tolerance != nil:
		return fault.Request("--tolerance needs --asof or --nearest")
	case picks == 0 && r.DistanceColumn != nil:
		return fault.Request("--distance-column needs --asof or --nearest")
	case r.DistanceColumn != nil && *r.DistanceColumn == "":
		return fault.Request("--distance-column needs a name")
	}
	return nil
}

func (r Request) compile(c *eval.Compiler) (g goal, err error) {
	for _, text := range r.Conditions {
		n, err := c.Condition(text)
		if err != nil {
			return g, err
		}
		g.conditions = append(g.conditions, n)
	}
	switch {
	case len(r.AsOf) > 0:
		err = g.addAsOf(c, r.AsOf[0], r.Tolerance != nil || r.DistanceColumn != nil)
	case len(r.Nearest) > 0:
		g.rank = &rank{Rule: sift.Rule{K: min(max(r.K, 1), sift.Every), Ties: r.Ties}}
		g.rank.score, err = c.Measure(r.Nearest[0])
		g.rank.distance = g.rank.score
	}
	if g.rank != nil {
		g.rank.isAlone = !slices.ContainsFunc(g.conditions[:len(r.Conditions)], restrictsPairs)
	}
	if err == nil && r.Tolerance != nil {
		err = g.addTolerance(c, strings.TrimSpace(*r.Tolerance))
	}
	return g, err
}

func restrictsPairs(n *eval.Node) bool {
	switch {
	case n.Sides != eval.Both:
		return false
	case n.Op == eval.And:
		return slices.ContainsFunc(n.Args, restrictsPairs)
	}
	return n.Op != eval.Equal || n.Args[0].Sides == eval.Both || n.Args[1].Sides == eval.Both
}

func (g *goal) addAsOf(c *eval.Compiler, text string, measures bool) error {
	n, err := c.Condition(text)
	if err != nil {
		return err
	}
	op, operands := n.Op, n.Args
	if isOrdering(op) && operands[0].Sides == eval.RightOnly {
		op, operands = op.Flipped(), []*eval.Node{operands[1], operands[0]}
	}
	if !isOrdering(op) || operands[0].Sides != eval.LeftOnly || operands[1].Sides != eval.RightOnly {
		return fault.Request("--asof takes one inequality with a left value on one side and a right value on the other, "+
			"such as 'l.t >= r.t', not %q: put keys in --on and other conditions in --where", text)
	}
	back := op == eval.Greater || op == eval.GreaterOrEqual
	g.conditions = append(g.conditions, n)
	g.rank = &rank{Rule: sift.Rule{K: 1, PrefersLast: back}, asOf: true, score: operands[1], descending: back}
	if !measures {
		return nil
	}
	later, earlier := operands[0], operands[1]
	if !back {
		later, earlier = earlier, later
	}
	if g.rank.distance, err = c.Apply(eval.Subtract, later, earlier); err != nil {
		return fault.Request("--tolerance and --distance-column need an --asof on numbers or times: %w", err)
	}
	return nil
}

func (g *goal) addTolerance(c *eval.Compiler, text string) error {
	literal, remedy := text, "give it a unit, such as 30s or 5m"
	if _, verdict := value.ParseNumber([]byte(text)); verdict != value.OK {
		if _, verdict := value.ParseDuration([]byte(text)); verdict != value.OK {
			return fault.Request("--tolerance %q is neither a number, such as 10, nor a length of time, such as 5m or 2d", text)
		}
		literal, remedy = "interval '"+text+"'", "give it as a number, or say with --type that the columns are times"
	}
	limit, err := c.Measure(strings.TrimPrefix(literal, "+"))
	if err != nil {
		return err
	}
	switch size := limit.Value.Float(0); {
	case size < 0 && (g.rank.asOf || isNeverNegative(g.rank.distance)):
		return fault.Request("--tolerance %s is negative, and this distance never is, so nothing would match", text)
	case size == 0 && g.rank.distance.Type.Kind == eval.Duration:
		// Zero is the same in every unit.
		if limit, err = c.Measure("interval '0s'"); err != nil {
			return err
		}
	}
	within, err := c.Apply(eval.LessOrEqual, g.rank.distance, limit)
	if err != nil {
		return fault.Request("--tolerance %s does not suit a distance of type %s: %s", text, g.rank.distance.Type, remedy)
	}
	// The comparison may have turned a number into days.
	if g.conditions = append(g.conditions, within); within.Op == eval.LessOrEqual && within.Args[0].Equals(g.rank.distance) && isKnown(within.Args[1]) {
		g.rank.tolerance = within.Args[1]
	}
	return nil
}

func isNeverNegative(n *eval.Node) bool {
	n, scale := unscaled(n)
	switch {
	case scale < 0:
		return false
	case n.Op == eval.Add:
		return isNeverNegative(n.Args[0]) && isNeverNegative(n.Args[1])
	case n.Op == eval.Subtract:
		return n.Args[0].Op == eval.Constant && n.Args[0].Value.Float(0) >= 1 && isCall(n.Args[1], "jaro_winkler")
	}
	return n.Op == eval.Abs || isCall(n, "levenshtein") || isCall(n, "jaro_winkler") || isCall(n, eval.DistanceName)
}

func isCall(n *eval.Node, name string) bool { return n.Op == eval.Call && n.Name == name }

func isOrdering(op eval.Op) bool { return eval.Less <= op && op <= eval.GreaterOrEqual }
