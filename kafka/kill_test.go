package kafka_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const kills = 50

// A trial kills a stream again and again while its inputs grow, and compares its rows with those of the finite join.
type trial struct {
	*testing.T
	dir string
	// ends has the stream's inputs and output, and join the flags that it shares with the finite join.
	ends, join string
	send       func(side int, records []string)
	results    func() []string
}

func (t trial) path(name string) string { return filepath.Join(t.dir, name) }

func (t trial) appendTo(name string, lines []string) {
	file := must(os.OpenFile(t.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	defer file.Close()
	must(file.WriteString(strings.Join(lines, "\n") + "\n"))
}

func (t trial) start() (kill func()) {
	cmd, stderr := command(t.T, fmt.Sprintf("join %s %s --lateness 3s --state %s --commit-every 1ms --unreadable %s", t.ends, t.join, t.path("state"), t.path("bad.jsonl")))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return func() {
		if err := cmd.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); cmd.ProcessState.Exited() && stderr.Len() > 0 {
			t.Fatalf("the stream ended by itself: %v: %s", err, stderr)
		}
	}
}

func (t trial) run() {
	r, id := rand.New(rand.NewPCG(1, 2)), 0
	grow := func(from int) {
		for side, name := range []string{"finite-left.jsonl", "finite-right.jsonl"} {
			records := make([]string, 30)
			for i := range records {
				records[i], id = record(r.IntN(20), from+i/10-r.IntN(3), id), id+1
			}
			t.appendTo(name, records)
			t.send(side, records)
		}
	}
	// The kills must fall all over a run's start and first commits, however fast the machine is.
	patience, progressed := 20*time.Millisecond, 0
	for round := range kills {
		grow(6 * round)
		before, _ := os.ReadFile(t.path("state/state.json"))
		kill := t.start()
		time.Sleep(time.Duration(r.Int64N(int64(patience))))
		t.send(0, []string{"{oops"})
		grow(6*round + 3)
		time.Sleep(time.Duration(r.Int64N(int64(patience))))
		kill()
		if after, _ := os.ReadFile(t.path("state/state.json")); slices.Equal(before, after) {
			patience = min(patience*3/2, time.Second)
		} else {
			patience, progressed = patience*9/10+1, progressed+1
		}
	}
	if progressed < kills/5 {
		t.Errorf("only %d runs saved any state", progressed)
	}
	t.finish()
}

// finish closes every window with rows far in the future, which themselves stay held.
func (t trial) finish() {
	defer t.start()()
	for side := range 2 {
		t.send(side, slices.Repeat([]string{record(-1, 9999, 0)}, partitions))
	}
	cmd, _ := command(t.T, "join "+t.path("finite-left.jsonl")+" "+t.path("finite-right.jsonl")+" --to jsonl "+t.join)
	want := strings.Fields(string(must(cmd.Output())))
	got := await(t.T, len(want), t.results)
	slices.Sort(want)
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("%d rows differ from the %d of the finite join", len(got), len(want))
	}
	if bad := await(t.T, kills, func() []string { return slices.Collect(strings.Lines(string(must(os.ReadFile(t.path("bad.jsonl")))))) }); len(bad) != kills {
		t.Errorf("%d unreadable records were saved, want %d", len(bad), kills)
	}
}

func TestKilledStreamOfFilesWritesEachRowOnce(t *testing.T) {
	for _, timing := range []string{"--window sliding:6s/2s", "--window session:3s", "--within 4s"} {
		t.Run(timing, func(t *testing.T) {
			t.Parallel()
			k := trial{T: t, dir: t.TempDir(), join: "--on k --how full --time t " + timing}
			k.ends = k.path("0.jsonl") + " " + k.path("1.jsonl") + " --follow -o " + k.path("out.jsonl")
			k.send = func(side int, records []string) { k.appendTo(fmt.Sprint(side, ".jsonl"), records) }
			k.results = func() (rows []string) {
				for _, part := range must(filepath.Glob(k.path("out.jsonl/part-*"))) {
					rows = append(rows, strings.Fields(string(must(os.ReadFile(part))))...)
				}
				return rows
			}
			k.run()
		})
	}
}

func TestKilledStreamOfTopicsWritesEachRowOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	client := c.client()
	trial{
		T: t, dir: t.TempDir(), join: "--on k --how full --time t --window fixed:4s",
		ends:    c.address("left") + " " + c.address("right") + " -o " + c.address("out"),
		send:    func(side int, records []string) { c.send(client, []string{"left", "right"}[side], records...) },
		results: c.results(),
	}.run()
}
