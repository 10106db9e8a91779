// Chart draws db-benchmark's rows of the benchmark's table:
//
//	go run ./bench/chart <docs/performance.md >docs/speed.svg
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"
)

var (
	tableRow = regexp.MustCompile(`(?m)^\| (q\d)/(\S+) \|.*? ([\d.]+)× \|`)
	panels   = []struct{ name, title string }{
		{"csv", "CSV to CSV"}, {"parquet", "Parquet to Parquet"}, {"csv-parquet", "CSV to Parquet"}, {"memory", "Arrow in memory"},
	}
)

const (
	panelWidth, margin = 200, 16
	top, barStep       = 64, 24
	labelWidth         = 26
	longestBar         = 116
	height             = 216
)

type bar struct {
	query, panel string
	ratio        float64
}

func main() {
	log.SetFlags(0)
	table, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	var bars []bar
	for _, cells := range tableRow.FindAllStringSubmatch(string(table), -1) {
		ratio, err := strconv.ParseFloat(cells[3], 64)
		if err != nil {
			log.Fatal(err)
		}
		bars = append(bars, bar{cells[1], cells[2], ratio})
	}
	if len(bars) == 0 {
		log.Fatal("the input has no rows q1 to q5")
	}
	draw(bars)
}

func draw(bars []bar) {
	best := 1.0
	for _, b := range bars {
		best = max(best, b.ratio)
	}
	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" viewBox="0 0 %[1]d %d" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="%d" y="24" font-size="15" font-weight="bold">Times as fast as the faster of Polars and DuckDB</text>
`, len(panels)*panelWidth+margin, height, margin)
	for i, panel := range panels {
		own := slices.DeleteFunc(slices.Clone(bars), func(b bar) bool { return b.panel != panel.name })
		drawPanel(margin+i*panelWidth, panel.title, own, longestBar/best)
	}
	fmt.Printf(`<text x="%d" y="%d" fill="#666">db-benchmark's joins of 10 million rows, on two cores. The dashed line is the peer.</text>
</svg>
`, margin, height-10)
}

func drawPanel(left int, title string, bars []bar, unit float64) {
	start := float64(left + labelWidth)
	fmt.Printf("<text x=\"%d\" y=\"%d\" font-weight=\"bold\">%s</text>\n", left, top-12, title)
	for i, b := range bars {
		y := top + i*barStep
		fmt.Printf("<text x=\"%d\" y=\"%d\">%s</text>", left, y+13, b.query)
		fmt.Printf(`<rect x="%.0f" y="%d" width="%.1f" height="17" fill="#2f7fb5"/>`, start, y, b.ratio*unit)
		fmt.Printf("<text x=\"%.1f\" y=\"%d\">%.1f×</text>\n", start+b.ratio*unit+5, y+13, b.ratio)
	}
	fmt.Printf("<path d=\"M%.1f %dv%d\" stroke=\"#222\" stroke-dasharray=\"3\"/>\n", start+unit, top-4, len(bars)*barStep+2)
}
