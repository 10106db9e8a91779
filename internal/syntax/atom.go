package syntax

import (
	"slices"
	"strings"
)

func (p *parser) atom() *Node {
	first := p.token
	switch {
	case p.accept("("):
		n := p.expression()
		p.expect(")")
		return n
	case p.accept("null"):
		return &Node{Op: Null, At: first.at}
	case p.accept("true"), p.accept("false"):
		return &Node{Op: Boolean, Text: strings.ToLower(first.text), At: first.at}
	case p.accept("case"):
		return p.cases(first.at)
	case first.kind == numberToken:
		return p.leaf(Number)
	case first.kind == stringToken:
		return p.leaf(String)
	case first.kind == referenceToken:
		return p.leaf(Reference)
	case first.kind == nameToken, first.kind == wordToken && !isReserved(first.text):
		p.advance()
		return p.named(first)
	}
	p.expected("a value")
	return &Node{}
}

func (p *parser) leaf(op Op) *Node {
	n := &Node{Op: op, Text: p.text, At: p.at}
	p.advance()
	return n
}

// named reads what follows a name: a column of a table, a call, or the rest of a typed literal.
func (p *parser) named(name token) *Node {
	word := strings.ToLower(name.text)
	switch {
	case p.accept("."):
		return p.qualified(name)
	case name.kind == nameToken:
	case word == "cast" && p.accept("("):
		value := p.expression()
		p.expect("as")
		n := p.castTo(name.at, value)
		p.expect(")")
		return n
	case p.accept("("):
		var args []*Node
		if !p.accept(")") {
			args = p.arguments()
		}
		return p.withText(Call, name.at, word, args...)
	case word == "interval" && (p.kind == stringToken || p.kind == numberToken):
		return p.withText(Cast, name.at, word, p.interval())
	case p.kind == stringToken && typeNamed(word) != "":
		return p.withText(Cast, name.at, typeNamed(word), p.leaf(String))
	}
	return &Node{Op: Column, Text: name.text, At: name.at}
}

func (p *parser) withText(op Op, at int, text string, args ...*Node) *Node {
	n := p.node(op, at, args...)
	n.Text = text
	return n
}

func (p *parser) qualified(table token) *Node {
	var qualifier Qualifier
	switch strings.ToLower(table.text) {
	case "l", "left":
		qualifier = Left
	case "r", "right":
		qualifier = Right
	default:
		p.fail(table.at, `there is no table %.40q: write left.NAME or right.NAME, and a name with a dot in "double quotes"`, table.text)
	}
	op := Column
	switch p.kind {
	case referenceToken:
		op = Reference
	case wordToken, nameToken:
	default:
		p.expected("a column's name")
	}
	n := p.leaf(op)
	n.Table, n.At = qualifier, table.at
	return n
}

// interval reads '5 minutes', '5' minutes or 5 minutes.
func (p *parser) interval() *Node {
	n := p.leaf(String)
	units := []string{"year", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond", "nanosecond"}
	if unit := strings.ToLower(p.text); p.kind == wordToken && slices.Contains(units, strings.TrimSuffix(unit, "s")) {
		n.Text += " " + unit
		p.advance()
	}
	return n
}

// typeNamed returns the one of Types that a word of SQL stands for, or nothing.
func typeNamed(word string) string {
	switch word {
	case "varchar", "string":
		return "text"
	case "int", "bigint":
		return "integer"
	case "decimal", "numeric":
		return "number"
	case "float":
		return "double"
	case "bool":
		return "boolean"
	case "duration":
		return "interval"
	}
	if slices.Contains(Types, word) {
		return word
	}
	return ""
}

func (p *parser) castTo(at int, value *Node) *Node {
	name := typeNamed(strings.ToLower(p.text))
	if p.kind != wordToken || name == "" {
		p.expected("a type (" + strings.Join(Types, ", ") + ")")
	}
	p.advance()
	if p.sees("(") {
		p.fail(p.at, "a type takes no size here: use round or substr to shorten a value")
	}
	return p.withText(Cast, at, name, value)
}

func (p *parser) cases(at int) *Node {
	op, args := Case, []*Node(nil)
	if !p.sees("when") {
		op, args = CaseOf, append(args, p.expression())
	}
	p.expect("when")
	for more := true; more; more = p.accept("when") {
		args = append(args, p.expression())
		p.expect("then")
		args = append(args, p.expression())
	}
	otherwise := &Node{Op: Null, At: at}
	if p.accept("else") {
		otherwise = p.expression()
	}
	p.expect("end")
	return p.node(op, at, append(args, otherwise)...)
}
