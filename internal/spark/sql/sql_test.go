package sql

import (
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// unquote reads one literal as Spark's lexer does, and reports whether that is all there is.
func unquote(literal string) (string, bool) {
	if found := regexp.MustCompile(`^r'([^']*)'$`).FindStringSubmatch(literal); found != nil {
		return found[1], true
	}
	if found := regexp.MustCompile(`^CAST\(X'(\w*)' AS STRING\)$`).FindStringSubmatch(literal); found != nil {
		text, err := hex.DecodeString(found[1])
		return string(text), err == nil
	}
	found := regexp.MustCompile(`^'((?:[^'\\]|\\\\|\\u[0-9A-F]{4})*)'$`).FindStringSubmatch(literal)
	if found == nil {
		return "", false
	}
	return regexp.MustCompile(`\\\\|\\u....`).ReplaceAllStringFunc(found[1], func(escape string) string {
		text, _ := strconv.Unquote(`"` + escape + `"`)
		return text
	}), true
}

func FuzzText(f *testing.F) {
	for _, text := range []string{"", "plain", "it's", `a\`, `\'; DROP TABLE t; --`, "${env:HOME}", `\${x}`, "$1", "two\nlines\x00", "😀\xff", `\u0027`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		literal := string(F("$1", Text(text)))
		if got, ok := unquote(literal); !ok || got != text || strings.Contains(literal, "${") || strings.Contains(literal, "\n") {
			t.Errorf("%q is written %s", text, literal)
		}
	})
}

func TestRaised(t *testing.T) {
	query := string(Unfit.Raise("cell"))
	if kind, message := Raised("[USER_RAISED_EXCEPTION] <tenon unfit>a.csv, line 2</tenon> SQLSTATE: P0001\n" + query); kind != Unfit || message != "a.csv, line 2" {
		t.Errorf("got %q and %q", kind, message)
	}
	if kind, message := Raised("[PARSE_SYNTAX_ERROR] " + query); kind != "" {
		t.Errorf("a quoted query is taken for %q: %q", kind, message)
	}
}

func TestJavaPattern(t *testing.T) {
	for pattern, want := range map[string]string{`^a.$`: `\Aa[^\n]\z`, `(?i)k+`: `(?:[Kk\x{212A}])+`, `\d{2,}|\.`: `(?:(?:[\x{30}-\x{39}]){2,}|\.)`} {
		if got, err := javaPattern(pattern); got != want || err != nil {
			t.Errorf("%s gives %s and %v, want %s", pattern, got, err, want)
		}
	}
}
