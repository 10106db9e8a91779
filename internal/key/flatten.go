package key

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A Shape says which columns of some keys are text. With it, keys can travel as ordinary vectors.
type Shape []bool

// Shape returns the shape of the keys.
func (k Keys) Shape() Shape {
	shape := make(Shape, len(k.Columns))
	for i, column := range k.Columns {
		shape[i] = column.isText
	}
	return shape
}

// Types returns the types of the Vectors of keys of this shape.
func (s Shape) Types() []arrow.DataType {
	types := []arrow.DataType{arrow.PrimitiveTypes.Uint8}
	for _, isText := range s {
		if types = append(types, arrow.PrimitiveTypes.Uint64); isText {
			types = append(types, arrow.BinaryTypes.Binary)
		}
	}
	return types
}

// Vectors returns flat keys as their states and each column's words and long texts. Those not needed are empty.
func (k Keys) Vectors(a *mem.Arena) []vector.Vector {
	vectors := []vector.Vector{vector.Fixed(arrow.PrimitiveTypes.Uint8, k.State, nil)}
	for _, column := range k.Columns {
		vectors = append(vectors, vector.Fixed(arrow.PrimitiveTypes.Uint64, column.Words, nil))
		if column.hasSpans {
			vectors = append(vectors, longTexts(a, column.Words, column.data))
		} else if column.isText {
			vectors = append(vectors, vector.Text{})
		}
	}
	return vectors
}

// Keys is the reverse of Vectors. It takes over their memory.
func (s Shape) Keys(rows int, vectors []vector.Vector) Keys {
	next := func() (v vector.Vector) {
		v, vectors = vectors[0], vectors[1:]
		return v
	}
	keys := Keys{Rows: rows, State: vector.Values[equality.State](next().(vector.Array))}
	for _, isText := range s {
		column := Column{Words: vector.Values[uint64](next().(vector.Array)), isText: isText}
		if isText {
			long := next().(vector.Text)
			column.data, column.hasSpans = long.Data, long.Len() > 0
			pointAt(column.Words, long.Spans)
		}
		keys.Columns = append(keys.Columns, column)
	}
	return keys
}

// longTexts returns the keys that words refer to, and missing cells for those they hold.
func longTexts(a *mem.Arena, words []uint64, data []byte) vector.Text {
	long := vector.Text{Data: data, Spans: mem.Make[kernel.Span](a, len(words))}
	for row, word := range words {
		long.Spans[row] = spanOf(word & uint64(int64(word)>>63))
	}
	return long
}

// pointAt makes words refer to where their longTexts have moved.
func pointAt(words []uint64, moved []kernel.Span) {
	for row, span := range moved {
		if span != kernel.Missing {
			words[row] = kernel.SpanForm | uint64(span)
		}
	}
}
