package parts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A union gathers the columns of all parts, in the order they first appear.
type union struct {
	fields   []table.Field
	typedBy  []string         // the file that gave each column its type
	byFolded map[string][]int // columns by name, apart from case and surrounding spaces
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// pair returns the column of the union for each field of a file, and widens its type as needed.
func (u *union) pair(path string, fields []table.Field) ([]int, error) {
	columns, taken := slices.Repeat([]int{absent}, len(fields)), map[int]bool{}
	for _, exactly := range []bool{true, false} {
		for i, field := range fields {
			for _, column := range u.byFolded[fold(field.Name)] {
				if columns[i] == absent && !taken[column] && (!exactly || u.fields[column].Name == field.Name) {
					columns[i], taken[column] = column, true
				}
			}
		}
	}
	for i, field := range fields {
		if columns[i] == absent {
			columns[i] = len(u.fields)
			u.byFolded[fold(field.Name)] = append(u.byFolded[fold(field.Name)], columns[i])
			u.fields, u.typedBy = append(u.fields, field), append(u.typedBy, path)
		} else if err := u.widen(columns[i], path, field); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (u *union) widen(column int, path string, field table.Field) error {
	so := &u.fields[column]
	common := commonType(so.Type, field.Type)
	if common == nil {
		return fmt.Errorf("column %q is %s in %s but %s in %s, and no type holds both unchanged: mend one file, or read them separately",
			so.Name, value.Describe(so.Type), u.typedBy[column], value.Describe(field.Type), path)
	}
	switch {
	case so.Type.ID() == arrow.NULL:
		so.Typing = field.Typing
	case field.Type.ID() != arrow.NULL:
		so.Typing = min(so.Typing, field.Typing) // the firmer one
	}
	if !arrow.TypeEqual(common, so.Type) {
		so.Type, u.typedBy[column] = common, path
	}
	if so.Typing == table.Untyped && so.Metadata.Len() == 0 {
		so.Metadata = field.Metadata // which may mark a mixture of JSON values
	}
	so.Nullable, so.FromText = so.Nullable || field.Nullable, so.FromText || field.FromText
	return nil
}

// commonType returns nil where value.Common would fall back on text.
func commonType(a, b arrow.DataType) arrow.DataType {
	// Files that each have their own categories may need wider indexes together.
	if arrow.TypeEqual(a, b) && (a.ID() != arrow.DICTIONARY || value.Family(a) != value.Text) {
		return a
	}
	common := value.Common(a, b)
	switch familyA, familyB := value.Family(a), value.Family(b); {
	case familyA == value.Null || familyB == value.Null:
		return common
	case familyA != familyB || a.ID() == arrow.EXTENSION || b.ID() == arrow.EXTENSION:
		return nil
	case value.Family(common) == familyA:
		return common
	case familyA == value.Number && (arrow.IsFloating(a.ID()) || arrow.IsFloating(b.ID())):
		// A part whose numbers happen to be whole is common. A value that a double would round is an error when it is read.
		return arrow.PrimitiveTypes.Float64
	}
	return nil
}
