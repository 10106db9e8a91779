package ipc

import (
	"bytes"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	arrowipc "github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/tenon/tenon/internal/value"
)

// A field is a column, or a part of one, as batches store it.
type field struct {
	dataType arrow.DataType
	// storage is dataType without any extension.
	storage  arrow.DataType
	children []*field
	// values describes the dictionary of this id, if the field has one.
	values *field
	id     int64
}

func readSchema(stored flat) (*arrow.Schema, []*field, error) {
	if stored.int16(schemaEndianness) != 0 {
		return nil, nil, errors.New("it is big-endian: save it again on a little-endian machine")
	}
	budget := schemaBudget(64 * len(stored.Bytes))
	budget.spendOnPairs(stored, schemaMetadata)
	budget.spendOnFields(stored.tables(schemaFields), 0)
	b := flatbuffers.NewBuilder(len(stored.Bytes) + 64)
	reader, err := arrowipc.NewReader(bytes.NewReader(framed(b, kindSchema, embed(b, stored), 0)))
	if err != nil {
		return nil, nil, err
	}
	defer reader.Release()
	if reader.Schema().NumFields() == 0 {
		return nil, nil, errors.New("it has no columns")
	}
	fields, metadata := reader.Schema().Fields(), reader.Schema().Metadata()
	for i := range fields {
		fields[i] = value.TypingUUIDs(fields[i])
	}
	return arrow.NewSchema(fields, &metadata), fieldsOf(fields, stored.tables(schemaFields)), nil
}

// A schemaBudget bounds what Arrow's library will allocate for a schema, whose
// tables may claim any length, or point to one another many times over.
type schemaBudget int

func (b *schemaBudget) spend(on flat, slot, size int) {
	const overhead = 64
	items, _ := on.vector(slot, size)
	if *b -= schemaBudget(overhead + len(items)); *b < 0 {
		panic("its schema is damaged")
	}
}

func (b *schemaBudget) spendOnPairs(on flat, slot int) {
	for _, pair := range on.tables(slot) {
		b.spend(pair, pairKey, 1)
		b.spend(pair, pairValue, 1)
	}
}

func (b *schemaBudget) spendOnFields(fields []flat, depth int) {
	const deepest = 64
	if depth > deepest {
		panic("its columns are nested over 64 deep")
	}
	for _, f := range fields {
		b.spend(f, fieldName, 1)
		b.spendOnPairs(f, fieldMetadata)
		if f.byte(fieldKind) == typeUnion {
			b.spend(f.table(fieldType), unionCodes, 4)
		}
		b.spendOnFields(f.tables(fieldChildren), depth+1)
	}
}

func fieldsOf(described []arrow.Field, stored []flat) []*field {
	fields := make([]*field, len(described))
	for i := range fields {
		fields[i] = fieldOf(described[i].Type, stored[i])
	}
	return fields
}

func fieldOf(t arrow.DataType, stored flat) *field {
	f := &field{dataType: t, storage: t}
	if extension, ok := t.(arrow.ExtensionType); ok {
		f.storage = extension.StorageType()
	}
	switch storage := f.storage.(type) {
	case *arrow.DictionaryType:
		f.id, f.values = stored.table(fieldEncoding).int64(encodingID), fieldOf(storage.ValueType, stored)
	case arrow.NestedType:
		f.children = fieldsOf(storage.Fields(), stored.tables(fieldChildren))
	}
	return f
}

// dictionaries adds the dictionaries that f needs, by id.
func (f *field) dictionaries(found map[int64]*field) {
	if f.values != nil {
		found[f.id] = f.values
		f.values.dictionaries(found)
	}
	for _, child := range f.children {
		child.dictionaries(found)
	}
}

// buffers returns whether batches store a validity bitmap for f, and how many
// other buffers, apart from those that views point to.
func (f *field) buffers() (hasValidity bool, others int) {
	switch f.storage.ID() {
	case arrow.NULL, arrow.RUN_END_ENCODED:
		return false, 0
	case arrow.SPARSE_UNION:
		return false, 1
	case arrow.DENSE_UNION:
		return false, 2
	case arrow.STRUCT, arrow.FIXED_SIZE_LIST:
		return true, 0
	case arrow.STRING, arrow.BINARY, arrow.LARGE_STRING, arrow.LARGE_BINARY, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		return true, 2
	}
	return true, 1
}

func (f *field) isView() bool {
	return f.storage.ID() == arrow.STRING_VIEW || f.storage.ID() == arrow.BINARY_VIEW
}
