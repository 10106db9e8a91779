package sql

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// An Operand is a translated tree. An Integer is a BIGINT, and any other exact kind a DECIMAL within the Digits.
type Operand struct {
	SQL Expr
	Digits
	// Present is set for text that was read leniently, which has no value if it did not read, and yet is not missing.
	Present Expr
}

// A Translator writes the trees of package eval as SQL. After an error it goes on, and writes nonsense.
type Translator struct {
	// Column and Term return the leaves.
	Column func(side table.Side, index int) Expr
	Term   func(side table.Side, index int) Operand
	// Place says, for a message, where the row that a tree reads came from.
	Place func(sides eval.Sides) Expr
	// Measure returns the digits of the numbers that some text of one side spells.
	Measure func(side table.Side, text Expr) Digits
	Zone    *time.Location
	Err     error
}

// Refusal is the error for a part of a request that would not keep its meaning on Spark.
func Refusal(format string, args ...any) error {
	return fault.Request("cannot run on Spark: "+format, args...)
}

func (t *Translator) refuse(format string, args ...any) Operand {
	t.Err = cmp.Or(t.Err, Refusal(format, args...))
	return Operand{SQL: Null}
}

// Condition translates a tree of which it matters only whether it is true. That leaves an equality in a form that Spark can join on.
func (t *Translator) Condition(n *eval.Node) Expr {
	switch n.Op {
	case eval.And:
		conditions := make([]Expr, len(n.Args))
		for i, arg := range n.Args {
			conditions[i] = t.Condition(arg)
		}
		return All(conditions...)
	case eval.Equal:
		return t.compareValues(n, t.Translate(n.Args[0]), t.Translate(n.Args[1]))
	}
	return t.Translate(n).SQL
}

// Translate returns the value of a tree.
func (t *Translator) Translate(n *eval.Node) Operand {
	args, sqls := make([]Operand, len(n.Args)), make([]Expr, len(n.Args))
	for i, arg := range n.Args {
		args[i] = t.Translate(arg)
		sqls[i] = args[i].SQL
	}
	o := t.operate(n, args, sqls)
	if o.Scale > MaxDigits {
		return t.refuse("the condition needs numbers with more than %d digits after the point: cast one as double", MaxDigits)
	}
	if n.Type.Kind == eval.Integer {
		o.Digits = integerDigits
	}
	if n.Type.IsLenient() && o.Present == "" && len(args) > 0 {
		o.Present = present(args[0])
	}
	return o
}

func (t *Translator) operate(n *eval.Node, args []Operand, sqls []Expr) Operand {
	switch n.Op {
	case eval.Constant:
		return t.constant(n)
	case eval.Column:
		return t.column(n)
	case eval.Term:
		return t.Term(n.Side, n.Index)
	case eval.And:
		return Operand{SQL: balanced(sqls, All)}
	case eval.Or:
		return Operand{SQL: balanced(sqls, Any)}
	case eval.Not:
		return Operand{SQL: F("(NOT $1)", sqls[0])}
	case eval.IsNull:
		return Operand{SQL: F("(NOT $1)", present(args[0]))}
	case eval.Negate:
		return Operand{SQL: F("(- $1)", widened(n, args[0])), Digits: args[0].Digits}
	case eval.Abs:
		return Operand{SQL: F("abs($1)", widened(n, args[0])), Digits: args[0].Digits}
	case eval.Add, eval.Subtract, eval.Multiply, eval.Divide, eval.Modulo:
		return t.arithmetic(n, args[0], args[1])
	case eval.Case:
		return choice(n, args)
	case eval.Coalesce:
		return among("coalesce", n, args)
	case eval.Call:
		return t.call(n, args, sqls)
	}
	return Operand{SQL: t.compare(n, args[0], args[1])}
}

// balanced keeps a long list from being a tree too deep for Spark's stack.
func balanced(conditions []Expr, connect func(...Expr) Expr) Expr {
	if half := len(conditions) / 2; half > 8 {
		return connect(balanced(conditions[:half], connect), balanced(conditions[half:], connect))
	}
	return connect(conditions...)
}

func present(o Operand) Expr { return cmp.Or(o.Present, F("($1 IS NOT NULL)", o.SQL)) }

func isDecimal(t eval.Type) bool { return t.IsExact() && t.Kind != eval.Integer }

func missing(t eval.Type) Operand {
	name := map[eval.Kind]Expr{eval.Boolean: "BOOLEAN", eval.Integer: "BIGINT", eval.Double: "DOUBLE", eval.Binary: "BINARY"}[t.Kind]
	if isDecimal(t) {
		name = Digits{}.sqlType()
	}
	return Operand{SQL: F("CAST(NULL AS $1)", cmp.Or(name, "STRING"))}
}

func (t *Translator) constant(n *eval.Node) Operand {
	if !n.Value.Has(0) {
		return missing(n.Type)
	}
	literal := n.Literal()
	switch n.Type.Kind {
	case eval.Boolean:
		return Operand{SQL: boolean(n.Value.IsTrue(0))}
	case eval.Integer:
		return Operand{SQL: F("bigint($1)", Text(literal))}
	case eval.Double:
		return Operand{SQL: F("double($1)", Text(literal))}
	case eval.Text, eval.Nested:
		return Operand{SQL: Text(literal)}
	case eval.Binary:
		return Operand{SQL: Expr(fmt.Sprintf("X'%X'", literal))}
	}
	number, _ := value.ParseNumber([]byte(literal))
	d := Digits{max(number.Digits+number.Exponent, 0), number.Scale()}
	if d.Whole+d.Scale > MaxDigits {
		return t.refuse("the number %s has more than %d digits: cast it as double", literal, MaxDigits)
	}
	return Operand{SQL: d.cast(Text(literal)), Digits: d}
}

func (t *Translator) column(n *eval.Node) Operand {
	v, stored := t.Column(n.Side, n.Index), n.Type.Stored()
	switch n.Type.Kind {
	case eval.Integer:
		v = F("bigint($1)", v)
	case eval.Double:
		v = F("double($1)", v)
	case eval.Decimal:
		d, _ := digitsOf(stored)
		return Operand{SQL: v, Digits: d}
	case eval.Date, eval.Timestamp, eval.Duration:
		if value.Family(stored) == value.Time {
			return t.refuse("%q is a time of day: give it --type duration", n.Name)
		}
		return Operand{SQL: seconds(v, stored), Digits: timeDigits}
	case eval.Nested:
		v = Spell(v, stored)
	}
	return Operand{SQL: v}
}

// widened makes an integer a decimal where n is one.
func widened(n *eval.Node, o Operand) Expr {
	if isDecimal(n.Type) && o.Digits == integerDigits {
		return o.cast(o.SQL)
	}
	return o.SQL
}

func (t *Translator) arithmetic(n *eval.Node, x, y Operand) Operand {
	template := [...]Expr{"($1 + $2)", "($1 - $2)", "($1 * $2)", "try_divide($1, $2)", "try_mod($1, $2)"}[n.Op-eval.Add]
	o := Operand{SQL: F(template, widened(n, x), widened(n, y)), Digits: x.with(y.Digits)}
	switch {
	case n.Type.Kind == eval.Double && n.Op != eval.Modulo:
		o.SQL = Let(o.SQL, func(f Expr) Expr {
			return F("CASE WHEN abs($1) = double('inf') AND abs($2) < double('inf') AND abs($3) < double('inf') THEN $4 ELSE $1 END",
				f, x.SQL, y.SQL, Unfit.Raise(t.Place(n.Sides), "': overflow: a result is out of the range of doubles'"))
		})
	case n.Op == eval.Multiply:
		o.Digits = Digits{x.Whole + y.Whole, x.Scale + y.Scale}
	case n.Op != eval.Modulo:
		o.Whole++
	}
	return o
}

// unify gives the values of which n chooses one the same type. Left to itself, Spark might round one.
func unify(n *eval.Node, values []Operand) (sqls []Expr, d Digits) {
	for _, v := range values {
		d = d.with(v.Digits)
	}
	for _, v := range values {
		if isDecimal(n.Type) {
			v.SQL = d.cast(v.SQL)
		}
		sqls = append(sqls, v.SQL)
	}
	return sqls, d
}

func among(function Expr, n *eval.Node, args []Operand) Operand {
	sqls, d := unify(n, args)
	if len(sqls) == 1 {
		function = ""
	}
	return Operand{SQL: F("$1($2)", function, List(sqls...)), Digits: d}
}

func choice(n *eval.Node, args []Operand) Operand {
	var results []Operand
	for pair := range slices.Chunk(args, 2) {
		results = append(results, pair[len(pair)-1])
	}
	sqls, d := unify(n, results)
	o, last := Operand{Digits: d}, len(results)-1
	if last == 0 {
		return results[0]
	}
	for i := range last {
		o.SQL += F(" WHEN $1 THEN $2", args[2*i].SQL, sqls[i])
	}
	o.SQL = F("CASE$1 ELSE $2 END", o.SQL, sqls[last])
	return o
}

func (t *Translator) compare(n *eval.Node, x, y Operand) Expr {
	plain := t.compareValues(n, x, y)
	mixed := (n.Args[0].Type.Kind == eval.Double) != (n.Args[1].Type.Kind == eval.Double)
	switch {
	case n.Op == eval.Same && (x.Present+y.Present != "" || mixed):
		return F("if($1 OR $2, $1 AND $2 AND coalesce($3, FALSE), TRUE)", present(x), present(y), plain)
	case x.Present+y.Present != "":
		return When(All(present(x), present(y)), F("coalesce($1, $2)", plain, boolean(n.Op == eval.NotEqual)))
	}
	return plain
}

func (t *Translator) compareValues(n *eval.Node, x, y Operand) Expr {
	op, s, u := n.Op, n.Args[0].Type, n.Args[1].Type
	if s.Kind == eval.Double && u.IsExact() {
		op, s, u, x, y = op.Flipped(), u, s, y, x
	}
	symbol := [...]Expr{"=", "<>", "<", "<=", ">", ">=", "<=>"}[op-eval.Equal]
	if op == eval.Same && x.Present+y.Present != "" {
		symbol = "="
	}
	if !s.IsExact() || u.Kind != eval.Double {
		a, b := Comparable(x, y)
		return F("($1 $2 $3)", a, symbol, b)
	}
	bits, bound := eval.Rounding(s, u)
	nearest := F("double($1)", x.SQL)
	if bits == 32 {
		nearest = F("if(abs($1) < $2, double(float($1)), $1)", nearest, Int(int64(bound)))
	}
	tie := F("abs($1) < $2 OR $3 = 0", y.SQL, Int(int64(bound)), exactOrder(x.SQL, x.Digits, y.SQL))
	if symbol == "=" {
		return F("($1 = $2 AND if($1 = $2, $3, NULL))", nearest, y.SQL, tie)
	}
	return F("if($1 = $2 AND abs($2) >= $3, $4 $5 0, $1 $5 $2)", nearest, y.SQL, Int(int64(bound)), exactOrder(x.SQL, x.Digits, y.SQL), symbol)
}

// Comparable gives two exact operands one type, and leaves any others as they are.
func Comparable(x, y Operand) (Expr, Expr) {
	if x.Digits == y.Digits {
		return x.SQL, y.SQL
	}
	d := x.with(y.Digits)
	return d.cast(x.SQL), d.cast(y.SQL)
}

// Measured returns a distance as a value of a column's type.
func Measured(n *eval.Node, o Operand, to arrow.DataType) Expr {
	switch {
	case value.Family(to) == value.Text:
		return spellOperand(n.Type, o)
	case n.Type.Days:
		return F("bigint($1 DIV 86400)", o.SQL)
	case n.Type.Kind == eval.Duration:
		return OrFail(fromSeconds(o.SQL, to), spellDuration(o.SQL), "'a distance'", "has nanoseconds, which Spark cannot store")
	}
	return o.SQL
}
