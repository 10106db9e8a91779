package eval

import (
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
)

// A builder makes nodes. After an error it makes nulls, so its methods return none.
type builder struct {
	*Compiler
	a     *mem.Arena
	place place
	// branches counts the enclosing operands that may never be evaluated.
	branches int
	err      error
}

func (c *Compiler) building(at place, build func(*builder) *Node) (*Node, error) {
	pool := mem.NewPool()
	defer pool.Close()
	b := &builder{Compiler: c, a: mem.NewArena(pool), place: at}
	if n := build(b); b.err == nil {
		return n, nil
	}
	return nil, b.err
}

func (b *builder) stop(err error) *Node {
	if b.err == nil {
		b.err = err
	}
	return b.null(Type{})
}

func (b *builder) fail(format string, args ...any) *Node {
	return b.stop(fault.Request("%s", b.place.point(format, args...)))
}

// mistyped fails on account of the types of some operands.
func (b *builder) mistyped(operands []*Node, format string, args ...any) *Node {
	err := &fault.ColumnError{Kind: fault.ErrWrongColumnType, Message: b.place.point(format, args...)}
	for _, column := range columnsOf(operands...) {
		err.Columns = append(err.Columns, column.Name)
	}
	if err.Columns == nil {
		return b.fail(format, args...)
	}
	return b.stop(err)
}

// describe names an operand for a message.
func describe(n *Node) string {
	if (n.Name == readName || n.Name == missingName) && n.Op == Call && n.Args[0].Op == Column {
		return fmt.Sprintf("%q (read as %s) in %s", n.Args[0].Name, n.Type, n.Args[0].table)
	}
	if n.Op == Column {
		return fmt.Sprintf("%q (%s) in %s", n.Name, n.Type, n.table)
	}
	return n.Type.noun()
}

func constant(at place, t Type, v Values) *Node {
	n := &Node{Op: Constant, Type: t, Value: v.lasting(), place: at}
	return n.seal(fmt.Appendf(nil, "%v %v %v %v %v %q", v.scale, v.ints, v.numbers, v.floats, v.states, v.text.Data)...)
}

func (b *builder) null(t Type) *Node { return constant(b.place, t, allMissing(b.a, t, 1)) }

func (b *builder) scalar(t Type, n int64) *Node {
	return constant(b.place, t, intValues([]int64{n}, 0, nil))
}

// node finishes n, and folds it if it is constant.
func (b *builder) node(n *Node, detail ...byte) *Node {
	n.place = b.place
	if n.seal(detail...); n.size > maxNodes {
		return b.fail("the expression comes to more than %d operations", maxNodes)
	}
	if b.err != nil || slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Op != Constant }) {
		return n
	}
	defer b.a.Reset()
	v, err := Evaluate(b.a, n, table.Batch{Rows: 1})
	switch {
	case err == nil:
		return constant(b.place, n.Type, v)
	case b.branches == 0:
		return b.stop(err)
	}
	return n
}

func (b *builder) call(name string, t Type, run routine, how failure, args ...*Node) *Node {
	return b.node(&Node{Op: Call, Name: name, Type: t, run: run, failure: how, Args: args})
}
