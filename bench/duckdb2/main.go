//go:build unix

// Duckdb2 runs the benchmark's SQL on DuckDB 2, as ../python/peer.py does on
// the DuckDB in Python. It needs cgo, so it is a module of its own.
package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime"
	"syscall"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"
)

type script struct {
	Setup, Timed, Reset, Save string
	Laps                      int
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: duckdb2 SCRIPT_AS_JSON")
	}
	var s script
	check(json.Unmarshal([]byte(os.Args[1]), &s))
	db, err := sql.Open("duckdb", "")
	check(err)
	db.SetMaxOpenConns(1)
	execute := func(statements string) {
		_, err := db.Exec(statements)
		check(err)
	}

	execute(s.Setup)
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // On Linux, the peak forgets the loading.
	fmt.Println("{}")
	for lap := range s.Laps {
		if lap > 0 {
			execute(s.Reset)
		}
		start := time.Now()
		execute(s.Timed)
		fmt.Printf("{\"seconds\": %g, \"peak_bytes\": %d}\n", time.Since(start).Seconds(), peakBytes())
	}
	if s.Save != "" {
		execute(s.Save)
	}
}

func peakBytes() int64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	if runtime.GOOS == "darwin" {
		return usage.Maxrss
	}
	return usage.Maxrss << 10
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
