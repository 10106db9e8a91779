package value

import (
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// A CellError is a cell that cannot become what was asked for.
type CellError struct {
	// Row counts from 0 in the vector.
	Row  int
	Cell string
	// Reason completes a sentence that starts with the cell.
	Reason string
}

func (e *CellError) Error() string { return fmt.Sprintf("%q %s", e.Cell, e.Reason) }

// Convert returns v in the type to: text in a type that FitsOf admitted, or any
// type as a string or in the type that Common gave. A cell that would change is a *CellError.
func Convert(a *mem.Arena, v vector.Vector, from, to arrow.DataType) (vector.Vector, error) {
	if arrow.TypeEqual(from, to) {
		return v, nil
	}
	converted, verdicts := Cast{From: from, To: to, plainOnly: true}.Apply(a, v)
	if row := firstFailure(verdicts); row >= 0 {
		return nil, cellError(a, v, from, row, "would not keep its value as "+Describe(to))
	}
	return converted, nil
}

func firstFailure(verdicts []Verdict) int {
	return slices.IndexFunc(verdicts, func(verdict Verdict) bool { return verdict != OK })
}

func cellError(a *mem.Arena, v vector.Vector, t arrow.DataType, row int, reason string) *CellError {
	const longest = 200
	cell := Format(a, vector.Take(a, v, vector.Range(a, row, row+1)), t).At(0)
	if len(cell) > longest {
		return &CellError{row, string(cell[:longest]) + "...", reason}
	}
	return &CellError{row, string(cell), reason}
}

// A Cast takes values to another type of their family, reads text as any flat
// type, or writes anything as text. Only text read as a float is ever rounded.
type Cast struct {
	From, To arrow.DataType
	// Zone relates zoneless timestamps to zoned ones. Without it they are Ambiguous.
	Zone *time.Location

	// plainOnly refuses numbers that FitsOf would leave as text.
	plainOnly bool
}

// Apply returns v as a vector of c.To, in which the cells that failed are
// missing, and a verdict for each cell. The verdicts may be nil if all are OK.
func (c Cast) Apply(a *mem.Arena, v vector.Vector) (vector.Vector, []Verdict) {
	switch {
	case c.To == Tokens:
		return vector.Array{Array: vector.ToArrow(a, toTokens(a, v, c.From), Tokens)}, nil
	case c.To.ID() == arrow.DICTIONARY && c.From.ID() == arrow.DICTIONARY && c.To.(*arrow.DictionaryType).IndexType.ID() == arrow.INT32:
		return reindex(a, vector.ToArrow(a, v, c.From), c.To), nil
	case hasTokens(c.To):
		return vector.Array{Array: array.MakeFromData(withTokens(a, vector.ToArrow(a, v, c.From).Data(), c.To))}, nil
	}
	return eachDistinct(a, v, func(v vector.Vector) (vector.Vector, []Verdict) {
		converted, verdicts := c.flat(a, v)
		if extension, ok := c.To.(arrow.ExtensionType); ok {
			storage := vector.ToArrow(a, converted, extension.StorageType())
			converted = vector.Array{Array: array.NewExtensionArrayWithStorage(extension, storage)}
		}
		return converted, verdicts
	})
}

// reindex gives a dictionary the 32-bit indexes of the type that Common chose. Its entries keep their order.
func reindex(a *mem.Arena, v arrow.Array, to arrow.DataType) vector.Vector {
	encoded := array.NewDictionaryData(v.Data())
	indexes := vector.Fixed(arrow.PrimitiveTypes.Int32, mem.Convert[int32](a, Integers(a, encoded.Indices())), vector.Bitmap(a, v.Len(), v.IsValid))
	data := array.NewData(to, v.Len(), indexes.Data().Buffers(), nil, v.NullN(), 0)
	data.SetDictionary(v.Data().Dictionary())
	return vector.Array{Array: array.MakeFromData(data)}
}

// eachDistinct gives convert the Plain form of v or, where rows repeat, only the dictionary.
func eachDistinct(a *mem.Arena, v vector.Vector, convert func(vector.Vector) (vector.Vector, []Verdict)) (vector.Vector, []Verdict) {
	v = Plain(a, v)
	if _, ok := v.(vector.Nulls); ok {
		return v, nil
	}
	taken, ok := repeats(v)
	if !ok {
		return convert(v)
	}
	converted, distinct := convert(taken.From)
	var verdicts []Verdict
	if distinct != nil {
		verdicts = mem.Make[Verdict](a, taken.Len())
		kernel.Gather(verdicts, distinct, taken.Rows, OK)
	}
	return vector.Take(a, converted, taken.Selection), verdicts
}

func (c Cast) flat(a *mem.Arena, v vector.Vector) (vector.Vector, []Verdict) {
	from, to := Storage(c.From), Storage(c.To)
	out := newColumn(a, to, v.Len())
	switch {
	case Family(to) == Text:
		return Format(a, v, c.From), nil
	case arrow.TypeEqual(from, to):
		return v, nil
	case Family(from) == Text:
		return c.read(out, vector.ToText(a, v)), out.verdicts
	case Family(from) != Family(to) || Family(from) == Nested:
		for row := range v.Len() {
			out.fail(row, Unfit)
		}
		return vector.Nulls(v.Len()), out.verdicts
	case Family(from) == Binary:
		return out.binary(vector.ToText(a, v)), out.verdicts
	}
	values := vector.ToArrow(a, v, from)
	for row := range vector.NullRows(values) {
		out.miss(row)
	}
	if Family(from) == Number {
		return castNumbers(out, values), out.verdicts
	}
	return c.castTimes(out, values), out.verdicts
}
