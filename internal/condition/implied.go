package condition

import (
	"slices"

	"github.com/tenon/tenon/internal/eval"
)

func isChoice(n *eval.Node) bool {
	return n.Sides == eval.Both && (n.Op == eval.Case || n.Op == eval.Coalesce)
}

// implied returns nil, or an "or" of the arms of a case or a coalesce that is true whenever the normal condition n is.
// It serves only to find candidates: n itself is still tested, with its guards against errors.
func (r *rewriter) implied(n *eval.Node) *eval.Node {
	choice, at := n, -1
	if n.Op == eval.Not || n.Op == eval.Same || n.Op.IsComparison() {
		if at = slices.IndexFunc(n.Args, isChoice); at >= 0 {
			choice = n.Args[at]
		}
	}
	if !isChoice(choice) || len(choice.Args) > 2*maxBranches || !r.mayUnfold() {
		return nil
	}
	trial := rewriter{compiler: r.compiler}
	var branches []*eval.Node
	for _, arm := range eval.Arms(choice) {
		if outcome := arm.Value; outcome != nil {
			if outcome.Op == eval.Constant && !outcome.Value.Has(0) && n.Op != eval.Same {
				continue
			}
			if at >= 0 {
				args := slices.Clone(n.Args)
				args[at] = outcome
				outcome = trial.apply(n.Op, args...)
			}
			if outcome.Op == eval.Constant && !outcome.Value.IsTrue(0) {
				continue
			}
			arm.Tests = append(arm.Tests, outcome)
		}
		if len(arm.Tests) == 0 {
			return nil
		}
		branches = append(branches, trial.all(arm.Tests))
	}
	if len(branches) == 0 || trial.err != nil {
		return nil
	}
	if n = trial.normal(trial.apply(eval.Or, branches...), false); trial.err != nil {
		return nil
	}
	return n
}

// mayUnfold counts the steps that turn one condition into several, since nested ones multiply.
func (r *rewriter) mayUnfold() bool {
	const most = 1024
	r.unfolded++
	return r.unfolded <= most
}
