package eval

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/eval/exact"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// spell writes values as output files do, and decimals without trailing zeros.
func spell(f *frame, n *Node, args []Values) (Values, error) {
	v, t := &args[0], n.Args[0].Type
	if t.Kind == Double {
		stored := arrow.PrimitiveTypes.Float64
		return textValues(f.a, value.Format(f.a, vector.Fixed(stored, v.floats, v.validity(f.a)), stored)), nil
	}
	if t.isMoment() || t.Kind == Duration && !t.Days {
		return spellTimes(f, n, v, t)
	}
	b := vector.NewTextBuilder(f.a, f.rows)
	for row := range f.rows {
		switch {
		case !v.Has(row):
			b.EndMissing()
			continue
		case t.Kind == Boolean:
			b.Data = strconv.AppendBool(b.Room(5), v.IsTrue(row))
		case t.Days:
			b.Data = strconv.AppendFloat(b.Room(exact.MaxLength), v.Float(row)/secondsPerDay, 'f', -1, 64)
		default:
			b.Data = v.number(row).Append(b.Room(exact.MaxLength))
		}
		b.End()
	}
	return textValues(f.a, b.Text), nil
}

func spellTimes(f *frame, n *Node, v *Values, t Type) (Values, error) {
	if t.Kind == Date {
		days := mem.Make[int32](f.a, f.rows)
		for row := range days {
			moment, _ := v.moment(row, false)
			if days[row] = int32(moment.Seconds / secondsPerDay); int64(days[row])*secondsPerDay != moment.Seconds && v.Has(row) {
				return Values{}, f.fail(n, row, "%s seconds from 1970 is not a date: cast it as timestamp", v.number(row))
			}
		}
		stored := arrow.FixedWidthTypes.Date32
		return textValues(f.a, value.Format(f.a, vector.Fixed(stored, days, v.validity(f.a)), stored)), nil
	}
	unit := arrow.Microsecond
	ticks, misfit := v.at(f.a, 6)
	if misfit >= 0 {
		unit = arrow.Nanosecond
		if ticks, misfit = v.at(f.a, nanoScale); misfit >= 0 {
			return Values{}, f.fail(n, misfit, "overflow: %s seconds cannot be written as a time", v.number(misfit))
		}
	}
	var stored arrow.DataType = &arrow.DurationType{Unit: unit}
	if t.Kind == Timestamp {
		stored = &arrow.TimestampType{Unit: unit, TimeZone: map[bool]string{true: "UTC"}[t.Zoned]}
	}
	return textValues(f.a, value.Format(f.a, vector.Fixed(stored, ticks, v.validity(f.a)), stored)), nil
}

// Field returns the column in which the values of a Measure are written. One that
// is Pending or Decimal is table.Inferred text, since only its rows can tell its scale.
func (n *Node) Field(name string) table.Field {
	var t arrow.DataType
	switch {
	case n.Type.Kind == Integer, n.Type.Days:
		t = arrow.PrimitiveTypes.Int64
	case n.Type.Kind == Double:
		t = arrow.PrimitiveTypes.Float64
	case n.Type.Kind == Duration:
		t = arrow.FixedWidthTypes.Duration_us
		for _, column := range columnsOf(n) {
			if scale, _ := column.Type.fixedScale(); scale == nanoScale {
				t = arrow.FixedWidthTypes.Duration_ns
			}
		}
	default:
		return table.TextField(name, table.Inferred)
	}
	return table.Field{Field: arrow.Field{Name: name, Type: t, Nullable: true}}
}

// Export returns values of n as a vector of text, or of the type that Field gave.
func Export(a *mem.Arena, n *Node, v Values, to arrow.DataType) (vector.Vector, error) {
	switch {
	case n.Type.Kind == Double && to.ID() == arrow.FLOAT64:
		return vector.Fixed(to, v.floats, v.validity(a)), nil
	case n.Type.Kind == Integer && to.ID() == arrow.INT64:
		return vector.Fixed(to, v.ints, v.validity(a)), nil
	case n.Type.isBytes():
		return v.text, nil
	}
	spelled, err := spell(&frame{a: a, rows: v.rows}, &Node{Args: []*Node{n}, place: n.place}, []Values{v})
	if err != nil {
		return nil, err
	}
	return value.Convert(a, spelled.text, arrow.BinaryTypes.String, to)
}
