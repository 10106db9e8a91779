package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
)

// Stack returns the rows of forced vectors of type t, one vector after another.
func Stack(a *mem.Arena, vectors []Vector, t arrow.DataType) (Vector, error) {
	if len(vectors) == 1 {
		return vectors[0], nil
	}
	if IsText(t) {
		return stackText(a, vectors), nil
	}
	parts := make([]arrow.ArrayData, len(vectors))
	for i, v := range vectors {
		parts[i] = ToArrow(a, v, t).Data()
	}
	whole, err := Concatenate(a, parts...)
	if err != nil {
		return Nulls(0), err
	}
	return Array{Array: array.MakeFromData(whole)}, nil
}

func stackText(a *mem.Arena, vectors []Vector) Text {
	layouts, rows, size := make([]Layout, len(vectors)), 0, 0
	for i, v := range vectors {
		layouts[i] = Lay(a, v)
		rows, size = rows+v.Len(), size+layouts[i].Size()
	}
	text := Text{Data: mem.Make[byte](a, size), Spans: mem.Make[kernel.Span](a, rows)}
	rows, size = 0, 0
	for i, cells := range layouts {
		cells.Stitch(text.Data[size:])
		cells.locate(text.Spans[rows:rows+vectors[i].Len()], size)
		rows, size = rows+vectors[i].Len(), size+cells.Size()
	}
	return text
}
