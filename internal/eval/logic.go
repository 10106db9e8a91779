package eval

import (
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// connect computes And and Or. It evaluates every operand on every row, so a cell that does not fit is never overlooked.
func (f *frame) connect(n *Node) (Values, error) {
	decisive := int64(kernel.Bit(n.Op == Or))
	decided, states := mem.Zeroed[int64](f.a, f.rows), []state(nil)
	for _, arg := range n.Args {
		v, err := f.evaluate(arg)
		if err != nil {
			return Values{}, err
		}
		for row, b := range v.ints {
			decided[row] |= int64(kernel.Bit(b == decisive)) & int64(kernel.Bit(v.Has(row)))
		}
		states = union(f.a, Values{states: states}, v)
	}
	out := intValues(decided, 0, ownUnion(f.a, Values{states: states}))
	for row := range out.states {
		out.states[row] *= state(1 - decided[row])
	}
	for row := range decided {
		decided[row] ^= 1 - decisive
	}
	return out, nil
}

func not(f *frame, _ *Node, args []Values) (Values, error) {
	out := mem.Make[int64](f.a, f.rows)
	for row, b := range args[0].ints {
		out[row] = int64(kernel.Bit(b == 0))
	}
	return intValues(out, 0, args[0].states), nil
}

func isNull(f *frame, _ *Node, args []Values) (Values, error) {
	out := mem.Zeroed[int64](f.a, f.rows)
	for row, s := range args[0].states {
		out[row] = int64(kernel.Bit(s == missing))
	}
	return intValues(out, 0, nil), nil
}

func nothing(f *frame, n *Node, _ []Values) (Values, error) {
	return allMissing(f.a, n.Type, f.rows), nil
}

func unchanged(_ *frame, _ *Node, args []Values) (Values, error) { return args[0], nil }

// choose computes Case and Coalesce. Each operand is evaluated only on the rows that reach it.
func (f *frame) choose(n *Node) (Values, error) {
	open := vector.Range(f.a, 0, f.rows).Rows
	parts, size := []Values{allMissing(f.a, n.Type, 1)}, uint32(1)
	source := mem.Zeroed[uint32](f.a, f.rows) // each row's place among the parts
	for args := n.Args; len(args) > 0 && len(open) > 0; args = args[1:] {
		chosen, rest := open, []uint32(nil)
		if n.Op == Case && len(args) > 1 {
			test, err := f.within(open).evaluate(args[0])
			if err != nil {
				return Values{}, err
			}
			chosen, rest = divide(f.a, open, test.IsTrue)
			args = args[1:]
		}
		part, err := f.within(chosen).evaluate(args[0])
		if err != nil {
			return Values{}, err
		}
		for i, row := range chosen {
			source[row] = size + uint32(i)
		}
		if n.Op == Coalesce {
			_, rest = divide(f.a, open, part.Has)
		}
		parts, size, open = append(parts, part), size+uint32(part.rows), rest
	}
	all := Concat(f.a, parts...)
	return all.Take(f.a, source), nil
}

// divide parts rows by a test of their positions.
func divide(a *mem.Arena, rows []uint32, test func(i int) bool) (passed, failed []uint32) {
	passed, failed = mem.Make[uint32](a, len(rows))[:0], mem.Make[uint32](a, len(rows))[:0]
	for i, row := range rows {
		if test(i) {
			passed = append(passed, row)
		} else {
			failed = append(failed, row)
		}
	}
	return passed, failed
}
