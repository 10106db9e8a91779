package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"

	"github.com/tenon/tenon/internal/catalog"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

func write(run *flow.Run, out io.Writer, source table.Source, options format.WriteOptions) error {
	name := cmp.Or(options.Sheet, "Sheet1")
	if err := cmp.Or(checkName(name), checkOlder(run, out, options.Sheet)); err != nil {
		return err
	}
	if columns := len(source.Describe().Schema.Fields); columns > maxColumns {
		return fault.Request("the table has %d columns, over the %d that a sheet holds: select fewer, or write another format", columns, maxColumns)
	}
	schema, err := table.Settle(run, source)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.DefaultCompression) })
	var sheet io.Writer
	for _, part := range parts(name, schema) {
		// A fixed time makes the same table the same bytes.
		header := &zip.FileHeader{Name: part.name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		if sheet, err = archive.CreateHeader(header); err != nil {
			return err
		}
		if _, err := io.WriteString(sheet, declaration+part.content); err != nil {
			return err
		}
	}
	lines := format.Lines{Want: table.Spelled(schema, speller{}), Header: headerRow(schema), Finish: encloseRows}
	if err := lines.Write(run, &rowChecker{out: sheet}, source); err != nil {
		return err
	}
	if _, err := io.WriteString(sheet, sheetEnd); err != nil {
		return err
	}
	return archive.Close()
}

func checkName(name string) error {
	const longest = 31
	if len(utf16.Encode([]rune(name))) > longest || strings.ContainsAny(name, `[]:*?/\`) || strings.Trim(name, "'") != name || !utf8.ValidString(name) {
		return fault.Request(`%q cannot name a sheet: use at most %d characters, none of []:*?/\, and no apostrophe at either end`, name, longest)
	}
	return nil
}

// checkOlder keeps one table from replacing a workbook of several, or of one that the user seems to be adding to.
func checkOlder(run *flow.Run, out io.Writer, sheet string) error {
	replacement, ok := out.(catalog.Replacement)
	if !ok {
		return nil
	}
	file, err := input.Open(run.Context, replacement.Path, run.TempDir)
	if err != nil {
		return err
	}
	defer file.Close()
	stored, err := file.Random()
	if err != nil {
		return err
	}
	book, err := openWorkbook(run.Context, stored)
	if err == nil && (len(book.sheets) > 1 || len(book.sheets) == 1 && sheet != "" && !strings.EqualFold(book.sheets[0].name, sheet)) {
		return fault.Request("%s holds other sheets (%s), which would be lost: write to a new file, or pass --overwrite", replacement.Path, book.sheetNames())
	}
	return nil
}

func headerRow(schema table.Schema) []byte {
	if schema.Nameless {
		return nil
	}
	header := []byte("<row>")
	for _, name := range schema.Names() {
		header = appendTextCell(header, []byte(name), name)
	}
	return append(header, "</row>\n"...)
}

func encloseRows(a *mem.Arena, rows vector.Vector) vector.Vector {
	return vector.Concatenated(vector.Repeat(a, []byte("<row>"), rows.Len()), rows, vector.Repeat(a, []byte("</row>"), rows.Len()))
}

// A rowChecker passes whole lines on, a row to each, as long as a sheet can hold them.
type rowChecker struct {
	out  io.Writer
	rows int
}

func (c *rowChecker) Write(lines []byte) (int, error) {
	good, refusal, refused := bytes.Cut(lines, []byte{refusalMark})
	c.rows += bytes.Count(good, []byte("\n"))
	if refused {
		reason, _, _ := bytes.Cut(refusal, []byte{refusalMark})
		return 0, fmt.Errorf("row %d of the sheet, %s", c.rows+1, reason)
	}
	if c.rows > maxRows {
		return 0, fmt.Errorf("the table has more than the %d rows that a sheet holds with its header: write CSV or Parquet", maxRows)
	}
	return c.out.Write(lines)
}

const (
	declaration    = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	mainNamespace  = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	linkNamespace  = `http://schemas.openxmlformats.org/officeDocument/2006/relationships`
	linksStart     = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	spreadsheetXML = `application/vnd.openxmlformats-officedocument.spreadsheetml`
	sheetEnd       = `</sheetData></worksheet>`

	typesPart = `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + spreadsheetXML + `.sheet.main+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + spreadsheetXML + `.styles+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + spreadsheetXML + `.worksheet+xml"/></Types>`
	packageLinksPart = linksStart + `<Relationship Id="rId1" Type="` + linkNamespace + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`
	bookLinksPart    = linksStart + `<Relationship Id="rId1" Type="` + linkNamespace + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + linkNamespace + `/styles" Target="styles.xml"/></Relationships>`
	bookPart   = `<workbook ` + mainNamespace + ` xmlns:r="` + linkNamespace + `"><sheets><sheet name="%s" sheetId="1" r:id="rId1"/></sheets></workbook>`
	plainStyle = ` fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`
	stylesPart = `<styleSheet ` + mainNamespace + `><numFmts count="3"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>` +
		`<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/><numFmt numFmtId="166" formatCode="yyyy\-mm\-dd\ hh:mm:ss.000"/></numFmts>` +
		`<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="8">` +
		`<xf numFmtId="0"` + plainStyle + `<xf numFmtId="164"` + plainStyle + `<xf numFmtId="165"` + plainStyle + `<xf numFmtId="166"` + plainStyle +
		`<xf numFmtId="21"` + plainStyle + `<xf numFmtId="46"` + plainStyle + `<xf numFmtId="1"` + plainStyle + `<xf numFmtId="0" quotePrefix="1"` + plainStyle +
		`</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
)

type part struct{ name, content string }

// parts returns the whole workbook up to the sheet's first row.
func parts(sheet string, schema table.Schema) []part {
	var widths strings.Builder
	for i, field := range schema.Fields {
		// Excel shows #### for a date or number that is wider than its column.
		width := len("123456789012345")
		if value.Family(field.Type) == value.Timestamp {
			width = len(time.DateTime + ".000")
		}
		fmt.Fprintf(&widths, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width+1)
	}
	return []part{
		{"[Content_Types].xml", typesPart},
		{"_rels/.rels", packageLinksPart},
		{"xl/workbook.xml", fmt.Sprintf(bookPart, appendEscaped(nil, []byte(sheet)))},
		{"xl/_rels/workbook.xml.rels", bookLinksPart},
		{"xl/styles.xml", stylesPart},
		{"xl/worksheets/sheet1.xml", `<worksheet ` + mainNamespace + `><cols>` + widths.String() + `</cols><sheetData>`},
	}
}
