package query

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/display"
	"github.com/tenon/tenon/internal/spark/connect"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
)

// maxPreview is the most rows that come back to be shown.
const maxPreview = 10_000

// A destination is a folder, and one of csv, tsv, jsonl and parquet.
type destination struct {
	path, format string
	codec        *compress.Codec
}

func (s *Session) destination(path, formatName string) (destination, error) {
	if strings.HasPrefix(path, tablePrefix) {
		return destination{}, sql.Refusal("a result is written to a folder, and not to a table such as %s", path)
	}
	path = strings.TrimRight(path, "/")
	f, err := s.Formats.ForOutput(formatName, path)
	if err != nil {
		return destination{}, err
	}
	if !slices.Contains([]string{"csv", "tsv", "jsonl", "parquet"}, f.Name) {
		return destination{}, sql.Refusal("it writes CSV, JSON Lines (.jsonl) and Parquet, and not %s", f.Name)
	}
	_, named := compress.Split(formatName)
	_, implied := compress.Split(path)
	codec := cmp.Or(named, implied)
	if codec != nil && codec.Name != "gzip" {
		return destination{}, sql.Refusal("it compresses text with gzip (.gz), and not with %s", codec.Name)
	}
	return destination{path, f.Name, codec}, nil
}

func (s *Session) write(w write) error {
	sink := connect.Sink{Path: w.path, Mode: connect.Append, Options: map[string]string{
		// The other algorithm shows each task's files before the job has succeeded.
		"mapreduce.fileoutputcommitter.algorithm.version": "1",
	}}
	if w.codec != nil {
		sink.Options["compression"] = w.codec.Name
	}
	cells, err := s.cells(w, &sink)
	if err != nil {
		return err
	}
	if len(w.older) > 0 {
		return s.replace(w, cells, sink)
	}
	return s.attempt(func() error { return s.cluster.Write(s.run.Context, s.complete(cells.from(w.rows.rows)), sink) })
}

// rehearse computes every cell of a write, and keeps none.
func (s *Session) rehearse(w write) error {
	cells, err := s.cells(w, &connect.Sink{Options: map[string]string{}})
	if err != nil {
		return err
	}
	nowhere := connect.Sink{Path: w.path, Format: "noop", Mode: connect.Append}
	return s.attempt(func() error { return s.cluster.Write(s.run.Context, s.complete(cells.from(w.rows.rows)), nowhere) })
}

// cells selects the columns as a format has them, and completes the sink for that format.
func (s *Session) cells(w write, sink *connect.Sink) (cells selection, err error) {
	columns, names := w.rows.columns, table.UniqueNames(w.rows.Describe().Schema.Names())
	if w.format == "csv" || w.format == "tsv" {
		s.asCSV(w, sink)
		for i, c := range columns {
			cells.add(sql.Name(names[i]), sql.F("nullif($1, '')", c.asCSV()))
		}
		return cells, nil
	}
	if err := s.survey(columns); err != nil {
		return cells, err
	}
	if w.format == "parquet" {
		sink.Format = "parquet"
		for i, c := range columns {
			cells.add(sql.Name(names[i]), c.stored(column.settledType))
		}
		return cells, nil
	}
	// Spark's own JSON would respell numbers and times, so each line is written as text.
	sink.Format = "text"
	var members []sql.Expr
	for _, c := range columns {
		members = append(members, c.asJSON(column.settledType))
	}
	cells.add("value", sql.JSONObject(names, members))
	return cells, nil
}

func (s *Session) asCSV(w write, sink *connect.Sink) {
	sink.Format = "csv"
	delimiter := cmp.Or(s.Output.Delimiter, map[string]byte{"csv": ',', "tsv": '\t'}[w.format])
	o := sink.Options
	o["sep"], o["header"] = strings.ReplaceAll(string(delimiter), `\`, `\\`), strconv.FormatBool(!w.rows.nameless)
	o["escape"], o["lineSep"], o["extension"] = `"`, "\n", w.format
	o["ignoreLeadingWhiteSpace"], o["ignoreTrailingWhiteSpace"] = "false", "false"
	if len(w.rows.columns) == 1 {
		o["nullValue"] = `""` // or the row would be a blank line
	}
}

// preview brings back the first rows that the cluster comes upon.
func (s *Session) preview(r *relation, rows int, missing string) (display.Head, error) {
	var cells []sql.Expr
	for _, c := range r.columns {
		cells = append(cells, sql.F("coalesce($1, $2)", c.spelled(), sql.Text(missing)))
	}
	shown := numberedList("cell", cells)
	found, err := s.ask(sql.F("$1\nLIMIT $2", shown.from(r.rows), sql.Int(rows+1)))
	return display.Head{Columns: r.Describe().Schema.Names(), Rows: found[:min(rows, len(found))], More: len(found) > rows}, err
}
