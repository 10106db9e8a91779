package parts_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

// The oracle is one file with the same rows. Some parts are large enough for all threads to share.
func TestPartsGiveWhatOneFileGives(t *testing.T) {
	rng, folder := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	whole := bytes.NewBufferString("id,text,n\n")
	for part := range 30 {
		rows, swapped := rng.IntN(50), part > 0 && rng.IntN(2) == 0
		if part%13 == 5 {
			rows = 20_000
		}
		header, layout := "id,text\n", "%d,%s\n"
		if swapped {
			header, layout = "text,id\n", "%[2]s,%[1]d\n"
		}
		content := bytes.NewBufferString(header)
		for range rows {
			id, text := rng.IntN(6), `"a,`+strings.Repeat("b", rng.IntN(220))+`"`
			fmt.Fprintf(content, layout, id, text)
			fmt.Fprintf(whole, "%d,%s,%d\n", id, text, part)
		}
		below := filepath.Join(folder, fmt.Sprint("n=", part))
		if err := os.Mkdir(below, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(below, "part.csv"), content.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	other := tenon.Read("other.csv", strings.NewReader("id,name\n1,Ann\n2,Bo\n9,Cy\n"))
	for _, to := range []string{"csv", "jsonl", "parquet"} {
		results := func(table *tenon.Table) (text string) {
			for _, joined := range []*tenon.Table{table.Join(other, tenon.On("id")), other.Join(table, tenon.On("id"), tenon.How(tenon.Full))} {
				var written, plain bytes.Buffer
				if _, err := joined.Write(t.Context(), &written, tenon.OutputFormat(to), tenon.Threads(3)); err != nil {
					t.Fatal(err)
				}
				if _, err := tenon.Read("out."+to, bytes.NewReader(written.Bytes())).Write(t.Context(), &plain); err != nil {
					t.Fatal(err)
				}
				text += plain.String()
			}
			return text
		}
		if results(tenon.Open(folder)) != results(tenon.Read("whole.csv", bytes.NewReader(whole.Bytes()))) {
			t.Errorf("the %s output differs", to)
		}
	}
}
