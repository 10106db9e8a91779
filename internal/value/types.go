// Package value converts between text and typed values without changing them.
//
// Its functions take forced vectors, a batch at a time, and allocate from an arena.
package value

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// A Kind is a family of types whose values can be compared with each other.
type Kind uint8

// The families. Calendar intervals, which have several parts, count as Nested.
const (
	Text Kind = iota
	Binary
	Number
	Boolean
	Date
	Time
	Timestamp
	Duration
	Nested
	Null
)

// Storage returns the type of the values behind any dictionary, run ends and extension.
func Storage(t arrow.DataType) arrow.DataType {
	for inner := unwrap(t); inner != nil; inner = unwrap(t) {
		t = inner
	}
	return t
}

func unwrap(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return t.ValueType
	case *arrow.RunEndEncodedType:
		return t.Encoded()
	case arrow.ExtensionType:
		return t.StorageType()
	}
	return nil
}

// Family returns the kind of t's Storage.
func Family(t arrow.DataType) Kind {
	id := Storage(t).ID()
	switch id {
	case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW:
		return Text
	case arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return Binary
	case arrow.BOOL:
		return Boolean
	case arrow.DATE32, arrow.DATE64:
		return Date
	case arrow.TIME32, arrow.TIME64:
		return Time
	case arrow.TIMESTAMP:
		return Timestamp
	case arrow.DURATION:
		return Duration
	case arrow.NULL:
		return Null
	}
	if arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id) {
		return Number
	}
	return Nested
}

// IsZoned reports whether t is a timestamp with a time zone.
func IsZoned(t arrow.DataType) bool {
	timestamp, ok := Storage(t).(*arrow.TimestampType)
	return ok && timestamp.TimeZone != ""
}

// Describe names a type for a message.
func Describe(t arrow.DataType) string {
	if isUUID(t) {
		return "uuid"
	}
	switch t := Storage(t).(type) {
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return fmt.Sprintf("timestamp(%s, no zone)", t.Unit)
		}
		return fmt.Sprintf("timestamp(%s, %s)", t.Unit, t.TimeZone)
	case arrow.TemporalWithUnit:
		return fmt.Sprintf("%s(%s)", strings.TrimRight(t.Name(), "2346"), t.TimeUnit())
	case arrow.DecimalType:
		return fmt.Sprintf("decimal(%d,%d)", t.GetPrecision(), t.GetScale())
	case *arrow.MapType:
		return fmt.Sprintf("map<%s, %s>", Describe(t.KeyType()), Describe(t.ItemType()))
	case arrow.ListLikeType:
		return fmt.Sprintf("list<%s>", Describe(t.Elem()))
	case arrow.NestedType:
		var fields []string
		for _, field := range t.Fields() {
			fields = append(fields, field.Name+": "+Describe(field.Type))
		}
		return fmt.Sprintf("%s<%s>", t.Name(), strings.Join(fields, ", "))
	case *arrow.Float64Type:
		return "double"
	}
	if name, ok := map[Kind]string{Text: "text", Binary: "binary", Boolean: "boolean", Date: "date"}[Family(t)]; ok {
		return name
	}
	return Storage(t).Name()
}
