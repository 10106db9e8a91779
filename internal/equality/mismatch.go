package equality

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

func mismatch(left, right Operand, remedy string) error {
	return &fault.ColumnError{
		Kind:    fault.ErrWrongColumnType,
		Columns: []string{left.Field.Name, right.Field.Name},
		Message: fmt.Sprintf("cannot compare %s with %s: %s", left.describe(), right.describe(), remedy),
	}
}

func (o Operand) describe() string {
	if o.Table == "" {
		return fmt.Sprintf("%q (%s)", o.Field.Name, value.Describe(o.Field.Type))
	}
	return fmt.Sprintf("%q (%s) in %s", o.Field.Name, value.Describe(o.Field.Type), o.Table)
}

// typeRemedy suggests reading a text side as the other, and otherwise both sides as one type.
func typeRemedy(left, right Operand) string {
	const advice = "give them one type, such as "
	l, r := left.Field, right.Field
	switch {
	case value.Family(l.Type) == value.Text:
		return advice + typeFlags(left, right, typeName(r.Type))
	case value.Family(r.Type) == value.Text, value.Family(l.Type) == value.Family(r.Type):
		return advice + typeFlags(left, right, typeName(l.Type))
	case isPair(l, r, value.Date, value.Timestamp):
		return advice + typeFlags(left, right, "timestamp")
	}
	return advice + typeFlags(left, right, "text")
}

func isPair(l, r table.Field, a, b value.Kind) bool {
	families := []value.Kind{value.Family(l.Type), value.Family(r.Type)}
	return slices.Contains(families, a) && slices.Contains(families, b)
}

func typeFlags(left, right Operand, name string) string {
	if left.Field.Name == right.Field.Name {
		return fmt.Sprintf("--type %s=%s", left.Field.Name, name)
	}
	return fmt.Sprintf("--type left.%s=%s --type right.%s=%[2]s", left.Field.Name, name, right.Field.Name)
}

// typeName returns the name that --type has for t's family.
func typeName(t arrow.DataType) string {
	switch value.Family(t) {
	case value.Number:
		if arrow.IsInteger(value.Storage(t).ID()) {
			return "integer"
		}
		return "number"
	case value.Boolean:
		return "boolean"
	case value.Date:
		return "date"
	case value.Timestamp:
		return "timestamp"
	case value.Time, value.Duration:
		return "duration"
	}
	return "text"
}
