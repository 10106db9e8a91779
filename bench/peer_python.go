package main

import (
	"fmt"
	"strconv"
	"strings"
)

func pythonString(s string) string { return strconv.Quote(s) }

func pythonList(items []string) string { return `["` + strings.Join(items, `", "`) + `"]` }

// polars is an expression over the lazy frames l and r, in which c is pl.col.
func polars(query string) peer {
	return func(t task) []contender {
		var modes []contender
		for _, engine := range []string{"streaming", "in-memory"} {
			for _, way := range t.readings() {
				modes = append(modes, scripted("Polars", modeOf(engine, string(way)), python, func(t task) script {
					return polarsScript(t, query, engine, way)
				}))
			}
		}
		return modes
	}
}

func polarsScript(t task, query, engine string, way reading) script {
	const imports = "import polars as pl\nc = pl.col\n"
	left, right := polarsScan(t, t.inputs[0], way), polarsScan(t, t.inputs[1], way)
	output := pythonString(t.output)
	if t.inMemory {
		return script{
			Setup: imports + fmt.Sprintf("l, r = (f.collect().rechunk().lazy() for f in (%s, %s))", left, right),
			Timed: fmt.Sprintf("result = (%s).collect(engine=%q)", query, engine),
			Reset: "del result",
			Save:  "result.write_parquet(" + output + `, compression="uncompressed")`,
		}
	}
	format := t.out
	switch format {
	case "parquet":
		output += `, compression="snappy"`
	case "jsonl":
		format = "ndjson"
	}
	write := fmt.Sprintf("sink_%s(%s, maintain_order=False, engine=%q)", format, output, engine)
	if engine == "in-memory" {
		write = fmt.Sprintf("collect(engine=%q).write_%s(%s)", engine, format, output)
	}
	return script{Setup: imports, Timed: fmt.Sprintf("l, r = %s, %s\n(%s).%s", left, right, query, write)}
}

func polarsScan(t task, path string, way reading) string {
	file := pythonString(path)
	switch {
	case t.route.left == "parquet":
		return "pl.scan_parquet(" + file + ")"
	case t.route.left == "jsonl":
		return "pl.scan_ndjson(" + file + ")"
	case way == allText:
		return "pl.scan_csv(" + file + ", infer_schema=False)"
	case way == textPayload:
		types := t.comparedTypes(path, pythonString, "pl.Int64", "pl.Float64")
		return "pl.scan_csv(" + file + ", infer_schema=False, schema_overrides=" + types + ")"
	}
	return "pl.scan_csv(" + file + ")"
}

// geoPandas is an expression over the frames l and r.
func geoPandas(formulation, query string) peer {
	read := map[string]string{
		"csv":         `pandas.read_csv(%q, engine="pyarrow")`,
		"geo.parquet": `geopandas.read_parquet(%q)`,
		"geojson":     `geopandas.read_file(%q, use_arrow=True)`,
		"gpkg":        `geopandas.read_file(%q, use_arrow=True)`,
	}
	write := map[string]string{
		"geo.parquet": `to_parquet(%q, index=False)`,
		"geojson":     `to_file(%q, index=False, use_arrow=True)`,
		"gpkg":        `to_file(%q, index=False, use_arrow=True)`,
	}
	return func(task) []contender {
		return []contender{scripted("GeoPandas", formulation, python, func(t task) script {
			calls := "l, r = " + read[t.route.left] + ", " + read[t.route.right] + "\n(%s)." + write[t.out]
			return script{
				Setup: "import geopandas, pandas, pyogrio, pyarrow.csv, pyarrow.dataset, pyarrow.parquet",
				Timed: fmt.Sprintf(calls, t.inputs[0], t.inputs[1], query, t.output),
			}
		})}
	}
}

// pandas is an expression over the frames l and r, read from and written to xlsx.
func pandas(query string) peer {
	through := func(reader, module, writer string) contender {
		return scripted("pandas", modeOf(reader, writer), python, func(t task) script {
			return script{
				Setup: "import pandas, pandas.io.formats.excel, " + module + ", " + writer,
				Timed: fmt.Sprintf("l, r = (pandas.read_excel(f, engine=%q) for f in (%q, %q))\n(%s).to_excel(%q, index=False, engine=%q)",
					reader, t.inputs[0], t.inputs[1], query, t.output, writer),
			}
		})
	}
	return func(task) []contender {
		return []contender{through("calamine", "python_calamine", "xlsxwriter"), through("openpyxl", "openpyxl", "openpyxl")}
	}
}
