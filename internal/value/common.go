package value

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
)

// Common returns a type that holds every value of a and of b, and string when
// nothing else does. It is a dictionary only if both are, and never run ends. Timestamps and
// durations take the finer unit, so Convert may find one that is out of its range.
func Common(a, b arrow.DataType) arrow.DataType {
	if dictionary := commonDictionary(a, b); dictionary != nil {
		return dictionary
	}
	a, b = decoded(a), decoded(b)
	switch {
	case arrow.TypeEqual(a, b) || Family(b) == Null:
		return a
	case Family(a) == Null:
		return b
	case Family(a) != Family(b) || IsZoned(a) != IsZoned(b):
		return arrow.BinaryTypes.String
	}
	a, b = Storage(a), Storage(b)
	if arrow.TypeEqual(a, b) {
		return a
	}
	switch Family(a) {
	case Number:
		return commonNumber(a, b)
	case Date, Time, Timestamp, Duration:
		if Tick(b) < Tick(a) {
			return b
		}
		return a
	case Binary:
		if a.ID() == arrow.LARGE_BINARY || b.ID() == arrow.LARGE_BINARY {
			return arrow.BinaryTypes.LargeBinary
		}
		return arrow.BinaryTypes.Binary
	}
	if a.ID() == arrow.LARGE_STRING || b.ID() == arrow.LARGE_STRING {
		return arrow.BinaryTypes.LargeString
	}
	return arrow.BinaryTypes.String
}

// commonDictionary keeps categories of text as categories, with room for those of both sides.
func commonDictionary(a, b arrow.DataType) arrow.DataType {
	x, isX := a.(*arrow.DictionaryType)
	y, isY := b.(*arrow.DictionaryType)
	switch {
	case !isX || !isY || Family(a) != Text || !arrow.TypeEqual(x.ValueType, y.ValueType):
		return nil
	case arrow.TypeEqual(a, b) && holdsIntegers(x.IndexType, arrow.PrimitiveTypes.Int32):
		return a
	}
	return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: x.ValueType, Ordered: x.Ordered && y.Ordered}
}

func decoded(t arrow.DataType) arrow.DataType {
	for t.ID() == arrow.DICTIONARY || t.ID() == arrow.RUN_END_ENCODED {
		t = unwrap(t)
	}
	return t
}

func commonNumber(a, b arrow.DataType) arrow.DataType {
	if arrow.IsFloating(a.ID()) || arrow.IsFloating(b.ID()) {
		return (FitsOfType(a) & FitsOfType(b)).Type()
	}
	if arrow.IsInteger(a.ID()) && arrow.IsInteger(b.ID()) {
		for _, t := range []arrow.DataType{a, b, arrow.PrimitiveTypes.Int64} {
			if holdsIntegers(t, a) && holdsIntegers(t, b) {
				return t
			}
		}
	}
	scale := int32(max(scaleOf(a), scaleOf(b)))
	switch precision := max(wholeDigits(a), wholeDigits(b)) + scale; {
	case precision <= decimal128.MaxPrecision:
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	case precision <= decimal256.MaxPrecision:
		return &arrow.Decimal256Type{Precision: precision, Scale: scale}
	}
	return arrow.BinaryTypes.String
}

func holdsIntegers(outer, inner arrow.DataType) bool {
	outerAbove, outerBelow := magnitudeLimits(outer)
	innerAbove, innerBelow := magnitudeLimits(inner)
	return !outerAbove.below(&innerAbove) && !outerBelow.below(&innerBelow)
}

// wholeDigits returns how many digits an integer or decimal type has before the point.
func wholeDigits(t arrow.DataType) int32 {
	if decimal, ok := t.(arrow.DecimalType); ok {
		return decimal.GetPrecision() - decimal.GetScale()
	}
	limit, _ := magnitudeLimits(t)
	return int32(len(limit.appendDigits(nil)))
}
