//go:build linux

// Streams times the tenon command on a windowed join of two streams, through pipes and through Kafka.
// These rows have a rate for a goal and no peer, so they stand apart from the benchmark's table.
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

var (
	tenon = flag.String("tenon", "tenon", "`path` of the tenon command")
	scale = flag.Float64("scale", 1, "multiply every row's events by this")
	only  = flag.String("rows", "", "run only the rows whose names contain this `text`")
)

// Each side has perSecond events in a second of its own time, up to a second out of order, with keys from as many users as a window has events.
const (
	perSecond  = 1000
	users      = 10 * perSecond
	partitions = 4
)

// A layout is the text before, between and behind an event's user, time and amount.
type layout [4]string

var (
	csvLayout  = layout{"u", ",", ",", "\n"}
	jsonLayout = layout{`{"user":"u`, `","at":"`, `","amount":`, "}\n"}
)

func events(l layout, side, n int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		r := rand.New(rand.NewPCG(1, uint64(side)))
		var line []byte
		for i := range n {
			at := time.UnixMilli(1_717_200_000_000 + int64(i*1000/perSecond-r.IntN(1000))).UTC()
			line = strconv.AppendInt(append(line[:0], l[0]...), r.Int64N(users), 10)
			line = at.AppendFormat(append(line, l[1]...), time.RFC3339Nano)
			line = strconv.AppendInt(append(line, l[2]...), r.Int64N(100_000), 10)
			if line = append(line, l[3]...); !yield(line) {
				return
			}
		}
	}
}

func join(timing string, args ...string) *exec.Cmd {
	cmd := exec.Command(*tenon, append([]string{"join", "--on", "user", "--how", "left", "--time", "at", timing, "--lateness", "1s", "--stream", "-q"}, args...)...)
	cmd.Stderr = new(bytes.Buffer)
	return cmd
}

// peak is read while the process lives, since what Linux reports at its end includes its parent's memory.
func peak(cmd *exec.Cmd) (megabytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	if found := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); found != nil {
		megabytes, _ = strconv.ParseFloat(string(found[1]), 64)
	}
	return megabytes * 1024 / 1e6
}

// A measure is the processor time and peak memory of one run.
type measure struct{ seconds, megabytes float64 }

func measureOf(cmd *exec.Cmd, megabytes float64) measure {
	return measure{(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), megabytes}
}

func throughPipes(timing string, l layout, header, format string) func(int) (measure, error) {
	return func(n int) (measure, error) {
		cmd, written := join(timing, "/dev/fd/3", "/dev/fd/4", "--to", format), make(chan error)
		var writers []*os.File
		for side := range 2 {
			r, w, err := os.Pipe()
			if err != nil {
				return measure{}, err
			}
			cmd.ExtraFiles, writers = append(cmd.ExtraFiles, r), append(writers, w)
			go func() {
				out := bufio.NewWriterSize(w, 64<<10)
				_, _ = out.WriteString(header) // Flush returns any error
				for line := range events(l, side, n/2) {
					_, _ = out.Write(line)
				}
				written <- out.Flush()
			}()
		}
		cmd.Stdout = io.Discard
		if err := errors.Join(cmd.Start(), cmd.ExtraFiles[0].Close(), cmd.ExtraFiles[1].Close()); err != nil {
			return measure{}, err
		}
		err := errors.Join(<-written, <-written)
		megabytes := peak(cmd)
		if err := errors.Join(err, writers[0].Close(), writers[1].Close(), cmd.Wait()); err != nil {
			return measure{}, fmt.Errorf("%w: %s", err, cmd.Stderr)
		}
		return measureOf(cmd, megabytes), nil
	}
}

// throughKafka runs from topics to a topic, with state, until the last event's result is committed.
func throughKafka(n int) (measure, error) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.SeedTopics(partitions, "left", "right", "out"))
	if err != nil {
		return measure{}, err
	}
	defer cluster.Close()
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ConsumeTopics("out"), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		return measure{}, err
	}
	defer client.Close()
	if err := fill(client, n); err != nil {
		return measure{}, err
	}
	state, err := os.MkdirTemp("", "tenon-bench-state")
	if err != nil {
		return measure{}, err
	}
	defer os.RemoveAll(state)
	address := "kafka://" + cluster.ListenAddrs()[0]
	cmd := join("--window=fixed:10s", address+"/left", address+"/right", "-o", address+"/out", "--state", state)
	if err := cmd.Start(); err != nil {
		return measure{}, err
	}
	ctx, ended := context.WithCancel(context.Background())
	go func() {
		defer ended()
		_ = cmd.Wait() // it is killed
	}()
	for last := false; !last; {
		client.PollFetches(ctx).EachRecord(func(r *kgo.Record) { last = last || bytes.Contains(r.Value, []byte(`"last"`)) })
		if ctx.Err() != nil {
			return measure{}, fmt.Errorf("tenon stopped: %s", cmd.Stderr)
		}
	}
	megabytes := peak(cmd)
	err = cmd.Process.Kill()
	<-ctx.Done()
	return measureOf(cmd, megabytes), err
}

// fill ends each partition with an event that marks the end, and one that closes its window.
func fill(client *kgo.Client, n int) error {
	ctx, failed := context.WithCancelCause(context.Background())
	defer failed(nil)
	for side, topic := range []string{"left", "right"} {
		sent := 0
		send := func(value []byte) {
			sent++
			client.Produce(ctx, &kgo.Record{Topic: topic, Partition: int32(sent % partitions), Value: bytes.Clone(bytes.TrimSpace(value))}, func(_ *kgo.Record, err error) {
				if err != nil {
					failed(err)
				}
			})
		}
		for line := range events(jsonLayout, side, n/2) {
			send(line)
		}
		for i := range 2 * partitions {
			send(fmt.Appendf(nil, `{"user":"last","at":"%d-01-01T00:00:00Z","amount":0}`, 2100+i/partitions))
		}
	}
	return errors.Join(client.Flush(ctx), context.Cause(ctx))
}

type row struct {
	name         string
	events, goal float64
	run          func(events int) (measure, error)
}

func rows() (rows []row) {
	for _, timing := range []string{"window=fixed:10s", "window=sliding:10s/2s", "window=session:1s", "window=session:10s", "within=5s"} {
		name := strings.TrimPrefix(timing, "window=")
		rows = append(rows,
			row{"csv/" + name, 50e6, 1e6, throughPipes("--"+timing, csvLayout, "user,at,amount\n", "csv")},
			row{"jsonl/" + name, 50e6, 1e6, throughPipes("--"+timing, jsonLayout, "", "jsonl")})
	}
	return append(rows, row{"kafka", 10e6, 250e3, throughKafka})
}

func main() {
	flag.Parse()
	fmt.Println("| Row | Events | Events a second per core | Goal | Peak at a tenth | Peak |\n|---|--:|--:|--:|--:|--:|")
	for _, row := range rows() {
		if !strings.Contains(row.name, *only) {
			continue
		}
		n := int(row.events * *scale)
		tenth, tenthErr := row.run(n / 10)
		whole, err := row.run(n)
		if err = errors.Join(tenthErr, err); err != nil {
			log.Fatalf("%s: %v", row.name, err)
		}
		fmt.Printf("| %s | %d | %.0f | %.0f | %.0f MB | %.0f MB |\n", row.name, n, float64(n)/whole.seconds, row.goal, tenth.megabytes, whole.megabytes)
	}
}
