package geopackage

import (
	"fmt"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/internal/format/features"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

const (
	// maxColumns is SQLite's limit, less the ids and the geometry.
	maxColumns = 1998
	// integerDigits is how many digits any int64 keeps.
	integerDigits = 18
)

// keptType returns the type that a column had in a GeoPackage, if that is one of the standard's and the column still has it.
func keptType(field table.Field) string {
	declared := metadata(field, declaredKey)
	base, size, _ := strings.Cut(declared, "(")
	var width uint
	if _, err := fmt.Sscanf(size, "%d)", &width); err == nil && (base == "TEXT" || base == "BLOB") {
		declared = fmt.Sprintf("%s(%d)", base, width)
	} else if declared != "TINYINT" && declared != "FLOAT" && declared != "DATE" && declared != "DATETIME" {
		return ""
	}
	if was := fieldOf("", declared); was.Typing != field.Typing || !arrow.TypeEqual(was.Type, field.Type) {
		return ""
	}
	return declared
}

// declaredType returns the nearest of the standard's types: text, where there is none.
func declaredType(field table.Field) string {
	if declared := keptType(field); declared != "" {
		return declared
	}
	t := value.Storage(field.Type)
	if decimal, ok := t.(arrow.DecimalType); ok && decimal.GetScale() == 0 && decimal.GetPrecision() <= integerDigits {
		return "INTEGER"
	} else if ok && decimal.GetScale() > 0 {
		return "REAL"
	}
	switch t.ID() {
	case arrow.INT8, arrow.UINT8, arrow.INT16:
		return "SMALLINT"
	case arrow.UINT16, arrow.INT32:
		return "MEDIUMINT"
	case arrow.UINT32, arrow.INT64, arrow.UINT64:
		return "INTEGER"
	case arrow.FLOAT16, arrow.FLOAT32:
		return "FLOAT"
	case arrow.FLOAT64:
		return "REAL"
	}
	if declared, ok := map[value.Kind]string{value.Boolean: "BOOLEAN", value.Date: "DATE", value.Timestamp: "DATETIME", value.Binary: "BLOB"}[value.Family(t)]; ok {
		return declared
	}
	return "TEXT"
}

// cells is one column of a batch, ready to be bound.
type cells struct {
	missing  []bool // nil for text
	integers []int64
	floats   []float64
	text     vector.Text
	isBlob   bool
	// unfit, if set, is why some value cannot be stored. All are then missing.
	unfit error
}

// cellsOf takes a forced vector and the type that it is stored in.
func cellsOf(a *mem.Arena, v vector.Vector, from, to arrow.DataType) (c cells, err error) {
	family := value.Family(to)
	if family != value.Binary && family != value.Text {
		c.missing = value.Missing(a, v, from)
	}
	switch {
	case family == value.Binary:
		c.text, c.isBlob = features.Cells(a, v), true
	case family == value.Text:
		c.text = value.Format(a, v, from)
	case family == value.Boolean:
		words := value.Format(a, v, from)
		c.integers = mem.Zeroed[int64](a, v.Len())
		for row := range c.integers {
			if string(words.At(row)) == "true" {
				c.integers[row] = 1
			}
		}
	case arrow.IsDecimal(value.Storage(from).ID()) && arrow.IsFloating(to.ID()):
		c.floats, err = doublesOf(a, value.Format(a, v, from))
	case arrow.IsFloating(to.ID()):
		c.floats = value.Floats(a, vector.ToArrow(a, value.Plain(a, v), value.Storage(from)))
	default:
		if v, err = value.Convert(a, v, from, arrow.PrimitiveTypes.Int64); err == nil {
			c.integers = value.Integers(a, vector.ToArrow(a, value.Plain(a, v), arrow.PrimitiveTypes.Int64))
		}
	}
	return c, err
}

func doublesOf(a *mem.Arena, decimals vector.Text) ([]float64, error) {
	doubles := mem.Make[float64](a, decimals.Len())
	for row := range doubles {
		var ok bool
		if doubles[row], ok = features.Double(decimals.At(row)); !ok && !decimals.IsMissing(row) {
			return nil, &value.CellError{Row: row, Cell: string(decimals.At(row)), Reason: "would not keep its value as double"}
		}
	}
	return doubles, nil
}

func (c *cells) isMissing(row int) bool {
	if c.missing != nil {
		return c.missing[row]
	}
	return c.text.IsMissing(row)
}

func (c *cells) hasNaN() bool {
	for row, x := range c.floats {
		if math.IsNaN(x) && !c.isMissing(row) {
			return true
		}
	}
	return false
}

func (c *cells) bind(s *sqlite3.Stmt, parameter, row int) error {
	switch {
	case c.isMissing(row):
		return s.BindNull(parameter)
	case c.integers != nil:
		return s.BindInt64(parameter, c.integers[row])
	case c.floats != nil:
		return s.BindFloat(parameter, c.floats[row])
	case c.isBlob && len(c.text.At(row)) == 0:
		return s.BindZeroBlob(parameter, 0)
	case c.isBlob:
		return s.BindBlob(parameter, c.text.At(row))
	}
	return s.BindText(parameter, mem.Borrow(c.text.At(row)))
}
