// Package condition takes a join's condition apart, so that its wording does not decide its speed.
package condition

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/match"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A Request is what a join asks of its pairs besides equal keys. The zero value asks nothing.
type Request struct{}

// Compiled is a request that fits two schemas.
type Compiled struct {
	// Ranks says that the condition picks among a row's candidates: as-of or nearest.
	Ranks bool
	// Distance, if set, is the distance column.
	Distance *table.Field
}

// Compile checks a request against two tables. It returns nil for one that asks nothing.
func Compile(Request, [2]table.Description, equality.Options) (*Compiled, error) { return nil, nil }

// Bound is a condition whose every type is settled.
type Bound interface {
	match.Condition
	// Distance returns the type of the vectors in match.Pairs.Distance, and what they fit if the column is table.Inferred.
	Distance() (arrow.DataType, value.Fits)
	// Method says in words how pairs are found.
	Method() string
	// Warnings returns anything that the report should say, once the join has run.
	Warnings() []string
}

// Bind settles what only the rows can tell, such as whether untyped text holds numbers or dates.
func (*Compiled) Bind(*flow.Run, [2]table.Source) (Bound, error) { return nil, errors.ErrUnsupported }
