package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/mem"
)

// A Keeper turns one goroutine's vectors into arrays that outlive their batch.
type Keeper struct{}

// NewKeeper returns a keeper whose arrays are on Go's heap.
func NewKeeper() *Keeper { return &Keeper{} }

// NewCopier returns a keeper whose arrays last as long as a.
func NewCopier(*mem.Arena) *Keeper { return &Keeper{} }

// Keep returns a forced vector as an array of type t, which the caller releases.
func (*Keeper) Keep(scratch *mem.Arena, v Vector, t arrow.DataType) (arrow.Array, error) {
	return array.MakeFromData(cloneData(ToArrow(scratch, v, t).Data())), nil
}
