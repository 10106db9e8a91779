package schema

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format/parquet/meta"
)

// itemName is what the format calls the item of every list.
const itemName = "element"

// Describe returns the footer of a file that has no rows yet. Read turns it into the nodes to write with.
func Describe(s *arrow.Schema) (*meta.Footer, error) {
	if s.NumFields() == 0 {
		return nil, fault.Request("a Parquet file needs at least one column")
	}
	footer := &meta.Footer{Version: 2, CreatedBy: "tenon", Groups: []meta.Group{}}
	footer.Schema = []meta.Element{{Name: "schema", Children: int32(s.NumFields())}}
	for _, field := range s.Fields() {
		var ok bool
		if footer.Schema, ok = appendField(footer.Schema, field); !ok {
			return nil, fault.Request("Parquet cannot store column %q, of type %s: leave it out or write an Arrow file", field.Name, field.Type)
		}
	}
	for _, e := range footer.Schema {
		if e.Physical.Valid {
			footer.ColumnOrders = append(footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
		}
	}
	var err error
	footer.KeyValues, err = joinMetadata(s)
	return footer, err
}

func appendField(elements []meta.Element, field arrow.Field) ([]meta.Element, bool) {
	var e, repeated meta.Element
	var children []arrow.Field
	var ok bool
	switch shape := shapeOf(field.Type).(type) {
	case *arrow.StructType:
		children, ok = shape.Fields(), shape.NumFields() > 0
		e.Children = int32(len(children))
	case *arrow.MapType:
		children, ok, repeated.Name = []arrow.Field{shape.KeyField(), shape.ItemField()}, true, "key_value"
		children[0].Name, children[1].Name = "key", "value"
		setLogical(&e, &format.MapType{})
	case arrow.ListLikeType:
		children, ok, repeated.Name = []arrow.Field{shape.ElemField()}, true, "list"
		children[0].Name = itemName
		setLogical(&e, &format.ListType{})
	default:
		e, ok = leafElement(shape)
		field.Nullable = field.Nullable || shape.ID() == arrow.NULL
	}
	e.Name, e.Repetition = field.Name, thrift.New(format.Required)
	if field.Nullable {
		e.Repetition.V = format.Optional
	}
	applyAnnotations(&e, field)
	if elements = append(elements, e); repeated.Name != "" {
		elements[len(elements)-1].Children = 1
		repeated.Repetition, repeated.Children = thrift.New(format.Repeated), int32(len(children))
		elements = append(elements, repeated)
	}
	for i := 0; ok && i < len(children); i++ {
		elements, ok = appendField(elements, children[i])
	}
	return elements, ok
}
