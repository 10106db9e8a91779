package format

import "fmt"

// HeaderWithin is how far down a file or sheet its header is looked for.
const HeaderWithin = 50

// A RowShape describes a row that is not empty.
type RowShape struct {
	Cells     int // all cells, empty ones too
	Extent    int // cells up to the last that holds something
	Filled    int // cells that hold something
	Indent    int // empty cells in front of the first that holds something
	HasNumber bool
}

// FindHeader returns the first of a table's top rows that fills most of its
// width. Rows above that one are titles. The width is the commonest one.
func FindHeader(rows int, shapeOf func(row int) RowShape) int {
	shapes := make([]RowShape, rows)
	counts := map[int]int{}
	width, extent := 0, 0
	for row := range shapes {
		shapes[row] = shapeOf(row)
		extent = max(extent, shapes[row].Extent)
		if cells := shapes[row].Cells; cells > 1 {
			if counts[cells]++; counts[cells] > counts[width] {
				width = cells
			}
		}
	}
	for row, shape := range shapes[:min(rows, HeaderWithin)] {
		// pandas and R leave the columns of row labels unnamed.
		if shape.Indent > 0 && shape.Filled == shape.Extent-shape.Indent && (shape.Indent == 1 || row == 0 && shape.Cells == extent) && shape.Extent == extent {
			return row
		}
		if 2*shape.Filled > min(width, extent) {
			// Values below a narrower row of names are more likely too many than a header.
			if row == 1 && shape.HasNumber && shapes[0].Filled > 1 && !shapes[0].HasNumber {
				return 0
			}
			return row
		}
	}
	return 0
}

// TitleWarning says that lines above the header were skipped.
func TitleWarning(name string, lines int64, title string) string {
	return fmt.Sprintf("%s: took line %d as the header and skipped what is above it, starting %.60q; --skip N decides by hand", name, lines+1, title)
}

// ShortRowsWarning says that rows were padded, the first of them at place.
func ShortRowsWarning(place string, rows int64) string {
	return fmt.Sprintf("%s: the row is shorter than the header and was padded with missing values (short rows in all: %d)", place, rows)
}
