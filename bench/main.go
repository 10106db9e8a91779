// Bench times tenon against its peers on data made from a seed, checks that
// their results agree, and prints a Markdown table. README.md has the rules.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
)

// settings are the program's flags.
type settings struct {
	rows, json                   string
	work, out                    string
	tenon, python, duckdb        string
	seed                         uint64
	scale                        float64
	runs                         int
	reusePeers, scaling, heats   bool
	list, prepareOnly, logTrials bool
}

func parseFlags() settings {
	var s settings
	flag.StringVar(&s.rows, "rows", "", "run only the rows whose names match this `regexp`")
	flag.BoolVar(&s.list, "list", false, "print the rows' names and stop")
	flag.BoolVar(&s.prepareOnly, "prepare", false, "make the rows' data, print its paths and tenon's arguments, and stop")
	flag.Float64Var(&s.scale, "scale", 1, "multiply every row's size by this")
	flag.IntVar(&s.runs, "runs", 3, "timed runs behind each median")
	flag.Uint64Var(&s.seed, "seed", 1, "seed of the data")
	flag.BoolVar(&s.scaling, "scaling", true, "also run each file row at a tenth of its size")
	flag.BoolVar(&s.heats, "heats", true, "where peers have many modes, choose at a tenth of the size which to try in full")
	flag.BoolVar(&s.reusePeers, "reuse-peers", false, "reuse peers' times and checksums from an earlier run, for tuning")
	flag.BoolVar(&s.logTrials, "v", false, "log every trial of a peer's mode")
	flag.StringVar(&s.json, "json", "", "also write the results to this `file` as JSON")
	flag.StringVar(&s.work, "work", filepath.Join(os.TempDir(), "tenon-bench"), "`folder` that keeps data, peers and their times between runs")
	flag.StringVar(&s.out, "out", ramDisk(), "`folder` that results are written under")
	flag.StringVar(&s.tenon, "tenon", "", "`path` of the tenon command (default: build it)")
	flag.StringVar(&s.python, "python", "", "`path` of a Python that has the peers (default: install them with micromamba)")
	flag.StringVar(&s.duckdb, "duckdb", "", "`path` of the DuckDB command (default: install it with micromamba)")
	flag.Parse()
	return s
}

func ramDisk() string {
	if _, err := os.Stat("/dev/shm"); err != nil {
		return os.TempDir()
	}
	return "/dev/shm"
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := dispatch(ctx)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func dispatch(ctx context.Context) error {
	if len(os.Args) == 3 && os.Args[1] == childFlag {
		return obey(ctx, os.Args[2])
	}
	return run(ctx, parseFlags())
}

func run(ctx context.Context, s settings) error {
	if s.runs < 1 || s.scale <= 0 {
		return errors.New("-runs and -scale must be positive")
	}
	rows, err := selectRows(s.rows)
	if err != nil {
		return err
	}
	if s.list {
		for _, r := range rows {
			fmt.Println(r.name())
		}
		return nil
	}
	w, err := openWorkspace(ctx, s)
	if err != nil {
		return err
	}
	defer w.close()
	if s.prepareOnly {
		return w.prepare(ctx, rows)
	}
	return w.report(ctx, rows)
}

func selectRows(pattern string) ([]row, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("-rows: %w", err)
	}
	rows := slices.DeleteFunc(allRows(), func(r row) bool { return !wanted.MatchString(r.name()) })
	if len(rows) == 0 {
		return nil, fmt.Errorf("no row matches %q: -list prints their names", pattern)
	}
	return rows, nil
}
