package csv

import (
	"bytes"
	stdcsv "encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A reading is all that the reader makes of a file.
type reading struct {
	rows    [][]string
	lines   []int64
	written string
	err     string
}

func (r reading) String() string {
	return fmt.Sprintf("%q at %v, written %q, error %q", r.rows, r.lines, r.written, r.err)
}

func read(t *testing.T, text []byte, options format.ReadOptions, chunkBytes int, out byte) (r reading) {
	t.Helper()
	err := flow.Do(t.Context(), flow.Settings{Threads: 3, Switches: flow.Switches{ChunkBytes: chunkBytes}}, func(run *flow.Run) error {
		opened, err := CSV.Open(t.Context(), input.FromReader(t.Context(), "f", bytes.NewReader(text), ""), options)
		if err != nil {
			return err
		}
		source := format.NewSource(opened, format.Declared{})
		var written strings.Builder
		if err := CSV.Write(run, &written, source, format.WriteOptions{Delimiter: out}); err != nil {
			return err
		}
		r.written = written.String()
		return source.Scan(run, table.Scan{Wants: table.EachColumn(source.Describe().Schema)}, func(w *flow.Worker, batch table.Batch) error {
			a := mem.NewArena(run.Pool)
			columns, err := vector.ForceAll(a, batch.Vectors)
			if err != nil {
				return err
			}
			return w.InTurn(batch.More, func() error {
				for row := range batch.Rows {
					var cells []string
					for _, v := range columns {
						cells = append(cells, string(v.(vector.Text).At(row)))
					}
					r.rows, r.lines = append(r.rows, cells), append(r.lines, batch.Locate(row).Line)
				}
				return nil
			})
		})
	})
	if err != nil {
		return reading{err: err.Error()}
	}
	return r
}

// standard reads text with encoding/csv. It reports false for text that the two are not meant to read alike.
func standard(text []byte, width int, delimiter rune) (rows [][]string, lines []int64, ok bool) {
	reader := stdcsv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord, reader.Comma = -1, delimiter
	for {
		row, err := reader.Read()
		if err != nil {
			return rows, lines, err == io.EOF
		}
		if len(row) > width || len(row) == 1 && row[0] != "" && strings.Trim(row[0], " \t") == "" {
			return nil, nil, false
		}
		if line, _ := reader.FieldPos(0); strings.Join(row, "") != "" {
			rows, lines = append(rows, append(row, make([]string, width-len(row))...)), append(lines, int64(line))
		}
	}
}

// withoutCR does to cells what encoding/csv does.
func withoutCR(rows [][]string) string {
	return strings.ReplaceAll(fmt.Sprintf("%q", rows), `\r\n`, `\n`)
}

func randomFile(random *rand.Rand) []byte {
	cells := []string{"", "a", "12", `""`, `"b"`, `"c,d"`, `"e""f"`, "\"g\nh\"", "\"\r\n\"", "é", "i;j", `"` + strings.Repeat("k", 70) + `,"`, `",` + strings.Repeat("l", 130) + `"`}
	if random.IntN(3) == 0 {
		cells = append(cells, `5" pipe`, `"m"n`, "\n", `"o" `, "\r")
	}
	lineEnd := []string{"\n", "\r\n"}[random.IntN(2)]
	cells = cells[:1+random.IntN(len(cells))]
	var text []byte
	for range random.IntN(30) {
		text = fmt.Append(text, cells[random.IntN(len(cells))], ",", cells[random.IntN(len(cells))], ",", cells[random.IntN(len(cells))], lineEnd)
	}
	return text[:len(text)-min(len(text), random.IntN(3))]
}

// FuzzReader checks the reader against encoding/csv, and against itself with
// chunks that end anywhere, inside quotes too.
func FuzzReader(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 400 {
		f.Add(randomFile(random), uint8(random.IntN(256)))
	}
	options := format.ReadOptions{Delimiter: ',', NoHeader: true, Names: []string{"x", "y", "z"}}
	f.Fuzz(func(t *testing.T, text []byte, chunk uint8) {
		// A first row fixes the dialect, whatever follows.
		text = append([]byte("x,y,z\n"), text...)
		out := []byte{',', ';'}[chunk%2]
		whole := read(t, text, options, 0, out)
		for _, level := range kernel.Levels() {
			restore := kernel.Use(level)
			got := read(t, text, options, 1+int(chunk), out)
			if restore(); got.String() != whole.String() && (got.err == "" || whole.err == "" || utf8.Valid(text)) {
				t.Fatalf("%q in chunks of %d gives\n%s\nand whole\n%s", text, 1+int(chunk), got, whole)
			}
		}
		rows, lines, ok := standard(text, 3, ',')
		if loneCR := bytes.Count(text, []byte("\r")) != bytes.Count(text, []byte("\r\n")); !ok || loneCR || !utf8.Valid(text) {
			return
		}
		if withoutCR(whole.rows) != withoutCR(rows) || !slices.Equal(whole.lines, lines) {
			t.Fatalf("%q gives\n%s\nwant %q at %v", text, whole, rows, lines)
		}
		want := []byte(strings.Join(options.Names, string(out)) + "\n")
		for _, row := range whole.rows {
			for _, cell := range row {
				want = append(newSpecials(out).appendCell(want, []byte(cell)), out)
			}
			want[len(want)-1] = '\n'
		}
		if whole.written != string(want) {
			t.Fatalf("%q is written %q, want %q", text, whole.written, want)
		}
	})
}

// FuzzLayout lets the reader find the layout itself: whatever it decides, chunks must not matter.
func FuzzLayout(f *testing.F) {
	for _, c := range layouts {
		f.Add([]byte(c.text), uint8(len(c.text)/3))
	}
	f.Fuzz(func(t *testing.T, text []byte, chunk uint8) {
		options := format.ReadOptions{NoQuotes: chunk > 200}
		whole, got := read(t, text, options, 0, ','), read(t, text, options, 1+int(chunk%100), ',')
		if got.String() != whole.String() && utf8.Valid(text) || strings.Contains(whole.err, "runtime error") {
			t.Fatalf("%q in chunks gives\n%s\nand whole\n%s", text, got, whole)
		}
	})
}

var layouts = []struct{ name, text, want, err string }{
	{name: "semicolons and decimal commas", text: "a;b\n1,5;2,5\n", want: "a,b\n\"1,5\",\"2,5\"\n"},
	{name: "tabs", text: "a\tb\n1\tx, y\n", want: "a,b\n1,\"x, y\"\n"},
	{name: "bars", text: "a|b\n1|2", want: "a,b\n1,2\n"},
	{name: "lists in a cell", text: "id,tags\n1,a;b;c\n2,d;e;f\n", want: "id,tags\n1,a;b;c\n2,d;e;f\n"},
	{name: "separator line", text: "sep=;\r\na,b;c\r\n1,2;3\r\n", want: "\"a,b\",c\n\"1,2\",3\n"},
	{name: "carriage returns", text: "a,b\r1,2\r3,4\r", want: "a,b\n1,2\n3,4\n"},
	{name: "spaces after separators", text: "a, b\n1, \"x, y\"\n2, \n", want: "a,b\n1,\"x, y\"\n2,\n"},
	{name: "some spaces are values", text: "a,b\n1, x\n", want: "a,b\n1, x\n"},
	{name: "titles", text: "Sales, March\n\nid;n;m\n1;2;3\n", want: "id,n,m\n1,2,3\n"},
	{name: "unnamed row labels", text: ",a\n0,x\n1,y\n", want: "column1,a\n0,x\n1,y\n"},
	{name: "two columns of row labels", text: ",,v\na,x,1\nb,y,2\n", want: "column1,column2,v\na,x,1\nb,y,2\n"},
	{name: "no space before a quote", text: "a, b, c\n1,\"x, y\", z\n", want: "a,b,c\n1,\"x, y\",z\n"},
	{name: "every row too long", text: "id,n\n1,a,b,c,d\n2,e,f,g,h\n", err: "f, line 2: the row has 5 values"},
	{name: "empty last column", text: "a,b,\n1,2,\n", want: "a,b\n1,2\n"},
	{name: "unnamed last column", text: "a,b,\n1,2,3\n", want: "a,b,column3\n1,2,3\n"},
	{name: "trailing separators", text: "a,b\n1,2,\n3,4,\n", want: "a,b\n1,2\n3,4\n"},
	{name: "one column", text: "name\nAda\na;b\n\nBo\n", want: "name\nAda\na;b\nBo\n"},
	{name: "short and empty rows", text: "a,b,c\n1\n,,\n  \n2,3,4\n", want: "a,b,c\n1,,\n2,3,4\n"},
	{name: "quotes as characters", text: "a,b\n5\" pipe,\"Weird Al\" Y\n", want: "a,b\n\"5\"\" pipe\",\"\"\"Weird Al\"\" Y\"\n"},
	{name: "header alone", text: "a;b", want: "a,b\n"},
	{name: "two delimiters fit", text: "a,b;c\n1,2;3\n", err: "--delimiter"},
	{name: "extra value", text: "a,b\n1,2\n\"x\ny\",2\n3,4,5\n", err: "f, line 5: the row has 3 values"},
	{name: "unclosed quote", text: "a,b\n1,2\n3,\"x\n4,y\n", err: "f, line 3: a quote opens"},
	{name: "quote closed by the next", text: "a,b\n1,\"x\n2,\"y\"\n", err: "f, line 2: a quoted cell has text behind"},
	{name: "not UTF-8", text: "a,b\n1,2\n3,caf\xe9\n", err: "f, line 3: byte 0xE9 is not UTF-8"},
	{name: "UTF-16 without a mark", text: "a\x00,\x00b\x00\n\x00", err: "--encoding"},
	{name: "empty", text: "\n\n", err: "f is empty"},
}

func TestLayouts(t *testing.T) {
	for _, c := range layouts {
		got := read(t, []byte(c.text), format.ReadOptions{}, 0, ',')
		if got.written != c.want || !strings.Contains(got.err, c.err) {
			t.Errorf("%s: got %q and error %q, want %q and error %q", c.name, got.written, got.err, c.want, c.err)
		}
	}
}

// A long chunk of many short cells has each column collected before it is read.
func TestWideChunksKeepTheirCells(t *testing.T) {
	cells := strings.Split(strings.Repeat(`12.5,,"a""b",x,`, 10)+"end", ",")
	text := strings.Repeat(strings.Join(cells, ",")+"\n", 20_000)
	got := read(t, []byte(text), format.ReadOptions{Delimiter: ',', NoHeader: true}, len(text), ',')
	want := strings.Split(strings.Repeat(`12.5,,a"b,x,`, 10)+"end", ",")
	if len(got.rows) != 20_000 || slices.ContainsFunc(got.rows, func(row []string) bool { return !slices.Equal(row, want) }) {
		t.Errorf("%d rows, error %q, and some are not %q", len(got.rows), got.err, want)
	}
}
