package schema

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// Other programs fail on some types in a stored Arrow schema: Polars on intervals, and
// pyarrow on a fixed-size list if one is missing. Such a column is stated with the types
// that are in the file, and its true field is kept in its metadata under trueFieldKey.
const trueFieldKey = "tenon:field"

// disguise returns a column's field as others can read it. hasGaps says that a fixed-size list in it is missing.
func disguise(field arrow.Field, hasGaps bool) (arrow.Field, error) {
	plain, changed := plainField(field, hasGaps)
	if !changed {
		return field, nil
	}
	encoded, err := encodeSchema(arrow.NewSchema([]arrow.Field{field}, nil))
	plain.Metadata = arrow.NewMetadata(append(slices.Clip(plain.Metadata.Keys()), trueFieldKey), append(slices.Clip(plain.Metadata.Values()), encoded))
	return plain, err
}

// unmask undoes disguise.
func unmask(field arrow.Field) (arrow.Field, error) {
	encoded, ok := field.Metadata.GetValue(trueFieldKey)
	if !ok {
		return field, nil
	}
	s, err := decodeSchema(encoded)
	if err != nil || s.NumFields() != 1 {
		return field, err
	}
	return s.Field(0), nil
}

func plainField(field arrow.Field, hasGaps bool) (_ arrow.Field, changed bool) {
	inner := func(child arrow.Field) arrow.Field {
		child, childChanged := plainField(child, hasGaps)
		changed = changed || childChanged
		return child
	}
	plain := arrow.Field{Name: field.Name, Nullable: field.Nullable}
	switch shape := shapeOf(field.Type).(type) {
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		e, _ := leafElement(shape)
		plain.Type, changed = physicalType(&e), true
	case *arrow.StructType:
		children := shape.Fields()
		for i, child := range children {
			children[i] = inner(child)
		}
		plain.Type = arrow.StructOf(children...)
	case *arrow.MapType:
		plain.Type = arrow.MapOfFields(inner(shape.KeyField()), inner(shape.ItemField()))
	case arrow.ListLikeType:
		changed = hasGaps && shape.ID() == arrow.FIXED_SIZE_LIST
		plain.Type = arrow.ListOfField(inner(shape.ElemField()))
	}
	if !changed {
		return field, false
	}
	return plain, true
}
