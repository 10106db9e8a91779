package spark_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/spark/connect"
	"github.com/tenon/tenon/spark"
)

// numbers returns a file with the columns id, k and note.
func numbers(rows int, note string) string {
	var b strings.Builder
	b.WriteString("id,k,note\n")
	for i := range rows {
		fmt.Fprintf(&b, "%d,%d,%s\n", i, i*7%1000, note)
	}
	return b.String()
}

// sameRows compares a folder that the cluster wrote with what this machine makes of a table.
func sameRows(t *testing.T, table *tenon.Table, written string) {
	t.Helper()
	local := filepath.Join(t.TempDir(), "local"+filepath.Ext(written))
	_, err := table.WriteFile(t.Context(), local)
	must(t, err)
	if want, got := contents(t, local), contents(t, written); !slices.Equal(got, want) {
		t.Errorf("%d lines, want %d\nonly here:\n  %s\nonly on Spark:\n  %s", len(got), len(want), lacking(want[:min(len(want), 2000)], got), lacking(got[:min(len(got), 2000)], want))
	}
}

func TestFilesSharedAmongTasks(t *testing.T) {
	t.Parallel()
	f := folderOf(t, map[string]string{"l.csv": numbers(1500, "\"a\n1,2,3\nb\""), "r.csv": numbers(3000, "x")})
	numbered := tenon.Open(f.path("r.csv")).Join(tenon.Open(f.path("l.csv")), tenon.On(tenon.ID()), tenon.How(tenon.Left))
	table := tenon.Open(f.path("l.csv")).Join(numbered, tenon.On("k"), tenon.MatchLast())
	_, err := table.WriteFile(t.Context(), f.path("out.csv"), spark.On(cluster(t), spark.NoReport(), spark.SplitBytes(9000)))
	must(t, err)
	sameRows(t, table, f.path("out.csv"))
}

func TestOlderFolder(t *testing.T) {
	t.Parallel()
	on := spark.On(cluster(t), spark.NoReport())
	f := folderOf(t, map[string]string{"l.csv": "k,v\n1, a \n2,\"b\"\"\"\n", "bad.csv": "k,w\n1,1\n2,2,2\n", "none.csv": "k,w\n", "out.csv/part-old.csv": "k,w\n1,old\n"})
	out, older := f.path("out.csv"), contents(t, f.path("out.csv"))
	join := func(right string) *tenon.Table {
		return tenon.Open(f.path("l.csv")).Join(tenon.Open(f.path(right)), tenon.On("k"))
	}
	if _, err := join("l.csv").WriteFile(t.Context(), out, on); !errors.Is(err, tenon.ErrRequest) {
		t.Errorf("without Overwrite the error is %v", err)
	}
	// With no report, it is the job that writes which comes upon the bad row.
	if _, err := join("bad.csv").WriteFile(t.Context(), out, on, tenon.Overwrite()); err == nil || !strings.Contains(err.Error(), "bad.csv, line 3") {
		t.Errorf("a bad row gives the error %v", err)
	}
	if got := contents(t, out); !slices.Equal(got, older) {
		t.Fatalf("failed jobs left %q", got)
	}
	_, err := join("out.csv").WriteFile(t.Context(), out, on, tenon.Overwrite())
	must(t, err)
	if got, want := contents(t, out), []string{`["k" "v" "w"]`, `["1" " a " "old"]`}; !slices.Equal(got, want) {
		t.Errorf("replacing an input gives %q, want %q", got, want)
	}
	_, err = join("none.csv").WriteFile(t.Context(), out, on, tenon.Overwrite())
	must(t, err)
	sameRows(t, join("none.csv"), out)
	if left, _ := filepath.Glob(f.path(".*")); left != nil {
		t.Errorf("%q is left behind", left)
	}
}

func TestSeveralOlderFolders(t *testing.T) {
	t.Parallel()
	on := spark.On(cluster(t), spark.NoReport())
	f := folderOf(t, map[string]string{"l/part-0.csv": "k,v\n1,a\n2,b\n", "r/part-0.csv": "k,w\n1,x\n", "o [1]*.jsonl/part-0.txt": "{}\n", "lost/part-0.csv": "k\nold\n"})
	left, out := tenon.Open(f.path("l")), f.path("o [1]*.jsonl")
	write := func(right *tenon.Table, unmatched, out string) error {
		_, err := left.Join(right, tenon.On("k"), tenon.UnmatchedLeft(f.path(unmatched))).WriteFile(t.Context(), out, on, tenon.Overwrite())
		return err
	}
	// The unmatched rows do not need w, so it is only the result that fails.
	if err := write(tenon.Open(f.path("r"), tenon.Type("w", "integer")), "lost", out); err == nil || !strings.Contains(err.Error(), "does not read as") {
		t.Errorf("a bad cell gives the error %v", err)
	}
	if _, err := os.Stat(f.path("lost/part-0.csv")); err != nil {
		t.Errorf("a failed job replaced the unmatched rows: %v", err)
	}
	if err := write(tenon.Open(f.path("r")), "l", f.path("r")); !errors.Is(err, tenon.ErrRequest) {
		t.Errorf("replacing both inputs gives the error %v", err)
	}
	must(t, write(tenon.Open(f.path("r")), "l", out))
	for want, written := range map[string]*tenon.Table{"k,v,w\n1,a,x\n": tenon.Open(out, tenon.InputFormat("jsonl")), "k,v\n2,b\n": left} {
		var got strings.Builder
		_, err := written.Write(t.Context(), &got)
		if must(t, err); got.String() != want {
			t.Errorf("a folder holds %q, want %q", &got, want)
		}
	}
}

func TestCatalogTable(t *testing.T) {
	t.Parallel()
	client, err := connect.New(connect.Target{Address: cluster(t)})
	must(t, err)
	name := fmt.Sprint("people.", time.Now().UnixNano())
	_, err = client.Query(t.Context(), "CREATE GLOBAL TEMPORARY VIEW `"+name+"` AS SELECT k COLLATE UTF8_LCASE AS k, n FROM VALUES ('a', 1), ('A', 2), ('A', 2) AS t(k, n)")
	must(t, err)
	f := folderOf(t, map[string]string{"l.csv": "k\nA\n", "same.csv": "k,n\na,1\nA,2\nA,2\n"})
	left, table := tenon.Open(f.path("l.csv")), tenon.Open("table:global_temp.`"+name+"`")
	options := []tenon.JoinOption{tenon.On("k"), tenon.ParseNearest("r.n"), tenon.How(tenon.Full), tenon.Indicator("from")}
	_, err = left.Join(table, options...).WriteFile(t.Context(), f.path("out.csv"), spark.On(cluster(t)))
	must(t, err)
	sameRows(t, left.Join(tenon.Open(f.path("same.csv")), options...), f.path("out.csv"))
	if _, err := left.Join(table, tenon.On("k"), tenon.MatchFirst()).Schema(t.Context(), spark.On(cluster(t))); !errors.Is(err, tenon.ErrRequest) {
		t.Errorf("the first match in a table with no order gives the error %v", err)
	}
}

func TestExplainedSQLRuns(t *testing.T) {
	t.Parallel()
	f := folderOf(t, caseFiles)
	table := tenon.Open(f.path("odd.csv")).Join(tenon.Open(f.path("odd {1,2}[x]*.csv")), tenon.On(hostile))
	explained, err := table.Explain(t.Context(), spark.On(cluster(t)), tenon.Detailed())
	must(t, err)
	client, err := connect.New(connect.Target{Address: cluster(t)})
	must(t, err)
	var result connect.Result
	for statement := range strings.SplitSeq(strings.TrimSuffix(explained.SQL, ";\n"), ";\n") {
		result, err = client.Query(t.Context(), statement)
		must(t, err)
	}
	if got, want := fmt.Sprint(result.Schema.Field(0).Name, result.Rows, explained.Rows), fmt.Sprint(hostile, [][]string{{hostile, "1", "3"}}, 1); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	local, err := table.Explain(t.Context(), tenon.Detailed())
	must(t, err)
	if got, want := fmt.Sprint(explained.Report.Details), fmt.Sprint(local.Report.Details); got != want {
		t.Errorf("the details are %s, want %s", got, want)
	}
}

const unfinishedParts = "_temporary/*/_temporary/*/part-*"

// await returns once a job's tasks have begun to write in a folder, and fails if the job ends first.
func await(t *testing.T, folder string, ended <-chan error) {
	t.Helper()
	for {
		if begun, _ := filepath.Glob(filepath.Join(folder, unfinishedParts)); begun != nil {
			return
		}
		select {
		case err := <-ended:
			t.Fatalf("the job ended before it was seen to write: %v", err)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func TestInterrupt(t *testing.T) {
	address := cluster(t)
	f := folderOf(t, map[string]string{"n.csv": numbers(100_000, "x")})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	// This would test ten billion pairs.
	command := exec.CommandContext(ctx, "tenon", append(f.words("join n.csv n.csv --where 'levenshtein(l.id, r.id) < 1' -q --spark "+address), "-o", f.path("out"))...)
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	must(t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	await(t, f.path("out"), ended)
	interrupt()
	if err := <-ended; command.ProcessState.ExitCode() != 130 {
		t.Errorf("the command ends with %v", err)
	}
	// Only a job that has been stopped takes its files away. A task that starts late may leave a folder.
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		left, _ := filepath.Glob(filepath.Join(f.path("out"), unfinishedParts))
		if left == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the job still has %q", left)
		}
	}
}

func TestLostWorker(t *testing.T) {
	address, script := cluster(t), os.Getenv("TENON_SPARK_SCRIPT")
	if script == "" {
		t.Skip("needs TENON_SPARK_SCRIPT, the whole path of the scripts/spark-cluster that started the cluster")
	}
	f := folderOf(t, map[string]string{"l.csv": numbers(300_000, "left"), "r.csv": numbers(3000, "right")})
	table := tenon.Open(f.path("l.csv")).Join(tenon.Open(f.path("r.csv")), tenon.On("k"), tenon.MatchLast(), tenon.How(tenon.Full))
	// A job that outruns the killing proves nothing, and is run again.
	for attempt := range 5 {
		out, ended := f.path(fmt.Sprint("out", attempt, ".csv")), make(chan error, 1)
		go func() {
			_, err := table.WriteFile(t.Context(), out, spark.On(address, spark.NoReport(), spark.SplitBytes(1<<20)))
			ended <- err
		}()
		// By now the worker holds part of both sides, shuffled, which must be made again with the same places.
		await(t, out, ended)
		must(t, exec.CommandContext(t.Context(), script, "kill-worker", "1").Run())
		_, unfinished := os.Stat(filepath.Join(out, "_SUCCESS"))
		must(t, <-ended)
		must(t, exec.CommandContext(t.Context(), script, "start-worker", "1").Run())
		if sameRows(t, table, out); unfinished != nil {
			return
		}
	}
	t.Error("every job ended before the worker was killed")
}
