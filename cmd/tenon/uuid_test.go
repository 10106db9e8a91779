package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon"
)

// This is tested here because the command, unlike the library's tests, does not link Arrow's own UUID type.
func TestUUIDsMatchTheirText(t *testing.T) {
	const text = "id\n30313233-3435-3637-3839-616263646566\n"
	field := arrow.Field{Name: "id", Type: &arrow.FixedSizeBinaryType{ByteWidth: 16}, Metadata: arrow.MetadataFrom(map[string]string{"ARROW:extension:name": "arrow.uuid"})}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{field}, nil))
	builder.Field(0).(*array.FixedSizeBinaryBuilder).Append([]byte("0123456789abcdef"))
	ids := tenon.FromRecords(builder.Schema(), builder.NewRecordBatch())
	for _, name := range []string{"first.parquet", "second.arrow", "third.parquet"} {
		path := filepath.Join(t.TempDir(), name)
		if _, err := ids.WriteFile(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		ids = tenon.Open(path)
		var out strings.Builder
		_, err := ids.Join(tenon.Read("ids.csv", strings.NewReader(text)), tenon.On("id")).Write(t.Context(), &out)
		if err != nil || out.String() != text {
			t.Errorf("%s: got %q and %v, want %q", name, &out, err, text)
		}
	}
}
