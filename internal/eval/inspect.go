package eval

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/table"
)

// This file is for those who translate a tree rather than evaluate it.

// Literal returns the value of a Constant that has one: its text, or its digits. Times are in seconds.
func (n *Node) Literal() string {
	switch {
	case n.Type.isBytes():
		return string(n.Value.text.At(0))
	case n.Type.Kind == Double:
		return strconv.FormatFloat(n.Value.Float(0), 'g', -1, 64)
	}
	return n.Value.number(0).String()
}

// Stored returns the Arrow type that values of t come straight from or are read as, or nil.
func (t Type) Stored() arrow.DataType { return t.stored }

// Rounding says how the exact one of two operands meets the other, a double: it
// stands for the nearest float of that many bits, as long as it is below bound.
func Rounding(x, y Type) (bits int, bound float64) {
	r := roundingOf(x, y)
	if r == singleRounding {
		return 32, float64(r)
	}
	return 64, float64(r)
}

// Trees returns what each Term of one side stands for.
func (t *Terms) Trees(side table.Side) []*Node { return t.trees[side] }
