// Spark times db-benchmark's join q5 on a cluster: written by hand in Spark SQL,
// through tenon without and with its report, and by tenon on this machine alone.
//
//	go run ./bench/spark -spark "$(TENON_SPARK_TUNING=none scripts/spark-cluster start)" -data DIR -format parquet
//
// DIR holds the tables x and big, as "go run ./bench" makes them. The cluster must share this machine's files.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/spark/connect"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/spark"
)

var (
	address = flag.String("spark", "sc://127.0.0.1:15002", "the cluster's `address`")
	data    = flag.String("data", "", "the `folder` of the tables")
	format  = flag.String("format", "parquet", "csv or parquet, in and out")
	scratch = flag.String("out", os.TempDir(), "the `folder` to write in")
	rounds  = flag.Int("rounds", 3, "how often each way is timed; the first round also warms the cluster")
	ways    = flag.String("ways", "hand,tenon,report,local", "the `ways` to time, in turn")
)

const q5 = `SELECT x.*, big.id1 AS id1_1, big.id2 AS id2_1, big.id4 AS id4_1, big.id5 AS id5_1, big.id6 AS id6_1, v2
FROM x JOIN big ON x.id3 = big.id3`

func main() {
	flag.Parse()
	best := map[string]time.Duration{}
	for _, way := range slices.Repeat(strings.Split(*ways, ","), *rounds) {
		took, rows, err := measure(context.Background(), way)
		if err != nil {
			log.Fatalf("%s: %v", way, err)
		}
		fmt.Printf("%-7s %6.1f s  %d rows\n", way, took.Seconds(), rows)
		if best[way] == 0 || took < best[way] {
			best[way] = took
		}
	}
	for way := range strings.SplitSeq(*ways, ",") {
		if hand := best["hand"]; hand > 0 {
			fmt.Printf("best %-7s %6.1f s  %.2f times by hand\n", way, best[way].Seconds(), best[way].Seconds()/hand.Seconds())
		}
	}
}

func table(name string) string {
	path, err := filepath.Abs(filepath.Join(*data, name+"."+*format))
	if err != nil {
		log.Fatal(err)
	}
	return path
}

// measure times one way from its first request to its last, and then counts the rows that it wrote.
func measure(ctx context.Context, way string) (took time.Duration, rows int64, err error) {
	folder, err := os.MkdirTemp(*scratch, "q5")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(folder)
	out, start := filepath.Join(folder, "result."+*format), time.Now()
	options, known := map[string][]tenon.RunOption{"tenon": {spark.On(*address, spark.NoReport())}, "report": {spark.On(*address)}, "local": nil}[way]
	switch {
	case way == "hand":
		err = byHand(ctx, out)
	case known:
		_, err = tenon.Open(table("x")).Join(tenon.Open(table("big")), tenon.On("id3")).WriteFile(ctx, out, options...)
	default:
		err = errors.New("the ways are hand, tenon, report and local")
	}
	if took = time.Since(start); err != nil {
		return 0, 0, err
	}
	// A join with no rows on its right counts those on its left.
	written, err := tenon.Open(out).Subtract(tenon.Read("none.csv", strings.NewReader("id3\n")), tenon.On("id3")).Explain(ctx)
	if err != nil {
		return 0, 0, err
	}
	return took, written.Rows, nil
}

// byHand has Spark's defaults. It reads CSV as text, which saves it a pass to guess the types.
func byHand(ctx context.Context, out string) error {
	client, err := connect.New(connect.Target{Address: *address, Token: os.Getenv(connect.TokenVariable)})
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	for _, name := range []string{"x", "big"} {
		view := sql.F("CREATE TEMPORARY VIEW $1 USING $2 OPTIONS (path $3, header 'true')", sql.Name(name), sql.Name(*format), sql.Text(table(name)))
		if _, err := client.Query(ctx, string(view)); err != nil {
			return err
		}
	}
	return client.Write(ctx, q5, connect.Sink{Path: out, Format: *format, Mode: connect.Append, Options: map[string]string{"header": "true"}})
}
