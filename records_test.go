package tenon_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/vector/vectortest"
)

func recordOfJSON(t *testing.T, allocator memory.Allocator, rows string, fields ...arrow.Field) arrow.RecordBatch {
	record, _, err := array.RecordFromJSON(allocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func recordCells(records []arrow.RecordBatch, column int) (cells []string) {
	for _, record := range records {
		cells = append(cells, vectortest.Cells(record.Column(column))...)
	}
	return cells
}

func TestEveryArrowTypePassesThroughAFullJoin(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, dataType := range vectortest.Types() {
		schema := arrow.NewSchema([]arrow.Field{{Name: "v", Type: dataType, Nullable: true}}, nil)
		var records []arrow.RecordBatch
		for _, rows := range []int{30, 0, 40} {
			records = append(records, array.NewRecordBatch(schema, []arrow.Array{vectortest.Random(random, dataType, rows)}, int64(rows)))
		}
		cells := recordCells(records, 0)
		keys := tenon.FromStructs([]struct{ Row int }{{70}, {99}, {1}, {70}})
		got, _, err := keys.Join(tenon.FromRecords(schema, records...), tenon.OnPair("Row", tenon.ID()), tenon.How(tenon.Full)).Records(t.Context())
		if err != nil {
			t.Fatal(dataType, err)
		}
		want := slices.Concat([]string{cells[69], vectortest.Missing, cells[0], cells[69]}, cells[1:69])
		if !slices.Equal(recordCells(got, 1), want) || !arrow.TypeEqual(got[0].Column(1).DataType(), dataType) {
			t.Errorf("%s came out as %q, want %q", dataType, recordCells(got, 1), want)
		}
	}
}

func TestResultsOwnWhatTheyShareWithInputs(t *testing.T) {
	long := strconv.Quote(strings.Repeat("long", 9))
	for _, how := range []tenon.Kind{tenon.Left, tenon.Inner} {
		allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
		input := recordOfJSON(t, allocator, `[`+strings.Repeat(`{"k":1,"d":"a","v":`+long+`,"l":[1]},`, 5)+`{"k":2}]`,
			arrow.Field{Name: "k", Type: arrow.PrimitiveTypes.Int64},
			arrow.Field{Name: "d", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, Nullable: true},
			arrow.Field{Name: "v", Type: arrow.BinaryTypes.StringView, Nullable: true},
			arrow.Field{Name: "l", Type: arrow.ListOf(arrow.PrimitiveTypes.Int8), Nullable: true})
		got, _, err := tenon.FromRecords(input.Schema(), input).Join(textTable("k,x\n1,2\n"), tenon.On("k"), tenon.How(how)).Records(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if input.Release(); allocator.CurrentAlloc() == 0 || recordCells(got, 2)[0] != long {
			t.Errorf("%v: the result does not hold the views' buffers", how)
		}
		for _, record := range got {
			record.Release()
		}
		allocator.AssertSize(t, 0)
		if _, _, err := tenon.FromRecords(input.Schema(), input).Records(t.Context()); !errors.Is(err, tenon.ErrRequest) {
			t.Errorf("a released record gave %v", err)
		}
	}
}

func TestAnEmptyResultHasItsSchema(t *testing.T) {
	got, _, err := textTable("k,a\n1,x\n").Join(textTable("k,b\n2,0.5\n"), tenon.On("k")).Records(t.Context())
	if err != nil || len(got) != 1 || got[0].NumRows() != 0 || got[0].ColumnName(2) != "b" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestARepeatedLargeCellIsSpreadOverRecords(t *testing.T) {
	type cell struct{ Text []string }
	large := tenon.FromStructs([]cell{{[]string{strings.Repeat("x", 1<<20)}}})
	rows, records := int64(0), 0
	_, err := tenon.FromStructs(make([]struct{ N int }, 100)).Join(large, tenon.How(tenon.Cross)).EachRecord(t.Context(), func(record arrow.RecordBatch) error {
		rows, records = rows+record.NumRows(), records+1
		return nil
	})
	if err != nil || rows != 100 || records < 2 {
		t.Errorf("%d rows in %d records, %v", rows, records, err)
	}
}

func TestARecordReaderIsReadOnce(t *testing.T) {
	record := recordOfJSON(t, memory.DefaultAllocator, `[{"k":1},{"k":2}]`, arrow.Field{Name: "k", Type: arrow.PrimitiveTypes.Int64})
	reader, err := array.NewRecordReader(record.Schema(), []arrow.RecordBatch{record, record})
	if err != nil {
		t.Fatal(err)
	}
	table := tenon.FromRecordReader(reader)
	if _, err := table.Schema(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got, _, err := table.Records(t.Context()); err != nil || len(recordCells(got, 0)) != 4 {
		t.Errorf("got %v, %v", got, err)
	}
	if _, _, err := table.Records(t.Context()); !errors.Is(err, tenon.ErrRequest) {
		t.Errorf("a second run gave %v", err)
	}
}

func TestAPanicInEachRecordReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "mine" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_, _ = textTable("a,b\n1,2\n").EachRecord(t.Context(), func(arrow.RecordBatch) error { panic("mine") })
}

func TestMergedCategoriesStayCategories(t *testing.T) {
	narrow := arrow.Field{Name: "k", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, Nullable: true}
	var sides [2]*tenon.Table
	for side := range sides {
		var rows []string
		for i := range 100 {
			rows = append(rows, `{"k":"`+strconv.Itoa(100*side+i)+`"}`)
		}
		record := recordOfJSON(t, memory.DefaultAllocator, "["+strings.Join(rows, ",")+"]", narrow)
		sides[side] = tenon.FromRecords(record.Schema(), record)
	}
	records, _, err := sides[0].Join(sides[1], tenon.On("k"), tenon.How(tenon.Full)).Records(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got := records[0].Schema().Field(0).Type
	if distinct := len(slices.Compact(recordCells(records, 0))); got.ID() != arrow.DICTIONARY || distinct != 200 {
		t.Errorf("got %d different keys of type %s, want 200 in a dictionary", distinct, got)
	}
}

func TestRecordTablesAreToldApart(t *testing.T) {
	with := func(column string) *tenon.Table {
		return tenon.FromRecords(arrow.NewSchema([]arrow.Field{{Name: column, Type: arrow.PrimitiveTypes.Int64}}, nil))
	}
	_, err := with("a").Join(with("b"), tenon.On("a")).Schema(t.Context())
	if err == nil || !strings.HasPrefix(err.Error(), `records #2 has no column "a"`) {
		t.Errorf("got %v, want an error that names the second table", err)
	}
}
