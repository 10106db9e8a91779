package expr_test

import (
	"fmt"
	"time"

	"github.com/tenon/tenon/expr"
)

func Example() {
	gap := expr.Abs(expr.Subtract(expr.Left("seen at"), expr.Right("sent")))
	fmt.Println(expr.And(
		expr.LessThanOrEquals(gap, expr.Interval(5*time.Minute)),
		expr.Or(expr.IsNull(expr.Right("price")), expr.LessThan(expr.Right("price"), expr.Decimal(1999, 2))),
	))
	// Output: abs(left."seen at" - right.sent) <= interval '5m0s' and (right.price is null or right.price < 19.99)
}

func ExampleParse() {
	condition, _ := expr.Parse("l.day BETWEEN r.first AND r.last")
	fmt.Println(expr.And(condition, expr.NotEquals(expr.Left("owner"), expr.Text("O'Neil"))))

	_, err := expr.Parse("l.day between r.first, r.last")
	fmt.Println(err)
	// Output:
	// left.day between right.first and right.last and left.owner <> 'O''Neil'
	// expected "and" but found ","
	//   l.day between r.first, r.last
	//                        ^
}

func ExampleCase() {
	fmt.Println(expr.Case([]expr.Branch{
		{When: expr.Equals(expr.Right("unit"), expr.Text("km")), Then: expr.Multiply(expr.Right("length"), expr.Int(1000))},
	}, expr.Cast(expr.Right("length"), expr.NumberType)))
	// Output: case when right.unit = 'km' then right.length * 1000 else cast(right.length as number) end
}
