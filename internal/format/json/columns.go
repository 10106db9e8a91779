package json

import (
	"bytes"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// Type is that of a column with an array or object in it.
var Type = value.JSON

// Columns learns the columns of a table from its objects, in the order their names first appear.
type Columns struct {
	scanner  objectScanner
	index    map[string]int
	profiles []profile
	objects  int
}

// A profile sums up the values of a column.
type profile struct {
	name  string
	kinds kinds
	// whole and scale are the most digits that a number has before and after its point.
	whole, scale          int
	notInteger, notDouble bool
	lastObject            int
}

// NewColumns returns the columns of no objects.
func NewColumns() *Columns {
	c := &Columns{index: map[string]int{}}
	c.scanner.columnOf = c.columnOf
	return c
}

var errTooManyColumns = fmt.Errorf("the objects have over the limit of %d different names, each of which would be a column", maxColumns)

func (c *Columns) columnOf(name []byte) (int, error) {
	column, known := c.index[string(name)]
	if known {
		return column, nil
	}
	if column = len(c.profiles); column == maxColumns {
		return 0, errTooManyColumns
	}
	c.profiles = append(c.profiles, profile{name: string(name)})
	c.index[c.profiles[column].name] = column
	return column, nil
}

// Add checks the object at text[at], apart from its encoding, and takes in its members. Adding one twice does no harm.
func (c *Columns) Add(text []byte, at int) (int, error) {
	end, err := c.scanner.scan(text, at)
	if err != nil {
		return end, err
	}
	c.objects++
	for _, m := range c.scanner.members {
		p := &c.profiles[m.column]
		if p.lastObject == c.objects {
			return int(m.start), fmt.Errorf("the object has two members named %.60q: remove or rename one", p.name)
		}
		p.lastObject = c.objects
		if p.add(text[m.start:m.end], m.kind) {
			span := [1]kernel.Span{kernel.NewSpan(int(m.start), int(m.end-m.start))}
			p.addLong(vector.Text{Data: text, Spans: span[:]})
		}
	}
	return end, nil
}

// add takes in a value. It reports a number with so many digits that it must go to addLong too.
func (p *profile) add(token []byte, kind kinds) (isLong bool) {
	switch p.kinds |= kind; kind {
	case integer, fraction:
		p.addPlainNumber(token, kind)
		return len(token) > doubleDigits
	case scientific:
		return p.addScientific(token)
	}
	return false
}

func (p *profile) merge(q profile) {
	p.kinds, p.whole, p.scale = p.kinds|q.kinds, max(p.whole, q.whole), max(p.scale, q.scale)
	p.notInteger, p.notDouble = p.notInteger || q.notInteger, p.notDouble || q.notDouble
}

// doubleDigits is how many digits any double keeps, within the powers of ten up to doubleRange.
const (
	doubleDigits = 15
	doubleRange  = 290
)

func (p *profile) addPlainNumber(token []byte, kind kinds) {
	if token[0] == '-' {
		token = token[1:]
		p.notInteger = p.notInteger || token[0] == '0'
	}
	whole := len(token)
	if kind == fraction {
		whole = bytes.IndexByte(token, '.')
		if p.scale = max(p.scale, len(token)-whole-1); token[0] == '0' {
			whole = 0
		}
	}
	p.whole = max(p.whole, whole)
}

func (p *profile) addScientific(token []byte) (isLong bool) {
	n, verdict := value.ParseNumber(token)
	if verdict != value.OK {
		p.whole, p.notDouble = decimal256.MaxPrecision+1, true
		return false
	}
	p.whole, p.scale = max(p.whole, n.Digits+n.Exponent), max(p.scale, n.Scale())
	return n.Digits > doubleDigits || max(n.Exponent, -n.Exponent) >= doubleRange
}

func (p *profile) addLong(numbers vector.Text) {
	fits := value.FitsOf(numbers, value.FitsAll)
	p.notInteger = p.notInteger || fits&value.FitsOfType(arrow.PrimitiveTypes.Int64) == 0
	p.notDouble = p.notDouble || fits&value.FitsOfType(arrow.PrimitiveTypes.Float64) == 0
}

// Merge takes in the objects that other has seen, as if they came next.
func (c *Columns) Merge(other *Columns) error {
	for _, q := range other.profiles {
		column, err := c.columnOf([]byte(q.name))
		if err != nil {
			return err
		}
		c.profiles[column].merge(q)
	}
	return nil
}

// Fields returns each column with a type that holds all its values exactly.
// Strings, and a mixture of strings, numbers and booleans, are untyped text.
// A column with an array or object in it is Type.
func (c *Columns) Fields() []table.Field {
	fields := make([]table.Field, len(c.profiles))
	for i := range fields {
		fields[i] = table.TextField(c.profiles[i].name, table.Untyped)
		if t := c.profiles[i].dataType(); t != nil {
			fields[i].Type, fields[i].Typing, fields[i].FromText = t, table.Typed, true
		} else if c.profiles[i].isMixture() {
			fields[i] = fields[i].AsMixture()
		}
	}
	return fields
}

func (p *profile) isMixture() bool { return p.kinds&^anyString != 0 && p.dataType() == nil }

// dataType returns nil for text.
func (p *profile) dataType() arrow.DataType {
	precision := max(p.whole+p.scale, 1)
	switch {
	case p.kinds == 0:
		return arrow.Null
	case p.kinds&nested != 0:
		return Type
	case p.kinds == boolean:
		return arrow.FixedWidthTypes.Boolean
	case p.kinds&^anyNumber != 0:
		return nil
	case p.kinds == integer && !p.notInteger:
		return arrow.PrimitiveTypes.Int64
	case !p.notDouble:
		return arrow.PrimitiveTypes.Float64
	case p.kinds&nonFinite != 0 || precision > decimal256.MaxPrecision:
		return nil
	case precision > decimal128.MaxPrecision:
		return &arrow.Decimal256Type{Precision: int32(precision), Scale: int32(p.scale)}
	}
	return &arrow.Decimal128Type{Precision: int32(precision), Scale: int32(p.scale)}
}
