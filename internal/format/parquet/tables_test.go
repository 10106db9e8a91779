package parquet_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/parquet"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

func nullable(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

func listOf(t arrow.DataType) arrow.DataType { return arrow.ListOfField(nullable("element", t)) }

var (
	int64s = arrow.PrimitiveTypes.Int64
	texts  = arrow.BinaryTypes.String
	// commonTypes are those that pqarrow writes and reads back as they were.
	commonTypes = []arrow.DataType{
		arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Int32,
		arrow.PrimitiveTypes.Uint32, int64s, arrow.PrimitiveTypes.Uint64, arrow.FixedWidthTypes.Float16,
		arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, texts, arrow.BinaryTypes.Binary, arrow.BinaryTypes.LargeString,
		&arrow.FixedSizeBinaryType{ByteWidth: 3}, arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Time64us,
		&arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "Asia/Tokyo"}, &arrow.TimestampType{Unit: arrow.Millisecond},
		&arrow.Decimal128Type{Precision: 9, Scale: 2}, &arrow.Decimal128Type{Precision: 15, Scale: 2},
		&arrow.Decimal128Type{Precision: 30, Scale: 4}, &arrow.Decimal256Type{Precision: 50},
		listOf(int64s), listOf(listOf(texts)), arrow.MapOf(texts, int64s),
		arrow.StructOf(nullable("a", texts), arrow.Field{Name: "b", Type: int64s}),
		listOf(arrow.StructOf(nullable("a", listOf(arrow.FixedWidthTypes.Boolean)), nullable("b", texts))),
	}
	rareTypes = []arrow.DataType{
		arrow.Null, arrow.BinaryTypes.StringView, arrow.FixedWidthTypes.Date64, arrow.FixedWidthTypes.Time32s,
		arrow.FixedWidthTypes.Timestamp_s, arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.MonthDayNanoInterval,
		&arrow.Decimal32Type{Precision: 9, Scale: 1}, &arrow.Decimal64Type{Precision: 18, Scale: 3},
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: texts, Ordered: true},
		listOf(&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: int64s}),
		arrow.LargeListOf(texts), arrow.ListViewOf(int64s), arrow.FixedSizeListOf(2, int64s), arrow.ListOf(arrow.Null),
	}
)

// A generator makes values that are few or many, in runs or not, and null never, sometimes or always.
type generator struct {
	*rand.Rand
	distinct   int64
	runs, gaps float64
	last       int64
}

func (g *generator) number() int64 {
	if g.Float64() >= g.runs {
		g.last = g.Int64N(g.distinct) - g.distinct/3
	}
	return g.last
}

func (g *generator) add(b array.Builder, nullable bool) {
	if nullable && g.Float64() < g.gaps || b.Type().ID() == arrow.NULL {
		b.AppendNull()
		return
	}
	n := g.number()
	text := strings.Repeat(fmt.Sprint(n), int(n&3))
	switch b := b.(type) {
	case *array.MapBuilder:
		b.Append(true)
		for range g.IntN(3) {
			g.add(b.KeyBuilder(), false)
			g.add(b.ItemBuilder(), true)
		}
	case *array.FixedSizeListBuilder:
		b.Append(true)
		g.add(b.ValueBuilder(), true)
		g.add(b.ValueBuilder(), true)
	case array.VarLenListLikeBuilder:
		size := g.IntN(4)
		b.AppendWithSize(true, size)
		for range size {
			g.add(b.ValueBuilder(), true)
		}
	case *array.StructBuilder:
		b.Append(true)
		for i, field := range b.Type().(*arrow.StructType).Fields() {
			g.add(b.FieldBuilder(i), field.Nullable)
		}
	case *array.BinaryDictionaryBuilder:
		_ = b.AppendString(fmt.Sprint(n % 50))
	case *array.Int64DictionaryBuilder:
		_ = b.Append(n)
	case interface{ AppendString(string) }:
		b.AppendString(text)
	default:
		addNumber(b, n)
	}
}

func offer[T any](b array.Builder, value T) {
	if b, ok := b.(interface{ Append(T) }); ok {
		b.Append(value)
	}
}

// addNumber offers n in every form, of which b takes one.
func addNumber(b array.Builder, n int64) {
	offer(b, n&1 == 0)
	offer(b, int8(n))
	offer(b, uint16(n))
	offer(b, int32(n))
	offer(b, uint32(n))
	offer(b, n)
	offer(b, uint64(n))
	offer(b, float16.New(float32(n%1000)))
	offer(b, float32(n)/4)
	offer(b, float64(n)/4)
	offer(b, []byte{byte(n), byte(n >> 8), byte(n >> 16)})
	offer(b, arrow.Date32(n%1e5))
	offer(b, arrow.Date64(n%1e5*86_400_000))
	offer(b, arrow.Time32(n&0xffff))
	offer(b, arrow.Time64(n&0xffffffff))
	offer(b, arrow.Timestamp(n%1e10))
	offer(b, arrow.Duration(n))
	offer(b, arrow.MonthDayNanoInterval{Months: int32(n), Days: 3, Nanoseconds: n})
	offer(b, decimal.Decimal32(n%1e9))
	offer(b, decimal.Decimal64(n%1e18))
	if t, ok := b.Type().(arrow.DecimalType); ok && t.GetPrecision() < 19 {
		n %= int64(math.Pow10(int(t.GetPrecision())))
	}
	offer(b, decimal128.FromI64(n))
	offer(b, decimal256.FromI64(n))
}

func randomRecord(random *rand.Rand, types []arrow.DataType, rows int) arrow.RecordBatch {
	var fields []arrow.Field
	var columns []arrow.Array
	for i, t := range types {
		g := generator{Rand: random, distinct: pick[int64](random, 1, 7, 300, 1<<20, math.MaxInt64), runs: pick(random, 0, 0, 0.98), gaps: pick(random, 0, 0, 0.01, 0.4, 1)}
		field := arrow.Field{Name: fmt.Sprint("c", i), Type: t, Nullable: random.IntN(4) > 0 || t.ID() == arrow.NULL}
		b := array.NewBuilder(memory.DefaultAllocator, t)
		for range rows {
			g.add(b, field.Nullable)
		}
		fields, columns = append(fields, field), append(columns, b.NewArray())
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(rows))
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// cells is a table with each value spelled out, by column.
type cells [][]string

func (c *cells) add(columns []arrow.Array) {
	if *c == nil {
		*c = make(cells, len(columns))
	}
	for i, column := range columns {
		for row := range column.Len() {
			(*c)[i] = append((*c)[i], fmt.Sprintf("%t %s", column.IsNull(row) || column.DataType().ID() == arrow.NULL, column.ValueStr(row)))
		}
	}
}

func cellsOf(record arrow.RecordBatch) (c cells) {
	c.add(record.Columns())
	return c
}

func (c cells) mustEqual(t *testing.T, want cells, schema *arrow.Schema) {
	t.Helper()
	for i, field := range schema.Fields() {
		var got []string
		if c != nil {
			got = c[i]
		}
		if len(got) != len(want[i]) {
			t.Fatalf("%s has %d rows, want %d", field, len(got), len(want[i]))
		}
		for row := range got {
			if got[row] != want[i][row] {
				t.Fatalf("%s, row %d: got %q, want %q", field, row, got[row], want[i][row])
			}
		}
	}
}

func settings(batchRows int) flow.Settings {
	return flow.Settings{Threads: 3, Switches: flow.Switches{BatchRows: batchRows}}
}

func open(file []byte) (format.Reader, error) {
	ctx := context.Background()
	return parquet.Format.Open(ctx, input.FromReader(ctx, "test.parquet", bytes.NewReader(file), ""), format.ReadOptions{})
}

// A source hands the writer whatever batches its scan makes.
type source struct {
	schema *arrow.Schema
	scan   func(run *flow.Run, consume table.Consumer) error
}

func (s source) Describe() table.Description {
	return table.Description{Schema: table.FromArrow(s.schema)}
}
func (source) Notes() table.Notes                            { return table.Notes{} }
func (source) Survey(*flow.Run, []int) ([]value.Fits, error) { return nil, nil }
func (s source) Scan(run *flow.Run, _ table.Scan, consume table.Consumer) error {
	return s.scan(run, consume)
}

func fileSource(reader format.Reader, prune *table.Prune) source {
	schema := reader.Describe().Schema.Arrow()
	request := format.Request{Prune: prune}
	for i := range schema.NumFields() {
		request.Columns = append(request.Columns, i)
	}
	return source{schema, func(run *flow.Run, consume table.Consumer) error {
		return reader.Read(run, request, func(w *flow.Worker, rows format.Rows) (err error) {
			batch := table.Batch{Rows: rows.Count, Vectors: make([]vector.Vector, schema.NumFields()), Locate: rows.Locate}
			for i := 0; i < len(batch.Vectors) && err == nil; i++ {
				batch.Vectors[i], err = rows.Column(i)
			}
			if err != nil {
				return err
			}
			return consume(w, batch)
		})
	}}
}

// takenSource has a task for each list of batches, and a batch for each list of the record's rows.
func takenSource(record arrow.RecordBatch, tasks [][][]uint32) source {
	return source{record.Schema(), func(run *flow.Run, consume table.Consumer) error {
		return run.Ranges(len(tasks), 1, func(w *flow.Worker, task, _ int) (err error) {
			for i := 0; i < len(tasks[task]) && err == nil; i++ {
				rows := vector.Selection{Rows: tasks[task][i], Padded: true}
				batch := table.Batch{Rows: rows.Len(), More: i+1 < len(tasks[task])}
				for _, column := range record.Columns() {
					batch.Vectors = append(batch.Vectors, vector.Taken{From: vector.Array{Array: column}, Selection: rows})
				}
				err = consume(w, batch)
			}
			return err
		})
	}}
}

func recordSource(record arrow.RecordBatch, batchRows int) source {
	return source{record.Schema(), func(run *flow.Run, consume table.Consumer) error {
		return run.Ranges(int(record.NumRows()), batchRows, func(w *flow.Worker, from, to int) error {
			batch := table.Batch{Rows: to - from}
			for _, column := range record.NewSlice(int64(from), int64(to)).Columns() {
				batch.Vectors = append(batch.Vectors, vector.Array{Array: column})
			}
			return consume(w, batch)
		})
	}}
}

func (s source) write(batchRows int) ([]byte, error) {
	var file bytes.Buffer
	err := flow.Do(context.Background(), settings(batchRows), func(run *flow.Run) error {
		return parquet.Format.Write(run, &file, s, format.WriteOptions{})
	})
	return file.Bytes(), err
}

// visit shows each batch, in order, as arrays.
func (s source) visit(batchRows int, see func([]arrow.Array)) error {
	return flow.Do(context.Background(), settings(batchRows), func(run *flow.Run) error {
		return s.scan(run, func(w *flow.Worker, batch table.Batch) error {
			a := mem.NewArena(run.Pool)
			forced, err := vector.ForceAll(a, batch.Vectors)
			if err != nil {
				return err
			}
			columns := make([]arrow.Array, len(forced))
			for i, v := range forced {
				columns[i] = vector.ToArrow(a, v, s.schema.Field(i).Type)
			}
			return w.InTurn(batch.More, func() error { see(columns); return nil })
		})
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(t *testing.T, file []byte, batchRows int) (c cells) {
	t.Helper()
	if err := fileSource(must(open(file)), nil).visit(batchRows, c.add); err != nil {
		t.Fatalf("%v %+v", err, stackOf(err))
	}
	return c
}

func stackOf(err error) string {
	var panicked *flow.PanicError
	if errors.As(err, &panicked) {
		return panicked.Stack
	}
	return ""
}
