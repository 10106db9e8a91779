package display

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/printable"
	"github.com/tenon/tenon/internal/value"
)

// Schema returns a schema as Spark's printSchema() prints it.
func Schema(schema *arrow.Schema) string {
	var b strings.Builder
	b.WriteString("root\n")
	writeFields(&b, " |", schema.Fields())
	return b.String()
}

func writeFields(b *strings.Builder, indent string, fields []arrow.Field) {
	for _, field := range fields {
		writeNode(b, indent, printable.Line(field.Name), field.Type, fmt.Sprintf(" (nullable = %t)", field.Nullable))
	}
}

func writeNode(b *strings.Builder, indent, name string, t arrow.DataType, nullability string) {
	t = value.Storage(t)
	fmt.Fprintf(b, "%s-- %s: %s%s\n", indent, name, typeName(t), nullability)
	indent += "    |"
	switch t := t.(type) {
	case *arrow.MapType:
		writeNode(b, indent, "key", t.KeyType(), "")
		writeNode(b, indent, "value", t.ItemType(), fmt.Sprintf(" (valueContainsNull = %t)", t.ItemField().Nullable))
	case arrow.ListLikeType:
		writeNode(b, indent, "element", t.Elem(), fmt.Sprintf(" (containsNull = %t)", t.ElemField().Nullable))
	case arrow.NestedType:
		writeFields(b, indent, t.Fields())
	}
}

var sparkNames = map[arrow.Type]string{
	arrow.NULL: "void", arrow.BOOL: "boolean", arrow.INT8: "byte", arrow.INT16: "short", arrow.INT32: "integer", arrow.INT64: "long",
	arrow.FLOAT32: "float", arrow.FLOAT64: "double", arrow.DATE32: "date", arrow.DATE64: "date", arrow.TIME32: "time", arrow.TIME64: "time",
	arrow.STRING: "string", arrow.LARGE_STRING: "string", arrow.STRING_VIEW: "string", arrow.MAP: "map",
	arrow.BINARY: "binary", arrow.LARGE_BINARY: "binary", arrow.BINARY_VIEW: "binary", arrow.FIXED_SIZE_BINARY: "binary",
}

// typeName falls back on Arrow's name for a type that Spark lacks.
func typeName(t arrow.DataType) string {
	if name, ok := sparkNames[t.ID()]; ok {
		return name
	}
	switch t := t.(type) {
	case arrow.DecimalType:
		return fmt.Sprintf("decimal(%d,%d)", t.GetPrecision(), t.GetScale())
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return "timestamp_ntz"
		}
	case arrow.ListLikeType:
		return "array"
	}
	return t.Name()
}
