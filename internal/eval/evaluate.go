package eval

import (
	"fmt"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// Rows are the loaded terms of each side.
type Rows [2][]Values

// Pairs lists left rows and, for each, a right row. The list of a side that a tree does not use may be nil.
type Pairs [2][]uint32

// Len returns the number of pairs.
func (p Pairs) Len() int { return max(len(p[0]), len(p[1])) }

// A frame is the rows that a tree is evaluated on: some of a batch, or pairs of rows of terms.
type frame struct {
	a    *mem.Arena
	rows int
	// picked lists the rows of each side. It is nil for a whole batch.
	picked Pairs
	batch  *table.Batch
	terms  Rows
	// counted lists the records that have had the batch's rows. It is nil unless terms are being prepared.
	counted *[]*flaws
}

// Evaluate computes a tree that does not use both sides, on a forced batch of its side's Columns.
func Evaluate(a *mem.Arena, n *Node, batch table.Batch) (Values, error) {
	f := frame{a: a, rows: batch.Rows, batch: &batch}
	return f.evaluate(n)
}

// Score computes, for each pair, a tree that Terms.Split returned.
func Score(a *mem.Arena, n *Node, rows Rows, pairs Pairs) (Values, error) {
	f := frame{a: a, rows: pairs.Len(), picked: pairs, terms: rows}
	return f.evaluate(n)
}

// Filter keeps the pairs for which a condition that Terms.Split returned is
// true, in their order. It writes over pairs, and returns the start of them.
func Filter(a *mem.Arena, n *Node, rows Rows, pairs Pairs) (_ Pairs, err error) {
	if n.Op == And {
		for _, arg := range n.Args {
			if pairs, err = Filter(a, arg, rows, pairs); err != nil || pairs.Len() == 0 {
				break
			}
		}
		return pairs, err
	}
	verdicts, err := Score(a, n, rows, pairs)
	if err != nil {
		return Pairs{}, err
	}
	keep := verdicts.truths(a)
	for side, list := range pairs {
		kept := 0
		for i, row := range list {
			list[kept] = row
			kept += int(keep[i])
		}
		pairs[side] = list[:kept]
	}
	return pairs, nil
}

// truths returns 1 for each boolean that is true, and 0 for the rest.
func (v *Values) truths(a *mem.Arena) []int64 {
	if v.states == nil {
		return v.ints
	}
	truths := mem.Make[int64](a, v.rows)
	for row, s := range v.states {
		truths[row] = v.ints[row] & int64(kernel.Bit(s == present))
	}
	return truths
}

func (f *frame) evaluate(n *Node) (Values, error) {
	switch n.Op {
	case Constant:
		return n.Value.Take(f.a, mem.Zeroed[uint32](f.a, f.rows)), nil
	case Term:
		return f.terms[n.Side][n.Index].Take(f.a, f.picked[n.Side]), nil
	case Column:
		return f.column(n)
	case And, Or:
		return f.connect(n)
	case Case, Coalesce:
		return f.choose(n)
	}
	args := make([]Values, len(n.Args))
	for i, arg := range n.Args {
		var err error
		if args[i], err = f.evaluate(arg); err != nil {
			return Values{}, err
		}
	}
	return n.run(f, n, args)
}

func (f *frame) column(n *Node) (Values, error) {
	v := f.batch.Vectors[n.Index]
	if rows := f.picked[table.Left]; rows != nil {
		v = vector.Take(f.a, v, vector.Selection{Rows: rows, Increasing: true})
	}
	values, misfit := fromVector(f.a, v, n.Type)
	if misfit >= 0 {
		return Values{}, f.fail(n, misfit, "a value of column %q %s", n.Name, tooManyDigits)
	}
	return values, nil
}

// within returns the frame of some of f's rows, listed in order. A batch's rows are kept as the left side's.
func (f *frame) within(rows []uint32) *frame {
	if len(rows) == f.rows {
		return f
	}
	inner := *f
	inner.rows = len(rows)
	for side, list := range f.picked {
		if list != nil {
			inner.picked[side] = mem.Make[uint32](f.a, len(rows))
			for i, row := range rows {
				inner.picked[side][i] = list[row]
			}
		}
	}
	if f.batch != nil && f.picked[table.Left] == nil {
		inner.picked[table.Left] = mem.Copy(f.a, rows)
	}
	return &inner
}

// locate says where a row came from, if it is one of a batch.
func (f *frame) locate(row int) (table.Place, bool) {
	if f.batch == nil || f.batch.Locate == nil {
		return table.Place{}, false
	}
	if rows := f.picked[table.Left]; rows != nil {
		row = int(rows[row])
	}
	return f.batch.Locate(row), true
}

// fail returns the error of a node on one row.
func (f *frame) fail(n *Node, row int, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if where, ok := f.locate(row); ok && n.Sides != Neither {
		message = where.String() + ": " + message
	}
	return fault.Request("%s", n.place.point("%s", message))
}
