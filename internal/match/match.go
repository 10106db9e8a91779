// Package match pairs left rows with right rows, by number alone. What a pair
// means for the output, and for the report, is the join's business.
package match

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/hashindex"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A Pick says which of a left row's candidates to keep. A condition that ranks
// them, as-of or nearest, has made its own pick before this one applies.
type Pick uint8

// The picks.
const (
	All Pick = iota
	First
	Last
)

// Left is one batch of left rows.
type Left struct {
	// Groups has, for each row, the group of right rows with an equal key, or hashindex.NoGroup.
	Groups []uint32
	// Terms are what the condition prepared.
	Terms []vector.Vector
	// Limit is about how many pairs to emit at a time.
	Limit int
}

// Right is all the right rows.
type Right struct {
	Rows int
	// Index groups them by key. A join without keys has one group.
	Index *hashindex.Index
	// Terms are what the condition prepared: each a vector.Text, a vector.Array or, without rows, vector.Nulls.
	Terms []vector.Vector
}

// Pairs are matches, valid until emit returns, in one of two forms.
//
// If no left row can have more than one, Left is nil and Right has each left
// row's match or NoRow; such Pairs are the only ones of their batch. Otherwise
// Left and Right list pairs, ordered by left row and then as the output wants them.
type Pairs struct {
	Left, Right []uint32
	// Distance is as long as Right, if the plan has a distance column.
	Distance vector.Vector
	// More is false on the last Pairs of a batch, which may be empty.
	More bool
}

// LeftRow returns the left row of the pair at position i.
func (p Pairs) LeftRow(i int) uint32 {
	if p.Left == nil {
		return uint32(i)
	}
	return p.Left[i]
}

// A Matcher finds the matches of left rows. Workers call it concurrently.
type Matcher interface {
	// Match calls emit at least once.
	Match(w *flow.Worker, left Left, emit func(Pairs) error) error
	// Effort estimates the work per left row, where a hash lookup is 1. The
	// more it is, the smaller the batches, so that a small left side uses every core.
	Effort() int
}

// A Condition is all that a pair must satisfy besides equal keys, and any ranking of the pairs.
//
// Each side's rows are prepared once, batch by batch, into terms: whatever can
// be computed from one side alone. The join keeps the right side's terms as it
// keeps any column, and may partition or spill them.
type Condition interface {
	// Columns lists the values that Prepare needs.
	Columns(side table.Side) []table.Column
	// Terms returns the types of the terms that Prepare makes.
	Terms(side table.Side) []arrow.DataType
	// Prepare is given a batch of the Columns, forced. Workers call it concurrently.
	Prepare(a *mem.Arena, side table.Side, batch table.Batch) (Prepared, error)
	// Index returns a matcher whose memory comes from pool. With a pick other
	// than All, the matcher emits the first form of Pairs.
	Index(run *flow.Run, pool *mem.Pool, right Right, pick Pick) (Matcher, error)
	// Ruler returns nil if the condition has none.
	Ruler() Ruler
}

// Prepared is what a Condition makes of one batch of one side.
type Prepared struct {
	// Keys are further key columns, from equalities within the condition.
	Keys  []Key
	Terms []vector.Vector
}

// A Key is one side of an equality, in canonical form.
type Key struct {
	equality.Keys
	IsText bool
}

// A Ruler gives rows heights on some scales, such that no left row is paired with a right row that is above it on any.
// It is for rows that all have one key, so that they can still be joined part by part. Workers call it concurrently.
type Ruler interface {
	// Measure takes the terms of some rows. For left ones, known has the sorted first heights of any live right rows.
	Measure(a *mem.Arena, side table.Side, terms []vector.Vector, known []int64) Heights
}

// Heights are what a Ruler makes of a batch.
type Heights struct {
	// Live lists the rows that can match at all.
	Live []uint32
	// Scales have a height for every row.
	Scales [][]int64
}
