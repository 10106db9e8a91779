package value

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/vector"
)

func mustSpec(t *testing.T, source string) Spec {
	t.Helper()
	spec, err := ParseSpec(source)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

// declared returns the cells as spec reads them, or the error.
func declared(t *testing.T, spec Spec, v vector.Vector, from arrow.DataType) string {
	a := newArena(t)
	read, err := spec.Read(a, v, from)
	if err != nil {
		return err.Error()
	}
	return joined(Format(a, read, spec.Type()))
}

func TestDeclaredTypesReadText(t *testing.T) {
	for _, test := range [][3]string{
		{"text", "007|", "007|"},
		{"integer", "007|3.0||1e3", "7|3||1000"},
		{"integer", "1|2.5", `"2.5" would not keep its value as int64`},
		{"integer:1.234", "1.234.567", "1234567"},
		{"number", "0.10|18446744073709551615", "0.1|18446744073709551615"},
		{"number", "1,234", `"1,234" could be read two ways: declare number:1,234.5 or number:1.234,5`},
		{"number", "1e20", `"1e20" has over 20 digits`},
		{"number", "NA", `"NA" does not read as number`},
		{"number:1.234,5", "-1.234,50|1234|,5|1,234|", "-1234.5|1234|0.5|1.234|"},
		{"number:1.234,5", "1.5", `"1.5" does not read`},
		{"number:1.234,5", "0.125", `"0.125" does not read`},
		{"number:1,234.5", "1,234|12,34,567.8", "1234|1234567.8"},
		{"number:1,234.5", "1.234,5", `"1.234,5" does not read`},
		{"double:1 234,5", "1\u202f234,5|1 000", "1234.5|1000.0"},
		{"decimal(6, 2)", "1.5", "1.50"},
		{"double", "9007199254740993|inf", "9007199254740992.0|inf"},
		{"boolean", "Y|0|", "true|false|"},
		{"date", "03/04/2024", `"03/04/2024" could be read two ways: declare 'date:%d/%m/%Y' or 'date:%m/%d/%Y'`},
		{"date:%d/%m/%Y", "3/04/2024", "2024-04-03"},
		{"date:%d/%m/%Y", "30/02/2024", `"30/02/2024" does not read`},
		{"date:%a %e %b %y", "Mon  4 MARCH 24|thu 1 Jan 70", "2024-03-04|1970-01-01"},
		{"date:%Y-%j", "2024-366", "2024-12-31"},
		{"date:%Y%m%d", "2024111", `"2024111" does not read`},
		{"timestamp", "2024-03-04|2024-03-04T10:00+02:00", "2024-03-04T00:00:00|2024-03-04T08:00:00"},
		{"timestamptz", "2024-03-04 10:00", "2024-03-04T10:00:00Z"},
		{"timestamp:%m/%d/%Y %I:%M %p", "3/4/2024 12:05 AM|3/4/2024 1:05 pm", "2024-03-04T00:05:00|2024-03-04T13:05:00"},
		{"timestamp:%F %T.%f%z", "2024-03-04 10:00:00.25-0100", "2024-03-04T11:00:00.250Z"},
		{"duration", "25:10:00|5m", "25:10:00|00:05:00"},
		{"epoch_s", "-1.5", "1969-12-31T23:59:58.500Z"},
		{"epoch_ms", "1709510400000", "2024-03-04T00:00:00Z"},
	} {
		got := declared(t, mustSpec(t, test[0]), textOf(newArena(t), strings.Split(test[1], "|")...), textType)
		if got != test[2] && (test[2][0] != '"' || !strings.HasPrefix(got, test[2])) {
			t.Errorf("%s of %s: got %s, want %s", test[0], test[1], got, test[2])
		}
	}
}

func TestDeclaredTypesReadTypedValues(t *testing.T) {
	for _, test := range []struct {
		spec        Spec
		from        arrow.DataType
		cells, want string
	}{
		{mustSpec(t, "date:%Y%m%d"), primitive.Int32, `20240304,null`, "2024-03-04|"},
		{mustSpec(t, "date:%d/%m/%Y"), primitive.Date64, `0`, "1970-01-01"},
		{mustSpec(t, "number:1.234,5"), primitive.Float64, `0.1,1.234`, "0.1|1.234"},
		{mustSpec(t, "text"), primitive.Int8, `42`, "42"},
		{mustSpec(t, "epoch_ms"), primitive.Int64, `1`, "1970-01-01T00:00:00.001Z"},
		{mustSpec(t, "timestamp").In(time.FixedZone("", -3600)), primitive.Date32, `0`, "1970-01-01T01:00:00Z"},
	} {
		if got := declared(t, test.spec, fromJSON(t, test.from, test.cells), test.from); got != test.want {
			t.Errorf("%s of %s: got %s, want %s", test.spec, test.cells, got, test.want)
		}
	}
}

func TestWrongSpecsAreRefused(t *testing.T) {
	for _, source := range []string{
		"", "money", "text:x", "epoch_s:%Y", "number:1,234", "number:1.234.5", "decimal(2,3)", "decimal(9,2)x",
		"date:", "date:dd/mm/yyyy", "date:%Y%", "date:%Y %Q", "date:%d/%M/%Y", "timestamp:%F %I:%M",
	} {
		if _, err := ParseSpec(source); !errors.Is(err, fault.ErrRequest) {
			t.Errorf("%q: got %v", source, err)
		}
	}
}

// Whatever a declared type accepts must be a value that survives being written.
func FuzzSpec(f *testing.F) {
	f.Add("number:1.234,5", "-1.234,50")
	f.Add("timestamp:%d %b %Y %I:%M:%S.%f %p%z", "4 Mar 2024 1:05:00.5 pm+02")
	f.Add("decimal(50,3)", "1e40")
	f.Add("duration", "1h30m")
	f.Fuzz(func(t *testing.T, source, cell string) {
		spec, err := ParseSpec(source)
		if err != nil {
			return
		}
		a := newArena(t)
		read, err := spec.Read(a, textOf(a, cell), textType)
		if err != nil {
			return
		}
		text := Format(a, read, spec.Type())
		back, verdicts := Cast{From: textType, To: spec.Type()}.Apply(a, text)
		if got := joined(Format(a, back, spec.Type())); verdicts == nil && got != joined(text) || text.IsMissing(0) != (cell == "") {
			t.Fatalf("%q became %q, then %q", cell, joined(text), got)
		}
	})
}
