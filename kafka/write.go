package kafka

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tenon/tenon/internal/outlet"
)

// transactionTimeout is how long a part may take, and how long a killed run's open one holds up the topic's readers.
const transactionTimeout = 5 * time.Minute

// TakesJSONLines says that each row is written as one JSON record.
func (*Topic) TakesJSONLines() {}

// Connect is how a run writes to the topic. With state, each part is a transaction.
func (t *Topic) Connect(ctx context.Context, options outlet.Options) (outlet.Sink, error) {
	if _, err := t.inspect(ctx); err != nil {
		return nil, err
	}
	s := &sink{Topic: t, ctx: ctx, transacts: options.ID != ""}
	settings := []kgo.Opt{kgo.DefaultProduceTopic(t.name), kgo.MaxBufferedRecords(1 << 15), kgo.MaxBufferedBytes(16 << 20)}
	if s.transacts {
		settings = append(settings, kgo.TransactionalID("tenon-"+options.ID), kgo.TransactionTimeout(transactionTimeout))
	}
	// The client outlives an interrupt, to abort its transaction.
	client, err := t.client(context.WithoutCancel(ctx), settings...)
	if err != nil {
		return nil, err
	}
	// This also ends any transaction that a killed run left open.
	if _, _, err := client.ProducerID(ctx); err != nil {
		client.Close()
		return nil, t.describe(err)
	}
	s.producer = client
	return s, nil
}

type sink struct {
	*Topic
	ctx       context.Context
	producer  *kgo.Client
	transacts bool
	// unprepared says that a transaction is open, and that no state refers to it.
	unprepared bool

	mu    sync.Mutex
	first *receipt
	err   error
}

// A receipt names one record of a transaction. The next marker of its producer says how that ended.
type receipt struct {
	Partition        int32
	Offset, Producer int64
}

func (s *sink) Begin(context.Context, int64) (io.Writer, error) {
	if s.first, s.unprepared = nil, s.transacts; s.transacts {
		return s, s.describe(s.producer.BeginTransaction())
	}
	return s, nil
}

// Write takes whole lines.
func (s *sink) Write(lines []byte) (int, error) {
	records, done := make([]kgo.Record, bytes.Count(lines, []byte{'\n'})), s.done
	for line := range bytes.Lines(bytes.Clone(lines)) {
		records[0].Value = line[:len(line)-1]
		s.producer.Produce(s.ctx, &records[0], done)
		records = records[1:]
	}
	return len(lines), s.failure()
}

func (s *sink) done(record *kgo.Record, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && s.err == nil {
		s.err = err
	} else if s.first == nil {
		s.first = &receipt{record.Partition, record.Offset, record.ProducerID}
	}
}

func (s *sink) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.describe(s.err)
}

func (s *sink) Prepare(ctx context.Context) ([]byte, error) {
	if err := errors.Join(s.describe(s.producer.Flush(ctx)), s.failure()); err != nil {
		return nil, err
	}
	s.unprepared = false
	return json.Marshal(s.first)
}

func (s *sink) Commit(ctx context.Context) error {
	if !s.transacts {
		return nil
	}
	return s.describe(s.producer.EndTransaction(ctx, kgo.TryCommit))
}

// Recover reads on from the receipt's record to the marker that the broker wrote when the transaction ended.
func (s *sink) Recover(ctx context.Context, text []byte) (bool, error) {
	var r *receipt
	if err := json.Unmarshal(text, &r); err != nil || r == nil {
		return true, err
	}
	client, err := s.consumer(ctx, r.Partition, kgo.NewOffset().At(r.Offset), kgo.KeepControlRecords())
	if err != nil {
		return false, err
	}
	defer client.Close()
	for {
		fetches := client.PollFetches(ctx)
		if err := errors.Join(context.Cause(ctx), lasting(fetches)); err != nil {
			return false, s.describe(errors.Join(errors.New("cannot tell whether the last part was committed"), err))
		}
		for record := range fetches.RecordsAll() {
			// A marker's key is a version, and then 0 for an abort or 1 for a commit.
			if record.Attrs.IsControl() && record.ProducerID == r.Producer && len(record.Key) >= 4 {
				return binary.BigEndian.Uint16(record.Key[2:]) == 1, nil
			}
		}
	}
}

func (s *sink) Close() error {
	defer s.producer.Close()
	if s.unprepared {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), 500*time.Millisecond)
		defer cancel()
		// If this fails, the next run or the broker's timeout aborts the transaction.
		if s.producer.AbortBufferedRecords(ctx) == nil {
			_ = s.producer.EndTransaction(ctx, kgo.TryAbort)
		}
	}
	return nil
}
