package eval_test

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/eval"
	"github.com/tenon/tenon/internal/eval/evaltest"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
)

var typesByName = map[string]arrow.DataType{
	"int": arrow.PrimitiveTypes.Int64, "uint": arrow.PrimitiveTypes.Uint64, "single": arrow.PrimitiveTypes.Float32,
	"double": arrow.PrimitiveTypes.Float64, "text": textType, "bool": arrow.FixedWidthTypes.Boolean, "binary": arrow.BinaryTypes.Binary,
	"date": arrow.FixedWidthTypes.Date32, "time": arrow.FixedWidthTypes.Time32ms, "instant": arrow.FixedWidthTypes.Timestamp_ns,
	"decimal": &arrow.Decimal256Type{Precision: 76, Scale: 1},
}

// oneColumn makes a table from "a|b|c", which is untyped, or from "int=1|2|3".
func oneColumn(name, column, cells string) evaltest.Table {
	field := table.TextField(column, table.Inferred)
	if typeName, rest, ok := strings.Cut(cells, "="); ok {
		field.Type, field.Typing, cells = typesByName[typeName], table.Typed, rest
	}
	t := evaltest.Table{Description: table.Description{Name: name, Schema: table.Schema{Fields: []table.Field{field}}}}
	for cell := range strings.SplitSeq(cells, "|") {
		t.Cells = append(t.Cells, []string{cell})
	}
	return t
}

// An example is an expression over a left column x and a right column y.
type example struct{ text, x, y, want string }

func (e example) run(t *testing.T, zone *time.Location, batchRows int) (string, error) {
	j := newJoin(t, oneColumn("l.csv", "x", cmp.Or(e.x, "0")), oneColumn("r.csv", "y", cmp.Or(e.y, "0")))
	j.Options.Zone = zone
	n, err := j.bind(j.Compile, e.text)
	if err != nil {
		return "", err
	}
	cells, err := j.spelled(n, batchRows)
	return strings.Join(append(cells, j.Warnings()...), "|"), err
}

func checkValues(t *testing.T, zone *time.Location, examples []example) {
	t.Helper()
	for _, e := range examples {
		for _, batchRows := range []int{1, 5000} {
			if got, err := e.run(t, zone, batchRows); got != e.want || err != nil {
				t.Errorf("%.200s on %.80q and %q: got %.200q, %v; want %.200q", e.text, e.x, e.y, got, err, e.want)
				break
			}
		}
	}
}

func TestNumbers(t *testing.T) {
	checkValues(t, nil, []example{
		{"x + y = 0.3", "0.1", "0.2", "true"},
		{"x < y", "2|10|9.99", "10", "true|false|true"},
		{"x + 1", "9223372036854775807|0.000000000000000000001|1e30", "", "9223372036854775808|1.000000000000000000001|1000000000000000000000000000001"},
		{"x * x", "123456.78901234567|-.5| 3 ", "", "15241578753.2388345526596755677489|0.25|9"},
		{"x - 1", "uint=18446744073709551615|0", "", "18446744073709551614|-1"},
		{"x / y", "1|0", "4|0", "0.25|null|0.0|null"},
		{"x % y", "-7|7.5", "2|0", "-1|null|1.5|null"},
		{"x > y", "int=9007199254740993", "double=9007199254740992", "true"},
		{"x > y", "9007199254740993", "double=9007199254740992", "true"},
		{"x >= y and x <= y and x = y and y = 0.1", "0.1", "double=0.1", "true"},
		{"x >= y and x <= y and x = y and y = 0.1", "0.1", "single=0.1", "true"},
		{"x = y", "decimal=0.1|0.5", "double=0.1|0.5", "false|false|false|true"},
		{"x >= y", "double=NaN|-0.0", "double=Inf|NaN|0", "true|true|true|false|false|true"},
		{"round(x, y)", "2.675|-25", "2|-1", "2.68|0|-25|-30"},
		{"round(x, 2) || ' ' || round(x)", "double=2.675|-0.5", "", "2.68 3.0|-0.5 -1.0"},
		{"cast(x as integer)", "2.5|-2.4|", "", "3|-2|null"},
		{"cast(x as number) + 0.2", "double=0.1", "", "0.3"},
		{"cast(x as double)", "9007199254740993|inf", "", "9007199254740992.0|inf"},
		{"least(x, y, 9)", "10|", "|8", "9|8|9|8"},
		{"coalesce(x, y) < 10", "9|", "double=11", "true|false"},
		{"-9223372036854775808 + x", "int=0", "", "-9223372036854775808"},
		{"x < y", "|", "1", "null|null"},
		{"x < 5", strings.Repeat("1|", 2000) + "4.99999999999999999999999", "", strings.Repeat("true|", 2000) + "true"},
	})
}

func TestText(t *testing.T) {
	checkValues(t, nil, []example{
		{"x = y", "042|42", "42", "false|true"},
		{"x = y", "042|42.0|4.2", "int=42", "true|true|false"},
		{"x <> 42", "42|NA|x|", "", `false|true|true|null|l.csv, line 3: "NA" in column "x" is not a number, so it and any cell like it equalled nothing`},
		{"x = y", "yes|0", "bool=true", "true|false"},
		{"x = y", `a|\x61|b|`, "binary=a", "true|true|false|null"},
		{"x in ('1', 2, y)", "1|01|02|3", "3", "true|false|true|true"},
		{"x < y and x < 'B'", "text=10|a", "text=9", "true|false"},
		{"x like '%a_c!%' escape '!'", "aaéc%|abcd", "", "true|false"},
		{"substr(x, y, 2)", "héllo", "2|-2|0|9", "él|lo|h|"},
		{"substr(x, 1, 4) < 2020", "2019-01-01|2020-01-01", "", "true|false"},
		{"regexp_matches(x, y)", "ab12", `\d+$|^b`, "true|false"},
		{"upper(x) || y || length(x)", "é", "int=1|", "É11|null"},
		{"x and y", "true|f", "bool=true|", "true|null|false|false"},
		{"X = r.@1", "a", "a", "true"},
	})
}

func TestTimes(t *testing.T) {
	checkValues(t, nil, []example{
		{"x - y", "2024-03-04", "date=2024-02-28", "5"},
		{"abs(x - y) <= 5 and x - y > interval '4 days' and x - y = 5", "2024-03-04", "2024-02-28", "true"},
		{"(x - y) / 2", "2024-03-04", "2024-02-28", "2.5"},
		{"x + y", "2024-02-28", "2", "2024-03-01"},
		{"x + interval 90 minutes", "2024-02-28", "", "2024-02-28T01:30:00"},
		{"x - y", "2024-03-04 10:00:00.5|2024-03-04", "2024-03-04T09:00:00", "01:00:00.500|-09:00:00"},
		{"x > y", "25:10:00|9:00:00", "time=10:00:00", "true|false"},
		{"x < y", "2024-01-01T02:00:00+03:00", "instant=2024-01-01T00:00:00Z", "true"},
		{"x < coalesce(y, '9999-12-31')", "2024-01-01 10:00:00.000000001", "2023-01-01|", "false|true"},
		{"x || ' ' || y < timestamp '2024-01-01 12:00'", "2024-01-01", "9:30|13:00", "true|false"},
		{"date_trunc('quarter', x) || ' ' || date_trunc('week', x)", "1969-08-17", "", "1969-07-01 1969-08-11"},
		{"cast(x as date) = y", "2024-03-04 23:00", "2024-03-04", "true"},
		{"x / y", "1h", "15m", "4.0"},
		{"x * 1.5", "1h", "", "01:30:00"},
	})
	// The clocks of this zone go forward at 02:00 on 2024-03-10.
	newYork, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Skip("there is no time zone database: ", err)
	}
	checkValues(t, newYork, []example{
		{"y - x", "2024-03-10 01:00|2024-03-10 03:00", "2024-03-10T07:00:00Z", "01:00:00|00:00:00"},
		{"x = y", "2024-03-10 03:00", "instant=2024-03-10T07:00:00Z", "true"},
		{"date_trunc('day', x)", "2024-03-11T03:00:00Z", "", "2024-03-10T05:00:00Z"},
		{"x >= date '2024-03-11'", "2024-03-11T03:00:00Z|2024-03-11T04:00:00Z", "", "false|true"},
	})
}

func TestBranchesNotTakenDoNotFail(t *testing.T) {
	const largest = "int=9223372036854775807|1"
	checkValues(t, nil, []example{
		{"case when x < 5 then x + 1 end", largest, "", "null|2"},
		{"case when x < y then x + 1 else 0 end", largest, "5", "0|2"},
		{"coalesce(y + 0, x + 1)", largest, "5", "5|5"},
		{"case when x <> 'NA' then x < y end", "NA|1", "5", "null|true"},
		{"case when x <> 'NA' and y > 0 then x < y end", "NA|1", "5", "null|true"},
		{"case when x = 'NA' then y + 0 else x + y end", "NA|1", "5", "5|6"},
		{"case when y = 'n' then cast(x as number) end", "NA", "t", "null"},
		{"case when x > 0 then 1 else 9223372036854775807 + 1 end", "1", "", "1"},
	})
}

func TestLongListsAreNotNesting(t *testing.T) {
	var numbers []string
	for n := range 5000 {
		numbers = append(numbers, fmt.Sprint(2*n))
	}
	checkValues(t, nil, []example{
		{"x in (" + strings.Join(numbers, ", ") + ")", "9998|9997", "", "true|false"},
		{"x = " + strings.Join(numbers[:1000], " or x = "), "int=1998|1997", "", "true|false"},
	})
}

func TestErrors(t *testing.T) {
	for kind, examples := range map[error][]example{
		fault.ErrColumnDoesNotExist: {
			{"x < r.z", "", "", "r.csv has no column \"z\"; the nearest names are \"y\"\n  x < r.z\n      ^"},
			{`x = "abc"`, "", "", "text goes in 'single quotes'"},
		},
		fault.ErrDuplicatedColumns: {{"@1 = 1", "", "", "write left.@1 or right.@1"}},
		fault.ErrWrongColumnType: {
			{"x = y", "int=1", "text=a", "cannot compare \"x\" (int64) in l.csv with \"y\" (text) in r.csv: use cast, or set a type, such as --type right.y=integer\n  x = y\n    ^"},
			{"x < y", "1", "2024-01-01", `cannot compare "x" (read as number) in l.csv with "y" (read as date) in r.csv`},
			{"x < y", "a", "text=b", "--type left.x=text"},
			{"x < 'M'", "a", "", "--type left.x=text"},
			{"x < y", "2024-01-01 10:00", "instant=", "--timezone"},
			{"x + y", "date=", "date=", "cannot add"},
			{"x + 1", "text=1", "", "--type left.x=integer"},
			{"x + 1 and true", "", "", "expected a condition"},
			{"lower(x)", "int=1", "", "lower takes text"},
			{"coalesce(x, y)", "int=1", "date=", "cannot choose"},
			{"x = y", "a|b", "int=1", `no cell of "x" (text) in l.csv is a number`},
		},
		fault.ErrRequest: {
			{"x < y", "1|2|abc", "", "l.csv, line 4: \"abc\" in column \"x\" is not a number: if it stands for a missing value, add --null abc; to order the column as text, --type left.x=text\n  x < y\n  ^"},
			{"x < y", "NA|1|2", "", `l.csv, line 2: "NA"`},
			{"false and x < y", "", "a|b", `r.csv, line 2: "a" in column "y" is not a number, a date or an interval`},
			{"case when y > 5 then x < y end", "1|NA", "", `l.csv, line 3: "NA"`},
			{"x < 1", "1|1,234", "", `could be read two ways: add --type left.x=number:1,234.5 or --type left.x=number:1.234,5`},
			{"x < y", "03/04/2024", "date=", `--type 'left.x=date:%d/%m/%Y' or --type 'left.x=date:%m/%d/%Y'`},
			{"x < y", "03.04.2024 10:00", "date=", `left.x=timestamp:%d.%m.%Y %H:%M'`},
			{"x < x", "2024-01-01 10:00|2024-01-01T10:00Z", "", "--timezone"},
			{"x < 1", "1e2000", "", "--type left.x=double"},
			{"x + 1", "int=9223372036854775807", "", "l.csv, line 2: overflow: 9223372036854775808"},
			{"abs(x)", "int=-9223372036854775808", "", "overflow"},
			{"x + y", "1e50", "1e-50", "overflow: the result has more than 70 digits"},
			{"x * x", "double=1e200", "", "overflow"},
			{"cast(x as integer)", "abc", "", `"abc" in column "x" is not a number`},
			{"x + y", "2024-01-01", "0.5", "0.5 is not a whole number"},
			{"x < date '2024-02-30'", "", "", `"2024-02-30" is not a date`},
			{"x + interval '1 month'", "", "", "has no one length"},
			{"nope(x)", "", "", "there is no function nope"},
			{"substr(x)", "", "", "substr takes 2 or 3 arguments, not 1"},
			{"regexp_matches(x, '(')", "", "", "missing closing )"},
			{"date_trunc('eon', x)", "", "", "'year'"},
			{"levenshtein(x, y)", strings.Repeat("a", eval.MaxMeasured+1), "", "too long to measure"},
			{strings.Repeat("(", 40) + "x" + strings.Repeat(" between true and true)", 40), "bool=true", "", "operations"},
		},
	} {
		for _, e := range examples {
			if _, err := e.run(t, nil, 2); !errors.Is(err, kind) || !strings.Contains(err.Error(), e.want) {
				t.Errorf("%s: got %v; want %v with %q", e.text, err, kind, e.want)
			}
		}
	}
}

func TestCheckingReadsNoRows(t *testing.T) {
	j := newJoin(t, oneColumn("l", "x", ""), oneColumn("r", "y", "date="))
	for text, want := range map[string]string{"abs(x - 1)": "utf8", "x / 2": "float64", "y - y": "int64", "y - timestamp '2024-01-01'": "duration[us]"} {
		if got := must(j.Measure(text)).Field("gap").Type; fmt.Sprint(got) != want {
			t.Errorf("%s is written as %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"x + 1 = 'a' || cast(y as text)  + true", "lower(x + 1) = x", "x + 1 < true", "y"} {
		if _, err := j.Measure(text); !errors.Is(err, fault.ErrRequest) {
			t.Errorf("%s: got %v, want a wrong request", text, err)
		}
	}
}
