package structs

import (
	"fmt"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/structs/place"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

func validityOf(a *mem.Arena, places []place.Place) []byte {
	if !slices.ContainsFunc(places, place.Place.IsNone) {
		return nil
	}
	return vector.Bitmap(a, len(places), func(row int) bool { return !places[row].IsNone() })
}

func wrongType(from arrow.DataType, to reflect.Type) error {
	return &fault.ColumnError{Kind: fault.ErrWrongColumnType, Message: fmt.Sprintf("%s cannot be read as %s", value.Describe(from), to)}
}

func missing(row int, t reflect.Type) *cellError {
	return &cellError{row, fmt.Sprintf("the value is missing, which %s cannot say: make it *%[1]s or sql.Null[%[1]s], or tag it `tenon:\",omitzero\"`", t)}
}

// refuse returns an error for the first row with a place that has a bad verdict.
func refuse(a *mem.Arena, v vector.Vector, from arrow.DataType, to reflect.Type, verdicts []value.Verdict, places []place.Place) *cellError {
	for row, verdict := range verdicts {
		if verdict == value.OK || places[row].IsNone() {
			continue
		}
		cell := value.Format(a, vector.Take(a, v, vector.Range(a, row, row+1)), from).At(0)
		reason := map[value.Verdict]string{
			value.Unfit:     "cannot be read as %s: mend the cell, or name it with Nulls",
			value.Ambiguous: "could be read as %s in two ways: say which with Type",
			value.Inexact:   "would not keep its value as %s: use a wider type, or string",
		}[verdict]
		return &cellError{row, fmt.Sprintf("%.200q "+reason, cell, to)}
	}
	return nil
}

// casting returns a decoder that converts a column to a flat type, and gives it to store if no wanted value is missing.
func casting(from, to arrow.DataType, t reflect.Type, store func(values arrow.Array, places []place.Place)) (decoder, error) {
	if family := value.Family(from); family != value.Family(to) && family != value.Text && family != value.Null {
		return nil, wrongType(from, t)
	}
	return func(a *mem.Arena, v vector.Vector, places []place.Place) *cellError {
		converted, verdicts := value.Cast{From: from, To: to}.Apply(a, v)
		if err := refuse(a, v, from, t, verdicts, places); err != nil {
			return err
		}
		values := vector.ToArrow(a, converted, to)
		if err := require(values, t, places); err != nil {
			return err
		}
		store(values, places)
		return nil
	}, nil
}

func require(values arrow.Array, t reflect.Type, places []place.Place) *cellError {
	for row := range vector.NullRows(values) {
		if !places[row].IsNone() {
			return missing(row, t)
		}
	}
	return nil
}

type number[T mem.Plain] struct {
	goType   reflect.Type
	dataType arrow.DataType
}

// numberOf returns nil unless t is a number.
func numberOf(t reflect.Type) codec {
	p, kind := arrow.PrimitiveTypes, t.Kind()
	var types map[uintptr]arrow.DataType
	switch {
	case kind >= reflect.Int && kind <= reflect.Int64:
		types = map[uintptr]arrow.DataType{1: p.Int8, 2: p.Int16, 4: p.Int32, 8: p.Int64}
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		types = map[uintptr]arrow.DataType{1: p.Uint8, 2: p.Uint16, 4: p.Uint32, 8: p.Uint64}
	case kind == reflect.Float32 || kind == reflect.Float64:
		types = map[uintptr]arrow.DataType{4: p.Float32, 8: p.Float64}
	default:
		return nil
	}
	// Numbers are only copied, so their size is all that matters.
	switch dataType := types[t.Size()]; t.Size() {
	case 1:
		return number[uint8]{t, dataType}
	case 2:
		return number[uint16]{t, dataType}
	case 4:
		return number[uint32]{t, dataType}
	default:
		return number[uint64]{t, dataType}
	}
}

func (c number[T]) describe() arrow.Field { return arrow.Field{Type: c.dataType} }

func (c number[T]) encode(a *mem.Arena, places []place.Place) (vector.Vector, *cellError) {
	values := mem.Zeroed[T](a, len(places))
	for row, p := range places {
		if !p.IsNone() {
			values[row] = *place.At[T](p)
		}
	}
	return vector.Fixed(c.dataType, values, validityOf(a, places)), nil
}

func (c number[T]) decoder(from arrow.DataType, _ *time.Location) (decoder, error) {
	// A decimal is read as its text would be, to the nearest float.
	if arrow.IsDecimal(value.Storage(from).ID()) && arrow.IsFloating(c.dataType.ID()) {
		read, err := c.decoder(arrow.BinaryTypes.String, nil)
		return func(a *mem.Arena, v vector.Vector, places []place.Place) *cellError {
			return read(a, value.Format(a, v, from), places)
		}, err
	}
	return casting(from, c.dataType, c.goType, func(values arrow.Array, places []place.Place) {
		for row, n := range vector.Values[T](values) {
			if p := places[row]; !p.IsNone() {
				*place.At[T](p) = n
			}
		}
	})
}

type boolean struct{ goType reflect.Type }

func (boolean) describe() arrow.Field { return arrow.Field{Type: arrow.FixedWidthTypes.Boolean} }

func (boolean) encode(a *mem.Arena, places []place.Place) (vector.Vector, *cellError) {
	bits := vector.Bitmap(a, len(places), func(row int) bool { return !places[row].IsNone() && *place.At[bool](places[row]) })
	return vector.FromBytes(arrow.FixedWidthTypes.Boolean, len(places), bits, validityOf(a, places)), nil
}

func (c boolean) decoder(from arrow.DataType, _ *time.Location) (decoder, error) {
	return casting(from, arrow.FixedWidthTypes.Boolean, c.goType, func(values arrow.Array, places []place.Place) {
		for row, p := range places {
			if !p.IsNone() {
				*place.At[bool](p) = values.(*array.Boolean).Value(row)
			}
		}
	})
}

type text struct{ goType reflect.Type }

func (text) describe() arrow.Field { return arrow.Field{Type: arrow.BinaryTypes.String} }

func (text) encode(a *mem.Arena, places []place.Place) (vector.Vector, *cellError) {
	b := vector.NewTextBuilder(a, len(places))
	for row, p := range places {
		if p.IsNone() {
			b.EndMissing()
			continue
		}
		s := *place.At[string](p)
		if !utf8.ValidString(s) {
			return nil, &cellError{row, fmt.Sprintf("%.200q is not UTF-8, which a column of text must be: mend it, or make the field a []byte", s)}
		}
		b.Data = append(b.Room(len(s)), s...)
		b.End()
	}
	return b.Text, nil
}

// decoder gives the strings of a batch one allocation. Any value can be read as its text.
func (c text) decoder(from arrow.DataType, _ *time.Location) (decoder, error) {
	return func(a *mem.Arena, v vector.Vector, places []place.Place) *cellError {
		cells := value.Format(a, v, from)
		all, starts := together(a, cells)
		for row, p := range places {
			switch {
			case p.IsNone():
			case cells.IsMissing(row):
				return missing(row, c.goType)
			default:
				*place.At[string](p) = all[starts[row]:][:cells.Spans[row].Len()]
			}
		}
		return nil
	}, nil
}

// together returns a string that holds every cell, and where each starts. A large cell that repeats is copied once.
func together(a *mem.Arena, cells vector.Text) (string, []int64) {
	starts := mem.Zeroed[int64](a, cells.Len()+1)
	packing := kernel.Weigh[int64](kernel.Into(mem.Bytes(starts)), mem.Make[byte](a, (cells.Len()+7)/8), cells.Spans)
	if packing.Size <= len(cells.Data) {
		packed := mem.Make[byte](a, packing.Size)
		packing.Pack(kernel.Into(packed), cells.Data)
		return string(packed), starts
	}
	for row, span := range cells.Spans {
		starts[row] = int64(span.Offset())
	}
	return string(cells.Data), starts
}

// A blob is a []byte. Nil is missing.
type blob struct{ goType reflect.Type }

func (blob) describe() arrow.Field {
	return arrow.Field{Type: arrow.BinaryTypes.Binary, Nullable: true}
}

func (blob) encode(a *mem.Arena, places []place.Place) (vector.Vector, *cellError) {
	b := vector.NewTextBuilder(a, len(places))
	for _, p := range places {
		if p.IsNone() || *place.At[[]byte](p) == nil {
			b.EndMissing()
		} else {
			b.Add(*place.At[[]byte](p))
		}
	}
	return b.Text, nil
}

func (c blob) decoder(from arrow.DataType, _ *time.Location) (decoder, error) {
	if family := value.Family(from); family != value.Binary && family != value.Text && family != value.Null {
		return nil, wrongType(from, c.goType)
	}
	return func(a *mem.Arena, v vector.Vector, places []place.Place) *cellError {
		cells := vector.ToText(a, value.Plain(a, v))
		rest := make([]byte, vector.Lay(a, cells).Size())
		for row, p := range places {
			if !p.IsNone() && !cells.IsMissing(row) {
				n := copy(rest, cells.At(row))
				*place.At[[]byte](p), rest = rest[:n:n], rest[n:]
			}
		}
		return nil
	}, nil
}

// A byteArray is a [N]byte, such as a UUID or a hash.
type byteArray struct{ goType reflect.Type }

func (c byteArray) describe() arrow.Field {
	return arrow.Field{Type: &arrow.FixedSizeBinaryType{ByteWidth: c.goType.Len()}}
}

func (c byteArray) encode(a *mem.Arena, places []place.Place) (vector.Vector, *cellError) {
	width := c.goType.Len()
	values := mem.Zeroed[byte](a, width*len(places))
	for row, p := range places {
		if !p.IsNone() {
			copy(values[row*width:], p.Bytes(width))
		}
	}
	return vector.FromBytes(c.describe().Type, len(places), values, validityOf(a, places)), nil
}

func (c byteArray) decoder(from arrow.DataType, _ *time.Location) (decoder, error) {
	width := c.goType.Len()
	return casting(from, c.describe().Type, c.goType, func(values arrow.Array, places []place.Place) {
		for row, p := range places {
			if !p.IsNone() {
				copy(p.Bytes(width), vector.ValueBytes(values, width)[row*width:])
			}
		}
	})
}
