package eval

import (
	"encoding/binary"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// wordScale returns the scale at which the equal values of two exact operands are int64s, if one is known.
func wordScale(n *Node) (scale int, ok bool) {
	s, first := n.Args[0].Type.fixedScale()
	t, second := n.Args[1].Type.fixedScale()
	switch {
	case first && second:
		return min(s, t), true
	case first:
		return s, true
	}
	return t, second
}

func comparesDoubles(n *Node) bool {
	return n.Args[0].Type.Kind == Double || n.Args[1].Type.Kind == Double
}

// KeysAreText reports whether EqualKeys gives the operands of n bytes, not words.
func KeysAreText(n *Node) bool {
	_, words := wordScale(n)
	return n.Op == Same || !words && !comparesDoubles(n)
}

// EqualKeys returns the canonical form of values of either operand of n, which is
// Equal or Same. n is true exactly when both keys are Present and their forms are equal.
func EqualKeys(a *mem.Arena, n *Node, v Values) equality.Keys {
	v.states = ownUnion(a, v)
	var keys equality.Keys
	switch scale, words := wordScale(n); {
	case v.form == spans:
		keys.Text = v.text
	case comparesDoubles(n):
		keys.Words = v.equalWords(a, &Order{form: floating, rounding: roundingOf(n.Args[0].Type, n.Args[1].Type)})
	case words:
		keys.Words = v.equalWords(a, &Order{form: narrow, scale: scale})
	default:
		keys.Text = v.normalBytes(a)
	}
	if n.Op == Same {
		if keys.Words != nil {
			keys.Text = evenCells(a, mem.Bytes(keys.Words), 8)
		}
		keys = equality.Keys{Text: prefixed(a, keys.Text, v.state, kernel.Empty)}
	}
	if v.states == nil {
		return keys
	}
	keys.State, keys.Text.Spans = mem.Zeroed[equality.State](a, v.rows), mem.Copy(a, keys.Text.Spans)
	for row, s := range v.states {
		if s == unequal {
			keys.State[row] = equality.Unequal
			if keys.Words == nil {
				keys.Text.Spans[row] = kernel.Empty
			}
		} else if s == missing && n.Op != Same {
			keys.State[row] = equality.Missing
		}
	}
	return keys
}

// equalWords marks as unequal the rows that have no exact key.
func (v *Values) equalWords(a *mem.Arena, o *Order) []uint64 {
	keys := o.Keys(a, *v)
	for row := 0; !keys.Exact && row < v.rows; row++ {
		if _, isExact := o.key(v, row); !isExact && v.Has(row) {
			v.mark(a, row, unequal)
		}
	}
	return mem.Cast[uint64](keys.Words)
}

// normalBytes leaves out the middle words of a number when they are zero.
func (v *Values) normalBytes(a *mem.Arena) vector.Text {
	b := vector.NewTextBuilder(a, v.rows)
	for row := range v.rows {
		if !v.Has(row) {
			b.EndMissing()
			continue
		}
		n := v.number(row).Normal()
		b.Data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(b.Room(wideLength), n[0]), n[3])
		if n[1]|n[2] != 0 {
			b.Data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(b.Data, n[1]), n[2])
		}
		b.End()
	}
	return b.Text
}
