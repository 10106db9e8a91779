package equality_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/internal/equality"
	"github.com/tenon/tenon/internal/equality/equalitytest"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/mem"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/value"
	"github.com/tenon/tenon/internal/vector"
)

type column = equalitytest.Column

func newArena(t testing.TB) *mem.Arena {
	pool := mem.NewPool()
	t.Cleanup(pool.Close)
	return mem.NewArena(pool)
}

// forms returns each key's canonical form, or the name of its state.
func forms(keys equality.Keys, isText bool, rows int) (forms []string) {
	for row := range rows {
		switch state := keys.StateOf(row); {
		case state != equality.Present:
			forms = append(forms, [...]string{"", "missing", "unequal", "unreadable"}[state])
		case isText:
			forms = append(forms, "="+string(keys.Text.At(row)))
		default:
			forms = append(forms, fmt.Sprint("=", int64(keys.Words[row])))
		}
	}
	return forms
}

// sample returns the column whole, or fewer or more rows taken from it.
func sample(r *rand.Rand, c column) (vector.Vector, []equalitytest.Value) {
	whole := vector.Array{Array: c.Array}
	if r.IntN(2) == 0 || len(c.Values) == 0 {
		return whole, c.Values
	}
	s := vector.Selection{Rows: make([]uint32, r.IntN(2*len(c.Values))), Padded: true}
	values := make([]equalitytest.Value, s.Len())
	for i := range s.Rows {
		s.Rows[i] = vector.NoRow
		if row := r.IntN(len(c.Values) + 1); row < len(c.Values) {
			s.Rows[i], values[i] = uint32(row), c.Values[row]
		}
	}
	return vector.Taken{From: whole, Selection: s}, values
}

func checkPair(t *testing.T, r *rand.Rand, a *mem.Arena, left, right column) {
	t.Helper()
	rule, err := equality.NewRule(equality.Operand{Field: left.Field}, equality.Operand{Field: right.Field}, equality.Options{})
	if err != nil {
		t.Fatal(err)
	}
	l, leftValues := sample(r, left)
	rt, rightValues := sample(r, right)
	leftForms, rightForms := forms(rule.Left.Read(a, l), rule.IsText, l.Len()), forms(rule.Right.Read(a, rt), rule.IsText, rt.Len())
	for i, x := range leftValues {
		for j, y := range rightValues {
			equal := leftForms[i] == rightForms[j] && leftForms[i][0] == '='
			if equal != (x == y && x != equalitytest.Missing) ||
				(x == equalitytest.Missing) != (leftForms[i] == "missing") || (y == equalitytest.Missing) != (rightForms[j] == "missing") ||
				(x == "unreadable") != (leftForms[i] == "unreadable") {
				t.Fatalf("%s %q became %q, and %s %q became %q", left.Field.Type, x, leftForms[i], right.Field.Type, y, rightForms[j])
			}
		}
	}
}

func TestEveryPairOfTypesAgreesWithTheOracle(t *testing.T) {
	r, a := rand.New(rand.NewPCG(1, 2)), newArena(t)
	for _, left := range equalitytest.Fields() {
		for _, right := range equalitytest.Fields() {
			if equalitytest.Comparable(left, right) {
				for _, rows := range []int{0, 5, 150} {
					checkPair(t, r, a, equalitytest.New(r, left, right, rows), equalitytest.New(r, right, left, rows))
					a.Reset()
				}
				continue
			}
			_, err := equality.NewRule(equality.Operand{Field: left}, equality.Operand{Field: right}, equality.Options{})
			if !errors.Is(err, fault.ErrWrongColumnType) {
				t.Errorf("%s with %s: got %v", left.Type, right.Type, err)
			}
		}
	}
}

func TestRandomPairsAgreeWithTheOracle(t *testing.T) {
	r, a := rand.New(rand.NewPCG(3, 4)), newArena(t)
	for range 300 {
		left, right := equalitytest.Pair(r, r.IntN(60), r.IntN(60))
		checkPair(t, r, a, left, right)
		a.Reset()
	}
}

// A value must still match itself once it has been written as text, or converted for a full join.
func TestWrittenAndConvertedKeysKeepTheirValues(t *testing.T) {
	r, a := rand.New(rand.NewPCG(5, 6)), newArena(t)
	for range 1000 {
		left, right := equalitytest.Pair(r, 60, 1)
		from, to := left.Field.Type, value.Common(left.Field.Type, right.Field.Type)
		if left.Field.Typing != table.Typed || value.Family(from) == value.Nested && value.Family(to) == value.Text {
			continue
		}
		converted, err := value.Convert(a, vector.Array{Array: left.Array}, from, to)
		if cell := new(value.CellError); errors.As(err, &cell) && value.Tick(to) == time.Nanosecond && value.Family(to) != value.Number {
			continue // nanoseconds span only 584 years
		} else if err != nil {
			t.Fatalf("%s to %s: %v", from, to, err)
		}
		field := table.Field{Field: arrow.Field{Type: to}}
		if value.Family(to) == value.Text {
			field = table.TextField("", table.Untyped)
		}
		rule, err := equality.NewRule(equality.Operand{Field: left.Field}, equality.Operand{Field: field}, equality.Options{})
		if err != nil {
			t.Fatal(err)
		}
		before := forms(rule.Left.Read(a, vector.Array{Array: left.Array}), rule.IsText, 60)
		if after := forms(rule.Right.Read(a, converted), rule.IsText, 60); !slices.Equal(before, after) || slices.Contains(after, "unequal") {
			t.Fatalf("%s to %s:\n%q\n%q", from, to, before, after)
		}
		a.Reset()
	}
}

func typed(t *testing.T, dataType arrow.DataType, cells string) column {
	values, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader("["+cells+"]"))
	if err != nil {
		t.Fatal(err)
	}
	return column{Field: table.Field{Field: arrow.Field{Name: "id", Type: dataType}}, Array: values}
}

func csv(t *testing.T, cells string) column {
	c := typed(t, arrow.BinaryTypes.String, cells)
	c.Field.Typing = table.Inferred
	return c
}

func TestWhichCellsMatch(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	p, zoneless, zoned := arrow.PrimitiveTypes, &arrow.TimestampType{Unit: arrow.Second}, arrow.FixedWidthTypes.Timestamp_ms
	all := equality.Options{Normalize: equality.Trim | equality.Case | equality.Unicode | equality.Zeros}
	const id = `"123e4567-e89b-12d3-a456-426614174000"`
	for _, test := range []struct {
		name        string
		left, right column
		options     equality.Options
		want        string // for each left cell: the right row it equals, "-" for none, or its state
	}{
		{"integers", csv(t, `"3","3.0","003"," 3 ","2.5","1,234","x",null,"4"`), typed(t, p.Int32, `3`), equality.Options{},
			"0 0 0 0 unequal unreadable unreadable missing -"},
		{"doubles", csv(t, `"0.1","9007199254740993","9007199254740992","1e999","1e-999"`), typed(t, p.Float64, `0.1,9007199254740992,0`),
			equality.Options{}, "0 unequal 1 unequal unequal"},
		{"floats", csv(t, `"0.1","16777217"`), typed(t, p.Float32, `0.1,16777216`), equality.Options{}, "0 unequal"},
		{"dates", csv(t, `"2024/3/4","03/04/2024","2024-03-04 10:00"`), typed(t, p.Date32, `"2024-03-04"`), equality.Options{},
			"0 unreadable unequal"},
		{"uuids", csv(t, strings.ToUpper(id)+`,"12"`), typed(t, extensions.NewUUIDType(), id), equality.Options{}, "0 unreadable"},
		{"no zone", csv(t, `"2024-07-01 16:00","2024-07-01T18:00+02"`), typed(t, zoned, `"2024-07-01T16:00:00Z"`), equality.Options{},
			"unreadable 0"},
		{"summer, a skipped hour and a repeated one",
			typed(t, zoneless, `"2024-07-01 12:00:00","2024-03-10 02:30:00","2024-11-03 01:30:00"`),
			typed(t, zoned, `"2024-07-01T16:00:00Z","2024-03-10T07:30:00Z","2024-11-03T06:30:00Z","2024-11-03T05:30:00Z"`),
			equality.Options{Zone: newYork}, "0 unequal 3"},
		{"zoned text", csv(t, `"2024-11-03T05:30Z","2024-11-03T06:30Z","2024-11-03 01:30"`), typed(t, zoneless, `"2024-11-03 01:30:00"`),
			equality.Options{Zone: newYork}, "0 unequal 0"},
		{"trim", csv(t, `" a\t","\u00a0a\u200b","A"," "`), csv(t, `"a"," "`), equality.Options{Normalize: equality.Trim}, "0 0 - missing"},
		{"case", csv(t, `"STRASSE","ΟΔΟΣ","@[","e\u0301"`), csv(t, "\"Straße\",\"οδος\",\"`{\",\"é\""), equality.Options{Normalize: equality.Case}, "0 1 - -"},
		{"unicode", csv(t, `"e\u0301","ﬁ","É"`), csv(t, `"é","fi"`), equality.Options{Normalize: equality.Unicode}, "0 1 -"},
		{"zeros", csv(t, `"01001","000","0A","10010"`), csv(t, `"1001","0","A"`), equality.Options{Normalize: equality.Zeros}, "0 1 2 -"},
		{"all four", csv(t, `"\u3000００７Ｅ\u0301 ","㎒"`), csv(t, `"7é","mhz"`), all, "0 1"},
		{"zeros that are needed", csv(t, `"00:00:05"`), typed(t, arrow.FixedWidthTypes.Time32s, `5`), all, "0"},
		{"normalized, then read", csv(t, `"４２"`), typed(t, p.Int64, `42`), all, "0"},
	} {
		t.Run(test.name, func(t *testing.T) {
			rule, err := equality.NewRule(equality.Operand{Field: test.left.Field}, equality.Operand{Field: test.right.Field}, test.options)
			if err != nil {
				t.Fatal(err)
			}
			a := newArena(t)
			got := forms(rule.Left.Read(a, vector.Array{Array: test.left.Array}), rule.IsText, test.left.Array.Len())
			right := forms(rule.Right.Read(a, vector.Array{Array: test.right.Array}), rule.IsText, test.right.Array.Len())
			for i, form := range got {
				if form[0] == '=' {
					got[i] = strings.Replace(fmt.Sprint(slices.Index(right, form)), "-1", "-", 1)
				}
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("got %v, want %s", got, test.want)
			}
		})
	}
}

func TestMismatchNamesBothSidesAndTheRemedy(t *testing.T) {
	operand := func(name string, dataType arrow.DataType) equality.Operand {
		return equality.Operand{Table: name + ".parquet", Field: table.Field{Field: arrow.Field{Name: "id", Type: dataType}}}
	}
	for _, test := range []struct {
		left, right arrow.DataType
		strict      bool
		want        string
	}{
		{arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int64, false,
			`cannot compare "id" (text) in l.parquet with "id" (int64) in r.parquet: give them one type, such as --type id=integer`},
		{arrow.PrimitiveTypes.Date32, arrow.FixedWidthTypes.Timestamp_s, false, "--type id=timestamp"},
		{&arrow.TimestampType{}, arrow.FixedWidthTypes.Timestamp_s, false, "--timezone"},
		{arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64, true, "--strict"},
	} {
		_, err := equality.NewRule(operand("l", test.left), operand("r", test.right), equality.Options{Strict: test.strict})
		if !errors.Is(err, fault.ErrWrongColumnType) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
	if _, err := equality.NewRule(operand("l", arrow.BinaryTypes.String), operand("r", arrow.BinaryTypes.StringView), equality.Options{Strict: true}); err != nil {
		t.Errorf("two layouts of text are one type: %v", err)
	}
}

func TestInt64KeysAreNotCopied(t *testing.T) {
	c := typed(t, arrow.PrimitiveTypes.Int64, `-1,2`)
	rule, _ := equality.NewRule(equality.Operand{Field: c.Field}, equality.Operand{Field: c.Field}, equality.Options{})
	keys := rule.Left.Read(newArena(t), vector.Array{Array: c.Array})
	if &keys.Words[0] != &vector.Values[uint64](c.Array)[0] || keys.State != nil {
		t.Errorf("got %+v", keys)
	}
}

func TestParseNormalization(t *testing.T) {
	if n, err := equality.ParseNormalization([]string{"Zeros", " trim"}); err != nil || n.String() != "trim,zeros" {
		t.Errorf("got %v, %v", n, err)
	}
	if _, err := equality.ParseNormalization([]string{"spaces"}); !errors.Is(err, fault.ErrRequest) {
		t.Errorf("got %v", err)
	}
}
