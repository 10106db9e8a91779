package value

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/tenon/tenon/internal/fault"
)

// NumberType is the type of a column declared as number: 20 digits before the point and 18 after it.
var NumberType arrow.DataType = &arrow.Decimal128Type{Precision: 38, Scale: 18}

var (
	zonelessType = &arrow.TimestampType{Unit: arrow.Microsecond}
	zonedType    = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
)

// A Spec is a type that the user declared for a column, with how its cells are spelled.
type Spec struct {
	source   string
	dataType arrow.DataType
	// epochScale is the power of ten that takes a count since 1970 to microseconds, or 0.
	epochScale int
	layout     layout
	marks      marks
	zone       *time.Location
}

// ParseSpec reads the right-hand side of --type: a name, and perhaps a colon and
// a spelling. Dates and timestamps take a strftime format, as in date:%d/%m/%Y;
// numbers take an example, as in number:1.234,5. Its errors are fault.ErrRequest.
func ParseSpec(s string) (Spec, error) {
	name, spelled, hasSpelling := strings.Cut(s, ":")
	spec, err := namedSpec(strings.ToLower(strings.TrimSpace(name)))
	spec.source = s
	if err == nil && hasSpelling {
		err = spec.setSpelling(spelled)
	}
	if err != nil {
		return Spec{}, fault.Request("type %q: %w", s, err)
	}
	return spec, nil
}

func namedSpec(name string) (Spec, error) {
	switch name {
	case "text":
		return Spec{dataType: arrow.BinaryTypes.String}, nil
	case "integer":
		return Spec{dataType: arrow.PrimitiveTypes.Int64}, nil
	case "number":
		return Spec{dataType: NumberType}, nil
	case "double":
		return Spec{dataType: arrow.PrimitiveTypes.Float64}, nil
	case "boolean":
		return Spec{dataType: arrow.FixedWidthTypes.Boolean}, nil
	case "date":
		return Spec{dataType: arrow.FixedWidthTypes.Date32}, nil
	case "timestamp":
		return Spec{dataType: zonelessType}, nil
	case "timestamptz":
		return Spec{dataType: zonedType}, nil
	case "duration":
		return Spec{dataType: arrow.FixedWidthTypes.Duration_us}, nil
	case "epoch_s":
		return Spec{dataType: zonedType, epochScale: 6}, nil
	case "epoch_ms":
		return Spec{dataType: zonedType, epochScale: 3}, nil
	}
	if strings.HasPrefix(name, "decimal") {
		return decimalSpec(name)
	}
	return Spec{}, errors.New("the types are text, integer, number, decimal(P,S), double, boolean, date, " +
		"timestamp, timestamptz, duration, epoch_s and epoch_ms")
}

func decimalSpec(name string) (Spec, error) {
	var precision, scale int32
	_, err := fmt.Sscanf(name+"\n", "decimal(%d,%d)\n", &precision, &scale)
	switch {
	case err != nil || precision < 1 || precision > decimal256.MaxPrecision || scale < 0 || scale > precision:
		return Spec{}, errors.New("write decimal(P,S) for P digits in all, at most 76, with S of them after the point")
	case precision > decimal128.MaxPrecision:
		return Spec{dataType: &arrow.Decimal256Type{Precision: precision, Scale: scale}}, nil
	}
	return Spec{dataType: &arrow.Decimal128Type{Precision: precision, Scale: scale}}, nil
}

func (s *Spec) setSpelling(spelled string) (err error) {
	switch family := Family(s.dataType); {
	case family == Number:
		s.marks, err = parseMarks(spelled, s.dataType.ID() == arrow.INT64)
	case family == Date || family == Timestamp && s.epochScale == 0:
		s.layout, err = parseLayout(spelled)
		if family == Timestamp && s.layout.has('z') {
			s.dataType = zonedType
		}
	default:
		err = errors.New("only numbers, dates and timestamps take a format")
	}
	return err
}

// In returns the Spec for a request that has a time zone, or s if zone is nil.
// Timestamps are then instants, and cells with no zone of their own are in that one.
// Otherwise timestamp is zoneless, and a cell with a zone gives its time in UTC.
func (s Spec) In(zone *time.Location) Spec {
	if zone != nil && Family(s.dataType) == Timestamp {
		s.dataType, s.zone = zonedType, zone
	}
	return s
}

// Type returns the type that Read gives.
func (s Spec) Type() arrow.DataType { return s.dataType }

func (s Spec) String() string { return s.source }

// explain completes a sentence that starts with a cell that failed.
func (s Spec) explain(verdict Verdict) string {
	name, _, _ := strings.Cut(s.source, ":")
	switch family := Family(s.dataType); {
	case verdict == Inexact && s.dataType == NumberType:
		return "has over 20 digits before the point or 18 after it: declare decimal(P,S) or double"
	case verdict == Inexact:
		return "would not keep its value as " + Describe(s.dataType)
	case verdict == Ambiguous && family == Number:
		return fmt.Sprintf("could be read two ways: declare %[1]s:1,234.5 or %[1]s:1.234,5", name)
	case verdict == Ambiguous && family == Duration:
		return "has no one length"
	case verdict == Ambiguous:
		clock := map[Kind]string{Timestamp: " %H:%M:%S"}[family]
		return fmt.Sprintf("could be read two ways: declare '%[1]s:%%d/%%m/%%Y%[2]s' or '%[1]s:%%m/%%d/%%Y%[2]s'", name, clock)
	case name == s.source && (family == Date || family == Timestamp):
		return fmt.Sprintf("does not read as %[1]s (if it stands for a missing value, name it with --null; if it is not written as 2024-12-31, give its format, as in %[1]s:%%Y%%m%%d)", name)
	}
	return fmt.Sprintf("does not read as %s (if it stands for a missing value, name it with --null)", s.source)
}

// zoneOrUTC returns the zone of the cells that name none.
func (s Spec) zoneOrUTC() *time.Location { return cmp.Or(s.zone, time.UTC) }
