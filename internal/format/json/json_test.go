package json

import (
	stdjson "encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/format"
	"github.com/tenon/tenon/internal/input"
	"github.com/tenon/tenon/internal/value"
)

func openText(t testing.TB, text string, step int) (format.Reader, error) {
	file := input.FromReader(t.Context(), "in.json", strings.NewReader(text), "")
	file.Threads = 3
	return openInSteps(t.Context(), file, step)
}

// rewritten reads text in chunks of step bytes and writes it in a format.
func rewritten(t testing.TB, text string, step int, f format.Format) (string, error) {
	r, err := openText(t, text, step)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = flow.Do(t.Context(), flow.Settings{Threads: 3, Switches: flow.Switches{BatchRows: step}}, func(run *flow.Run) error {
		return f.Write(run, &out, format.NewSource(r, format.Declared{}), format.WriteOptions{})
	})
	return out.String(), err
}

// decoded is the oracle. It keeps numbers as they are spelled and drops null members.
func decoded(t testing.TB, text string) (rows []map[string]any) {
	d := stdjson.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	for {
		var v any
		if err := d.Decode(&v); err == io.EOF {
			return rows
		} else if err != nil {
			t.Fatalf("%v in %q", err, text)
		}
		objects, isArray := v.([]any)
		if !isArray {
			objects = []any{v}
		}
		for _, object := range objects {
			row := object.(map[string]any)
			for name, v := range row {
				if v == nil {
					delete(row, name)
				}
			}
			rows = append(rows, row)
		}
	}
}

var samples = [][]string{
	{`1`, `null`, `-20`, `123456789012345`, `9223372036854775807`},
	{`1`, `1.50`, `1234567.1234567`, `-0`, `1e5`, `0.1`, `2.2250738585072014E-308`},
	{`18446744073709551616`, `0.12345678901234567890123`, `1e400`},
	{`""`, `"a"`, `"{\"c0\""`, `"\ud83d\ude00 \u00e9\n"`, `"é, a longer one ]}"`},
	{`true`, `false`},
	{`1`, `"1"`, `true`, `"true"`, `""`},
	{`[]`, `[{"c0":1},{"c0":2}]`, `{"c0":{"c0":" "}}`, `"[]"`, `3`},
}

func randomFile(rng *rand.Rand) string {
	columns := make([][]string, 1+rng.IntN(5))
	for i := range columns {
		columns[i] = samples[rng.IntN(len(samples))]
	}
	var rows []string
	order, indent, oddOneIn := rng.Perm(len(columns)), rng.IntN(4), 1<<rng.IntN(8)
	for range rng.IntN(40) {
		if rng.IntN(oddOneIn) == 0 {
			order, indent = rng.Perm(len(columns))[rng.IntN(2):], rng.IntN(4)
		}
		var members []string
		for _, i := range order {
			members = append(members, fmt.Sprintf(`"c%d":%s`, i, columns[i][rng.IntN(len(columns[i]))]))
		}
		row := []byte("{" + strings.Join(members, ",") + "}")
		if indent < 2 {
			row, _ = stdjson.MarshalIndent(stdjson.RawMessage(row), "", strings.Repeat(" ", indent))
		}
		rows = append(rows, string(row))
	}
	rows = append(rows, `{"c0":null}`)
	space := []string{"", "\n", "\r\n", "\n\n "}[rng.IntN(4)]
	if rng.IntN(2) == 0 {
		return space + "[" + strings.Join(rows, ","+space) + "]" + space
	}
	return strings.Join(rows, space) + space
}

func TestValuesComeOutAsTheyWentIn(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		text, step, f := randomFile(rng), 1+rng.IntN(2<<rng.IntN(11)), []format.Format{Lines, Array}[rng.IntN(2)]
		out, err := rewritten(t, text, step, f)
		if err != nil {
			t.Fatalf("%v in %q", err, text)
		}
		want := decoded(t, text)
		if !reflect.DeepEqual(decoded(t, out), want) || f.Name == Lines.Name && strings.Count(out, "\n") != len(want) {
			t.Fatalf("in steps of %d,\n%s\nbecame\n%s", step, text, out)
		}
	}
}

func TestTypesHoldEveryValue(t *testing.T) {
	for values, want := range map[string]string{
		`null`: "null", `1 -9223372036854775808`: "int64", `1 2.5 1e21 0.30000000000000004`: "double", `1 NaN`: "double",
		`9007199254740993 0.5`: "decimal(17,1)", `18446744073709551616`: "decimal(20,0)", `0.10000000000000001 12`: "decimal(19,17)",
		`1e40 9007199254740993`: "decimal(41,0)", `1e400`: "text", `1e99999999999999999999`: "text", `true null`: "boolean", `1 "1"`: "text",
	} {
		text := `{"v":` + strings.ReplaceAll(values, " ", `}{"v":`) + `}`
		r, err := openText(t, text, 5)
		if err != nil {
			t.Fatal(err)
		}
		if got := value.Describe(r.Describe().Schema.Fields[0].Type); got != want {
			t.Errorf("%s are %s, want %s", values, got, want)
		}
		if _, err := rewritten(t, text, 5, Lines); err != nil {
			t.Errorf("%s: %v", values, err)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	const good = "{\"a\":1}\n"
	for text, want := range map[string]string{
		good + good + `{"a":`:                          "line 3: the JSON ends",
		"[\n" + good + "," + good:                      "line 3: the JSON ends",
		"[\n" + good + good + "]":                      "line 3: expected a comma or ]",
		good + `{"a":007}`:                             "line 2: expected a number without leading zeros",
		good + "{\"a\":\"x\n\"}":                       "line 2: a string holds a raw line break",
		good + `{"a":"\ud83d"}`:                        `line 2: \ud83d is half of a character`,
		good + `{"a":"C:\dir"}`:                        "line 2: expected an escape",
		good + "{\"a\":\"\xe9\"}":                      "line 2: byte 0xE9 is not UTF-8",
		good + `{'a':1}`:                               "line 2: expected a name in double quotes",
		good + `{"a":1,"\u0061":2}`:                    `line 2: the object has two members named "a"`,
		good + `{"a":` + strings.Repeat("[", maxDepth): "line 2: values are nested over the limit",
		"[" + good + ",]":                              "line 2: JSON allows no comma in front of ]",
		"[\n1]":                                        "line 2: expected an object",
		"[ ]":                                          "is empty",
		"{}":                                           "has no columns",
	} {
		for _, step := range []int{3, chunkBytes} {
			if _, err := openText(t, text, step); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.60q in steps of %d: %v, want %s", text, step, err, want)
			}
		}
	}
}

func TestDamageWithinAGridIsFound(t *testing.T) {
	row := `{"id":12,"name":"a, b","x":3.25}` + "\n"
	for at := range row {
		for _, b := range []byte("\"\\,.0e}:x\t\n") {
			changed := row[:at] + string(b) + row[at+1:]
			// The first two rows are the pattern for the rest.
			for before := range 4 {
				text := strings.Repeat(row, before) + changed + strings.Repeat(row, 6-before)
				got, err := rewritten(t, text, chunkBytes, Lines)
				if want, wantErr := rewritten(t, text, 1, Lines); got != want || (err == nil) != (wantErr == nil) {
					t.Fatalf("%q gives %v and\n%s\nwant %v and\n%s", text, err, got, wantErr, want)
				}
			}
		}
	}
}

func TestRowsLongerThanAChunk(t *testing.T) {
	text := strings.Repeat(`{"a":"`+strings.Repeat("x", 10*overhang)+"\"}\n", 3)
	if out, err := rewritten(t, text, overhang, Lines); err != nil || out != text {
		t.Errorf("got %d bytes and %v, want %d bytes", len(out), err, len(text))
	}
}

func FuzzRead(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(randomFile(rand.New(rand.NewPCG(seed, 0))), uint8(seed))
	}
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		if strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") {
			t.Skip("the oracle lacks these")
		}
		end, err := SkipValue([]byte(text), SkipSpace([]byte(text), 0))
		valid := err == nil && SkipSpace([]byte(text), end) == len(text)
		if valid != stdjson.Valid([]byte(text)) && !strings.Contains(strings.ToLower(text), `\ud`) && len(text) < maxDepth {
			t.Fatalf("valid is %v", valid)
		}
		out, err := rewritten(t, text, 1+int(step)+len(text)/8, Lines) // many more chunks would slow the search
		if _, whole := rewritten(t, text, chunkBytes, Lines); (err == nil) != (whole == nil) {
			t.Fatalf("%v in chunks, %v whole", err, whole)
		}
		if err == nil && (!utf8.ValidString(text) || !reflect.DeepEqual(decoded(t, out), decoded(t, text))) {
			t.Fatalf("became %s", out)
		}
	})
}
