package eval

import "slices"

// An Arm is one way through a Case or a Coalesce. Its one-sided parts can be
// computed on every row, with no error that the whole would not have had.
type Arm struct {
	// Tests are true of every pair that takes the arm.
	Tests []*Node
	// Value is what those pairs get. It is nil if only a pair can tell whether it is safe to compute.
	Value *Node
}

// Arms takes a Case or a Coalesce apart.
func Arms(n *Node) (arms []Arm) {
	var r reach
	var passed []*Node
	for i, arg := range n.Args {
		if !isResult(n.Op, i, len(n.Args)) {
			continue
		}
		arm, within := Arm{Tests: slices.Clone(passed)}, r
		if n.Op == Case && i%2 == 1 {
			condition := n.Args[i-1]
			if safe := r.safe(condition); safe != nil {
				if arm.Tests = append(arm.Tests, safe); safe.Sides != Both {
					passed = append(passed, test(Call, isNotTrue, safe))
				}
			}
			within, r = r.when(condition), r.unless(condition)
		}
		if arm.Value = within.safe(arg); arm.Value != nil && arm.Value.Sides != Both {
			if n.Op == Coalesce {
				passed = append(passed, test(IsNull, isNull, arm.Value))
			}
			// How a value compares depends on its type, which is that of the whole.
			arm.Value = retyped(arm.Value, n.Type)
		}
		if arms = append(arms, arm); n.Op == Coalesce {
			r = r.unlessPresent(arg)
		}
	}
	return arms
}

// safe returns n with its one-sided parts guarded, or nil if that does not keep one of them from failing.
func (r reach) safe(n *Node) *Node {
	if n = r.split(n, func(part *Node) *Node { return part }); r.risks(n) {
		return nil
	}
	return n
}

func (r reach) risks(n *Node) bool {
	if n.Sides == Both {
		return slices.ContainsFunc(n.Args, r.risks)
	}
	return n.canFail() && (n.Sides == Neither || r.unsure[n.Sides.Side()])
}
