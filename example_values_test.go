package tenon_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon"
)

// Check a program's invoices against a bank statement.
func ExampleToStructs() {
	type Invoice struct {
		Number   int
		Customer string
	}
	invoices := []Invoice{{1001, "Harbour Books"}, {1002, "Mill Bakery"}}
	statement := tenon.Read("statement.csv", strings.NewReader("reference,paid_on,amount\n1001,2024-03-04,120.50\n"))

	type Status struct {
		Invoice
		PaidOn *time.Time // nil where the statement has no row
		Amount float64    `tenon:",omitzero"`
	}
	joined := tenon.FromStructs(invoices).Join(statement, tenon.OnPair("Number", "reference"), tenon.How(tenon.Left))
	statuses, report, err := tenon.ToStructs[Status](context.Background(), joined)
	if err != nil {
		panic(err)
	}
	for _, s := range statuses {
		if s.PaidOn != nil {
			fmt.Println(s.Customer, "paid", s.Amount, "on", s.PaidOn.Format(time.DateOnly))
		}
	}
	fmt.Println(report.Left.Unmatched, "unpaid")
	// Output:
	// Harbour Books paid 120.5 on 2024-03-04
	// 1 unpaid
}

// Enrich events as they are produced, and loop over the result.
func ExampleToStructSeq() {
	type Visit struct {
		Page    string
		Country string `tenon:"code"`
	}
	visits := slices.Values([]Visit{{"/", "nz"}, {"/prices", "PT"}})
	countries := tenon.Read("countries.csv", strings.NewReader("code,name\nNZ,New Zealand\nPT,Portugal\n"))
	joined := tenon.FromStructSeq(visits).Join(countries, tenon.On("code"), tenon.Normalize(tenon.FoldCase))

	type Located struct{ Page, Name string }
	for visit, err := range tenon.ToStructSeq[Located](context.Background(), joined) {
		if err != nil {
			panic(err)
		}
		fmt.Println(visit.Page, visit.Name)
	}
	// Output:
	// / New Zealand
	// /prices Portugal
}

// Join Arrow records, send the result as an Arrow stream, and read that back.
func ExampleTable_EachRecord() {
	ctx := context.Background()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "sensor", Type: arrow.PrimitiveTypes.Int32},
		{Name: "celsius", Type: arrow.PrimitiveTypes.Float64},
	}, nil)
	readings, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"sensor": 7, "celsius": 18.5}]`))
	if err != nil {
		panic(err)
	}
	defer readings.Release()
	rooms := tenon.Read("rooms.csv", strings.NewReader("sensor,room\n7,cellar\n"))

	var wire bytes.Buffer
	writer := ipc.NewWriter(&wire)
	if _, err := tenon.FromRecords(schema, readings).Join(rooms, tenon.On("sensor")).EachRecord(ctx, writer.Write); err != nil {
		panic(err)
	}
	if err := writer.Close(); err != nil {
		panic(err)
	}

	reader, err := ipc.NewReader(&wire)
	if err != nil {
		panic(err)
	}
	defer reader.Release()
	if _, err := tenon.FromRecordReader(reader).Write(ctx, os.Stdout); err != nil {
		panic(err)
	}
	// Output:
	// sensor,celsius,room
	// 7,18.5,cellar
}

func ExampleTable_Records() {
	records, _, err := tenon.Read("stock.csv", strings.NewReader("code,count\n0033,4\n")).Records(context.Background())
	if err != nil {
		panic(err)
	}
	for _, record := range records {
		fmt.Println(record.Column(0), record.Column(1))
		record.Release()
	}
	// Output: ["0033"] [4]
}

func ExampleFromStructs() {
	type Order struct {
		ID   int       `tenon:"id"`
		Day  time.Time `tenon:"day,date"`
		Note *string   `tenon:"note"`
	}
	orders := []Order{{1, time.Date(2024, time.May, 2, 0, 0, 0, 0, time.UTC), nil}}
	if _, err := tenon.FromStructs(orders).Write(context.Background(), os.Stdout); err != nil {
		panic(err)
	}
	// Output:
	// id,day,note
	// 1,2024-05-02,
}

// Tables of one type are numbered.
func ExampleFromStructs_twoOfOneType() {
	type Member struct{ Name string }
	today, yesterday := tenon.FromStructs([]Member{{"a"}, {"b"}}), tenon.FromStructs([]Member{{"a"}})
	joined, report, err := tenon.ToStructs[Member](context.Background(), today.Join(yesterday, tenon.On("Name"), tenon.How(tenon.Anti)))
	if err != nil {
		panic(err)
	}
	fmt.Println(joined, "is in", report.Left.Name, "and not in", report.Right.Name)
	// Output: [{b}] is in []Member and not in []Member #2
}
