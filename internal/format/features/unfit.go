package features

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tenon/tenon/internal/table"
)

// Unfit collects the columns that a format turns out not to hold. Those that an append added are skipped.
type Unfit struct {
	// Fields are all the columns, and Remedy is what else the user can do.
	Fields []table.Field
	Remedy string

	reasons map[int]string
}

// Has reports that a column is to be skipped.
func (u *Unfit) Has(column int) bool { return u.reasons[column] != "" }

// Add notes why a column cannot be written, and fails unless the output can do without it.
func (u *Unfit) Add(column int, why error) error {
	field := u.Fields[column]
	if field.AppendedFrom == "" {
		return fmt.Errorf("cannot write the column %q: %w; %s", field.Name, why, u.Remedy)
	}
	if u.reasons == nil {
		u.reasons = map[int]string{}
	}
	if !u.Has(column) {
		u.reasons[column] = fmt.Sprintf("%q from %s cannot be written: %v; %s", field.Name, field.AppendedFrom, why, u.Remedy)
	}
	for i, other := range u.Fields {
		if other.AppendedFrom != "" && !u.Has(i) {
			return nil
		}
	}
	return fmt.Errorf("no column is left to append: %s", u.reasons[column])
}

// Warn tells of each column that was skipped.
func (u *Unfit) Warn(warn func(string)) {
	for _, column := range slices.Sorted(maps.Keys(u.reasons)) {
		warn("skipped a column: " + u.reasons[column])
	}
}

// InRow says where a value that cannot be written is. The place is that of the result's row, and the value may be from the other input.
func InRow(place table.Place, why error) error {
	return fmt.Errorf("in the row for %s, %w", place, why)
}
