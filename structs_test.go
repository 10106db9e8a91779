package tenon_test

import (
	"bytes"
	"database/sql"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
)

type stamped struct {
	At   time.Time
	Day  time.Time `tenon:"day,date,omitzero"`
	Far  time.Time `tenon:",us"`
	Took time.Duration
}

type lineItem struct {
	Name   string
	Counts []*int16
}

type everyField struct {
	ID int `tenon:"id"`
	stamped
	Small   uint8
	Ratio   float32
	Flag    bool
	Label   string
	Blob    []byte
	Hash    [3]byte
	Maybe   *string
	Amount  sql.Null[float64]
	Legacy  sql.NullInt32
	Items   []lineItem
	Best    *lineItem
	Ignored func() `tenon:"-"`
}

func everyFieldRows(n int) []everyField {
	rows := make([]everyField, n)
	for i := range rows {
		label := strings.Repeat("é", i%20)
		rows[i] = everyField{ID: i, Small: uint8(i), Ratio: float32(i) / 3, Flag: i%3 == 0, Label: label, Hash: [3]byte{1, byte(i)}}
		rows[i].At, rows[i].Took = time.Unix(int64(i-50)*1e5, int64(i)).UTC(), time.Duration(i)
		if i%2 == 0 {
			rows[i].Day, rows[i].Blob, rows[i].Maybe = time.Date(1960, 1, i, 0, 0, 0, 0, time.UTC), append([]byte{}, label...), &label
			rows[i].Amount, rows[i].Legacy = sql.Null[float64]{V: float64(i), Valid: true}, sql.NullInt32{Valid: true}
			rows[i].Items, rows[i].Best = []lineItem{{label, []*int16{nil, new(int16(i))}}, {"", []*int16{}}}[:i%3], &lineItem{Name: label}
		}
	}
	return rows
}

func TestStructsSurviveJoinsAndFiles(t *testing.T) {
	type key struct{ ID int }
	rows := everyFieldRows(9000)
	keys := make([]*key, len(rows))
	for i := range keys {
		keys[i] = &key{i}
	}
	tables := map[string]*tenon.Table{
		"left":  tenon.FromStructs(rows).Join(tenon.FromStructs(keys), tenon.On("id")),
		"right": tenon.FromStructSeq(slices.Values(keys)).Join(tenon.FromStructSeq(slices.Values(rows)), tenon.On("id")),
	}
	for _, format := range []string{"parquet", "arrow"} {
		var file bytes.Buffer
		if _, err := tenon.FromStructs(rows).Write(t.Context(), &file, tenon.OutputFormat(format)); err != nil {
			t.Fatal(err)
		}
		tables[format] = tenon.Read(format, bytes.NewReader(file.Bytes()))
	}
	for name, table := range tables {
		got, _, err := tenon.ToStructs[everyField](t.Context(), table)
		if err != nil || len(got) != len(rows) {
			t.Fatalf("%s: %d rows, %v", name, len(got), err)
		}
		for i := range got {
			if !reflect.DeepEqual(got[i], rows[i]) {
				t.Fatalf("%s: row %d is\n%+v, want\n%+v", name, i, got[i], rows[i])
			}
		}
	}
}

func textTable(text string) *tenon.Table { return tenon.Read("in.csv", strings.NewReader(text)) }

func structsError[T any](t *testing.T, table *tenon.Table) error {
	_, _, err := tenon.ToStructs[T](t.Context(), table)
	return err
}

func TestTextIsReadAsItsField(t *testing.T) {
	type row struct {
		ZipCode string
		Count   int8
		Price   *float64
		Open    bool
		When    time.Time
	}
	got, _, err := tenon.ToStructs[*row](t.Context(), textTable("zip_code,count,price,open,when,other\n0033,3.0,,yes,9999-12-31,x\n7,-1,1.50,0,2024-03-01T10:00:00.000000001+01:00,\n"))
	want := []*row{
		{"0033", 3, nil, true, time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)},
		{"7", -1, new(1.5), false, time.Date(2024, 3, 1, 9, 0, 0, 1, time.UTC)},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestStructErrorsNameTheirCause(t *testing.T) {
	type count struct{ N int8 }
	type counts struct{ N []int8 }
	type when struct{ N time.Time }
	type tree struct{ Kids []tree }
	type twice struct {
		count
		M int `tenon:"N"`
	}
	failure := errors.New("the database is gone")
	for _, c := range []struct {
		err  error
		kind error
		says string
	}{
		{structsError[count](t, textTable("n,m\n1,1\nx,2\n")), nil, `in.csv, line 3, for field count.N: "x" cannot be read as int8`},
		{structsError[count](t, textTable("n,m\n300,1\n")), nil, `"300" would not keep its value`},
		{structsError[count](t, textTable("n,m\n,1\n")), nil, "missing, which int8 cannot say"},
		{structsError[when](t, textTable("n,m\n03/04/2024,1\n")), nil, "in two ways"},
		{structsError[counts](t, tenon.FromStructs([]struct{ N []int }{{}, {[]int{1}}, {[]int{1, 200}}})), nil, "row 3, for field counts.N: item 2"},
		{structsError[when](t, tenon.FromStructs([]when{{}})), nil, "omitzero"},
		{structsError[count](t, tenon.FromStructs([]*count{{}, nil})), nil, "row 2 is a nil pointer"},
		{structsError[struct{ S string }](t, tenon.FromStructs([]struct{ S string }{{"é"}, {"a\xff"}})), nil, `row 2, field S: "a\xff" is not UTF-8`},
		{structsError[count](t, textTable("a,b\n")), tenon.ErrColumnDoesNotExist, `no column "N"`},
		{structsError[when](t, tenon.FromStructs([]count{})), tenon.ErrWrongColumnType, "int8 cannot be read as time.Time"},
		{structsError[twice](t, textTable("N,b\n")), tenon.ErrDuplicatedColumns, "twice.M"},
		{structsError[tree](t, textTable("a,b\n")), tenon.ErrRequest, "contains itself"},
		{structsError[struct{ M map[int]int }](t, textTable("a,b\n")), tenon.ErrRequest, "field M: no column can hold"},
		{structsError[int](t, textTable("a,b\n")), tenon.ErrRequest, "not int"},
		{structsError[count](t, tenon.FromStructSeq2(func(yield func(count, error) bool) { yield(count{}, failure) })), failure, "[]count"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.says) || c.kind != nil && !errors.Is(c.err, c.kind) {
			t.Errorf("got %v, want %v saying %s", c.err, c.kind, c.says)
		}
	}
}

func TestLeavingALoopStopsAnEndlessTable(t *testing.T) {
	type row struct{ N int }
	stopped := false
	endless := tenon.FromStructSeq(func(yield func(row) bool) {
		for n := 0; !stopped; n++ {
			stopped = !yield(row{n})
		}
	})
	want := 0
	for got, err := range tenon.ToStructSeq[row](t.Context(), endless) {
		if err != nil || got.N != want {
			t.Fatalf("row %d is %v, %v", want, got, err)
		}
		if want++; want == 10_000 {
			break
		}
	}
	if !stopped {
		t.Error("the input is still running")
	}
}
