package syntax

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/fault"
)

var spellings = map[string]string{
	"l.a<R.b":                             "left.a < right.b",
	`"left"."a b" != r."say ""hi"""`:      `left."a b" <> right."say ""hi"""`,
	"l.end == r.@2 AND end = r.in":        `left.end = right.@2 and end = right."in"`,
	"((a or b) or (c and (d and not e)))": "a or b or c and d and not e",
	"(a or b) and not (c and d)":          "(a or b) and not (c and d)",
	"(a - b) - (c - d) * -e % 2":          "a - b - (c - d) * -e % 2",
	"a - (b - c) || 'it''s'":              "a - (b - c) || 'it''s'",
	"+1.5e-3":                             "1.5e-3",
	"--.5":                                "-(-.5)",
	"not a between 1 and 2 and b":         "a not between 1 and 2 and b",
	"a not in (1,2) or a not like 'x'":    "a not in (1, 2) or a not like 'x'",
	"a like b escape '!'":                 "a like b escape '!'",
	"a < b is not null":                   "(a < b) is not null",
	"a is true":                           "a is not distinct from true",
	"a IS DISTINCT FROM b + 1":            "a is distinct from b + 1",
	"case when a then 1 else null end":    "case when a then 1 end",
	"case a when 1 then 2 else 3 end":     "case a when 1 then 2 else 3 end",
	"a::varchar || CAST(b AS BIGINT)":     "cast(a as text) || cast(b as integer)",
	"date > DATE '2024-03-04'":            "date > date '2024-03-04'",
	"interval 5 minutes + interval'1'day": "interval '5 minutes' + interval '1 day'",
	"ABS(größe) + f()":                    "abs(größe) + f()",
}

func TestSpellings(t *testing.T) {
	for text, want := range spellings {
		if n, err := Parse(text); err != nil || n.String() != want {
			t.Errorf("%s: got %v, %v; want %s", text, n, err, want)
		}
	}
}

func TestErrorsPointAtTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "the expression ends where a value should follow\n  \n  ^",
		"日本 < < b":               "expected a value but found \"<\"\n  日本 < < b\n         ^",
		"a\n= 'b":                "this quote is never closed\n  a = 'b\n      ^",
		"a < b < c":              "comparisons do not chain",
		"(a":                     `where ")" should follow`,
		"a b":                    "expected an operator",
		"t.a":                    `there is no table "t"`,
		"a < 5m":                 "interval '5 minutes'",
		"a && b":                 "'&' has no meaning",
		"a not b":                `"between", "in" or "like"`,
		"a is b":                 `"null" or "distinct from"`,
		"cast(a as blob)":        "expected a type",
		"a::decimal(10, 2)":      "takes no size",
		"case when a then b":     `"end"`,
		"l.1":                    "expected an operator",
		strings.Repeat("a+", 99): "  ...a+a+",
	} {
		if _, err := Parse(text); !errors.Is(err, fault.ErrRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestDepth(t *testing.T) {
	for _, around := range [][2]string{{"(", ")"}, {"not ", ""}, {"-", ""}, {"abs(", ")"}, {"", " + 1"}, {"", "::text"}, {"case when a then ", " end"}} {
		for depth, fits := range map[int]bool{MaxDepth: true, MaxDepth + 1: false, 100_000: false} {
			_, err := Parse(strings.Repeat(around[0], depth) + "a" + strings.Repeat(around[1], depth))
			if fits != (err == nil) || !fits && !strings.Contains(err.Error(), "nests more than") {
				t.Errorf("%q %d times: got %v", around, depth, err)
			}
		}
	}
	if n, err := Parse("a" + strings.Repeat(" or a", 50_000)); err != nil || len(n.Args) != 50_001 {
		t.Errorf("a long list: %v", err)
	}
}

func same(a, b *Node) bool {
	return a.Op == b.Op && a.Table == b.Table && a.Text == b.Text && slices.EqualFunc(a.Args, b.Args, same)
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Parse(text)
		if err != nil {
			if !errors.Is(err, fault.ErrRequest) || !strings.HasSuffix(err.Error(), "^") {
				t.Fatalf("%q: %v", text, err)
			}
			return
		}
		if again, err := Parse(n.String()); err != nil || !same(n, again) {
			t.Fatalf("%q is printed as %q, which reads as %v, %v", text, n, again, err)
		}
	})
}
