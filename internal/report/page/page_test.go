package page

import (
	"bytes"
	"context"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/report"
)

// reportOf returns a chain of two steps with text in every place that a user's can reach.
func reportOf(text string) *report.Report {
	side := report.Side{Name: text, Rows: 10, Matched: 7, Unmatched: 3}
	sample := report.Sample{Columns: []string{text, "b"}, Rows: [][]string{{text, text}}}
	r := report.Report{
		Operation: "inner join", Rows: 9, Relationship: "m:m", Left: side, Right: side, Method: []string{text}, Warnings: []string{text},
		Hints: []report.Hint{{Message: text, Flag: text, Examples: [][2]string{{text, text}}}},
		Details: &report.Details{
			KeyColumns: [][2]string{{text, text}}, Spread: []report.Bucket{{Rows: 3}, {From: 3, To: 4, Rows: 7}},
			Duplicates: []report.Duplicate{{Key: []string{text, text}, Left: 2, Right: 3}}, UnmatchedLeft: sample, UnmatchedRight: sample,
		},
	}
	r.Earlier = []report.Report{r}
	return &r
}

func render(t *testing.T, r *report.Report) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, r); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func findBrowser(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no chromium or google-chrome on PATH")
	return ""
}

// documentOf returns the document that a browser has once it has loaded url and run any scripts.
func documentOf(t *testing.T, browser, url string) string {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, browser, append(args, url)...)
	command.Stderr = &complaints
	document, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	return string(document)
}

func TestHostileTextStaysTextInABrowser(t *testing.T) {
	const hostile, harmless = `</title></td>"'><img src=/leak><script>document.body.remove()</script><!--&amp;{{.}}`, "harmless"
	browser := findBrowser(t)
	// The policy is a second defence, and would hide a hole in the first.
	page := strings.Replace(render(t, reportOf(hostile)), "Content-Security-Policy", "none", 1)
	var leaked atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			_, _ = w.Write([]byte(page)) // a failure shows as a wrong document
		} else if r.URL.Path != "/favicon.ico" {
			leaked.Store(true)
		}
	}))
	defer server.Close()

	document, model := documentOf(t, browser, server.URL), render(t, reportOf(harmless))
	if leaked.Load() {
		t.Error("the page fetched something")
	}
	elements := regexp.MustCompile(`<[a-z]\w*`)
	if got, want := elements.FindAllString(document, -1), elements.FindAllString(model, -1); !slices.Equal(got, want) {
		t.Errorf("the elements are\n%v, and with harmless text\n%v", got, want)
	}
	if got, want := strings.Count(html.UnescapeString(document), hostile), strings.Count(model, harmless); got != want {
		t.Errorf("the text stands whole in %d places of %d", got, want)
	}
}

func TestReportsWithLittleToShow(t *testing.T) {
	for want, r := range map[string]*report.Report{
		"No join was made": {Warnings: []string{"a short row"}},
		"Nothing matched":  {Operation: "inner join", Details: &report.Details{Spread: []report.Bucket{{}}}},
	} {
		if page := render(t, r); !strings.Contains(page, want) || strings.Contains(page, "NaN") {
			t.Errorf("want %q and no NaN in\n%s", want, page)
		}
	}
}

func TestDifferencesAreMadeVisible(t *testing.T) {
	for _, c := range [][3]string{
		{"New York ", "New York", "New York[·]"},
		{"New\u00a0York", "New York", "New[NBSP]York"},
		{"00100", "100", "[00]100"},
		{"Oslo", "OSLO", "O[slo]"},
		{"cafe\u0301", "caf\u00e9", "caf[e][U+0301]"},
		{"\uff21", "A", "[\uff21 U+FF21]"},
		{"a\u202eb", "a\u202eb", "aU+202Eb"},
		{strings.Repeat("a", 500), strings.Repeat("a", 400), strings.Repeat("a", longestCell) + "…"},
	} {
		got := ""
		for _, p := range differences([2]string{c[0], c[1]})[0] {
			if p.Differs {
				p.Text = "[" + p.Text + "]"
			}
			got += p.Text
		}
		if got != c[2] {
			t.Errorf("%+q beside %+q shows as %+q, want %+q", c[0], c[1], got, c[2])
		}
	}
}
