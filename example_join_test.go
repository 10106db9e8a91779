package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tenon/tenon"
)

func text(csv string) *tenon.Table { return tenon.Read("text", strings.NewReader(csv)) }

func printCSV(t *tenon.Table, options ...tenon.RunOption) {
	if _, err := t.Write(context.Background(), os.Stdout, options...); err != nil {
		log.Fatal(err)
	}
}

func ExampleTable_Join() {
	orders, customers := tenon.Open("examples/orders.csv"), tenon.Open("examples/customers.csv")
	report, err := orders.Join(customers, tenon.OnPair("customer", "id")).Write(context.Background(), os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Left.Unmatched, "unmatched;", report.Hints[0].Message)
	// Output:
	// order,customer,item,price,shop,country
	// 1001,042,kettle,24.50,Dune Traders,NA
	// 1002,107,lamp,18.00,Maple Goods,CA
	// 1003,042,"mug, blue",6.25,Dune Traders,NA
	// 2 unmatched; 1 more left row would match without leading zeros ("7" and "007"): add --normalize zeros
}

func ExampleOpen() {
	orders := tenon.Open("examples/orders.csv", tenon.Type("price", "number"))
	printCSV(orders.Join(text("item\nlamp\n"), tenon.On("item"), tenon.How(tenon.Semi)), tenon.OutputFormat("jsonl"))
	// Output:
	// {"order":1002,"customer":"107","item":"lamp","price":18}
}

func ExampleRead() {
	printCSV(tenon.Read("export", strings.NewReader("7;4,20\n"), tenon.Delimiter(';'), tenon.NoHeader("id", "area")))
	// Output:
	// id,area
	// 7,"4,20"
}

func ExampleTable_WriteFile() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(dir, "joined.parquet")
	report, err := tenon.Open("examples/orders.csv").
		Join(tenon.Open("examples/customers.csv"), tenon.OnPair("customer", "id"), tenon.Normalize(tenon.LeadingZeros), tenon.Expect(tenon.ManyToOne)).
		WriteFile(context.Background(), path, tenon.Memory(512<<20))
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Rows, report.Relationship)
	// Output: 4 m:1
}

func ExampleTable_Schema() {
	_, err := tenon.Open("examples/orders.csv").Join(tenon.Open("examples/customers.csv"), tenon.OnPair("custmer", "id")).Schema(context.Background())
	if details, ok := errors.AsType[*tenon.ColumnError](err); ok {
		fmt.Println(errors.Is(err, tenon.ErrColumnDoesNotExist), details.Table, details.Suggestions[0])
	}
	// Output: true examples/orders.csv customer
}

func ExampleTable_Show() {
	if _, err := tenon.Open("examples/customers.csv").Show(context.Background(), os.Stdout, tenon.Layout{Rows: 2}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// +---+--------------+-------+
	// | id|          shop|country|
	// +---+--------------+-------+
	// |007|Harbour Stores|     NO|
	// |042|  Dune Traders|     NA|
	// +---+--------------+-------+
	// only showing top 2 rows
}

func ExampleTable_PrintSchema() {
	if err := text("n,code,price\n1,0033,1.50\n").PrintSchema(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// root
	//  |-- n: long (nullable = true)
	//  |-- code: string (nullable = true)
	//  |-- price: double (nullable = true)
}

func ExampleColumnPredicate() {
	prices := tenon.ColumnNameMatches(regexp.MustCompile("^price_")).And(tenon.Not(tenon.ColumnNameIsIn("price_old")))
	printCSV(text("id\n1\n").Join(text("id,price_old,price_new,note\n1,5,6,x\n"), tenon.On("id"), tenon.SelectRight(prices), tenon.RightPrefix("r_")))
	// Output:
	// id,r_price_new
	// 1,6
}

func ExampleColumnHasType() {
	right := tenon.Read("right.csv", strings.NewReader("id,price,note,city\n1,5,x,Oslo\n"), tenon.Type("price", "number"))
	wanted := tenon.ColumnHasType(tenon.Number).Or(tenon.ColumnNameIsIn("city"))
	printCSV(text("id,name\n1,Ada\n").Join(right, tenon.On("id"), tenon.SelectLeft(tenon.AllColumns()), tenon.SelectRight(wanted)))
	// Output:
	// id,name,price,city
	// 1,Ada,5,Oslo
}

func ExampleTable_Append() {
	printCSV(text("parcel\nP1\nP2\n").Append(text("ref,name\nP2,Co-op\n"), tenon.OnPair("parcel", "ref"), tenon.Columns("name"), tenon.As("owner")))
	// Output:
	// parcel,owner
	// P1,
	// P2,Co-op
}

func ExampleTable_Update() {
	printCSV(text("id,city\n1,\n2,Lima\n").Update(text("id,city\n1,Oslo\n2,Quito\n"), tenon.On("id"), tenon.OnlyMissing()))
	// Output:
	// id,city
	// 1,Oslo
	// 2,Lima
}

func ExampleTable_CoGroup() {
	printCSV(text("k,n\na,1\na,2\n").CoGroup(text("k,m\nb,3\n"), tenon.On("k")), tenon.OutputFormat("jsonl"))
	// Output:
	// {"k":"a","left":[{"n":1},{"n":2}],"right":[]}
	// {"k":"b","left":[],"right":[{"m":3}]}
}

func ExampleTable_Intersect() {
	printCSV(text("k\na\nb\na\n").Intersect(text("k\na\nc\n")))
	// Output:
	// k
	// a
}

func ExampleTable_Subtract() {
	printCSV(text("k\na\nb\na\na\n").Subtract(text("k\na\n"), tenon.KeepDuplicates()))
	// Output:
	// k
	// b
	// a
	// a
}
