// Package kafka reads and writes Kafka topics of JSON records, one object to a record.
//
// Pass a [Topic] to tenon.FromLog to read it, or set it as a tenon.Stream's To.
package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/tenon/tenon/internal/fault"
)

// Options say how to reach the brokers. The zero value is a plain connection.
type Options struct {
	TLS *tls.Config
	// Mechanism, if set, is "plain", "scram-sha-256" or "scram-sha-512". Since plain sends the password as it is, it needs TLS.
	Mechanism      string
	User, Password string
}

// A Topic is an input or an output of a stream. It holds no connection until a run uses it.
type Topic struct {
	address, name string
	options       []kgo.Opt
}

// NewTopic returns the topic at an address such as kafka://host:9092/orders. Commas separate several brokers.
func NewTopic(address string, options Options) (*Topic, error) {
	if strings.ContainsAny(address, "@?") {
		// The address is not quoted, since it may hold a secret.
		return nil, fault.Request("a Kafka address takes no user, password or settings: use --kafka-user and the other --kafka flags")
	}
	rest, hasScheme := strings.CutPrefix(address, "kafka://")
	brokers, name, _ := strings.Cut(rest, "/")
	seeds := strings.Split(brokers, ",")
	if !hasScheme || slices.Contains(seeds, "") || name == "" || strings.Contains(name, "/") {
		return nil, fault.Request("%q is not a topic's address: write kafka://HOST:PORT/TOPIC", address)
	}
	t := &Topic{address, name, []kgo.Opt{kgo.SeedBrokers(seeds...), kgo.ClientID("tenon"), kgo.DisableClientMetrics(), kgo.MetadataMinAge(time.Second)}}
	if options.TLS != nil {
		t.options = append(t.options, kgo.DialTLSConfig(options.TLS))
	}
	return t, t.signIn(options)
}

func (t *Topic) signIn(o Options) error {
	switch mechanism, auth := strings.ToLower(o.Mechanism), (scram.Auth{User: o.User, Pass: o.Password}); {
	case mechanism == "" && o.User == "" && o.Password == "":
	case mechanism == "" || o.User == "" || o.Password == "":
		return fault.Request("signing in to Kafka takes all of a mechanism (--kafka-sasl), a user (--kafka-user) and a password")
	case mechanism == "plain" && o.TLS == nil:
		return fault.Request("plain would send the password unencrypted: add --kafka-tls, or use scram-sha-512")
	case mechanism == "plain":
		t.options = append(t.options, kgo.SASL(plain.Auth{User: o.User, Pass: o.Password}.AsMechanism()))
	case mechanism == "scram-sha-256":
		t.options = append(t.options, kgo.SASL(auth.AsSha256Mechanism()))
	case mechanism == "scram-sha-512":
		t.options = append(t.options, kgo.SASL(auth.AsSha512Mechanism()))
	default:
		return fault.Request("%q is not a known mechanism: use plain, scram-sha-256 or scram-sha-512", o.Mechanism)
	}
	return nil
}

// Name returns the topic's address.
func (t *Topic) Name() string { return t.address }

func (t *Topic) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", t.address, err)
}

// client returns a client that tries for as long as a broker is away.
func (t *Topic) client(ctx context.Context, options ...kgo.Opt) (*kgo.Client, error) {
	patient := []kgo.Opt{kgo.WithContext(ctx), kgo.RequestRetries(math.MaxInt32), kgo.RetryTimeout(0), kgo.AlwaysRetryEOF()}
	client, err := kgo.NewClient(slices.Concat(t.options, patient, options)...)
	return client, t.describe(err)
}

// firstContact is how long a run tries to reach brokers that it has never reached.
const firstContact = 10 * time.Second

// inspect counts the topic's partitions. Unlike the later clients it gives up, so that a wrong address or password is told.
func (t *Topic) inspect(ctx context.Context) (int, error) {
	client, err := t.client(ctx, kgo.RequestRetries(2))
	if err != nil {
		return 0, err
	}
	defer client.Close()
	for start := time.Now(); ; time.Sleep(firstContact / 100) {
		n, err := t.partitions(ctx, client)
		if failed, ok := errors.AsType[*net.OpError](err); !ok || failed.Op != "dial" || ctx.Err() != nil || time.Since(start) > firstContact {
			return n, t.describe(err)
		}
	}
}

func (t *Topic) partitions(ctx context.Context, client *kgo.Client) (int, error) {
	request, topic := kmsg.NewPtrMetadataRequest(), kmsg.NewMetadataRequestTopic()
	topic.Topic = &t.name
	request.Topics = append(request.Topics, topic)
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return 0, fmt.Errorf("cannot reach a broker (check the address, --kafka-tls, and the user and password): %w", err)
	}
	for _, topic := range response.Topics {
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil || len(topic.Partitions) > 0 {
			return len(topic.Partitions), err
		}
	}
	return 0, kerr.UnknownTopicOrPartition
}
