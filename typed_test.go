package tenon_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/equality/equalitytest"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// keyedTable has the key k and each row's number, in two records or, if the key is untyped, as CSV.
func keyedTable(random *rand.Rand, name string, key equalitytest.Column) *tenon.Table {
	rows := key.Array.Len()
	if key.Field.Typing != table.Typed {
		g := grid{{"k", name}}
		for row := range rows {
			if g = append(g, []string{"", strconv.Itoa(row)}); key.Array.IsValid(row) {
				g[row+1][0] = key.Array.ValueStr(row)
			}
		}
		return g.table(random, name)
	}
	numbers := make([]int64, rows)
	for row := range numbers {
		numbers[row] = int64(row)
	}
	schema := arrow.NewSchema([]arrow.Field{{Name: "k", Type: key.Array.DataType(), Nullable: true}, {Name: name, Type: arrow.PrimitiveTypes.Int64}}, nil)
	record := array.NewRecordBatch(schema, []arrow.Array{key.Array, vector.Fixed(arrow.PrimitiveTypes.Int64, numbers, nil).Array}, int64(rows))
	cut := int64(random.IntN(rows + 1))
	return tenon.FromRecords(schema, record.NewSlice(0, cut), record.NewSlice(cut, int64(rows)))
}

func TestEveryPairOfKeyTypes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, leftField := range equalitytest.Fields() {
		for _, rightField := range equalitytest.Fields() {
			if testing.Short() && random.IntN(8) > 0 {
				continue
			}
			t.Run(fmt.Sprint(leftField.Type, " with ", rightField.Type), func(t *testing.T) {
				joinTypes(t, random, leftField, rightField)
			})
		}
	}
}

func joinTypes(t *testing.T, random *rand.Rand, leftField, rightField table.Field) {
	left, right := equalitytest.New(random, leftField, rightField, 24), equalitytest.New(random, rightField, leftField, 24)
	for _, column := range []equalitytest.Column{left, right} {
		for row := range column.Values {
			if column.Field.Typing != table.Typed && column.Array.IsValid(row) && column.Array.ValueStr(row) == "" {
				column.Values[row] = equalitytest.Missing // as CSV has it
			}
		}
	}
	kind, nullsEqual := oneOf(random, tenon.Inner, tenon.Left, tenon.Right, tenon.Full), random.IntN(4) == 0
	options := []tenon.JoinOption{tenon.On("k"), tenon.How(kind), tenon.SelectLeft(tenon.ColumnNameIsIn("l"))}
	if nullsEqual {
		options = append(options, tenon.NullsEqual())
	}
	joined := keyedTable(random, "l", left).Join(keyedTable(random, "r", right), options...)
	if _, err := joined.Schema(t.Context()); !equalitytest.Comparable(leftField, rightField) {
		if !errors.Is(err, tenon.ErrWrongColumnType) {
			t.Errorf("got %v, want ErrWrongColumnType", err)
		}
		return
	}
	want := nestedLoop(24, 24, kind, "", func(l, r int) bool {
		return left.Values[l] == right.Values[r] && (nullsEqual || left.Values[l] != equalitytest.Missing)
	})
	type pair struct{ L, R *int }
	pairs, report, err := tenon.ToStructs[pair](t.Context(), joined, anyEngine(t, random)...)
	if err != nil {
		t.Fatal(err)
	}
	got := make([][2]int, len(pairs))
	for i, p := range pairs {
		for side, row := range []*int{p.L, p.R} {
			if got[i][side] = absent; row != nil {
				got[i][side] = *row
			}
		}
	}
	if !slices.Equal(got, want.rows) {
		t.Errorf("%s join of %v and %v gives %v, want %v", kind, left.Array, right.Array, got, want.rows)
	}
	want.checkCounts(t, report)
}
