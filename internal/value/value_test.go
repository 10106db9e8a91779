package value

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/vector"
)

var (
	primitive = arrow.PrimitiveTypes
	fixed     = arrow.FixedWidthTypes
	textType  = arrow.BinaryTypes.String
)

func newArena(t testing.TB) *mem.Arena {
	pool := mem.NewPool()
	t.Cleanup(pool.Close)
	return mem.NewArena(pool)
}

// textOf has empty cells missing, as in CSV, and digits behind the last so that none may be read by mistake.
func textOf(a *mem.Arena, cells ...string) vector.Text {
	b := vector.NewTextBuilder(a, len(cells))
	for _, cell := range cells {
		if cell == "" {
			b.EndMissing()
		} else {
			b.Add([]byte(cell))
		}
	}
	b.Data = append(b.Room(len(window{})), strings.Repeat("7", len(window{}))...)
	return b.Text
}

func joined(text vector.Text) string {
	cells := make([]string, text.Len())
	for row := range cells {
		cells[row] = string(text.At(row))
	}
	return strings.Join(cells, "|")
}

func fromJSON(t *testing.T, dataType arrow.DataType, cells string) vector.Array {
	t.Helper()
	values, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader("["+cells+"]"))
	if err != nil {
		t.Fatal(err)
	}
	return vector.Array{Array: values}
}

func TestCommon(t *testing.T) {
	cents := &arrow.Decimal32Type{Precision: 9, Scale: 2}
	for _, test := range []struct {
		a, b arrow.DataType
		want string
	}{
		{primitive.Int8, primitive.Int32, "int32"},
		{primitive.Uint32, primitive.Int8, "int64"},
		{primitive.Uint64, primitive.Int64, "decimal(20,0)"},
		{primitive.Int64, cents, "decimal(21,2)"},
		{primitive.Int32, primitive.Float32, "double"},
		{primitive.Int64, primitive.Float64, "text"},
		{cents, primitive.Float64, "text"},
		{arrow.Null, primitive.Date32, "date"},
		{fixed.Time32s, fixed.Time64us, "time(us)"},
		{fixed.Timestamp_s, fixed.Timestamp_ms, "timestamp(ms, UTC)"},
		{fixed.Timestamp_us, zonelessType, "text"},
		{&arrow.DictionaryType{IndexType: primitive.Int8, ValueType: primitive.Int16}, primitive.Uint8, "int16"},
	} {
		if ab, ba := Describe(Common(test.a, test.b)), Describe(Common(test.b, test.a)); ab != test.want || ba != test.want {
			t.Errorf("%s and %s: got %s and %s, want %s", test.a, test.b, ab, ba, test.want)
		}
	}
}
