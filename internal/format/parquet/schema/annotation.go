package schema

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenon/tenon/internal/format/parquet/meta"
	"github.com/tenon/tenon/internal/value"
)

// What a Parquet element says and an Arrow type cannot travels in the field's
// metadata under these keys, and is put back when the field is written.
const (
	// LogicalKey holds ENUM, BSON, INTERVAL, VARIANT, GEOMETRY or GEOGRAPHY.
	LogicalKey = "PARQUET:logical_type"
	// CRSKey holds the coordinate system of a geometry or geography, unless it is the default.
	CRSKey = "PARQUET:crs"
	// EdgesKey holds the edge algorithm of a geography.
	EdgesKey = "PARQUET:edges"

	fieldIDKey = "PARQUET:field_id"
)

// annotate returns metadata and whatever e says beyond the type t.
func annotate(metadata arrow.Metadata, e *meta.Element, t arrow.DataType) arrow.Metadata {
	keys, values := slices.Clone(metadata.Keys()), slices.Clone(metadata.Values())
	add := func(key, text string) {
		if !slices.Contains(keys, key) && (text != "" || key == value.ExtensionDataKey) {
			keys, values = append(keys, key), append(values, text)
		}
	}
	extension := func(name string) {
		if t.ID() != arrow.EXTENSION {
			add(value.ExtensionKey, name)
			add(value.ExtensionDataKey, "")
		}
	}
	switch l := logicalOf(e).(type) {
	case *format.UUIDType:
		extension("arrow.uuid")
	case *format.JsonType:
		extension("arrow.json")
	case *format.EnumType:
		add(LogicalKey, "ENUM")
	case *format.BsonType:
		add(LogicalKey, "BSON")
	case *format.VariantType:
		add(LogicalKey, "VARIANT")
	case *format.GeometryType:
		add(LogicalKey, "GEOMETRY")
		add(CRSKey, l.CRS)
	case *format.GeographyType:
		add(LogicalKey, "GEOGRAPHY")
		add(CRSKey, l.CRS)
		add(EdgesKey, l.Algorithm.String())
	}
	if e.Converted == thrift.New(deprecated.Interval) {
		add(LogicalKey, "INTERVAL")
	}
	if e.FieldID.Valid && e.FieldID.V >= 0 {
		add(fieldIDKey, strconv.Itoa(int(e.FieldID.V)))
	}
	return arrow.NewMetadata(keys, values)
}

// withoutExtension is for a column of an unknown logical type. The file has the last word
// on what its values mean, so they must not be passed on as, say, geometry.
func withoutExtension(field arrow.Field) arrow.Field {
	if extension, ok := field.Type.(arrow.ExtensionType); ok {
		field.Type = extension.StorageType()
	}
	for _, key := range []string{value.ExtensionKey, value.ExtensionDataKey, LogicalKey} {
		field.Metadata = value.WithMetadata(field.Metadata, key, "")
	}
	return field
}

// applyAnnotations is the inverse of annotate. It skips those that do not suit the way e is stored.
func applyAnnotations(e *meta.Element, field arrow.Field) {
	get := func(key string) string {
		value, _ := field.Metadata.GetValue(key)
		return value
	}
	if id, err := strconv.ParseInt(get(fieldIDKey), 10, 32); err == nil && id >= 0 {
		e.FieldID = thrift.New(int32(id))
	}
	name := cmp.Or(get(LogicalKey), get(value.ExtensionKey))
	if extension, ok := field.Type.(arrow.ExtensionType); ok {
		name = cmp.Or(get(LogicalKey), extension.ExtensionName())
	}
	shape := shapeOf(field.Type)
	isBytes := e.Physical == thrift.New(format.ByteArray)
	isFixed := shape.ID() == arrow.FIXED_SIZE_BINARY
	switch {
	case name == "arrow.uuid" && isFixed && e.Length == 16:
		setLogical(e, &format.UUIDType{})
	case name == "INTERVAL" && isFixed && e.Length == 12:
		e.Converted = thrift.New(deprecated.Interval)
	case name == "VARIANT" && shape.ID() == arrow.STRUCT:
		setLogical(e, &format.VariantType{SpecificationVersion: 1})
	case name == "arrow.json" && isBytes:
		setLogical(e, &format.JsonType{})
	case name == "ENUM" && isBytes:
		setLogical(e, &format.EnumType{})
	case name == "BSON" && isBytes:
		setLogical(e, &format.BsonType{})
	case name == "GEOMETRY" && isBytes:
		setLogical(e, &format.GeometryType{CRS: get(CRSKey)})
	case name == "GEOGRAPHY" && isBytes:
		geography := &format.GeographyType{CRS: get(CRSKey)}
		_ = geography.Algorithm.FromString(get(EdgesKey)) // an absent one is the default
		setLogical(e, geography)
	}
}
