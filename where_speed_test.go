package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/flow"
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
			"(l.x = r.x + 2) = true", "(l.x = r.x + 2) is true", "coalesce(l.x = r.x + 2, false)", "(l.x <> r.x + 2) = false",
		}},
		{"Find candidates by a search of sorted runs.", 3*rows - 2, []string{
			"abs(l.x - r.x) < 2", "2 > abs(r.x - l.x)", "r.x between l.x - 1 and l.x + 1", "l.x - r.x between -1 and 1",
			"not (r.x < l.x - 1 or r.x - l.x > 1)", "abs(l.x - r.x) - 2 < 0",
		}},
		{"Find candidates by a search of sorted runs,", 3*rows - 2, []string{
			"abs(l.x - r.x) / 2 < 1", "10 * abs(l.x - r.x) <= 10", "abs((l.x - r.x) / -4) < 0.5", "case when l.y >= 0 then abs(l.x - r.x) < 2 end",
			"case when abs(l.x - r.x) < 2 then 1 else 0 end = 1", "abs(interval '1m' * l.x - interval '1m' * r.x) / interval '1 minute' < 2",
		}},
		{"sorted runs", 10 * rows, []string{
			"starts_with(l.word, substr(r.word, 1, 7))", "starts_with(r.word, substr(l.word, 1, 7))",
			"l.word like substr(r.word, 1, 7) || '%'", "r.word like substr(l.word, 1, 7) || '_'",
			"substr(l.word, 1, length(r.word) - 1) = substr(r.word, 1, 7)",
		}},
		{"sorted runs", 3 * rows, []string{
			"ends_with(l.word, substr(r.word, 6))", "l.word like '%' || substr(r.word, 6)", "substr(l.word, length(r.word) - 2) = substr(r.word, 6)",
		}},
		{"sorted runs", 3*rows - 2, []string{
			"(l.x - r.x) / r.stop between -1.5 / r.stop and 1.5 / r.stop", "abs(l.x - r.x) / l.stop < 1.5 / l.stop", "abs(l.x - r.x) * l.stop <= l.stop",
			"round((l.x - r.x) / 3) = 0", "abs(round(l.x / 10 - r.x / 10, 1)) <= 0.1", "(l.x - r.x) * (l.x - r.x) + (l.stop - r.stop) * (l.stop - r.stop) <= 2",
			"least(l.stop / 1, r.stop / 1) - greatest(l.x / 1, r.x / 1) > 0",
		}},
		{"sorted runs", rows, []string{
			"l.stop / r.stop = 1", "abs(l.stop / r.stop - 1) < 0.0001", "r.stop / l.stop between 0.9999 and 1.0001", "l.stop * r.stop = l.stop * l.stop",
			"least(l.x, 0) <> least(r.x - 1, 0)",
		}},
		{"a search of sorted runs", 3*rows - 2, []string{"abs(cast(l.x as double) - r.x) < 1.5", "abs(l.x / 2 - r.x / 2) <= 0.5"}},
		{"an interval tree", 3*rows - 2, []string{
			"l.x < r.stop and r.x < l.stop", "not (l.stop <= r.x or r.stop <= l.x)", "greatest(l.x, r.x) < least(l.stop, r.stop)",
			"r.x < l.stop and (r.stop is null or l.x < r.stop)", "abs(l.x - r.x) < r.stop - r.x",
			"least(l.stop, r.stop) - greatest(l.x, r.x) > 0", "greatest(abs(l.x - r.x), abs(l.stop - r.stop)) < 2",
		}},
		{"nite the candidates of 2 branches", 2*rows - 2, []string{"l.word = r.word or l.stop = r.x", "l.x in (r.x + 0, r.stop)", "not (l.x <> r.x and l.x - r.stop <> 0)"}},
		{"nite the candidates of 2 branches", 3*rows - 2, []string{
			"r.x < l.stop and l.x < coalesce(r.stop, l.x + 1)", "abs(l.x - r.x) in (0, 1)",
			"case when r.y > 9 then abs(l.x - r.x) < 2 else r.x between l.x - 1 and l.x + 1 end",
		}},
		{"nite the candidates of 2 branches", rows, []string{"l.word = coalesce(r.word, l.word)", "l.word = case when l.y > 9 then r.word else lower(r.word) end"}},
		{"or an index of the texts' lengths, letters and pieces, whichever leaves fewer", rows, []string{"levenshtein(l.word, r.word) < 1 and abs(l.x - r.x) < 2000"}},
		{"nite the candidates of 2 branches", 6, []string{"abs(l.x - r.x) > 2997"}},
		{"hash the condition's equalities", rows, []string{"l.x >= 0 and (l.x = r.x and l.y <= r.y or r.x = l.x and l.y > r.y)"}},
		{"an index of the texts", rows, []string{
			"levenshtein(l.word, r.word) < 1", "not levenshtein(r.word, l.word) > 0", "jaro_winkler(l.word, r.word) = 1",
			"levenshtein(l.word, r.word) / 8 < 0.1", "100 * jaro_winkler(l.word, r.word) >= 100",
			"levenshtein(l.word, r.word) < length(r.word) - 7", "levenshtein(l.word, r.word) / length(l.word) < 0.1",
			"1 - levenshtein(l.word, r.word) / greatest(length(l.word), length(r.word)) > 0.9",
		}},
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
		"semi":       {tenon.ParseWhere("l.x >= r.x"), tenon.How(tenon.Semi)},
		"first":      {tenon.ParseWhere("l.x >= r.x and l.y <= r.y"), tenon.MatchFirst()},
		"last":       {tenon.ParseWhere("l.x >= r.x and (l.x + r.x) % 2 = 0"), tenon.MatchLast()},
		"as-of":      {tenon.ParseAsOf("l.x <= r.x"), tenon.ParseWhere("l.stop >= r.stop")},
		"nearest":    {tenon.ParseNearest("abs(l.x - r.x)"), tenon.ParseWhere("l.word <> r.word")},
		"scaled":     {tenon.ParseNearest("abs(l.x - r.x) / 60"), tenon.ParseWhere("l.word <> r.word")},
		"repeats":    {tenon.ParseNearest("1 - jaro_winkler(substr(l.word, -1), substr(r.word, -1))")},
		"selective":  {tenon.ParseNearest("abs(l.x - r.x)"), tenon.ParseWhere("r.y <= l.y / 50000")},
		"as-of text": {tenon.ParseAsOf("l.x + 100000 >= r.x"), tenon.ParseWhere("levenshtein(l.x || l.word || l.y, r.x || r.word || r.y) < 1")},
		"two axes":   {tenon.ParseNearest("abs(l.x - r.y) + abs(l.y - r.x) / 2"), tenon.ParseWhere("l.word <> r.word")},
		"squares":    {tenon.ParseNearest("(l.x - r.y) * (l.x - r.y) + (l.y % 3 - r.y % 2) * (l.y % 3 - r.y % 2)")},
		"cheapest":   {tenon.ParseNearest("r.x"), tenon.ParseWhere("r.x >= l.x")},
	} {
		if report := explained(t, scattered("l.csv", rows).Join(scattered("r.csv", rows), options...)); report.Rows != rows {
			t.Errorf("%s: %d rows, want %d", name, report.Rows, rows)
		}
	}
}

func TestLongWorkIsAnnouncedAndCanBeCancelled(t *testing.T) {
	for _, condition := range []string{"l.x % r.x = -7", "l.x % r.x = -7 and l.y < r.y"} {
		ctx, cancel := context.WithCancel(t.Context())
		var notice string
		joined := scattered("l.csv", 200_000).Join(scattered("r.csv", 100_000), tenon.ParseWhere(condition))
		_, err := joined.Explain(ctx, tenon.Notices(func(message string) {
			notice = message
			cancel()
		}))
		if cancel(); !errors.Is(err, context.Canceled) || !strings.Contains(notice, "billion pairs") {
			t.Errorf("%s: the join ended with %v after the notice %q", condition, err, notice)
		}
	}
}

// Each pair takes milliseconds or more, so a check after every few thousand pairs would let the test time out.
func TestCancelStopsWorkOnLongTexts(t *testing.T) {
	long := func(name, end string) *tenon.Table {
		return csvOf(name, "s", 300, func(i int) string { return fmt.Sprint(strings.Repeat("a", 15000), end, i) })
	}
	for _, option := range []tenon.JoinOption{
		tenon.ParseWhere("levenshtein(l.s, r.s) > 9000"), tenon.ParseNearest("levenshtein(l.s, r.s)"),
		tenon.ParseWhere("jaro_winkler(l.s, r.s) > 0.5"), tenon.ParseWhere("l.s like '%' || substr(r.s, 7000) || '%'"),
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if _, err := long("l.csv", "l").Join(long("r.csv", "r"), option).Explain(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the join ended with %v", err)
		}
		cancel()
	}
}

func TestSpilledRangesAndPicksDoNotMeetEveryStretch(t *testing.T) {
	const rows = 3000
	for name, options := range map[string][]tenon.JoinOption{
		"overlap":         {tenon.ParseWhere("l.x < r.stop and r.x < l.stop"), tenon.How(tenon.Full)},
		"band of doubles": {tenon.ParseWhere("abs(l.x / 2 - r.y / 2) <= 1 and l.y > r.x")},
		"as-of":           {tenon.ParseAsOf("l.x < r.y"), tenon.ParseWhere("r.x % 5 = 0"), tenon.How(tenon.Left)},
		"as-of by a key":  {tenon.ParseAsOf("l.x >= r.y"), tenon.ParseWhere("(l.y > 100) = (r.x > 100)")},
		"nearest":         {tenon.ParseNearest("abs(l.x - r.y / 3)"), tenon.KeepNearest(3), tenon.How(tenon.Right)},
	} {
		join := func(heldRows int) (string, *tenon.Report) {
			return written(t, scattered("l.csv", rows).Join(scattered("r.csv", rows), options...),
				tenon.TempDir(t.TempDir()), tenon.WithSwitches(flow.Switches{HeldRows: heldRows, BatchRows: 50}))
		}
		want, wantReport := join(0)
		got, report := join(200)
		if got != want || report.Left.Matched != wantReport.Left.Matched || report.Right.Matched != wantReport.Right.Matched {
			t.Errorf("%s: spilling changes the result: %v, want %v", name, report, wantReport)
		}
		if method := strings.Join(report.Method, " "); !strings.Contains(method, "by the values") || strings.Contains(method, "stretch") {
			t.Errorf("%s: the method is %q", name, method)
		}
	}
}

func TestAKeyThatIsTooLargeIsAccountedForAsInMemory(t *testing.T) {
	keyed := func(name string, rows, from int) *tenon.Table {
		return csvOf(name, "k,x", rows, func(i int) string { return fmt.Sprintf("%c,%d", 'a'+min(i%20, 3)%3, from+i) })
	}
	on, square := tenon.On("k"), tenon.ParseNearest("(l.x - r.x) * (l.x - r.x)")
	for name, options := range map[string][]tenon.JoinOption{
		"keys":           {on},
		"zones":          {on, tenon.ParseWhere("abs(l.x - r.x) <= 1")},
		"a failed check": {on, tenon.ParseAsOf("l.x >= r.x"), tenon.RequireMatch(tenon.LeftSide)},
		"several picks":  {on, square, tenon.KeepNearest(3), tenon.How(tenon.Semi), tenon.RequireMatch(tenon.RightSide)},
	} {
		account := func(heldRows int) string {
			report, err := keyed("l.csv", 90, 0).Join(keyed("r.csv", 90, 5), options...).
				Write(t.Context(), io.Discard, tenon.Detailed(), tenon.TempDir(t.TempDir()), tenon.WithSwitches(flow.Switches{HeldRows: heldRows, BatchRows: 4}))
			if err != nil {
				first, _, _ := strings.Cut(err.Error(), "nothing")
				return first
			}
			return fmt.Sprint(report.Rows, report.Left.Matched, report.Right.Matched, report.Warnings, *report.Details)
		}
		if got, want := account(16), account(0); got != want {
			t.Errorf("%s: spilled,\n%s\nwant\n%s", name, got, want)
		}
	}
}
