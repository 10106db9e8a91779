package value

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// Missing marks the rows of a forced vector of type t that have no value.
func Missing(a *mem.Arena, v vector.Vector, t arrow.DataType) []bool {
	missing := mem.Zeroed[bool](a, v.Len())
	if vector.ByteWidth(t) > 0 {
		for row := range vector.NullRows(vector.ToArrow(a, v, t)) {
			missing[row] = true
		}
		return missing
	}
	// Dictionaries, runs and unions keep their missing values elsewhere, and Format knows where.
	text := Format(a, v, t)
	for row := range missing {
		missing[row] = text.IsMissing(row)
	}
	return missing
}
