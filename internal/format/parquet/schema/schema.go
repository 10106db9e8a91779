// Package schema maps Parquet schemas to Arrow schemas and back.
package schema

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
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
