package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/expr"
)

// inScratchFolder moves to a new folder with a copy of the example files, until leave is called.
func inScratchFolder() (leave func()) {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	home, err := os.Getwd()
	check(err)
	dir, err := os.MkdirTemp("", "example")
	check(err)
	check(errors.Join(os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("examples")), os.Chdir(dir)))
	return func() { check(errors.Join(os.Chdir(home), os.RemoveAll(dir))) }
}

func Example() {
	defer inScratchFolder()()
	ctx := context.Background()

	report, err := tenon.Open("examples/orders.csv").
		Join(tenon.Open("examples/customers.csv"), tenon.OnPair("customer", "id"), tenon.How(tenon.Left)).
		WriteFile(ctx, "joined.parquet")
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Rows, "rows,", report.Left.Unmatched, "without a customer")
	// Output: 5 rows, 2 without a customer
}

func ExampleSelectRight() {
	defer inScratchFolder()()
	ctx := context.Background()

	flights, planes := tenon.Open("examples/flights.csv"), tenon.Open("examples/planes.csv")

	report, err := flights.Join(planes,
		tenon.On("tail_number"),
		tenon.Where(expr.LessThan(expr.Left("factor"), expr.Right("factor"))),
		tenon.SelectRight(tenon.ColumnNameIsIn("home_airport")),
		tenon.RightPrefix("right_"),
	).WriteFile(ctx, "out.parquet")
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Rows, "rows")
	printCSV(tenon.Open("out.parquet"))
	// Output:
	// 2 rows
	// flight,tail_number,factor,right_home_airport
	// 11,N1,0.6,OSL
	// 13,N2,0.5,LIS
}

func ExampleWhere_spatial() {
	schools, districts := tenon.Open("examples/schools.csv"), tenon.Open("examples/districts.geojson")

	school := expr.STPoint(expr.Left("lon"), expr.Left("lat"))
	located := schools.Join(districts, tenon.Where(expr.STWithin(school, expr.Right("geometry"))))
	printCSV(located)
	// Output:
	// school,lon,lat,id,district,geometry
	// Hillside,0.5,0.5,01,West,"POLYGON ((0 0, 1 0, 1 1, 0 1, 0 0))"
	// Riverside,1.5,0.25,02,East,"POLYGON ((1 0, 2 0, 2 1, 1 1, 1 0))"
}
