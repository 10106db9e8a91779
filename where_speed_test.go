package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

// scattered has a shuffled x from 0 to rows, and columns that follow from it.
func scattered(name string, rows int) *tenon.Table {
	return csvOf(name, "x,y,stop,word", rows, func(i int) string {
		x := i * 7919 % rows
		return fmt.Sprintf("%d,%d,%d,w%07d", x, x*4999%rows, x+2, x)
	})
}

func TestWordingDoesNotChooseTheAlgorithm(t *testing.T) {
	const rows = 3000
	for _, c := range []struct {
		method   string
		rows     int64
		wordings []string
	}{
		{"Hash the condition's equalities.", rows - 2, []string{
			"l.x = r.x + 2", "not (r.x + 2 <> l.x)", "l.x - r.x = 2", "2 + r.x - l.x = 0", "l.x is not distinct from r.x + 2",
		}},
		{"Find candidates by a search of sorted runs.", 3*rows - 2, []string{
			"abs(l.x - r.x) < 2", "2 > abs(r.x - l.x)", "r.x between l.x - 1 and l.x + 1", "l.x - r.x between -1 and 1",
			"not (r.x < l.x - 1 or r.x - l.x > 1)", "abs(l.x - r.x) - 2 < 0",
		}},
		{"a search of sorted runs", 3*rows - 2, []string{"abs(cast(l.x as double) - r.x) < 1.5", "abs(l.x / 2 - r.x / 2) <= 0.5"}},
		{"an interval tree", 3*rows - 2, []string{
			"l.x < r.stop and r.x < l.stop", "not (l.stop <= r.x or r.stop <= l.x)", "greatest(l.x, r.x) < least(l.stop, r.stop)",
			"r.x < l.stop and (r.stop is null or l.x < r.stop)", "abs(l.x - r.x) < r.stop - r.x",
		}},
		{"nite the candidates of 2 branches", 2*rows - 2, []string{"l.word = r.word or l.stop = r.x", "l.x in (r.x + 0, r.stop)", "not (l.x <> r.x and l.x - r.stop <> 0)"}},
		{"nite the candidates of 2 branches", 6, []string{"abs(l.x - r.x) > 2997"}},
		{"hash the condition's equalities", rows, []string{"l.x >= 0 and (l.x = r.x and l.y <= r.y or r.x = l.x and l.y > r.y)"}},
		{"an index of the texts", rows, []string{"levenshtein(l.word, r.word) < 1", "not levenshtein(r.word, l.word) > 0", "jaro_winkler(l.word, r.word) = 1"}},
	} {
		for _, wording := range c.wordings {
			report := explained(t, scattered("l.csv", rows).Join(scattered("r.csv", rows), tenon.ParseWhere(wording)))
			if method := strings.Join(report.Method, " "); !strings.Contains(method, c.method) || report.Rows != c.rows {
				t.Errorf("%s: %d rows by %q, want %d by %q", wording, report.Rows, method, c.rows, c.method)
			}
		}
	}
}

// Each of these has billions of candidates, so it ends only if the pick does not look at them all.
func TestPicksDoNotVisitEveryCandidate(t *testing.T) {
	const rows = 100_000
	for name, options := range map[string][]tenon.JoinOption{
		"semi":     {tenon.ParseWhere("l.x >= r.x"), tenon.How(tenon.Semi)},
		"first":    {tenon.ParseWhere("l.x >= r.x and l.y <= r.y"), tenon.MatchFirst()},
		"last":     {tenon.ParseWhere("l.x >= r.x and (l.x + r.x) % 2 = 0"), tenon.MatchLast()},
		"as-of":    {tenon.ParseAsOf("l.x <= r.x"), tenon.ParseWhere("l.stop >= r.stop")},
		"nearest":  {tenon.ParseNearest("abs(l.x - r.x)"), tenon.ParseWhere("l.word <> r.word")},
		"cheapest": {tenon.ParseNearest("r.x"), tenon.ParseWhere("r.x >= l.x")},
	} {
		if report := explained(t, scattered("l.csv", rows).Join(scattered("r.csv", rows), options...)); report.Rows != rows {
			t.Errorf("%s: %d rows, want %d", name, report.Rows, rows)
		}
	}
}

func TestLongLoopIsAnnouncedAndCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var notice string
	joined := scattered("l.csv", 100_000).Join(scattered("r.csv", 100_000), tenon.ParseWhere("l.x * r.x = 7"))
	_, err := joined.Explain(ctx, tenon.Notices(func(message string) {
		notice = message
		cancel()
	}))
	if !errors.Is(err, context.Canceled) || !strings.Contains(notice, "billion pairs") {
		t.Errorf("the join ended with %v after the notice %q", err, notice)
	}
}
