package main

import (
	"fmt"
	"slices"
)

// limitRows are the extremes: inputs far larger than memory, and inputs so small that start-up is all.
func limitRows() []row {
	startUp := equiJoin("100-rows", 100, "orders", "as_many_customers", "inner", "key")
	startUp.fixedSize = true
	startUp.peers = []peer{duckDBCommand(`FROM l JOIN r USING (key)`)}
	return slices.Concat(
		over(csvToCSV, 2, spilling(dbN)),
		// Parquet is denser, and needs more rows to fill three times the limit.
		over(parquetToParquet, 2, spilling(16_000_000)),
		over(csvToCSV, 2, startUp),
	)
}

func spilling(n int) workload {
	w := dbQuestion5()
	w.title, w.n, w.memoryMB = "q5-256MB", n, 256
	w.equalityOnly = false // A key as text only adds to what is spilled.
	w.args = append(w.args, "--memory", fmt.Sprintf("%dMB", w.memoryMB))
	w.peers = []peer{duckDB(`FROM l JOIN r USING (id3)`)}
	return w
}
