package expr

import (
	"slices"

	"github.com/tenon/tenon/internal/syntax"
)

// And is true if all of the conditions are, and so if there are none.
func And(conditions ...Expr) Expr { return list(syntax.And, conditions) }

// Or is true if any of the conditions is, and so false if there are none.
func Or(conditions ...Expr) Expr { return list(syntax.Or, conditions) }

func list(op syntax.Op, conditions []Expr) Expr {
	switch len(conditions) {
	case 0:
		return Bool(op == syntax.And)
	case 1:
		return conditions[0]
	}
	return build(op, "", conditions...)
}

// Not is the opposite of a condition. The opposite of missing is missing.
func Not(condition Expr) Expr { return build(syntax.Not, "", condition) }

// Equals is a = b.
func Equals(a, b Expr) Expr { return build(syntax.Equal, "", a, b) }

// NotEquals is a <> b.
func NotEquals(a, b Expr) Expr { return build(syntax.NotEqual, "", a, b) }

// LessThan is a < b.
func LessThan(a, b Expr) Expr { return build(syntax.Less, "", a, b) }

// LessThanOrEquals is a <= b.
func LessThanOrEquals(a, b Expr) Expr { return build(syntax.LessOrEqual, "", a, b) }

// GreaterThan is a > b.
func GreaterThan(a, b Expr) Expr { return build(syntax.Greater, "", a, b) }

// GreaterThanOrEquals is a >= b.
func GreaterThanOrEquals(a, b Expr) Expr { return build(syntax.GreaterOrEqual, "", a, b) }

// IsDistinctFrom is a <> b, except that missing equals missing and differs from any value.
func IsDistinctFrom(a, b Expr) Expr { return build(syntax.Distinct, "", a, b) }

// IsNotDistinctFrom is a = b, except that missing equals missing and differs from any value.
func IsNotDistinctFrom(a, b Expr) Expr { return Not(IsDistinctFrom(a, b)) }

// IsNull is true if the value is missing.
func IsNull(value Expr) Expr { return build(syntax.IsNull, "", value) }

// IsNotNull is true if the value is present.
func IsNotNull(value Expr) Expr { return Not(IsNull(value)) }

// Between is low <= value and value <= high.
func Between(value, low, high Expr) Expr { return build(syntax.Between, "", value, low, high) }

// In is true if the value equals any of the candidates, and so false if there are none.
func In(value Expr, candidates ...Expr) Expr {
	if len(candidates) == 0 {
		return Bool(false)
	}
	return build(syntax.In, "", slices.Concat([]Expr{value}, candidates)...)
}

// Like matches the whole of text with a pattern in which % is any characters and _ is one.
func Like(text, pattern Expr) Expr { return build(syntax.Like, "", text, pattern) }

// LikeEscaped is Like with a character that makes the next one stand for itself.
func LikeEscaped(text, pattern Expr, escape rune) Expr {
	return build(syntax.Like, "", text, pattern, Text(string(escape)))
}

// Add is a + b.
func Add(a, b Expr) Expr { return build(syntax.Add, "", a, b) }

// Subtract is a - b.
func Subtract(a, b Expr) Expr { return build(syntax.Subtract, "", a, b) }

// Multiply is a * b.
func Multiply(a, b Expr) Expr { return build(syntax.Multiply, "", a, b) }

// Divide is a / b as a double, and missing if b is zero.
func Divide(a, b Expr) Expr { return build(syntax.Divide, "", a, b) }

// Modulo is a % b, which has the sign of a, and is missing if b is zero.
func Modulo(a, b Expr) Expr { return build(syntax.Modulo, "", a, b) }

// Concat is a || b: the text of a, then that of b.
func Concat(a, b Expr) Expr { return build(syntax.Concat, "", a, b) }

// Negate is -value.
func Negate(value Expr) Expr { return build(syntax.Negate, "", value) }

// A Branch is one choice of a Case.
type Branch struct {
	When, Then Expr
}

// Case is the Then of the first branch whose When is true, or else otherwise. Only that one is evaluated.
func Case(branches []Branch, otherwise Expr) Expr {
	if len(branches) == 0 {
		return otherwise
	}
	var args []Expr
	for _, branch := range branches {
		args = append(args, branch.When, branch.Then)
	}
	return build(syntax.Case, "", append(args, otherwise)...)
}
