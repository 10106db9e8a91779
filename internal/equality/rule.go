// Package equality decides when two keys are equal. A Rule turns the key
// column of each side into one canonical form, so that an index only ever
// compares words or bytes.
//
// The form is a type that holds every value the two sides have in common. A
// value outside it can equal nothing on the other side, so nothing is rounded.
package equality

import (
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// Options are the parts of a request that bear on equality.
type Options struct {
	// Strict refuses a pair of different types.
	Strict bool
	// Zone is where zoneless timestamps are, when they meet zoned ones.
	Zone      *time.Location
	Normalize Normalization
}

// An Operand is one side's key column.
type Operand struct {
	Table string
	Field table.Field
}

// A Rule compares a pair of key columns: two Present keys are equal exactly when their canonical forms are.
type Rule struct {
	Left, Right Reader
	// IsText says that the canonical form is bytes, not words.
	IsText bool
}

// NewRule returns the rule for a pair of columns, or a *fault.ColumnError if they cannot be compared.
func NewRule(left, right Operand, o Options) (Rule, error) {
	l, r := left.Field.Type, right.Field.Type
	var shared arrow.DataType
	switch {
	case value.Family(l) == value.Null:
		shared = sharedType(r, r)
	case value.Family(r) == value.Null:
		shared = sharedType(l, l)
	case o.Strict && !sameType(l, r):
		return Rule{}, mismatch(left, right, "--strict wants one type: drop it, or "+typeRemedy(left, right))
	case isRespelled(left.Field, r):
		return Rule{respelling(typeToRead(r)), newReader(right.Field, typeToRead(r), o), isBytes(typeToRead(r))}, nil
	case isRespelled(right.Field, l):
		return Rule{newReader(left.Field, typeToRead(l), o), respelling(typeToRead(l)), isBytes(typeToRead(l))}, nil
	case readsAs(left, r):
		shared = typeToRead(r)
	case readsAs(right, l):
		shared = typeToRead(l)
	case value.Family(l) != value.Family(r), value.Family(l) == value.Nested && !sameType(l, r):
		return Rule{}, mismatch(left, right, typeRemedy(left, right))
	case value.IsZoned(l) != value.IsZoned(r) && o.Zone == nil:
		return Rule{}, mismatch(left, right, "say where the zoneless times are with --timezone (such as --timezone UTC), or set a type with --type")
	default:
		shared = sharedType(l, r)
	}
	return Rule{newReader(left.Field, shared, o), newReader(right.Field, shared, o), isBytes(shared)}, nil
}

// readsAs reports whether text is untyped and is to be read as t.
func readsAs(text Operand, t arrow.DataType) bool {
	return text.Field.Typing != table.Typed && value.Family(t) != value.Text && value.Family(t) != value.Nested
}

// isRespelled reports that doubles which were written as text are to be read from it again, as t.
func isRespelled(field table.Field, t arrow.DataType) bool {
	id := value.Storage(t).ID()
	return field.FromText && field.Type.ID() == arrow.FLOAT64 && (arrow.IsDecimal(id) || id == arrow.FLOAT32)
}

func typeToRead(t arrow.DataType) arrow.DataType {
	if arrow.IsFloating(value.Storage(t).ID()) {
		return value.Storage(t) // 0.1 is the float32 that is written 0.1
	}
	return sharedType(t, t)
}

// sharedType returns a type that holds the values common to two types of one family.
func sharedType(l, r arrow.DataType) arrow.DataType {
	switch value.Family(l) {
	case value.Number:
		return sharedNumber(value.Storage(l), value.Storage(r))
	case value.Date, value.Time, value.Timestamp, value.Duration:
		coarser := value.Storage(l)
		if value.Tick(r) > value.Tick(l) {
			coarser = value.Storage(r)
		}
		if value.IsZoned(l) != value.IsZoned(r) {
			return &arrow.TimestampType{Unit: coarser.(*arrow.TimestampType).Unit, TimeZone: "UTC"}
		}
		return coarser
	case value.Boolean, value.Null:
		return arrow.FixedWidthTypes.Boolean
	}
	return l
}

func sharedNumber(l, r arrow.DataType) arrow.DataType {
	switch {
	case arrow.IsSignedInteger(l.ID()) || arrow.IsSignedInteger(r.ID()):
		return arrow.PrimitiveTypes.Int64
	case l.ID() == arrow.UINT64 || r.ID() == arrow.UINT64:
		return arrow.PrimitiveTypes.Uint64
	case arrow.IsInteger(l.ID()) || arrow.IsInteger(r.ID()):
		return arrow.PrimitiveTypes.Int64
	}
	first, firstIsDecimal := l.(arrow.DecimalType)
	second, secondIsDecimal := r.(arrow.DecimalType)
	switch {
	case firstIsDecimal && secondIsDecimal:
		return sharedDecimal(first, second)
	case firstIsDecimal:
		return sharedDecimal(first, first)
	case secondIsDecimal:
		return sharedDecimal(second, second)
	}
	return arrow.PrimitiveTypes.Float64
}

func sharedDecimal(l, r arrow.DecimalType) arrow.DataType {
	scale := min(l.GetScale(), r.GetScale())
	switch precision := min(l.GetPrecision()-l.GetScale(), r.GetPrecision()-r.GetScale()) + scale; {
	case precision <= 18:
		return &arrow.Decimal64Type{Precision: 18, Scale: scale}
	case precision <= 38:
		return &arrow.Decimal128Type{Precision: 38, Scale: scale}
	}
	return &arrow.Decimal256Type{Precision: 76, Scale: scale}
}

func isBytes(shared arrow.DataType) bool {
	switch value.Family(shared) {
	case value.Text, value.Binary, value.Nested:
		return true
	}
	return shared.ID() == arrow.DECIMAL128 || shared.ID() == arrow.DECIMAL256
}

// sameType ignores what only concerns storage: encodings, the layouts of
// strings and lists, nullability, and the zone in which instants are shown.
func sameType(l, r arrow.DataType) bool {
	if value.Describe(l) == value.Describe(r) {
		return true
	}
	return value.IsZoned(l) && value.IsZoned(r) && value.Tick(l) == value.Tick(r)
}
