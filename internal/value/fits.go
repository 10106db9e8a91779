package value

import "github.com/apache/arrow-go/v18/arrow"

// Fits is the set of types in which every cell seen so far keeps its value.
// Combine two with &.
type Fits uint32

// FitsAll is the Fits of no cells at all.
const FitsAll = ^Fits(0)

// Type returns the type to store the column in.
func (Fits) Type() arrow.DataType { return arrow.BinaryTypes.String }
