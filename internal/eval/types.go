package eval

import (
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/spatial"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// A Kind is a type without its details.
type Kind uint8

// The kinds.
const (
	// Null has no values: the literal, or a column with nothing in it.
	Null Kind = iota
	// Pending is a number or a time, and only the rows can tell which.
	Pending
	Boolean
	// Integer is an int64: a result out of its range is an error, but see WidenPairs.
	Integer
	Decimal
	Double
	Date
	Timestamp
	// Duration also stands for times of day.
	Duration
	Text
	Binary
	Nested
)

// An origin says how firmly a value has its type. Of several, the greatest prevails.
type origin uint8

const (
	literal origin = iota
	typed
	untyped
)

// A Type describes the values of a Node.
type Type struct {
	Kind Kind
	// Zoned says that timestamps are instants.
	Zoned bool
	// Days says that a duration lies between two dates, and so also serves as a number of days.
	Days bool
	// Metric is set for a Binary that holds geometries as package spatial takes them.
	Metric spatial.Metric

	// origin matters to Text, and to a Decimal that meets a double.
	origin origin
	// stored is the Arrow type of values that come straight from a typed column.
	stored arrow.DataType
	// fromText doubles stand for the decimals that they were read from.
	fromText bool
	// lenient values may be unequal.
	lenient bool
	// crs is the coordinate system of points that were made from numbers.
	crs *geo.CRS
}

func typeOfField(field table.Field) Type {
	if field.Typing != table.Typed {
		return Type{Kind: Text, origin: untyped}
	}
	t := Type{Zoned: value.IsZoned(field.Type), origin: typed, stored: field.Type, fromText: field.FromText}
	switch id := value.Storage(field.Type).ID(); {
	case arrow.IsFloating(id):
		t.Kind = Double
	case arrow.IsInteger(id) && id != arrow.UINT64:
		t.Kind = Integer
	default:
		t.Kind = [...]Kind{
			value.Text: Text, value.Binary: Binary, value.Number: Decimal, value.Boolean: Boolean, value.Date: Date,
			value.Time: Duration, value.Timestamp: Timestamp, value.Duration: Duration, value.Nested: Nested, value.Null: Null,
		}[value.Family(field.Type)]
	}
	return t
}

// computed returns the type of a value that is made from values of t.
func (t Type) computed() Type {
	return Type{Kind: t.Kind, Zoned: t.Zoned, Days: t.Days, origin: t.origin}
}

// IsNumber reports whether t is an Integer, a Decimal or a Double.
func (t Type) IsNumber() bool { return Integer <= t.Kind && t.Kind <= Double }

// IsExact reports whether t is a number or a time whose arithmetic never rounds.
func (t Type) IsExact() bool { return Integer <= t.Kind && t.Kind <= Duration && t.Kind != Double }

// IsSingle reports whether t is a column of 32-bit floats, to which a number written as text is rounded when they meet.
func (t Type) IsSingle() bool {
	return t.stored != nil && value.Storage(t.stored).ID() == arrow.FLOAT32
}

// IsLenient reports whether a value may be text that did not read as t, and equals nothing.
func (t Type) IsLenient() bool { return t.lenient }

func (t Type) isMoment() bool { return t.Kind == Date || t.Kind == Timestamp }

func (t Type) isBytes() bool { return t.Kind >= Text }

func (t Type) isUnknown() bool { return t.Kind <= Pending }

// isUntyped reports whether t is text that takes the type of what it meets.
func (t Type) isUntyped() bool { return t.Kind == Text && t.origin != typed }

// fixedScale returns a scale at which every value of t is an int64, if one is known.
func (t Type) fixedScale() (scale int, ok bool) {
	switch {
	case t.Kind == Boolean, t.Kind == Integer, t.Kind == Null:
		return 0, true
	case t.stored == nil, !t.IsExact():
		return 0, false
	case t.Kind == Decimal:
		decimal, ok := value.Storage(t.stored).(arrow.DecimalType)
		if !ok {
			return 0, false
		}
		scale = int(decimal.GetScale())
		return scale, decimal.GetPrecision() <= maxScale && 0 <= scale && scale <= maxScale
	}
	for tick := value.Tick(t.stored); tick < time.Second; tick *= 10 {
		scale++
	}
	return scale, true
}

func (t Type) String() string {
	switch {
	case t.stored != nil:
		return value.Describe(t.stored)
	case t.Kind == Timestamp && t.Zoned:
		return "timestamp with a zone"
	}
	return [...]string{
		"null", "number or time", "boolean", "integer", "number", "double", "date", "timestamp", "interval", "text", "binary", "nested",
	}[t.Kind]
}

// noun names a value of t in a sentence.
func (t Type) noun() string {
	switch t = t.computed(); {
	case t.isBytes():
		return t.String()
	case t.Kind == Integer, t.Kind == Duration:
		return "an " + t.String()
	}
	return "a " + t.String()
}

// flagName returns what --type calls t.
func (t Type) flagName() string {
	switch t.Kind {
	case Boolean, Integer, Double, Date, Text:
		return Type{Kind: t.Kind}.String()
	case Timestamp:
		return "timestamp"
	case Duration:
		return "duration"
	}
	return "number"
}
