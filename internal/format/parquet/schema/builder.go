package schema

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/value"
)

// A builder makes nodes of elements. Where the writer stored the Arrow field
// that an element came from, that is passed along as the original.
type builder struct {
	leaves    []*Node
	fromSpark bool
	err       error
}

func (b *builder) fields(group *element, at Levels, originals []arrow.Field) []*Node {
	nodes := make([]*Node, len(group.children))
	for i, child := range group.children {
		var original arrow.Field
		if len(originals) == len(nodes) {
			original = originals[i]
		}
		nodes[i] = b.field(child, at, original)
	}
	return nodes
}

func (b *builder) field(e *element, at Levels, original arrow.Field) *Node {
	if e.is(format.Repeated) {
		item := b.value(e, at.inList(), itemOf(original))
		return finish(list(item, at, original), &meta.Element{Name: e.Name}, original)
	}
	if e.is(format.Optional) {
		at.Def++
	}
	node := b.value(e, at, original)
	node.Field.Nullable = e.is(format.Optional)
	return node
}

func (l Levels) inList() Levels { return Levels{Rep: l.Rep + 1, Slot: l.Def + 1, Def: l.Def + 1} }

// value makes the node of an element whose own repetition is accounted for in at.
func (b *builder) value(e *element, at Levels, original arrow.Field) *Node {
	var node *Node
	holdsRepeated := len(e.children) == 1 && e.children[0].is(format.Repeated)
	switch logical := logicalOf(&e.Element).(type) {
	case *format.ListType:
		if holdsRepeated {
			node = list(b.item(e, at.inList(), itemOf(original)), at, original)
		}
	case *format.MapType:
		if holdsRepeated {
			node = b.mapOf(e.children[0], at, original)
		}
	default:
		if len(e.children) == 0 {
			node = b.leaf(e, logical, at, original)
		}
	}
	if node == nil {
		node = b.structOf(e, at, original)
	}
	return finish(node, &e.Element, original)
}

// item finds the item of a list, which older writers did not wrap in a group of its own.
func (b *builder) item(list *element, at Levels, original arrow.Field) *Node {
	repeated := list.children[0]
	if len(repeated.children) != 1 || repeated.children[0].is(format.Repeated) || repeated.Name == "array" || repeated.Name == list.Name+"_tuple" {
		return b.value(repeated, at, original)
	}
	return b.field(repeated.children[0], at, original)
}

func (b *builder) mapOf(pair *element, at Levels, original arrow.Field) *Node {
	if len(pair.children) == 1 {
		return list(b.field(pair.children[0], at.inList(), itemOf(original)), at, original)
	}
	item := finish(b.structOf(pair, at.inList(), itemOf(original)), &meta.Element{Name: pair.Name}, arrow.Field{})
	node := list(item, at, arrow.Field{})
	// Arrow has no map with nullable keys, so that stays a list of pairs.
	if len(item.Children) == 2 && !item.Children[0].Field.Nullable {
		shape := arrow.MapOfFields(item.Children[0].Field, item.Children[1].Field)
		if was, ok := shapeOf(original.Type).(*arrow.MapType); ok {
			shape.KeysSorted = was.KeysSorted
		}
		node.Shape, item.Field, item.Shape = shape, shape.ElemField(), shape.Elem()
	}
	return node
}

func (b *builder) structOf(e *element, at Levels, original arrow.Field) *Node {
	if len(e.children) == 0 {
		b.err = meta.Corrupt("the list or map %q has no fields", e.Name)
	}
	var originals []arrow.Field
	if was, ok := shapeOf(original.Type).(*arrow.StructType); ok {
		originals = was.Fields()
	}
	node := &Node{Levels: at, First: len(b.leaves)}
	node.Children = b.fields(e, at, originals)
	node.Shape, node.End = arrow.StructOf(fieldsOf(node.Children)...), len(b.leaves)
	return node
}

func (b *builder) leaf(e *element, logical format.LogicalTypeValue, at Levels, original arrow.Field) *Node {
	node := &Node{Levels: at, Path: e.path, First: len(b.leaves), End: len(b.leaves) + 1}
	b.leaves = append(b.leaves, node)
	if node.Stored = storedType(&e.Element, logical); node.Stored == nil {
		b.err = meta.Corrupt("%q has no valid type", e.Name)
		node.Stored = arrow.Null
	}
	node.Type = column.Type{Physical: e.Physical.V, MaxDef: at.Def, MaxRep: at.Rep, Order: orderOf(&e.Element, node.Stored)}
	switch e.Physical.V {
	case format.FixedLenByteArray:
		node.Type.Length = int(e.Length)
	case format.Int96:
		node.Type.Length = 12
		if b.fromSpark {
			// Spark has no nanoseconds, and has dates beyond their range.
			node.Stored = &arrow.TimestampType{Unit: arrow.Microsecond}
		}
	}
	node.Shape = restore(node.Stored, shapeOf(original.Type))
	return node
}

func list(item *Node, at Levels, original arrow.Field) *Node {
	node := &Node{Children: []*Node{item}, Levels: at, First: item.First, End: item.End}
	switch was := shapeOf(original.Type).(type) {
	case *arrow.LargeListType:
		node.Shape = arrow.LargeListOfField(item.Field)
	case *arrow.ListViewType:
		node.Shape = arrow.ListViewOfField(item.Field)
	case *arrow.LargeListViewType:
		node.Shape = arrow.LargeListViewOfField(item.Field)
	case *arrow.FixedSizeListType:
		node.Shape = arrow.FixedSizeListOfField(was.Len(), item.Field)
	default:
		node.Shape = arrow.ListOfField(item.Field)
	}
	return node
}

func itemOf(original arrow.Field) arrow.Field {
	if list, ok := shapeOf(original.Type).(arrow.ListLikeType); ok {
		return list.ElemField()
	}
	return arrow.Field{}
}

// finish gives a node its field: the name, the wrappers of the original type, and the metadata.
func finish(node *Node, e *meta.Element, original arrow.Field) *Node {
	if e.Logical != nil && logicalOf(e) == nil {
		original = withoutExtension(original)
	}
	node.Field = arrow.Field{Name: e.Name, Type: rewrap(node, original.Type)}
	if node.Rep > 0 && node.Slot+1 >= node.Def && e.Name == itemName && original.Name != "" {
		node.Field.Name = original.Name
	}
	node.Field.Metadata = annotate(original.Metadata, e, node.Field.Type)
	node.Field = value.TypingUUIDs(node.Field)
	return node
}

func rewrap(node *Node, original arrow.DataType) arrow.DataType {
	switch was := original.(type) {
	case *arrow.DictionaryType:
		if node.IsLeaf() && node.Shape.ID() != arrow.NULL && arrow.TypeEqual(was.ValueType, node.Shape) {
			node.Type.Categorical = true
			return was
		}
	case arrow.ExtensionType:
		storage := rewrap(node, was.StorageType())
		if arrow.TypeEqual(storage, was.StorageType()) {
			return was
		}
		return storage
	}
	return node.Shape
}

// shapeOf returns t without the wrappers that Parquet does not store.
func shapeOf(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return shapeOf(t.ValueType)
	case *arrow.RunEndEncodedType:
		return shapeOf(t.Encoded())
	case arrow.ExtensionType:
		return shapeOf(t.StorageType())
	}
	return t
}

func orderOf(e *meta.Element, stored arrow.DataType) column.Order {
	switch logicalOf(e).(type) {
	case *format.GeometryType, *format.GeographyType, *format.Float16Type, *format.NullType:
		return column.Unordered
	}
	switch {
	case e.Physical.V == format.Int96 || e.Converted.Valid && e.Converted.V == deprecated.Interval:
		return column.Unordered
	case arrow.IsUnsignedInteger(stored.ID()) || arrow.IsBinaryLike(stored.ID()) || stored.ID() == arrow.FIXED_SIZE_BINARY:
		return column.Unsigned
	}
	return column.Signed
}
