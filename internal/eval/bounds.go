package eval

import (
	"math"
	"slices"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// The nodes of this file are no part of the language. A planner makes them to bound what can match, and they never fail.

// Estimate returns a double that compute makes from the doubles nearest to some numbers. It is missing
// if one of those is, or if compute gives NaN. Nodes with the same name and operands must compute the same.
func (c *Compiler) Estimate(name string, compute func(operands []float64) float64, args ...*Node) (*Node, error) {
	return c.building(args[0].place, func(b *builder) *Node { return b.call(name, doubleType, estimating(compute), never, args...) })
}

func estimating(compute func(operands []float64) float64) routine {
	return func(f *frame, _ *Node, args []Values) (Values, error) {
		states, floats, operands := mem.Zeroed[state](f.a, f.rows), mem.Zeroed[float64](f.a, f.rows), make([]float64, len(args))
		copy(states, union(f.a, args...))
		for row := range floats {
			if states[row] != present {
				continue
			}
			for i := range args {
				operands[i] = args[i].Float(row)
			}
			if floats[row] = compute(operands); math.IsNaN(floats[row]) {
				states[row] = missing
			}
		}
		return floatValues(floats, states), nil
	}
}

func ofText(name string, run routine, text *Node) *Node {
	return (&Node{Op: Call, Name: name, Type: text.Type.computed(), Args: []*Node{text}, run: run, place: text.place}).seal()
}

// Ceiling returns a text that sorts after all that start with prefix. It is missing if there is none.
func Ceiling(prefix *Node) *Node { return ofText("ceiling", ceiling, prefix) }

func ceiling(f *frame, _ *Node, args []Values) (Values, error) {
	b := vector.NewTextBuilder(f.a, f.rows)
	for row := range f.rows {
		if cell := args[0].text.At(row); len(cell) == 0 || cell[len(cell)-1] == math.MaxUint8 {
			b.EndMissing()
		} else {
			b.Add(cell)
			b.Data[len(b.Data)-1]++
		}
	}
	return textValues(f.a, b.Text), nil
}

// Reversed returns the bytes of a text, the last first.
func Reversed(text *Node) *Node { return ofText("reversed", reversed, text) }

func reversed(f *frame, n *Node, args []Values) (Values, error) {
	return f.rewrite(n, args, func(b *vector.TextBuilder, row int) {
		cell := args[0].text.At(row)
		b.Data = append(b.Room(len(cell)), cell...)
		slices.Reverse(b.Data[len(b.Data)-len(cell):])
	})
}

// Wildcards are those of like.
const Wildcards = "%_"

// FixedStart returns what a call of like has in its pattern before the first wildcard.
func FixedStart(like *Node) *Node { return fixedPart("fixed start", like, true) }

// FixedEnd returns what it has after the last.
func FixedEnd(like *Node) *Node { return fixedPart("fixed end", like, false) }

func fixedPart(name string, like *Node, isStart bool) *Node {
	var escape []byte
	if len(like.Args) == 3 {
		escape = like.Args[2].Value.text.At(0)
	}
	return ofText(name+string(escape), func(f *frame, n *Node, args []Values) (Values, error) {
		return f.rewrite(n, args, func(b *vector.TextBuilder, row int) {
			pattern := args[0].text.At(row)
			b.Data = appendFixed(b.Room(len(pattern)), pattern, escape, isStart)
		})
	}, like.Args[1])
}

func appendFixed(out, pattern, escape []byte, isStart bool) []byte {
	for start := len(out); len(pattern) > 0; pattern = pattern[1:] {
		switch {
		case startsEscaped(pattern, escape):
			pattern = pattern[len(escape):]
			out = append(out, pattern[0])
		case pattern[0] != '%' && pattern[0] != '_':
			out = append(out, pattern[0])
		case isStart:
			return out
		default:
			out = out[:start]
		}
	}
	return out
}
