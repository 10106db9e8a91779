package value

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/tenon/tenon/internal/vector"
)

func TestFormat(t *testing.T) {
	a := newArena(t)
	fields := []arrow.Field{{Name: `a"`, Type: primitive.Int8, Nullable: true}, {Name: "b", Type: primitive.Date32, Nullable: true}}
	for _, test := range []struct {
		dataType          arrow.DataType
		cells, text, json string // json is left out where it is the text
	}{
		{primitive.Int64, `0,-9223372036854775808,100000000`, "0|-9223372036854775808|100000000", ""},
		{primitive.Uint64, `18446744073709551615`, "18446744073709551615", ""},
		{primitive.Float64, `1,-0.0,0.1,1e15,1e16,0.00001`, "1.0|-0.0|0.1|1000000000000000.0|1e+16|1e-05", ""},
		{primitive.Float32, `0.1,"NaN","-Inf",null`, "0.1|NaN|-inf|", `0.1|"NaN"|"-Infinity"|null`},
		{&arrow.Decimal128Type{Precision: 38, Scale: 8}, `"-92233720368.54775808","92233720368.54775808","0"`, "-92233720368.54775808|92233720368.54775808|0.00000000", ""},
		{&arrow.Decimal128Type{Precision: 38, Scale: 2}, `"1.5","-0.07","100000000000000000000.01"`, "1.50|-0.07|100000000000000000000.01", ""},
		{NumberType, `"1.5","100","0"`, "1.5|100|0", ""},
		{fixed.Boolean, `true,null,false`, "true||false", "true|null|false"},
		{primitive.Date32, `-1,2932897,-719529`, "1969-12-31|+10000-01-01|-0001-12-31", `"1969-12-31"|"+10000-01-01"|"-0001-12-31"`},
		{fixed.Timestamp_ms, `-1`, "1969-12-31T23:59:59.999Z", `"1969-12-31T23:59:59.999Z"`},
		{zonelessType, `10`, "1970-01-01T00:00:00.000010", `"1970-01-01T00:00:00.000010"`},
		{fixed.Time32s, `3601`, "01:00:01", `"01:00:01"`},
		{fixed.Duration_ms, `"-360000500ms"`, "-100:00:00.500", `"-100:00:00.500"`},
		{fixed.MonthDayNanoInterval, `{"months":1,"days":-2,"nanoseconds":1500000000}`, "P1M-2DT1.5S", `"P1M-2DT1.5S"`},
		{arrow.BinaryTypes.Binary, `"YVz/AMOp"`, `a\x5C\xFF\x00é`, `"a\\x5C\\xFF\\x00é"`},
		{extensions.NewUUIDType(), `"123e4567-e89b-12d3-a456-426614174000"`, "123e4567-e89b-12d3-a456-426614174000", `"123e4567-e89b-12d3-a456-426614174000"`},
		{&arrow.DictionaryType{IndexType: primitive.Int8, ValueType: textType}, `"a",null,"a",""`, "a||a|", `"a"|null|"a"|""`},
		{arrow.Null, `null`, "", "null"},
		{arrow.ListOf(arrow.ListOf(textType)), `[["a",null],[]],null,[null]`, `[["a",null],[]]||[null]`, `[["a",null],[]]|null|[null]`},
		{arrow.FixedSizeListOf(2, primitive.Int8), `[1,2],[3,4]`, "[1,2]|[3,4]", ""},
		{arrow.ListViewOf(primitive.Int8), `[1],[],[3,4]`, "[1]|[]|[3,4]", ""},
		{arrow.MapOf(primitive.Int8, fixed.Boolean), `[{"key":1,"value":true},{"key":2}],[]`, `{"1":true,"2":null}|{}`, ""},
		{arrow.StructOf(fields...), `{"b":0}`, `{"a\"":null,"b":"1970-01-01"}`, ""},
		{arrow.DenseUnionOf(fields, []int8{3, 5}), `[5,0],[3,1]`, `{"b":"1970-01-01"}|{"a\"":1}`, ""},
		{arrow.SparseUnionOf(fields, []int8{3, 5}), `[3,null],[3,1]`, `|{"a\"":1}`, `null|{"a\"":1}`},
	} {
		// The second of two copies has an offset.
		v := fromJSON(t, test.dataType, test.cells+","+test.cells)
		v.Array = array.NewSlice(v.Array, int64(v.Len()/2), int64(v.Len()))
		if test.json == "" {
			test.json = test.text
		}
		if text, json := joined(Format(a, v, test.dataType)), joined(FormatJSON(a, v, test.dataType)); text != test.text || json != test.json {
			t.Errorf("%s: got %s and %s", test.dataType, text, json)
		}
		padding := vector.Taken{From: FormatJSON(a, v, test.dataType), Selection: vector.Selection{Rows: []uint32{vector.NoRow}, Padded: true}}
		if got := joined(vector.ToText(a, padding)); got != "null" {
			t.Errorf("%s: padded with %q", test.dataType, got)
		}
	}
}

func TestNumbersAreWrittenAsStrconvWritesThem(t *testing.T) {
	r, room := rand.New(rand.NewPCG(7, 8)), make([]byte, 0, longestScalar)
	for range 100000 {
		n := int64(r.Uint64()) >> r.IntN(64)
		if got := string(appendInteger(room, n)); got != strconv.FormatInt(n, 10) {
			t.Fatalf("%d: got %s", n, got)
		}
		f := float64(n) / math.Pow10(r.IntN(14))
		if got, want := string(appendDouble(room, f)), string(appendFloat(nil, f, 64)); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestEveryHalfSurvivesText(t *testing.T) {
	a, halves := newArena(t), make([]uint16, 0, 1<<16)
	for half := range uint16(halfInfinity + 1) {
		halves = append(halves, half, half|halfSign)
	}
	read, verdicts := Cast{From: textType, To: fixed.Float16}.Apply(a, Format(a, vector.Fixed(fixed.Float16, halves, nil), fixed.Float16))
	for row, got := range vector.Values[uint16](read.(vector.Array).Array) {
		if got != halves[row] || verdicts != nil {
			t.Fatalf("%#x became %#x; first failure in row %d", halves[row], got, firstFailure(verdicts))
		}
	}
}

func TestStringsAndBytesReadBack(t *testing.T) {
	r, a, alphabet := rand.New(rand.NewPCG(9, 10)), newArena(t), []rune("aaaaaaaaaaaaaaaax41 !#]é\"\\\n\x00\x1f\x7f")
	for range 5000 {
		runes := make([]rune, 1+r.IntN(20))
		for i := range runes {
			runes[i] = alphabet[r.IntN(len(alphabet))]
		}
		cell, back := string(runes), ""
		if err := json.Unmarshal(FormatJSON(a, textOf(a, cell), textType).At(0), &back); err != nil || back != cell {
			t.Fatalf("%q: got %q, %v", cell, back, err)
		}
		cut := cell[r.IntN(len(cell)):]
		if got, _ := appendUnescaped(nil, appendBinary(nil, []byte(cut))); string(got) != cut {
			t.Fatalf("%q: got %q", cut, got)
		}
	}
}
