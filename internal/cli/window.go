package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/windowed"
	"github.com/tenon/tenon/kafka"
)

// streaming is the flags of a stream.
type streaming struct {
	tenon.Stream
	// on says that the run is a stream, and needs names a flag that was given and is only for one.
	on    bool
	needs string
	kafka kafkaFlags
	// err is why an input could not be opened.
	err error
}

func (r *request) addWindowFlags() {
	s := newSection(r.command, "Windows")
	timed := func(set func(string) error) func(string) error {
		return func(text string) error {
			r.step().reading[table.Right].timed = true
			return set(text)
		}
	}
	s.value("time", "each row's time is in `COLUMN`, or LEFT=RIGHT", timed(r.joinValue(tenon.ParseTime)))
	s.value("window", "rows meet only within a `WINDOW`: fixed:1m, fixed:1h+15m, sliding:10m/1m, session:5m, or calendar:day, week, month or year",
		timed(r.joinValue(tenon.Window)))
	s.value("within", "rows meet if their times are at most `LENGTH` apart, such as 10s",
		timed(length(func(d time.Duration) { r.addJoin(tenon.Within(d)) })))
}

func length(set func(time.Duration)) func(string) error {
	return func(text string) error {
		d, err := windowed.ParseLength(text)
		set(d)
		return err
	}
}

func (r *request) addStreamFlags() {
	s, st := newSection(r.command, "Streams (an input or output may be kafka://HOST:PORT/TOPIC)"), &r.output.streaming
	s.toggle("stream", "write each result as soon as it is final; -o is then a folder of part files", func() { st.on = true })
	s.toggle("follow", "as --stream, and wait at the end of each file for more; also --left-follow, --right-follow", func() { r.reading.follow = true })
	for _, side := range table.Sides {
		s.toggle(side.String()+"-follow", "", func() { r.step().reading[side].follow = true }).Hidden = true
	}
	value := func(name, usage string, set func(string) error) {
		s.value(name, usage, func(text string) error {
			st.needs = name
			return set(text)
		})
	}
	value("lateness", "wait for rows that are up to `LENGTH` behind their input's newest (default: 0s)", length(func(d time.Duration) { st.Lateness = d }))
	value("late", "save late rows to `FILE`, or with drop only count them (default: stop with status 3)", func(path string) error {
		if st.LateFile, st.DropLate = path, path == "drop"; st.DropLate {
			st.LateFile = ""
		}
		return nil
	})
	value("idle", "go on without an input or partition that is quiet for `LENGTH`", length(func(d time.Duration) { st.Idle = d }))
	value("unreadable", "save unreadable records to `FILE` (default: stop)", setText(&st.UnreadableFile))
	value("state", "keep in `DIR` what a killed run needs to resume with no row lost or repeated", setText(&st.State))
	value("commit-every", "commit a part file or Kafka transaction at most every `LENGTH` (default: 1s)", length(func(d time.Duration) { st.CommitEvery = d }))
	st.kafka.add(s, value)
}

func setText(target *string) func(string) error {
	return func(text string) error {
		*target = text
		return nil
	}
}

func isKafka(path string) bool { return strings.HasPrefix(path, "kafka://") }

// notice makes the run a stream if an input or the output implies it.
func (st *streaming) notice(inputs []*input, output string) {
	endless := func(in *input) bool { return in.follow || isKafka(in.path) }
	st.on = st.on || isKafka(output) || slices.ContainsFunc(inputs, endless)
}

// open returns nil for an input that is read whole: in a step without a window, a right one that ends.
func (st *streaming) open(in *input, isFirst bool, options []tenon.ReadOption) *tenon.Table {
	switch {
	case isKafka(in.path):
		topic, err := st.kafka.topic(in.path)
		if err == nil {
			return tenon.FromLog(topic, options...)
		}
		st.err = err
	case in.follow && in.path != "-":
		return tenon.Follow(in.path, options...)
	case !st.on || !isFirst && !in.timed && !in.follow:
	case in.path == "-":
		return tenon.ReadStream("standard input", os.Stdin, options...)
	default:
		return tenon.OpenStream(in.path, options...)
	}
	return nil
}

func (r *request) writeStream(ctx context.Context, result *tenon.Table) (err error) {
	st := &r.output.streaming
	stream, options := st.Stream, r.run
	switch {
	case !st.on:
		return fault.Request("--%s is for streams: add --stream", st.needs)
	case st.err != nil:
		return st.err
	case isKafka(r.output.path):
		if stream.To, err = st.kafka.topic(r.output.path); err != nil {
			return err
		}
	case r.output.path != "":
		stream.To = tenon.Folder(r.output.path)
	default:
		stream.Writer, options = os.Stdout, append([]tenon.RunOption{tenon.OutputFormat(r.output.standard)}, options...)
	}
	report, err := result.WriteStream(ctx, stream, options...)
	if err == nil {
		r.print(report)
	}
	return err
}

// kafkaFlags say how to reach the brokers. No flag takes a secret, since a command line is not private.
type kafkaFlags struct {
	tls                           bool
	ca, cert, key                 string
	mechanism, user, passwordFile string
}

const passwordVariable = "TENON_KAFKA_PASSWORD"

func (k *kafkaFlags) add(s section, value func(name, usage string, set func(string) error)) {
	s.toggle("kafka-tls", "reach the brokers over TLS", func() { k.tls = true })
	value("kafka-ca", "as --kafka-tls, trusting the certificates in the PEM `FILE`", setText(&k.ca))
	value("kafka-cert", "as --kafka-tls, presenting the certificate in the PEM `FILE`", setText(&k.cert))
	value("kafka-key", "the PEM `FILE` with that certificate's key (default: the same file)", setText(&k.key))
	value("kafka-sasl", "sign in by `MECHANISM`: plain, scram-sha-256 or scram-sha-512", setText(&k.mechanism))
	value("kafka-user", "sign in as `NAME`", setText(&k.user))
	value("kafka-password-file", "read the password from `FILE` (default: the variable "+passwordVariable+")", setText(&k.passwordFile))
}

func (k *kafkaFlags) topic(address string) (_ *kafka.Topic, err error) {
	var options kafka.Options
	if k.tls || k.ca != "" || k.cert != "" || k.key != "" {
		if options.TLS, err = loadTLS(k.ca, k.cert, k.key); err != nil {
			return nil, err
		}
	}
	if options.Mechanism, options.User = k.mechanism, k.user; k.passwordFile != "" {
		password, err := os.ReadFile(k.passwordFile)
		if err != nil {
			return nil, err
		}
		options.Password = strings.TrimRight(string(password), "\r\n")
	} else if k.mechanism != "" {
		if options.Password = os.Getenv(passwordVariable); options.Password == "" {
			return nil, fault.Request("--kafka-sasl needs a password: set %s, or name a file with --kafka-password-file", passwordVariable)
		}
	}
	return kafka.NewTopic(address, options)
}

// loadTLS returns the settings that PEM files give. Without authorities it trusts the system's; the certificate and its key are optional.
func loadTLS(authorities, certificate, key string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if authorities != "" {
		text, err := os.ReadFile(authorities)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", authorities)
		}
	}
	if certificate != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(certificate, cmp.Or(key, certificate))
		if err != nil {
			return nil, fmt.Errorf("cannot load the client's certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
