package schema

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/kernel"
)

var units = [...]format.TimeUnit{
	arrow.Second:      {Value: &format.MilliSeconds{}},
	arrow.Millisecond: {Value: &format.MilliSeconds{}},
	arrow.Microsecond: {Value: &format.MicroSeconds{}},
	arrow.Nanosecond:  {Value: &format.NanoSeconds{}},
}

func unitOf(unit format.TimeUnit) (arrow.TimeUnit, bool) {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return arrow.Millisecond, true
	case *format.MicroSeconds:
		return arrow.Microsecond, true
	}
	return arrow.Nanosecond, unit.Value != nil
}

// converted gives the meaning of the annotations that came before logical types.
var converted = [...]format.LogicalTypeValue{
	deprecated.UTF8:            &format.StringType{},
	deprecated.Map:             &format.MapType{},
	deprecated.MapKeyValue:     &format.MapType{},
	deprecated.List:            &format.ListType{},
	deprecated.Enum:            &format.EnumType{},
	deprecated.Date:            &format.DateType{},
	deprecated.TimeMillis:      &format.TimeType{IsAdjustedToUTC: true, Unit: units[arrow.Millisecond]},
	deprecated.TimeMicros:      &format.TimeType{IsAdjustedToUTC: true, Unit: units[arrow.Microsecond]},
	deprecated.TimestampMillis: &format.TimestampType{IsAdjustedToUTC: true, Unit: units[arrow.Millisecond]},
	deprecated.TimestampMicros: &format.TimestampType{IsAdjustedToUTC: true, Unit: units[arrow.Microsecond]},
	deprecated.Uint8:           &format.IntType{BitWidth: 8},
	deprecated.Uint16:          &format.IntType{BitWidth: 16},
	deprecated.Uint32:          &format.IntType{BitWidth: 32},
	deprecated.Uint64:          &format.IntType{BitWidth: 64},
	deprecated.Int8:            &format.IntType{BitWidth: 8, IsSigned: true},
	deprecated.Int16:           &format.IntType{BitWidth: 16, IsSigned: true},
	deprecated.Int32:           &format.IntType{BitWidth: 32, IsSigned: true},
	deprecated.Int64:           &format.IntType{BitWidth: 64, IsSigned: true},
	deprecated.Json:            &format.JsonType{},
	deprecated.Bson:            &format.BsonType{},
}

func logicalOf(e *meta.Element) format.LogicalTypeValue {
	switch old := e.Converted.V; {
	case e.Logical != nil && e.Logical.Value != nil:
		return e.Logical.Value
	case !e.Converted.Valid || old < 0 || int(old) >= len(converted):
		return nil
	case old == deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision, Scale: e.Scale.V}
	default:
		return converted[old]
	}
}

// setLogical annotates e in both the current way and, if there is one, the old.
func setLogical(e *meta.Element, logical format.LogicalTypeValue) {
	e.Logical = &format.LogicalType{Value: logical}
	if decimal, ok := logical.(*format.DecimalType); ok {
		e.Converted, e.Precision, e.Scale = thrift.New(deprecated.Decimal), decimal.Precision, thrift.New(decimal.Scale)
		return
	}
	old := slices.IndexFunc(converted[:], func(l format.LogicalTypeValue) bool { return l != nil && l.String() == logical.String() })
	e.Converted = thrift.Null[deprecated.ConvertedType]{V: deprecated.ConvertedType(old), Valid: old >= 0}
}

var integers = [...]arrow.FixedWidthDataType{
	&arrow.Int8Type{}, &arrow.Int16Type{}, &arrow.Int32Type{}, &arrow.Int64Type{},
	&arrow.Uint8Type{}, &arrow.Uint16Type{}, &arrow.Uint32Type{}, &arrow.Uint64Type{},
}

// storedType returns the Arrow type of a leaf, or nil if it has none. As the
// format asks, an annotation that is unknown or misplaced is ignored.
func storedType(e *meta.Element, logical format.LogicalTypeValue) arrow.DataType {
	physical := physicalType(e)
	if physical == nil {
		return nil
	}
	if annotated := annotatedType(logical); annotated != nil && canStore(e, annotated) {
		return annotated
	}
	return physical
}

func physicalType(e *meta.Element) arrow.DataType {
	switch e.Physical.V {
	case format.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case format.Int32:
		return arrow.PrimitiveTypes.Int32
	case format.Int64:
		return arrow.PrimitiveTypes.Int64
	case format.Int96:
		return &arrow.TimestampType{Unit: arrow.Nanosecond}
	case format.Float:
		return arrow.PrimitiveTypes.Float32
	case format.Double:
		return arrow.PrimitiveTypes.Float64
	case format.ByteArray:
		return arrow.BinaryTypes.Binary
	case format.FixedLenByteArray:
		if e.Length > 0 && e.Length <= kernel.MaxSpan {
			return &arrow.FixedSizeBinaryType{ByteWidth: int(e.Length)}
		}
	}
	return nil
}

func annotatedType(logical format.LogicalTypeValue) arrow.DataType {
	switch l := logical.(type) {
	case *format.NullType:
		return arrow.Null
	case *format.StringType, *format.EnumType, *format.JsonType:
		return arrow.BinaryTypes.String
	case *format.DateType:
		return arrow.FixedWidthTypes.Date32
	case *format.Float16Type:
		return arrow.FixedWidthTypes.Float16
	case *format.IntType:
		for _, t := range integers {
			if t.BitWidth() == int(l.BitWidth) && arrow.IsSignedInteger(t.ID()) == l.IsSigned {
				return t
			}
		}
	case *format.DecimalType:
		if l.Precision > 0 && l.Precision <= 38 {
			return &arrow.Decimal128Type{Precision: l.Precision, Scale: l.Scale}
		} else if l.Precision > 0 && l.Precision <= 76 {
			return &arrow.Decimal256Type{Precision: l.Precision, Scale: l.Scale}
		}
	case *format.TimeType:
		if unit, ok := unitOf(l.Unit); unit == arrow.Millisecond {
			return &arrow.Time32Type{Unit: unit}
		} else if ok {
			return &arrow.Time64Type{Unit: unit}
		}
	case *format.TimestampType:
		if unit, ok := unitOf(l.Unit); ok && l.IsAdjustedToUTC {
			return &arrow.TimestampType{Unit: unit, TimeZone: "UTC"}
		} else if ok {
			return &arrow.TimestampType{Unit: unit}
		}
	}
	return nil
}

func canStore(e *meta.Element, t arrow.DataType) bool {
	if arrow.IsDecimal(t.ID()) {
		return slices.Contains([]format.Type{format.Int32, format.Int64, format.ByteArray, format.FixedLenByteArray}, e.Physical.V)
	}
	usual, _ := leafElement(t)
	return t.ID() == arrow.NULL || usual.Physical == e.Physical && (usual.Length == 0 || usual.Length == e.Length)
}

// restore returns the original type of a leaf if that is stored this way, and otherwise the stored type.
func restore(stored, original arrow.DataType) arrow.DataType {
	e, ok := leafElement(original)
	if ok && arrow.TypeEqual(storedType(&e, logicalOf(&e)), stored) {
		return original
	}
	// A writer that changed the unit still meant the zone.
	is, isTime := stored.(*arrow.TimestampType)
	if was, wasTime := original.(*arrow.TimestampType); isTime && wasTime && is.TimeZone != "" && was.TimeZone != "" {
		return &arrow.TimestampType{Unit: is.Unit, TimeZone: was.TimeZone}
	}
	return stored
}

// leafElement returns how a type without children is stored, if it can be.
func leafElement(t arrow.DataType) (e meta.Element, ok bool) {
	physical, logical := format.Int32, format.LogicalTypeValue(nil)
	switch t := t.(type) {
	case *arrow.NullType:
		logical = &format.NullType{}
	case *arrow.BooleanType:
		physical = format.Boolean
	case *arrow.Int32Type, *arrow.MonthIntervalType:
	case *arrow.Int64Type, *arrow.DurationType:
		physical = format.Int64
	case *arrow.Int8Type, *arrow.Int16Type, *arrow.Uint8Type, *arrow.Uint16Type, *arrow.Uint32Type:
		logical = &format.IntType{BitWidth: int8(t.(arrow.FixedWidthDataType).BitWidth()), IsSigned: arrow.IsSignedInteger(t.ID())}
	case *arrow.Uint64Type:
		physical, logical = format.Int64, &format.IntType{BitWidth: 64}
	case *arrow.Float16Type:
		physical, logical, e.Length = format.FixedLenByteArray, &format.Float16Type{}, 2
	case *arrow.Float32Type:
		physical = format.Float
	case *arrow.Float64Type:
		physical = format.Double
	case *arrow.Date32Type, *arrow.Date64Type:
		logical = &format.DateType{}
	case *arrow.Time32Type:
		logical = &format.TimeType{Unit: units[arrow.Millisecond]}
	case *arrow.Time64Type:
		physical, logical = format.Int64, &format.TimeType{Unit: units[max(t.Unit&3, arrow.Microsecond)]}
	case *arrow.TimestampType:
		physical, logical = format.Int64, &format.TimestampType{IsAdjustedToUTC: t.TimeZone != "", Unit: units[t.Unit&3]}
	case arrow.DecimalType:
		if t.GetScale() < 0 || t.GetScale() > t.GetPrecision() {
			return e, false
		}
		physical, e.Length = decimalStorage(t.GetPrecision())
		logical = &format.DecimalType{Precision: t.GetPrecision(), Scale: t.GetScale()}
	case arrow.BinaryDataType:
		if physical = format.ByteArray; t.IsUtf8() {
			logical = &format.StringType{}
		}
	case *arrow.FixedSizeBinaryType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		physical, e.Length = format.FixedLenByteArray, int32(t.(arrow.FixedWidthDataType).Bytes())
	default:
		return e, false
	}
	if e.Physical = thrift.New(physical); logical != nil {
		setLogical(&e, logical)
	}
	return e, physicalType(&e) != nil
}

func decimalStorage(precision int32) (physical format.Type, length int32) {
	switch {
	case precision <= 9:
		return format.Int32, 0
	case precision <= 18:
		return format.Int64, 0
	}
	return format.FixedLenByteArray, int32(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
}
