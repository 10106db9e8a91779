// Package syntax reads and prints the expression language. It knows nothing
// of columns, types or functions: internal/eval gives a tree its meaning.
package syntax

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
)

// MaxDepth is how deep an expression may nest. The items of a list, be it of
// and, or, in or a function's arguments, are all at one depth.
const MaxDepth = 200

// An Op says what a Node is, and so what its Text and Args are.
type Op uint8

// The kinds of node. A negated form such as "not in" is Not of the plain one.
const (
	Null      Op = iota
	Boolean      // Text is true or false
	Number       // Text is an exact decimal, without a sign
	String       // Text is the characters
	Column       // Text is the name
	Reference    // Text is a column written with @, such as @1
	Or           // two or more Args
	And          // two or more Args
	Not
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	Distinct // is distinct from
	IsNull
	Between // value, low, high
	In      // value, then the list
	Like    // value, pattern and perhaps an escape character
	Concat
	Add
	Subtract
	Multiply
	Divide
	Modulo
	Negate
	Case   // conditions and results in turn, then the else
	CaseOf // a value, candidates and results in turn, then the else
	Cast   // Text is one of Types; date '2024-03-04' is a Cast of a String
	Call   // Text is the function's name in lower case
)

// Types are the targets of a Cast.
var Types = []string{"text", "integer", "number", "double", "boolean", "date", "timestamp", "interval"}

// A Qualifier says which table a column is said to be in.
type Qualifier uint8

// The qualifiers.
const (
	Unqualified Qualifier = iota
	Left
	Right
)

// A Node is an expression. It is not changed once it is built.
type Node struct {
	Op    Op
	Table Qualifier
	Text  string
	Args  []*Node
	// At is the offset in the parsed text of the node's operator or first character.
	At int

	height int // set by the parser alone
}

// Point returns two lines for a message: source, or the part of it round the offset at, and a caret under that place.
func Point(source string, at int) string {
	const reach = 60
	flat := func(s string) []rune {
		return []rune(strings.Map(func(r rune) rune {
			if r < ' ' || 0x7f <= r && r < 0xa0 {
				return ' '
			}
			return r
		}, s))
	}
	before, after := flat(source[:at]), flat(source[at:])
	if len(before) > reach {
		before = append([]rune("..."), before[len(before)-reach:]...)
	}
	if len(after) > reach {
		after = append(after[:reach], []rune("...")...)
	}
	return fmt.Sprintf("  %s%s\n  %*s^", string(before), string(after), runewidth.StringWidth(string(before)), "")
}
