package evaltest

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/tenon/tenon/internal/similarity"
	"github.com/tenon/tenon/internal/syntax"
)

// Holds reports whether a generated condition is true of two rows.
func Holds(n *syntax.Node, left, right Row) bool { return Evaluate(n, left, right) == Bool(true) }

// Evaluate returns the value of a generated expression for two rows.
func Evaluate(n *syntax.Node, left, right Row) Value {
	args := make([]Value, len(n.Args))
	for i, arg := range n.Args {
		args[i] = Evaluate(arg, left, right)
	}
	switch n.Op {
	case syntax.Null:
		return nil
	case syntax.Boolean:
		return Bool(n.Text == "true")
	case syntax.Number:
		number, _ := readExact(n.Text)
		return number
	case syntax.String:
		return Untyped(n.Text)
	case syntax.Column:
		return [...]Row{syntax.Left: left, syntax.Right: right}[n.Table][n.Text]
	}
	return apply(n.Op, n.Text, args...)
}

// apply computes the operators that can give a value although an operand is missing.
func apply(op syntax.Op, name string, args ...Value) Value {
	present := slices.DeleteFunc(slices.Clone(args), func(v Value) bool { return v == nil })
	switch {
	case op == syntax.And, op == syntax.Or:
		if decisive := Bool(op == syntax.Or); slices.Contains(args, Value(decisive)) {
			return decisive
		}
	case op == syntax.IsNull:
		return Bool(args[0] == nil)
	case op == syntax.Distinct:
		return Bool(len(present) == 1 || len(present) == 2 && !equal(args[0], args[1]))
	case op == syntax.Between:
		return apply(syntax.And, "", apply(syntax.GreaterOrEqual, "", args[0], args[1]), apply(syntax.LessOrEqual, "", args[0], args[2]))
	case op == syntax.In:
		for i := range args[1:] {
			args[i+1] = apply(syntax.Equal, "", args[0], args[i+1])
		}
		return apply(syntax.Or, "", args[1:]...)
	case op == syntax.CaseOf:
		for i := 1; i < len(args)-1; i += 2 {
			args[i] = apply(syntax.Equal, "", args[0], args[i])
		}
		return apply(syntax.Case, "", args[1:]...)
	case op == syntax.Case:
		for ; len(args) > 1; args = args[2:] {
			if args[0] == Bool(true) {
				return args[1]
			}
		}
		return args[0]
	case name == "coalesce":
		return append(present, nil)[0]
	case name == "least" && len(present) > 0:
		least, _ := quantity(slices.MinFunc(present, Compare))
		return least
	case name == "greatest" && len(present) > 0:
		greatest, _ := quantity(slices.MaxFunc(present, Compare))
		return greatest
	}
	if len(present) < len(args) {
		return nil
	}
	return strict(op, name, args)
}

func strict(op syntax.Op, name string, args []Value) Value {
	switch op {
	case syntax.And, syntax.Or:
		return args[0]
	case syntax.Not:
		return !args[0].(Bool)
	case syntax.Equal, syntax.NotEqual:
		return Bool(equal(args[0], args[1]) == (op == syntax.Equal))
	case syntax.Less, syntax.LessOrEqual, syntax.Greater, syntax.GreaterOrEqual:
		order := Compare(args[0], args[1])
		return Bool([...]bool{order < 0, order <= 0, order > 0, order >= 0}[op-syntax.Less])
	case syntax.Add, syntax.Subtract, syntax.Multiply, syntax.Divide, syntax.Modulo:
		return calculate(op, args[0], args[1])
	case syntax.Negate:
		return calculate(syntax.Multiply, args[0], exactInt(-1))
	case syntax.Like:
		name = "like"
	case syntax.Concat:
		name = "||"
	}
	switch name {
	case "abs":
		return abs(args[0])
	case "round", "integer":
		return round(args[0], integer(append(args, exactInt(0))[1]))
	case "date", "interval":
		v, _ := quantity(args[0])
		return v
	case "date_trunc":
		t, day := args[1].(Exact), big.NewInt(24*60*60)
		days := new(big.Int).Div(t.Num(), new(big.Int).Mul(t.Denom(), day))
		return Exact{Rat: new(big.Rat).SetInt(days.Mul(days, day))}
	}
	return onText(name, args)
}

func onText(name string, args []Value) Value {
	s, _ := textOf(args[0])
	t, _ := textOf(args[len(args)-1])
	switch name {
	case "lower":
		return Text(strings.ToLower(s))
	case "upper":
		return Text(strings.ToUpper(s))
	case "trim":
		return Text(strings.TrimSpace(s))
	case "||":
		return Text(s + t)
	case "length":
		return exactInt(len([]rune(s)))
	case "substr":
		return substr([]rune(s), integer(args[1]), integer(append(args, exactInt(1000))[2]))
	case "starts_with":
		return Bool(strings.HasPrefix(s, t))
	case "ends_with":
		return Bool(strings.HasSuffix(s, t))
	case "contains":
		return Bool(strings.Contains(s, t))
	case "like":
		return Bool(regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(t)) + "$").MatchString(s))
	case "levenshtein":
		return exactInt(levenshtein.ComputeDistance(s, t))
	case "jaro_winkler":
		var q similarity.Query
		q.Set([]byte(s))
		return Double(q.JaroWinkler([]byte(t)))
	}
	panic("the oracle has no function " + name)
}

func substr(text []rune, start, count int) (part Text) {
	if start < 0 {
		start += len(text) + 1
	}
	for i, r := range text {
		if start <= i+1 && i+1 < start+count {
			part += Text(r)
		}
	}
	return part
}
