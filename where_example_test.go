package tenon_test

import (
	"context"
	"log"
	"os"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/expr"
)

func ExampleWhere() {
	parcels := tenon.Read("parcels.csv", strings.NewReader("parcel,kg\nA,0.4\nB,12\nC,40\n"))
	rates := tenon.Read("rates.csv", strings.NewReader("over,up_to,price\n0,2,4.50\n2,30,11.00\n"))

	_, err := parcels.Join(rates,
		tenon.Where(expr.GreaterThan(expr.Left("kg"), expr.Right("over"))),
		tenon.Where(expr.LessThanOrEquals(expr.Left("kg"), expr.Right("up_to"))),
		tenon.SelectRight(tenon.ColumnNameIsIn("price")),
		tenon.How(tenon.Left),
	).Write(context.Background(), os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// parcel,kg,price
	// A,0.4,4.50
	// B,12,11.00
	// C,40,
}

func ExampleAsOf() {
	trades := tenon.Read("trades.csv", strings.NewReader("symbol,traded\nABC,2024-03-04 10:00:05\nABC,2024-03-04 10:30:00\n"))
	quotes := tenon.Read("quotes.csv", strings.NewReader("symbol,quoted,bid\nABC,2024-03-04 10:00:03,10.2\nABC,2024-03-04 10:00:00,10.1\n"))

	_, err := trades.Join(quotes,
		tenon.On("symbol"),
		tenon.AsOf(expr.GreaterThanOrEquals(expr.Left("traded"), expr.Right("quoted"))),
		tenon.Tolerance(5*time.Minute),
		tenon.How(tenon.Left),
	).Write(context.Background(), os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// symbol,traded,quoted,bid
	// ABC,2024-03-04 10:00:05,2024-03-04 10:00:03,10.2
	// ABC,2024-03-04 10:30:00,,
}

func ExampleNearest() {
	typed := tenon.Read("typed.csv", strings.NewReader("typed\nBergn\n"))
	towns := tenon.Read("towns.csv", strings.NewReader("town\nOslo\nBerlin\nBergen\n"))

	_, err := typed.Join(towns,
		tenon.Nearest(expr.Levenshtein(expr.Left("typed"), expr.Right("town"))),
		tenon.KeepNearest(2),
		tenon.DistanceColumn("edits"),
	).Write(context.Background(), os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// typed,town,edits
	// Bergn,Bergen,1
	// Bergn,Berlin,2
}
