// Package evaltest makes random tables and expressions, and evaluates them a
// pair of rows at a time with math/big, as an oracle for the engine.
//
// Every table has the same column names. Values are few, so ties are common,
// and no expression that is generated fails on them.
package evaltest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

// A Table holds its cells as text, in which an empty one is missing.
type Table struct {
	table.Description
	// Cells has a list for each row.
	Cells [][]string
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func typedField(name string, t arrow.DataType) table.Field {
	return table.Field{Field: arrow.Field{Name: name, Type: t, Nullable: true}}
}

type column struct {
	field table.Field
	cell  func() string
}

func randomColumns(r *rand.Rand) []column {
	small := func() string { return strconv.Itoa(r.IntN(13) - 4) }
	among := func(cells ...string) func() string { return func() string { return pick(r, cells...) } }
	either := func(usual, rare func() string) func() string {
		odds := pick(r, 2, 10, 1000)
		return func() string {
			if r.IntN(odds) == 0 {
				return rare()
			}
			return usual()
		}
	}
	tenths := func() string { return fmt.Sprintf("%.1f", float64(r.IntN(60)-20)/10) }
	times := func(step time.Duration, layout string) func() string {
		return func() string {
			return time.Date(1969, 12, 30, 0, 0, 0, 0, time.UTC).Add(time.Duration(r.IntN(4))*24*time.Hour + time.Duration(r.IntN(3))*step).Format(layout)
		}
	}
	const stamp = "2006-01-02 15:04:05.999999999"
	unit := pick(r, arrow.Second, arrow.Millisecond, arrow.Microsecond, arrow.Nanosecond)
	words := among("a", "b", "ab", "abc", "Ab", "bca", "é", "aé", " a", "a%", "abcdefghij", "abcdefghik", "1", "01")
	return []column{
		{typedField("i", arrow.PrimitiveTypes.Int64), small},
		{typedField("j", arrow.PrimitiveTypes.Int32), small},
		{typedField("big", arrow.PrimitiveTypes.Int64), either(small, among("9223372036854775807", "-9223372036854775808", "9007199254740993", "9007199254740992"))},
		{typedField("d", &arrow.Decimal128Type{Precision: 10, Scale: 2}), either(tenths, among("0.25", "-1.75"))},
		{typedField("w", value.NumberType), either(tenths, among("0.000000000000000001", "12345678901234567890.5"))},
		{typedField("f", arrow.PrimitiveTypes.Float64), either(tenths, among("NaN", "-0.0", "Inf", "-Inf", "9007199254740992", "0.30000000000000004", "1e19"))},
		{table.TextField("u", table.Inferred), either(small, either(tenths, among("007", "+1", "1e0", "2.50", ".125")))},
		{table.TextField("v", table.Inferred), either(tenths, among("0.30000000000000004", "9223372036854775807", "9223372036854775808", "9007199254740993", "1e-20", "-123.45678901234567"))},
		{typedField("s", arrow.BinaryTypes.String), words},
		{table.TextField("t", table.Inferred), words},
		{table.TextField("m", table.Inferred), among("1", "2.0", "2.5", "03", "NA")},
		{typedField("b", arrow.FixedWidthTypes.Boolean), among("true", "false")},
		{typedField("day", arrow.FixedWidthTypes.Date32), times(0, time.DateOnly)},
		{typedField("ts", &arrow.TimestampType{Unit: unit}), either(times(time.Hour, stamp), times(unit.Multiplier(), stamp))},
		{table.TextField("ut", table.Inferred), either(times(time.Hour, stamp), either(times(time.Nanosecond, stamp), among("9999-12-31 23:59:59")))},
	}
}

// RandomTable returns a table of numbers, texts and times of many types, typed and untyped.
func RandomTable(r *rand.Rand, name string, rows int) Table {
	t := Table{table.Description{Name: name}, make([][]string, rows)}
	for _, c := range randomColumns(r) {
		t.Schema.Fields = append(t.Schema.Fields, c.field)
		gaps := pick(r, 0, 0, 0, 10, 10, 10, 30, 100)
		for row, first := 0, true; row < rows; row++ {
			cell := c.cell()
			for first && cell == "NA" { // a column in which nothing reads is refused
				cell = c.cell()
			}
			if r.IntN(100) < gaps {
				cell = ""
			}
			first = first && cell == ""
			t.Cells[row] = append(t.Cells[row], cell)
		}
	}
	return t
}

// Sample returns the cells of a column that are not missing.
func (t Table) Sample(column int) (cells []string) {
	for _, row := range t.Cells {
		if row[column] != "" {
			cells = append(cells, row[column])
		}
	}
	return cells
}

// Batch returns some columns of the rows from from up to to.
func (t Table) Batch(a *mem.Arena, columns []table.Column, from, to int) table.Batch {
	batch := table.Batch{Rows: to - from, Locate: func(row int) table.Place {
		return table.Place{Name: t.Name, Line: int64(from + row + 2), IsLine: true}
	}}
	for _, column := range columns {
		b := vector.NewTextBuilder(a, to-from)
		for _, row := range t.Cells[from:to] {
			if row[column.Index] == "" {
				b.EndMissing()
			} else {
				b.Add([]byte(row[column.Index]))
			}
		}
		v, _ := value.Cast{From: arrow.BinaryTypes.String, To: column.As.Type}.Apply(a, b.Text)
		batch.Vectors = append(batch.Vectors, v)
	}
	return batch
}

// Row returns the values of a row by the names of their columns.
func (t Table) Row(row int) Row {
	values := Row{}
	for i, field := range t.Schema.Fields {
		if cell := t.Cells[row][i]; cell != "" {
			values[field.Name] = valueOf(field, cell)
		}
	}
	return values
}

func valueOf(field table.Field, cell string) Value {
	switch family := value.Family(field.Type); {
	case field.Typing != table.Typed:
		return Untyped(cell)
	case family == value.Text:
		return Text(cell)
	case family == value.Boolean:
		return Bool(cell == "true")
	case field.Type.ID() == arrow.FLOAT64:
		return readDouble(cell)
	}
	n, _ := readExact(cell)
	n.firm = arrow.IsDecimal(field.Type.ID())
	return n
}

func readDouble(cell string) Value {
	f, _ := strconv.ParseFloat(cell, 64)
	return Double(f)
}

func readExact(cell string) (Exact, bool) {
	for _, layout := range []string{time.DateOnly, time.DateTime} {
		if t, err := time.Parse(layout, cell); err == nil {
			return Exact{Rat: new(big.Rat).Add(big.NewRat(t.Unix(), 1), big.NewRat(int64(t.Nanosecond()), 1e9))}, true
		}
	}
	if n, ok := new(big.Rat).SetString(cell); ok {
		return Exact{Rat: n}, true
	}
	d, err := time.ParseDuration(cell)
	return Exact{Rat: big.NewRat(int64(d), 1e9)}, err == nil
}
