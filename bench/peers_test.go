package main

import (
	"os"
	"path/filepath"
	"testing"
)

func workspaceWithPeers(t *testing.T) *workspace {
	t.Helper()
	work := os.Getenv("TENON_BENCH_WORK")
	if work == "" {
		t.Skip("needs the peers: set TENON_BENCH_WORK to the benchmark's -work folder")
	}
	w, err := openWorkspace(t.Context(), settings{work: work, out: t.TempDir(), seed: 1, runs: 2})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.close)
	return w
}

// A run of the benchmark checks only the fastest mode's result, so this checks the rest.
func TestEveryPeerModeGivesOneResult(t *testing.T) {
	w := workspaceWithPeers(t)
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

func TestDigestSeesValuesButNotOrderOrSpelling(t *testing.T) {
	w := workspaceWithPeers(t)
	digestOf := func(rows string, kinds []string) (digest, error) {
		path := filepath.Join(t.TempDir(), "result.csv")
		if err := os.WriteFile(path, []byte("k,s,v\n"+rows), 0o600); err != nil {
			t.Fatal(err)
		}
		return w.digestOf(t.Context(), path, kinds)
	}
	want, err := digestOf("9007199254740993,a,1.5\n2,b,\n", nil)
	if err != nil {
		t.Fatal(err)
	}
	for rows, same := range map[string]bool{
		"2,\"b\",\n9007199254740993,a,1.50\n":  true,
		"9007199254740992,a,1.5\n2,b,\n":       false,
		"9007199254740993,b,1.5\n2,a,\n":       false,
		"9007199254740993,a,1.5\n2,b,0\n":      false,
		"9007199254740993,a,1.5\n2,b,\n2,b,\n": false,
		"9007199254740993,a,1.5000001\n2,b,\n": false,
	} {
		got, err := digestOf(rows, want.Kinds)
		if err != nil {
			t.Fatal(err)
		}
		if (got.mustEqual(want) == nil) != same {
			t.Errorf("%q: same = %v, want %v", rows, !same, same)
		}
	}
}
