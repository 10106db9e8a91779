package tenon

import (
	"context"
	"io"
	"time"

	"github.com/tenon/tenon/internal/fault"
	"github.com/tenon/tenon/internal/outlet"
	"github.com/tenon/tenon/internal/table"
)

// A Stream says where the results of [Table.WriteStream] go, and how long to wait for rows.
type Stream struct {
	// Writer takes the rows as they come. Set either it or To.
	Writer io.Writer
	// To takes the rows in parts, each whole or not at all: a [Folder], or a topic of package kafka.
	To Destination
	// CommitEvery is the least time between parts. The default is a second.
	CommitEvery time.Duration
	// State names a folder from which a killed run resumes, with no row lost or repeated. It needs To, and no pipe as input.
	State string

	// Lateness is how far the watermark stays behind the newest time of the slowest input or partition.
	Lateness time.Duration
	// Idle, if set, goes on without an input or partition that has been quiet for that long.
	Idle time.Duration
	// A late row is [ErrExpectation], unless LateFile saves such rows or DropLate only counts them.
	LateFile string
	DropLate bool
	// An unreadable record or time is an error, unless UnreadableFile saves such records.
	UnreadableFile string
}

// A Destination takes a stream's results in parts.
type Destination = outlet.Destination

// Folder returns a folder of part files, in the format that its extension or [OutputFormat] says, or else CSV.
func Folder(path string) Destination { return outlet.Folder(path) }

// WriteStream runs a table that has a stream among its inputs, and writes each result once it is final.
// It returns when the inputs end or the context does.
//
// With a [Window] or [Within], results come as the watermark passes them. Without, the right table must be finite, and the left's rows are looked up in it.
func (t *Table) WriteStream(ctx context.Context, stream Stream, options ...RunOption) (result *Report, err error) {
	if err := stream.check(); err != nil {
		return nil, err
	}
	st := &streaming{Stream: stream, asides: map[string]*outlet.Aside{}}
	started := &Table{func(s *session) (table.Source, error) { return st.open(s, t) }}
	err = (&session{stream: st}).start(ctx, started, options, func(s *session, source table.Source) error {
		result, err = st.execute(s, source)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (s Stream) check() error {
	switch {
	case (s.Writer == nil) == (s.To == nil):
		return fault.Request("a Stream needs one of Writer and To")
	case s.State != "" && s.To == nil:
		return fault.Request("--state needs an output that can be committed: name a folder or a Kafka topic with -o")
	case s.Lateness < 0 || s.Idle < 0 || s.CommitEvery < 0:
		return fault.Request("--lateness, --idle and --commit-every cannot be negative")
	case s.DropLate && s.LateFile != "":
		return fault.Request("late rows are either saved or dropped")
	}
	return nil
}
