package eval

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/syntax"
	"github.com/tenon/tenon/internal/table"
)

// An Op says what a Node computes from its Args.
type Op uint8

// The operators.
const (
	Constant Op = iota // Value
	Column             // the Index'th of Compiler.Columns(Side)
	Term               // the Index'th of Terms.Types(Side)
	And                // two or more Args
	Or                 // two or more Args
	Not
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	Same // is not distinct from
	IsNull
	Add
	Subtract
	Multiply
	Divide
	Modulo
	Negate
	Abs
	Case // conditions and results in turn, then the else
	Coalesce
	Call // a function such as levenshtein, or a conversion, by Name
)

// Sides is a set of sides.
type Sides uint8

// The sets.
const (
	Neither Sides = iota
	LeftOnly
	RightOnly
	Both
)

func only(side table.Side) Sides { return LeftOnly << side }

// Side returns the side on which a tree that does not use Both is evaluated.
func (s Sides) Side() table.Side {
	if s == RightOnly {
		return table.Right
	}
	return table.Left
}

// A Node is a typed expression. It is not changed once it is built, and is safe for concurrent use.
type Node struct {
	Op   Op
	Args []*Node
	Type Type
	// Sides are those whose columns the tree reads.
	Sides Sides
	// Name is that of a Call or a Column.
	Name string
	// Side and Index locate a Column or a Term.
	Side  table.Side
	Index int
	// Value is the one row of a Constant.
	Value Values

	run   routine
	place place
	// table names a Column's table.
	table string
	// failure says how run can fail.
	failure failure

	id    xxh3.Uint128
	size  int
	worst failure // of the whole tree
}

type failure uint8

const (
	never   failure = iota
	onCell          // reading a cell that does not fit
	onValue         // overflow and the like
)

// A routine computes a node from the values of its Args.
type routine func(f *frame, n *Node, args []Values) (Values, error)

// A place is a spot in the text of an expression.
type place struct {
	source string
	at     int
}

// point ends a message with the caret lines.
func (p place) point(format string, args ...any) string {
	return fmt.Sprintf(format, args...) + "\n" + syntax.Point(p.source, p.at)
}

// seal fills in what follows from the rest of n. detail is whatever else tells n from a node like it.
func (n *Node) seal(detail ...byte) *Node {
	identity := fmt.Appendf(detail, "|%d %d %t %t %d %t %q %d %d|",
		n.Op, n.Type.Kind, n.Type.Zoned, n.Type.Days, n.Type.origin, n.Type.lenient, n.Name, n.Side, n.Index)
	n.size, n.worst, n.Sides = 1, n.failure, Neither
	if n.Op == Column || n.Op == Term {
		n.Sides = only(n.Side)
	}
	for _, arg := range n.Args {
		n.Sides, n.size, n.worst = n.Sides|arg.Sides, n.size+arg.size, max(n.worst, arg.worst)
		identity = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(identity, arg.id.Hi), arg.id.Lo)
	}
	n.id = xxh3.Hash128(identity)
	return n
}

// with returns n over other Args of the same types.
func (n *Node) with(args []*Node) *Node {
	changed := *n
	changed.Args = args
	id := n.id.Bytes()
	return changed.seal(id[:]...)
}

// Equals reports whether two trees are the same.
func (n *Node) Equals(other *Node) bool { return n.id == other.id }

// canFail reports whether evaluating n could be an error for any reason but a cell that does not fit.
func (n *Node) canFail() bool { return n.worst == onValue }

// IsComparison reports whether op is one of Equal to GreaterOrEqual, which are missing if an operand is.
func (op Op) IsComparison() bool { return Equal <= op && op <= GreaterOrEqual }

// Flipped returns the comparison that says the same with its operands swapped.
func (op Op) Flipped() Op {
	if Less <= op && op <= GreaterOrEqual {
		return Less + ((op - Less) ^ 2)
	}
	return op
}

// Opposite returns the comparison that is true when op is false.
func (op Op) Opposite() Op {
	return [...]Op{NotEqual, Equal, GreaterOrEqual, Greater, LessOrEqual, Less}[op-Equal]
}

// columnsOf returns the distinct columns that the trees read.
func columnsOf(trees ...*Node) (found []*Node) {
	var visit func(n *Node)
	visit = func(n *Node) {
		if (n.Op == Column || n.Op == Term) && n.table != "" && !slices.ContainsFunc(found, n.Equals) {
			found = append(found, n)
		}
		for _, arg := range n.Args {
			visit(arg)
		}
	}
	for _, tree := range trees {
		visit(tree)
	}
	return found
}
