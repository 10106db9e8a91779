package kafka_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/kafka"
)

func (c *cluster) topic(name string) *kafka.Topic {
	return must(kafka.NewTopic(c.address(name), kafka.Options{}))
}

func (c *cluster) byMinute() *tenon.Table {
	return tenon.FromLog(c.topic("left")).Join(tenon.FromLog(c.topic("right")), tenon.On("k"), tenon.TimeColumn("t"), tenon.Window("fixed:1m"))
}

func TestSlowPartitionsAndLostConnectionsLoseNothing(t *testing.T) {
	c := newCluster(t)
	// The brokers hang up on the first few requests of each kind.
	for _, key := range []kmsg.Key{kmsg.Fetch, kmsg.EndTxn} {
		var seen atomic.Int32
		c.ControlKey(int16(key), func(kmsg.Request) (kmsg.Response, error, bool) {
			c.KeepControl()
			return nil, errors.New("gone"), seen.Add(1) <= 2
		})
	}
	client, results := c.client(), c.results()
	// The first partition runs far ahead of the second.
	c.send(client, "left", record(9, 600, 0))
	c.send(client, "right", strings.ReplaceAll(record(1, 1, 7), ",", ",\n"), record(2, 2, 8))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := c.byMinute().WriteStream(ctx, tenon.Stream{To: c.topic("out"), State: t.TempDir(), CommitEvery: time.Millisecond})
		if ctx.Err() == nil {
			t.Error(err)
		}
		done <- err
	}()
	c.send(client, "left", record(9, 601, 1), record(1, 3, 2), record(2, 4, 3))
	for _, topic := range []string{"left", "right"} {
		c.send(client, topic, slices.Repeat([]string{record(0, 700, 0)}, partitions)...)
	}
	got := await(t, 2, results)
	if slices.Sort(got); len(got) != 2 || !strings.HasSuffix(got[0], `"id":2,"t_1":"2024-06-01T00:00:01Z","id_1":7}`) || !strings.HasSuffix(got[1], `"id_1":8}`) {
		t.Error(got)
	}
	if cancel(); !errors.Is(<-done, context.Canceled) {
		t.Error("the run did not end with its context")
	}
}

func TestUnreadableRecordIsNamed(t *testing.T) {
	c := newCluster(t)
	client := c.client()
	c.send(client, "left", record(1, 1, 1), record(1, 1, 2), record(1, 1, 3), record(1, 2, 4), "{oops")
	names := tenon.Read("names.csv", strings.NewReader("k,name\n1,one\n"))
	_, err := tenon.FromLog(c.topic("left")).Join(names, tenon.On("k")).WriteStream(t.Context(), tenon.Stream{Writer: io.Discard})
	if err == nil || !strings.Contains(err.Error(), "/left, partition 1, offset 1: ") {
		t.Error(err)
	}
	_, err = tenon.FromLog(c.topic("absent")).WriteStream(t.Context(), tenon.Stream{Writer: io.Discard})
	if err == nil || !strings.Contains(err.Error(), "/absent: UNKNOWN_TOPIC") {
		t.Error(err)
	}
}

func TestTLSAndSASL(t *testing.T) {
	const password = "a-secret-word"
	// Package httptest has a certificate for the loopback address.
	web := httptest.NewTLSServer(nil)
	web.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	c := newCluster(t, kfake.TLS(&tls.Config{Certificates: web.TLS.Certificates}), kfake.EnableSASL(),
		kfake.Superuser("SCRAM-SHA-512", "ann", password), kfake.Superuser("PLAIN", "bob", password))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(must(os.ReadFile(authority)))
	c.options = []kgo.Opt{kgo.DialTLSConfig(&tls.Config{RootCAs: trusted}), kgo.SASL(scram.Auth{User: "ann", Pass: password}.AsSha512Mechanism())}
	run := func(secret, flags string) (string, error) {
		names := filepath.Join(t.TempDir(), "names.csv")
		cmd, stderr := command(t, "join - "+names+" --on k -o "+c.address("out")+" "+flags)
		cmd.Stdin, cmd.Env = strings.NewReader(record(1, 1, 1)), append(cmd.Env, "TENON_KAFKA_PASSWORD="+secret)
		err := errors.Join(os.WriteFile(names, []byte("k,name\n1,one\n"), 0o600), cmd.Run())
		if strings.Contains(stderr.String(), secret) {
			t.Errorf("the password was printed: %s", stderr)
		}
		return stderr.String(), err
	}
	for _, flags := range []string{"--kafka-sasl scram-sha-512 --kafka-user ann", "--kafka-sasl plain --kafka-user bob"} {
		if stderr, err := run(password, flags+" --kafka-ca "+authority); err != nil {
			t.Fatal(err, stderr)
		}
	}
	await(t, 2, c.results())
	for flags, want := range map[string]string{
		"--kafka-sasl scram-sha-512 --kafka-user ann --kafka-ca " + authority: "password",
		"--kafka-sasl scram-sha-512 --kafka-user ann --kafka-tls":             "certificate",
		"--kafka-sasl plain --kafka-user bob":                                 "unencrypted",
	} {
		if stderr, err := run("another-word", flags); err == nil || !strings.Contains(stderr, want) {
			t.Errorf("%s: %v, %s", flags, err, stderr)
		}
	}
}
