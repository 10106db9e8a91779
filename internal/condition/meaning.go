package condition

import (
	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/syntax"
	"github.com/tenon/tenon/internal/table"
)

// A Meaning is a request as typed trees, for an engine that finds the pairs in its own way.
type Meaning struct {
	// Columns are those that the trees' Column nodes count.
	Columns [2][]table.Column
	// Conditions must all hold, and so must AsOf and Tolerance if they are set.
	Conditions      []*eval.Node
	AsOf, Tolerance *eval.Node
	// Score, if set, ranks a left row's candidates, and the least is best unless it is Descending.
	// The K best are kept. Equal ones go by the right order, or its reverse if the pick PrefersLast.
	Score                         *eval.Node
	Descending, PrefersLast, Ties bool
	K                             int
	// Distance may be nil if there is no such column.
	Distance *eval.Node
}

// Meaning binds the request by the given samples. Every "in" is spelled out as equalities.
func (c *Compiled) Meaning(sample eval.Sampler) (Meaning, error) {
	request := c.request
	request.Conditions, request.AsOf, request.Nearest = withoutLists(request.Conditions), withoutLists(request.AsOf), withoutLists(request.Nearest)
	compiler := &eval.Compiler{Tables: c.tables, Options: c.options, Sample: sample}
	g, err := request.compile(compiler)
	if err != nil {
		return Meaning{}, err
	}
	stated := len(request.Conditions)
	m := Meaning{Columns: [2][]table.Column{compiler.Columns(table.Left), compiler.Columns(table.Right)}, Conditions: g.conditions[:stated:stated]}
	if r := g.rank; r != nil {
		m.Score, m.Descending, m.PrefersLast, m.Ties, m.K, m.Distance = eval.WidenPairs(r.score), r.descending, r.PrefersLast, r.Ties, r.K, r.distance
		if r.asOf {
			m.AsOf = g.conditions[stated]
		}
	}
	if request.Tolerance != nil {
		m.Tolerance = g.conditions[len(g.conditions)-1]
	}
	return m, nil
}

// withoutLists leaves an expression that has no "in" as it was written, for messages to point into.
func withoutLists(expressions []string) (plain []string) {
	for _, text := range expressions {
		if root, err := syntax.Parse(text); err == nil {
			if spelled := spellLists(root).String(); spelled != root.String() {
				text = spelled
			}
		}
		plain = append(plain, text)
	}
	return plain
}

func spellLists(n *syntax.Node) *syntax.Node {
	changed := &syntax.Node{Op: n.Op, Table: n.Table, Text: n.Text}
	for _, arg := range n.Args {
		changed.Args = append(changed.Args, spellLists(arg))
	}
	if n.Op != syntax.In {
		return changed
	}
	tests := &syntax.Node{Op: syntax.Or}
	for _, candidate := range changed.Args[1:] {
		tests.Args = append(tests.Args, &syntax.Node{Op: syntax.Equal, Args: []*syntax.Node{changed.Args[0], candidate}})
	}
	if len(tests.Args) == 1 {
		return tests.Args[0]
	}
	return tests
}
