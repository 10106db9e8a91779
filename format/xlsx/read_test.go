package xlsx_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/format/xlsx"
)

var using = tenon.Using(xlsx.Format)

// workbook returns a file whose first visible sheet has the given rows. Each change is a part's name and then its content.
func workbook(rows string, changes ...string) []byte {
	parts := map[string]string{
		"_rels/.rels":     `<Relationships><Relationship Id="a" Type="x/officeDocument" Target="/xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook><sheets><sheet name="Data" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="a.xml"/>
			<Relationship Id="b" Type="x/sharedStrings" Target="b.xml"/><Relationship Id="c" Type="x/styles" Target="c.xml"/></Relationships>`,
		"xl/a.xml": `<?xml version="1.0"?><worksheet><sheetData>` + rows + `</sheetData></worksheet>`,
		"xl/b.xml": `<sst><si><t>id</t></si><si><r><rPr><b/></rPr><t>ri</t></r><r><t>ch</t></r><rPh><t>no</t></rPh></si><si/></sst>`,
		"xl/c.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="000\-00"/>
			<numFmt numFmtId="166" formatCode='[Red]0.0" days"'/><numFmt numFmtId="167" formatCode="[$-409]d/m/yy\ h:mm"/></numFmts>
			<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/>
			<xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="167"/><xf numFmtId="21"/><xf numFmtId="46"/></cellXfs></styleSheet>`,
	}
	for ; len(changes) > 0; changes = changes[2:] {
		parts[changes[0]] = changes[1]
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(part, content)
	}
	_ = archive.Close()
	return file.Bytes()
}

// grid spells lines of text cells, which bars separate.
func grid(lines string) string {
	var rows strings.Builder
	for line := range strings.SplitSeq(lines, "\n") {
		rows.WriteString(`<row><c t="str"><v>` + strings.ReplaceAll(line, "|", `</v></c><c t="str"><v>`) + `</v></c></row>`)
	}
	return rows.String()
}

func convert(t testing.TB, file []byte, name, to string) (string, error) {
	var out strings.Builder
	_, err := tenon.Read(name, bytes.NewReader(file)).Write(t.Context(), &out, using, tenon.OutputFormat(to))
	return out.String(), err
}

const header = `<row><c t="s"><v>0</v></c></row>`

var cells = map[string]string{
	`<c t="s"><v>1</v></c>`: `"rich"`,
	`<c t="inlineStr"><is><t> a&amp;&#x41;_x000D__x005F_x0041_<!-- > --><![CDATA[<&]]></t></is></c>`: `" a&A\r_x0041_<&"`,
	`<x:c r='C7' t = "b"><x:v>1</x:v></x:c>`:                                                         `true`,
	`<c><f>1>0</f><v>2.6200000000000001</v></c>`:                                                     `2.62`,
	`<c><v>1.234E+3</v></c>`:                                                                         `1234`,
	`<c><v>9007199254740993</v></c>`:                                                                 `9007199254740993`,
	`<c t="e"><v>#N/A</v></c>`:                                                                       `null`,
	`<c><f>A1</f><v/></c>`:                                                                           `null`,
	`<c s="1"><v>45355</v></c>`:                                                                      `"2024-03-04"`,
	`<c s="1"><v>1</v></c>`:                                                                          `"1900-01-01"`,
	`<c s="1"><v>61</v></c>`:                                                                         `"1900-03-01"`,
	`<c s="1"><v>-1</v></c>`:                                                                         `-1`,
	`<c s="2"><v>1001</v></c>`:                                                                       `"01001"`,
	`<c s="3"><v>7</v></c>`:                                                                          `"000-07"`,
	`<c s="3"><v>1234567</v></c>`:                                                                    `"12345-67"`,
	`<c s="4"><v>2.5</v></c>`:                                                                        `2.5`,
	`<c s="5"><v>45355.479166666664</v></c>`:                                                         `"2024-03-04T11:30:00"`,
	`<c s="6"><v>0.75</v></c>`:                                                                       `"18:00:00"`,
	`<c s="7"><v>1.25</v></c>`:                                                                       `"30:00:00"`,
	`<c t="d"><v>2024-03-04T11:30:00</v></c>`:                                                        `"2024-03-04T11:30:00"`,
}

func TestCells(t *testing.T) {
	for cell, want := range cells {
		top := header
		if strings.Contains(cell, "C7") {
			top = `<row><c r="C6" t="s"><v>0</v></c></row>`
		}
		got, err := convert(t, workbook(top+"<row>"+cell+"</row>"), "in.xlsx", "jsonl")
		if want = `{"id":` + want + "}\n"; err != nil || got != want {
			t.Errorf("%s gives %s and %v, want %s", cell, got, err, want)
		}
	}
}

func TestColumnsAndDateSystems(t *testing.T) {
	const in1904 = `<workbook><workbookPr date1904="1"/><sheets><sheet name="Old" state="hidden"/><sheet name="Data" r:id="a"/></sheets></workbook>`
	rows := grid("day|mixed|x") + `<row><c s="1"><v>0</v></c><c><v>7</v></c><c><v>21</v></c></row><row><c/><c t="s"><v>1</v></c><c><v>0.5</v></c></row>`
	for to, want := range map[string]string{
		"csv":   "day,mixed,x\n1904-01-01,7,21\n,rich,0.5\n",
		"jsonl": `{"day":"1904-01-01","mixed":"7","x":21.0}` + "\n" + `{"day":null,"mixed":"rich","x":0.5}` + "\n",
	} {
		if got, err := convert(t, workbook(rows, "xl/workbook.xml", in1904), "-", to); err != nil || got != want {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}
}

func TestWhereTheTableIs(t *testing.T) {
	formatted := []string{
		"xl/_rels/a.xml.rels", `<Relationships><Relationship Id="a" Type="x/table" Target="t.xml"/></Relationships>`,
		"xl/t.xml", `<table ref="A2:B4" totalsRowCount="1"></table>`,
	}
	for _, test := range []struct {
		lines, want string
		changes     []string
	}{
		{"Stock\n\n|a|b|c\n|1|2|3\n\n|4||\n|5|6|7\n\n|Source: the shop\nThanks", "a,b,c\n1,2,3\n4,,\n5,6,7\n", nil},
		{"a|b\nAnn Lee|1\n\nBo van Dam", "a,b\nAnn Lee,1\nBo van Dam,\n", nil},
		{"|b\nx|1\ny|2", "column1,b\nx,1\ny,2\n", nil},
		{"wide|title\na|b\n1|2\nTotal|2\nnote", "a,b\n1,2\n", formatted},
		{"wide|title\na|b\n1|2\n3|4\n5|6", "a,b\n1,2\n3,4\n5,6\n", formatted},
	} {
		if got, err := convert(t, workbook(grid(test.lines), test.changes...), "in.xlsx", "csv"); err != nil || got != test.want {
			t.Errorf("%q gives %q and %v, want %q", test.lines, got, err, test.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	good := workbook(header)
	for want, file := range map[string][]byte{
		"is cut short":        good[:len(good)/2],
		"unexpected EOF":      workbook("", "xl/a.xml", "<worksheet><sheetData>"+header),
		"a string that it":    workbook(`<row><c t="s"><v>9</v></c></row>`),
		"outside the bounds":  workbook(`<row><c r="XFE1"><v>1</v></c></row>`),
		"A1 is out of order":  workbook(`<row><c r="B1"><v>1</v></c><c r="A1"><v>1</v></c></row>`),
		"is empty":            workbook(""),
		"not an xlsx":         workbook("", "_rels/.rels", ""),
		"if it has a passwor": []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
	} {
		if _, err := convert(t, file, "in.xlsx", "csv"); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "in.xlsx") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := tenon.Read("in.xlsx", bytes.NewReader(good)).Write(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "tenon.Using(xlsx.Format)") {
		t.Errorf("without the format: %v", err)
	}
}

func TestWorkbooksSavedByExcel(t *testing.T) {
	folder := os.Getenv("TENON_DATA")
	if folder == "" {
		t.Skip("TENON_DATA does not name the folder of public test files")
	}
	for _, test := range []struct {
		file, sheet, start string
		rows               int
	}{
		{"deaths", "other", "Name,Profession,Age,Has kids,Date of birth,Date of death\nVera Rubin,scientist,88,true,1928-07-23,2016-12-25\n", 10},
		{"geometry", "", "B3,C3,D3\nB4,C4,D4\n", 3},
		{"datasets", "quakes", "lat,long,depth,mag,stations\n-20.42,181.62,562,4.8,41\n", 1000},
		{"type-me", "3", "maybe a datetime?,explanation\n,empty\n2016-05-23,date only format\n2016-04-28 11:30:00,", 7},
	} {
		var out strings.Builder
		_, err := tenon.Open(filepath.Join(folder, "readxl", test.file+".xlsx"), tenon.Sheet(test.sheet)).Write(t.Context(), &out, using)
		if got := out.String(); err != nil || !strings.HasPrefix(got, test.start) || strings.Count(got, "\n") != 1+test.rows {
			t.Errorf("%s gives %.300q and %v", test.file, got, err)
		}
	}
}

func FuzzSheet(f *testing.F) {
	for cell := range cells {
		f.Add(header+"<row>"+cell+"</row>", `[h]"x"\-00;`)
	}
	f.Fuzz(func(t *testing.T, rows, code string) {
		styles := `<s><numFmts><numFmt numFmtId="9" formatCode='` + code + `'/></numFmts><cellXfs><xf/><xf numFmtId="9"/><xf numFmtId="14"/></cellXfs></s>`
		if _, err := convert(t, workbook(rows, "xl/c.xml", styles), "in.xlsx", "jsonl"); err != nil && strings.Contains(err.Error(), "runtime error") {
			t.Fatal(err)
		}
	})
}

func TestASheetTooLargeForTheLimitIsRefused(t *testing.T) {
	large := workbook(grid("text" + strings.Repeat("\n"+strings.Repeat("x", 30_000), 500)))
	for limit, refused := range map[int64]bool{64e6: true, 128e6: false} {
		_, err := tenon.Read("large.xlsx", bytes.NewReader(large)).Write(t.Context(), io.Discard, using, tenon.Memory(limit))
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "large.xlsx: a sheet is held whole") {
			t.Errorf("a limit of %d gives the error %v", limit, err)
		}
	}
}
