package value

import (
	"cmp"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

const uuidName = "arrow.uuid"

// uuidType is Arrow's canonical extension type, for programs that have not linked its package.
type uuidType struct{ arrow.ExtensionBase }

type uuidArray struct{ array.ExtensionArrayBase }

func (*uuidType) ArrayType() reflect.Type { return reflect.TypeFor[uuidArray]() }
func (*uuidType) ExtensionName() string   { return uuidName }
func (*uuidType) Serialize() string       { return "" }
func (*uuidType) String() string          { return "uuid" }

func (t *uuidType) Deserialize(arrow.DataType, string) (arrow.ExtensionType, error) { return t, nil }
func (*uuidType) ExtensionEquals(other arrow.ExtensionType) bool {
	return other.ExtensionName() == uuidName
}

// TypingUUIDs gives a field the type that its metadata names, if that is UUID, so that it is read and written as one in text.
func TypingUUIDs(field arrow.Field) arrow.Field {
	storage := &arrow.FixedSizeBinaryType{ByteWidth: 16}
	if name, _ := field.Metadata.GetValue(ExtensionKey); name != uuidName || !arrow.TypeEqual(field.Type, storage) {
		return field
	}
	field.Type = cmp.Or[arrow.ExtensionType](arrow.GetExtensionType(uuidName), &uuidType{arrow.ExtensionBase{Storage: storage}})
	field.Metadata = WithMetadata(WithMetadata(field.Metadata, ExtensionKey, ""), ExtensionDataKey, "")
	return field
}

func isUUID(t arrow.DataType) bool {
	for ; t != nil; t = unwrap(t) {
		if extension, ok := t.(arrow.ExtensionType); ok && extension.ExtensionName() == uuidName {
			return true
		}
	}
	return false
}
