package main

import (
	"slices"
	"strings"
)

// A workload is one question about two tables, as each engine would ask it.
type workload struct {
	title       string
	left, right string // tables, named as the functions in python/tables_*.py
	n           int    // the tables' N at scale 1
	fixedSize   bool   // -scale and the scaling check do not apply

	args    []string  // tenon's command, then its flags
	library contender // tenon on an in-memory route
	peers   []peer    // the likely winner first, so that the others are abandoned early

	// Peers may read CSV as text, but for these columns, which are compared.
	integers, doubles []string
	equalityOnly      bool // even those may be text

	slowPeers bool // they take minutes, so only the winner of the heats runs at full size
	memoryMB  int  // the limit given to every engine, or 0
}

// A route is how the tables arrive and leave: by file extension.
type route struct {
	label            string
	left, right, out string
	inMemory         bool // reading and writing are not timed
}

var (
	csvToCSV         = files("csv")
	parquetToParquet = files("parquet")
	inMemory         = route{label: "memory", left: "parquet", right: "parquet", out: "parquet", inMemory: true}
	csvToParquet     = route{label: "csv-parquet", left: "csv", right: "csv", out: "parquet"}
)

func files(extension string) route {
	return route{label: extension, left: extension, right: extension, out: extension}
}

// A row is one line of the table.
type row struct {
	workload
	route
	goal float64 // the least ratio of the fastest peer's time to tenon's
}

func (r row) name() string { return r.title + "/" + r.label }

// subject is tenon, as the row uses it.
func (r row) subject() contender {
	if r.inMemory {
		return r.library
	}
	return tenonCommand
}

// over makes a row of each workload on one route.
func over(via route, goal float64, workloads ...workload) []row {
	rows := make([]row, len(workloads))
	for i, w := range workloads {
		rows[i] = row{w, via, goal}
	}
	return rows
}

func allRows() []row {
	return slices.Concat(dbRows(), shapeRows(), conditionRows(), commandRows(), featureRows(), limitRows(), collectionRows())
}

// A task is a row with its files in place.
type task struct {
	row
	inputs [2]string
	output string
	spill  string // a folder on disk for what does not fit in memory
	laps   int    // timed runs in one process
}

// tenonArgs is the command line, less the program.
func (t task) tenonArgs() []string {
	return slices.Concat(t.args[:1], t.inputs[:], t.args[1:], []string{"-o", t.output})
}

// equiJoin declares a join on equal keys, given as a comma list, for every engine.
func equiJoin(title string, n int, left, right, how, keys string) workload {
	names := strings.Split(keys, ",")
	options := "on=" + pythonList(names) + ", how=" + pythonString(how)
	if how == "full" {
		options += ", coalesce=True"
	}
	return workload{
		title: title, left: left, right: right, n: n, equalityOnly: true,
		args:    []string{"join", "--on", keys, "--how", how},
		library: goFunction("tenon", &recordJoin{how: how, keys: keys}),
		peers: []peer{
			polars("l.join(r, " + options + ")"),
			duckDB("FROM l " + how + " JOIN r USING (" + keys + ")"),
		},
	}
}

// comparing names the compared columns that hold integers.
func (w workload) comparing(integers ...string) workload {
	w.integers = integers
	return w
}
