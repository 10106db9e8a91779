package main

import (
	"os"
	"testing"
)

// A run of the benchmark checks only the fastest mode's result, so this checks the rest.
func TestEveryPeerModeGivesOneResult(t *testing.T) {
	work := os.Getenv("TENON_BENCH_WORK")
	if work == "" {
		t.Skip("needs the peers: set TENON_BENCH_WORK to the benchmark's -work folder")
	}
	w, err := openWorkspace(t.Context(), settings{work: work, out: t.TempDir(), seed: 1, runs: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer w.close()
	for _, r := range allRows() {
		t.Run(r.name(), func(t *testing.T) {
			task, err := w.taskFor(t.Context(), r, 0.01)
			if err != nil {
				t.Fatal(err)
			}
			var first digest
			for i, c := range task.contenders() {
				got := digestOfRun(t, w, w.enter(c, task), first.Kinds)
				if i == 0 {
					first = got
				}
				if err := got.mustEqual(first); err != nil || got.Rows == 0 {
					t.Errorf("%s: %d rows, %v", c, got.Rows, err)
				}
			}
		})
	}
}

func digestOfRun(t *testing.T, w *workspace, e *entrant, kinds []string) digest {
	t.Helper()
	defer e.discardOutput()
	if err := e.run(t.Context(), w, patience); err != nil {
		t.Fatalf("%s: %v", e.contender, err)
	}
	d, err := w.digestOf(t.Context(), e.task.output, kinds)
	if err != nil {
		t.Fatalf("%s: %v", e.contender, err)
	}
	t.Logf("%s: %d rows in %s", e.contender, d.Rows, seconds(e.Median))
	return d
}
