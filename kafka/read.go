package kafka

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tenon/tenon/internal/feed"
)

// Open is how a run reads the topic: committed records only, from the oldest. Each
// partition has a client of its own, so that one that is ahead waits without holding up the others.
func (t *Topic) Open(ctx context.Context, from []feed.Position) (partitions []feed.Partition, err error) {
	count, err := t.inspect(ctx)
	if err != nil {
		return nil, err
	}
	if count < len(from) {
		return nil, t.describe(errors.New("the topic has fewer partitions than when the state was saved"))
	}
	for i := range count {
		offset := kgo.NewOffset().AtStart()
		if i < len(from) && from[i].Offset > 0 {
			offset = kgo.NewOffset().At(from[i].Offset - 1)
		}
		client, err := t.consumer(ctx, int32(i), offset, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
		if err != nil {
			for _, p := range partitions {
				err = errors.Join(err, p.Close())
			}
			return nil, err
		}
		partitions = append(partitions, &partition{Topic: t, client: client, index: i, count: count, counted: time.Now()})
	}
	return partitions, nil
}

// fetchBytes is small because it counts compressed bytes, and every partition has a fetch in memory and one under way.
const fetchBytes = 128 << 10

func (t *Topic) consumer(ctx context.Context, partition int32, offset kgo.Offset, option kgo.Opt) (*kgo.Client, error) {
	return t.client(ctx, option, kgo.ConsumeResetOffset(kgo.NoResetOffset()), kgo.FetchMaxPartitionBytes(fetchBytes),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{t.name: {partition: offset}}))
}

type partition struct {
	*Topic
	client  *kgo.Client
	index   int
	records []*kgo.Record
	// count is how many partitions the topic had, when they were last counted.
	count   int
	counted time.Time
}

func (p *partition) Name() string { return fmt.Sprintf("%s, partition %d", p.address, p.index) }

func (p *partition) Close() error {
	p.client.Close()
	return nil
}

func (p *partition) Next(ctx context.Context) (feed.Chunk, error) {
	for len(p.records) == 0 {
		if err := p.fetch(ctx); err != nil {
			return feed.Chunk{}, fmt.Errorf("%s: %w", p.Name(), err)
		}
	}
	n, size := 0, 0
	for ; n < len(p.records) && (n == 0 || size+len(p.records[n].Value) < feed.ChunkBytes); n++ {
		size += len(p.records[n].Value) + 1
	}
	c := feed.Chunk{Text: make([]byte, 0, size), Start: feed.Position{Offset: p.records[0].Offset + 1}, Offsets: make([]int64, n)}
	for i, record := range p.records[:n] {
		value := record.Value
		if bytes.IndexByte(value, '\n') >= 0 {
			// JSON allows a tab just where it allows a line feed.
			value = bytes.ReplaceAll(value, []byte{'\n'}, []byte{'\t'})
		}
		c.Text, c.Offsets[i] = append(append(c.Text, value...), '\n'), record.Offset
	}
	p.records = p.records[n:]
	return c, nil
}

// recountEvery is how often the topic is checked for new partitions.
const recountEvery = 30 * time.Second

func (p *partition) fetch(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, recountEvery)
	defer cancel()
	if p.index == 0 && time.Since(p.counted) >= recountEvery {
		p.counted = time.Now()
		// A broker that cannot be asked now is asked next time.
		if count, _ := p.partitions(limited, p.client); count > p.count {
			return errors.New("the topic has gained partitions: run again, with the same --state if there is one, to read them too")
		}
	}
	fetches := p.client.PollFetches(limited)
	p.records = fetches.Records()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return lasting(fetches)
}

// lasting returns the first error that trying again will not mend.
func lasting(fetches kgo.Fetches) error {
	for _, failure := range fetches.Errors() {
		if errors.Is(failure.Err, kerr.OffsetOutOfRange) {
			return fmt.Errorf("records were deleted before they were read: %w", failure.Err)
		}
		_, isNetwork := errors.AsType[net.Error](failure.Err) // as a deadline is
		if !isNetwork && !kerr.IsRetriable(failure.Err) && !errors.Is(failure.Err, io.EOF) {
			return failure.Err
		}
	}
	return nil
}
