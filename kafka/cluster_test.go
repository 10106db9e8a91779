package kafka_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tenon/tenon/internal/cli"
)

// The test binary is also the command, so that a test can kill it.
func TestMain(m *testing.M) {
	if os.Getenv("TENON_TEST_COMMAND") != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func command(t *testing.T, line string) (*exec.Cmd, *bytes.Buffer) {
	cmd, output := exec.CommandContext(t.Context(), os.Args[0], strings.Fields(line)...), new(bytes.Buffer)
	cmd.Env, cmd.Stderr = append(os.Environ(), "TENON_TEST_COMMAND=1"), output
	return cmd, output
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const partitions = 3

// A cluster is three brokers on loopback, with the topics left, right and out.
type cluster struct {
	*kfake.Cluster
	t       *testing.T
	options []kgo.Opt
}

func newCluster(t *testing.T, options ...kfake.Opt) *cluster {
	c := &cluster{Cluster: must(kfake.NewCluster(append(options, kfake.NumBrokers(3), kfake.SeedTopics(partitions, "left", "right", "out"))...)), t: t}
	t.Cleanup(c.Close)
	return c
}

func (c *cluster) address(topic string) string { return "kafka://" + c.ListenAddrs()[0] + "/" + topic }

func (c *cluster) client(options ...kgo.Opt) *kgo.Client {
	client := must(kgo.NewClient(append(append(options, c.options...), kgo.SeedBrokers(c.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()))...))
	c.t.Cleanup(client.Close)
	return client
}

// send deals values out to the partitions in turn.
func (c *cluster) send(client *kgo.Client, topic string, values ...string) {
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Topic: topic, Partition: int32(i % partitions), Value: []byte(value)}
	}
	if err := client.ProduceSync(c.t.Context(), records...).FirstErr(); err != nil {
		c.t.Fatal(err)
	}
}

// results returns a function that gives all the committed records of out so far.
func (c *cluster) results() func() []string {
	client := c.client(kgo.ConsumeTopics("out"), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(20*time.Millisecond))
	var values []string
	return func() []string {
		ctx, cancel := context.WithTimeout(c.t.Context(), 50*time.Millisecond)
		defer cancel()
		for record := range client.PollFetches(ctx).RecordsAll() {
			values = append(values, string(record.Value))
		}
		return values
	}
}

// await waits until there are that many results.
func await(t *testing.T, n int, results func() []string) []string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		if got := results(); len(got) >= n {
			return got
		} else if time.Now().After(deadline) {
			t.Fatalf("%d results, want %d", len(got), n)
		}
	}
}

func record(key, second, id int) string {
	return fmt.Sprintf(`{"k":%d,"t":"%s","id":%d}`, key, time.Unix(1_717_200_000+int64(second), 0).UTC().Format(time.RFC3339), id)
}
