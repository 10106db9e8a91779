package eval

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/zeebo/xxh3"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// Terms lists what is computed once for each row of either side. Once the last
// is added, it is safe for concurrent use.
type Terms struct {
	trees [2][]*Node
	known map[xxh3.Uint128]*Node
}

// Add returns the Term that stands for a tree that does not use both sides. Equal trees share one.
func (t *Terms) Add(n *Node) *Node {
	if term, ok := t.known[n.id]; ok {
		return term
	}
	side := n.Sides.Side()
	term := (&Node{Op: Term, Type: n.Type, Side: side, Index: len(t.trees[side]), Name: n.Name, table: n.table, place: n.place}).seal()
	if t.known == nil {
		t.known = map[xxh3.Uint128]*Node{}
	}
	t.trees[side], t.known[n.id] = append(t.trees[side], n), term
	return term
}

// Split adds the one-sided parts of a tree, and returns what is left to compute for each pair.
func (t *Terms) Split(n *Node) *Node { return reach{}.split(n, t.Add) }

// reach says which rows get as far as a branch of a Case or a Coalesce.
type reach struct {
	// barred lists, for each side, tests of which any that is true keeps a row out.
	barred [2][]*Node
	// unsure says, for each side, that a row which passes them may still be kept out, in some of its pairs.
	unsure [2]bool
}

// unless returns the reach of the rows for which test is not true.
func (r reach) unless(test *Node) reach {
	for _, side := range table.Sides {
		if test.Sides&^only(side) == 0 && (!r.unsure[side] || !test.canFail()) {
			r.barred[side] = append(slices.Clip(r.barred[side]), test)
		} else {
			r.unsure[side] = true
		}
	}
	return r
}

// guard returns a one-sided tree that is evaluated only on the rows that are not barred.
func (r reach) guard(n *Node) *Node {
	barred := r.barred[n.Sides.Side()]
	if n.worst == never || barred == nil {
		return n
	}
	var args []*Node
	for _, test := range barred {
		args = append(args, test, (&Node{Op: Call, Name: missingName, Type: n.Type, run: nothing}).seal())
	}
	return (&Node{Op: Case, Type: n.Type, Args: append(args, n), place: n.place}).seal()
}

// split replaces each one-sided part that its row alone can guard.
func (r reach) split(n *Node, replace func(*Node) *Node) *Node {
	switch {
	case n.Sides == Neither:
		return n
	case n.Sides != Both && (!n.canFail() || !r.unsure[n.Sides.Side()]):
		return replace(r.guard(n))
	}
	args := make([]*Node, len(n.Args))
	for i, arg := range n.Args {
		switch {
		case n.Op == Case && i%2 == 1:
			args[i] = r.when(n.Args[i-1]).split(arg, replace)
			r = r.unless(n.Args[i-1])
		case n.Op == Coalesce:
			args[i] = r.split(arg, replace)
			r = r.unlessPresent(arg)
		default:
			args[i] = r.split(arg, replace)
		}
	}
	return n.with(args)
}

func (r reach) unlessPresent(n *Node) reach { return r.unless(test(Not, not, test(IsNull, isNull, n))) }

// when returns the reach of the rows for which a condition is true.
func (r reach) when(condition *Node) reach {
	if condition.Op == And {
		for _, arg := range condition.Args {
			r = r.when(arg)
		}
		return r
	}
	return r.unless(test(Call, isNotTrue, condition))
}

func test(op Op, run routine, arg *Node) *Node {
	return (&Node{Op: op, Type: booleanType, run: run, Args: []*Node{arg}}).seal()
}

func isNotTrue(f *frame, n *Node, args []Values) (Values, error) {
	return not(f, n, []Values{intValues(args[0].truths(f.a), 0, nil)})
}

// Types returns the types of the vectors that Prepare makes.
func (t *Terms) Types(side table.Side) []arrow.DataType {
	types := make([]arrow.DataType, len(t.trees[side]))
	for i, n := range t.trees[side] {
		types[i] = n.Type.storage()
	}
	return types
}

// Verbatim returns the place among a side's Columns of the one whose values Prepare stores unchanged as a term, if there is one.
func (t *Terms) Verbatim(side table.Side, term int, columns []table.Column) (int, bool) {
	n := t.trees[side][term]
	if n.Op != Column {
		return 0, false
	}
	own := columns[n.Index].As.Type
	return n.Index, (own.ID() == arrow.STRING || own.ID() == arrow.INT64) && arrow.TypeEqual(own, n.Type.storage()) && !n.Type.lenient
}

// Prepare computes one side's terms on a forced batch of its Columns.
func (t *Terms) Prepare(a *mem.Arena, side table.Side, batch table.Batch) ([]vector.Vector, error) {
	vectors := make([]vector.Vector, len(t.trees[side]))
	f := frame{a: a, rows: batch.Rows, batch: &batch, counted: new([]*flaws)}
	for i, n := range t.trees[side] {
		v, err := f.evaluate(n)
		if err != nil {
			return nil, err
		}
		vectors[i] = store(a, n.Type, &v)
	}
	return vectors, nil
}

// Load readies for evaluation what Prepare made: forced vectors of any rows of any batches. It may keep their memory.
func (t *Terms) Load(a *mem.Arena, side table.Side, vectors []vector.Vector) []Values {
	loaded := make([]Values, len(t.trees[side]))
	for i, n := range t.trees[side] {
		loaded[i] = load(a, n.Type, vectors[i])
	}
	return loaded
}
