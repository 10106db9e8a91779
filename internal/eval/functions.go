package eval

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/value"
)

// A function is a row of the table of functions.
type function struct {
	name string
	// least and most bound the number of arguments.
	least, most int
	// build checks and converts the arguments, and returns the call.
	build func(b *builder, name string, args []*Node) *Node
}

const unbounded = math.MaxInt

func functions() []function {
	return []function{
		{"coalesce", 1, unbounded, func(b *builder, _ string, args []*Node) *Node { return b.choice(Coalesce, args) }},
		{"abs", 1, 1, func(b *builder, _ string, args []*Node) *Node { return b.apply(Abs, args...) }},
		{"round", 1, 2, (*builder).round},
		{"least", 1, unbounded, extremeOf(-1)},
		{"greatest", 1, unbounded, extremeOf(1)},
		{"lower", 1, 1, onText(Text, recase(unicode.ToLower))},
		{"upper", 1, 1, onText(Text, recase(unicode.ToUpper))},
		{"trim", 1, 1, onText(Text, trim)},
		{"length", 1, 1, onText(Integer, length)},
		{"substr", 2, 3, (*builder).substr},
		{"starts_with", 2, 2, onText(Boolean, testPairs(bytes.HasPrefix))},
		{"ends_with", 2, 2, onText(Boolean, testPairs(bytes.HasSuffix))},
		{"contains", 2, 2, onText(Boolean, testPairs(bytes.Contains))},
		{"regexp_matches", 2, 2, (*builder).regexpMatches},
		{"date_trunc", 2, 2, (*builder).dateTrunc},
		{"levenshtein", 2, 2, measuring(Integer, (*Compiler).levenshtein)},
		{"jaro_winkler", 2, 2, measuring(Double, (*Compiler).jaroWinkler)},
		{IntersectsName, 2, 2, (*builder).intersects},
		{WithinName, 2, 2, within(0)},
		{"st_contains", 2, 2, within(1)},
		{withinDistanceName, 3, 3, (*builder).withinDistance},
		{DistanceName, 2, 2, (*builder).distance},
		{pointName, 2, 3, (*builder).point},
	}
}

func (b *builder) function(name string, args []*Node) *Node {
	var names []string
	for _, f := range functions() {
		switch {
		case f.name != name:
			names = append(names, f.name)
		case f.least <= len(args) && len(args) <= f.most:
			return f.build(b, name, args)
		default:
			return b.fail("%s takes %s, not %d", name, f.arity(), len(args))
		}
	}
	return b.fail("there is no function %.40s; the functions are %s", name, strings.Join(names, ", "))
}

func (f function) arity() string {
	switch f.most {
	case 1:
		return "1 argument"
	case f.least:
		return fmt.Sprintf("%d arguments", f.least)
	case unbounded:
		return fmt.Sprintf("%d or more arguments", f.least)
	}
	return fmt.Sprintf("%d or %d arguments", f.least, f.most)
}

// text checks an argument that must be text.
func (b *builder) text(name string, n *Node) *Node {
	if n.Type.Kind != Text && n.Type.Kind != Null {
		n = b.mistyped([]*Node{n}, "%s takes text, not %s%s", name, describe(n), remedyFor(n, "text"))
	}
	return b.reconcile(n, Type{Kind: Text})
}

// number checks an argument that must be a number.
func (b *builder) number(name string, n *Node) *Node {
	if n = b.quantity(n, Type{}); !n.Type.IsNumber() && !n.Type.isUnknown() {
		return b.mistyped([]*Node{n}, "%s takes a number here, not %s%s", name, describe(n), typeRemedy(n))
	}
	return n
}

// integer checks an argument that must be a whole number.
func (b *builder) integer(name string, n *Node) *Node {
	switch n = b.number(name, n); n.Type.Kind {
	case Integer:
		return n
	case Double:
		n = b.cast(n, "number")
	}
	return b.call("integer", integerType, toIntegers, onValue, n)
}

// onText builds a function of text alone. Text that it gives is untyped if any that it takes is.
func onText(result Kind, run routine) func(*builder, string, []*Node) *Node {
	return func(b *builder, name string, args []*Node) *Node {
		t := Type{Kind: result}
		for i := range args {
			if args[i] = b.text(name, args[i]); result == Text {
				t.origin = max(t.origin, args[i].Type.origin)
			}
		}
		return b.call(name, t, run, never, args...)
	}
}

// measuring builds a function whose time grows with the product of the lengths of its texts.
func measuring(result Kind, measure func(*Compiler, *frame, *Node, []Values) (Values, error)) func(*builder, string, []*Node) *Node {
	return func(b *builder, name string, args []*Node) *Node {
		for i, n := range args {
			args[i] = b.call("measurable", Type{Kind: Text}, refuseLong, onCell, b.text(name, n))
		}
		c := b.Compiler
		run := func(f *frame, n *Node, args []Values) (Values, error) { return measure(c, f, n, args) }
		return b.call(name, Type{Kind: result}, run, never, args...)
	}
}

func (b *builder) concat(x, y *Node) *Node {
	args := []*Node{x, y}
	for i, n := range args {
		if n.Type.Kind != Text {
			args[i] = b.cast(n, "text")
		}
	}
	return onText(Text, concatenate)(b, "||", args)
}

func (b *builder) substr(name string, args []*Node) *Node {
	if len(args) == 2 {
		args = append(args, b.scalar(integerType, math.MaxInt32))
	}
	text := b.text(name, args[0])
	return b.call(name, text.Type.computed(), substr, never, text, b.integer(name, args[1]), b.integer(name, args[2]))
}

func (b *builder) round(name string, args []*Node) *Node {
	n, places := args[0], append(args, b.scalar(integerType, 0))[1]
	if n.Type.Days {
		n = b.double(n)
	}
	n = b.number(name, n)
	return b.call(name, n.Type.computed(), round, onValue, n, b.integer(name, places))
}

func extremeOf(sign int) func(*builder, string, []*Node) *Node {
	return func(b *builder, name string, args []*Node) *Node {
		isTypedText := func(n *Node) bool { return n.Type.Kind == Text && n.Type.origin == typed }
		for i, n := range args {
			if n.Type.origin == untyped || !slices.ContainsFunc(args, isTypedText) {
				args[i] = b.quantity(n, Type{})
			}
		}
		t, args := b.common(args)
		if t.Kind == Nested {
			return b.mistyped(args, "%s cannot order %s", name, describe(args[0]))
		}
		return b.call(name, t, extreme(sign), never, args...)
	}
}

func (b *builder) dateTrunc(name string, args []*Node) *Node {
	unit, n := args[0], b.quantity(args[1], Type{Kind: Timestamp})
	if !n.Type.isMoment() && !n.Type.isUnknown() {
		return b.mistyped([]*Node{n}, "%s takes a date or a timestamp, not %s%s", name, describe(n), remedyFor(n, "timestamp"))
	}
	var units []string
	for _, cut := range truncations {
		if unit.Op == Constant && unit.Type.Kind == Text && strings.EqualFold(string(unit.Value.text.At(0)), cut.unit) {
			zone := b.clockZone()
			run := eachMoment(zone, func(t value.Moment) (value.Moment, bool) { return truncate(t, cut.start, zone), true })
			return b.call(name, n.Type.computed(), run, onValue, n, unit)
		}
		units = append(units, "'"+cut.unit+"'")
	}
	b.place = unit.place
	return b.fail("%s first takes one of %s", name, strings.Join(units, ", "))
}
