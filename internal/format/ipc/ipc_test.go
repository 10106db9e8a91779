package ipc_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/arrio"
	arrowipc "github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/vector/vectortest"
)

func randomRecords(types []arrow.DataType, lengths ...int) (records []arrow.RecordBatch) {
	random := rand.New(rand.NewPCG(3, 4))
	var fields []arrow.Field
	for _, t := range types {
		fields = append(fields, arrow.Field{Name: t.String(), Type: t, Nullable: true})
	}
	for _, rows := range lengths {
		var columns []arrow.Array
		for _, t := range types {
			columns = append(columns, vectortest.Random(random, t, rows))
		}
		records = append(records, array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(rows)))
	}
	return records
}

func cells(records ...arrow.RecordBatch) [][]string {
	columns := make([][]string, records[0].NumCols())
	for _, record := range records {
		for i, column := range record.Columns() {
			columns[i] = append(columns[i], vectortest.Cells(column)...)
		}
	}
	return columns
}

func write(t testing.TB, format string, records []arrow.RecordBatch) []byte {
	var out bytes.Buffer
	if _, err := tenon.FromRecords(records[0].Schema(), records...).Write(t.Context(), &out, tenon.OutputFormat(format)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// rewrite passes a stream through Arrow's own reader and writer.
func rewrite(t testing.TB, stream []byte, options ...arrowipc.Option) []byte {
	reader, err := arrowipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	writer := arrowipc.NewWriter(&out, append(options, arrowipc.WithSchema(reader.Schema()))...)
	if _, err := arrio.Copy(writer, reader); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func expect(t *testing.T, what string, got, want []arrow.RecordBatch) {
	t.Helper()
	wanted := cells(want...)
	for i, column := range cells(got...) {
		if field := want[0].Schema().Field(i); !arrow.TypeEqual(got[0].Column(i).DataType(), field.Type) || !slices.Equal(column, wanted[i]) {
			t.Errorf("%s: column %s is %s\n%q, want\n%q", what, field.Name, got[0].Column(i).DataType(), column, wanted[i])
		}
	}
}

func TestEveryTypeComesBack(t *testing.T) {
	want := randomRecords(vectortest.Types(), 20, 0, 1, 70)
	stream := write(t, "arrows", want)
	for what, data := range map[string][]byte{
		"file": write(t, "arrow", want), "stream": stream,
		"lz4": rewrite(t, stream, arrowipc.WithLZ4()), "zstd": rewrite(t, stream, arrowipc.WithZstd()),
	} {
		for _, from := range []io.Reader{bytes.NewReader(data), bytes.NewBuffer(data)} {
			got, _, err := tenon.Read("nameless", from).Records(t.Context(), tenon.TempDir(t.TempDir()))
			if err != nil {
				t.Fatal(what, err)
			}
			expect(t, what, got, want)
		}
	}
}

func TestArrowReadsTheFile(t *testing.T) {
	want := randomRecords(vectortest.Types(), 20, 70)
	reader, err := arrowipc.NewFileReader(bytes.NewReader(write(t, "arrow", want)))
	if err != nil {
		t.Fatal(err)
	}
	got := make([]arrow.RecordBatch, reader.NumRecords())
	for i := range got {
		if got[i], err = reader.RecordBatchAt(i); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, "file", got, want)
}

func TestCutShortIsNeverSilent(t *testing.T) {
	for _, format := range []string{"arrow", "arrows"} {
		data := write(t, format, randomRecords([]arrow.DataType{arrow.BinaryTypes.String}, 5, 5))
		for size := range data {
			_, report, err := tenon.Read("cut.arrow", bytes.NewReader(data[:size])).Records(t.Context())
			if err == nil && len(report.Warnings) == 0 || err != nil && !strings.Contains(err.Error(), "cut.arrow") {
				t.Errorf("%s cut to %d bytes: %v", format, size, err)
			}
		}
	}
}

// Whatever is accepted must be sound enough to be written again.
func FuzzRead(f *testing.F) {
	for _, t := range vectortest.Types()[:32] {
		records := randomRecords([]arrow.DataType{t}, 6)
		f.Add(write(f, "arrow", records))
		f.Add(write(f, "arrows", records))
	}
	text := write(f, "arrows", randomRecords([]arrow.DataType{arrow.BinaryTypes.String}, 30))
	f.Add(rewrite(f, text, arrowipc.WithLZ4()))
	f.Add(rewrite(f, text, arrowipc.WithZstd()))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := tenon.Read("fuzz.arrow", bytes.NewReader(data)).Write(t.Context(), &fewWrites{20}, tenon.OutputFormat("arrows"))
		if err != nil && !errors.Is(err, io.ErrShortWrite) && !strings.Contains(err.Error(), "fuzz.arrow") {
			t.Error(err)
		}
	})
}

// fewWrites ends the work on a small file that holds billions of missing values.
type fewWrites struct{ left int }

func (w *fewWrites) Write(p []byte) (int, error) {
	if w.left--; w.left < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}
