package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

func TestExplainAgreesWithWriting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	key := func(i int) string { return fmt.Sprintf("%s,%d", strings.Repeat("k", random.IntN(40)), i) }
	left, right := csvOf("left.csv", "k,a", 50, key), csvOf("right.csv", "k,b", 60, key)
	for kind := tenon.Inner; kind <= tenon.Cross; kind++ {
		for _, extra := range []tenon.JoinOption{tenon.KeysFirst(), tenon.MatchLast(), tenon.NullsEqual()} {
			joined := left.Join(right, tenon.On("k"), tenon.How(kind), extra)
			want, err := joined.Write(t.Context(), io.Discard)
			if err != nil {
				t.Fatal(err)
			}
			got, err := joined.Explain(t.Context())
			if err != nil || got.Rows != want.Rows || !reflect.DeepEqual(got.Report, want) {
				t.Errorf("explaining gave %v, %v; writing gave\n%v", got, err, want)
			}
		}
	}
}

func TestExplainCountsPairsItCouldNeverMake(t *testing.T) {
	const rows = 1_000_000
	same := csvOf("same.csv", "k", rows, func(int) string { return "a" })
	for _, option := range []tenon.JoinOption{tenon.On("k"), tenon.How(tenon.Cross)} {
		if got := explained(t, same.Join(same, option)).Rows; got != rows*rows {
			t.Errorf("counted %d rows", got)
		}
	}
}

func TestSuggestKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	customers := csvOf("customers.csv", "id,age,active,source", 500, func(i int) string {
		return fmt.Sprintf("%d,%d,%d,web", i+1, 20+random.IntN(60), i%2)
	})
	orders := func(reference string) *tenon.Table {
		return csvOf("orders.csv", "id,quantity,active,source,"+reference, 3000, func(i int) string {
			return fmt.Sprintf("%d,%d,%d,web,%d", i+1, 1+random.IntN(9), i%2, 1+random.IntN(500))
		})
	}
	saved := func(word string) *tenon.Table {
		return csvOf(word+".csv", ",flag,year,"+word, 300, func(i int) string { return fmt.Sprintf("%d,%t,2024,%s%d", i, i%3 == 0, word, i) })
	}
	panel := func(name, header string) *tenon.Table {
		return csvOf(name, header, 20_000, func(i int) string { return fmt.Sprintf("s%d,%d,%f", i/50, 1970+i%50, random.Float64()) })
	}
	long := csvOf("long.csv", "code", 200_000, func(i int) string { return fmt.Sprintf("c%x", i) })
	short := csvOf("short.csv", "part,note", 40, func(i int) string { return fmt.Sprintf(" C%X,%s", 999*i, strings.Repeat("n", i)) })
	padded := csvOf("padded.csv", "part,note", 30_000, func(i int) string { return fmt.Sprintf("c%x,%s", 999*(i%40), strings.Repeat("n", 60)) })

	for _, c := range []struct {
		name        string
		left, right *tenon.Table
		want        string
	}{
		{"a reference by name", orders("customer_id"), customers, "--on customer_id=id m:1"},
		{"a reference by values alone", orders("buyer"), customers, "--on buyer=id m:1"},
		{"counters, flags and constants", saved("cats"), saved("dogs"), ""},
		{"two columns", panel("a.csv", "site,year,rain"), panel("b.csv", "station,year,sun"), "--on site=station,year 1:1"},
		{"a short list in a long one", short, long, "--on part=code --normalize trim,case 1:1"},
		{"few values in the larger table", long, padded, "--on code=part 1:m"},
	} {
		keys, err := c.left.SuggestKeys(t.Context(), c.right)
		got := ""
		if len(keys) > 0 {
			got = keys[0].Flags() + " " + keys[0].Relationship
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %+v, %v; want %s", c.name, keys, err, c.want)
			continue
		}
		for _, k := range keys {
			checkShares(t, k, explained(t, c.left.Join(c.right, tenon.ParseOn(k.On), tenon.Normalize(k.Normalize))))
		}
	}
}

func checkShares(t *testing.T, k tenon.SuggestedKey, r *tenon.Report) {
	t.Helper()
	off := func(share float64, side tenon.SideReport) float64 {
		return math.Abs(share - float64(side.Matched)/float64(side.Rows))
	}
	if worst := max(off(k.LeftMatched, r.Left), off(k.RightMatched, r.Right)); worst > 0.05 || worst > 1e-9 && !k.Estimated {
		t.Errorf("suggested %+v, but the join gives\n%s", k, r)
	}
}

func TestSuggestKeysStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	numbers := csvOf("numbers.csv", "k", 10, func(i int) string { return fmt.Sprint(i) })
	if _, err := numbers.SuggestKeys(ctx, numbers); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestKeysAndHintsOfPublicFiles(t *testing.T) {
	dir := os.Getenv("TENON_DATA")
	if dir == "" {
		t.Skip("set TENON_DATA to a folder of public files")
	}
	for _, c := range [][3]string{
		{"ourairports/regions.csv", "ourairports/countries.csv", "--on iso_country=code"},
		{"ourairports/navaids.csv", "ourairports/countries.csv", "--on iso_country=code"},
		{"ourairports/navaids.csv", "ourairports/regions.csv", "--on iso_country"},
		{"nycflights13/airports.csv", "vega/airports.csv", "--on faa=iata"},
		{"nycflights13/weather.csv", "nycflights13/airports.csv", "--on origin=faa"},
		{"us-counties/fips-unemp-16.csv", "vega/unemployment.tsv", "--on fips=id --normalize zeros"},
		{"population/population.csv", "ourairports/countries.csv", "--on 'Country Name=name'"},
		{"gtfs-sample/stop_times.txt", "gtfs-sample/stops.txt", "--on stop_id"},
	} {
		left, right := tenon.Open(filepath.Join(dir, c[0])), tenon.Open(filepath.Join(dir, c[1]))
		keys, err := left.SuggestKeys(t.Context(), right)
		if err != nil || len(keys) == 0 || keys[0].Flags() != c[2] {
			t.Errorf("%v: got %+v, %v", c, keys, err)
			continue
		}
		r := explained(t, left.Join(right, tenon.ParseOn(keys[0].On), tenon.Normalize(keys[0].Normalize)))
		if checkShares(t, keys[0], r); len(r.Hints) > 0 {
			t.Errorf("false hints in\n%s", r)
		}
	}
}

func ExampleTable_Explain() {
	orders := tenon.Read("orders.csv", strings.NewReader("order,zip\nA,01001\nB,10001\nC,10001\n"))
	towns := tenon.Read("towns.csv", strings.NewReader("zip,town\n1001,Agawam\n10001,New York\n"))

	explanation, err := orders.Join(towns, tenon.On("zip")).Explain(context.Background())
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Print(explanation.Report)
	// Output:
	// inner join: 2 rows, m:1
	//   left   orders.csv  3 rows  2 matched  1 unmatched
	//   right  towns.csv   2 rows  1 matched  1 unmatched
	// hint: 1 more left row would match without leading zeros ("01001" and "1001"): add --normalize zeros
}

func ExampleTable_SuggestKeys() {
	flights := tenon.Read("flights.csv", strings.NewReader("id,to\n1,osl\n2,lhr\n3,osl\n4,cdg\n"))
	airports := tenon.Read("airports.csv", strings.NewReader("row,iata\n1,CDG\n2,LHR\n3,OSL\n4,JFK\n"))

	keys, err := flights.SuggestKeys(context.Background(), airports)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, key := range keys {
		fmt.Println(key.On, key.Normalize, key.Relationship, key.LeftMatched, key.RightMatched)
	}
	// Output: to=iata case m:1 1 0.75
}
