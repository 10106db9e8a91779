package syntax

import (
	"slices"
	"strings"
)

// String returns text that parses back to n. What lies deeper than MaxDepth
// is cut off, and Parse refuses the text for its depth.
func (n *Node) String() string {
	var p printer
	p.print(n, orLevel)
	return p.String()
}

func (op Op) spelling() (string, level) {
	for _, operator := range infix {
		if operator.op == op {
			return operator.text, operator.level
		}
	}
	switch op {
	case Not:
		return "", notLevel
	case Distinct, IsNull, Between, In, Like:
		return "", compareLevel
	case Negate:
		return "", signLevel
	}
	return "", atomLevel
}

type printer struct {
	strings.Builder
	depth int
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

// print puts n in parentheses if it binds less tightly than least.
func (p *printer) print(n *Node, least level) {
	if p.depth > MaxDepth {
		p.write(strings.Repeat("(", MaxDepth+1), "...")
		return
	}
	p.depth++
	if _, l := n.Op.spelling(); l < least {
		p.write("(")
		defer p.write(")")
	}
	p.bare(n)
	p.depth--
}

func (p *printer) list(nodes []*Node, separator string, least level) {
	for i, n := range nodes {
		if i > 0 {
			p.write(separator)
		}
		p.print(n, least)
	}
}

func (p *printer) bare(n *Node) {
	switch text, l := n.Op.spelling(); {
	case n.Op == And, n.Op == Or:
		p.list(flatten(n), " "+text+" ", l+1)
	case text != "":
		p.print(n.Args[0], max(l, concatLevel))
		p.write(" ", text, " ")
		p.print(n.Args[1], l+1)
	case l == compareLevel:
		p.predicate(n, "")
	case n.Op == Not:
		p.negation(n.Args[0])
	case n.Op == Negate:
		p.write("-")
		p.print(n.Args[0], atomLevel)
	default:
		p.atom(n)
	}
}

// flatten returns the items of a list of and or of or, which may have been built one item at a time.
func flatten(list *Node) (items []*Node) {
	for stack := []*Node{list}; len(stack) > 0; {
		last := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; last.Op == list.Op {
			stack = append(stack, last.Args...)
		} else {
			items = append(items, last)
		}
	}
	slices.Reverse(items)
	return items
}

func (p *printer) negation(n *Node) {
	if text, l := n.Op.spelling(); text == "" && l == compareLevel {
		p.predicate(n, "not ")
		return
	}
	p.write("not ")
	p.print(n, notLevel)
}

func (p *printer) predicate(n *Node, not string) {
	p.print(n.Args[0], concatLevel)
	switch rest := n.Args[1:]; n.Op {
	case IsNull:
		p.write(" is ", not, "null")
	case Distinct:
		p.write(" is ", not, "distinct from ")
		p.print(rest[0], concatLevel)
	case Between:
		p.write(" ", not, "between ")
		p.list(rest, " and ", concatLevel)
	case Like:
		p.write(" ", not, "like ")
		p.list(rest, " escape ", concatLevel)
	case In:
		p.write(" ", not, "in (")
		p.list(rest, ", ", orLevel)
		p.write(")")
	}
}

func quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

func isWord(text string) bool {
	return span(text, startsWord) > 0 && span(text, continuesWord) == len(text) && !isReserved(text)
}

func (p *printer) atom(n *Node) {
	p.write([...]string{"", "left.", "right."}[n.Table])
	switch {
	case n.Op == Null:
		p.write("null")
	case n.Op == String:
		p.write(quote(n.Text, "'"))
	case n.Op == Column && !isWord(n.Text):
		p.write(quote(n.Text, `"`))
	case n.Op == Cast && n.Args[0].Op == String:
		p.write(n.Text, " ", quote(n.Args[0].Text, "'"))
	case n.Op == Cast:
		p.write("cast(")
		p.print(n.Args[0], orLevel)
		p.write(" as ", n.Text, ")")
	case n.Op == Call:
		p.write(n.Text, "(")
		p.list(n.Args, ", ", orLevel)
		p.write(")")
	case n.Op == Case, n.Op == CaseOf:
		p.cases(n)
	default:
		p.write(n.Text)
	}
}

func (p *printer) cases(n *Node) {
	p.write("case")
	args := n.Args
	if n.Op == CaseOf {
		p.write(" ")
		p.print(args[0], orLevel)
		args = args[1:]
	}
	for ; len(args) > 1; args = args[2:] {
		p.write(" when ")
		p.list(args[:2], " then ", orLevel)
	}
	if args[0].Op != Null {
		p.write(" else ")
		p.print(args[0], orLevel)
	}
	p.write(" end")
}
