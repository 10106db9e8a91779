package value

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

// These types are strings that each hold one JSON value.
var (
	// JSON is Arrow's canonical extension type, whose own package would link a
	// second Parquet library. Text cast to it is taken to be JSON already.
	JSON arrow.ExtensionType = &jsonType{arrow.ExtensionBase{Storage: arrow.BinaryTypes.String}, jsonName}
	// Tokens is for values on their way to JSON output. Anything cast to it is written as JSON.
	Tokens arrow.ExtensionType = &jsonType{arrow.ExtensionBase{Storage: arrow.BinaryTypes.String}, "tenon.tokens"}
)

const jsonName = "arrow.json"

type jsonType struct {
	arrow.ExtensionBase
	name string
}

type jsonArray struct{ array.ExtensionArrayBase }

func (*jsonType) ArrayType() reflect.Type { return reflect.TypeFor[jsonArray]() }
func (t *jsonType) ExtensionName() string { return t.name }
func (*jsonType) Serialize() string       { return "" }
func (*jsonType) String() string          { return "json" }

func (t *jsonType) Deserialize(storage arrow.DataType, _ string) (arrow.ExtensionType, error) {
	return &jsonType{arrow.ExtensionBase{Storage: storage}, t.name}, nil
}

func (t *jsonType) ExtensionEquals(other arrow.ExtensionType) bool {
	return other.ExtensionName() == t.name && arrow.TypeEqual(t.Storage, other.StorageType())
}

// HoldsJSON recognises JSON and Tokens, also where a reader left a string with Arrow's metadata for JSON.
func HoldsJSON(field arrow.Field) bool {
	if extension, ok := field.Type.(arrow.ExtensionType); ok {
		return extension.ExtensionName() == jsonName || extension == Tokens
	}
	name, _ := field.Metadata.GetValue(ExtensionKey)
	return name == jsonName
}

// Written is an array with the JSON that each value was read from, in bytes that end in null.
type Written struct {
	arrow.Array
	Tokens vector.Text
}

// TokensOf returns the JSON of a forced vector that is, or picks from, a Written.
func TokensOf(a *mem.Arena, v vector.Vector) (vector.Text, bool) {
	switch v := v.(type) {
	case vector.Taken:
		if tokens, ok := TokensOf(a, v.From); ok {
			return vector.ToText(a, vector.Take(a, tokens, v.Selection)), true
		}
	case vector.Array:
		if written, ok := v.Array.(*Written); ok {
			return written.Tokens, true
		}
	}
	return vector.Text{}, false
}

// toTokens writes values as JSON, and leaves missing ones missing.
func toTokens(a *mem.Arena, v vector.Vector, t arrow.DataType) vector.Text {
	if tokens, ok := TokensOf(a, v); ok {
		return tokens
	}
	tokens := FormatJSON(a, v, t)
	for row, span := range tokens.Spans {
		if span == tokens.Blank {
			tokens.Spans[row] = kernel.Missing
		}
	}
	tokens.Blank = kernel.Missing
	return tokens
}

// withTokens casts nested data to a type that differs only in having Tokens for some of its leaves.
func withTokens(a *mem.Arena, data arrow.ArrayData, to arrow.DataType) arrow.ArrayData {
	switch {
	case arrow.TypeEqual(data.DataType(), to):
		return data
	case to == Tokens:
		return vector.ToArrow(a, toTokens(a, vector.Array{Array: array.MakeFromData(data)}, data.DataType()), to).Data()
	}
	children := slices.Clone(data.Children())
	for i, field := range to.(arrow.NestedType).Fields() {
		children[i] = withTokens(a, children[i], field.Type)
	}
	return array.NewData(to, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

func hasTokens(t arrow.DataType) bool {
	nested, ok := t.(arrow.NestedType)
	return t == Tokens || ok && slices.ContainsFunc(nested.Fields(), func(field arrow.Field) bool { return hasTokens(field.Type) })
}

// embed puts cells that claim to be JSON on one line, and makes a string of any that is not.
func embed(a *mem.Arena, cells vector.Text) vector.Text {
	return bare(a, vector.Respell(a, cells, 1, func(dst, cell []byte) []byte {
		if !isJSON(cell) {
			return appendQuoted(mem.Extend(a, dst, quotedSize(cell)), cell)
		}
		for _, c := range cell {
			if c != '\n' && c != '\r' {
				dst = append(dst, c)
			}
		}
		return dst
	}), false)
}

// isJSON admits NaN and the infinities, which Python writes.
func isJSON(cell []byte) bool {
	number := []byte("0")
	return json.Valid(cell) || json.Valid(bytes.ReplaceAll(bytes.ReplaceAll(cell, []byte("NaN"), number), []byte("Infinity"), number))
}
