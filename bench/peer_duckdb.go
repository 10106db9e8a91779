package main

import (
	"fmt"
	"strings"
)

func sqlString(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func duckDB2(w *workspace) ([]string, error) {
	path, err := w.duckDB2Path()
	return []string{path}, err
}

// duckDB is a query over the tables l and r, for the DuckDB in Python and the one in ./duckdb2.
func duckDB(query string) peer {
	return func(t task) []contender {
		var modes []contender
		for _, way := range t.readings() {
			write := func(t task) script { return sqlScript(t, query, way) }
			modes = append(modes,
				scripted("DuckDB", modeOf("2.0", string(way)), duckDB2, write),
				scripted("DuckDB", modeOf("Python", string(way)), python, write))
		}
		return modes
	}
}

// duckDBCommand is the same as a whole process.
func duckDBCommand(query string) peer {
	return func(t task) []contender {
		var modes []contender
		for _, way := range t.readings() {
			modes = append(modes, contender{engine: "DuckDB command", mode: string(way),
				command: func(w *workspace, t task) ([]string, error) {
					path, err := w.duckDBPath()
					return []string{path, "-c", sqlScript(t, query, way).Timed}, err
				},
			})
		}
		return modes
	}
}

func sqlScript(t task, query string, way reading) script {
	s := script{Language: "sql", Setup: "SET preserve_insertion_order = false; SET enable_progress_bar = false;"}
	if t.memoryMB > 0 {
		s.Setup += fmt.Sprintf("SET memory_limit = '%dMB'; SET temp_directory = %s;", t.memoryMB, sqlString(t.spill))
	}
	left, right := sqlScan(t, t.inputs[0], way), sqlScan(t, t.inputs[1], way)
	if t.inMemory {
		s.Setup += fmt.Sprintf("CREATE TABLE l AS FROM %s; CREATE TABLE r AS FROM %s;", left, right)
		s.Timed = "CREATE TABLE result AS " + query
		s.Reset = "DROP TABLE result"
		s.Save = "COPY result TO " + sqlString(t.output) + " (FORMAT parquet, COMPRESSION uncompressed)"
		return s
	}
	format := map[string]string{"csv": "csv", "jsonl": "json", "parquet": "parquet, COMPRESSION snappy"}[t.out]
	s.Timed = fmt.Sprintf("COPY (WITH l AS (FROM %s), r AS (FROM %s) %s) TO %s (FORMAT %s)",
		left, right, query, sqlString(t.output), format)
	return s
}

func sqlScan(t task, path string, way reading) string {
	file := sqlString(path)
	switch {
	case t.route.left == "parquet":
		return "read_parquet(" + file + ")"
	case t.route.left == "jsonl":
		return "read_ndjson(" + file + ")"
	case way == allText:
		return "read_csv(" + file + ", header = true, all_varchar = true)"
	case way == textPayload:
		types := t.comparedTypes(path, sqlString, "'BIGINT'", "'DOUBLE'")
		return "read_csv(" + file + ", header = true, auto_type_candidates = ['VARCHAR'], types = " + types + ")"
	}
	return "read_csv(" + file + ", header = true)"
}
