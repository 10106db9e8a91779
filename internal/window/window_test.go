package window_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/window"
)

// windowsOf gives the windows of a lone row.
func windowsOf(s window.Scheme, t int64) (spans []window.Span) {
	panes := window.NewPanes[string](s)
	panes.Place(t, "key")
	for w, ok := panes.Close(window.Forever); ok; w, ok = panes.Close(window.Forever) {
		spans = append(spans, w.Span)
	}
	return spans
}

func mustParse(t *testing.T, form, zoneName string) window.Scheme {
	t.Helper()
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	s, err := window.Parse(form, zone, time.ParseDuration)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestWindowsOfATime(t *testing.T) {
	for _, c := range []struct{ form, zone, at, want string }{
		{"fixed:1m", "UTC", "2024-06-01T10:01:00Z", "2024-06-01T10:01:00Z 1m0s"},
		{"fixed:1m", "UTC", "1969-12-31T23:59:59.5Z", "1969-12-31T23:59:00Z 1m0s"},
		{"Fixed: 1m + 15s", "UTC", "2024-06-01T10:01:00Z", "2024-06-01T10:00:15Z 1m0s"},
		{"fixed:1h+-75m", "UTC", "2024-06-01T10:01:00Z", "2024-06-01T09:45:00Z 1h0m0s"},
		{"sliding:5m/2m", "UTC", "2024-06-01T10:01:00Z", "2024-06-01T09:58:00Z 5m0s, 2024-06-01T10:00:00Z 5m0s"},
		{"session:5m", "UTC", "2024-06-01T10:01:07Z", "2024-06-01T10:01:07Z 5m0s"},
		{"calendar:week", "UTC", "2024-06-02T23:59:59Z", "2024-05-27T00:00:00Z 168h0m0s"},
		{"calendar:month", "Asia/Kolkata", "2024-01-31T18:30:00Z", "2024-02-01T00:00:00+05:30 696h0m0s"},
		{"calendar:year", "America/New_York", "2041-01-01T04:00:00Z", "2040-01-01T00:00:00-05:00 8784h0m0s"},
		{"calendar:day", "Europe/London", "2024-03-31T12:00:00Z", "2024-03-31T00:00:00Z 23h0m0s"},
		{"calendar:day", "Europe/London", "2024-10-27T23:30:00Z", "2024-10-27T00:00:00+01:00 25h0m0s"},
		// Midnight is skipped, then repeated; then a whole day is skipped.
		{"calendar:day", "America/Sao_Paulo", "2018-11-04T12:00:00Z", "2018-11-04T01:00:00-02:00 23h0m0s"},
		{"calendar:day", "America/Havana", "2024-11-03T05:30:00Z", "2024-11-03T00:00:00-04:00 25h0m0s"},
		{"calendar:day", "Pacific/Apia", "2011-12-30T09:59:59Z", "2011-12-29T00:00:00-10:00 24h0m0s"},
		{"calendar:day", "Pacific/Apia", "2011-12-30T10:00:00Z", "2011-12-31T00:00:00+14:00 24h0m0s"},
		// At 00:01 the clocks went back to 23:01 of the day before.
		{"calendar:day", "America/St_Johns", "2006-10-28T23:30:00-03:30", "2006-10-29T00:00:00-02:30 25h0m0s"},
	} {
		s := mustParse(t, c.form, c.zone)
		at, err := time.Parse(time.RFC3339, c.at)
		instant, ok := s.Instant(at)
		if err != nil || !ok {
			t.Fatalf("%s is no time: %v", c.at, err)
		}
		var got []string
		for _, w := range windowsOf(s, instant) {
			start, end := s.Times(w)
			got = append(got, fmt.Sprint(start.Format(time.RFC3339), " ", end.Sub(start)))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s in %s puts %s in %q, want %s", c.form, c.zone, c.at, got, c.want)
		}
	}
}

func TestDaysStartWhereTheDateChanges(t *testing.T) {
	for _, zone := range []string{"America/Sao_Paulo", "America/Havana", "Asia/Beirut", "Australia/Lord_Howe", "Pacific/Apia"} {
		s := mustParse(t, "calendar:day", zone)
		for at := time.Date(2005, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano(); at < time.Date(2045, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano(); {
			w := windowsOf(s, at)[0]
			start, end := s.Times(w)
			if w != windowsOf(s, w.End-1)[0] || w != windowsOf(s, w.Start)[0] || at < w.Start || at >= w.End ||
				start.Add(-1).Day() == start.Day() || end.Add(-1).Day() != start.Day() {
				t.Fatalf("%s: a day runs from %v to %v", zone, start, end)
			}
			at = w.End
		}
	}
}

func TestBadFormsSayWhy(t *testing.T) {
	for form, want := range map[string]string{
		"":               "write fixed:1m",
		"1m":             "write fixed:1m",
		"fixed":          "write fixed:1m",
		"global":         "write fixed:1m",
		"sliding:10m":    "sliding:10m/1m",
		"fixed:0s":       "above zero",
		"session:-1s":    "above zero",
		"fixed:2000000h": "at most 100 years",
		"fixed:1m+soon":  `"soon"`,
		"sliding:1m/10m": "would lose the rows between",
		"calendar:hour":  "day, week, month or year",
	} {
		_, err := window.Parse(form, nil, time.ParseDuration)
		if !errors.Is(err, fault.ErrRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", form, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, form := range []string{"fixed:1m+15s", "fixed:878400h+-1ns", "sliding:10m/3m", "session:5m", "calendar:year"} {
		for _, at := range []int64{0, window.Never, window.Forever, 6e18, -6e18, 9.19e18, -9.19e18} {
			f.Add(form, at)
		}
	}
	f.Fuzz(func(t *testing.T, form string, nanos int64) {
		s, err := window.Parse(form, nil, time.ParseDuration)
		if err != nil {
			return
		}
		at, ok := s.Instant(time.Unix(0, nanos))
		if !ok {
			return
		}
		panes := window.NewPanes[int](s)
		panes.Place(at, 0)
		if w, ok := panes.Close(window.Forever); !ok || at < w.Start || at >= w.End {
			t.Fatalf("%q puts %d in %v", form, at, w.Span)
		}
	})
}

func TestWatermark(t *testing.T) {
	w := window.NewWatermark(mustParse(t, "fixed:10ns", "UTC"), 3, 5)
	expect := func(mark int64, slowest int) {
		t.Helper()
		if got, _ := w.Slowest(); w.Mark() != mark || got != slowest {
			t.Fatalf("the mark is %d and input %d is slowest, want %d and %d", w.Mark(), got, mark, slowest)
		}
	}
	expectLate := func(at int64, admitting time.Duration, late bool) {
		t.Helper()
		if gotAdmitting, gotLate := w.Late(at); gotAdmitting != admitting || gotLate != late {
			t.Fatalf("Late(%d) is %v, %v, want %v, %v", at, gotAdmitting, gotLate, admitting, late)
		}
	}
	w.Observe(0, 27)
	w.Observe(1, 41)
	expect(window.Never, 2)
	w.Idle(2)
	expect(22, 0)
	expectLate(20, 0, false) // behind the mark, but its window is open
	expectLate(19, 8, true)
	w.Wake(2)
	w.Observe(2, 21)
	expect(22, 2)
	w.End(2)
	w.Idle(0)
	expect(36, 1)
	w.Idle(1)
	expect(50, -1)
	expectLate(45, 0, true)
	expectLate(29, 12, true)
	expectLate(50, 0, false)
	w.End(0)
	w.End(1)
	expect(window.Forever, -1)
}
