// Package expr builds the conditions and scores of a join in Go. Each
// constructor stands for a piece of the language that --where reads, so these
// two are the same:
//
//	expr.LessThan(expr.Left("factor"), expr.Right("factor"))
//	expr.Parse("left.factor < right.factor")
//
// Constructors never fail. Names, types and depth are checked when the
// expression is given to a join. Names and text that are passed to a
// constructor stay names and text, whatever characters they hold.
package expr

import (
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/syntax"
)

// MaxDepth is how deep an expression may nest. The items of one And, Or or In are all at one depth.
const MaxDepth = syntax.MaxDepth

// An Expr is an expression over a left row and a right row. It never changes,
// so it may be shared. The zero Expr is Null.
type Expr struct {
	root *syntax.Node
}

// Parse reads an expression. Its error is a tenon.ErrRequest that points at the place.
func Parse(text string) (Expr, error) {
	root, err := syntax.Parse(text)
	return Expr{root}, err
}

// String returns the expression as text that Parse reads back.
func (e Expr) String() string { return e.node().String() }

func (e Expr) node() *syntax.Node {
	if e.root == nil {
		return &syntax.Node{Op: syntax.Null}
	}
	return e.root
}

func build(op syntax.Op, text string, args ...Expr) Expr {
	n := &syntax.Node{Op: op, Text: text}
	for _, arg := range args {
		n.Args = append(n.Args, arg.node())
	}
	return Expr{n}
}

func column(table syntax.Qualifier, name string) Expr {
	return Expr{&syntax.Node{Op: syntax.Column, Table: table, Text: name}}
}

// Left is a column of the left table.
func Left(name string) Expr { return column(syntax.Left, name) }

// Right is a column of the right table.
func Right(name string) Expr { return column(syntax.Right, name) }

// Column is a column of whichever table has it. It is an error if both do.
func Column(name string) Expr { return column(syntax.Unqualified, name) }

// Null is the missing value.
func Null() Expr { return Expr{} }

// Bool is true or false.
func Bool(b bool) Expr { return build(syntax.Boolean, strconv.FormatBool(b)) }

// Int is a whole number.
func Int(n int64) Expr { return Decimal(n, 0) }

// Decimal is the exact number unscaled × 10^-scale: Decimal(1999, 2) is 19.99.
func Decimal(unscaled int64, scale int) Expr {
	digits, negative := strings.CutPrefix(strconv.FormatInt(unscaled, 10), "-")
	switch point := len(digits) - scale; {
	case scale > 0 && point > 0:
		digits = digits[:point] + "." + digits[point:]
	case scale > 0 && point > -10:
		digits = "0." + strings.Repeat("0", -point) + digits
	case scale != 0:
		digits += "e" + strconv.Itoa(-scale)
	}
	if negative {
		return Negate(build(syntax.Number, digits))
	}
	return build(syntax.Number, digits)
}

// Double is a floating-point number. Arithmetic on it rounds, which that on Int and Decimal never does.
func Double(f float64) Expr { return Cast(Text(strconv.FormatFloat(f, 'g', -1, 64)), DoubleType) }

// Text is a quoted literal. Like a CSV cell, it is read as the type of what it is compared with.
func Text(s string) Expr { return build(syntax.String, s) }

// Date is a day of the calendar.
func Date(year int, month time.Month, day int) Expr {
	return Cast(Text(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)), DateType)
}

// Timestamp is an instant, to compare with timestamps that have a time zone.
func Timestamp(t time.Time) Expr { return Cast(Text(t.UTC().Format(time.RFC3339Nano)), TimestampType) }

// LocalTimestamp is what t's clock shows, to compare with timestamps that have no time zone.
func LocalTimestamp(t time.Time) Expr {
	return Cast(Text(t.Format("2006-01-02 15:04:05.999999999")), TimestampType)
}

// Interval is a length of time.
func Interval(d time.Duration) Expr { return Cast(Text(d.String()), IntervalType) }

// A Type is what Cast converts to.
type Type struct {
	index int // in syntax.Types
}

// The types.
var (
	TextType      = Type{0}
	IntegerType   = Type{1}
	NumberType    = Type{2}
	DoubleType    = Type{3}
	BooleanType   = Type{4}
	DateType      = Type{5}
	TimestampType = Type{6}
	IntervalType  = Type{7}
)

// String returns the type's name in the language.
func (t Type) String() string { return syntax.Types[t.index] }

// Cast converts a value. One that does not convert is an error.
func Cast(value Expr, to Type) Expr { return build(syntax.Cast, to.String(), value) }
