package condition

import (
	"slices"

	"github.com/tenon/tenon/internal/eval"
)

// A rewriter turns trees into others that are true of the same pairs.
type rewriter struct {
	compiler *eval.Compiler
	// err is the first that apply met.
	err      error
	unfolded int
	// inExtremes counts the calls of greatest and least whose operand is being solved.
	inExtremes int
}

// apply is for operands that are known to suit the operator.
func (r *rewriter) apply(op eval.Op, args ...*eval.Node) *eval.Node {
	n, err := r.compiler.Apply(op, args...)
	if err != nil {
		if r.err == nil {
			r.err = err
		}
		return args[0]
	}
	return n
}

// all returns nil for no conditions.
func (r *rewriter) all(conditions []*eval.Node) *eval.Node {
	if len(conditions) == 0 {
		return nil
	}
	return r.apply(eval.And, conditions...)
}

// conjuncts returns the conditions that must all hold for n to.
func conjuncts(n *eval.Node) []*eval.Node {
	if n.Op == eval.And && n.Sides == eval.Both {
		return n.Args
	}
	return []*eval.Node{n}
}

// normal returns n or its negation with every "not" pushed down to a
// comparison, and with what all branches of an "or" share taken out in front.
// What one side decides is left as it is.
func (r *rewriter) normal(n *eval.Node, negated bool) *eval.Node {
	switch inner, opposite := wrapped(n, negated); {
	case n.Sides != eval.Both:
	case inner != nil:
		return r.normal(inner, opposite)
	case n.Op == eval.Not:
		return r.normal(n.Args[0], !negated)
	case n.Op == eval.And, n.Op == eval.Or:
		args := make([]*eval.Node, len(n.Args))
		for i, arg := range n.Args {
			args[i] = r.normal(arg, negated)
		}
		if (n.Op == eval.And) != negated {
			return r.apply(eval.And, args...)
		}
		return r.factored(r.apply(eval.Or, args...))
	case n.Op.IsComparison() && negated:
		return r.comparison(n.Op.Opposite(), n.Args[0], n.Args[1])
	case n.Op.IsComparison(), n.Op == eval.Same && !negated:
		return r.comparison(n.Op, n.Args[0], n.Args[1])
	}
	if negated {
		return r.apply(eval.Not, n)
	}
	return n
}

// wrapped reads "p is true", "p = false", "coalesce(p, false)" and the like. It returns
// p if n, or its negation, is true just when p is or, with opposite, just when p is false.
func wrapped(n *eval.Node, negated bool) (p *eval.Node, opposite bool) {
	at := slices.IndexFunc(n.Args, func(arg *eval.Node) bool {
		return arg.Op == eval.Constant && arg.Type.Kind == eval.Boolean && arg.Value.Has(0)
	})
	if at < 0 || len(n.Args) != 2 {
		return nil, false
	}
	switch p, constant := n.Args[1-at], n.Args[at].Value.IsTrue(0); {
	case !isTest(p):
	case n.Op == eval.Equal, n.Op == eval.Same && !negated:
		return p, constant == negated
	case n.Op == eval.NotEqual:
		return p, constant != negated
	case n.Op == eval.Coalesce && at == 1 && constant == negated:
		return p, negated
	}
	return nil, false
}

// isTest reports that n is true, false or missing, and never text that failed to read as one of those.
func isTest(n *eval.Node) bool { return n.Type.Kind == eval.Boolean && !n.Type.IsLenient() }

// comparison has one form however it was turned: an ordering has its lesser
// operand first, and an equality its left one.
func (r *rewriter) comparison(op eval.Op, x, y *eval.Node) *eval.Node {
	if op == eval.Greater || op == eval.GreaterOrEqual || !isOrdering(op) && x.Sides == eval.RightOnly {
		op, x, y = op.Flipped(), y, x
	}
	if isOrdering(op) && y.Op == eval.Abs && y.Sides == eval.Both && x.Sides != eval.Both {
		return r.apply(eval.Or, r.apply(op, x, y.Args[0]), r.apply(op, x, r.apply(eval.Negate, y.Args[0])))
	}
	return r.apply(op, x, y)
}

func (r *rewriter) factored(n *eval.Node) *eval.Node {
	if n.Op != eval.Or {
		return n
	}
	shared := slices.Clone(conjuncts(n.Args[0]))
	for _, branch := range n.Args[1:] {
		shared = slices.DeleteFunc(shared, func(c *eval.Node) bool { return !slices.ContainsFunc(conjuncts(branch), c.Equals) })
	}
	if len(shared) == 0 {
		return n
	}
	var branches []*eval.Node
	for _, branch := range n.Args {
		own := slices.DeleteFunc(slices.Clone(conjuncts(branch)), func(c *eval.Node) bool { return slices.ContainsFunc(shared, c.Equals) })
		if len(own) == 0 {
			// The "or" adds nothing, but stays so that a cell in it that does not fit is still an error.
			return r.all(append(shared, n))
		}
		branches = append(branches, r.all(own))
	}
	return r.all(append(shared, r.apply(eval.Or, branches...)))
}
