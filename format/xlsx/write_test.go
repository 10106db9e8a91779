package xlsx_test

import (
	"archive/zip"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

// roundTrip writes a table as a workbook, checks that its parts are XML, and reads it back.
func roundTrip(t *testing.T, table, name, to string) string {
	t.Helper()
	file, err := convert(t, []byte(table), name, "xlsx")
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range archive.File {
		content, err := part.Open()
		if err == nil {
			err = xml.NewDecoder(content).Decode(new(struct{}))
		}
		if err != nil {
			t.Fatalf("%s: %v", part.Name, err)
		}
	}
	back, err := convert(t, []byte(file), "back.xlsx", to)
	if err != nil {
		t.Fatal(err)
	}
	return back
}

func TestValuesSurvive(t *testing.T) {
	const table = `id,long,x,code,yes,day,at,fine,formula
1,9007199254740993,0.30000000000000004,007,true,2024-03-04,2024-03-04 11:30:00.25,2024-03-04T11:30:00.000001,=1+1
123456789012345,,-1e-310,1e5,false,1899-12-31,9999-12-31 23:59:59.999,,@x
,-1,inf,,,,,,
`
	if got := roundTrip(t, table, "in.csv", "csv"); got != table {
		t.Errorf("got\n%s", got)
	}
	const typed = `{"n":1,"x":2.5,"s":"3","b":true,"big":"1234567890123456"}` + "\n"
	if got := roundTrip(t, strings.Replace(typed, `"1234567890123456"`, "1234567890123456", 1), "in.jsonl", "jsonl"); got != typed {
		t.Errorf("got %s", got)
	}
}

func TestAnyTextSurvives(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"_", "_x0041", "_x000D_", "\r", "\n", "\t", " ", "\x00", "\x1b", "\uffff", "&amp;", "<", `"`, "é", "😀", "=", "]]>"}
	var table strings.Builder
	for range 3000 {
		text := ""
		for range 1 + rng.IntN(5) {
			text += pieces[rng.IntN(len(pieces))]
		}
		_ = json.NewEncoder(&table).Encode(map[string]string{"<a&b>": text})
	}
	// Straight from JSON to JSON, the escapes would stay as they are written.
	typed, typedErr := convert(t, []byte(table.String()), "in.jsonl", "arrow")
	want, err := convert(t, []byte(typed), "in.arrow", "jsonl")
	if err = errors.Join(typedErr, err); err != nil {
		t.Fatal(err)
	}
	if got := roundTrip(t, table.String(), "in.jsonl", "jsonl"); got != want {
		t.Error("the text changed")
	}
}

func TestWhatASheetCannotHold(t *testing.T) {
	for want, table := range map[string]string{
		"more than the 1048576 rows":                            "a\n" + strings.Repeat("1\n", 1<<20),
		"has 16385 columns":                                     strings.Repeat("a,", 1<<14) + "a\n",
		`row 3 of the sheet, column "a": the cell has 32768 ch`: "a\n" + strings.Repeat("é", 1<<15-1) + "\n" + strings.Repeat("😀", 1<<14) + "\n",
	} {
		if _, err := tenon.Read("in.csv", strings.NewReader(table)).Write(t.Context(), io.Discard, using, tenon.OutputFormat("xlsx")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOtherSheetsAreNotLostUnasked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.xlsx")
	older := workbook(header, "xl/workbook.xml", `<workbook><sheets><sheet name="A" r:id="a"/><sheet name="B" r:id="a"/></sheets></workbook>`)
	if err := os.WriteFile(path, older, 0o600); err != nil {
		t.Fatal(err)
	}
	table := tenon.Read("in.csv", strings.NewReader("a\n1\n"))
	if _, err := table.WriteFile(t.Context(), path, using); err == nil || !strings.Contains(err.Error(), "--overwrite") {
		t.Errorf("got %v", err)
	}
	if kept, _ := os.ReadFile(path); string(kept) != string(older) {
		t.Error("the older file changed")
	}
	if _, err := table.WriteFile(t.Context(), path, using, tenon.Overwrite()); err != nil {
		t.Error(err)
	}
}
