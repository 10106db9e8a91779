package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for an engine: "engine SLEEP CLAIM OUTPUT".
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "engine" {
		os.Exit(m.Run())
	}
	sleep, err := time.ParseDuration(os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "Traceback (most recent call last):\n  File x\nValueError: no such mode\nadvice")
		os.Exit(1)
	}
	fmt.Println("{}")
	time.Sleep(sleep)
	fmt.Printf("{\"seconds\": %s}\n", os.Args[3])
	if os.WriteFile(os.Args[4], []byte(os.Args[3]), 0o600) != nil {
		os.Exit(1)
	}
}

func standIn(mode, sleep, claim string) contender {
	return contender{engine: "peer", mode: mode, selfTimed: true,
		command: func(_ *workspace, t task) ([]string, error) {
			return []string{os.Args[0], "engine", sleep, claim, t.output}, nil
		},
	}
}

func raceOf(ctx context.Context, t *testing.T, modes ...contender) (*workspace, *entrant, field, error) {
	w := &workspace{results: t.TempDir()}
	var f field
	winner, err := w.race(ctx, task{row: row{route: csvToCSV}, inputs: [2]string{os.DevNull, os.DevNull}, laps: 1}, modes, &f)
	return w, winner, f, err
}

func TestRaceKeepsOnlyTheFastestMode(t *testing.T) {
	w, winner, f, err := raceOf(t.Context(), t,
		standIn("slow", "0s", "90"), standIn("broken", "?", "0"), standIn("slower", "0s", "99"),
		standIn("fast", "0s", "0.01"), standIn("endless", "1h", "0"))
	if err != nil {
		t.Fatal(err)
	}
	if winner.mode != "fast" {
		t.Errorf("the winner is %s", winner.contender)
	}
	if want := []string{"peer (broken): ValueError: no such mode (exit status 1)"}; !slices.Equal(f.Failures, want) {
		t.Errorf("failures are %q, want %q", f.Failures, want)
	}
	if last := f.Trials[len(f.Trials)-1]; !strings.Contains(last, errAbandoned.Error()) {
		t.Errorf("the last trial is %q", last)
	}
	if left, _ := filepath.Glob(filepath.Join(w.results, "*")); !slices.Equal(left, []string{winner.task.output}) {
		t.Errorf("outputs left behind: %q", left)
	}
}

func TestRaceWithNoFinisherFails(t *testing.T) {
	if _, _, _, err := raceOf(t.Context(), t, standIn("broken", "?", "0")); err == nil || !strings.Contains(err.Error(), "no such mode") {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, _, err := raceOf(ctx, t, standIn("endless", "1h", "0")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestHeatsPassTheLeadersAndEveryEngine(t *testing.T) {
	heat := func(engine, mode string, seconds float64) *entrant {
		return &entrant{contender: contender{engine: engine, mode: mode}, timing: timing{Median: seconds}}
	}
	got := fmt.Sprint(qualifiers([]*entrant{
		heat("b", "worst", 9), heat("a", "far", 1.3), heat("a", "close", 1.2), heat("b", "best", 8), heat("a", "best", 1),
	}))
	if want := "[a (best) a (close) b (best)]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestVerdicts(t *testing.T) {
	limited := row{workload: workload{memoryMB: 100}, route: parquetToParquet}
	for want, change := range map[string]func(*result){
		"met":                  func(*result) {},
		"**missed** (speed)":   func(r *result) { r.Peers.Fastest.Median = 25.9 },
		"**missed** (size)":    func(r *result) { r.Tenon.OutputBytes++ },
		"**missed** (scaling)": func(r *result) { r.TenthSeconds = 0.99 },
		"**missed** (memory)":  func(r *result) { r.Tenon.PeakBytes++ },
		"**failed**: wrong":    func(r *result) { r.Failure = "wrong" },
	} {
		res := result{
			Goal: 2, TenthSeconds: 1,
			Tenon: timing{Median: 13, PeakBytes: 125e6, OutputBytes: 115},
			Peers: field{Fastest: timing{Median: 26}, SmallestBytes: 100},
		}
		change(&res)
		res.judge(limited)
		if got := res.verdict(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTimingIsTheMedianTimeAndTheHighestPeak(t *testing.T) {
	var sum timing
	sum.add([]lap{{9, 1}, {1, 7}, {2, 3}})
	if sum.Median != 2 || sum.PeakBytes != 7 {
		t.Errorf("of three laps: %+v", sum)
	}
	if sum.add([]lap{{4, 0}}); sum.Median != 3 {
		t.Errorf("of four laps: %+v", sum)
	}
}

func TestRowNamesAreDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, r := range allRows() {
		if seen[r.name()] {
			t.Errorf("two rows are named %s", r.name())
		}
		seen[r.name()] = true
	}
}
