package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/format/csv"
	textfile "github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/spark/sql"
	"github.com/tenon/tenon/internal/table"
)

// A csvInput is read on the assumption that each line is a row, which lets many
// tasks share a file. A line that proves otherwise has it read again by allowLineBreaks.
type csvInput struct {
	*input
	csv.Head
	width int
	// header is the last line above the rows.
	header string
	// counted says that the notes have the empty and the short rows.
	counted bool
}

// headLines is more than the local reader looks at to find a dialect and a header.
const headLines = 300

const isEmptyRow sql.Expr = "(cells[0] = '' AND array_max(cells) = '')"

// openCSV has the local reader find the dialect and the header, in lines that the cluster sends.
func (in *input) openCSV(formatName string) error {
	s := in.session
	s.preamble = append(s.preamble, viewOf(in.view, "text", in.glob))
	count := headLines
	if in.options.Skip != nil {
		count += *in.options.Skip
	}
	lines, err := in.top(count)
	if err != nil {
		return err
	}
	text := strings.Join(append(lines, ""), "\n")
	if strings.HasPrefix(text, "\xFF\xFE") || strings.HasPrefix(text, "\xFE\xFF") {
		return sql.Refusal("%s is UTF-16, and text is read there only as UTF-8", in.relation.name)
	}
	f, err := s.Formats.Named(formatName)
	if err != nil {
		return err
	}
	file := textfile.FromReader(s.run.Context, in.relation.name, strings.NewReader(text), s.run.TempDir)
	defer file.Close()
	reader, err := f.Open(s.run.Context, file, in.options.ReadOptions)
	if err != nil {
		return err
	}
	schema := reader.Describe().Schema
	c := &csvInput{input: in, Head: csv.HeadOf(reader), width: len(schema.Fields)}
	if c.Lines > 0 {
		c.header = lines[c.Lines-1]
	}
	for i, field := range schema.Fields {
		in.columns = append(in.columns, column{Field: field, value: sql.F("nullif(get(cells, $1), '')", sql.Int(i))})
	}
	in.csv, in.nameless, in.notes, s.texts = c, schema.Nameless, reader.Notes(), append(s.texts, c)
	in.byPosition(in.id+"_rows", "line")
	s.define(in.id+"_lines", c.withoutHeader(in.lines()))
	s.define(in.id+"_cells", c.cells(c.brokenRow()))
	s.define(in.id+"_rows", c.checkedRows(c.brokenRow()))
	return nil
}

// top returns the first lines of one of the files.
func (in *input) top(count int) (lines []string, err error) {
	var rows [][]string
	err = in.session.fromTheTop(func() error {
		rows, err = in.session.ask(sql.F("SELECT file, n, CAST(line AS BINARY) FROM ($1) LIMIT $2", in.lines(), sql.Int(count)))
		return err
	})
	for _, r := range rows {
		if r[0] != rows[0][0] {
			continue
		}
		if row(r).number(1) != int64(len(lines)) {
			return nil, fmt.Errorf("the cluster did not send the first lines of %s in order", in.relation.name)
		}
		lines = append(lines, r[2])
	}
	return lines, err
}

func (c *csvInput) withoutHeader(lines sql.Expr) sql.Expr {
	isRow := sql.F("block > 0 OR n >= $1", sql.Int(c.Lines))
	if !c.isOne && !c.options.NoHeader {
		isRow = sql.F("CASE WHEN $1 THEN TRUE WHEN n = $2 AND rtrim('\\r', line) <> $3 THEN $4 END", isRow, sql.Int(c.Lines-1), sql.Text(c.header),
			sql.Malformed.Raise(c.where, "': the header is not that of the other files, and on Spark all must have the same'"))
	}
	return sql.F("SELECT * FROM (\n$1)\nWHERE $2", lines, isRow)
}

// brokenRow is raised by a line that is no row.
func (c *csvInput) brokenRow() sql.Failure { return sql.Failure("broken " + c.id) }

// The patterns follow csv.dialect.
const quotedText = `[^"]*+(?:""[^"]*+)*+`

func (c *csvInput) delimiter() string { return sql.Verbatim(string(c.Delimiter)) }

// spaces returns the patterns for what may stand in front of a cell, and in front of its opening quote.
func (c *csvInput) spaces() (afterDelimiter, beforeQuote string) {
	if c.Spaced {
		return ` ?+`, ` *+`
	}
	return "", ""
}

// cellPattern matches a quoted cell, one such as `"Weird Al" Yankovic`, or a plain one.
func (c *csvInput) cellPattern() string {
	_, lead := c.spaces()
	d := c.delimiter()
	return fmt.Sprintf(`(?:%[1]s"%[2]s" *+(?=%[3]s|\z)|%[1]s"[^"%[3]s\r\n]*+(?:""[^"%[3]s\r\n]*+)*+"[^%[3]s\r\n]*+|(?!%[1]s")[^%[3]s\r\n]*+)`, lead, quotedText, d)
}

// cells splits each line, and gives a blank one no cells. Only a line with a quote in it needs a pattern.
func (c *csvInput) cells(broken sql.Failure) sql.Expr {
	gap, lead := c.spaces()
	separator, blanks := c.delimiter()+gap, strings.ReplaceAll(" \t", string(c.Delimiter), "")
	if c.width == 1 {
		blanks = ""
	}
	cells := sql.F("split(line, $1, -1)", sql.Text(separator))
	if !c.NoQuotes {
		quoted := `\A` + lead + `"(` + quotedText + `)" *+\z`
		found := sql.F("regexp_extract_all(line, $1, 1)", sql.Text(`(?:\A(?!`+c.delimiter()+`)|\G`+separator+`)(`+c.cellPattern()+`)`))
		unquoted := sql.Each(sql.F("concat(if(startswith(line, $1), array(''), array()), $2)", sql.Text(string(c.Delimiter)), found), func(cell sql.Expr) sql.Expr {
			return sql.F(`if($1 RLIKE $2, replace($3, '""', '"'), $1)`, cell, sql.Text(quoted), sql.Extract(cell, quoted, 1))
		})
		cells = sql.F("CASE WHEN NOT contains(line, '\"') THEN $1\n    WHEN $2 THEN $3\n    ELSE $4 END", cells,
			sql.Matches("line", c.cellPattern()+`(?:`+separator+c.cellPattern()+`)*+`), unquoted,
			broken.Raise(c.where, `': a quote opens a cell and is not closed at its end: close it, double it (""), or pass --no-quotes'`))
	}
	return sql.F("SELECT file, block, n,\n  $1 AS cells\nFROM $2",
		barrier(sql.F("CASE WHEN NOT is_valid_utf8(line) THEN $1\n    WHEN btrim(line, $2) <> '' THEN $3 END", c.notUTF8(), sql.Text(blanks), cells)), c.id+"_lines")
}

func (c *csvInput) checkedRows(broken sql.Failure) sql.Expr {
	tooMany := broken.Raise(c.where, "': the row has '", "size(cells)", sql.Text(fmt.Sprintf(
		" values and the header %d: quote any cell that holds %q, or if the header is further down pass --skip", c.width, c.Delimiter)))
	return sql.F("SELECT * FROM $1\nWHERE CASE WHEN size(cells) <= $2 THEN TRUE WHEN array_max(slice(cells, $2 + 1, size(cells))) <> '' THEN $3 ELSE cells IS NOT NULL END",
		c.id+"_cells", sql.Int(c.width), tooMany)
}

// allowLineBreaks joins the lines of each row before they are split, at the cost of one task for each file.
//
// Whether a line ends inside quotes is a function of whether it starts inside them: the same, the opposite,
// or a constant. So it starts inside if the last constant and the number of opposites since then add up to an odd number.
func (c *csvInput) allowLineBreaks() error {
	s := c.session
	if !c.NoQuotes {
		// Only a line feed now ends a line, so that a carriage return in a cell is kept.
		if err := s.declare(viewOf(c.view, "text", c.glob, `lineSep '\n'`)); err != nil {
			return err
		}
		gap, lead := c.spaces()
		endsInside := `(?:` + c.cellPattern() + c.delimiter() + gap + `)*+` + lead + `"` + quotedText
		const inFile = "PARTITION BY file ORDER BY block, n ROWS BETWEEN UNBOUNDED PRECEDING AND"
		lines := sql.F("SELECT *, int($1) AS outside, int($2) AS inside FROM (\n$3)",
			sql.Matches("line", endsInside), sql.Matches(`'"' || line`, endsInside), c.withoutHeader(c.lines()))
		lines = sql.F("SELECT *, count_if(outside > inside) OVER ($1 1 PRECEDING) AS flips FROM (\n$2)", inFile, lines)
		lines = sql.F("SELECT *, last(if(outside = inside, outside + flips, NULL), TRUE) OVER ($1 1 PRECEDING) AS anchor FROM (\n$2)", inFile, lines)
		lines = sql.F("SELECT *, last(if((coalesce(anchor, 0) + flips) % 2 = 0, struct(block, n), NULL), TRUE) OVER ($1 CURRENT ROW) AS head FROM (\n$2)", inFile, lines)
		whole := sql.Let(`array_join(sort_array(collect_list(struct(block, n, line))).line, '\n')`, func(x sql.Expr) sql.Expr {
			return sql.F(`if(endswith($1, '\r'), left($1, length($1) - 1), $1)`, x)
		})
		// A line with no quote was split at a lone carriage return before, and would not be now.
		whole = sql.Let(whole, func(x sql.Expr) sql.Expr {
			return sql.F(`if(contains($1, '\r') AND NOT contains($1, '"'), $2, $1)`, x,
				sql.Malformed.Raise("file", "': on Spark, a file with line breaks in its cells must end its lines in LF or CRLF'"))
		})
		s.define(c.id+"_lines", sql.F("SELECT file, head.block, head.n, $1 AS line FROM (\n$2)\nGROUP BY file, head", whole, lines))
	}
	s.define(c.id+"_cells", c.cells(sql.Malformed))
	s.define(c.id+"_rows", c.checkedRows(sql.Malformed))
	s.texts = slices.DeleteFunc(s.texts, func(other *csvInput) bool { return other == c })
	return nil
}

// countOddRows enters in the notes the rows that are empty or short.
func (c *csvInput) countOddRows() error {
	if c.counted {
		return nil
	}
	found, err := c.session.askOne(sql.F("SELECT count_if(empty), count_if(NOT empty), min_by(located, if(empty, NULL, place)) FROM (\n"+
		"SELECT $1 AS empty, $2 AS located, $3 AS place FROM $4 WHERE $1 OR size(cells) < $5)", isEmptyRow, c.where, c.place, c.id+"_rows", sql.Int(c.width)))
	if err != nil {
		return err
	}
	if c.counted, c.notes = true, (table.Notes{Warnings: c.notes.Warnings, EmptyRows: found.number(0)}); found.number(1) > 0 {
		c.notes.Warnings = append(c.notes.Warnings, format.ShortRowsWarning(found[2], found.number(1)))
	}
	return nil
}
