package sql

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/spark/connect"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

const none = "(missing)"

// A bench evaluates an expression of each of some cells, on Spark and by the code that it follows.
type bench struct {
	*testing.T
	client *connect.Client
	arena  *mem.Arena
}

func newBench(t *testing.T) bench {
	t.Helper()
	address := os.Getenv("TENON_SPARK")
	if address == "" {
		t.Skip("needs a cluster: export TENON_SPARK=$(scripts/spark-cluster start)")
	}
	client, err := connect.New(connect.Target{Address: address})
	if err == nil {
		err = client.Configure(t.Context(), Settings())
	}
	if err != nil {
		t.Fatal(err)
	}
	pool := mem.NewPool()
	t.Cleanup(pool.Close)
	return bench{t, client, mem.NewArena(pool)}
}

func (b bench) compare(name string, cells []string, onSpark Expr, here func(cell vector.Text) vector.Text) {
	b.Helper()
	var rows []Expr
	for _, cell := range cells {
		rows = append(rows, "("+Text(cell)+")")
	}
	result, err := b.client.Query(b.Context(), string(F("SELECT cell, coalesce(string($1), $2) FROM VALUES $3 AS t(cell)", onSpark, Text(none), List(rows...))))
	if err != nil || len(result.Rows) != len(cells) {
		b.Errorf("%s: %d rows and %.400v", name, len(result.Rows), err)
		return
	}
	for i, row := range result.Rows {
		want := none
		if text := here(vector.Repeat(b.arena, []byte(cells[i]), 1)); text.Len() > 0 && !text.IsMissing(0) {
			want = string(text.At(0))
		}
		if row[0] != cells[i] || row[1] != want {
			b.Errorf("%s of %q: Spark takes it for %q and gives %q, want %q", name, cells[i], row[0], row[1], want)
		}
	}
}

var cells = strings.Split(`0|-0|+0.0|3|3.0|03| 3 |3.|.5|2.5|1e2|1E-2|100e-2|0.001e3|0e99|1e400|1e-400|1,234|1.234,5|1 234,5|12,34,567.5|0x10|1d|1f|٣|x||.|-|1_0|`+
	`9007199254740992|9007199254740993|9223372036854775807|9223372036854775808|-9223372036854775808|1152921504606846976|10000000000000000000000|16777217|`+
	`0.1|0.30000000000000004|0.300000000000000041|1.5e300|1e+16|1e-5|0.0001|12345678.9|123456789012345678.5|2310009E13|NaN|nan|-inf|+Infinity|true|T|no|FALSE|`+
	`2024-03-04|2024/3/4|2024-02-30|0001-01-01|04/03/2024|4 March 2024|Mon 4 mar 24|20240304|2024-03-04T10:00:00|2024-03-04 9:30|2024-03-04T00:00:00|2024-03-04T24:00:00|`+
	`2024-03-04T10:00:00Z|2024-03-04t10:00:00,50 utc|2024-03-04T10:00:00+00:00|2024-03-04T10:00:00-0130|2024-03-04T10:00:00.123456789|1969-12-31T23:59:59.999999000Z|`+
	`2024-03-31T02:30:00|2024-10-27T02:30:00|2024-10-27T01:30:00Z|03/04/2024 12:05 AM|2024-366|2023-366|1709546400|1709546400.5|`+
	`25:10:00|-9:30|0:00:00.5|5m|5M|1h30m|1.5 hours|2 days, 03:00:00|-1 day 02:00|-2w|3 MIN|7ns|1 month|250µs|`+
	"it's|a\\x41\\b|${x}|$1|`|\"q\"|\x00\t\n|é😀\u200b", "|")

func TestReadingAndSpelling(t *testing.T) {
	b := newBench(t)
	berlin, _ := time.LoadLocation("Europe/Berlin")
	types := []arrow.DataType{
		arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Float32, &arrow.Decimal128Type{Precision: 30, Scale: 2}, arrow.FixedWidthTypes.Boolean,
		arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Timestamp_us, &arrow.TimestampType{Unit: arrow.Microsecond}, arrow.FixedWidthTypes.Duration_us, arrow.BinaryTypes.Binary,
	}
	for _, to := range types {
		for _, zone := range map[bool][]*time.Location{false: {nil}, true: {nil, berlin}}[to.ID() == arrow.TIMESTAMP] {
			read, _ := Read("cell", to, zone)
			b.compare(to.String(), cells, Let(read, func(v Expr) Expr { return Spell(v, to) }), func(cell vector.Text) vector.Text {
				v, _ := value.Cast{From: arrow.BinaryTypes.String, To: to, Zone: zone}.Apply(b.arena, cell)
				return value.Format(b.arena, v, to)
			})
		}
	}
}

func TestDeclaredTypes(t *testing.T) {
	b := newBench(t)
	for _, name := range []string{
		"double", "number:1.234,5", "number:1,234.5", "number:1 234,5", "epoch_s", "epoch_ms", "timestamp", "date:%d/%m/%Y", "date:%Y%m%d",
		"date:%e %B %Y", "date:%a %d %b %y", "date:%Y-%j", "timestamp:%m/%d/%Y %I:%M %p", "timestamp:%FT%T%z", "timestamp:%FT%T.%f",
	} {
		spec, err := value.ParseSpec(name)
		if err != nil {
			t.Fatal(err)
		}
		spelled := Let(Declared("cell", arrow.BinaryTypes.String, spec), func(v Expr) Expr { return Spell(v, spec.Type()) })
		b.compare(name, cells, spelled, func(cell vector.Text) vector.Text {
			v, err := spec.Read(b.arena, cell, arrow.BinaryTypes.String)
			if err != nil {
				return vector.Text{}
			}
			return value.Format(b.arena, v, spec.Type())
		})
	}
}

func TestFits(t *testing.T) {
	b := newBench(t)
	// Spark has no type for nanoseconds.
	const nanos = value.Fits(1<<5 | 1<<7)
	b.compare("fits", cells, Fits("cell"), func(cell vector.Text) vector.Text {
		return vector.Repeat(b.arena, []byte(Int(value.FitsOf(cell, value.FitsAll)&^nanos)), 1)
	})
}

func TestNormalizing(t *testing.T) {
	b := newBench(t)
	texts := []string{"Straße", "STRASSE", "ẞ", "ΟΔΟΣ", "οδος", "İı", "Ｒ７", "e\u0301", "ﬁ", "\u00a0x\u200b", "007", "000", " 01 ", "K"}
	for _, steps := range []equality.Normalization{equality.Trim, equality.Case, equality.Unicode, equality.Zeros, equality.Trim | equality.Case | equality.Unicode | equality.Zeros} {
		b.compare(steps.String(), texts, normalized("cell", steps), func(cell vector.Text) vector.Text { return steps.Apply(b.arena, cell) })
	}
	texts = append(texts, "ᾳ", "ŉ")
	for name, c := range map[string]struct {
		sql  Expr
		here func(string) string
	}{"lower": {lower("cell"), strings.ToLower}, "upper": {upper("cell"), strings.ToUpper}} {
		b.compare(name, texts, c.sql, func(cell vector.Text) vector.Text {
			return vector.Repeat(b.arena, []byte(c.here(string(cell.At(0)))), 1)
		})
	}
}

func TestExactOrder(t *testing.T) {
	b := newBench(t)
	r := rand.New(rand.NewPCG(1, 0))
	numbers := []string{"0", "0.5", "0.1", "-0.1", "0.00000095367431640625", "9007199254740993", "-9007199254740993", "99999999999999999.99"}
	for range 100 {
		numbers = append(numbers, strconv.FormatFloat(math.Ldexp(float64(r.Int64N(1<<40)-1<<39), r.IntN(38)-20), 'f', r.IntN(21), 64))
	}
	d := Digits{18, 20}
	b.compare("order", numbers, F("int($1)", exactOrder(d.cast("cell"), d, "double(cell)")), func(cell vector.Text) vector.Text {
		exact, _ := new(big.Rat).SetString(string(cell.At(0)))
		nearest, _ := exact.Float64()
		return vector.Repeat(b.arena, []byte(strconv.Itoa(exact.Cmp(new(big.Rat).SetFloat64(nearest)))), 1)
	})
}
