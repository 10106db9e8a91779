// Package schema maps Parquet schemas to Arrow schemas and back.
package schema

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/format/parquet/column"
	"github.com/tenon/tenon/internal/format/parquet/meta"
)

const (
	// deepest bounds nesting, so that levels fit a byte.
	deepest = 120
	// mostColumns counts each field of a struct as a column.
	mostColumns = 100_000
)

// A Schema is the columns of a file.
type Schema struct {
	Columns  []*Node
	Leaves   []*Node
	Metadata arrow.Metadata
}

// A Node is a struct, a list of its one child, or a leaf. A map is a list of structs.
type Node struct {
	Field arrow.Field
	// Shape is Field.Type without dictionary, run-end encoding or extension.
	Shape    arrow.DataType
	Children []*Node
	Levels
	// First and End are the range of Schema.Leaves that lie in the node.
	First, End int
	// Gapped is set once a fixed-size list has been written as missing.
	Gapped atomic.Bool

	// The rest is for a leaf.
	Type column.Type
	Path []string
	// Stored is the type of the values in the pages, such as milliseconds for a Shape in seconds.
	Stored arrow.DataType
}

// Levels say what the levels of an entry mean to a node.
type Levels struct {
	// Rep counts the lists round the node. An entry with a higher level continues the node's last value.
	Rep uint8
	// An entry defined below Slot has no place in the node, because a list round
	// it is null or empty. One defined below Def is a null.
	Slot, Def uint8
}

// IsLeaf reports that the node has pages.
func (n *Node) IsLeaf() bool { return len(n.Children) == 0 }

func (n *Node) hasGaps() bool {
	return n.Gapped.Load() || slices.ContainsFunc(n.Children, (*Node).hasGaps)
}

// Arrow returns the schema as Arrow describes it.
func (s *Schema) Arrow() *arrow.Schema {
	return arrow.NewSchema(fieldsOf(s.Columns), &s.Metadata)
}

func fieldsOf(nodes []*Node) []arrow.Field {
	fields := make([]arrow.Field, len(nodes))
	for i, node := range nodes {
		fields[i] = node.Field
	}
	return fields
}

// An element is a meta.Element with its children found.
type element struct {
	meta.Element
	children []*element
	path     []string
}

func (e *element) is(repetition format.FieldRepetitionType) bool { return e.Repetition.V == repetition }

// nest takes one element and its descendants off the front of flat.
func nest(flat *[]meta.Element, parent *element) (*element, error) {
	if len(*flat) == 0 {
		return nil, meta.Corrupt("the schema is incomplete")
	}
	if parent != nil && len(parent.path) == deepest {
		return nil, fmt.Errorf("column %q is nested over the limit of %d levels, of which a list or a map takes two", parent.path[0], deepest)
	}
	e := &element{Element: (*flat)[0]}
	*flat = (*flat)[1:]
	if parent != nil {
		if e.Children <= 0 && !e.Physical.Valid {
			return nil, meta.Corrupt("%q has neither a type nor fields", e.Name)
		}
		e.path = append(slices.Clip(parent.path), e.Name)
	}
	for range e.Children {
		child, err := nest(flat, e)
		if err != nil {
			return nil, err
		}
		e.children = append(e.children, child)
	}
	return e, nil
}

// Read returns the schema that a footer describes.
func Read(footer *meta.Footer) (*Schema, error) {
	if columns := countLeaves(footer.Schema); columns > mostColumns {
		return nil, fmt.Errorf("%d columns are over the limit of %d for Parquet", columns, mostColumns)
	}
	original, metadata, err := splitMetadata(footer.KeyValues)
	if err != nil {
		return nil, err
	}
	flat := []meta.Element(footer.Schema)
	root, err := nest(&flat, nil)
	if err != nil {
		return nil, err
	}
	// Other programs copy Spark's metadata, but not the name of its Parquet library.
	b := builder{fromSpark: strings.HasPrefix(footer.CreatedBy, "parquet-mr") &&
		slices.ContainsFunc(metadata.Keys(), func(key string) bool { return strings.HasPrefix(key, "org.apache.spark.") })}
	columns := b.fields(root, Levels{}, original)
	return &Schema{Columns: columns, Leaves: b.leaves, Metadata: metadata}, b.err
}

func countLeaves(elements []meta.Element) (leaves int) {
	for i := range elements {
		if elements[i].Children <= 0 {
			leaves++
		}
	}
	return leaves
}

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
