package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/columns"
	"github.com/tenon/tenon/internal/compress"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
)

// tablePrefix marks an input as a table of the catalog.
const tablePrefix = "table:"

// An input is a relation in the making. Its columns are expressions over source.
type input struct {
	*relation
	fileSet
	options  catalog.Options
	id, view sql.Expr
	source   sql.Expr
	// place, and where for a message, are also expressions over source.
	place, where sql.Expr
}

// Open describes an input. It reads only the top of it, except that the columns of JSON take all of it to find.
func (s *Session) Open(path string, options catalog.Options, declare func(table.Description) (format.Declared, error)) (table.Source, error) {
	if err := checkReading(options); err != nil {
		return nil, err
	}
	if s.inputs == 0 && s.result.path != "" {
		// Opening may take a pass over the input, which is wasted if the result has nowhere to go.
		if _, err := s.replaceable(s.result.path); err != nil {
			return nil, err
		}
	}
	s.inputs++
	in := &input{relation: &relation{session: s, name: path}, options: options, id: numbered("input", s.inputs), view: numbered("tenon_source", s.inputs)}
	open := in.openFiles
	if strings.HasPrefix(path, tablePrefix) {
		open = in.openTable
	}
	if err := open(); err != nil {
		return nil, err
	}
	declared, err := declare(in.Describe())
	if err != nil {
		return nil, err
	}
	return in.relation, in.finish(declared)
}

func checkReading(o catalog.Options) error {
	switch encoding := strings.ReplaceAll(strings.ToLower(o.Encoding), "-", ""); {
	case encoding != "" && encoding != "utf8":
		return sql.Refusal("--encoding %s: text is read there only as UTF-8", o.Encoding)
	case o.Sheet != "" || o.Layer != "" || o.CRS.IsDefined():
		return sql.Refusal("--sheet, --layer and --crs are for formats that it does not read")
	}
	return nil
}

func (in *input) openTable() error {
	name := strings.TrimPrefix(in.relation.name, tablePrefix)
	var parts []sql.Expr
	for _, part := range splitName(name) {
		if part == "" {
			return fault.Request("%q is not the name of a table, such as table:sales.orders", in.relation.name)
		}
		parts = append(parts, sql.Name(part))
	}
	if err := in.session.declare(sql.F("CREATE TEMPORARY VIEW $1 AS SELECT * FROM $2", in.view, sql.Join(parts, "."))); err != nil {
		return err
	}
	// Rows have no order here, so a place is made of the row itself, and a count that tells its copies apart.
	const whole = "to_json(struct(*), map('timestampFormat', 'yyyyMMddHHmmssSSSSSS', 'timestampNTZFormat', 'yyyyMMddHHmmssSSSSSS'))"
	var s selection
	s.add("part", whole)
	if err := in.selectTyped(&s); err != nil {
		return err
	}
	in.source, in.place = in.session.define(in.id+"_scan", s.from(in.view)), "struct(part, row_number() OVER (PARTITION BY part ORDER BY part) AS n)"
	in.unordered, in.where = true, sql.Text(in.relation.name)
	in.locate = func(sql.Expr) sql.Expr { return in.where }
	return nil
}

// splitName cuts a name at the dots that are outside `back quotes`.
func splitName(name string) []string {
	parts := []string{""}
	for i, piece := range strings.Split(name, "`") {
		if i%2 == 1 {
			parts[len(parts)-1] += piece
			continue
		}
		plain := strings.Split(piece, ".")
		parts[len(parts)-1] += plain[0]
		parts = append(parts, plain[1:]...)
	}
	return parts
}

// selectTyped takes the columns of a view that has a schema.
func (in *input) selectTyped(s *selection) error {
	var schema *arrow.Schema
	err := in.session.attempt(func() error {
		result, err := in.session.cluster.Query(in.session.run.Context, string(sql.F("SELECT * FROM $1 LIMIT 0", in.view)))
		schema = result.Schema
		return err
	})
	if err != nil || schema == nil {
		return fmt.Errorf("%s: %w", in.relation.name, cmp.Or(err, fmt.Errorf("the cluster did not describe it")))
	}
	for i, field := range schema.Fields() {
		v := sql.Name(field.Name)
		if value.Family(field.Type) == value.Text {
			v += " COLLATE UTF8_BINARY" // a table may compare its text without case
		}
		field.Metadata = arrow.Metadata{}
		in.columns = append(in.columns, column{Field: table.Field{Field: field}, value: s.add(numbered("c", i), v)})
	}
	return nil
}

func (in *input) openFiles() (err error) {
	s, named := in.session, in.options.Format
	if named == "" && extension(in.relation.name) != "" {
		// An extension that is not known says nothing.
		if f, err := s.Formats.Named(extension(in.relation.name)); err == nil {
			named = f.Name
		}
	}
	if _, err := in.opener(named); err != nil {
		return err
	}
	if in.fileSet, err = s.find(in.view, in.relation.name); err != nil {
		return err
	}
	for _, uri := range in.uris {
		s.read[uri] = true
	}
	if f, err := s.Formats.Named(extension(in.uris[0])); named == "" && err == nil {
		named = f.Name
	}
	open, err := in.opener(named)
	if err != nil {
		return err
	}
	if err := open(); err != nil {
		return err
	}
	names, values := in.folderKeys()
	for i, name := range names {
		if !columns.ScopeOf(in.Describe(), false).Has(name) {
			in.columns = append(in.columns, column{Field: table.TextField(name, table.Inferred), value: values[i]})
		}
	}
	return nil
}

func (in *input) opener(formatName string) (func() error, error) {
	if formatName == "" {
		return in.openByContent, nil
	}
	formatName, _ = compress.Split(formatName)
	f, err := in.session.Formats.Named(formatName)
	switch {
	case err != nil:
		return nil, err
	case f.Name == "csv" || f.Name == "tsv":
		return func() error { return in.openCSV(f.Name) }, nil
	case f.Name == "jsonl" || f.Name == "json":
		return in.openJSON, nil
	case f.Name == "parquet":
		return in.openParquet, nil
	}
	return nil, sql.Refusal("%s is %s, and only CSV, JSON Lines and Parquet are read there", in.relation.name, f.Name)
}

func (in *input) openByContent() error {
	first, err := in.top(1)
	switch {
	case err != nil:
		return err
	case len(first) > 0 && strings.HasPrefix(first[0], "PAR1"):
		return in.openParquet()
	case len(first) > 0 && strings.HasPrefix(strings.ReplaceAll(first[0], " ", ""), `{"`):
		return in.openJSON()
	}
	return in.openCSV("csv")
}

// byPosition has the rows placed by the columns that position selects.
func (in *input) byPosition(source sql.Expr, unit string) {
	in.source, in.place, in.where, in.locate = source, in.fileSet.place(), locate("file", "block", "n", unit), in.locator(unit)
}

func (in *input) openParquet() error {
	if err := in.session.declare(viewOf(in.view, "parquet", in.glob, "mergeSchema 'true'")); err != nil {
		return fmt.Errorf("%s: %w", in.relation.name, err)
	}
	s := in.position()
	if err := in.selectTyped(&s); err != nil {
		return err
	}
	in.byPosition(in.session.define(in.id+"_scan", s.from(in.view)), "row")
	return nil
}

// lines returns the query for the lines of the view that find made.
func (in *input) lines() sql.Expr {
	s := in.position()
	s.add("line", "value")
	return s.from(in.view)
}

func (in *input) notUTF8() sql.Expr {
	return sql.Malformed.Raise(in.where, "': the text is not UTF-8, the only encoding that is read on Spark'")
}

// barrier keeps the optimizer from copying an expression into each filter and column that reads its result.
func barrier(v sql.Expr) sql.Expr { return sql.When("spark_partition_id() >= 0", v) }

// finish applies what the user said of the columns, and names the rows.
func (in *input) finish(declared format.Declared) error {
	var s selection
	s.add("place", in.place)
	var markers []sql.Expr
	for _, marker := range declared.Nulls {
		markers = append(markers, sql.Text(marker))
	}
	for i, c := range in.columns {
		if markers != nil && c.Typing != table.Typed {
			c.text, c.token, c.value = c.asCSV(), "", sql.When(sql.F("$1 NOT IN ($2)", c.value, sql.List(markers...)), c.value)
		}
		if spec, ok := declared.Types[i]; ok {
			if sql.TypeName(spec.Type()) == "" {
				return sql.Refusal("--type %s: a decimal there has at most %d digits", spec, sql.MaxDigits)
			}
			complaint := fmt.Sprintf("in column %q does not read as %s (if it stands for a missing value, name it with --null)", c.Name, spec)
			c.text, c.token, c.value = c.asCSV(), "", sql.OrFail(sql.Declared(c.value, c.Type, spec), c.spelled(), in.where, complaint)
			c.Type, c.Typing, c.Nullable = spec.Type(), table.Typed, true
		}
		if c = c.selectedAs(numbered("v", i), &s); c.Typing == table.Inferred {
			c.evidence = []*evidence{{value.FitsAll, in.id, c.value}}
		}
		in.columns[i] = c
	}
	if in.csv != nil {
		in.withEmpty = in.session.define(in.id+"_all", s.from(in.source))
		in.source += "\nWHERE NOT " + isEmptyRow
	}
	in.rows = in.session.define(in.id, s.from(in.source))
	return nil
}

// needsOrder refuses what depends on the order of a table that has none.
func (r *relation) needsOrder(what string) error {
	if r.unordered {
		return sql.Refusal("%s goes by the order of the rows, and %s has none: use --nearest on a column that orders them", what, r.name)
	}
	return nil
}

func isUnordered(relations ...*relation) bool {
	return slices.ContainsFunc(relations, func(r *relation) bool { return r.unordered })
}
