package syntax

import (
	"fmt"

	"github.com/tenon/tenon/internal/fault"
)

// A level says how tightly an operator binds.
type level int

const (
	orLevel level = iota
	andLevel
	notLevel
	compareLevel
	concatLevel
	addLevel
	multiplyLevel
	signLevel
	atomLevel
)

// infix lists the operators that stand between two operands, each with its usual spelling first.
var infix = []struct {
	text  string
	op    Op
	level level
}{
	{"or", Or, orLevel}, {"and", And, andLevel},
	{"=", Equal, compareLevel}, {"==", Equal, compareLevel}, {"<>", NotEqual, compareLevel}, {"!=", NotEqual, compareLevel},
	{"<", Less, compareLevel}, {"<=", LessOrEqual, compareLevel}, {">", Greater, compareLevel}, {">=", GreaterOrEqual, compareLevel},
	{"||", Concat, concatLevel}, {"+", Add, addLevel}, {"-", Subtract, addLevel},
	{"*", Multiply, multiplyLevel}, {"/", Divide, multiplyLevel}, {"%", Modulo, multiplyLevel},
}

type parser struct {
	source string
	token
	next  int // the offset after token
	depth int
	err   error
}

// Parse reads an expression. Its errors are fault.ErrRequest, and point at their place.
func Parse(source string) (*Node, error) {
	p := &parser{source: source}
	p.advance()
	root := p.expression()
	if p.kind == wordToken {
		p.fail(p.at, `expected an operator but found %.40q: a name with spaces goes in double quotes, as in l."Unit price"`, p.text)
	} else if p.kind != endToken {
		p.expected("an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	return root, nil
}

// fail keeps the first error and ends the input, so that the parse winds down by itself.
func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = fault.Request("%s\n%s", fmt.Sprintf(format, args...), Point(p.source, at))
	}
	p.token = token{at: at}
}

func (p *parser) tooDeep(at int) { p.fail(at, "the expression nests more than %d deep", MaxDepth) }

func (p *parser) node(op Op, at int, args ...*Node) *Node {
	n := &Node{Op: op, At: at, Args: args}
	for _, arg := range args {
		n.height = max(n.height, arg.height+1)
	}
	if n.height > MaxDepth {
		p.tooDeep(at)
	}
	return n
}

func (p *parser) expression() *Node {
	if p.depth++; p.depth > MaxDepth+1 {
		p.tooDeep(p.at)
	}
	defer func() { p.depth-- }()
	if p.err != nil {
		return &Node{}
	}
	return p.list(Or, "or", func() *Node { return p.list(And, "and", p.negation) })
}

// list reads items joined by and or by or, and merges those that are lists of the same kind.
func (p *parser) list(op Op, word string, item func() *Node) *Node {
	next := item()
	at := p.at
	if !p.sees(word) {
		return next
	}
	var items []*Node
	for {
		if next.Op == op {
			items = append(items, next.Args...)
		} else {
			items = append(items, next)
		}
		if !p.accept(word) {
			return p.node(op, at, items...)
		}
		next = item()
	}
}

func (p *parser) negation() *Node { return p.prefixed(Not, "not", p.comparison) }

func (p *parser) prefixed(op Op, text string, operand func() *Node) *Node {
	var places []int
	for at := p.at; p.accept(text); at = p.at {
		places = append(places, at)
	}
	n := operand()
	for i := range places {
		n = p.node(op, places[len(places)-1-i], n)
	}
	return n
}

func (p *parser) operator(l level) (op Op, at int, found bool) {
	at = p.at
	for _, operator := range infix {
		if operator.level == l && p.accept(operator.text) {
			return operator.op, at, true
		}
	}
	return 0, 0, false
}

func (p *parser) comparison() *Node {
	n := p.binary(concatLevel)
	if op, at, found := p.operator(compareLevel); found {
		n = p.node(op, at, n, p.binary(concatLevel))
	} else if p.sees("not") || p.sees("between") || p.sees("in") || p.sees("like") {
		n = p.membership(n)
	}
	for p.sees("is") {
		n = p.is(n)
	}
	if _, at, found := p.operator(compareLevel); found {
		p.fail(at, "comparisons do not chain: write a < b and b < c")
	}
	return n
}

func (p *parser) negatedIf(negated bool, n *Node) *Node {
	if negated {
		return p.node(Not, n.At, n)
	}
	return n
}

func (p *parser) membership(value *Node) *Node {
	at, negated := p.at, p.accept("not")
	op, args := Like, []*Node{value}
	switch {
	case p.accept("between"):
		op, args = Between, append(args, p.binary(concatLevel))
		p.expect("and")
		args = append(args, p.binary(concatLevel))
	case p.accept("in"):
		p.expect("(")
		op, args = In, append(args, p.arguments()...)
	case p.accept("like"):
		if args = append(args, p.binary(concatLevel)); p.accept("escape") {
			args = append(args, p.binary(concatLevel))
		}
	default:
		p.expected(`"between", "in" or "like"`)
	}
	return p.negatedIf(negated, p.node(op, at, args...))
}

func (p *parser) is(value *Node) *Node {
	at := p.at
	p.advance()
	negated := p.accept("not")
	switch {
	case p.accept("null"):
		return p.negatedIf(negated, p.node(IsNull, at, value))
	case p.sees("true"), p.sees("false"):
		return p.negatedIf(!negated, p.node(Distinct, at, value, p.atom()))
	case p.accept("distinct"):
		p.expect("from")
		return p.negatedIf(negated, p.node(Distinct, at, value, p.binary(concatLevel)))
	}
	p.expected(`"null" or "distinct from"`)
	return value
}

func (p *parser) binary(l level) *Node {
	if l == signLevel {
		p.accept("+")
		return p.prefixed(Negate, "-", p.postfix)
	}
	n := p.binary(l + 1)
	for {
		op, at, found := p.operator(l)
		if !found {
			return n
		}
		n = p.node(op, at, n, p.binary(l+1))
	}
}

func (p *parser) postfix() *Node {
	n := p.atom()
	for at := p.at; p.accept("::"); at = p.at {
		n = p.castTo(at, n)
	}
	return n
}

// arguments reads a list up to its closing parenthesis.
func (p *parser) arguments() []*Node {
	args := []*Node{p.expression()}
	for p.accept(",") {
		args = append(args, p.expression())
	}
	p.expect(")")
	return args
}
