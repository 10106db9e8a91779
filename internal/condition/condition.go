// Package condition takes a join's condition apart, so that its wording does not decide its speed.
//
//  1. The request is compiled to typed trees (goal.go), and those to a list of
//     conditions that must all hold (normal.go), with terms moved across comparisons (linear.go, scale.go).
//  2. Equalities become keys of the join's hash index, and what one side decides filters that side (plan.go).
//  3. An "or" splits the rest into branches, whose candidates are united, and so do the arms of a case (implied.go). Each
//     branch has keys and filters of its own (branch.go), and one access: an index for its inequalities (ranged.go),
//     for a ranking (closest.go, around.go), for similar text (similar.go) or for geometries (spatial.go), or else a loop over the group.
//     Where another index may leave fewer candidates, the two race (rivals.go).
//  4. Package sift checks what no index has answered, and picks (matcher.go).
package condition

import (
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A Request is what a join asks of its pairs besides equal keys. The zero value asks nothing.
type Request struct {
	// Conditions must all hold.
	Conditions []string
	// AsOf and Nearest may have one expression between them.
	AsOf, Nearest []string
	// K is 0 unless it was given.
	K              int
	Ties           bool
	Tolerance      *string
	DistanceColumn *string
}

// Compiled is a request that fits two schemas.
type Compiled struct {
	// Ranks says that the condition picks among a row's candidates: as-of or nearest.
	Ranks bool
	// Distance, if set, is the distance column.
	Distance *table.Field

	request Request
	tables  [2]table.Description
	columns [2][]table.Column
	options equality.Options

	mu   sync.Mutex
	last *bound
}

// Compile checks a request against two tables. It returns nil for one that asks nothing.
func Compile(request Request, tables [2]table.Description, options equality.Options) (*Compiled, error) {
	if err := request.check(); err != nil || len(request.Conditions)+len(request.AsOf)+len(request.Nearest) == 0 {
		return nil, err
	}
	compiler := &eval.Compiler{Tables: tables, Options: options}
	g, err := request.compile(compiler)
	if err != nil {
		return nil, err
	}
	c := &Compiled{Ranks: g.rank != nil, request: request, tables: tables, options: options}
	c.columns = [2][]table.Column{compiler.Columns(table.Left), compiler.Columns(table.Right)}
	if request.DistanceColumn != nil {
		field := g.rank.distance.Field(*request.DistanceColumn)
		c.Distance = &field
	}
	return c, nil
}

// Bound is a condition whose every type is settled.
type Bound interface {
	match.Condition
	// Verbatim returns the column whose values are those of a term, if there is one.
	Verbatim(side table.Side, term int) (table.Column, bool)
	// Growth returns how many times their size a matcher may add to the right rows prepared so far, as it does to large shapes.
	Growth() int64
	// DistanceType returns the type of the vectors in match.Pairs.Distance, or nil without such a column.
	DistanceType() arrow.DataType
	// DistanceFits returns the types that hold every distance, and may read both sides to find them.
	DistanceFits() value.Fits
	// Method says in words how pairs are found.
	Method() string
	// Warnings returns anything that the report should say, once the join has run.
	Warnings() []string
}

// Bind settles what only the rows can tell, such as whether untyped text holds numbers or dates.
// Within one run it gives the same Bound every time.
func (c *Compiled) Bind(run *flow.Run, sources [2]table.Source) (Bound, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last == nil || c.last.run != run {
		b, err := c.bind(run, sources)
		if err != nil {
			return nil, err
		}
		c.last = b
	}
	return c.last, nil
}
