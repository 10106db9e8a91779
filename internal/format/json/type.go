package json

import (
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Type is Arrow's canonical extension type for strings that each hold one JSON
// value. Arrow's own package for it would link a second Parquet library.
var Type arrow.ExtensionType = &jsonType{arrow.ExtensionBase{Storage: arrow.BinaryTypes.String}}

const typeName = "arrow.json"

type jsonType struct{ arrow.ExtensionBase }

type jsonArray struct{ array.ExtensionArrayBase }

func (*jsonType) ArrayType() reflect.Type { return reflect.TypeFor[jsonArray]() }
func (*jsonType) ExtensionName() string   { return typeName }
func (*jsonType) Serialize() string       { return "" }
func (*jsonType) String() string          { return "json" }

func (*jsonType) Deserialize(storage arrow.DataType, _ string) (arrow.ExtensionType, error) {
	return &jsonType{arrow.ExtensionBase{Storage: storage}}, nil
}

func (t *jsonType) ExtensionEquals(other arrow.ExtensionType) bool {
	return other.ExtensionName() == typeName && arrow.TypeEqual(t.Storage, other.StorageType())
}

// holdsJSON recognises Type, also where a reader left it as a string with Arrow's metadata for it.
func holdsJSON(field arrow.Field) bool {
	if extension, ok := field.Type.(arrow.ExtensionType); ok {
		return extension.ExtensionName() == typeName
	}
	name, _ := field.Metadata.GetValue("ARROW:extension:name")
	return name == typeName
}
